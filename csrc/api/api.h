/* What the functions of whim.h share. A handle is the address of the core's own object. */
#ifndef WHIM_API_H
#define WHIM_API_H

#include "../bind/crowd/crowd.h"

#include "../whim.h"

/* Fills in `error`, which may be NULL, as printf would. `column` may be NULL. Returns `status`. */
#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((format(printf, 5, 6)))
#endif
WHIM_INTERNAL whim_Status
whim_report(whim_Error *error, whim_Status status, int32_t row, const char *column,
            const char *format, ...);

/* Refuses a NULL. */
WHIM_INTERNAL whim_Status whim_report_null(whim_Error *error, const char *function);

/* Calls `function` protected, with `data` and the value at `index`, or nil if that is 0. */
WHIM_INTERNAL whim_Status whim_protect(lua_State *L, lua_CFunction function, void *data, int index,
                                       whim_Error *error);

/* A handle's entry is a table of these. Its other keys are texts that the game has been given. */
enum { WHIM_ENTRY_OBJECT = 1, WHIM_ENTRY_CORE, WHIM_ENTRY_TAKES };

/* Pushes the entry of a handle, or raises. */
WHIM_INTERNAL void whim_push_entry(lua_State *L, const void *handle);

/* Refuses a crowd that is NULL, or is in the middle of a call from Lua. */
WHIM_INTERNAL whim_Status whim_check_idle(const whim_Crowd *handle, const char *function,
                                          whim_Error *error);

/* The same, and also one whose rows were gathered. Any other is readied to be filled by hand. */
WHIM_INTERNAL whim_Status whim_check_by_hand(whim_Crowd *handle, const char *function,
                                             whim_Error *error);

/* As whim_check_idle, and it refuses a row that the crowd lacks. */
WHIM_INTERNAL whim_Status whim_check_row_used(const whim_Crowd *handle, int32_t row,
                                              const char *function, whim_Error *error);

WHIM_INLINE whim_crowd *whim_crowd_of(const whim_Crowd *handle) {
  return &((whim_bound_crowd *)handle)->crowd;
}

#endif
