/* Selection methods: how scores become the weights of a draw, and the draw itself. */
#ifndef WHIM_SELECT_H
#define WHIM_SELECT_H

#include "../base/platform.h"

typedef enum whim_method_kind {
  WHIM_METHOD_WEIGHTED,
  WHIM_METHOD_ODDS,
  WHIM_METHOD_BEST,
  WHIM_METHOD_FIRST
} whim_method_kind;

typedef struct whim_method {
  whim_method_kind kind;
  bool ties_first; /* for BEST: a tie goes to the first, and is not drawn */
  double cutoff;   /* a share of the best score, up to 1; 0 for none */
  size_t top;      /* how many scores are kept, the earlier of equal ones; 0 for all */
} whim_method;

/* Between these, sums of weights neither overflow nor lose bits when a draw scales them. */
#define WHIM_WEIGHT_HUGE 1e280
#define WHIM_WEIGHT_TINY 1e-280

/* Whether `cutoff` drops `score`; `best` is above 0. It divides, as 0.07 * 100 is more than 7. */
WHIM_INLINE bool whim_below_cutoff(double score, double best, double cutoff) {
  return score / best < cutoff;
}

/*
 * Turns finite scores >= 0, in place, into the weights of a draw: cutoff, then top, then the kind.
 * What is dropped becomes 0, and the sum is finite. It allocates nothing.
 */
WHIM_INTERNAL void whim_method_apply(const whim_method *method, double *weights, size_t count);

/* The index that `uniform` in [0, 1) lands on, never a weight of 0; `count` if none is above 0. */
WHIM_INTERNAL size_t whim_draw(const double *weights, size_t count, double uniform);

#endif
