/* Weighted tables. */
#include "bind.h"

void whim_open_weighted(lua_State *L) {
  static const luaL_Reg functions[] = {{NULL, NULL}};
  whim_register(L, functions);
}
