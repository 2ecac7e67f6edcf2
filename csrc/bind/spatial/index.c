/*
 * The space of a whim.index, whose slots count from 1 here. Nothing in this file runs Lua code: a
 * call declines what it cannot read or does not like, and Lua then reads it or words the error.
 */
#include "index.h"

#include <math.h>

/* The upvalues of what reads positions, after the metatable. Most of a search's time goes on calls
 * of Lua's API, so an index has a `nearest` of its own, which need not look for its space. */
enum { UP_KEYS = 2, UP_INDEX = UP_KEYS + 3, UP_IN_LUA, UP_SPACE };

WHIM_INTERNAL const whim_type whim_space_type = {"space"};

/* A mod may hold the index by a handle (sandbox/handles.lua), which has no fields of its own. */
const whim_space *whim_push_space(lua_State *L, int at) {
  lua_pushliteral(L, "_core");
  if (!lua_istable(L, at)) return NULL;
  if (whim_rawget(L, at) == LUA_TNIL && luaL_getmetafield(L, at, "__whim_object")) {
    lua_replace(L, -2);
    if (!lua_istable(L, -1)) return NULL;
    lua_pushliteral(L, "_core");
    lua_rawget(L, -2);
    lua_replace(L, -2);
  }
  return whim_test_object(L, -1, &whim_space_type);
}

/* After a space comes room for all its points, or for the results of any search. */
static void *scratch_of(whim_space *space) {
  return (char *)space + space->bytes;
}

/* space(capacity, plane, whether its index has a function for positions) -> an empty space */
static int space_new(lua_State *L) {
  static const char *const planes[] = {"any", "xy", "xz", "xyz", NULL};
  int32_t capacity = (int32_t)whim_check_whole(L, 1, 0, WHIM_SPACE_MOST);
  whim_plane plane = (whim_plane)luaL_checkoption(L, 2, "any", planes);
  size_t scratch = ((size_t)capacity + WHIM_SPACE_SLACK) * sizeof(whim_point);
  bool locates = lua_toboolean(L, 3);
  void *memory = whim_new_object(L, &whim_space_type, whim_space_bytes(capacity) + scratch);
  whim_space_init(memory, capacity, plane, whim_get_state(L)->simd)->locates = locates;
  return 1;
}

/* Returns the type of what the table at `at` has for an axis; LUA_TNONE if that is not finite. */
WHIM_INLINE int read_axis(lua_State *L, int at, int axis, double *coordinate) {
  lua_pushvalue(L, lua_upvalueindex(UP_KEYS + axis));
  int type = whim_rawget(L, at);
  if (WHIM_UNLIKELY(type == LUA_TNIL) && lua_getmetatable(L, at)) {
    lua_pop(L, 2);
    lua_pushvalue(L, at);
    type = whim_inherit(L, lua_upvalueindex(UP_KEYS + axis));
  }
  if (WHIM_UNLIKELY(type != LUA_TNUMBER)) return type;
  *coordinate = lua_tonumber(L, -1);
  return isfinite(*coordinate) ? type : LUA_TNONE;
}

/* Reads a position from the table at `at`. It leaves values on the stack. */
WHIM_INLINE bool read_coordinates(lua_State *L, int at, whim_plane plane, whim_point *point) {
  *point = (whim_point){0, 0, NAN};
  if (read_axis(L, at, 0, &point->x) != LUA_TNUMBER) return false;
  if (plane != WHIM_PLANE_XZ && read_axis(L, at, 1, &point->y) != LUA_TNUMBER) return false;
  if (plane == WHIM_PLANE_XY) return true;
  int type = read_axis(L, at, 2, &point->z);
  return type == LUA_TNUMBER || (type == LUA_TNIL && plane == WHIM_PLANE_ANY);
}

/* Ends a list after `count` entries. It leaves a nil on the stack. */
static void cut_list(lua_State *L, int list, int32_t count) {
  while (whim_rawgeti(L, list, ++count) != LUA_TNIL) {
    lua_pushnil(L);
    lua_rawseti(L, list, count);
    lua_pop(L, 1);
  }
}

/*
 * space_fill(space, index, things, positions, count) -> whether it could read every
 * position. If so, the space and the index hold just these.
 */
static int space_fill(lua_State *L) {
  enum { SPACE = 1, INDEX, THINGS, POSITIONS, COUNT, TOP = COUNT };
  whim_space *space = whim_check_object(L, SPACE, &whim_space_type);
  for (int at = INDEX; at <= POSITIONS; at++) luaL_checktype(L, at, LUA_TTABLE);
  int32_t count = (int32_t)whim_check_whole(L, COUNT, 0, space->capacity);
  whim_point *points = scratch_of(space);
  for (int32_t i = 0; i < count; i++) {
    lua_settop(L, TOP);
    if (whim_rawgeti(L, POSITIONS, i + 1) != LUA_TTABLE) return 0;
    if (!read_coordinates(L, TOP + 1, space->plane, &points[i])) return 0;
  }
  /* Only new slots can run out of memory, so they go first. */
  size_t length = (size_t)whim_rawlen(L, INDEX);
  int32_t old = length < (size_t)count ? (int32_t)length : count;
  for (int32_t slot = old + 1; slot <= count; slot++) {
    lua_rawgeti(L, THINGS, slot);
    lua_rawseti(L, INDEX, slot);
  }
  for (int32_t slot = 1; slot <= old; slot++) {
    whim_geti(L, THINGS, slot);
    whim_seti(L, INDEX, slot);
  }
  cut_list(L, INDEX, count);
  whim_space_fill(space, points, count);
  lua_pushboolean(L, true);
  return 1;
}

/* Copies the first `n` things of `found` that are not `from` to `out`, and returns how many. It
 * may leave a value on the stack. */
WHIM_INLINE int32_t list_found(lua_State *L, int index, int from, int out,
                               const whim_neighbour *found, int32_t count, int32_t n) {
  double own = HUGE_VAL; /* once `from` is met, its squared distance, which its copies share */
  int32_t kept = 0;
  for (int32_t i = 0; i < count && kept < n; i++) {
    whim_geti(L, index, found[i].slot + 1);
    if (found[i].squared <= own && lua_rawequal(L, -1, from)) {
      if (i > 0) lua_pop(L, 1);
      own = found[i].squared;
    } else {
      whim_seti(L, out, ++kept);
    }
  }
  return kept;
}

WHIM_INLINE double number_at(lua_State *L, int index) {
  return lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
}

/* The arguments start with the index, which is a table, and `from`; and end with the position, n,
 * the radius and `out`. Fills that with the nearest things but for `from`, unless it declines. */
WHIM_INLINE bool find_things(lua_State *L, whim_space *space, int position) {
  enum { INDEX = 1, FROM };
  int out = position + 3;
  whim_point from;
  if (!lua_istable(L, position) || !read_coordinates(L, position, space->plane, &from))
    return false;
  double asked = number_at(L, position + 1), radius = number_at(L, position + 2);
  if (!(asked >= 0 && radius >= 0)) return false;
  int32_t slots = space->slots, n = asked < slots ? (int32_t)asked : slots, kept = 0;
  if (n != asked && asked != floor(asked)) return false;
  whim_neighbour *found = scratch_of(space);
  /* One more, for `from`. Only a list that has it several times takes another round. */
  for (int32_t wanted = n + 1;; wanted = wanted < slots / 2 ? 2 * wanted : slots + 1) {
    int32_t count = whim_space_nearest(space, from, wanted, radius, found);
    /* Here, the processor can check this while it still sorts. */
    if (!lua_istable(L, out) || lua_getmetatable(L, out)) return false;
    kept = list_found(L, INDEX, FROM, out, found, count, n);
    if (kept == n || count < wanted) break;
    lua_settop(L, out);
  }
  cut_list(L, out, kept);
  lua_pushvalue(L, out);
  return true;
}

/* space_find(index, from, position, n, radius, out) -> out; or nothing, if it declines */
static int space_find(lua_State *L) {
  lua_settop(L, 6);
  if (!lua_istable(L, 1)) return 0;
  lua_pushliteral(L, "_core");
  lua_rawget(L, 1);
  whim_space *space = whim_test_object(L, -1, &whim_space_type);
  return space && find_things(L, space, 3);
}

/* index:nearest(from, n, radius, out). Whatever is unusual or wrong goes to the method in Lua. */
static int nearest_method(lua_State *L) {
  int count = lua_gettop(L);
  whim_header *space = lua_touserdata(L, lua_upvalueindex(UP_SPACE));
  if (count == 5 && space && lua_rawequal(L, 1, lua_upvalueindex(UP_INDEX)) &&
      find_things(L, (whim_space *)(space + 1), 2)) {
    return 1;
  }
  lua_settop(L, count);
  lua_pushvalue(L, lua_upvalueindex(UP_IN_LUA));
  lua_insert(L, 1);
  lua_call(L, count, 1);
  return 1;
}

static void push_keys(lua_State *L, int metatable) {
  static const char *const keys[] = {"x", "y", "z"};
  lua_pushvalue(L, metatable);
  for (int i = 0; i < 3; i++) lua_pushstring(L, keys[i]);
}

/* space_method(index, `nearest` in Lua) -> one that gives the same for this index, sooner */
static int space_method(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  push_keys(L, WHIM_METATABLE);
  lua_pushvalue(L, 1);
  lua_pushvalue(L, 2);
  lua_pushnil(L);
  lua_pushcclosure(L, nearest_method, UP_SPACE);
  return 1;
}

/* space_bind(such a method, the space that its index now has) */
static int space_bind(lua_State *L) {
  if (lua_tocfunction(L, 1) != nearest_method) whim_refuse(L, 1, "method of an index");
  whim_check_object(L, 2, &whim_space_type);
  lua_settop(L, 2);
  lua_setupvalue(L, 1, UP_SPACE);
  return 0;
}

/* space_put(space, slot, position) -> whether there was room; or nothing, if it declines. The slot
 * may be the next new one. */
static int space_put(lua_State *L) {
  whim_space *space = whim_check_object(L, 1, &whim_space_type);
  int32_t slot = (int32_t)whim_check_whole(L, 2, 1, space->slots + 1) - 1;
  whim_point point;
  if (!lua_istable(L, 3) || !read_coordinates(L, 3, space->plane, &point)) return 0;
  lua_pushboolean(L, whim_space_put(space, slot, point));
  return 1;
}

/* space_remove(space, slot) */
static int space_remove(lua_State *L) {
  whim_space *space = whim_check_object(L, 1, &whim_space_type);
  whim_space_remove(space, (int32_t)whim_check_whole(L, 2, 1, space->slots) - 1);
  return 0;
}

/* space_pack(space, into) fills a space, which may be the same, with the points, leaving no gaps.
 */
static int space_pack(lua_State *L) {
  whim_space *space = whim_check_object(L, 1, &whim_space_type);
  whim_space *into = whim_check_object(L, 2, &whim_space_type);
  whim_point *points = scratch_of(space);
  int32_t count = whim_space_points(space, points);
  if (count > into->capacity) whim_refuse(L, 2, "larger space");
  whim_space_fill(into, points, count);
  return 0;
}

void whim_open_index(lua_State *L) {
  static const luaL_Reg functions[] = {{"space", space_new},       {"space_method", space_method},
                                       {"space_bind", space_bind}, {"space_remove", space_remove},
                                       {"space_pack", space_pack}, {NULL, NULL}};
  static const luaL_Reg readers[] = {{"space_fill", space_fill},
                                     {"space_find", space_find},
                                     {"space_put", space_put},
                                     {NULL, NULL}};
  whim_register(L, functions);
  int metatable = lua_gettop(L) - 1;
  for (const luaL_Reg *reader = readers; reader->name; reader++) {
    push_keys(L, metatable);
    lua_pushcclosure(L, reader->func, UP_INDEX - 1);
    lua_setfield(L, metatable - 1, reader->name);
  }
}
