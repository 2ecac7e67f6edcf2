/* Errors, protected calls, and handles. */
#include "api.h"

#include "../bind/map/map.h"

#include <stdarg.h>
#include <stdio.h>

whim_Status whim_report(whim_Error *error, whim_Status status, int32_t row, const char *column,
                        const char *format, ...) {
  if (!error) return status;
  /* Apart, since the game may have passed `error->column` as a name. */
  whim_Error filled = {status, row, 0, "", ""};
  (void)snprintf(filled.column, sizeof filled.column, "%s", column ? column : "");
  va_list arguments;
  va_start(arguments, format);
  /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start in a second file */
  (void)vsnprintf(filled.message, sizeof filled.message, format, arguments);
  va_end(arguments);
  *error = filled;
  return status;
}

whim_Status whim_report_null(whim_Error *error, const char *function) {
  return whim_report(error, WHIM_ERROR_ARGUMENT, -1, NULL, "%s: an argument is NULL", function);
}

/* Their addresses are keys in the registry. */
static const char TAKEN_KEY = 0;

#if LUA_VERSION_NUM == 501
static const char FUNCTION_KEY = 0;

static int register_function(lua_State *L) {
  lua_CFunction function = *(lua_CFunction *)lua_touserdata(L, 1);
  lua_pushlightuserdata(L, (void *)&FUNCTION_KEY);
  lua_pushcfunction(L, function);
  lua_rawset(L, LUA_REGISTRYINDEX);
  return 0;
}
#endif

/* Pushes the function or an error. In Lua 5.1 even this allocates. */
static int push_function(lua_State *L, lua_CFunction function) {
#if LUA_VERSION_NUM == 501
  int status = lua_cpcall(L, register_function, &function);
  if (status != 0) return status;
  lua_pushlightuserdata(L, (void *)&FUNCTION_KEY);
  lua_rawget(L, LUA_REGISTRYINDEX);
#else
  lua_pushcfunction(L, function);
#endif
  return 0;
}

/* An index that stays good as the stack grows, or 0 if there is no value there. */
static int fixed_index(lua_State *L, int index) {
  int top = lua_gettop(L);
  lua_Debug frame;
  if (index > LUA_REGISTRYINDEX && index < 0) return -index <= top ? top + 1 + index : 0;
  if (index < lua_upvalueindex(255)) return 0;
  /* Outside any function, Lua before 5.4 would look for an upvalue all the same. */
  if (index < LUA_REGISTRYINDEX && !lua_getstack(L, 0, &frame)) return 0;
  return index <= top ? index : 0;
}

whim_Status whim_protect(lua_State *L, lua_CFunction function, void *data, int index,
                         whim_Error *error) {
  if (!lua_checkstack(L, 4))
    return whim_report(error, WHIM_ERROR_MEMORY, -1, NULL, "not enough memory");
  index = fixed_index(L, index);
  int top = lua_gettop(L), status = push_function(L, function);
  if (status == 0) {
    lua_pushlightuserdata(L, data);
    if (index == 0) {
      lua_pushnil(L);
    } else {
      lua_pushvalue(L, index);
    }
    status = lua_pcall(L, 2, 0, 0);
  }
  if (status == 0) return WHIM_OK;
  const char *message =
      lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "a script raised a value";
  bool no_memory = status == LUA_ERRMEM || strcmp(message, "not enough memory") == 0;
  whim_Status outcome =
      whim_report(error, no_memory ? WHIM_ERROR_MEMORY : WHIM_ERROR_LUA, -1, NULL, "%s", message);
  lua_settop(L, top);
  return outcome;
}

/* Pushes a table that has the entry of each handle. */
static void push_handles(lua_State *L) {
  lua_pushlightuserdata(L, (void *)&TAKEN_KEY);
  if (whim_rawget(L, LUA_REGISTRYINDEX) == LUA_TTABLE) return;
  lua_pop(L, 1);
  lua_newtable(L);
  lua_pushlightuserdata(L, (void *)&TAKEN_KEY);
  lua_pushvalue(L, -2);
  lua_rawset(L, LUA_REGISTRYINDEX);
}

/* Pushes that table and the handle's entry, or nil. Returns its takes. */
static lua_Integer push_entry(lua_State *L, const void *handle) {
  push_handles(L);
  lua_pushlightuserdata(L, (void *)handle);
  if (whim_rawget(L, -2) != LUA_TTABLE) return 0;
  lua_rawgeti(L, -1, WHIM_ENTRY_TAKES);
  lua_Integer takes = lua_tointeger(L, -1);
  lua_pop(L, 1);
  return takes;
}

void whim_push_entry(lua_State *L, const void *handle) {
  if (push_entry(L, handle) == 0) luaL_error(L, "the handle was not taken from this lua_State");
  lua_remove(L, -2);
}

typedef struct taking {
  const whim_type *type;
  const whim_map *map; /* for a template */
  void *handle;
  bool needs_lua;
} taking;

static bool has_raw_field(lua_State *L, int table, const char *key) {
  lua_pushstring(L, key);
  lua_rawget(L, table);
  return lua_toboolean(L, -1);
}

/* As whim_test_object, outside the functions that have the metatable as an upvalue. */
static void *to_core_object(lua_State *L, const whim_type *type) {
  if (lua_type(L, -1) != LUA_TUSERDATA || !lua_getmetatable(L, -1)) return NULL;
  has_raw_field(L, lua_gettop(L), "__metatable");
  lua_pushliteral(L, "whim.core");
  bool ours = lua_rawequal(L, -1, -2) && whim_rawlen(L, -4) >= sizeof(whim_header);
  lua_pop(L, 3);
  whim_header *header = lua_touserdata(L, -1);
  return ours && header->type == type ? header + 1 : NULL;
}

static int take_object(lua_State *L) {
  taking *request = lua_touserdata(L, 1);
  if (!lua_istable(L, 2)) return 0;
  if (request->map && has_raw_field(L, 2, "_shapes")) {
    lua_getfield(L, 2, "_shape");
    lua_pushvalue(L, 2);
    lua_pushliteral(L, "whim_take_template");
    lua_pushnumber(L, request->map->cell);
    lua_call(L, 3, 1);
  } else {
    has_raw_field(L, 2, "_core");
  }
  void *handle = to_core_object(L, request->type);
  int core = lua_gettop(L);
  request->needs_lua = handle && has_raw_field(L, 2, "_live");
  if (!handle || request->needs_lua) return 0;
  lua_Integer takes = push_entry(L, handle);
  if (takes == 0) {
    lua_pushlightuserdata(L, handle);
    lua_createtable(L, WHIM_ENTRY_TAKES, 0);
    lua_pushvalue(L, 2);
    lua_rawseti(L, -2, WHIM_ENTRY_OBJECT);
    lua_pushvalue(L, core);
    lua_rawseti(L, -2, WHIM_ENTRY_CORE);
    lua_pushvalue(L, -1);
    lua_replace(L, -4);
    lua_rawset(L, -4);
  }
  lua_pushinteger(L, takes + 1);
  lua_rawseti(L, -2, WHIM_ENTRY_TAKES);
  request->handle = handle;
  return 0;
}

static whim_Status take_handle(lua_State *L, int index, taking *request, const char *kind,
                               whim_Error *error) {
  if (!L || (request->type == &whim_shape_type && !request->map)) {
    return whim_report(error, WHIM_ERROR_ARGUMENT, -1, NULL, "whim_take_%s: an argument is NULL",
                       kind);
  }
  whim_Status status = whim_protect(L, take_object, request, index, error);
  if (status != WHIM_OK || request->handle) return status;
  const char *problem = request->needs_lua
                            ? "needs Lua to pick (give it only numbers for weights)"
                            : "is something else, or comes from another copy of whim";
  return whim_report(error, WHIM_ERROR_ARGUMENT, -1, NULL,
                     "whim_take_%s: the value at index %d should be made by whim.%s, but %s", kind,
                     index, kind, problem);
}

#define TAKE(out, core_type, for_map, kind)                                                        \
  taking request = {&(core_type), for_map, NULL, false};                                           \
  if (!(out)) return whim_report_null(error, "whim_take_" kind);                                   \
  whim_Status status = take_handle(L, index, &request, kind, error);                               \
  *(out) = request.handle;                                                                         \
  return status

whim_Status whim_take_crowd(lua_State *L, int index, whim_Crowd **crowd, whim_Error *error) {
  TAKE(crowd, whim_crowd_type, NULL, "crowd");
}

whim_Status whim_take_map(lua_State *L, int index, whim_Map **map, whim_Error *error) {
  TAKE(map, whim_map_type, NULL, "map");
}

whim_Status whim_take_template(lua_State *L, int index, const whim_Map *map, whim_Template **shape,
                               whim_Error *error) {
  TAKE(shape, whim_shape_type, (const whim_map *)map, "template");
}

whim_Status whim_take_recipe(lua_State *L, int index, whim_Recipe **recipe, whim_Error *error) {
  TAKE(recipe, whim_recipe_type, NULL, "recipe");
}

whim_Status whim_take_weighted(lua_State *L, int index, whim_Weighted **table, whim_Error *error) {
  TAKE(table, whim_weighted_type, NULL, "weighted");
}

whim_Status whim_take_rng(lua_State *L, int index, whim_Rng **rng, whim_Error *error) {
  TAKE(rng, whim_rng_type, NULL, "rng");
}

static int release_object(lua_State *L) {
  void *handle = lua_touserdata(L, 1);
  whim_push_entry(L, handle);
  lua_Integer takes = push_entry(L, handle);
  lua_pushinteger(L, takes - 1);
  lua_rawseti(L, -2, WHIM_ENTRY_TAKES);
  if (takes > 1) return 0;
  lua_pushlightuserdata(L, handle);
  lua_pushnil(L);
  lua_rawset(L, -4);
  return 0;
}

whim_Status whim_release(lua_State *L, const void *handle, whim_Error *error) {
  if (!L) return whim_report_null(error, "whim_release");
  return handle ? whim_protect(L, release_object, (void *)handle, 0, error) : WHIM_OK;
}
