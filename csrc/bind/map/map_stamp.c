/* Templates, adding them to maps, and distance fields. A radius is in cells here. */
#include "map.h"

#include "../../core/map/map_walk.h"
#include "../../core/map/sight.h"

#include <float.h>

enum { MAX_REACH = 1024 };

WHIM_INTERNAL const whim_type whim_shape_type = {"shape"};

/* The stamp whose x, y and strength start at `index`. */
static whim_stamp check_stamp(lua_State *L, int index, const whim_map *map) {
  double x = luaL_checknumber(L, index), y = luaL_checknumber(L, index + 1);
  return whim_stamp_at(map, x, y, luaL_checknumber(L, index + 2));
}

WHIM_INLINE bool is_stamp(double x, double y, double strength) {
  return fabs(x) <= DBL_MAX && fabs(y) <= DBL_MAX && fabs(strength) <= FLT_MAX;
}

/* shape(reach, eighth) -> shape: a square that reaches that many cells from its middle. A cell that
 * is `most` from there along one axis, and `least` along the other, is
 * eighth[most * (most + 1) / 2 + least + 1]. Those too small to be normal floats are 0. */
static int shape_new(lua_State *L) {
  int32_t reach = (int32_t)whim_check_whole(L, 1, 0, MAX_REACH), side = 2 * reach + 1;
  luaL_checktype(L, 2, LUA_TTABLE);
  whim_map *shape =
      whim_new_object(L, &whim_shape_type, sizeof *shape + whim_map_bytes(side, side));
  whim_map_place(shape, side, side, shape + 1);
  for (int32_t down = 0; down <= reach; down++) {
    float *upper = whim_map_row(shape, reach - down) + reach;
    float *lower = whim_map_row(shape, reach + down) + reach;
    for (int32_t across = 0; across <= reach; across++) {
      int32_t most = across > down ? across : down;
      lua_rawgeti(L, 2, most * (most + 1) / 2 + (across + down - most) + 1);
      float value = (float)lua_tonumber(L, -1);
      lua_pop(L, 1);
      upper[across] = upper[-across] = lower[across] = lower[-across] =
          value >= FLT_MIN ? value : 0;
    }
  }
  return 1;
}

/* map_stamp(map, shape, x, y, strength): with the shape's middle on the cell that holds (x, y),
 * cell = cell + shape * strength. Walls play no part. */
static int map_stamp(lua_State *L) {
  whim_map *map = whim_check_object(L, 1, &whim_map_type);
  const whim_map *shape = whim_check_object(L, 2, &whim_shape_type);
  whim_stamp stamp = check_stamp(L, 3, map);
  whim_map_stamp(map, whim_get_state(L)->simd, shape, &stamp, 1);
  return 0;
}

/* map_shine(map, shape, x, y, strength [, across, down, edge]): as map_stamp, on the cells that are
 * seen from (x, y). The last three are a whim_cone. -> whether the position and strength were fit,
 * since checking them in Lua would cost a good part of the whole */
static int map_shine(lua_State *L) {
  whim_map *map = whim_check_object(L, 1, &whim_map_type);
  const whim_map *shape = whim_check_object(L, 2, &whim_shape_type);
  double x = whim_number_or_nan(L, 3), y = whim_number_or_nan(L, 4),
         strength = whim_number_or_nan(L, 5);
  if (!is_stamp(x, y, strength)) return 0;
  whim_cone cone = {0, 0, 0};
  bool has_cone = lua_gettop(L) > 5;
  if (has_cone) cone = (whim_cone){lua_tonumber(L, 6), lua_tonumber(L, 7), lua_tonumber(L, 8)};
  size_t bytes = whim_map_shine_bytes(shape);
  uint64_t small[512]; /* borrowing would cost a small shine a tenth of its time */
  void *scratch = bytes <= sizeof small ? small : whim_borrow_scratch(L, bytes);
  whim_map_shine(map, whim_get_state(L)->simd, shape, whim_stamp_at(map, x, y, strength),
                 has_cone ? &cone : NULL, scratch);
  if (scratch != small) whim_return_scratch(L, lua_gettop(L));
  lua_pushboolean(L, true);
  return 1;
}

enum { UNITS = 3, STRENGTH, X_KEY, Y_KEY, SCRATCH, UNIT };

/* Pushes a field of the unit. Returns it, or NaN if it is no number. */
WHIM_INLINE double push_unit_field(lua_State *L, int key) {
  lua_pushvalue(L, key);
  return whim_gettable(L, UNIT) == LUA_TNUMBER ? lua_tonumber(L, -1) : (double)NAN;
}

/* Reads `count` units; fields honour __index. It stops at one that cannot be indexed, or whose
 * position is not finite, or whose strength is no finite float: it pushes that index, and gives
 * false. */
WHIM_INLINE bool read_units(lua_State *L, const whim_map *map, whim_stamp *stamps, size_t count) {
  bool keyed = lua_type(L, STRENGTH) != LUA_TNUMBER;
  double strength = keyed ? 0 : lua_tonumber(L, STRENGTH);
  for (size_t i = 0; i < count; i++) {
    double x = NAN, y = NAN;
    int type = whim_rawgeti(L, UNITS, (int)i + 1);
    /* LuaJIT's cdata has a type past the standard ones. */
    if (type == LUA_TTABLE || type == LUA_TUSERDATA || type > LUA_TTHREAD) {
      x = push_unit_field(L, X_KEY);
      y = push_unit_field(L, Y_KEY);
      if (keyed) strength = push_unit_field(L, STRENGTH);
    }
    if (!is_stamp(x, y, strength)) {
      whim_push_whole(L, (double)i + 1);
      return false;
    }
    stamps[i] = whim_stamp_at(map, x, y, strength);
    lua_settop(L, SCRATCH);
  }
  return true;
}

/* map_stamp_all(map, shape, units, strength, x_key, y_key), where `strength` is a number or a key.
 * Stamps for each unit in turn.
 * -> nothing; or, with the map unchanged, the index of the first unit that cannot be read */
static int map_stamp_all(lua_State *L) {
  whim_map *map = whim_check_object(L, 1, &whim_map_type);
  const whim_map *shape = whim_check_object(L, 2, &whim_shape_type);
  size_t count = whim_check_array(L, UNITS);
  lua_settop(L, Y_KEY);
  whim_stamp *stamps = whim_borrow_scratch(L, count * sizeof *stamps);
  if (!read_units(L, map, stamps, count)) return 1;
  whim_map_stamp(map, whim_get_state(L)->simd, shape, stamps, count);
  whim_return_scratch(L, SCRATCH);
  return 0;
}

/* map_distances(map, cost or nil, goals, flee, x_key, y_key, limit), as whim_distances has them.
 * -> nothing; or, with the map unchanged, the index of the first goal that cannot be read; or the
 * x, y and value of a cost that is not above 0 */
static int map_distances(lua_State *L) {
  whim_map *map = whim_check_object(L, 1, &whim_map_type);
  whim_distances field = {.goal_count = whim_check_array(L, UNITS)};
  field.cost = lua_toboolean(L, 2) ? whim_check_map_like(L, 2, map) : NULL;
  field.limit = luaL_checknumber(L, Y_KEY + 1);
  field.flee =
      luaL_checknumber(L, STRENGTH); /* read_units takes it for a strength, and checks it */
  lua_settop(L, Y_KEY);
  size_t bytes = whim_map_distances_bytes(map);
  char *scratch = whim_borrow_scratch(L, bytes + field.goal_count * sizeof(whim_stamp));
  whim_stamp *goals = (whim_stamp *)(void *)(scratch + bytes);
  if (!read_units(L, map, goals, field.goal_count)) return 1;
  field.goals = goals;
  whim_spot fault;
  if (!whim_map_distances(map, &field, scratch, &fault)) return whim_push_spot(L, map, &fault);
  map->cost = field.cost;
  whim_anchor_map(L, WHIM_COST_ANCHOR);
  whim_return_scratch(L, SCRATCH);
  return 0;
}

/* map_flood(map, curve, radius, x, y, strength): cell = cell + curve(walk / radius) * strength, for
 * walks of at most radius + 1e-9. A straight move is 1, and a diagonal 48592007999 / 2^35. With a
 * radius of 0, the source gets curve(0). From a wall or from off the map, nothing is added. */
static int map_flood(lua_State *L) {
  whim_map *map = whim_check_object(L, 1, &whim_map_type);
  const double *curve = whim_check_object(L, 2, &whim_curve_type);
  double radius = luaL_checknumber(L, 3);
  if (!(radius >= 0)) whim_refuse(L, 3, "radius of at least 0");
  whim_stamp source = check_stamp(L, 4, map);
  void *scratch = whim_borrow_scratch(L, whim_map_flood_bytes(map, radius));
  whim_map_flood(map, source, curve, radius, scratch);
  whim_return_scratch(L, lua_gettop(L));
  return 0;
}

void whim_open_map_stamp(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"shape", shape_new},
      {"map_stamp", map_stamp},
      {"map_stamp_all", map_stamp_all},
      {"map_flood", map_flood},
      {"map_shine", map_shine},
      {"map_distances", map_distances},
      {NULL, NULL},
  };
  whim_register(L, functions);
}
