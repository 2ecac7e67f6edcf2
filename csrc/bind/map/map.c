/*
 * Influence maps: their cells, their walls and the operations on a whole map.
 *
 * In the formulas of these bindings, every cell, factor and strength is first rounded to a 32-bit
 * float, as is the result of each + - * /, in the order written. flush(v) is 0 if |v| < 2^-126, or
 * else v. No cell holds -0. Positions stay doubles: x is in column floor((x - map.x) / map.cell).
 */
#include "map.h"

#include "../../core/map/map_kernels.h"
#include "../../core/map/map_pack.h"
#include "../../core/map/map_walk.h"
#include "../../core/map/sight.h"

#include <float.h>

enum { MAX_SIDE = 16384, MAX_CELLS = 1 << 26, MAX_KEPT_SCRATCH = 1 << 25 };

WHIM_INTERNAL const whim_type whim_map_type = {"map"};

whim_map *whim_check_map_like(lua_State *L, int index, const whim_map *like) {
  whim_map *map = whim_check_object(L, index, &whim_map_type);
  if (map->width != like->width || map->height != like->height) {
    whim_refuse(L, index, "map of the same size");
  }
  return map;
}

/* Pushes the state's table, and the key of the scratch memory in it. */
static void push_scratch_slot(lua_State *L) {
  whim_get_uservalue(L, WHIM_STATE);
  lua_pushlightuserdata(L, (void *)&whim_map_type);
}

void *whim_borrow_scratch(lua_State *L, size_t bytes) {
  push_scratch_slot(L);
  if (whim_rawget(L, -2) != LUA_TUSERDATA || (size_t)whim_rawlen(L, -1) < bytes) {
    lua_pop(L, 2);
    /* The slack saves a growing army from allocating at every call. */
    return lua_newuserdata(L, bytes < MAX_KEPT_SCRATCH / 2 ? bytes + bytes / 2 : bytes);
  }
  lua_pushlightuserdata(L, (void *)&whim_map_type);
  lua_pushboolean(L, false);
  lua_rawset(L, -4);
  lua_remove(L, -2);
  return lua_touserdata(L, -1);
}

void whim_return_scratch(lua_State *L, int index) {
  if (whim_rawlen(L, index) > MAX_KEPT_SCRATCH) return;
  push_scratch_slot(L);
  lua_pushvalue(L, index);
  lua_rawset(L, -3);
  lua_pop(L, 1);
}

static whim_map *check_map(lua_State *L) {
  return whim_check_object(L, 1, &whim_map_type);
}

/* map(width, height, cell, x, y, outside, xz) -> map */
static int map_new(lua_State *L) {
  int32_t width = (int32_t)whim_check_whole(L, 1, 1, MAX_SIDE);
  int32_t height = (int32_t)whim_check_whole(L, 2, 1, MAX_SIDE);
  if (width * height > MAX_CELLS) whim_refuse(L, 2, "smaller map");
  whim_map layout = {.walls = NULL};
  layout.cell = luaL_checknumber(L, 3);
  layout.x = luaL_checknumber(L, 4);
  layout.y = luaL_checknumber(L, 5);
  layout.outside = (float)luaL_checknumber(L, 6);
  layout.xz = lua_toboolean(L, 7);
  whim_map *map = whim_new_object(L, &whim_map_type, sizeof *map + whim_map_bytes(width, height));
  *map = layout;
  whim_map_place(map, width, height, map + 1);
  lua_createtable(L, WHIM_COST_ANCHOR, 0);
  whim_set_uservalue(L, -2);
  return 1;
}

/* map_at(map, x, y) -> value; `outside` off the grid. False unless x and y are finite, since
 * checking them in Lua costs more than reading a cell. */
static int map_at(lua_State *L) {
  const whim_map *map = check_map(L);
  double x = whim_number_or_nan(L, 2), y = whim_number_or_nan(L, 3);
  if (isfinite(x) && isfinite(y)) {
    whim_push_cell(L, whim_map_at(map, x, y));
  } else {
    lua_pushboolean(L, false);
  }
  return 1;
}

/* map_set(map, x, y, value): does nothing off the grid */
static int map_set(lua_State *L) {
  const whim_map *map = check_map(L);
  float *cell = whim_map_cell(map, luaL_checknumber(L, 2), luaL_checknumber(L, 3));
  if (cell) *cell = (float)luaL_checknumber(L, 4) + 0.0F;
  return 0;
}

/* map_set_walls(map, walls or nil): a cell of `walls` that is not 0, NaN too, is a wall */
static int map_set_walls(lua_State *L) {
  whim_map *map = check_map(L);
  lua_settop(L, 2);
  map->walls = lua_isnil(L, 2) ? NULL : whim_check_map_like(L, 2, map);
  whim_anchor_map(L, WHIM_WALLS_ANCHOR);
  return 0;
}

/* map_clear(map) */
static int map_clear(lua_State *L) {
  whim_map_clear(check_map(L));
  return 0;
}

/* Does an operation to every cell of the first argument, with the map at `other`. */
static int apply_to_cells(lua_State *L, whim_cell_op op, int other, double k0, double k1) {
  whim_map *map = check_map(L);
  whim_task task = {.op = op, .k = {(float)k0, (float)k1}};
  whim_map_apply(map, whim_get_state(L)->simd, task, whim_check_map_like(L, other, map));
  return 0;
}

/* map_scale(map, factor): cell = flush(cell * factor) */
static int map_scale(lua_State *L) {
  return apply_to_cells(L, WHIM_CELL_OP_FADE, 1, luaL_checknumber(L, 2), 0);
}

/* map_add(map, other, factor): cell = cell + other * factor */
static int map_add(lua_State *L) {
  return apply_to_cells(L, WHIM_CELL_OP_SUM, 2, 1, luaL_checknumber(L, 3));
}

/* map_multiply(map, other): cell = flush(cell * other), or 0 if either is */
static int map_multiply(lua_State *L) {
  return apply_to_cells(L, WHIM_CELL_OP_FADE_BY, 2, 0, 0);
}

/* map_invert(map): cell = 1 - cell */
static int map_invert(lua_State *L) {
  return apply_to_cells(L, WHIM_CELL_OP_ONE_MINUS, 1, 0, 0);
}

/* map_normalize(map): cell = (cell * k0 - k1) / k2, with whim_range_constants of the least and
 * greatest finite cells. An infinite one stays as it is. */
static int map_normalize(lua_State *L) {
  whim_map_normalize(check_map(L), whim_get_state(L)->simd);
  return 0;
}

/* map_blur(map): each cell becomes (left + right) + (cell + cell), and then, from those,
 * flush(((above + below) + (cell + cell)) * 0.0625). A cell stands for a neighbour that is off the
 * map or infinite. */
static int map_blur(lua_State *L) {
  whim_map *map = check_map(L);
  void *scratch = whim_borrow_scratch(L, whim_map_filter_bytes(map));
  whim_map_kernels_for(whim_get_state(L)->simd, map->width)->blur(map, scratch);
  whim_return_scratch(L, lua_gettop(L));
  return 0;
}

/* map_spread(map, decay, keep): cell = flush(cell * keep + strongest * (1 - keep)), from the old
 * values; infinite cells count as walls, which stay as they are. `strongest` is the largest in size
 * of 0 and each walkable neighbour * whim_exp(-decay * map.cell [* sqrt 2]): the positive one on a
 * tie, and never NaN. That factor and 1 - keep are worked out in doubles. */
static int map_spread(lua_State *L) {
  whim_map *map = check_map(L);
  double decay = luaL_checknumber(L, 2), keep = luaL_checknumber(L, 3);
  void *scratch = whim_borrow_scratch(L, whim_map_filter_bytes(map));
  whim_map_kernels_for(whim_get_state(L)->simd, map->width)->spread(map, decay, keep, scratch);
  whim_return_scratch(L, lua_gettop(L));
  return 0;
}

/* map_step(map, x, y, down) -> x, y, value of the greatest walkable neighbour, or the
 * least; the first of map_walk.h's moves on a tie. Nil off the grid, or if none beats the cell
 * itself. */
static int map_step(lua_State *L) {
  const whim_map *map = check_map(L);
  whim_stamp from = whim_stamp_at(map, luaL_checknumber(L, 2), luaL_checknumber(L, 3), 0);
  whim_spot spot = {from.column, from.row, 0};
  return whim_push_spot(L, map, whim_map_step(map, lua_toboolean(L, 4), &spot) ? &spot : NULL);
}

/* sees(walls, ax, ay, bx, by) -> boolean */
static int map_sees(lua_State *L) {
  const whim_map *walls = check_map(L);
  double ax = luaL_checknumber(L, 2), ay = luaL_checknumber(L, 3);
  lua_pushboolean(L, whim_map_sees(walls, ax, ay, luaL_checknumber(L, 4), luaL_checknumber(L, 5)));
  return 1;
}

/* map_read(map, out or nil) -> array */
static int map_read(lua_State *L) {
  const whim_map *map = check_map(L);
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

/* map_write(map, array) -> nothing; or, with the map unchanged, the index of an entry that is
 * neither infinite nor a number that a float can hold */
static int map_write(lua_State *L) {
  const whim_map *map = check_map(L);
  luaL_checktype(L, 2, LUA_TTABLE);
  for (int32_t index = 1; index <= map->width * map->height; index++) {
    lua_rawgeti(L, 2, index);
    double size = fabs(whim_number_or_nan(L, -1));
    if (!(size <= FLT_MAX || size > DBL_MAX)) {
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

/* map_pack(map) -> text, as map_pack.h lays it out */
static int map_pack(lua_State *L) {
  const whim_map *map = check_map(L);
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
  whim_map *map = check_map(L);
  size_t length;
  const char *text = luaL_checklstring(L, 2, &length);
  lua_pushboolean(L, whim_map_unpack(map, text, length));
  return 1;
}

void whim_open_map(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"map", map_new},
      {"map_at", map_at},
      {"map_set", map_set},
      {"map_set_walls", map_set_walls},
      {"map_clear", map_clear},
      {"map_scale", map_scale},
      {"map_add", map_add},
      {"map_multiply", map_multiply},
      {"map_invert", map_invert},
      {"map_normalize", map_normalize},
      {"map_blur", map_blur},
      {"map_spread", map_spread},
      {"map_step", map_step},
      {"map_read", map_read},
      {"map_write", map_write},
      {"map_pack", map_pack},
      {"map_unpack", map_unpack},
      {"sees", map_sees},
      {NULL, NULL},
  };
  whim_register(L, functions);
}
