/*
 * The functions of curve_lanes.h, for one vector width. Arrays have room for a whole number of
 * vectors. Each step is a loop of its own, because short chains of dependent operations overlap
 * better than one long one.
 */

/* For x from -707 to 707. */
DOUBLES_FUNCTION doubles exp_lanes(doubles x) {
  doubles shifted = x * 1.4426950408889634 + 6755399441055744.0;
  doubles r = x - (shifted - 6755399441055744.0) * WHIM_LN2;
  doubles r2 = r * r, r4 = r2 * r2;
  doubles mantissa = WHIM_EXP_SERIES(r, r2, r4);
  unsigned_longs exponent = (unsigned_longs)as_longs(shifted) << 52;
  return as_doubles((longs)((unsigned_longs)as_longs(mantissa) + exponent));
}

/* For normal numbers above 0. */
DOUBLES_FUNCTION doubles log_lanes(doubles x) {
  const uint64_t root_half = UINT64_C(0x3FE6A09E667F3BCD);
  unsigned_longs bits = (unsigned_longs)as_longs(x) + (UINT64_C(0x3FF0000000000000) - root_half);
  /* A small whole number in the low bits of 2^52 is added to it. */
  doubles biased = as_doubles((longs)(bits >> 52 | UINT64_C(0x4330000000000000)));
  doubles exponent = biased - (4503599627370496.0 + 1023);
  doubles m = as_doubles((longs)((bits & UINT64_C(0x000FFFFFFFFFFFFF)) + root_half));
  doubles s = (m - 1) / (m + 1), z = s * s, z2 = z * z;
  return (exponent * WHIM_LN2 + 2 * s) + s * z * WHIM_LOG_SERIES(z, z2);
}

/* No value is above 707. NaN gives 0. */
DOUBLES_FUNCTION void exp_each(double *values, int count) {
  EACH_VECTOR(i, count) {
    doubles x = load_doubles(values + i);
    store_doubles(values + i, zero_unless(HOLDS(x >= -707), exp_lanes(x)));
  }
}

DOUBLES_FUNCTION void whole_power_each(double *values, int count, uint32_t exponent) {
  EACH_VECTOR(i, count) {
    doubles base = load_doubles(values + i), result = all_of(1);
    for (uint32_t left = exponent; left != 0; left >>= 1) {
      if (left & 1) result *= base;
      base *= base;
    }
    store_doubles(values + i, result);
  }
}

/* Values from 0 to 1, to a power above 0. Returns false, having changed nothing, if it cannot. */
DOUBLES_FUNCTION bool power_each(double *values, int count, double exponent) {
  if (!(exponent > 0 && exponent <= WHIM_MAX_MULTIPLIED_POWER)) return false;
  if (exponent == 0.5) {
    EACH_VECTOR(i, count) store_doubles(values + i, square_root(load_doubles(values + i)));
  } else if (exponent == (int32_t)exponent) {
    whole_power_each(values, count, (uint32_t)exponent);
  } else {
    longs subnormal = {0};
    EACH_VECTOR(i, count) {
      doubles x = load_doubles(values + i);
      subnormal |= HOLDS(x > 0) & HOLDS(x < DBL_MIN);
    }
    if (lane_bits(subnormal)) return false;
    EACH_VECTOR(i, count) {
      doubles x = load_doubles(values + i);
      store_doubles(values + i, nan_if(HOLDS(x == 0), exponent * log_lanes(x)));
    }
    exp_each(values, count);
  }
  return true;
}

DOUBLES_FUNCTION doubles x_lanes(whim_scaling scaling, const double *values, int i) {
  if (scaling.span == 0) return load_doubles(values + i);
  return clamp_lanes((load_doubles(scaling.inputs + i) - scaling.from) / scaling.span);
}

DOUBLES_FUNCTION void store_y(whim_scaling scaling, double *values, int i, doubles y) {
  store_doubles(values + i, nan_if(nan_lanes(load_doubles(scaling.inputs + i)), clamp_lanes(y)));
}

/* The commonest shapes, from input to y, which gives the processor other work while it divides.
 * Returns false for any other. */
DOUBLES_FUNCTION bool common_each(const double *curve, whim_scaling scaling, double *values,
                                  int count) {
  whim_curve_kind kind = (whim_curve_kind)curve[WHIM_CURVE_KIND];
  if (kind != WHIM_CURVE_LINEAR && kind != WHIM_CURVE_POWER && kind != WHIM_CURVE_LOGISTIC)
    return false;
  double first = curve[WHIM_CURVE_PARAMETERS];
  double second = kind == WHIM_CURVE_POWER ? 0 : curve[WHIM_CURVE_PARAMETERS + 1];
  if (kind == WHIM_CURVE_LINEAR) {
    EACH_VECTOR(i, count) store_y(scaling, values, i, first * x_lanes(scaling, values, i) + second);
  } else if (kind == WHIM_CURVE_POWER && first == 2) {
    EACH_VECTOR(i, count) {
      doubles x = x_lanes(scaling, values, i);
      store_y(scaling, values, i, x * x);
    }
  } else if (kind == WHIM_CURVE_LOGISTIC && fabs(second) * (fabs(first) + 1) <= 700) {
    EACH_VECTOR(i, count) {
      store_doubles(values + i, exp_lanes(-second * (x_lanes(scaling, values, i) - first)));
    }
    EACH_VECTOR(i, count) store_y(scaling, values, i, 1 / (1 + load_doubles(values + i)));
  } else {
    return false;
  }
  return true;
}

/* Another curve's bare shape, of values from 0 to 1. Returns false as power_each does. */
DOUBLES_FUNCTION bool shape_each(const double *curve, double *values, int count) {
  const double *parameters = curve + WHIM_CURVE_PARAMETERS;
  double first, second;
  switch ((whim_curve_kind)curve[WHIM_CURVE_KIND]) {
  case WHIM_CURVE_POWER: return power_each(values, count, parameters[0]);
  case WHIM_CURVE_BELL:
    first = parameters[0], second = parameters[1];
    EACH_VECTOR(i, count) {
      doubles widths = (load_doubles(values + i) - first) / second;
      store_doubles(values + i, -0.5 * (widths * widths));
    }
    exp_each(values, count);
    return true;
  case WHIM_CURVE_SMOOTHSTEP:
    EACH_VECTOR(i, count) {
      doubles x = load_doubles(values + i);
      store_doubles(values + i, x * x * (3 - 2 * x));
    }
    return true;
  case WHIM_CURVE_STEP:
    first = parameters[0];
    EACH_VECTOR(i, count) {
      store_doubles(values + i, zero_unless(HOLDS(load_doubles(values + i) >= first), all_of(1)));
    }
    return true;
  default: return false;
  }
}

/* Writes the curve of each x, which is from 0 to 1 unless the curve is piecewise. A result is NaN
 * where its input is. */
DOUBLES_FUNCTION void curve_each(const double *curve, whim_scaling scaling, double *values,
                                 int count) {
  bool is_done = common_each(curve, scaling, values, count);
  if (is_done && !whim_curve_is_reshaped(curve)) return;
  if (!is_done && scaling.span != 0) {
    EACH_VECTOR(i, count) store_doubles(values + i, x_lanes(scaling, values, i));
  }
  if (!is_done && !shape_each(curve, values, count)) {
    whim_curve_map(curve, values, (size_t)count);
  } else if (whim_curve_is_reshaped(curve)) {
    double low = curve[WHIM_CURVE_LOW], high = curve[WHIM_CURVE_HIGH];
    bool invert = curve[WHIM_CURVE_INVERT] != 0;
    EACH_VECTOR(i, count) {
      doubles y = clamp_lanes(load_doubles(values + i));
      if (invert) y = 1 - y;
      store_doubles(values + i, low * (1 - y) + high * y);
    }
  }
  EACH_VECTOR(i, count) store_y(scaling, values, i, load_doubles(values + i));
}
