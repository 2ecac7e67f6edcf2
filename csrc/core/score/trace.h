/*
 * The trace of a think: every option, with all that its score was made of. It is taken after the
 * choice, from the values that the think has kept, so nothing of the game's runs a second time.
 *
 * A recorder keeps thousands, so it is flat numbers, which only lua/whim/explain/trace.lua reads:
 *
 * - The think: now; the current decision, target, momentum, start and rank at the start; its share
 *   of the best score then, or -1 unless it is running; the chosen decision and target; then each
 *   decision.
 * - A decision: when it last ended; the term of its first consideration; its first target in
 *   `values`; how many options it has; its length (row.h), if it has times; then each option, or if
 *   there is none, one for itself.
 * - An option: the term of each priority whose condition held, and a 0; how many faults there have
 *   been so far; the term that vetoed it, or -1 for a cooldown.
 * - One that is not vetoed goes on: its id in `values`; score; rank; what its weight and its rank
 *   gave, each if it is an input; then input, x and y for each consideration.
 *
 * Decisions, terms and places count from 1, and 0 is none. The y of a fault is NaN.
 */
#ifndef WHIM_TRACE_H
#define WHIM_TRACE_H

#include "score.h"

/* All of it is in scratch memory. */
typedef struct whim_trace {
  whim_buffer numbers; /* doubles */
  whim_buffer values;  /* whim_values: targets and ids */
  const char *held;    /* "force" or "commit" if that kept the choice, or NULL */
} whim_trace;

/* For a scorer that has kept every value. Each option's faults go to the host again. */
WHIM_INTERNAL whim_trace whim_trace_think(whim_scorer *s, const whim_scores *scores,
                                          const whim_choice *choice);

#endif
