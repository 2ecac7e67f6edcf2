/* The rules of choosing: ranks, commitment, ties and selection methods. */
#ifndef WHIM_CHOOSE_H
#define WHIM_CHOOSE_H

#include "evaluate.h"

typedef struct whim_option {
  double score; /* 0 if it cannot be chosen */
  double rank;
  int32_t target; /* its place in the decision's list, from 0 */
} whim_option;

/* A best option of the highest rank, and whether there is another. */
typedef struct whim_leader {
  whim_option option; /* with a score of 0 and no rank, while there is none */
  int32_t decision;
  bool is_tied;
} whim_leader;

#define WHIM_NO_LEADER ((whim_leader){{0, -HUGE_VAL, 0}, WHIM_NONE, false})

WHIM_INLINE bool whim_is_better(const whim_option *a, const whim_option *b) {
  return a->rank == b->rank ? a->score > b->score : a->rank > b->rank;
}

/* For an option that has a score. */
WHIM_INLINE void whim_vie(whim_leader *lead, int32_t decision, const whim_option *option) {
  if (whim_is_better(option, &lead->option)) {
    whim_leader better = {{option->score, option->rank, option->target}, decision, false};
    *lead = better;
  } else {
    lead->is_tied |= !whim_is_better(&lead->option, option);
  }
}

/* One think's scores. Options that could not have been chosen may be missing. */
typedef struct whim_scores {
  whim_option *options; /* the best of each decision */
  whim_option held;     /* the current one, even below its min_score; WHIM_NONE for a lost target */
  whim_leader lead;
  bool committed;
} whim_scores;

typedef struct whim_choice {
  int32_t decision; /* or WHIM_NONE */
  whim_option option;
  double share; /* of the best score */
  bool changed;
  uint8_t reason; /* for leaving the current option */
} whim_choice;

/* Whether a choice needs neither `options` nor a host. */
WHIM_INLINE bool whim_leader_wins(const whim_agent *agent, const whim_scores *scores) {
  return agent->settings->method.kind == WHIM_METHOD_BEST && !scores->lead.is_tied;
}

/* Draws from the host only if more than one option has a chance. */
WHIM_INTERNAL whim_choice whim_choose(const whim_agent *agent, const whim_scores *scores,
                                      whim_host *host);

/* For a choice that is a change. The rest is as for whim_row_switch. */
WHIM_INLINE void whim_adopt(const whim_choice *choice, whim_row *row, double *ended,
                            int32_t decision, double now) {
  whim_row_switch(row, ended, decision, now);
  row->start_rank = choice->option.rank;
  row->start_share = choice->share;
}

#endif
