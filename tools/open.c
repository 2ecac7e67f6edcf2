/* The end of whim.c: loads whim's Lua modules from the text that comes just before this. */
#include "../csrc/api/api.h"

#include <string.h>

typedef struct embedded_module {
  const char *name, *chunk_name;
  const char *const *pieces; /* of its source, then NULL */
} embedded_module;

static const embedded_module EMBEDDED[] = {/* @MODULES */ {NULL, NULL, NULL}};

#ifndef WHIM_AMALGAMATED
int luaopen_whim_core(lua_State *L);
#endif

static const embedded_module *find_embedded(const char *name) {
  for (const embedded_module *module = EMBEDDED; module->name; module++) {
    if (strcmp(module->name, name) == 0) return module;
  }
  return NULL;
}

static void compile_embedded(lua_State *L, const embedded_module *module) {
  luaL_Buffer source;
  luaL_buffinit(L, &source);
  luaL_addstring(&source, "local require = ...; ");
  for (const char *const *part = module->pieces; *part; part++) luaL_addstring(&source, *part);
  luaL_pushresult(&source);
  size_t length;
  const char *text = lua_tolstring(L, -1, &length);
  if (luaL_loadbuffer(L, text, length, module->chunk_name) != 0) lua_error(L);
}

/* The `require` that whim's modules see. Its upvalue has what is loaded, and itself at 1. */
static int require_embedded(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  const embedded_module *module = find_embedded(name);
  lua_getfield(L, lua_upvalueindex(1), name);
  if (!lua_isnil(L, -1)) return 1;
  if (module) {
    compile_embedded(L, module);
    lua_rawgeti(L, lua_upvalueindex(1), 1);
  } else if (strcmp(name, "whim.core") == 0 || strcmp(name, "whim.portable") == 0) {
    /* The host's handles need the C core, whatever WHIM_BACKEND says. */
    lua_pushcfunction(L, luaopen_whim_core);
    lua_pushnil(L);
  } else {
    lua_getglobal(L, "require");
    if (strncmp(name, "whim.", 5) == 0 || lua_isnil(L, -1)) {
      return luaL_error(L, "module '%s' not found: it does not come with whim.c", name);
    }
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    return 1;
  }
  lua_call(L, 1, 1);
  lua_pushvalue(L, -1);
  lua_setfield(L, lua_upvalueindex(1), name);
  return 1;
}

int luaopen_whim(lua_State *L) {
  lua_newtable(L);
  lua_pushvalue(L, -1);
  lua_pushcclosure(L, require_embedded, 1);
  lua_pushvalue(L, -1);
  lua_rawseti(L, -3, 1);
  lua_pushliteral(L, "whim");
  lua_call(L, 1, 1);
  return 1;
}

static int register_whim(lua_State *L) {
  lua_getfield(L, LUA_REGISTRYINDEX, "_LOADED");
  if (!lua_istable(L, -1)) {
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, "_LOADED");
  }
  int loaded = lua_gettop(L);
  lua_getfield(L, loaded, "whim");
  if (lua_istable(L, -1)) return 0;
  luaopen_whim(L);
  lua_setfield(L, loaded, "whim");
  return 0;
}

whim_Status whim_open(lua_State *L, whim_Error *error) {
  return L ? whim_protect(L, register_whim, NULL, 0, error) : whim_report_null(error, "whim_open");
}
