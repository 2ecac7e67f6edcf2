/* The types and functions of double_lanes.h, for one vector width. */
#if WHIM_VECTOR_BYTES
typedef double doubles __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef int64_t longs __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef uint64_t unsigned_longs __attribute__((vector_size(WHIM_VECTOR_BYTES)));
#else
typedef double doubles;
typedef int64_t longs;
typedef uint64_t unsigned_longs;
#endif

DOUBLES_FUNCTION longs as_longs(doubles a) {
  longs bits;
  memcpy(&bits, &a, sizeof bits);
  return bits;
}

DOUBLES_FUNCTION doubles as_doubles(longs bits) {
  doubles a;
  memcpy(&a, &bits, sizeof a);
  return a;
}

DOUBLES_FUNCTION doubles load_doubles(const double *from) {
  doubles a;
  memcpy(&a, from, sizeof a);
  return a;
}

DOUBLES_FUNCTION void store_doubles(double *to, doubles a) {
  memcpy(to, &a, sizeof a);
}

DOUBLES_FUNCTION doubles all_of(double value) {
  doubles zero = {0};
  return value - zero;
}

DOUBLES_FUNCTION doubles either(longs where, doubles a, doubles otherwise) {
  return as_doubles((as_longs(a) & where) | (as_longs(otherwise) & ~where));
}

DOUBLES_FUNCTION doubles zero_unless(longs where, doubles a) {
  return as_doubles(as_longs(a) & where);
}

DOUBLES_FUNCTION doubles nan_if(longs where, doubles a) {
  return as_doubles(as_longs(a) | where);
}

DOUBLES_FUNCTION longs nan_lanes(doubles a) {
  doubles same = a;
  return HOLDS(a != same);
}

DOUBLES_FUNCTION doubles absolute(doubles a) {
  return as_doubles(as_longs(a) & INT64_MAX);
}

/* `larger` and `smaller` give b on a tie and when either is NaN.
 * `lane_bits` has a bit for each lane of a mask. */
#if WHIM_VECTOR_BYTES == 0 || defined(__aarch64__)
DOUBLES_FUNCTION doubles larger(doubles a, doubles b) {
  return either(HOLDS(a > b), a, b);
}
DOUBLES_FUNCTION doubles smaller(doubles a, doubles b) {
  return either(HOLDS(a < b), a, b);
}
#endif
#if WHIM_VECTOR_BYTES == 0
DOUBLES_FUNCTION doubles square_root(doubles a) {
  return sqrt(a);
}
DOUBLES_FUNCTION unsigned lane_bits(longs where) {
  return where != 0;
}
#elif defined(__aarch64__)
DOUBLES_FUNCTION doubles square_root(doubles a) {
  return (doubles)vsqrtq_f64((float64x2_t)a);
}
DOUBLES_FUNCTION unsigned lane_bits(longs where) {
  return (unsigned)((where[0] & 1) | (where[1] & 2));
}
#else
#undef X86_DOUBLES
#if WHIM_VECTOR_BYTES == 16
#define X86_DOUBLES(name) _mm_##name##_pd
#elif WHIM_VECTOR_BYTES == 32
#define X86_DOUBLES(name) _mm256_##name##_pd
#else
#define X86_DOUBLES(name) _mm512_##name##_pd
#endif
DOUBLES_FUNCTION doubles larger(doubles a, doubles b) {
  return X86_DOUBLES(max)(a, b);
}
DOUBLES_FUNCTION doubles smaller(doubles a, doubles b) {
  return X86_DOUBLES(min)(a, b);
}
DOUBLES_FUNCTION doubles square_root(doubles a) {
  return X86_DOUBLES(sqrt)(a);
}
DOUBLES_FUNCTION unsigned lane_bits(longs where) {
#if WHIM_VECTOR_BYTES == 64
  return _mm512_movepi64_mask((__m512i)where);
#else
  return (unsigned)X86_DOUBLES(movemask)(as_doubles(where));
#endif
}
#endif

/* As whim_clamp_unit. */
DOUBLES_FUNCTION doubles clamp_lanes(doubles a) {
  return smaller(larger(a, all_of(0)), all_of(1));
}

/* Adding 2^52 rounds away the fraction; from that size up there is none. -0 stays -0. */
DOUBLES_FUNCTION doubles floor_lanes(doubles a) {
  doubles large = all_of(4503599627370496.0);
  longs sign = as_longs(a) & INT64_MIN;
  doubles shift = as_doubles(as_longs(large) | sign), nearest = (a + shift) - shift;
  doubles below = nearest - zero_unless(HOLDS(nearest > a), all_of(1));
  return either(HOLDS(absolute(a) < large), as_doubles(as_longs(below) | sign), a);
}
