/* Compiles the block executor's loops once for each vector width. */
#include "block_kernels.h"

#include "../score/threshold.h"
#include "../curve/curve.h"
#include "../simd/intrinsics.h"

#define WHIM_KERNELS "../crowd/block_kernels_width.h"
#include "../simd/each_width.h"

const whim_block_kernels *whim_block_kernels_for(whim_simd simd) {
  return WHIM_FOR_WIDTH(simd, &block_kernels);
}
