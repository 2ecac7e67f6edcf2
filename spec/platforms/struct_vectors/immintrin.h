/* The intrinsics that whim uses, on vectors that are structs, as MSVC's are. So no operator, cast
 * or subscript applies to them. It is for checking syntax alone. */
#define BINARY(type, name) type name(type a, type b);

#define REALS(mm, vector, whole, real, kind, si)                                                   \
  typedef struct {                                                                                 \
    real lanes[1];                                                                                 \
  } vector;                                                                                        \
  BINARY(vector, mm##add_##kind)                                                                   \
  BINARY(vector, mm##sub_##kind)                                                                   \
  BINARY(vector, mm##mul_##kind)                                                                   \
  BINARY(vector, mm##div_##kind)                                                                   \
  BINARY(vector, mm##min_##kind)                                                                   \
  BINARY(vector, mm##max_##kind)                                                                   \
  BINARY(vector, mm##cmplt_##kind)                                                                 \
  BINARY(vector, mm##cmple_##kind)                                                                 \
  BINARY(vector, mm##cmpeq_##kind)                                                                 \
  BINARY(vector, mm##cmpneq_##kind)                                                                \
  vector mm##cmp_##kind(vector a, vector b, int predicate);                                        \
  vector mm##sqrt_##kind(vector a);                                                                \
  vector mm##set1_##kind(real a);                                                                  \
  vector mm##loadu_##kind(const real *from);                                                       \
  void mm##storeu_##kind(real *to, vector a);                                                      \
  int mm##movemask_##kind(vector a);                                                               \
  whole mm##cast##kind##_##si(vector a);                                                           \
  vector mm##cast##si##_##kind(whole a);

#define WHOLES(mm, whole, bits)                                                                    \
  BINARY(whole, mm##add_epi##bits)                                                                 \
  BINARY(whole, mm##cmpeq_epi##bits)                                                               \
  BINARY(whole, mm##cmpgt_epi##bits)                                                               \
  whole mm##slli_epi##bits(whole a, int count);                                                    \
  whole mm##srli_epi##bits(whole a, int count);

#define WIDTH(mm, bits)                                                                            \
  typedef struct {                                                                                 \
    int lanes[1];                                                                                  \
  } __m##bits##i;                                                                                  \
  REALS(mm, __m##bits, __m##bits##i, float, ps, si##bits)                                          \
  REALS(mm, __m##bits##d, __m##bits##i, double, pd, si##bits)                                      \
  WHOLES(mm, __m##bits##i, 32)                                                                     \
  WHOLES(mm, __m##bits##i, 64)                                                                     \
  BINARY(__m##bits##i, mm##and_si##bits)                                                           \
  BINARY(__m##bits##i, mm##or_si##bits)                                                            \
  BINARY(__m##bits##i, mm##xor_si##bits)                                                           \
  BINARY(__m##bits##i, mm##andnot_si##bits)                                                        \
  __m##bits##i mm##set1_epi32(int a);                                                              \
  __m##bits##i mm##set1_epi64x(long long a);

WIDTH(_mm_, 128)
WIDTH(_mm256_, 256)
BINARY(__m128, _mm_max_ss)
BINARY(__m128, _mm_movehl_ps)
BINARY(__m128i, _mm_mul_epu32)
BINARY(__m256i, _mm256_mul_epu32)
__m128 _mm_shuffle_ps(__m128 a, __m128 b, int order);
__m128i _mm_shuffle_epi32(__m128i a, int order);
__m256i _mm256_shuffle_epi32(__m256i a, int order);
float _mm_cvtss_f32(__m128 a);
__m128 _mm256_castps256_ps128(__m256 a);
__m128 _mm256_extractf128_ps(__m256 a, int half);
enum { _CMP_LT_OS, _CMP_LE_OS, _CMP_EQ_OQ, _CMP_NEQ_UQ };
#define _MM_SHUFFLE(a, b, c, d) ((a) + (b) + (c) + (d))

#undef BINARY
#undef REALS
#undef WHOLES
#undef WIDTH
