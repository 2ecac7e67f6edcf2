/*
 * Evaluates a factor for neighbouring targets at once, with vector instructions. The results are
 * the bits that whim_evaluate gives, and fields are read only for the targets still in the running.
 */
#ifndef WHIM_TARGET_LANES_H
#define WHIM_TARGET_LANES_H

#include "evaluate.h"

typedef struct whim_target_lanes {
  int32_t first; /* the target in lane 0; a multiple of WHIM_TARGET_LANES */
  unsigned live; /* the lanes still in the running */
  double bounds[WHIM_TARGET_LANES];
} whim_target_lanes;

/*
 * Multiplies the bounds by a compensated response, and drops the lanes that fall below `floor`.
 * Returns the lanes that it dropped for a fault.
 */
WHIM_INTERNAL unsigned whim_multiply_targets(whim_evaluator *e, whim_target_lanes *targets,
                                             int32_t response, double makeup, double floor);

#endif
