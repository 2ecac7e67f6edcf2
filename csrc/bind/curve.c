/* Curves, and the elementary functions for Lua code that must not use the system's. */
#include "base/bind.h"

#include "../core/curve/curve.h"
#include "../core/base/elementary.h"

/* curve(code) -> curve */
static int curve_new(lua_State *L) {
  size_t length = whim_check_array(L, 1);
  double *curve = whim_new_object(L, &whim_curve_type, length * sizeof *curve);
  whim_read_numbers(L, 1, curve, length);
  if (!whim_curve_is_valid(curve, length)) whim_refuse(L, 1, "curve code");
  return 1;
}

/* curve_at(curve, x) -> y */
static int curve_at(lua_State *L) {
  const double *curve = whim_check_object(L, 1, &whim_curve_type);
  lua_pushnumber(L, whim_curve_at(curve, luaL_checknumber(L, 2)));
  return 1;
}

/* curve_map(curve, array, out) -> nothing, or the index of a non-number, with `out` untouched */
static int curve_map(lua_State *L) {
  enum { BLOCK = 64 };
  const double *curve = whim_check_object(L, 1, &whim_curve_type);
  int count = (int)whim_check_array(L, 2);
  luaL_checktype(L, 3, LUA_TTABLE);
  for (int i = 1; i <= count; i++) {
    if (whim_rawgeti(L, 2, i) != LUA_TNUMBER || isnan(lua_tonumber(L, -1))) {
      lua_pushinteger(L, i);
      return 1;
    }
    lua_pop(L, 1);
  }
  for (int done = 0, size = 0; done < count; done += size) {
    double values[BLOCK];
    size = count - done < BLOCK ? count - done : BLOCK;
    for (int i = 0; i < size; i++) {
      lua_rawgeti(L, 2, done + i + 1);
      values[i] = lua_tonumber(L, -1);
      lua_pop(L, 1);
    }
    whim_curve_map(curve, values, (size_t)size);
    for (int i = 0; i < size; i++) {
      lua_pushnumber(L, values[i]);
      lua_rawseti(L, 3, done + i + 1);
    }
  }
  return 0;
}

static int elementary_exp(lua_State *L) {
  lua_pushnumber(L, whim_exp(luaL_checknumber(L, 1)));
  return 1;
}

static int elementary_log(lua_State *L) {
  lua_pushnumber(L, whim_log(luaL_checknumber(L, 1)));
  return 1;
}

static int elementary_pow(lua_State *L) {
  lua_pushnumber(L, whim_pow(luaL_checknumber(L, 1), luaL_checknumber(L, 2)));
  return 1;
}

static int elementary_sin_turns(lua_State *L) {
  lua_pushnumber(L, whim_sin_turns(luaL_checknumber(L, 1)));
  return 1;
}

void whim_open_curve(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"curve", curve_new},
      {"curve_at", curve_at},
      {"curve_map", curve_map},
      {"exp", elementary_exp},
      {"log", elementary_log},
      {"pow", elementary_pow},
      {"sin_turns", elementary_sin_turns},
      {NULL, NULL},
  };
#define X(name, parameters, formula) #name,
  static const char *const shapes[] = {WHIM_CURVE_SHAPES(X)};
#undef X
  whim_register(L, functions);
  whim_register_codes(L, "curve_shapes", shapes, WHIM_CURVE_KINDS);
}
