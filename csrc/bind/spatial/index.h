/* What other bindings may ask of a whim.index. */
#ifndef WHIM_BIND_INDEX_H
#define WHIM_BIND_INDEX_H

#include "../base/bind.h"

#include "../../core/score/value.h"
#include "../../core/spatial/space.h"

/*
 * The space of the value at `at`, which is positive; NULL unless that is a whim.index or a handle
 * of one. The thing in slot s is its entry s + 1. Both hold until the index changes or its length
 * is taken, which closes its gaps. It needs three free places on the stack, and neither allocates
 * nor runs Lua code. It pushes one value, which keeps the space alive.
 */
WHIM_INTERNAL whim_source_space whim_push_space(lua_State *L, int at);

/* The same, but that it pushes nothing. */
WHIM_INLINE whim_source_space whim_space_at(lua_State *L, int at) {
  whim_source_space found = whim_push_space(L, at);
  lua_pop(L, 1);
  return found;
}

WHIM_INLINE const whim_space *whim_index_space(lua_State *L, int at) {
  return whim_space_at(L, at).space;
}

#endif
