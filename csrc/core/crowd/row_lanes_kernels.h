/* The block executor's loops. Each runs on to the end of its last vector. */
#ifndef WHIM_BLOCK_KERNELS_H
#define WHIM_BLOCK_KERNELS_H

#include "cell.h"
#include "../score/plan.h"
#include "../simd/simd.h"

enum {
  WHIM_BLOCK_ROWS = 256, /* so that a byte can number them */
  WHIM_WIDEST_DOUBLES = 8,
  WHIM_BLOCK_ROOM = WHIM_BLOCK_ROWS + WHIM_WIDEST_DOUBLES
};

/* Operations of kernels alone, numbered after those of a plan. */
enum {
  WHIM_OP_TO_CELL = WHIM_OPS, /* gives every NaN its tag */
  WHIM_OP_TO_INPUT,           /* turns booleans into numbers */
  WHIM_OP_GUARD,              /* b, if a has fields */
  WHIM_OP_SCALE               /* a's place from b to c, clamped; or NaN */
};

/* A score is in the running unless it is below its floor. NaN, for a doubt, stays to the end. */
typedef struct whim_block_kernels {
  /* Returns false if it has no loop for the operation. */
  bool (*calculate)(int op, const double *a, const double *b, const double *c, double *out,
                    int count);
  bool (*are_numbers)(const double *values, int count);
  /* The curve of (input - from) / span, clamped; with a span of 0, of the input as it is. */
  void (*respond)(const double *curve, const double *inputs, double from, double span, double *out,
                  int count);
  /* These three return whether any score is still in the running. `open` is floor_at. */
  bool (*open)(const double *threshold_ranks, const double *threshold_floors,
               const whim_decision *decision, double reach, double *floors, double *scores,
               int count);
  bool (*admit)(const whim_cell *conditions, const double *floors, double *scores, int count);
  bool (*multiply)(const double *ys, double makeup, const double *floors, double *scores,
                   int count);
  /* Lists the places of those that are, and returns how many. None past `count` may be. */
  int (*running)(const double *floors, const double *scores, uint8_t *places, int count);
} whim_block_kernels;

WHIM_INTERNAL const whim_block_kernels *whim_block_kernels_for(whim_simd simd);

#endif
