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

/* Lists the places of those of four bits that are 0, with no branch. It may write four. */
WHIM_INLINE uint8_t *list_clear_bits(uint8_t *end, unsigned bits, uint32_t firsts) {
  static const uint8_t places[16][4] = {
      {0, 1, 2, 3}, {1, 2, 3}, {0, 2, 3}, {2, 3}, {0, 1, 3}, {1, 3}, {0, 3}, {3},
      {0, 1, 2},    {1, 2},    {0, 2},    {2},    {0, 1},    {1},    {0},    {0}};
  static const uint8_t counts[16] = {4, 3, 3, 2, 3, 2, 2, 1, 3, 2, 2, 1, 2, 1, 1, 0};
  uint32_t four;
  memcpy(&four, places[bits], sizeof four);
  four += firsts;
  memcpy(end, &four, sizeof four);
  return end + counts[bits];
}

#define WHIM_KERNELS "../crowd/row_lanes_kernels_width.h"
#include "../simd/each_width.h"

const whim_block_kernels *whim_block_kernels_for(whim_simd simd) {
  return WHIM_FOR_WIDTH(simd, &block_kernels);
}
