/* The C contenders of chance_bench.lua. It calls only what Lua 5.4 and LuaJIT both export. */
#include "../../csrc/core/chance/normal.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>
#include <lauxlib.h>
#include <libtcod/mersenne.h>
#include <libtcod/noise.h>

#define STB_PERLIN_IMPLEMENTATION
#pragma GCC visibility push(hidden) /* so that its calls are direct, as in a game's own binary */
#include <stb/stb_perlin.h>
#pragma GCC visibility pop

enum { SIDE = 256, CELLS = SIDE * SIDE, OCTAVES = 4 };

/* Not static, so that no store to it is optimized away. */
float chance_cells[CELLS];

static float xs[CELLS], ys[CELLS];
static TCOD_Noise *tcod;

/* prepare(frequency): the points that the fills sample, worked out before any clock starts */
static int prepare(lua_State *L) {
  double frequency = luaL_checknumber(L, 1);
  for (int row = 0; row < SIDE; row++) {
    for (int column = 0; column < SIDE; column++) {
      xs[row * SIDE + column] = (float)((column + 0.5) * frequency);
      ys[row * SIDE + column] = (float)((row + 0.5) * frequency);
    }
  }
  if (!tcod) tcod = TCOD_noise_new(2, 1, 2, TCOD_random_new_from_seed(TCOD_RNG_MT, 1));
  return 0;
}

static int fill_stb(lua_State *L) {
  (void)L;
  for (int i = 0; i < CELLS; i++) {
    chance_cells[i] = stb_perlin_fbm_noise3(xs[i], ys[i], 0, 2, 0.5F, OCTAVES);
  }
  return 0;
}

static int fill_tcod(lua_State *L) {
  (void)L;
  TCOD_noise_get_fbm_vectorized(tcod, TCOD_NOISE_SIMPLEX, OCTAVES, CELLS, xs, ys, NULL, NULL,
                                chance_cells);
  return 0;
}

/* normals_whim(count) -> the mean square of the draws */
static int normals_whim(lua_State *L) {
  int count = (int)luaL_checknumber(L, 1);
  whim_rng rng;
  whim_rng_seed_number(&rng, NULL, 1);
  double squares = 0;
  for (int i = 0; i < count; i++) {
    double draw = whim_rng_normal(&rng);
    squares += draw * draw;
  }
  lua_pushnumber(L, squares / count);
  return 1;
}

static int normals_gsl(lua_State *L, const gsl_rng_type *type) {
  int count = (int)luaL_checknumber(L, 1);
  gsl_rng *rng = gsl_rng_alloc(type);
  double squares = 0;
  for (int i = 0; i < count; i++) {
    double draw = gsl_ran_gaussian_ziggurat(rng, 1);
    squares += draw * draw;
  }
  gsl_rng_free(rng);
  lua_pushnumber(L, squares / count);
  return 1;
}

static int normals_mt19937(lua_State *L) {
  return normals_gsl(L, gsl_rng_mt19937);
}

static int normals_taus2(lua_State *L) {
  return normals_gsl(L, gsl_rng_taus2);
}

static int normals_gfsr4(lua_State *L) {
  return normals_gsl(L, gsl_rng_gfsr4);
}

int luaopen_chance_native(lua_State *L);

int luaopen_chance_native(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"prepare", prepare},
      {"fill_stb", fill_stb},
      {"fill_tcod", fill_tcod},
      {"normals_whim", normals_whim},
      {"normals_mt19937", normals_mt19937},
      {"normals_taus2", normals_taus2},
      {"normals_gfsr4", normals_gfsr4},
  };
  lua_newtable(L);
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
    lua_pushcfunction(L, functions[i].func);
    lua_setfield(L, -2, functions[i].name);
  }
  return 1;
}
