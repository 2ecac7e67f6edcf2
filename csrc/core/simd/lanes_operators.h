/* The basic functions of lanes.h in C's operators, which gcc and clang apply to vectors too. */
#if WHIM_VECTOR_BYTES
typedef REAL VECTOR __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef WHOLE(int) V(signed) __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef WHOLE(uint) V(unsigned) __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef V(signed) MASK; /* as a comparison gives it, or gcc makes no use of AVX-512's masks */
#define HOLDS(comparison) (MASK)(comparison)
#else
typedef REAL VECTOR;
typedef WHOLE(int) V(signed);
typedef WHOLE(uint) V(unsigned), MASK;
#define HOLDS(comparison) (0 - (MASK)(comparison))
#endif

LANE_FUNCTION MASK v_bits(VECTOR a) {
  MASK bits;
  memcpy(&bits, &a, sizeof bits);
  return bits;
}

LANE_FUNCTION VECTOR v_from_bits(MASK bits) {
  VECTOR a;
  memcpy(&a, &bits, sizeof a);
  return a;
}

LANE_FUNCTION VECTOR v_load(const REAL *from) {
  VECTOR a;
  memcpy(&a, from, sizeof a);
  return a;
}

LANE_FUNCTION void v_store(REAL *to, VECTOR a) {
  memcpy(to, &a, sizeof a);
}

LANE_FUNCTION VECTOR v_splat(REAL value) {
  VECTOR zero = {0};
  return value - zero;
}

LANE_FUNCTION MASK v_splat_bits(WHOLE(int) bits) {
  V(signed) zero = {0};
  return (MASK)(zero + bits);
}

LANE_FUNCTION MASK v_shift_left(MASK a, int count) {
  return (MASK)((V(unsigned))a << count);
}

LANE_FUNCTION MASK v_shift_right(MASK a, int count) {
  return (MASK)((V(unsigned))a >> count);
}

BINARY(VECTOR, add, VECTOR, a + b)
BINARY(VECTOR, sub, VECTOR, a - b)
BINARY(VECTOR, mul, VECTOR, (a * b))
BINARY(VECTOR, div, VECTOR, a / b)
BINARY(MASK, lt, VECTOR, HOLDS(a < b))
BINARY(MASK, le, VECTOR, HOLDS(a <= b))
BINARY(MASK, eq, VECTOR, HOLDS(a == b))
BINARY(MASK, ne, VECTOR, HOLDS(a != b))
BINARY(MASK, and, MASK, (a & b))
BINARY(MASK, or, MASK, a | b)
BINARY(MASK, xor, MASK, a ^ b)
BINARY(MASK, and_not, MASK, a & ~b)
BINARY(MASK, add_bits, MASK, (MASK)((V(unsigned))a + (V(unsigned))b))
BINARY(MASK, same_bits, MASK, HOLDS(a == b))
BINARY(MASK, bits_below, MASK, HOLDS((V(signed))a < (V(signed))b))

/* The rest have no operator. */
#if WHIM_VECTOR_BYTES == 0
BINARY(VECTOR, min, VECTOR, a < b ? a : b)
BINARY(VECTOR, max, VECTOR, a > b ? a : b)
#elif WHIM_VECTOR_BYTES == 64
BINARY(VECTOR, min, VECTOR, WHIM_JOIN(_mm512_min, V_KIND)(a, b))
BINARY(VECTOR, max, VECTOR, WHIM_JOIN(_mm512_max, V_KIND)(a, b))
#else
BINARY(VECTOR, min, VECTOR, (VECTOR)(((MASK)a & HOLDS(a < b)) | ((MASK)b & ~HOLDS(a < b))))
BINARY(VECTOR, max, VECTOR, (VECTOR)(((MASK)a & HOLDS(a > b)) | ((MASK)b & ~HOLDS(a > b))))
#endif

LANE_FUNCTION VECTOR v_sqrt(VECTOR a) {
#if WHIM_VECTOR_BYTES == 0
  return REAL_BITS == 64 ? (REAL)sqrt(a) : sqrtf((float)a);
#elif WHIM_VECTOR_BYTES == 64
  return WHIM_JOIN(_mm512_sqrt, V_KIND)(a);
#else
  return REAL_BITS == 64 ? (VECTOR)vsqrtq_f64((float64x2_t)a) : (VECTOR)vsqrtq_f32((float32x4_t)a);
#endif
}

LANE_FUNCTION unsigned v_lane_bits(MASK where) {
#if WHIM_VECTOR_BYTES == 0
  return where != 0;
#elif WHIM_VECTOR_BYTES == 64
  return REAL_BITS == 64 ? _mm512_movepi64_mask((__m512i)where)
                         : _mm512_movepi32_mask((__m512i)where);
#elif REAL_BITS == 64
  return (unsigned)((where[0] & 1) | (where[1] & 2));
#else
  return vaddvq_u32((uint32x4_t)(where & (MASK){1, 2, 4, 8}));
#endif
}

#undef HOLDS
