/*
 * A vector of floats at the width that each_width.h has set, and the few operations that C's
 * operators lack. Scalar code is a vector of one lane. There is no include guard on purpose.
 */
#ifndef LANES
#define LANES (WHIM_VECTOR_BYTES ? WHIM_VECTOR_BYTES / 4 : 1)
#define LANE_FUNCTION WHIM_TARGET WHIM_INLINE

/* Each width has a copy of its own of every name. */
#define floats WHIM_KERNEL(floats)
#define mask WHIM_KERNEL(mask)
#define bits_of WHIM_KERNEL(bits_of)
#define floats_of WHIM_KERNEL(floats_of)
#define load WHIM_KERNEL(load)
#define store WHIM_KERNEL(store)
#define splat WHIM_KERNEL(splat)
#define lane_numbers WHIM_KERNEL(lane_numbers)
#define choose WHIM_KERNEL(choose)
#define only WHIM_KERNEL(only)
#define nan_where WHIM_KERNEL(nan_where)
#define magnitude WHIM_KERNEL(magnitude)
#define greater WHIM_KERNEL(greater)
#define lesser WHIM_KERNEL(lesser)
#define root WHIM_KERNEL(root)
#define lanes_set WHIM_KERNEL(lanes_set)
#define greatest_lane WHIM_KERNEL(greatest_lane)
#define round_down WHIM_KERNEL(round_down)
#define flush WHIM_KERNEL(flush)
#endif

/* WHERE(a < b) is a mask: all ones in the lanes where the comparison holds. */
#undef WHERE
#if WHIM_VECTOR_BYTES
typedef float floats __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef int32_t mask __attribute__((vector_size(WHIM_VECTOR_BYTES)));
#define WHERE(comparison) ((mask)(comparison))
#else
typedef float floats;
typedef int32_t mask;
#define WHERE(comparison) (-(mask)(comparison))
#endif

LANE_FUNCTION mask bits_of(floats a) {
  mask bits;
  memcpy(&bits, &a, sizeof bits);
  return bits;
}

LANE_FUNCTION floats floats_of(mask bits) {
  floats a;
  memcpy(&a, &bits, sizeof a);
  return a;
}

LANE_FUNCTION floats load(const float *from) {
  floats a;
  memcpy(&a, from, sizeof a);
  return a;
}

LANE_FUNCTION void store(float *to, floats a) {
  memcpy(to, &a, sizeof a);
}

LANE_FUNCTION floats splat(float value) {
  floats zero = {0};
  return value - zero;
}

LANE_FUNCTION floats lane_numbers(void) {
  static const float numbers[WHIM_MAP_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                8, 9, 10, 11, 12, 13, 14, 15};
  return load(numbers);
}

LANE_FUNCTION floats choose(mask where, floats a, floats otherwise) {
  return floats_of((bits_of(a) & where) | (bits_of(otherwise) & ~where));
}

/* `a` where the mask is set, and 0 elsewhere. */
LANE_FUNCTION floats only(mask where, floats a) {
  return floats_of(bits_of(a) & where);
}

LANE_FUNCTION floats nan_where(mask where, floats a) {
  return floats_of(bits_of(a) | where);
}

LANE_FUNCTION floats magnitude(floats a) {
  return floats_of(bits_of(a) & INT32_MAX);
}

/* `greater` and `lesser` give b on a tie and when either is NaN.
 * `lanes_set` has a bit for each lane of a mask. */
#if WHIM_VECTOR_BYTES == 0
LANE_FUNCTION floats greater(floats a, floats b) {
  return a > b ? a : b;
}
LANE_FUNCTION floats lesser(floats a, floats b) {
  return a < b ? a : b;
}
LANE_FUNCTION floats root(floats a) {
  return sqrtf(a);
}
LANE_FUNCTION unsigned lanes_set(mask where) {
  return where != 0;
}
#elif defined(__aarch64__)
LANE_FUNCTION floats greater(floats a, floats b) {
  return choose(WHERE(a > b), a, b);
}
LANE_FUNCTION floats lesser(floats a, floats b) {
  return choose(WHERE(a < b), a, b);
}
LANE_FUNCTION floats root(floats a) {
  return (floats)vsqrtq_f32((float32x4_t)a);
}
LANE_FUNCTION unsigned lanes_set(mask where) {
  return (unsigned)vaddvq_s32((int32x4_t)(where & (mask){1, 2, 4, 8}));
}
#else
#undef X86
#if WHIM_VECTOR_BYTES == 16
#define X86(name) _mm_##name##_ps
#elif WHIM_VECTOR_BYTES == 32
#define X86(name) _mm256_##name##_ps
#else
#define X86(name) _mm512_##name##_ps
#endif
LANE_FUNCTION floats greater(floats a, floats b) {
  return X86(max)(a, b);
}
LANE_FUNCTION floats lesser(floats a, floats b) {
  return X86(min)(a, b);
}
LANE_FUNCTION floats root(floats a) {
  return X86(sqrt)(a);
}
LANE_FUNCTION unsigned lanes_set(mask where) {
#if WHIM_VECTOR_BYTES == 64
  return _mm512_movepi32_mask((__m512i)where);
#else
  return (unsigned)X86(movemask)(floats_of(where));
#endif
}
#endif

/* No lane may be NaN. */
LANE_FUNCTION float greatest_lane(floats a) {
#if WHIM_VECTOR_BYTES == 0
  return a;
#elif WHIM_VECTOR_BYTES == 64
  return _mm512_reduce_max_ps(a);
#else
#if WHIM_VECTOR_BYTES == 32
  a = greater(a, (floats){a[4], a[5], a[6], a[7], a[0], a[1], a[2], a[3]});
#endif
  a = greater(a, (floats){a[2], a[3]});
  return a[0] > a[1] ? a[0] : a[1];
#endif
}

/* Adding 2^23 rounds away the fraction; from that size up there is none. */
LANE_FUNCTION floats round_down(floats a) {
  floats large = splat(8388608.0F);
  floats shift = floats_of(bits_of(large) | (bits_of(a) & INT32_MIN));
  floats nearest = (a + shift) - shift;
  return choose(WHERE(magnitude(a) < large), nearest - only(WHERE(nearest > a), splat(1)), a);
}

/* Turns subnormal numbers and -0 into 0. */
LANE_FUNCTION floats flush(floats a) {
  return only(~WHERE(magnitude(a) < splat(FLT_MIN)), a);
}
