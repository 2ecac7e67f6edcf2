/*
 * The functions of curve_lanes.h, for one vector width. Arrays have room for a whole number of
 * vectors. Each step is a loop of its own, because short chains of dependent operations overlap
 * better than one long one.
 */

/* For x from -707 to 707. */
LANE_FUNCTION doubles exp_lanes(doubles x) {
  doubles shifted = v_add(v_mul(x, v_splat(1.4426950408889634)), v_splat(6755399441055744.0));
  doubles r = v_sub(x, v_mul(v_sub(shifted, v_splat(6755399441055744.0)), v_splat(WHIM_LN2)));
  doubles r2 = v_mul(r, r), r4 = v_mul(r2, r2);
  doubles mantissa = WHIM_EXP_SERIES(v_, r, r2, r4);
  return v_from_bits(v_add_bits(v_bits(mantissa), v_shift_left(v_bits(shifted), 52)));
}

/* For normal numbers above 0. */
LANE_FUNCTION doubles log_lanes(doubles x) {
  const int64_t root_half = INT64_C(0x3FE6A09E667F3BCD);
  double_mask bits = v_add_bits(v_bits(x), v_splat_bits(INT64_C(0x3FF0000000000000) - root_half));
  /* A small whole number in the low bits of 2^52 is added to it. */
  doubles biased = v_from_bits(v_or(v_shift_right(bits, 52), v_bits(v_splat(4503599627370496.0))));
  doubles exponent = v_sub(biased, v_splat(4503599627370496.0 + 1023));
  double_mask fraction = v_and(bits, v_splat_bits(INT64_C(0x000FFFFFFFFFFFFF)));
  doubles m = v_from_bits(v_add_bits(fraction, v_splat_bits(root_half)));
  doubles s = v_div(v_sub(m, v_splat(1)), v_add(m, v_splat(1))), z = v_mul(s, s), z2 = v_mul(z, z);
  doubles rough = v_add(v_mul(exponent, v_splat(WHIM_LN2)), v_mul(v_splat(2), s));
  return v_add(rough, v_mul(v_mul(s, z), WHIM_LOG_SERIES(v_, z, z2)));
}

/* No value is above 707. NaN gives 0. */
LANE_FUNCTION void exp_each(double *values, int count) {
  EACH_VECTOR(i, count) {
    doubles x = v_load(values + i);
    v_store(values + i, v_zero_unless(v_ge(x, v_splat(-707)), exp_lanes(x)));
  }
}

LANE_FUNCTION void whole_power_each(double *values, int count, uint32_t exponent) {
  EACH_VECTOR(i, count) {
    doubles base = v_load(values + i), result = v_splat(1);
    for (uint32_t left = exponent; left != 0; left >>= 1) {
      if (left & 1) result = v_mul(result, base);
      base = v_mul(base, base);
    }
    v_store(values + i, result);
  }
}

/* Values from 0 to 1, to a power above 0. Returns false, having changed nothing, if it cannot. */
LANE_FUNCTION bool power_each(double *values, int count, double exponent) {
  if (!(exponent > 0 && exponent <= WHIM_MAX_MULTIPLIED_POWER)) return false;
  if (exponent == 0.5) {
    EACH_VECTOR(i, count) v_store(values + i, v_sqrt(v_load(values + i)));
  } else if (exponent == (int32_t)exponent) {
    whole_power_each(values, count, (uint32_t)exponent);
  } else {
    double_mask subnormal = v_splat_bits(0);
    EACH_VECTOR(i, count) {
      doubles x = v_load(values + i);
      subnormal = v_or(subnormal, v_and(v_gt(x, v_splat(0)), v_lt(x, v_splat(DBL_MIN))));
    }
    if (v_lane_bits(subnormal)) return false;
    EACH_VECTOR(i, count) {
      doubles x = v_load(values + i);
      v_store(values + i, v_nan_if(v_eq(x, v_splat(0)), v_mul(v_splat(exponent), log_lanes(x))));
    }
    exp_each(values, count);
  }
  return true;
}

LANE_FUNCTION doubles x_lanes(whim_scaling scaling, const double *values, int i) {
  if (scaling.span == 0) return v_load(values + i);
  return v_clamp(
      v_div(v_sub(v_load(scaling.inputs + i), v_splat(scaling.from)), v_splat(scaling.span)));
}

LANE_FUNCTION void store_y(whim_scaling scaling, double *values, int i, doubles y) {
  v_store(values + i, v_nan_if(v_is_nan(v_load(scaling.inputs + i)), v_clamp(y)));
}

/* The commonest shapes, from input to y, which gives the processor other work while it divides.
 * Returns false for any other. */
LANE_FUNCTION bool common_each(const double *curve, whim_scaling scaling, double *values,
                               int count) {
  whim_curve_kind kind = (whim_curve_kind)curve[WHIM_CURVE_KIND];
  if (kind != WHIM_CURVE_LINEAR && kind != WHIM_CURVE_POWER && kind != WHIM_CURVE_LOGISTIC)
    return false;
  double first = curve[WHIM_CURVE_PARAMETERS];
  double second = kind == WHIM_CURVE_POWER ? 0 : curve[WHIM_CURVE_PARAMETERS + 1];
  if (kind == WHIM_CURVE_LINEAR) {
    EACH_VECTOR(i, count) {
      doubles x = x_lanes(scaling, values, i);
      store_y(scaling, values, i, v_add(v_mul(v_splat(first), x), v_splat(second)));
    }
  } else if (kind == WHIM_CURVE_POWER && first == 2) {
    EACH_VECTOR(i, count) {
      doubles x = x_lanes(scaling, values, i);
      store_y(scaling, values, i, v_mul(x, x));
    }
  } else if (kind == WHIM_CURVE_LOGISTIC && fabs(second) * (fabs(first) + 1) <= 700) {
    EACH_VECTOR(i, count) {
      v_store(values + i, exp_lanes(v_mul(v_splat(-second),
                                          v_sub(x_lanes(scaling, values, i), v_splat(first)))));
    }
    EACH_VECTOR(i, count) {
      store_y(scaling, values, i, v_div(v_splat(1), v_add(v_splat(1), v_load(values + i))));
    }
  } else {
    return false;
  }
  return true;
}

/* Another curve's bare shape, of values from 0 to 1. Returns false as power_each does. */
LANE_FUNCTION bool shape_each(const double *curve, double *values, int count) {
  const double *parameters = curve + WHIM_CURVE_PARAMETERS;
  double first, second;
  switch ((whim_curve_kind)curve[WHIM_CURVE_KIND]) {
  case WHIM_CURVE_POWER: return power_each(values, count, parameters[0]);
  case WHIM_CURVE_BELL:
    first = parameters[0], second = parameters[1];
    EACH_VECTOR(i, count) {
      doubles widths = v_div(v_sub(v_load(values + i), v_splat(first)), v_splat(second));
      v_store(values + i, v_mul(v_splat(-0.5), v_mul(widths, widths)));
    }
    exp_each(values, count);
    return true;
  case WHIM_CURVE_SMOOTHSTEP:
    EACH_VECTOR(i, count) {
      doubles x = v_load(values + i);
      v_store(values + i, v_mul(v_mul(x, x), v_sub(v_splat(3), v_mul(v_splat(2), x))));
    }
    return true;
  case WHIM_CURVE_STEP:
    first = parameters[0];
    EACH_VECTOR(i, count) {
      v_store(values + i, v_zero_unless(v_ge(v_load(values + i), v_splat(first)), v_splat(1)));
    }
    return true;
  default: return false;
  }
}

/* Writes the curve of each x, which is from 0 to 1 unless the curve is piecewise. A result is NaN
 * where its input is. */
LANE_FUNCTION void curve_each(const double *curve, whim_scaling scaling, double *values,
                              int count) {
  bool is_done = common_each(curve, scaling, values, count);
  if (is_done && !whim_curve_is_reshaped(curve)) return;
  if (!is_done && scaling.span != 0) {
    EACH_VECTOR(i, count) v_store(values + i, x_lanes(scaling, values, i));
  }
  if (!is_done && !shape_each(curve, values, count)) {
    whim_curve_map(curve, values, (size_t)count);
  } else if (whim_curve_is_reshaped(curve)) {
    double low = curve[WHIM_CURVE_LOW], high = curve[WHIM_CURVE_HIGH];
    bool invert = curve[WHIM_CURVE_INVERT] != 0;
    EACH_VECTOR(i, count) {
      doubles y = v_clamp(v_load(values + i));
      if (invert) y = v_sub(v_splat(1), y);
      v_store(values + i,
              v_add(v_mul(v_splat(low), v_sub(v_splat(1), y)), v_mul(v_splat(high), y)));
    }
  }
  EACH_VECTOR(i, count) store_y(scaling, values, i, v_load(values + i));
}
