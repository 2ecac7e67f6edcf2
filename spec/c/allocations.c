/*
 * A Lua host whose allocator fails on request. It runs a script with one more global:
 *
 *     starve(first, count, f, ...) -> whether any allocation failed, then as pcall(f, ...)
 *
 * Of the allocations that f asks for, `count` fail, from the `first` on. Shrinking never fails.
 */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <stdio.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* lua-cjson's decoder loses its own buffer when Lua runs out of memory under it. */
const char *__lsan_default_suppressions(void) {
  return "leak:cjson";
}
#define LOOK_FOR_LEAKS() __lsan_do_leak_check()
#else
#define LOOK_FOR_LEAKS() (void)0
#endif

typedef struct heap {
  size_t bytes;
  double to_grant, to_refuse;
  int refused;
} heap;

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
  heap *self = data;
  size_t had = block ? old_size : 0;
  if (size == 0) {
    self->bytes -= had;
    free(block);
    return NULL;
  }
  if (size > had && self->to_refuse > 0 && self->to_grant-- <= 0) {
    self->to_refuse--;
    self->refused = 1;
    return NULL;
  }
  void *moved = realloc(block, size);
  if (moved) self->bytes += size - had;
  return moved;
}

static int starve(lua_State *L) {
  enum { FIRST = 1, COUNT, FUNCTION };
  heap *self = lua_touserdata(L, lua_upvalueindex(1));
  luaL_checktype(L, FUNCTION, LUA_TFUNCTION);
  /* On a new stack, each call that goes deeper than the last allocates too. */
  lua_State *fresh = lua_newthread(L);
  int values = lua_gettop(L) - FUNCTION;
  lua_insert(L, FUNCTION);
  if (!lua_checkstack(fresh, values)) return luaL_error(L, "too many arguments");
  lua_xmove(L, fresh, values);
  self->to_grant = luaL_checknumber(L, FIRST) - 1;
  self->to_refuse = luaL_checknumber(L, COUNT);
  self->refused = 0;
  int status = lua_pcall(fresh, values - 1, 1, 0);
  self->to_refuse = 0;
  lua_pushboolean(L, self->refused);
  lua_pushboolean(L, status == 0);
  lua_xmove(fresh, L, 1);
  return 3;
}

int main(int count, char **arguments) {
  heap memory = {0, 0, 0, 0};
  lua_State *L = count == 3 ? lua_newstate(allocate, &memory) : NULL;
  if (!L) {
    fputs("usage: allocations SCRIPT ARGUMENT, with a Lua that takes an allocator\n", stderr);
    return 2;
  }
  luaL_openlibs(L);
  lua_pushlightuserdata(L, &memory);
  lua_pushcclosure(L, starve, 1);
  lua_setglobal(L, "starve");
  int failed = luaL_loadfile(L, arguments[1]);
  if (!failed) {
    lua_pushstring(L, arguments[2]);
    failed = lua_pcall(L, 1, 0, 0);
  }
  if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  LOOK_FOR_LEAKS(); /* while the modules that it must name are loaded */
  lua_close(L);
  if (memory.bytes != 0) fprintf(stderr, "%zu bytes were never freed\n", memory.bytes);
  return failed || memory.bytes != 0;
}
