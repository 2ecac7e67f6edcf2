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

/* lua/whim/curve/kinds.lua numbers them the same way. */
typedef enum whim_curve_kind {
  WHIM_CURVE_LINEAR,     /* slope, offset */
  WHIM_CURVE_POWER,      /* exponent */
  WHIM_CURVE_LOGISTIC,   /* midpoint, steepness */
  WHIM_CURVE_LOGIT,      /* scale */
  WHIM_CURVE_BELL,       /* center, width */
  WHIM_CURVE_SINE,       /* periods, phase */
  WHIM_CURVE_SMOOTHSTEP, /* none */
  WHIM_CURVE_STEP,       /* threshold */
  WHIM_CURVE_IAUS,       /* type, slope, exponent, x_shift, y_shift */
  WHIM_CURVE_PIECEWISE,
  WHIM_CURVE_KINDS
} whim_curve_kind;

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
