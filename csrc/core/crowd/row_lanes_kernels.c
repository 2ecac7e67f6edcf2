/* Compiles the block executor's loops once for each vector width. */
#include "row_lanes_kernels.h"

#include "../score/threshold.h"
#include "../curve/curve_lanes.h"

/* Arithmetic that has no vector form goes one number at a time. Returns false for anything else. */
static WHIM_NOINLINE bool calculate_singly(int op, const double *a, const double *b,
                                           const double *c, double *out, int count) {
  switch (op) {
#define X(name, operands, result, formula)                                                         \
  case WHIM_OP_##name:                                                                             \
    for (int i = 0; i < count; i++) {                                                              \
      bool known = !isnan(a[i]) && !isnan(b[i]) && ((operands) < 3 || !isnan(c[i]));               \
      out[i] = known ? whim_calculate(WHIM_OP_##name, a[i], b[i], c[i]) : NAN;                     \
    }                                                                                              \
    return WHIM_GIVES_##result == WHIM_GIVES_NUMBER;
    WHIM_ARITHMETIC(X)
#undef X
  default: return false;
  }
}

#define WHIM_KERNELS "../crowd/row_lanes_kernels_width.h"
#include "../simd/each_width.h"

const whim_block_kernels *whim_block_kernels_for(whim_simd simd) {
  return WHIM_FOR_WIDTH(simd, &block_kernels);
}
