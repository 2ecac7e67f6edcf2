/* The entry point of whim.core. */
#include "base/bind.h"

#include <stdlib.h>
#include <string.h>

/* lua/whim/backend.lua refuses a core whose number differs from its own. */
enum { INTERFACE_VERSION = 3 };

#if defined(_WIN32)
#define WHIM_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define WHIM_EXPORT __attribute__((visibility("default")))
#else
#define WHIM_EXPORT
#endif

static bool use_simd(whim_state *state, const char *name) {
  for (int level = 0; level <= (int)whim_simd_widest(); level++) {
    if (strcmp(name, whim_simd_name((whim_simd)level)) == 0) {
      state->simd = (whim_simd)level;
      return true;
    }
  }
  return false;
}

/* simd([name]) -> the width in use, and the widths this machine has. A name switches to it. */
static int simd(lua_State *L) {
  whim_state *state = whim_get_state(L);
  if (!lua_isnoneornil(L, 1) && !use_simd(state, luaL_checkstring(L, 1))) {
    whim_refuse(L, 1, "vector width of this machine");
  }
  lua_pushstring(L, whim_simd_name(state->simd));
  lua_newtable(L);
  for (int level = 0; level <= (int)whim_simd_widest(); level++) {
    lua_pushstring(L, whim_simd_name((whim_simd)level));
    lua_rawseti(L, -2, level + 1);
  }
  return 2;
}

static void push_metatable(lua_State *L) {
  lua_newtable(L);
  lua_pushliteral(L, "whim.core");
  lua_setfield(L, -2, "__metatable");
  /* An expression can reach these objects, and millions of errors would take seconds. */
  lua_newtable(L);
  lua_setfield(L, -2, "__index");
}

static void push_state(lua_State *L) {
  whim_state *state = (whim_state *)lua_newuserdata(L, sizeof *state);
  memset(state, 0, sizeof *state);
  state->simd = whim_simd_widest();
  const char *forced = getenv("WHIM_SIMD");
  if (forced && *forced && !use_simd(state, forced)) {
    luaL_error(L, "WHIM_SIMD names a width that this machine lacks: unset it, or use %s or scalar",
               whim_simd_name(state->simd));
  }
  lua_newtable(L);
  whim_set_uservalue(L, -2);
}

WHIM_EXPORT int luaopen_whim_core(lua_State *L);

int luaopen_whim_core(lua_State *L) {
  static const luaL_Reg functions[] = {{"simd", simd}, {NULL, NULL}};
  whim_check_version(L);
  lua_newtable(L);
  lua_pushinteger(L, INTERFACE_VERSION);
  lua_setfield(L, -2, "interface_version");
  push_metatable(L);
  push_state(L);
  whim_register(L, functions);
  whim_open_crowd(L);
  whim_open_curve(L);
  whim_open_index(L);
  whim_open_map(L);
  whim_open_map_stamp(L);
  whim_open_noise(L);
  whim_open_loadout(L);
  whim_open_plan(L);
  whim_open_recipe(L);
  whim_open_rng(L);
  whim_open_row(L);
  whim_open_sandbox(L);
  whim_open_screen(L);
  whim_open_think(L);
  whim_open_weighted(L);
  lua_pop(L, 2);
  return 1;
}
