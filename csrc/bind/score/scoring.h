/* The objects that scoring is done with. */
#ifndef WHIM_SCORING_H
#define WHIM_SCORING_H

#include "../base/bind.h"

#include "../../core/score/trace.h"

/* Its user value is the array of its constants, with itself at 0. */
typedef struct whim_bound_plan {
  whim_plan plan;
  whim_value *initial;
} whim_bound_plan;

/* A loadout's user value has that of each plan, with itself at 0. A row shares that, which keeps
 * all alive. */
typedef struct whim_bound_row {
  const whim_loadout *loadout;
  whim_settings settings;
  whim_row row;
  bool busy;         /* while a think of it waits for Lua code */
  bool tolerant;     /* whether a think goes ahead after a fault */
  int32_t last_slot; /* for the host */
  double ended[];    /* for each decision; and then, if the loadout has times, its length */
} whim_bound_row;

WHIM_INLINE whim_agent whim_agent_of(whim_bound_row *bound) {
  whim_agent agent = {bound->loadout, &bound->settings, &bound->row, bound->ended,
                      bound->row.current};
  return agent;
}

/* Where the time goes when its current decision ends. */
WHIM_INLINE double *whim_row_ending(whim_bound_row *bound) {
  return bound->ended + (bound->row.current == WHIM_NONE ? 0 : bound->row.current);
}

/* Pushes a row as a table of named fields, and above it an empty one for its `ended`, to be filled
 * by whim_push_ending. Lua counts decisions from 1, with 0 for none. */
WHIM_INTERNAL void whim_push_row(lua_State *L, const whim_row *row);
WHIM_INTERNAL void whim_push_ending(lua_State *L, int32_t decision, double time);

/* The reverse, for a row of `count` decisions. It leaves `ended` on the stack, for
 * whim_read_ending. */
WHIM_INTERNAL whim_row whim_read_row(lua_State *L, int index, int32_t count);
WHIM_INTERNAL double whim_read_ending(lua_State *L, int32_t decision);

/* The same for `lengths`, in the row on top of the stack or at `index`. A row may have none. */
WHIM_INTERNAL void whim_push_length(lua_State *L, int32_t decision, double length);
WHIM_INTERNAL double whim_read_length(lua_State *L, int index, int32_t decision);

/* Sets a field of the table on top of the stack. */
WHIM_INLINE void whim_set_whole(lua_State *L, const char *key, double value) {
  whim_push_whole(L, value);
  lua_setfield(L, -2, key);
}

/* Pushes a fault's record (lua/whim/expression/fault.lua), but for its values. It is also added to
 * the array at `list`, which is made if that is nil. */
WHIM_INTERNAL void whim_add_fault(lua_State *L, int list, const whim_fault_record *fault);

/* Pushes a trace (lua/whim/explain/trace.lua) whose faults are at `faults`, and above it its empty
 * `values`. Returns how many belong there. */
WHIM_INTERNAL int whim_push_trace(lua_State *L, const whim_trace *trace, int faults);

WHIM_EXTERN const whim_type whim_plan_type, whim_loadout_type, whim_row_type;

#endif
