/* Draws by weight. A method is the four arguments of method.h, and indexes count from 1. */
#include "method.h"

#include <float.h>

static bool is_weight(double number) {
  return number >= 0 && number <= DBL_MAX;
}

static void read_weights(lua_State *L, int index, double *out, size_t count) {
  whim_read_numbers(L, index, out, count);
  for (size_t i = 0; i < count; i++) {
    if (!is_weight(out[i])) whim_refuse(L, index, "weights");
  }
}

/* pick(generator, weights, method) -> an index, for one uniform; or nothing, for none */
static int pick(lua_State *L) {
  enum { ON_STACK = 256 };
  double few[ON_STACK];
  whim_rng *rng = whim_check_object(L, 1, &whim_rng_type);
  size_t count = whim_check_array(L, 2);
  whim_method method = whim_check_method(L, 3);
  double *weights = count <= ON_STACK ? few : lua_newuserdata(L, count * sizeof *weights);
  read_weights(L, 2, weights, count);
  whim_method_apply(&method, weights, count);
  whim_rng moved = *rng;
  size_t index = whim_draw(weights, count, whim_rng_uniform(&moved));
  if (index == count) return 0;
  *rng = moved;
  lua_pushinteger(L, (lua_Integer)index + 1);
  return 1;
}

void whim_open_weighted(lua_State *L) {
  static const luaL_Reg functions[] = {{"pick", pick}, {NULL, NULL}};
  whim_register(L, functions);
}
