/*
 * What the bindings share. whim.core is private: Lua validates and words every error, and the
 * checks here are those that memory safety needs, whatever a script passes.
 *
 * All memory lives in userdata, so the collector sees its size and nothing needs a finalizer.
 * Every such object has the same metatable, and starts with a pointer to its type.
 * Any Lua call that allocates may raise or run a finalizer: validate, allocate, then commit.
 */
#ifndef WHIM_BIND_H
#define WHIM_BIND_H

#include "compat.h"

#include "../../core/map/map.h"
#include "../../core/chance/rng.h"
#include "../../core/simd/simd.h"

/* The upvalues of every function that whim_register adds. */
#define WHIM_METATABLE lua_upvalueindex(1)
#define WHIM_STATE lua_upvalueindex(2)

/* What one lua_State's functions share. */
typedef struct whim_state {
  whim_simd simd;
  int nesting;     /* how many thinks are waiting for Lua code that they called */
  uint32_t crowds; /* how many have been made */
  int stack_load;  /* a measure of the C stack that those hold */
} whim_state;

/* A kind of object. Its address is its identity. */
typedef struct whim_type {
  const char *name;
} whim_type;

typedef union whim_header {
  const whim_type *type;
  double alignment;
} whim_header;

/* Pushes a new object, and returns its `size` bytes, zeroed and aligned for a double. */
WHIM_INTERNAL void *whim_new_object(lua_State *L, const whim_type *type, size_t size);

/* The object at `index`, or NULL if it is anything but a `type`. */
WHIM_INLINE void *whim_test_object(lua_State *L, int index, const whim_type *type) {
  whim_header *header = (whim_header *)lua_touserdata(L, index);
  if (!header || !lua_getmetatable(L, index)) return NULL;
  int ours = lua_rawequal(L, -1, WHIM_METATABLE);
  lua_pop(L, 1);
  return ours && header->type == type ? header + 1 : NULL;
}

/* Raises an error that says what argument `index` should have been. */
WHIM_INTERNAL void whim_refuse(lua_State *L, int index, const char *expected);

WHIM_INLINE void *whim_check_object(lua_State *L, int index, const whim_type *type) {
  void *object = whim_test_object(L, index, type);
  if (WHIM_UNLIKELY(!object)) whim_refuse(L, index, type->name);
  return object;
}

/* Raises what Lua does when an allocation fails. */
WHIM_INTERNAL void whim_no_memory(lua_State *L);

/* luaL_checkstack would call a failed allocation a stack overflow. */
WHIM_INLINE void whim_need_stack(lua_State *L, int slots) {
  if (WHIM_UNLIKELY(!lua_checkstack(L, slots))) whim_no_memory(L);
}

/* A whole number from `min` to `max`. luaL_checkinteger lets 1.5 and NaN by on some Luas. */
WHIM_INTERNAL int64_t whim_check_whole(lua_State *L, int index, int64_t min, int64_t max);

/* The length of the array at `index`, which is below 2^31. */
WHIM_INTERNAL size_t whim_check_array(lua_State *L, int index);

/* Copies the first `count` numbers of the array at `index`, which is positive. */
WHIM_INTERNAL void whim_read_numbers(lua_State *L, int index, double *out, size_t count);

/*
 * Replaces the table on top of the stack with what its classes have under the key at `key`, which
 * is not counted from the top, and returns that value's type. It runs no Lua code: with LUA_TNONE
 * only Lua can tell, and the value is of no use. It needs two free places on the stack.
 */
WHIM_INTERNAL int whim_inherit(lua_State *L, int key);

WHIM_INLINE whim_state *whim_get_state(lua_State *L) {
  return (whim_state *)lua_touserdata(L, WHIM_STATE);
}

/* Adds functions to the module. The stack ends with the module, the metatable and the state. */
WHIM_INTERNAL void whim_register(lua_State *L, const luaL_Reg *functions);

/* Adds a table to the module, which gives the place in `names`, from 0, of each. The same stack. */
WHIM_INTERNAL void whim_register_codes(lua_State *L, const char *field, const char *const *names,
                                       int count);

/* Objects that more than one subject takes. A curve is an array of doubles (core/curve.h). */
WHIM_EXTERN const whim_type whim_rng_type, whim_curve_type, whim_map_type, whim_weighted_type;

WHIM_INTERNAL void whim_open_crowd(lua_State *L);
WHIM_INTERNAL void whim_open_curve(lua_State *L);
WHIM_INTERNAL void whim_open_index(lua_State *L);
WHIM_INTERNAL void whim_open_loadout(lua_State *L);
WHIM_INTERNAL void whim_open_map(lua_State *L);
WHIM_INTERNAL void whim_open_map_stamp(lua_State *L);
WHIM_INTERNAL void whim_open_noise(lua_State *L);
WHIM_INTERNAL void whim_open_plan(lua_State *L);
WHIM_INTERNAL void whim_open_recipe(lua_State *L);
WHIM_INTERNAL void whim_open_rng(lua_State *L);
WHIM_INTERNAL void whim_open_row(lua_State *L);
WHIM_INTERNAL void whim_open_sandbox(lua_State *L);
WHIM_INTERNAL void whim_open_screen(lua_State *L);
WHIM_INTERNAL void whim_open_think(lua_State *L);
WHIM_INTERNAL void whim_open_weighted(lua_State *L);

#endif
