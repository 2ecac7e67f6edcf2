/*
 * Response curves. A curve is a flat array of doubles, so it can sit inside a program:
 *
 *     kind, invert, low, high, then the kind's parameters
 *
 * A piecewise curve's parameters are a count and that many (x, y, easing) points. An easing is 0,
 * or the offset from this curve to a later one in the same array.
 */
#ifndef WHIM_CURVE_H
#define WHIM_CURVE_H

#include "../base/platform.h"

#include <float.h>
#include <math.h>

/*
 * Name, number of parameters, and y as curve.c works it out from x and the parameters p.
 * lua/whim/curve/kinds.lua names the parameters. A vector form is only ever for speed.
 */
/* clang-format off */
#define WHIM_CURVE_SHAPES(X)                                                                       \
  X(LINEAR, 2, p[0] * x + p[1])                                                                    \
  X(POWER, 1, p[0] == 2 ? x * x : whim_pow(x, p[0]))                                               \
  X(LOGISTIC, 2, 1 / (1 + whim_exp(-p[1] * (x - p[0]))))                                           \
  X(LOGIT, 1, 0.5 + whim_log(x / (1 - x)) / p[0])                                                  \
  X(BELL, 2, whim_exp(-0.5 * squared((x - p[0]) / p[1])))                                          \
  X(SINE, 2, 0.5 + 0.5 * whim_sin_turns(p[0] * x + p[1]))                                          \
  X(SMOOTHSTEP, 0, x * x * (3 - 2 * x))                                                            \
  X(STEP, 1, x >= p[0] ? 1 : 0)                                                                    \
  X(DECAY, 1, whim_exp(-WHIM_LN2 * (x / p[0])))                                                    \
  X(IAUS, 5, iaus(p, x))                                                                           \
  X(PIECEWISE, 1, piecewise(curve, unclamped))
/* clang-format on */

#define X(name, parameters, formula) WHIM_CURVE_##name,
typedef enum whim_curve_kind { WHIM_CURVE_SHAPES(X) WHIM_CURVE_KINDS } whim_curve_kind;
#undef X

enum { WHIM_CURVE_KIND, WHIM_CURVE_INVERT, WHIM_CURVE_LOW, WHIM_CURVE_HIGH, WHIM_CURVE_PARAMETERS };

/* Whether `curve`, with `length` doubles available, is safe to evaluate. */
WHIM_INTERNAL bool whim_curve_is_valid(const double *curve, size_t length);

WHIM_INLINE bool whim_curve_is_reshaped(const double *curve) {
  return curve[WHIM_CURVE_INVERT] != 0 || curve[WHIM_CURVE_LOW] != 0 || curve[WHIM_CURVE_HIGH] != 1;
}

/* Whether a range this wide can scale an input. */
WHIM_INLINE bool is_span(double width) {
  return fabs(width) > 0 && fabs(width) <= DBL_MAX;
}

/* The result is in [0, 1], whatever x is. NaN counts as 0. */
WHIM_INTERNAL double whim_curve_at(const double *curve, double x);

/* Replaces each of `values` with whim_curve_at of it. */
WHIM_INTERNAL void whim_curve_map(const double *curve, double *values, size_t count);

#endif
