/* Influence maps. */
#include "bind.h"

#include <math.h>
#include <string.h>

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

/* map_stamp(map, shape, x, y, strength): adds a square map with an odd side */
static int map_stamp(lua_State *L) {
  const whim_map *map = whim_check_object(L, 1, &whim_map_type);
  const whim_map *shape = whim_check_object(L, 2, &whim_map_type);
  double left = floor((luaL_checknumber(L, 3) - map->x) / map->cell) - (shape->width >> 1);
  double top = floor((luaL_checknumber(L, 4) - map->y) / map->cell) - (shape->height >> 1);
  float strength = (float)luaL_checknumber(L, 5);
  for (int32_t j = 0; j < shape->height; j++) {
    for (int32_t i = 0; i < shape->width; i++) {
      double column = left + i, row = top + j;
      if (!(column >= 0 && column < map->width && row >= 0 && row < map->height)) continue;
      map->cells[(size_t)row * map->stride + (size_t)column] +=
          shape->cells[j * shape->stride + i] * strength;
    }
  }
  return 0;
}

/* map_clear(map) */
static int map_clear(lua_State *L) {
  const whim_map *map = whim_check_object(L, 1, &whim_map_type);
  memset(map->cells, 0, map->stride * map->height * sizeof(float));
  return 0;
}

/* map_scale(map, factor) */
static int map_scale(lua_State *L) {
  const whim_map *map = whim_check_object(L, 1, &whim_map_type);
  float factor = (float)luaL_checknumber(L, 2);
  for (size_t i = 0; i < map->stride * map->height; i++) map->cells[i] *= factor;
  return 0;
}

void whim_open_map(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"map", map_new},
      {"map_at", map_at},
      {"map_set", map_set},
      {"map_stamp", map_stamp},
      {"map_clear", map_clear},
      {"map_scale", map_scale},
      {NULL, NULL},
  };
  whim_register(L, functions);
}
