/*
 * The space of a whim.index, whose slots count from 1 here. Nothing in this file runs Lua code: a
 * call declines what it cannot read or does not like, and Lua then reads it or words the error.
 */
#include "index.h"

#include <math.h>

/* The upvalues of what reads positions, after the metatable. They spare looking up the keys. */
enum { UP_KEYS = 2, UP_CORE_KEY = UP_KEYS + 3, UP_CHECKED };

static const whim_type index_type = {"space"};

/* A mod may hold the index by a handle (sandbox/handles.lua), which has no fields of its own. */
whim_source_space whim_push_space(lua_State *L, int at) {
  whim_source_space found = {NULL, false};
  lua_pushliteral(L, "_core");
  if (!lua_istable(L, at)) return found;
  int own = at;
  if (whim_rawget(L, at) == LUA_TNIL && luaL_getmetafield(L, at, "__whim_object")) {
    lua_replace(L, -2);
    if (!lua_istable(L, own = lua_gettop(L))) return found;
    lua_pushliteral(L, "_core");
    lua_rawget(L, own);
  }
  found.space = whim_test_object(L, -1, &index_type);
  lua_pushliteral(L, "_position");
  found.locates = whim_rawget(L, own) == LUA_TFUNCTION && found.space;
  lua_pop(L, 1);
  if (own != at) lua_replace(L, own);
  return found;
}

/* After a space comes room for all its points, or for the results of any search. */
static void *scratch_of(whim_space *space) {
  return (char *)space + space->bytes;
}

/* space(capacity, plane) -> an empty space */
static int space_new(lua_State *L) {
  static const char *const planes[] = {"any", "xy", "xz", "xyz", NULL};
  int32_t capacity = (int32_t)whim_check_whole(L, 1, 0, WHIM_SPACE_MOST);
  whim_plane plane = (whim_plane)luaL_checkoption(L, 2, "any", planes);
  size_t scratch = ((size_t)capacity + WHIM_SPACE_SLACK) * sizeof(whim_point);
  whim_space_init(whim_new_object(L, &index_type, whim_space_bytes(capacity) + scratch), capacity,
                  plane, whim_get_state(L)->simd);
  return 1;
}

/* Reads a position from the table at `at`. It leaves values on the stack. */
WHIM_INLINE bool read_coordinates(lua_State *L, int at, whim_plane plane, whim_point *point) {
  double read[3] = {0, 0, NAN};
  for (int axis = 0; axis < (plane == WHIM_PLANE_XY ? 2 : 3); axis++) {
    if (axis == 1 && plane == WHIM_PLANE_XZ) continue;
    lua_pushvalue(L, lua_upvalueindex(UP_KEYS + axis));
    int type = whim_rawget(L, at);
    if (type == LUA_TNIL && lua_getmetatable(L, at)) {
      lua_pop(L, 2);
      lua_pushvalue(L, at);
      type = whim_inherit(L, lua_upvalueindex(UP_KEYS + axis));
    }
    if (type == LUA_TNIL && axis == 2 && plane == WHIM_PLANE_ANY) break;
    if (type != LUA_TNUMBER) return false;
    read[axis] = lua_tonumber(L, -1);
    if (!isfinite(read[axis])) return false;
  }
  *point = (whim_point){read[0], read[1], read[2]};
  return true;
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
  whim_space *space = whim_check_object(L, SPACE, &index_type);
  for (int at = INDEX; at <= POSITIONS; at++) luaL_checktype(L, at, LUA_TTABLE);
  int32_t count = (int32_t)whim_check_whole(L, COUNT, 0, space->capacity);
  whim_point *points = scratch_of(space);
  for (int32_t i = 0; i < count; i++) {
    lua_settop(L, TOP);
    if (whim_rawgeti(L, POSITIONS, i + 1) != LUA_TTABLE) return 0;
    if (!read_coordinates(L, TOP + 1, space->plane, &points[i])) return 0;
  }
  /* Only new slots can run out of memory, so they go first. */
  int32_t old = space->slots < count ? space->slots : count;
  for (int32_t i = 0; i < count; i++) {
    int32_t slot = i < count - old ? old + i + 1 : count - i;
    lua_rawgeti(L, THINGS, slot);
    lua_rawseti(L, INDEX, slot);
  }
  cut_list(L, INDEX, count);
  whim_space_fill(space, points, count);
  lua_pushboolean(L, true);
  return 1;
}

/* Copies the first `n` things of `found` that are not `from` to `out`, and returns how many. */
WHIM_INLINE int32_t list_found(lua_State *L, int index, int from, int out,
                               const whim_neighbour *found, int32_t count, int32_t n) {
  double own = HUGE_VAL; /* once `from` is met, its squared distance, which its copies share */
  int32_t kept = 0;
  for (int32_t i = 0; i < count && kept < n; i++) {
    whim_geti(L, index, found[i].slot + 1);
    if (found[i].squared <= own && lua_rawequal(L, -1, from)) {
      own = found[i].squared;
      lua_pop(L, 1);
    } else {
      whim_seti(L, out, ++kept);
    }
  }
  return kept;
}

/* Fills `out` with the things nearest to the table at `position` that are not `from`. Returns false
 * if it declines. The index and `from` are the first two arguments. */
WHIM_INLINE bool find_things(lua_State *L, int position, double asked, double radius, int out) {
  enum { INDEX = 1, FROM };
  if (!lua_istable(L, INDEX) || !lua_istable(L, position) || !(asked >= 0 && radius >= 0))
    return false;
  lua_pushvalue(L, lua_upvalueindex(UP_CORE_KEY));
  lua_rawget(L, INDEX);
  whim_space *space = whim_test_object(L, -1, &index_type);
  whim_point from;
  if (!space || !read_coordinates(L, position, space->plane, &from)) return false;
  int32_t slots = space->slots, n = asked < slots ? (int32_t)asked : slots, kept = 0;
  if (n != asked && asked != floor(asked)) return false;
  if (!lua_istable(L, out) || lua_getmetatable(L, out)) return false;
  whim_neighbour *found = scratch_of(space);
  /* One more, for `from`. Only a list that has it several times takes another round. */
  for (int32_t wanted = n + 1; kept < n; wanted = wanted < slots / 2 ? 2 * wanted : slots + 1) {
    int32_t count = whim_space_nearest(space, from, wanted, radius, found);
    kept = list_found(L, INDEX, FROM, out, found, count, n);
    if (count < wanted) break;
  }
  cut_list(L, out, kept);
  lua_pushvalue(L, out);
  return true;
}

WHIM_INLINE double number_at(lua_State *L, int index) {
  return lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
}

/* Whatever is unusual or wrong goes to the method in Lua. */
static int call_method_in_lua(lua_State *L, int count) {
  lua_settop(L, count);
  lua_pushvalue(L, lua_upvalueindex(UP_CHECKED));
  lua_insert(L, 1);
  lua_call(L, count, 1);
  return 1;
}

/* index:nearest(from, n, radius, out) */
static int nearest_method(lua_State *L) {
  int count = lua_gettop(L);
  return count == 5 && find_things(L, 2, number_at(L, 3), number_at(L, 4), 5)
             ? 1
             : call_method_in_lua(L, count);
}

/* space_find(index, from, position, n, radius, out) -> out; or nothing, if it declines */
static int space_find(lua_State *L) {
  lua_settop(L, 6);
  return find_things(L, 3, number_at(L, 4), number_at(L, 5), 6);
}

static void push_with_keys(lua_State *L, int metatable, lua_CFunction function, int checked) {
  static const char *const keys[] = {"x", "y", "z", "_core"};
  lua_pushvalue(L, metatable);
  for (int i = 0; i < 4; i++) lua_pushstring(L, keys[i]);
  lua_pushvalue(L, checked);
  lua_pushcclosure(L, function, UP_CHECKED);
}

/* space_nearest_method(the method in Lua) -> one that gives the same, sooner */
static int space_nearest_method(lua_State *L) {
  lua_settop(L, 1);
  push_with_keys(L, WHIM_METATABLE, nearest_method, 1);
  return 1;
}

/* space_put(space, slot, x, y, z) -> whether there was room. The slot may be the next new one. */
static int space_put(lua_State *L) {
  whim_space *space = whim_check_object(L, 1, &index_type);
  int32_t slot = (int32_t)whim_check_whole(L, 2, 1, space->slots + 1) - 1;
  whim_point point = {luaL_checknumber(L, 3), luaL_checknumber(L, 4), luaL_optnumber(L, 5, NAN)};
  if (!isfinite(point.x)) whim_refuse(L, 3, "finite number");
  lua_pushboolean(L, whim_space_put(space, slot, point));
  return 1;
}

/* space_remove(space, slot) */
static int space_remove(lua_State *L) {
  whim_space *space = whim_check_object(L, 1, &index_type);
  whim_space_remove(space, (int32_t)whim_check_whole(L, 2, 1, space->slots) - 1);
  return 0;
}

/* space_pack(space, into) fills a space, which may be the same, with the points, leaving no gaps.
 */
static int space_pack(lua_State *L) {
  whim_space *space = whim_check_object(L, 1, &index_type);
  whim_space *into = whim_check_object(L, 2, &index_type);
  whim_point *points = scratch_of(space);
  int32_t count = whim_space_points(space, points);
  if (count > into->capacity) whim_refuse(L, 2, "larger space");
  whim_space_fill(into, points, count);
  return 0;
}

void whim_open_index(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"space", space_new},       {"space_nearest_method", space_nearest_method},
      {"space_put", space_put},   {"space_remove", space_remove},
      {"space_pack", space_pack}, {NULL, NULL},
  };
  whim_register(L, functions);
  int metatable = lua_gettop(L) - 1;
  push_with_keys(L, metatable, space_fill, metatable);
  lua_setfield(L, metatable - 1, "space_fill");
  push_with_keys(L, metatable, space_find, metatable);
  lua_setfield(L, metatable - 1, "space_find");
}
