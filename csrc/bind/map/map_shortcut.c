/*
 * The methods that every agent calls, with no Lua function in front: one would cost more than
 * reading a cell, and a quarter of a small query. A shortcut answers a call that is plainly right,
 * and hands any other to the same method in Lua, which words the errors.
 */
#include "map.h"

#include "../../core/recipe/recipe.h"

#define CORES lua_upvalueindex(3)
#define CHECKED lua_upvalueindex(4)

static int call_checked(lua_State *L, int arguments) {
  lua_settop(L, arguments);
  lua_pushvalue(L, CHECKED);
  lua_insert(L, 1);
  lua_call(L, arguments, LUA_MULTRET);
  return lua_gettop(L);
}

/* Pushes the core of `self`, or nil. It stays on the stack, since reading a field may run Lua. */
WHIM_INLINE void push_core(lua_State *L) {
  lua_pushvalue(L, 1);
  lua_rawget(L, CORES);
}

/* Reads `x, y` or `position`. Returns the index of the next argument, or 0 unless both are finite.
 * There is at least one argument after `self`. */
WHIM_INLINE int read_point(lua_State *L, const whim_map *grid, double *x, double *y) {
  int type = lua_type(L, 2), after = 0;
  *x = *y = NAN;
  if (type == LUA_TNUMBER) {
    *x = lua_tonumber(L, 2);
    *y = whim_number_or_nan(L, 3);
    after = 4;
  } else if (type == LUA_TTABLE || type == LUA_TUSERDATA) {
    lua_getfield(L, 2, "x");
    lua_getfield(L, 2, grid->xz ? "z" : "y");
    *x = whim_number_or_nan(L, -2);
    *y = whim_number_or_nan(L, -1);
    after = 3;
  }
  return isfinite(*x) && isfinite(*y) ? after : 0;
}

static int shortcut_at(lua_State *L) {
  int arguments = lua_gettop(L);
  double x, y;
  if (arguments < 2) return call_checked(L, arguments);
  push_core(L);
  const whim_map *map = whim_test_object(L, arguments + 1, &whim_map_type);
  /* A value may follow x and y, so that the results of `best` can be passed on. */
  int after = map ? read_point(L, map, &x, &y) : 0;
  if (arguments > (after == 4 ? 4 : after - 1)) return call_checked(L, arguments);
  whim_push_cell(L, whim_map_at(map, x, y));
  return 1;
}

/* Reads `[x, y or position [, radius]]`. False unless they are plainly right. */
WHIM_INLINE bool read_asker(lua_State *L, int arguments, whim_query *query) {
  const whim_recipe *recipe = query->recipe;
  query->placed = arguments > 1;
  if (!query->placed) return recipe->layer_count == recipe->map_count;
  int radius = read_point(L, recipe->grid, &query->x, &query->y);
  if (arguments > radius) return false;
  if (radius <= arguments && !lua_isnil(L, radius)) query->radius = whim_number_or_nan(L, radius);
  return query->radius >= 0;
}

static int extreme(lua_State *L, bool least) {
  int arguments = lua_gettop(L);
  whim_recipe of_map;
  whim_spot best;
  if (arguments == 0) return call_checked(L, arguments);
  push_core(L);
  whim_query query = {whim_test_object(L, arguments + 1, &whim_recipe_type),
                      whim_get_state(L)->simd, .radius = HUGE_VAL};
  if (!query.recipe) {
    const whim_map *map = whim_test_object(L, arguments + 1, &whim_map_type);
    if (!map) return call_checked(L, arguments);
    query.recipe = whim_recipe_of_map(&of_map, map);
  }
  if (!read_asker(L, arguments, &query)) return call_checked(L, arguments);
  if (whim_query_best(&query, least, &best)) return whim_push_spot(L, query.recipe->grid, best);
  lua_pushnil(L);
  return 1;
}

static int shortcut_best(lua_State *L) {
  return extreme(L, false);
}

static int shortcut_worst(lua_State *L) {
  return extreme(L, true);
}

/* map_shortcut(name, cores, checked) -> a function that does what `checked` does, sooner. That is
 * the method "at" of maps, or "best" or "worst" of maps or recipes, and `cores` holds each object's
 * core. Another back end may leave this function out. */
static int map_shortcut(lua_State *L) {
  static const char *const names[] = {"at", "best", "worst", NULL};
  static const lua_CFunction methods[] = {shortcut_at, shortcut_best, shortcut_worst};
  int method = luaL_checkoption(L, 1, NULL, names);
  luaL_checktype(L, 2, LUA_TTABLE);
  luaL_checktype(L, 3, LUA_TFUNCTION);
  lua_pushvalue(L, WHIM_METATABLE);
  lua_pushvalue(L, WHIM_STATE);
  lua_pushvalue(L, 2);
  lua_pushvalue(L, 3);
  lua_pushcclosure(L, methods[method], 4);
  return 1;
}

void whim_open_map_shortcut(lua_State *L) {
  static const luaL_Reg functions[] = {{"map_shortcut", map_shortcut}, {NULL, NULL}};
  whim_register(L, functions);
}
