/* Influence maps. */
#include "bind.h"

enum { MAX_SIDE = 16384, MAX_CELLS = 1 << 26 };

const whim_type whim_map_type = {"map"};

/* map(width, height, cell, x, y, outside, xz) -> map */
static int map_new(lua_State *L) {
  whim_map layout;
  layout.width = (int32_t)whim_check_whole(L, 1, 1, MAX_SIDE);
  layout.height = (int32_t)whim_check_whole(L, 2, 1, MAX_CELLS / layout.width);
  layout.stride = (size_t)layout.width;
  layout.cell = luaL_checknumber(L, 3);
  layout.x = luaL_checknumber(L, 4);
  layout.y = luaL_checknumber(L, 5);
  layout.outside = (float)luaL_checknumber(L, 6);
  layout.xz = lua_toboolean(L, 7);
  size_t bytes = layout.stride * (size_t)layout.height * sizeof(float);
  whim_map *map = whim_new_object(L, &whim_map_type, sizeof *map + bytes);
  layout.cells = (float *)(map + 1);
  *map = layout;
  return 1;
}

/* map_at(map, x, y) -> value */
static int map_at(lua_State *L) {
  const whim_map *map = whim_check_object(L, 1, &whim_map_type);
  lua_pushnumber(L, whim_map_at(map, luaL_checknumber(L, 2), luaL_checknumber(L, 3)));
  return 1;
}

/* map_set(map, x, y, value) */
static int map_set(lua_State *L) {
  const whim_map *map = whim_check_object(L, 1, &whim_map_type);
  float *cell = whim_map_cell(map, luaL_checknumber(L, 2), luaL_checknumber(L, 3));
  if (cell) *cell = (float)luaL_checknumber(L, 4);
  return 0;
}

void whim_open_map(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"map", map_new},
      {"map_at", map_at},
      {"map_set", map_set},
      {NULL, NULL},
  };
  whim_register(L, functions);
}
