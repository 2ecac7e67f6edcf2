/*
 * Scores decisions. An option's score is
 *
 *     ((weight + momentum + each add) * priority) * each factor, from left to right
 *
 * No factor is above 1 and rounding keeps order, so every partial product is a bound on the score,
 * and an option is dropped as soon as one falls strictly below the threshold.
 */
#ifndef WHIM_SCORE_H
#define WHIM_SCORE_H

#include "threshold.h"
#include "choose.h"
#include "evaluate.h"

typedef struct whim_scorer {
  whim_evaluator e;
  int32_t last_faulty_term; /* WHIM_NONE until there is a fault */
  /* While this is set there are no early outs, and every fault is recorded. */
  whim_buffer *trace;
  double fault_count;
} whim_scorer;

/* A think that will be `traced` (trace.h) keeps every value. */
WHIM_INLINE void whim_scorer_start(whim_scorer *s, whim_agent agent, whim_host *host, double now,
                                   bool traced) {
  whim_evaluator_start(&s->e, agent, host, now, traced);
  s->last_faulty_term = WHIM_NONE;
  s->trace = NULL;
  s->fault_count = 0;
}

/* For a row that has a current option. */
WHIM_INLINE double whim_current_momentum(const whim_evaluator *e) {
  return momentum_after(e->agent.loadout->entries[e->agent.current].decision,
                        e->agent.settings->momentum, e->now - e->agent.row->started);
}

/* For a loadout that has times. */
WHIM_INLINE double *whim_lengths_of(const whim_agent *agent) {
  return agent->ended + agent->loadout->decision_count;
}

/* Whether a decision's cooldown is over. */
WHIM_INLINE bool whim_is_ready(const whim_evaluator *e, const whim_decision *decision,
                               int32_t index) {
  double ended = e->agent.ended[index];
  if (whim_has_passed(ended, decision->cooldown, e->now)) return true;
  return decision->inputs[WHIM_KEY_COOLDOWN] &&
         (index == e->agent.current ||
          whim_has_passed(ended, whim_lengths_of(&e->agent)[index], e->now));
}

/* What a change of option begins. Each is NaN unless it is an input. */
typedef struct whim_times {
  double cooldown, commit;
} whim_times;

/* For a choice that is a change, and a loadout that has times. A fault makes a time 0. */
WHIM_INTERNAL whim_times whim_read_times(whim_scorer *s, const whim_choice *choice);

/* For an agent as it was before the change. */
WHIM_INLINE void whim_keep_times(const whim_agent *agent, const whim_choice *choice,
                                 whim_times times) {
  if (agent->current != WHIM_NONE) whim_lengths_of(agent)[agent->current] = times.cooldown;
  if (choice->decision != WHIM_NONE) whim_lengths_of(agent)[choice->decision] = times.commit;
}

/* The current option's `retry`; 0 if that is no input, or faults, or needs a target that is gone.
 * `unlisted`, unless it is nil, stands for one that has only left its list. */
WHIM_INTERNAL double whim_read_retry(whim_scorer *s, whim_value unlisted);

/* The functions that take a decision want it in hand (whim_enter_decision). */

/* The number of the first condition that is false or faulty, or WHIM_NONE: of those that are the
 * same for every target, and of the rest that are asked of an option. */
WHIM_INTERNAL int32_t whim_find_gate(whim_scorer *s, const whim_decision *decision);
WHIM_INTERNAL int32_t whim_find_filter(whim_scorer *s, const whim_decision *decision,
                                       int32_t target);

/* Loads a decision's targets, and returns how many options it has. */
WHIM_INTERNAL int32_t whim_count_options(whim_scorer *s, const whim_decision *decision);

/* What tells a target from the others: its id, or itself. A fault has been recorded. */
WHIM_INTERNAL whim_value whim_target_key(whim_scorer *s, const whim_decision *decision,
                                         int32_t target);

/* An option that no condition vetoes. Its score is 0 if it faults or cannot reach the threshold. */
WHIM_INTERNAL whim_option whim_score_option(whim_scorer *s, const whim_decision *decision,
                                            int32_t target, whim_threshold threshold);

/* Scores a row's options, as far as choosing needs. The scores are in scratch memory. */
WHIM_INTERNAL whim_scores whim_score_row(whim_scorer *s);

#endif
