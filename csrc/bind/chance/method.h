/* A selection method, as lua/whim/chance/method.lua passes it. */
#ifndef WHIM_METHOD_H
#define WHIM_METHOD_H

#include "../base/bind.h"

#include "../../core/chance/select.h"

/* Reads four arguments from `index` on: kind, ties_first, cutoff, top. */
WHIM_INLINE whim_method whim_check_method(lua_State *L, int index) {
  whim_method method;
  method.kind = (whim_method_kind)whim_check_whole(L, index, 0, WHIM_METHOD_FIRST);
  method.ties_first = lua_toboolean(L, index + 1);
  method.cutoff = luaL_checknumber(L, index + 2);
  if (!(method.cutoff >= 0 && method.cutoff <= 1)) whim_refuse(L, index + 2, "share from 0 to 1");
  method.top = (size_t)whim_check_whole(L, index + 3, 0, INT32_MAX);
  return method;
}

#endif
