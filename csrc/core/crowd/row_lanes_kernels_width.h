/* The block executor's loops for one vector width. See row_lanes_kernels.c. */
#ifndef FOR_OPERANDS
#define tag_lanes WHIM_KERNEL(tag_lanes)
#define is_tag WHIM_KERNEL(is_tag)
#define tagged_below WHIM_KERNEL(tagged_below)
#define tagged_between WHIM_KERNEL(tagged_between)
#define doubtful WHIM_KERNEL(doubtful)
#define falsy WHIM_KERNEL(falsy)
#define verdict WHIM_KERNEL(verdict)
#define equal_lanes WHIM_KERNEL(equal_lanes)
#define scale_lanes WHIM_KERNEL(scale_lanes)

/* Stores an expression of x, y and z. The compiler drops the loads that it does not use. */
#define FOR_OPERANDS(expression)                                                                   \
  EACH_VECTOR(i, count) {                                                                          \
    doubles x = v_load(a + i), y = v_load(b + i), z = v_load(c + i);                               \
    (void)y, (void)z;                                                                              \
    v_store(out + i, expression);                                                                  \
  }                                                                                                \
  return true
#endif

LANE_FUNCTION doubles tag_lanes(whim_tag tag) {
  return v_from_bits(v_splat_bits((int64_t)whim_bits_of(whim_tagged(tag))));
}

LANE_FUNCTION double_mask is_tag(doubles x, whim_tag tag) {
  return v_same_bits(v_bits(x), v_bits(tag_lanes(tag)));
}

LANE_FUNCTION double_mask tagged_below(doubles x, whim_tag tag) {
  return v_bits_below(v_bits(x), v_bits(tag_lanes(tag)));
}

/* From the first tag up to the second. */
LANE_FUNCTION double_mask tagged_between(doubles x, whim_tag first, whim_tag end) {
  return v_and_not(tagged_below(x, end), tagged_below(x, first));
}

LANE_FUNCTION double_mask doubtful(doubles x) {
  return v_not(tagged_below(x, WHIM_TAG_UNBOUND));
}

LANE_FUNCTION double_mask falsy(doubles x) {
  return v_or(is_tag(x, WHIM_TAG_NIL), is_tag(x, WHIM_TAG_FALSE));
}

LANE_FUNCTION doubles verdict(double_mask truth, double_mask doubt) {
  doubles boolean = v_select(truth, tag_lanes(WHIM_TAG_TRUE), tag_lanes(WHIM_TAG_FALSE));
  return v_select(doubt, tag_lanes(WHIM_TAG_NAN), boolean);
}

LANE_FUNCTION doubles equal_lanes(doubles x, doubles y) {
  double_mask same = v_or(v_eq(x, y), v_same_bits(v_bits(x), v_bits(y)));
  double_mask doubt = v_or(doubtful(x), doubtful(y));
  double_mask custom = v_or(tagged_between(x, WHIM_TAG_CUSTOM, WHIM_TAG_OWNER),
                            tagged_between(y, WHIM_TAG_CUSTOM, WHIM_TAG_OWNER));
  return verdict(same, v_or(doubt, v_and_not(custom, same)));
}

LANE_FUNCTION doubles scale_lanes(doubles x, doubles from, doubles to) {
  doubles span = v_sub(to, from);
  double_mask sound = v_and(v_gt(v_abs(span), v_splat(0)), v_le(v_abs(span), v_splat(DBL_MAX)));
  return v_nan_if(v_or(v_is_nan(x), v_not(sound)), v_clamp(v_div(v_sub(x, from), span)));
}

WHIM_TARGET static bool WHIM_KERNEL(calculate)(int op, const double *a, const double *b,
                                               const double *c, double *out, int count) {
  doubles unknown = tag_lanes(WHIM_TAG_NAN);
  switch (op) {
  case WHIM_OP_TRY:
    FOR_OPERANDS(
        v_select(tagged_between(x, WHIM_TAG_UNBOUND, WHIM_TAG_NAN), tag_lanes(WHIM_TAG_NIL), x));
  case WHIM_OP_NOT: FOR_OPERANDS(verdict(falsy(x), doubtful(x)));
  case WHIM_OP_AND: FOR_OPERANDS(v_select(v_or(falsy(x), doubtful(x)), x, y));
  case WHIM_OP_OR: FOR_OPERANDS(v_select(falsy(x), y, x));
  case WHIM_OP_EQUAL: FOR_OPERANDS(equal_lanes(x, y));
  case WHIM_OP_GAP:
    FOR_OPERANDS(v_nan_if(v_or(doubtful(x), doubtful(y)),
                          v_zero_if(v_or(v_is_nan(x), v_is_nan(y)), v_sub(x, y))));
  case WHIM_OP_LESS: FOR_OPERANDS(verdict(v_lt(x, y), v_or(v_is_nan(x), v_is_nan(y))));
  case WHIM_OP_AT_MOST: FOR_OPERANDS(verdict(v_le(x, y), v_or(v_is_nan(x), v_is_nan(y))));
  case WHIM_OP_TO_CELL: FOR_OPERANDS(v_select(v_is_nan(x), unknown, x));
  case WHIM_OP_TO_INPUT:
    FOR_OPERANDS(
        v_select(is_tag(x, WHIM_TAG_TRUE), v_splat(1), v_zero_if(is_tag(x, WHIM_TAG_FALSE), x)));
  case WHIM_OP_GUARD:
    FOR_OPERANDS(v_select(tagged_between(x, WHIM_TAG_OBJECT, WHIM_TAG_UNBOUND), y,
                          v_select(is_tag(x, WHIM_TAG_NAN), unknown, tag_lanes(WHIM_TAG_MISSING))));
  case WHIM_OP_NEGATE: FOR_OPERANDS(v_negate(x));
  case WHIM_OP_ABS: FOR_OPERANDS(v_abs(x));
  case WHIM_OP_SQRT: FOR_OPERANDS(v_sqrt(x));
  case WHIM_OP_FLOOR: FOR_OPERANDS(v_floor(x));
  case WHIM_OP_ADD: FOR_OPERANDS(v_add(x, y));
  case WHIM_OP_SUBTRACT: FOR_OPERANDS(v_sub(x, y));
  case WHIM_OP_MULTIPLY: FOR_OPERANDS(v_mul(x, y));
  case WHIM_OP_DIVIDE: FOR_OPERANDS(v_div(x, y));
  case WHIM_OP_MODULO: FOR_OPERANDS(v_sub(x, v_mul(v_floor(v_div(x, y)), y)));
  case WHIM_OP_MIN: FOR_OPERANDS(v_nan_if(v_is_nan(y), v_min(y, x)));
  case WHIM_OP_MAX: FOR_OPERANDS(v_nan_if(v_is_nan(y), v_max(y, x)));
  case WHIM_OP_SHARE:
    FOR_OPERANDS(v_zero_if(v_and(v_eq(x, v_splat(0)), v_eq(y, v_splat(0))), v_div(x, v_add(x, y))));
  case WHIM_OP_DISTANCE: FOR_OPERANDS(v_sqrt(v_add(v_add(v_mul(x, x), v_mul(y, y)), v_mul(z, z))));
  case WHIM_OP_SCALE: FOR_OPERANDS(scale_lanes(x, y, z));
  default: return calculate_singly(op, a, b, c, out, count);
  }
}

WHIM_TARGET static bool WHIM_KERNEL(are_numbers)(const double *values, int count) {
  double_mask others = v_splat_bits(0);
  for (int i = 0; i < count; i += WHIM_WIDEST_DOUBLES) {
    EACH_VECTOR(k, WHIM_WIDEST_DOUBLES) others = v_or(others, v_is_nan(v_load(values + i + k)));
  }
  return v_lane_bits(others) == 0;
}

WHIM_TARGET static void WHIM_KERNEL(respond)(const double *curve, const double *inputs, double from,
                                             double span, double *out, int count) {
  whim_scaling scaling = {inputs, from, span == 1 && from == 0 ? 0 : span};
  if (span == 0 && (whim_curve_kind)curve[WHIM_CURVE_KIND] == WHIM_CURVE_PIECEWISE) {
    EACH_VECTOR(i, count) v_store(out + i, v_load(inputs + i));
  } else if (scaling.span == 0) {
    EACH_VECTOR(i, count) v_store(out + i, v_clamp(v_load(inputs + i)));
  }
  curve_each(curve, scaling, out, count);
}

WHIM_TARGET static bool WHIM_KERNEL(open)(const double *threshold_ranks,
                                          const double *threshold_floors,
                                          const whim_decision *decision, double reach,
                                          double *floors, double *scores, int count) {
  doubles rank = v_splat(decision->most_rank);
  doubles least = v_splat(decision->min_score < DBL_MIN ? DBL_MIN : decision->min_score);
  double_mask out = v_splat_bits(-1);
  EACH_VECTOR(i, count) {
    doubles threshold_rank = v_load(threshold_ranks + i);
    doubles floor = v_select(v_eq(rank, threshold_rank), v_load(threshold_floors + i),
                             v_zero_unless(v_lt(rank, threshold_rank), v_splat(HUGE_VAL)));
    floor = v_max(floor, least);
    v_store(floors + i, floor);
    v_store(scores + i, v_splat(reach));
    out = v_and(out, v_lt(v_splat(reach), floor));
  }
  return v_lane_bits(v_not(out)) != 0;
}

WHIM_TARGET static bool WHIM_KERNEL(admit)(const whim_cell *conditions, const double *floors,
                                           double *scores, int count) {
  double_mask out = v_splat_bits(-1);
  EACH_VECTOR(i, count) {
    doubles condition = v_load(conditions + i), floor = v_load(floors + i);
    doubles score = v_load(scores + i);
    double_mask dropped = v_or(v_lt(score, floor), v_and_not(falsy(condition), v_is_nan(score)));
    v_store(scores + i, v_zero_if(dropped, v_nan_if(doubtful(condition), score)));
    out = v_and(out, dropped);
  }
  return v_lane_bits(v_not(out)) != 0;
}

WHIM_TARGET static bool WHIM_KERNEL(multiply)(const double *ys, double makeup, const double *floors,
                                              double *scores, int count) {
  double_mask out = v_splat_bits(-1);
  EACH_VECTOR(i, count) {
    doubles y = v_load(ys + i), floor = v_load(floors + i);
    doubles score = v_load(scores + i);
    score = v_zero_if(v_lt(score, floor), v_mul(score, WHIM_COMPENSATED(v_, y, makeup)));
    v_store(scores + i, score);
    out = v_and(out, v_lt(score, floor));
  }
  return v_lane_bits(v_not(out)) != 0;
}

WHIM_TARGET static int WHIM_KERNEL(running)(const double *floors, const double *scores,
                                            uint8_t *places, int count) {
  uint8_t *end = places;
  uint32_t firsts = 0; /* the same in each byte */
  for (int i = 0; i < count; i += 8) {
    unsigned below = 0;
    EACH_VECTOR(k, 8) {
      below |= v_lane_bits(v_lt(v_load(scores + i + k), v_load(floors + i + k))) << k;
    }
    end = list_clear_bits(end, below % 16, firsts);
    end = list_clear_bits(end, below / 16, firsts + 0x04040404U);
    firsts += 0x08080808U;
  }
  return (int)(end - places);
}

static const whim_block_kernels WHIM_KERNEL(block_kernels) = {
    .calculate = WHIM_KERNEL(calculate),
    .are_numbers = WHIM_KERNEL(are_numbers),
    .respond = WHIM_KERNEL(respond),
    .open = WHIM_KERNEL(open),
    .admit = WHIM_KERNEL(admit),
    .multiply = WHIM_KERNEL(multiply),
    .running = WHIM_KERNEL(running),
};
