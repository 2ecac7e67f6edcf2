/*
 * A vector of doubles at each width, and the operations that C's operators lack. Scalar code is a
 * vector of one lane.
 */
#ifndef WHIM_DOUBLE_LANES_H
#define WHIM_DOUBLE_LANES_H

#include "simd.h"

#include <float.h>
#include <math.h>
#include <string.h>

#if WHIM_SIMD_WIDEST > 0 && defined(__aarch64__)
#include <arm_neon.h>
#elif WHIM_SIMD_WIDEST > 0
#include <immintrin.h>
#endif

#define DOUBLE_LANES (WHIM_VECTOR_BYTES ? WHIM_VECTOR_BYTES / 8 : 1)
#define DOUBLES_FUNCTION WHIM_TARGET WHIM_INLINE

/* Each width has a copy of its own of every name. */
#define doubles WHIM_KERNEL(doubles)
#define longs WHIM_KERNEL(longs)
#define unsigned_longs WHIM_KERNEL(unsigned_longs)
#define as_longs WHIM_KERNEL(as_longs)
#define as_doubles WHIM_KERNEL(as_doubles)
#define load_doubles WHIM_KERNEL(load_doubles)
#define store_doubles WHIM_KERNEL(store_doubles)
#define all_of WHIM_KERNEL(all_of)
#define either WHIM_KERNEL(either)
#define zero_unless WHIM_KERNEL(zero_unless)
#define nan_if WHIM_KERNEL(nan_if)
#define nan_lanes WHIM_KERNEL(nan_lanes)
#define absolute WHIM_KERNEL(absolute)
#define larger WHIM_KERNEL(larger)
#define smaller WHIM_KERNEL(smaller)
#define square_root WHIM_KERNEL(square_root)
#define lane_bits WHIM_KERNEL(lane_bits)
#define clamp_lanes WHIM_KERNEL(clamp_lanes)
#define floor_lanes WHIM_KERNEL(floor_lanes)

/* HOLDS(a < b) is a mask: all ones in the lanes where the comparison holds. */
#define HOLDS(comparison) (WHIM_VECTOR_BYTES ? (longs)(comparison) : -(longs)(comparison))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is a name that it declares */
#define EACH_VECTOR(i, count) for (int i = 0; (i) < (count); (i) += DOUBLE_LANES)

#define WHIM_KERNELS "double_lanes_width.h"
#include "each_width.h"

#endif
