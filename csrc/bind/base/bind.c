#include "bind.h"

#include <string.h>

WHIM_INTERNAL const whim_type whim_curve_type = {"curve"};

void *whim_new_object(lua_State *L, const whim_type *type, size_t size) {
  if (size > SIZE_MAX / 2) whim_no_memory(L);
  whim_header *header = (whim_header *)lua_newuserdata(L, sizeof *header + size);
  header->type = type;
  memset(header + 1, 0, size);
  lua_pushvalue(L, WHIM_METATABLE);
  lua_setmetatable(L, -2);
  return header + 1;
}

void whim_no_memory(lua_State *L) {
  lua_pushliteral(L, "not enough memory");
  lua_error(L);
}

void whim_refuse(lua_State *L, int index, const char *expected) {
  luaL_argerror(L, index, lua_pushfstring(L, "%s expected", expected));
}

int64_t whim_check_whole(lua_State *L, int index, int64_t min, int64_t max) {
  double number = luaL_checknumber(L, index);
  if (!(number >= (double)min && number <= (double)max) || number != (double)(int64_t)number) {
    whim_refuse(L, index, "whole number in range");
  }
  return (int64_t)number;
}

size_t whim_check_array(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TTABLE);
  size_t length = (size_t)whim_rawlen(L, index);
  /* A sparse table can claim any length; this keeps byte counts from wrapping. */
  if (length >= INT32_MAX || length > SIZE_MAX / 256) whim_refuse(L, index, "shorter array");
  return length;
}

void whim_read_numbers(lua_State *L, int index, double *out, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (whim_rawgeti(L, index, (int)i + 1) != LUA_TNUMBER) whim_refuse(L, index, "numbers");
    out[i] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
}

void whim_register(lua_State *L, const luaL_Reg *functions) {
  for (; functions->name; functions++) {
    lua_pushvalue(L, -2);
    lua_pushvalue(L, -2);
    lua_pushcclosure(L, functions->func, 2);
    lua_setfield(L, -4, functions->name);
  }
}

void whim_register_codes(lua_State *L, const char *field, const char *const *names, int count) {
  lua_createtable(L, 0, count);
  for (int code = 0; code < count; code++) {
    lua_pushinteger(L, code);
    lua_setfield(L, -2, names[code]);
  }
  lua_setfield(L, -4, field);
}

int whim_inherit(lua_State *L, int key) {
  enum { MOST_CLASSES = 8 }; /* Lua itself follows a longer chain */
  for (int depth = 0; depth < MOST_CLASSES; depth++) {
    bool has_class = luaL_getmetafield(L, -1, "__index");
    if (!has_class) lua_pushnil(L);
    lua_replace(L, -2);
    if (!lua_istable(L, -1)) return has_class ? LUA_TNONE : LUA_TNIL;
    lua_pushvalue(L, key);
    int type = whim_rawget(L, -2);
    lua_remove(L, type == LUA_TNIL ? -1 : -2);
    if (type != LUA_TNIL) return type;
  }
  return LUA_TNONE;
}
