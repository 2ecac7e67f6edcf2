/* What the bindings of maps and recipes share. */
#ifndef WHIM_BIND_MAP_H
#define WHIM_BIND_MAP_H

#include "../base/bind.h"

#include <math.h>

/* A template drawn for one size of cell. It is a whim_map that nothing may write to. */
WHIM_EXTERN const whim_type whim_shape_type;
WHIM_EXTERN const whim_type whim_recipe_type;

/* The map at `index`, which has to be the size of `like`. */
WHIM_INTERNAL whim_map *whim_check_map_like(lua_State *L, int index, const whim_map *like);

/* A map's user value keeps these two alive. It has room for both from the start. */
enum { WHIM_WALLS_ANCHOR = 1, WHIM_COST_ANCHOR };

/* Has the first argument, a map, keep the second in one of those places. */
WHIM_INLINE void whim_anchor_map(lua_State *L, int anchor) {
  whim_get_uservalue(L, 1);
  lua_pushvalue(L, 2);
  lua_rawseti(L, -2, anchor);
  lua_pop(L, 1);
}

/* Pushes scratch memory and returns it. It is out of the state's hands until it is given back, so
 * a metamethod or finalizer that uses maps meanwhile gets its own. After an error it is garbage. */
WHIM_INTERNAL void *whim_borrow_scratch(lua_State *L, size_t bytes);

/* Keeps the scratch memory at `index`, which is positive, for the next call. */
WHIM_INTERNAL void whim_return_scratch(lua_State *L, int index);

/* The number at `index`, or NaN if that is anything else. */
WHIM_INLINE double whim_number_or_nan(lua_State *L, int index) {
  return lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : (double)NAN;
}

/* Pushes a cell's value, with one zero and one NaN for every machine. */
WHIM_INLINE void whim_push_cell(lua_State *L, double value) {
  lua_pushnumber(L, isnan(value) ? (double)NAN : value + 0.0);
}

/* Pushes x, y and value; or nil, for NULL. Returns how many. */
WHIM_INLINE int whim_push_spot(lua_State *L, const whim_map *map, const whim_spot *spot) {
  if (!spot) {
    lua_pushnil(L);
    return 1;
  }
  lua_pushnumber(L, whim_spot_x(map, *spot));
  lua_pushnumber(L, whim_spot_y(map, *spot));
  whim_push_cell(L, spot->value);
  return 3;
}

#endif
