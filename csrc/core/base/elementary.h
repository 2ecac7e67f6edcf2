/*
 * exp, log, pow and sin, from + - * / and exponent bits alone, because the system's own differ
 * from one CPU to the next. Each is good to about 1e-11.
 *
 * The coefficients (Chebyshev fits) and the order of operations are part of every recorded game:
 * changing either changes results. Polynomials are grouped in pairs to shorten dependency chains.
 */
#ifndef WHIM_ELEMENTARY_H
#define WHIM_ELEMENTARY_H

#include "platform.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define WHIM_LN2 0.6931471805599453

/* Whole exponents up to this size multiply; past it the rounding errors would add up. */
#define WHIM_MAX_MULTIPLIED_POWER 65536.0

/* A formula that vectors share is a macro, whose `op` is v_ for them (simd/lanes.h) or s_. */
#define s_splat(a) (a)
#define s_add(a, b) ((a) + (b))
#define s_sub(a, b) ((a) - (b))
#define s_mul(a, b) ((a) * (b))

/* A digit after a name is its power. */
#define WHIM_LINE(op, a, x, b) op##add(op##splat(a), op##mul(x, op##splat(b)))
#define WHIM_EXP_SERIES(op, r, r2, r4)                                                             \
  op##add(op##add(op##add(op##add(op##splat(1), r),                                                \
                          op##mul(r2, WHIM_LINE(op, 0.5, r, 0.16666666718997508))),                \
                  op##mul(op##mul(r4, r4), op##splat(2.4859578222644634e-05))),                    \
          op##mul(r4, op##add(WHIM_LINE(op, 0.041666666718980845, r, 0.008333298483754886),        \
                              op##mul(r2, WHIM_LINE(op, 0.001388885404961479, r,                   \
                                                    0.0001989927395864937)))))
#define WHIM_LOG_SERIES(op, z, z2)                                                                 \
  op##add(WHIM_LINE(op, 0.6666666666737509, z, 0.3999999879733758),                                \
          op##mul(z2, op##add(WHIM_LINE(op, 0.28571754535914584, z, 0.22191400830303618),          \
                              op##mul(z2, op##splat(0.19362653714285116)))))

WHIM_INLINE uint64_t whim_bits_of(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

WHIM_INLINE double whim_double_of(uint64_t bits) {
  double x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

/* Holds x to [0, 1]. NaN gives 0. */
WHIM_INLINE double whim_clamp_unit(double x) {
  double low = x > 0 ? x : 0;
  return low < 1 ? low : 1;
}

/* Gives 0 below e^-707, so that no result depends on how the host treats subnormal numbers. */
WHIM_INLINE double whim_exp(double x) {
  if (WHIM_UNLIKELY(!(fabs(x) <= 707))) {
    if (x < 0) return 0;
    if (!(x <= 709.78)) return x * HUGE_VAL;
  }
  /* Adding 1.5 * 2^52 rounds to a whole number, and leaves it in the low bits. */
  double shifted = x * 1.4426950408889634 + 6755399441055744.0;
  double r = x - (shifted - 6755399441055744.0) * WHIM_LN2;
  double r2 = r * r, r4 = r2 * r2;
  double mantissa = WHIM_EXP_SERIES(s_, r, r2, r4);
  return whim_double_of(whim_bits_of(mantissa) + (whim_bits_of(shifted) << 52));
}

WHIM_INLINE double whim_log(double x) {
  int32_t bias = 1023;
  if (WHIM_UNLIKELY(!(x >= DBL_MIN && x <= DBL_MAX))) {
    if (x == 0) return -HUGE_VAL;
    if (!(x > 0)) return NAN;
    if (x > DBL_MAX) return x;
    x *= 18014398509481984.0; /* 2^54 */
    bias += 54;
  }
  /* Splits x into 2^exponent * m, with m from sqrt(1/2) up to sqrt(2). */
  const uint64_t root_half = UINT64_C(0x3FE6A09E667F3BCD);
  uint64_t bits = whim_bits_of(x) + (UINT64_C(0x3FF0000000000000) - root_half);
  double exponent = (int32_t)(bits >> 52) - bias;
  double m = whim_double_of((bits & UINT64_C(0x000FFFFFFFFFFFFF)) + root_half);
  double s = (m - 1) / (m + 1), z = s * s, z2 = z * z;
  return (exponent * WHIM_LN2 + 2 * s) + s * z * WHIM_LOG_SERIES(s_, z, z2);
}

WHIM_INTERNAL double whim_pow(double base, double exponent);

/* sin(2 pi turns). Counting in turns makes the range reduction exact. */
WHIM_INTERNAL double whim_sin_turns(double turns);

#endif
