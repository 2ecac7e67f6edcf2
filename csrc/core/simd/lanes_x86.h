/* The basic functions of lanes.h in the intrinsics of SSE2 and AVX2, which MSVC has too. */
#if WHIM_VECTOR_BYTES == 16
#define MM(name) WHIM_JOIN(_mm_, name)
#define REGISTER __m128
#define SI si128
#define COMPARE(name, predicate) v_bits(ON_REALS(name)(a, b))
#else
#define MM(name) WHIM_JOIN(_mm256_, name)
#define REGISTER __m256
#define SI si256
#define COMPARE(name, predicate) v_bits(ON_REALS(cmp)(a, b, predicate))
#endif
#define ON_REALS(name) MM(WHIM_JOIN(name, V_KIND))
#define ON_BITS(name) MM(WHIM_JOIN(name, SI))
#define ON_WHOLES(name) MM(WHIM_JOIN(name##_epi, REAL_BITS))

typedef WHIM_JOIN(REGISTER, i) MASK;
#if REAL_BITS == 64
typedef WHIM_JOIN(REGISTER, d) VECTOR;
#define TO_BITS ON_BITS(castpd_)
#define SET_BITS MM(set1_epi64x)
#else
typedef REGISTER VECTOR;
#define TO_BITS ON_BITS(castps_)
#define SET_BITS MM(set1_epi32)
#endif

LANE_FUNCTION MASK v_bits(VECTOR a) {
  return TO_BITS(a);
}

LANE_FUNCTION VECTOR v_from_bits(MASK bits) {
  return ON_REALS(WHIM_JOIN(cast, SI))(bits);
}

LANE_FUNCTION VECTOR v_load(const REAL *from) {
  return ON_REALS(loadu)(from);
}

LANE_FUNCTION void v_store(REAL *to, VECTOR a) {
  ON_REALS(storeu)(to, a);
}

LANE_FUNCTION VECTOR v_splat(REAL value) {
  return ON_REALS(set1)(value);
}

LANE_FUNCTION MASK v_splat_bits(WHOLE(int) bits) {
  return SET_BITS(bits);
}

LANE_FUNCTION MASK v_shift_left(MASK a, int count) {
  return ON_WHOLES(slli)(a, count);
}

LANE_FUNCTION MASK v_shift_right(MASK a, int count) {
  return ON_WHOLES(srli)(a, count);
}

LANE_FUNCTION VECTOR v_sqrt(VECTOR a) {
  return ON_REALS(sqrt)(a);
}

LANE_FUNCTION unsigned v_lane_bits(MASK where) {
  return (unsigned)ON_REALS(movemask)(v_from_bits(where));
}

BINARY(VECTOR, add, VECTOR, ON_REALS(add)(a, b))
BINARY(VECTOR, sub, VECTOR, ON_REALS(sub)(a, b))
BINARY(VECTOR, mul, VECTOR, ON_REALS(mul)(a, b))
BINARY(VECTOR, div, VECTOR, ON_REALS(div)(a, b))
BINARY(VECTOR, min, VECTOR, ON_REALS(min)(a, b))
BINARY(VECTOR, max, VECTOR, ON_REALS(max)(a, b))
BINARY(MASK, lt, VECTOR, COMPARE(cmplt, _CMP_LT_OS))
BINARY(MASK, le, VECTOR, COMPARE(cmple, _CMP_LE_OS))
BINARY(MASK, eq, VECTOR, COMPARE(cmpeq, _CMP_EQ_OQ))
BINARY(MASK, ne, VECTOR, COMPARE(cmpneq, _CMP_NEQ_UQ))
BINARY(MASK, and, MASK, ON_BITS(and_)(a, b))
BINARY(MASK, or, MASK, ON_BITS(or_)(a, b))
BINARY(MASK, xor, MASK, ON_BITS(xor_)(a, b))
BINARY(MASK, and_not, MASK, ON_BITS(andnot_)(b, a))
BINARY(MASK, add_bits, MASK, ON_WHOLES(add)(a, b))

#if WHIM_VECTOR_BYTES == 16 && REAL_BITS == 64
/* SSE2 compares only halves. */
#define HALVES(name, first, second)                                                                \
  _mm_shuffle_epi32(_mm_##name##_epi32(b, a), _MM_SHUFFLE((second) + 2, (first) + 2, second, first))
BINARY(MASK, same_bits, MASK, v_and(HALVES(cmpeq, 0, 1), HALVES(cmpeq, 1, 0)))
BINARY(MASK, bits_below, MASK, HALVES(cmpgt, 1, 1))
#undef HALVES
#else
BINARY(MASK, same_bits, MASK, ON_WHOLES(cmpeq)(a, b))
BINARY(MASK, bits_below, MASK, ON_WHOLES(cmpgt)(b, a))
#endif

#undef MM
#undef REGISTER
#undef SI
#undef COMPARE
#undef ON_REALS
#undef ON_BITS
#undef ON_WHOLES
#undef TO_BITS
#undef SET_BITS
