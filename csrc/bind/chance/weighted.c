/* Draws by weight. A method is the four arguments of method.h, and indexes count from 1. */
#include "method.h"

#include "../../core/chance/weighted.h"

#include <float.h>

WHIM_INTERNAL const whim_type whim_weighted_type = {"weighted table"};

static bool is_weight(double number) {
  return number >= 0 && number <= DBL_MAX;
}

static double read_weight(lua_State *L, int array, size_t i) {
  double weight = whim_rawgeti(L, array, (int)i + 1) == LUA_TNUMBER ? lua_tonumber(L, -1) : -1;
  if (!is_weight(weight)) whim_refuse(L, array, "weights");
  lua_pop(L, 1);
  return weight;
}

/* pick(generator, weights, method) -> an index, for one uniform; or nothing, for none */
static int pick(lua_State *L) {
  enum { ON_STACK = 256 };
  double few[ON_STACK];
  whim_rng *rng = whim_check_object(L, 1, &whim_rng_type);
  size_t count = whim_check_array(L, 2);
  whim_method method = whim_check_method(L, 3);
  double *weights = count <= ON_STACK ? few : lua_newuserdata(L, count * sizeof *weights);
  for (size_t i = 0; i < count; i++) weights[i] = read_weight(L, 2, i);
  whim_method_apply(&method, weights, count);
  whim_rng moved = *rng;
  size_t index = whim_draw(weights, count, whim_rng_uniform(&moved));
  if (index == count) return 0;
  *rng = moved;
  lua_pushinteger(L, (lua_Integer)index + 1);
  return 1;
}

/* weighted(weights, method) -> table */
static int weighted_new(lua_State *L) {
  size_t count = whim_check_array(L, 1);
  if (count > WHIM_WEIGHTED_MAX) whim_refuse(L, 1, "shorter array");
  whim_method method = whim_check_method(L, 2);
  whim_weighted *table = whim_new_object(L, &whim_weighted_type, whim_weighted_size(count));
  whim_weighted_init(table, count, method);
  for (size_t i = 0; i < count; i++) whim_weighted_set(table, i, read_weight(L, 1, i));
  return 1;
}

static size_t check_index(lua_State *L, int index, const whim_weighted *table) {
  return (size_t)whim_check_whole(L, index, 1, (int64_t)table->count) - 1;
}

/* weighted_set(table, index, weight) -> the weight that it had */
static int weighted_set(lua_State *L) {
  whim_weighted *table = whim_check_object(L, 1, &whim_weighted_type);
  double weight = luaL_checknumber(L, 3);
  if (!is_weight(weight)) whim_refuse(L, 3, "weight");
  size_t index = check_index(L, 2, table);
  lua_pushnumber(L, table->weights[index]);
  whim_weighted_set(table, index, weight);
  return 1;
}

/* weighted_any(table) -> whether any weight is above 0 */
static int weighted_any(lua_State *L) {
  lua_pushboolean(L, whim_weighted_any(whim_check_object(L, 1, &whim_weighted_type)));
  return 1;
}

/* weighted_chance(table, index) -> a number from 0 to 1 */
static int weighted_chance(lua_State *L) {
  whim_weighted *table = whim_check_object(L, 1, &whim_weighted_type);
  lua_pushnumber(L, whim_weighted_chance(table, check_index(L, 2, table)));
  return 1;
}

/* weighted_draw(table, generator) -> an index, for one uniform; or one past the last, for none */
static int weighted_draw(lua_State *L) {
  whim_weighted *table = whim_check_object(L, 1, &whim_weighted_type);
  whim_rng *rng = whim_check_object(L, 2, &whim_rng_type);
  lua_pushinteger(L, (lua_Integer)whim_weighted_draw(table, rng) + 1);
  return 1;
}

/* weighted_take(table, generator, n) -> an array of up to n different indexes, a uniform each */
static int weighted_take(lua_State *L) {
  whim_weighted *table = whim_check_object(L, 1, &whim_weighted_type);
  whim_rng *rng = whim_check_object(L, 2, &whim_rng_type);
  size_t wanted = (size_t)whim_check_whole(L, 3, 0, (int64_t)table->count);
  whim_taken *taken = lua_newuserdata(L, wanted * sizeof *taken);
  lua_createtable(L, (int)wanted, 0);
  size_t count = whim_weighted_take(table, rng, taken, wanted);
  for (size_t i = 0; i < count; i++) {
    lua_pushinteger(L, (lua_Integer)taken[i].index + 1);
    lua_rawseti(L, -2, (int)i + 1);
  }
  return 1;
}

void whim_open_weighted(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"pick", pick},
      {"weighted", weighted_new},
      {"weighted_set", weighted_set},
      {"weighted_any", weighted_any},
      {"weighted_chance", weighted_chance},
      {"weighted_draw", weighted_draw},
      {"weighted_take", weighted_take},
      {NULL, NULL},
  };
  whim_register(L, functions);
}
