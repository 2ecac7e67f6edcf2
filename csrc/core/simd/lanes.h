/*
 * The vectors that kernels are written in: `doubles` and `floats`, at each width. Scalar code is a
 * vector of one lane. Kernels use the v_ functions and never an operator, since MSVC's vectors are
 * structs. Those work on doubles, or on floats while V_KIND is _ps.
 */
#ifndef WHIM_LANES_H
#define WHIM_LANES_H

#include "simd.h"

#include <float.h>
#include <math.h>
#include <string.h>

#if WHIM_SIMD_WIDEST > 0 && defined(__aarch64__)
#include <arm_neon.h>
#elif WHIM_SIMD_WIDEST > 0
#include <immintrin.h>
#endif

/* In MSVC's mode, older clangs leave out the intrinsics that no flag asks for.
 * Each group needs those before it. */
#if WHIM_SIMD_WIDEST == 3 && defined(_MSC_VER)
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#include <avx512fintrin.h>

#include <avx512dqintrin.h>
#endif

#define DOUBLE_LANES (WHIM_VECTOR_BYTES ? WHIM_VECTOR_BYTES / 8 : 1)
#define FLOAT_LANES (WHIM_VECTOR_BYTES ? WHIM_VECTOR_BYTES / 4 : 1)
#define LANE_FUNCTION WHIM_TARGET WHIM_INLINE
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is a name that it declares */
#define EACH_VECTOR(i, count) for (int i = 0; (i) < (count); (i) += DOUBLE_LANES)

/* Each width and kind has a copy of its own of every name. */
#define V_AT_WIDTH(name) WHIM_KERNEL(name)
#define V(name) V_AT_WIDTH(WHIM_JOIN(lanes_##name, V_KIND))

/* A mask has a whole number in each lane: after a comparison, all ones where it holds. */
#define doubles WHIM_KERNEL(lanes_vector_pd)
#define double_mask WHIM_KERNEL(lanes_mask_pd)
#define floats WHIM_KERNEL(lanes_vector_ps)
#define float_mask WHIM_KERNEL(lanes_mask_ps)

#define v_load V(load)
#define v_store V(store)
#define v_splat V(splat)
#define v_add V(add)
#define v_sub V(sub)
#define v_mul V(mul)
#define v_div V(div)
#define v_negate V(negate)
#define v_abs V(abs)
#define v_sqrt V(sqrt)
#define v_floor V(floor)
#define v_min V(min) /* these two give b on a tie, and when either is NaN */
#define v_max V(max)
#define v_clamp(a) v_min(v_max(a, v_splat(0)), v_splat(1)) /* as whim_clamp_unit */

#define v_lt V(lt)
#define v_le V(le)
#define v_gt(a, b) v_lt(b, a)
#define v_ge(a, b) v_le(b, a)
#define v_eq V(eq)
#define v_ne V(ne)
#define v_is_nan V(is_nan)

#define v_and V(and)
#define v_or V(or)
#define v_xor V(xor)
#define v_and_not V(and_not) /* a and not b */
#define v_not(a) v_xor(a, v_splat_bits(-1))
#define v_lane_bits V(lane_bits) /* a bit for each lane of a mask */
#define v_select V(select)
#define v_zero_if V(zero_if)
#define v_zero_unless V(zero_unless)
#define v_nan_if V(nan_if)

#define v_bits V(bits)
#define v_from_bits V(from_bits)
#define v_splat_bits V(splat_bits)
#define v_add_bits V(add_bits)
#define v_shift_left V(shift_left)
#define v_shift_right V(shift_right) /* zeros come in */
#define v_same_bits V(same_bits)
#define v_bits_below V(bits_below) /* signed; it may look at the top 32 bits alone */

#define REAL_BITS 32
#define V_KIND _ps
#define WHIM_KERNELS "lanes_width.h"
#include "each_width.h"
#undef REAL_BITS
#undef V_KIND

#define REAL_BITS 64
#define V_KIND _pd
#define WHIM_KERNELS "lanes_width.h"
#include "each_width.h"
#undef REAL_BITS

#endif
