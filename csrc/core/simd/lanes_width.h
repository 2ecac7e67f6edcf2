/*
 * A vector of doubles or floats at one width, and the operations that C's operators lack. Scalar
 * code is a vector of one lane. Whoever includes this sets REAL_BITS, and gives the results their
 * everyday names.
 */
#if REAL_BITS == 64
#define REAL double
#define WHOLE(sign) sign##64_t
#define OF(name) WHIM_KERNEL(name##_pd)
#define TYPED(intrinsic) intrinsic##_pd
#else
#define REAL float
#define WHOLE(sign) sign##32_t
#define OF(name) WHIM_KERNEL(name##_ps)
#define TYPED(intrinsic) intrinsic##_ps
#endif
#define VECTOR OF(vector)
#define MASK OF(mask)
#if WHIM_VECTOR_BYTES
typedef REAL VECTOR __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef WHOLE(int) MASK __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef WHOLE(uint) OF(unsigned_mask) __attribute__((vector_size(WHIM_VECTOR_BYTES)));
#else
typedef REAL VECTOR;
typedef WHOLE(int) MASK;
typedef WHOLE(uint) OF(unsigned_mask);
#endif

LANE_FUNCTION MASK OF(bits)(VECTOR a) {
  MASK bits;
  memcpy(&bits, &a, sizeof bits);
  return bits;
}

LANE_FUNCTION VECTOR OF(from_bits)(MASK bits) {
  VECTOR a;
  memcpy(&a, &bits, sizeof a);
  return a;
}

LANE_FUNCTION VECTOR OF(load)(const REAL *from) {
  VECTOR a;
  memcpy(&a, from, sizeof a);
  return a;
}

LANE_FUNCTION void OF(store)(REAL *to, VECTOR a) {
  memcpy(to, &a, sizeof a);
}

LANE_FUNCTION VECTOR OF(splat)(REAL value) {
  VECTOR zero = {0};
  return value - zero;
}

LANE_FUNCTION VECTOR OF(either)(MASK where, VECTOR a, VECTOR otherwise) {
  return OF(from_bits)((OF(bits)(a) & where) | (OF(bits)(otherwise) & ~where));
}

LANE_FUNCTION VECTOR OF(zero_unless)(MASK where, VECTOR a) {
  return OF(from_bits)(OF(bits)(a) & where);
}

LANE_FUNCTION VECTOR OF(nan_if)(MASK where, VECTOR a) {
  return OF(from_bits)(OF(bits)(a) | where);
}

LANE_FUNCTION MASK OF(is_nan)(VECTOR a) {
  VECTOR same = a;
  return MASK_OF(MASK, a != same);
}

LANE_FUNCTION VECTOR OF(absolute)(VECTOR a) {
  return OF(zero_unless)(~OF(bits)(OF(splat)(-0.0F)), a);
}

#if WHIM_VECTOR_BYTES == 16
#define X86(name) TYPED(_mm_##name)
#elif WHIM_VECTOR_BYTES == 32
#define X86(name) TYPED(_mm256_##name)
#else
#define X86(name) TYPED(_mm512_##name)
#endif

/* These two give b on a tie and when either is NaN. */
LANE_FUNCTION VECTOR OF(larger)(VECTOR a, VECTOR b) {
#if WHIM_VECTOR_BYTES == 0
  return a > b ? a : b;
#elif defined(__aarch64__)
  return OF(either)((MASK)(a > b), a, b);
#else
  return X86(max)(a, b);
#endif
}

LANE_FUNCTION VECTOR OF(smaller)(VECTOR a, VECTOR b) {
#if WHIM_VECTOR_BYTES == 0
  return a < b ? a : b;
#elif defined(__aarch64__)
  return OF(either)((MASK)(a < b), a, b);
#else
  return X86(min)(a, b);
#endif
}

LANE_FUNCTION VECTOR OF(root)(VECTOR a) {
#if WHIM_VECTOR_BYTES == 0
  return REAL_BITS == 64 ? (REAL)sqrt(a) : sqrtf((float)a);
#elif defined(__aarch64__)
  return REAL_BITS == 64 ? (VECTOR)vsqrtq_f64((float64x2_t)a) : (VECTOR)vsqrtq_f32((float32x4_t)a);
#else
  return X86(sqrt)(a);
#endif
}

/* A bit for each lane of a mask. */
LANE_FUNCTION unsigned OF(lane_bits)(MASK where) {
#if WHIM_VECTOR_BYTES == 0
  return where != 0;
#elif defined(__aarch64__) && REAL_BITS == 64
  return (unsigned)((where[0] & 1) | (where[1] & 2));
#elif defined(__aarch64__)
  return (unsigned)vaddvq_s32((int32x4_t)(where & (MASK){1, 2, 4, 8}));
#elif WHIM_VECTOR_BYTES == 64
  return REAL_BITS == 64 ? _mm512_movepi64_mask((__m512i)where)
                         : _mm512_movepi32_mask((__m512i)where);
#else
  return (unsigned)X86(movemask)(OF(from_bits)(where));
#endif
}

/* Adding `large` rounds away the fraction; from that size up there is none. -0 stays -0. */
LANE_FUNCTION VECTOR OF(floor)(VECTOR a) {
  VECTOR large = OF(splat)(REAL_BITS == 64 ? 4503599627370496.0F : 8388608.0F);
  MASK sign = OF(bits)(a) & OF(bits)(OF(splat)(-0.0F));
  VECTOR shift = OF(from_bits)(OF(bits)(large) | sign), nearest = (a + shift) - shift;
  VECTOR below = nearest - OF(zero_unless)(MASK_OF(MASK, nearest > a), OF(splat)(1));
  VECTOR with_sign = OF(from_bits)(OF(bits)(below) | sign);
  return OF(either)(MASK_OF(MASK, OF(absolute)(a) < large), with_sign, a);
}

#undef X86
#undef TYPED
#undef OF
#undef WHOLE
#undef REAL
