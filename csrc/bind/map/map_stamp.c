/* Templates, and adding them to maps. A radius is in cells here. */
#include "map.h"

#include "../../core/map/map_walk.h"

#include <float.h>

enum { MAX_REACH = 1024 };

WHIM_INTERNAL const whim_type whim_shape_type = {"shape"};

/* The stamp whose x, y and strength start at `index`. */
static whim_stamp check_stamp(lua_State *L, int index, const whim_map *map) {
  double x = luaL_checknumber(L, index), y = luaL_checknumber(L, index + 1);
  return whim_stamp_at(map, x, y, luaL_checknumber(L, index + 2));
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

enum { UNITS = 3, STRENGTH, X_KEY, Y_KEY, SCRATCH, UNIT };

/* Pushes a field of the unit. Returns it, or NaN if it is no number. */
WHIM_INLINE double push_unit_field(lua_State *L, int key) {
  lua_pushvalue(L, key);
  return whim_gettable(L, UNIT) == LUA_TNUMBER ? lua_tonumber(L, -1) : (double)NAN;
}

/* map_stamp_all(map, shape, units, strength, x_key, y_key), where `strength` is a number or a key.
 * Stamps for each unit in turn; fields honour __index.
 * -> nothing; or, with the map unchanged, the index of the first unit that cannot be indexed, or
 * whose position is not finite, or whose strength is no finite float */
static int map_stamp_all(lua_State *L) {
  whim_map *map = whim_check_object(L, 1, &whim_map_type);
  const whim_map *shape = whim_check_object(L, 2, &whim_shape_type);
  size_t count = whim_check_array(L, UNITS);
  lua_settop(L, Y_KEY);
  bool keyed = lua_type(L, STRENGTH) != LUA_TNUMBER;
  double strength = keyed ? 0 : lua_tonumber(L, STRENGTH);
  whim_stamp *stamps = whim_borrow_scratch(L, count * sizeof *stamps);
  for (size_t i = 0; i < count; i++) {
    double x = NAN, y = NAN;
    int type = whim_rawgeti(L, UNITS, (int)i + 1);
    /* LuaJIT's cdata has a type past the standard ones. */
    if (type == LUA_TTABLE || type == LUA_TUSERDATA || type > LUA_TTHREAD) {
      x = push_unit_field(L, X_KEY);
      y = push_unit_field(L, Y_KEY);
      if (keyed) strength = push_unit_field(L, STRENGTH);
    }
    if (!(fabs(x) <= DBL_MAX && fabs(y) <= DBL_MAX && fabs(strength) <= FLT_MAX)) {
      whim_push_whole(L, (double)i + 1);
      return 1;
    }
    stamps[i] = whim_stamp_at(map, x, y, strength);
    lua_settop(L, SCRATCH);
  }
  whim_map_stamp(map, whim_get_state(L)->simd, shape, stamps, count);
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
      {NULL, NULL},
  };
  whim_register(L, functions);
}
