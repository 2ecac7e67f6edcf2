/* What the hosts that try whim.h share. */
#ifndef CHECK_H
#define CHECK_H

#include "whim.h"

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check_that(bool holds, const char *what, const char *file, int line) {
  if (holds) return;
  (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
  exit(1);
}

#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)

static whim_Error error;

#define OK(call) check_that((call) == WHIM_OK, error.message, __FILE__, __LINE__)
#define FAILS(call, code, words)                                                                   \
  check_that((call) == (code) && error.status == (code) && strstr(error.message, words),           \
             error.message, __FILE__, __LINE__)

/* Leaves the script's results on the stack. */
static void run(lua_State *L, const char *script) {
  if (luaL_dostring(L, script)) check_that(false, lua_tostring(L, -1), "a script", 0);
}

static lua_State *open_lua(void) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  CHECK(whim_open(L, NULL) == WHIM_OK && lua_gettop(L) == 0);
  run(L, "package.path, package.cpath = '', '' whim = require 'whim'");
  return L;
}

/* Pops it. */
static inline whim_Crowd *take_crowd(lua_State *L) {
  whim_Crowd *crowd;
  OK(whim_take_crowd(L, -1, &crowd, &error));
  lua_pop(L, 1);
  return crowd;
}

#endif
