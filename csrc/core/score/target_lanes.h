/*
 * Evaluates a factor for neighbouring targets at once, with vector instructions. The results are
 * the bits that whim_evaluate gives, and fields are read only for the targets still in the running.
 */
#ifndef WHIM_BATCH_H
#define WHIM_BATCH_H

#include "evaluate.h"

typedef struct whim_batch {
  int32_t first;  /* the target in lane 0; a multiple of WHIM_BATCH */
  unsigned lanes; /* those still in the running */
  double bounds[WHIM_BATCH];
} whim_batch;

/*
 * Multiplies the bounds by a compensated response, and drops the lanes that fall below `floor`.
 * Returns the lanes that it dropped for a fault.
 */
WHIM_INTERNAL unsigned whim_batch_multiply(whim_evaluator *e, whim_batch *batch, int32_t response,
                                           double makeup, double floor);

#endif
