/* The functions of lanes.h, for one width and one kind. */
#if REAL_BITS == 64
#define REAL double
#define WHOLE(sign) sign##64_t
#else
#define REAL float
#define WHOLE(sign) sign##32_t
#endif
#define VECTOR V(vector)
#define MASK V(mask)
#define BINARY(type, name, operand, result)                                                        \
  LANE_FUNCTION type V(name)(operand a, operand b) {                                               \
    return result;                                                                                 \
  }

#if WHIM_VECTOR_BYTES == 0 || WHIM_VECTOR_BYTES == 64 || defined(__aarch64__)
#include "lanes_operators.h"
#else
#include "lanes_x86.h"
#endif

LANE_FUNCTION VECTOR v_zero_unless(MASK where, VECTOR a) {
  return v_from_bits(v_and(v_bits(a), where));
}

LANE_FUNCTION VECTOR v_zero_if(MASK where, VECTOR a) {
  return v_from_bits(v_and_not(v_bits(a), where));
}

LANE_FUNCTION VECTOR v_nan_if(MASK where, VECTOR a) {
  return v_from_bits(v_or(v_bits(a), where));
}

LANE_FUNCTION VECTOR v_select(MASK where, VECTOR a, VECTOR otherwise) {
  return v_from_bits(v_or(v_and(v_bits(a), where), v_and_not(v_bits(otherwise), where)));
}

LANE_FUNCTION MASK v_is_nan(VECTOR a) {
  return v_ne(a, a);
}

LANE_FUNCTION VECTOR v_negate(VECTOR a) {
  return v_from_bits(v_xor(v_bits(a), v_bits(v_splat(-0.0F))));
}

LANE_FUNCTION VECTOR v_abs(VECTOR a) {
  return v_zero_if(v_bits(v_splat(-0.0F)), a);
}

/* Adding `large` rounds away the fraction; from that size up there is none. -0 stays -0. */
LANE_FUNCTION VECTOR v_floor(VECTOR a) {
  VECTOR large = v_splat(REAL_BITS == 64 ? 4503599627370496.0F : 8388608.0F);
  MASK sign = v_and(v_bits(a), v_bits(v_splat(-0.0F)));
  VECTOR shift = v_from_bits(v_or(v_bits(large), sign)), nearest = v_sub(v_add(a, shift), shift);
  VECTOR below = v_sub(nearest, v_zero_unless(v_gt(nearest, a), v_splat(1)));
  return v_select(v_lt(v_abs(a), large), v_from_bits(v_or(v_bits(below), sign)), a);
}

#undef BINARY
#undef MASK
#undef VECTOR
#undef WHOLE
#undef REAL
