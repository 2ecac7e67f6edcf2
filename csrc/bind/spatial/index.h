/* What other bindings may ask of a whim.index. */
#ifndef WHIM_BIND_INDEX_H
#define WHIM_BIND_INDEX_H

#include "../base/bind.h"

#include "../../core/spatial/space.h"

/*
 * The space of the value at `at`, which is positive; NULL unless that is a whim.index or a handle
 * of one. The thing in slot s is its entry s + 1. Both hold until the index changes or its length
 * is taken, which closes its gaps. It needs three free places on the stack, and neither allocates
 * nor runs Lua code. It pushes one value, which keeps the space alive.
 */
WHIM_INTERNAL const whim_space *whim_push_space(lua_State *L, int at);

WHIM_EXTERN const whim_type whim_space_type;

/* The same, but that it pushes nothing. */
WHIM_INLINE const whim_space *whim_index_space(lua_State *L, int at) {
  const whim_space *space = whim_push_space(L, at);
  lua_pop(L, 1);
  return space;
}

#endif
