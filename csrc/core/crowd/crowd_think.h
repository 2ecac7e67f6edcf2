/* Thinking for a crowd. Threads may do so at once for different rows, each with its own caller. */
#ifndef WHIM_CROWD_THINK_H
#define WHIM_CROWD_THINK_H

#include "../score/trace.h"
#include "column.h"

typedef struct whim_row_fault {
  const char *place; /* of the term */
  int32_t row, term, culprit;
  int32_t target;     /* its place in the list, from 1; or 0 */
  int32_t target_row; /* or WHIM_NONE */
  int32_t column;     /* or 0 */
  whim_problem problem;
  whim_cell found;        /* the culprit's value, the error, or the stray target */
  int32_t list, position; /* as in a whim_visit */
  whim_cell item;
} whim_row_fault;

enum { WHIM_SPARE_BYTES = 32768 }; /* what `reserve` should add, as the needs of blocks vary */

/* What a think needs of whoever asked for it. The functions may leave by longjmp. */
typedef struct whim_caller whim_caller;

/* Each gives what was raised, if anything was. */
typedef struct whim_lua_calls {
  /* Calls the first cell with the others. */
  whim_cell (*call)(whim_caller *caller, const whim_cell *cells, int count);
  /* The same, with the table that stands for the row's agent as a first argument. */
  whim_cell (*call_as_thinker)(whim_caller *caller, const whim_cell *cells, int count);
  /* owner[key], or WHIM_TAG_UNBOUND if that may run a metamethod. */
  whim_cell (*get_raw)(whim_caller *caller, whim_cell owner, whim_cell key);
  const whim_space *(*space)(whim_caller *caller, whim_cell index);
} whim_lua_calls;

struct whim_caller {
  /* Scratch for a block. It is good until the next call. */
  void *(*reserve)(whim_caller *caller, size_t bytes);
  char *memory; /* scratch for the scalar executor */
  size_t bytes;
  /* Points `memory` at a new piece of this size. Earlier ones stay good until the think ends. */
  void (*grow)(whim_caller *caller, size_t bytes);
  void (*fault)(whim_caller *caller, const whim_row_fault *fault);
  const whim_lua_calls *lua; /* NULL where Lua cannot run */
  whim_totals *totals;
  bool found_waiting; /* whether a row was still waiting from the last think */
};

/* Leaves a row for a caller that can run Lua. */
WHIM_INLINE void whim_make_wait(const whim_crowd *crowd, whim_unit *unit, whim_caller *caller) {
  caller->found_waiting |= unit->waits_at == crowd->thinks - 1;
  unit->waits_at = crowd->thinks;
}

/* The place in a list of the first row that is out of range or repeated, or WHIM_NONE. */
WHIM_INTERNAL int32_t whim_find_bad_row(const whim_crowd *crowd, whim_row_set rows);

/* A fault costs only its own option. */
WHIM_INTERNAL void whim_crowd_think(const whim_crowd *crowd, whim_row_set rows,
                                    whim_caller *caller);

/* The same for one row, through the scalar executor. */
WHIM_INTERNAL void whim_crowd_think_alone(const whim_crowd *crowd, const whim_group *group,
                                          int32_t row, whim_caller *caller);

/* A think that is only traced. It reads a row's columns, but not its unit. */
typedef struct whim_rehearsal {
  whim_agent agent;
  whim_rng rng;
  whim_cell key;
  double now;
  bool only_retry;  /* whether the trace is to be one number: what whim_read_retry gives */
  whim_trace trace; /* the outcome */
  whim_aim *values; /* those of the trace */
} whim_rehearsal;

WHIM_INTERNAL void whim_crowd_explain(const whim_crowd *crowd, const whim_group *group, int32_t row,
                                      whim_rehearsal *rehearsal, whim_caller *caller);

/* whim_choose, drawing from `rng`. `weights` is scratch, with room for each decision. */
WHIM_INTERNAL whim_choice whim_crowd_choose(const whim_agent *agent, const whim_scores *scores,
                                            whim_rng *rng, double *weights);

#endif
