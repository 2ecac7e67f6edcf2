/* The arithmetic of a score, and of the threshold that it must reach. Every executor uses just
 * these. */
#ifndef WHIM_THRESHOLD_H
#define WHIM_THRESHOLD_H

#include "plan.h"
#include "../base/elementary.h"
#include "../chance/select.h"

#include <float.h>
#include <math.h>

/* The best rank and score so far. An option that cannot reach it is skipped. */
typedef struct whim_threshold {
  double rank, floor;
} whim_threshold;

#define WHIM_NO_THRESHOLD ((whim_threshold){-HUGE_VAL, 0})

/* The least score that matters at a rank. Subnormal scores count as 0, as they do on some hosts. */
WHIM_INLINE double floor_at(whim_threshold threshold, double rank, double min_score) {
  double floor = rank > threshold.rank ? 0 : rank == threshold.rank ? threshold.floor : HUGE_VAL;
  if (floor < min_score) floor = min_score;
  return floor < DBL_MIN ? DBL_MIN : floor;
}

WHIM_INLINE void raise_threshold(whim_threshold *threshold, double rank, double floor) {
  if (rank < threshold->rank || (rank == threshold->rank && floor <= threshold->floor)) return;
  threshold->rank = rank;
  threshold->floor = floor;
}

/* The share of the best score that still has a chance: a hair under a cutoff, which divides. */
WHIM_INLINE double margin_of(const whim_method *method) {
  return method->kind == WHIM_METHOD_BEST ? 1 : method->cutoff * (1 - 4 * DBL_EPSILON);
}

/* Whether only a higher rank can beat an earlier decision. */
WHIM_INLINE bool takes_first(const whim_method *method) {
  return method->kind == WHIM_METHOD_FIRST && method->cutoff == 0 && method->top == 0;
}

/* Whether an input may give this number for a key. */
WHIM_INLINE bool suits_key(whim_key key, double number) {
  return (number >= 0 || key == WHIM_KEY_RANK) && (fabs(number) <= DBL_MAX || key > WHIM_KEY_RANK);
}

WHIM_INLINE double starting_score(double base, double priority) {
  double product = base * priority;
  return product > DBL_MAX ? DBL_MAX : product;
}

/* The node of a weight that is an input, if it alone is the base of every target; or 0. */
WHIM_INLINE int32_t shared_weight(const whim_plan *plan, const whim_decision *decision) {
  if (!decision->inputs[WHIM_KEY_WEIGHT] || whim_has_terms(decision, WHIM_ADDS)) return 0;
  int32_t node = plan->terms[whim_input_term(decision, WHIM_KEY_WEIGHT)].node;
  return plan->nodes[node].list ? 0 : node;
}

/* What a consideration's y multiplies the score by: y + (1 - y) * makeup * y. */
#define WHIM_COMPENSATED(op, y, makeup)                                                            \
  op##add(y, op##mul(op##mul(op##sub(op##splat(1), y), op##splat(makeup)), y))

WHIM_INLINE double momentum_after(const whim_decision *decision, double usual, double elapsed) {
  double full = decision->momentum < 0 ? usual : decision->momentum;
  double left = 1 - elapsed / decision->momentum_fade;
  return left > 0 ? full * left : 0;
}

#endif
