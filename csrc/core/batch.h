/*
 * Evaluates a node for a block of targets at once. The results are the bits that whim_evaluate
 * gives; the gain is that the processor overlaps the work on neighbouring targets.
 */
#ifndef WHIM_BATCH_H
#define WHIM_BATCH_H

#include "evaluate.h"

/* A response node for up to WHIM_BLOCK targets. A fault gives NaN. */
WHIM_INTERNAL void whim_batch_responses(whim_evaluator *e, int32_t node, const int32_t *targets,
                                        int count, double *out);

#endif
