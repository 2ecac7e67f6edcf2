/* All of a map's cells at once, row by row: to and from a Lua array, and the text of a save. */
#include "map.h"

#include "../../core/map/map_pack.h"

#include <float.h>

/* map_read(map, out or nil) -> array */
static int map_read(lua_State *L) {
  const whim_map *map = whim_check_object(L, 1, &whim_map_type);
  lua_settop(L, 2);
  if (!lua_istable(L, 2)) lua_createtable(L, map->width * map->height, 0);
  for (int32_t row = 0, index = 0; row < map->height; row++) {
    for (int32_t column = 0; column < map->width; column++) {
      whim_push_cell(L, whim_map_row(map, row)[column]);
      lua_rawseti(L, -2, ++index);
    }
  }
  return 1;
}

/* map_write(map, array) -> nothing; or, with the map unchanged, the index of an entry that is no
 * number or that no finite float can hold */
static int map_write(lua_State *L) {
  const whim_map *map = whim_check_object(L, 1, &whim_map_type);
  luaL_checktype(L, 2, LUA_TTABLE);
  for (int32_t index = 1; index <= map->width * map->height; index++) {
    if (whim_rawgeti(L, 2, index) != LUA_TNUMBER || !(fabs(lua_tonumber(L, -1)) <= FLT_MAX)) {
      lua_pushinteger(L, index);
      return 1;
    }
    lua_pop(L, 1);
  }
  for (int32_t row = 0, index = 0; row < map->height; row++) {
    for (int32_t column = 0; column < map->width; column++) {
      lua_rawgeti(L, 2, ++index);
      whim_map_row(map, row)[column] = (float)lua_tonumber(L, -1) + 0.0F;
      lua_pop(L, 1);
    }
  }
  return 0;
}

/* map_pack(map) -> text, as core/map_pack.h lays it out */
static int map_pack(lua_State *L) {
  const whim_map *map = whim_check_object(L, 1, &whim_map_type);
  whim_spot next = {0, 0, 0};
  char run[WHIM_PACK_RUN];
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  for (size_t length; (length = whim_map_pack(map, &next, run)) > 0;) {
    luaL_addlstring(&text, run, length);
  }
  luaL_pushresult(&text);
  return 1;
}

/* map_unpack(map, text) -> whether the text was whole. If not, the map is unchanged. */
static int map_unpack(lua_State *L) {
  whim_map *map = whim_check_object(L, 1, &whim_map_type);
  size_t length;
  const char *text = luaL_checklstring(L, 2, &length);
  lua_pushboolean(L, whim_map_unpack(map, text, length));
  return 1;
}

void whim_open_map_transfer(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"map_read", map_read}, {"map_write", map_write},
      {"map_pack", map_pack}, {"map_unpack", map_unpack},
      {NULL, NULL},
  };
  whim_register(L, functions);
}
