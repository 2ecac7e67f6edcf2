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
WHIM_INLINE bool whim_leader_wins(const whim_settings *settings, const whim_scores *scores) {
  return settings->method.kind == WHIM_METHOD_BEST && !scores->lead.is_tied;
}

/* Whether the current option is among the method's `top`. */
WHIM_INTERNAL bool whim_is_in_top(const whim_agent *agent, const whim_scores *scores);

WHIM_INTERNAL int32_t whim_select_decision(const whim_agent *agent, const whim_option *options,
                                           int32_t leader, whim_host *host);

WHIM_INLINE bool keeps_current(const whim_agent *agent, const whim_scores *scores,
                               const whim_option *best) {
  const whim_option *held = &scores->held;
  if (scores->committed && (!best || best->rank <= agent->row->start_rank)) return true;
  if (!best || !(held->score > 0) || held->rank != best->rank) return false;
  if (held->score < agent->loadout->entries[agent->current].decision->min_score) return false;
  switch (agent->settings->method.kind) {
  case WHIM_METHOD_BEST: return held->score == best->score;
  case WHIM_METHOD_FIRST: return false;
  default:
    return agent->row->running &&
           !whim_below_cutoff(held->score, best->score, agent->settings->method.cutoff) &&
           held->score / best->score > agent->row->start_share / 2 &&
           (!agent->settings->method.top || whim_is_in_top(agent, scores));
  }
}

WHIM_INLINE whim_reason reason_for(const whim_agent *agent, const whim_option *held,
                                   const whim_option *chosen) {
  if (agent->current == WHIM_NONE) return WHIM_NO_REASON;
  if (!(held->score > 0)) return held->target == WHIM_NONE ? WHIM_LOST_TARGET : WHIM_VETOED;
  if (chosen->rank > held->rank) return WHIM_OUTRANKED;
  double least = agent->loadout->entries[agent->current].decision->min_score;
  return held->score < least ? WHIM_VETOED : WHIM_OUTSCORED;
}

/* Draws from the host only if more than one option has a chance. */
WHIM_INLINE whim_choice whim_choose(const whim_agent *agent, const whim_scores *scores,
                                    whim_host *host) {
  const whim_option *best = scores->lead.decision == WHIM_NONE ? NULL : &scores->lead.option;
  whim_choice choice = {agent->current, scores->held, 1, false, WHIM_NO_REASON};
  if (agent->current != WHIM_NONE && keeps_current(agent, scores, best)) return choice;
  if (!best) {
    choice.decision = WHIM_NONE;
    choice.changed = agent->current != WHIM_NONE;
    choice.reason = (uint8_t)reason_for(agent, &scores->held, &scores->held);
    return choice;
  }
  choice.decision = scores->lead.decision;
  choice.option = *best;
  if (host && !whim_leader_wins(agent->settings, scores)) {
    choice.decision = whim_select_decision(agent, scores->options, choice.decision, host);
    choice.option = scores->options[choice.decision];
    /* Under "first", it depends on the executor whether a better option has been scored. */
    if (agent->settings->method.kind != WHIM_METHOD_FIRST)
      choice.share = choice.option.score / best->score;
  }
  choice.changed = choice.decision != agent->current || !(scores->held.score > 0) ||
                   choice.option.target != scores->held.target;
  if (choice.changed) choice.reason = (uint8_t)reason_for(agent, &scores->held, &choice.option);
  return choice;
}

/* For a choice that is a change. The rest is as for whim_row_switch. */
WHIM_INLINE void whim_adopt(const whim_choice *choice, whim_row *row, double *ended,
                            int32_t decision, double now) {
  whim_row_switch(row, ended, decision, now);
  row->start_rank = choice->option.rank;
  row->start_share = choice->share;
}

#endif
