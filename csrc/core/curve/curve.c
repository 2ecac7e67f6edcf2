#include "curve.h"

#include "../base/elementary.h"

enum { POINT_X, POINT_Y, POINT_EASING, POINT_SIZE };
enum { IAUS_LINEAR, IAUS_POLYNOMIAL, IAUS_LOGISTIC, IAUS_LOGIT, IAUS_NORMAL };
enum { MAX_NESTING = 64 };

/* Returns where the curve's last easing ends, or 0 if it is malformed. Easings may not overlap,
 * which keeps the check linear. */
static size_t measure(const double *curve, size_t length, int nesting) {
#define X(name, parameters, formula) parameters,
  static const size_t parameter_counts[] = {WHIM_CURVE_SHAPES(X)};
#undef X
  if (length < WHIM_CURVE_PARAMETERS || nesting > MAX_NESTING) return 0;
  if (!(curve[WHIM_CURVE_KIND] >= 0 && curve[WHIM_CURVE_KIND] < WHIM_CURVE_KINDS)) return 0;
  size_t end = WHIM_CURVE_PARAMETERS + parameter_counts[(int)curve[WHIM_CURVE_KIND]];
  if (end > length) return 0;
  if ((int)curve[WHIM_CURVE_KIND] != WHIM_CURVE_PIECEWISE) return end;

  size_t room = (length - end) / POINT_SIZE;
  if (!(curve[WHIM_CURVE_PARAMETERS] >= 1 && curve[WHIM_CURVE_PARAMETERS] <= (double)room))
    return 0;
  size_t count = (size_t)curve[WHIM_CURVE_PARAMETERS];
  const double *point = curve + end;
  end += count * POINT_SIZE;
  for (size_t i = 0; i < count; i++, point += POINT_SIZE) {
    if (point[POINT_EASING] == 0) continue;
    if (point[POINT_EASING] != (double)end) return 0;
    size_t size = measure(curve + end, length - end, nesting + 1);
    if (size == 0) return 0;
    end += size;
  }
  return end;
}

bool whim_curve_is_valid(const double *curve, size_t length) {
  return measure(curve, length, 0) != 0;
}

static double piecewise(const double *curve, double x) {
  const double *points = curve + WHIM_CURVE_PARAMETERS + 1;
  size_t first = 0, end = (size_t)curve[WHIM_CURVE_PARAMETERS], last = end - 1;
  if (isnan(x)) x = 0;
  if (x < points[POINT_X]) return points[POINT_Y];
  while (end - first > 1) {
    size_t middle = (first + end) / 2;
    if (x < points[middle * POINT_SIZE + POINT_X]) {
      end = middle;
    } else {
      first = middle;
    }
  }
  const double *from = points + first * POINT_SIZE, *to = from + POINT_SIZE;
  if (first == last) return from[POINT_Y];
  double along = (x - from[POINT_X]) / (to[POINT_X] - from[POINT_X]);
  if (from[POINT_EASING] != 0) along = whim_curve_at(curve + (size_t)from[POINT_EASING], along);
  return from[POINT_Y] + (to[POINT_Y] - from[POINT_Y]) * along;
}

WHIM_INLINE double squared(double x) {
  return x * x;
}

static double iaus(const double *parameters, double x) {
  double type = parameters[0], m = parameters[1], k = parameters[2], b = parameters[4];
  double t = x - parameters[3];
  if (type == IAUS_LINEAR) return m * t + b;
  if (type == IAUS_POLYNOMIAL) return m * whim_pow(t, k) + b;
  if (type == IAUS_LOGISTIC) return m / (1 + whim_exp(-10 * k * (t - 0.5))) + b;
  if (type == IAUS_LOGIT) return m * whim_log(t / (1 - t)) / 5 + 0.5 + b;
  if (type == IAUS_NORMAL) return m * whim_exp(-30 * k * squared(t - 0.5)) + b;
  return 0.5 * m * whim_sin_turns(t) + 0.5 + b;
}

WHIM_INLINE double shape(whim_curve_kind kind, const double *curve, double unclamped) {
  const double *p = curve + WHIM_CURVE_PARAMETERS;
  double x = whim_clamp_unit(unclamped);
  switch (kind) {
#define X(name, parameters, formula)                                                               \
  case WHIM_CURVE_##name: return (formula);
    WHIM_CURVE_SHAPES(X)
#undef X
  default: return 0;
  }
}

static double reshape(const double *curve, double y) {
  if (curve[WHIM_CURVE_INVERT] != 0) y = 1 - y;
  /* This form gives `low` and `high` exactly at the ends. */
  return whim_clamp_unit(curve[WHIM_CURVE_LOW] * (1 - y) + curve[WHIM_CURVE_HIGH] * y);
}

double whim_curve_at(const double *curve, double x) {
  double y = whim_clamp_unit(shape((whim_curve_kind)curve[WHIM_CURVE_KIND], curve, x));
  return whim_curve_is_reshaped(curve) ? reshape(curve, y) : y;
}

WHIM_INLINE void map_shape(whim_curve_kind kind, const double *curve, double *values,
                           size_t count) {
  for (size_t i = 0; i < count; i++) values[i] = whim_clamp_unit(shape(kind, curve, values[i]));
}

void whim_curve_map(const double *curve, double *values, size_t count) {
  whim_curve_kind kind = (whim_curve_kind)curve[WHIM_CURVE_KIND];
  /* The common kinds get a loop of their own, with no branch on the kind inside it. */
  switch (kind) {
  case WHIM_CURVE_LINEAR: map_shape(WHIM_CURVE_LINEAR, curve, values, count); break;
  case WHIM_CURVE_POWER: map_shape(WHIM_CURVE_POWER, curve, values, count); break;
  case WHIM_CURVE_LOGISTIC: map_shape(WHIM_CURVE_LOGISTIC, curve, values, count); break;
  default: map_shape(kind, curve, values, count); break;
  }
  if (!whim_curve_is_reshaped(curve)) return;
  for (size_t i = 0; i < count; i++) values[i] = reshape(curve, values[i]);
}
