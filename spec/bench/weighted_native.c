/*
 * The C contenders of weighted_bench.lua. Each builds its table, draws, and gives the mean index
 * drawn. It calls only what Lua 5.4 and LuaJIT both export.
 */
#include "../../csrc/core/chance/weighted.h"

#include <gsl/gsl_randist.h>
#include <lauxlib.h>
#include <stdlib.h>

enum { COUNT = 1000 };

/* Reads the arguments that both take, 1,000 weights and a number of draws, and returns that. */
static size_t read_work(lua_State *L, double *weights) {
  for (int i = 0; i < COUNT; i++) {
    lua_rawgeti(L, 1, i + 1);
    weights[i] = luaL_checknumber(L, -1);
    lua_pop(L, 1);
  }
  return (size_t)luaL_checknumber(L, 2);
}

/* whim(weights, draws) */
static int draw_whim(lua_State *L) {
  double weights[COUNT];
  size_t draws = read_work(L, weights), sum = 0;
  whim_weighted *table = calloc(1, whim_weighted_size(COUNT));
  if (!table) return luaL_error(L, "out of memory");
  whim_weighted_init(table, COUNT, (whim_method){.kind = WHIM_METHOD_WEIGHTED});
  for (size_t i = 0; i < COUNT; i++) whim_weighted_set(table, i, weights[i]);
  whim_rng rng;
  whim_rng_seed_number(&rng, NULL, 1);
  for (size_t i = 0; i < draws; i++) sum += whim_weighted_draw(table, &rng);
  free(table);
  lua_pushnumber(L, (double)sum / (double)draws + 1);
  return 1;
}

/* gsl(weights, draws, the name of a generator) */
static int draw_gsl(lua_State *L) {
  static const char *const names[] = {"mt19937", "taus2", "gfsr4", NULL};
  const gsl_rng_type *types[] = {gsl_rng_mt19937, gsl_rng_taus2, gsl_rng_gfsr4};
  double weights[COUNT];
  size_t draws = read_work(L, weights), sum = 0;
  gsl_rng *rng = gsl_rng_alloc(types[luaL_checkoption(L, 3, NULL, names)]);
  gsl_ran_discrete_t *table = gsl_ran_discrete_preproc(COUNT, weights);
  for (size_t i = 0; i < draws; i++) sum += gsl_ran_discrete(rng, table);
  gsl_rng_free(rng);
  gsl_ran_discrete_free(table);
  lua_pushnumber(L, (double)sum / (double)draws + 1);
  return 1;
}

int luaopen_weighted_native(lua_State *L);

int luaopen_weighted_native(lua_State *L) {
  lua_newtable(L);
  lua_pushcfunction(L, draw_whim);
  lua_setfield(L, -2, "whim");
  lua_pushcfunction(L, draw_gsl);
  lua_setfield(L, -2, "gsl");
  return 1;
}
