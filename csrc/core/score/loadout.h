/*
 * A loadout: all that an agent thinks with. It lists the plans of its packages, and says what its
 * priorities do to each of their decisions. It never changes, and any number of rows may share it.
 *
 * Its decisions and terms are numbered plan after plan. A plan with no decisions is there for its
 * terms, which are the conditions of priorities.
 *
 * The steps of a think are shared out here, and not spent from one purse. So whether a list or a
 * loop is too long never depends on which others an executor has skipped.
 */
#ifndef WHIM_LOADOUT_H
#define WHIM_LOADOUT_H

#include "value.h"

typedef struct whim_part {
  const whim_plan *plan;
  const whim_value *initial; /* the values that a think starts from, one for each node */
  int32_t first_term, first_node;
} whim_part;

/* A term of any part that bears on a decision. */
typedef struct whim_condition {
  double multiplier; /* while the term holds. Below 0 it is a gate: the decision is out unless it
                        does */
  int32_t part, term;
  int32_t slot; /* WHIM_NONE; or of the marks, in which the only target that it reaches has a 0 */
} whim_condition;

typedef struct whim_entry {
  const whim_decision *decision;
  double priority; /* the product of those that always apply; 0 while it sits out */
  int32_t part;
  int32_t first_condition; /* they run up to the next entry's first, with the gates in front */
} whim_entry;

typedef struct whim_loadout {
  int32_t part_count, decision_count, node_count, term_count, depth;
  bool has_times; /* whether any decision does (whim_has_times) */
  const whim_part *parts;
  const whim_entry *entries; /* with one more at the end */
  const whim_condition *conditions;
  int32_t most_targets; /* of each decision */
  int32_t loop_steps;   /* of each loop. One that varies divides them among its targets */
} whim_loadout;

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name that it declares */
#define WHIM_EACH_CONDITION(each, loadout, index)                                                  \
  for (const whim_condition *each =                                                                \
           (loadout)->conditions + (loadout)->entries[index].first_condition;                      \
       each < (loadout)->conditions + (loadout)->entries[(index) + 1].first_condition; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

WHIM_INLINE bool whim_has_conditions(const whim_loadout *loadout, int32_t index) {
  return loadout->entries[index].first_condition < loadout->entries[index + 1].first_condition;
}

/* A bound on the priority of a decision's options. `mark` is one on its marks, or 0 for none. */
WHIM_INLINE double whim_most_priority(const whim_loadout *loadout, int32_t index, double mark) {
  double priority = loadout->entries[index].priority, rules = 1;
  if (WHIM_LIKELY(!(mark > 0) && !whim_has_conditions(loadout, index))) return priority;
  WHIM_EACH_CONDITION(each, loadout, index) rules *= each->multiplier > 1 ? each->multiplier : 1;
  return (mark > 0 ? priority * mark : priority) * rules;
}

#endif
