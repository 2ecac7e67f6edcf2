/*
 * Evaluates the nodes of a loadout's plans for one think. Each is computed when first needed, and
 * at most once if it is used twice or traced. A fault is a value, which passes up through whatever
 * uses it.
 */
#ifndef WHIM_EVALUATE_H
#define WHIM_EVALUATE_H

#include "loadout.h"
#include "row.h"

/* What a named function gave for one target, and the node of its params. Or, with no part, what a
 * loop gave: `identity` is then its signature. */
typedef struct whim_answer {
  uint64_t identity;
  int32_t part, function, params, target_type;
  whim_value value;
} whim_answer;

/* Who thinks. */
typedef struct whim_agent {
  const whim_loadout *loadout;
  const whim_settings *settings;
  const whim_row *row;
  double *ended;   /* for each decision of the loadout; if that has times, the lengths follow */
  int32_t current; /* the row's decision, by its number there */
} whim_agent;

/* What is known of one plan's nodes. */
typedef struct whim_progress {
  whim_value *values;
  struct whim_kept_lanes **kept_lanes;
} whim_progress;

typedef struct whim_evaluator {
  whim_agent agent;
  whim_host *host;
  double now;
  int32_t decision;       /* the one in hand, which `elapsed` and `since` are about */
  int32_t current_target; /* where the row's target is in its list, once that is known */
  uint8_t keep_from; /* the `uses` from which a value is kept for each target: 2, or 0 to trace */
  /* The plan in hand. */
  const whim_plan *plan;
  const whim_node *nodes;
  whim_value *values;                  /* one for each node */
  struct whim_kept_lanes **kept_lanes; /* target_lanes.c's, for each node */
  whim_progress *progress;             /* for each of the other parts; NULL until one is left */
  whim_answer *answers;                /* a hash table */
  size_t answer_count, answer_room;
  struct whim_loops *loops;      /* NULL until one has begun */
  struct whim_known_path *paths; /* a hash table; NULL unless the host shares them */
} whim_evaluator;

/* Writes the values that a think starts from, one for each node. */
WHIM_INTERNAL void whim_initial_values(const whim_plan *plan, whim_value *values);

/* No plan is in hand until one is entered. */
WHIM_INLINE void whim_evaluator_start(whim_evaluator *e, whim_agent agent, whim_host *host,
                                      double now, bool traced) {
  whim_evaluator fresh = {agent, host, now,  WHIM_NONE, WHIM_NONE, traced ? 0 : 2, NULL, NULL, NULL,
                          NULL,  NULL, NULL, 0,         0,         NULL,           NULL};
  *e = fresh;
  host->part = WHIM_NONE;
  host->most_items = WHIM_MAX_TARGETS;
}

WHIM_INTERNAL void whim_enter_part(whim_evaluator *e, int32_t part);

/* Takes a decision, and its plan, in hand. */
WHIM_INLINE const whim_decision *whim_enter_decision(whim_evaluator *e, int32_t index) {
  const whim_entry *entry = &e->agent.loadout->entries[index];
  if (WHIM_UNLIKELY(entry->part != e->host->part)) whim_enter_part(e, entry->part);
  e->decision = index;
  return entry->decision;
}

/* The number in the loadout of a term of the plan in hand. */
WHIM_INLINE int32_t whim_term_number(const whim_evaluator *e, int32_t term) {
  return e->agent.loadout->parts[e->host->part].first_term + term;
}

WHIM_INTERNAL whim_value whim_compute(whim_evaluator *e, int32_t node, int32_t target);

/* If the node varies, its list must be loaded and hold `target`. */
WHIM_INLINE whim_value whim_evaluate(whim_evaluator *e, int32_t node, int32_t target) {
  if (e->values[node].type != WHIM_UNSET) return e->values[node];
  return whim_compute(e, node, target);
}

/* A response node's value, or NaN for a fault. It is quicker than whim_evaluate for most. */
WHIM_INTERNAL double whim_respond(whim_evaluator *e, int32_t node, int32_t target);

/* A node as a consideration's input: a number other than NaN, or a fault. */
WHIM_INTERNAL whim_value whim_evaluate_input(whim_evaluator *e, int32_t node, int32_t target);

/* The x of a response node, or a fault. */
WHIM_INTERNAL whim_value whim_evaluate_x(whim_evaluator *e, const whim_node *response,
                                         int32_t target);

/* Gives a WHIM_OP_TARGET node its `column`, unless it has one. Returns a fault, or anything else. A
 * faulty `nearest` may still leave the current target there, alone. */
WHIM_INTERNAL whim_value whim_load_targets(whim_evaluator *e, int32_t list);

/* Makes one value all of a list's targets. */
WHIM_INTERNAL bool whim_load_one(whim_evaluator *e, int32_t list, whim_value target);

/* For the list of a `nearest`: loads just the current target, if that is quick and it is sure to be
 * among the targets. The second undoes that, and forgets what was worked out for it. */
WHIM_INTERNAL bool whim_load_current(whim_evaluator *e, int32_t list);
WHIM_INTERNAL void whim_unload_targets(whim_evaluator *e, int32_t list);

/* Tells the host of a fault. The term is one of the plan in hand, or WHIM_NONE. */
WHIM_INTERNAL void whim_record_fault(whim_evaluator *e, int32_t term, int32_t target,
                                     whim_value fault);

WHIM_INLINE int32_t whim_target_count(const whim_evaluator *e, int32_t list) {
  return e->values[list].ref;
}

#endif
