/* The block executor's loops for one vector width. See block_kernels.c. */
#ifndef FOR_OPERANDS
#define tag_lanes WHIM_KERNEL(tag_lanes)
#define is_tag WHIM_KERNEL(is_tag)
#define tagged_between WHIM_KERNEL(tagged_between)
#define doubtful WHIM_KERNEL(doubtful)
#define falsy WHIM_KERNEL(falsy)
#define verdict WHIM_KERNEL(verdict)
#define equal_lanes WHIM_KERNEL(equal_lanes)
#define scale_lanes WHIM_KERNEL(scale_lanes)

/* Stores an expression of x, y and z. The compiler drops the loads that it does not use. */
#define FOR_OPERANDS(expression)                                                                   \
  EACH_VECTOR(i, count) {                                                                          \
    doubles x = load_doubles(a + i), y = load_doubles(b + i), z = load_doubles(c + i);             \
    (void)y, (void)z;                                                                              \
    store_doubles(out + i, expression);                                                            \
  }                                                                                                \
  return true
#endif

DOUBLES_FUNCTION doubles tag_lanes(whim_tag tag) {
  longs zero = {0};
  return as_doubles(zero + (int64_t)whim_bits_of(whim_tagged(tag)));
}

DOUBLES_FUNCTION longs is_tag(doubles x, whim_tag tag) {
  return HOLDS(as_longs(x) == as_longs(tag_lanes(tag)));
}

/* From the first tag up to the second. */
DOUBLES_FUNCTION longs tagged_between(doubles x, whim_tag first, whim_tag end) {
  return HOLDS(as_longs(x) >= as_longs(tag_lanes(first))) &
         HOLDS(as_longs(x) < as_longs(tag_lanes(end)));
}

DOUBLES_FUNCTION longs doubtful(doubles x) {
  return HOLDS(as_longs(x) >= as_longs(tag_lanes(WHIM_TAG_UNBOUND)));
}

DOUBLES_FUNCTION longs falsy(doubles x) {
  return is_tag(x, WHIM_TAG_NIL) | is_tag(x, WHIM_TAG_FALSE);
}

DOUBLES_FUNCTION doubles verdict(longs truth, longs doubt) {
  doubles boolean = either(truth, tag_lanes(WHIM_TAG_TRUE), tag_lanes(WHIM_TAG_FALSE));
  return either(doubt, tag_lanes(WHIM_TAG_NAN), boolean);
}

DOUBLES_FUNCTION doubles equal_lanes(doubles x, doubles y) {
  longs same = HOLDS(x == y) | HOLDS(as_longs(x) == as_longs(y)), doubt = doubtful(x) | doubtful(y);
  longs custom = tagged_between(x, WHIM_TAG_CUSTOM, WHIM_TAG_OWNER) |
                 tagged_between(y, WHIM_TAG_CUSTOM, WHIM_TAG_OWNER);
  return verdict(same, doubt | (custom & ~same));
}

DOUBLES_FUNCTION doubles scale_lanes(doubles x, doubles from, doubles to) {
  doubles span = to - from;
  longs sound = HOLDS(absolute(span) > 0) & HOLDS(absolute(span) <= DBL_MAX);
  return nan_if(nan_lanes(x) | ~sound, clamp_lanes((x - from) / span));
}

WHIM_TARGET static bool WHIM_KERNEL(calculate)(int op, const double *a, const double *b,
                                               const double *c, double *out, int count) {
  doubles unknown = tag_lanes(WHIM_TAG_NAN);
  switch (op) {
  case WHIM_OP_TRY:
    FOR_OPERANDS(
        either(tagged_between(x, WHIM_TAG_UNBOUND, WHIM_TAG_NAN), tag_lanes(WHIM_TAG_NIL), x));
  case WHIM_OP_NOT: FOR_OPERANDS(verdict(falsy(x), doubtful(x)));
  case WHIM_OP_AND: FOR_OPERANDS(either(falsy(x) | doubtful(x), x, y));
  case WHIM_OP_OR: FOR_OPERANDS(either(falsy(x), y, x));
  case WHIM_OP_EQUAL: FOR_OPERANDS(equal_lanes(x, y));
  case WHIM_OP_GAP:
    FOR_OPERANDS(
        nan_if(doubtful(x) | doubtful(y), zero_unless(~(nan_lanes(x) | nan_lanes(y)), x - y)));
  case WHIM_OP_LESS: FOR_OPERANDS(verdict(HOLDS(x < y), nan_lanes(x) | nan_lanes(y)));
  case WHIM_OP_AT_MOST: FOR_OPERANDS(verdict(HOLDS(x <= y), nan_lanes(x) | nan_lanes(y)));
  case WHIM_OP_TO_CELL: FOR_OPERANDS(either(nan_lanes(x), unknown, x));
  case WHIM_OP_TO_INPUT:
    FOR_OPERANDS(
        either(is_tag(x, WHIM_TAG_TRUE), all_of(1), zero_unless(~is_tag(x, WHIM_TAG_FALSE), x)));
  case WHIM_OP_GUARD:
    FOR_OPERANDS(either(tagged_between(x, WHIM_TAG_OBJECT, WHIM_TAG_UNBOUND), y,
                        either(is_tag(x, WHIM_TAG_NAN), unknown, tag_lanes(WHIM_TAG_MISSING))));
  case WHIM_OP_NEGATE: FOR_OPERANDS(-x);
  case WHIM_OP_ABS: FOR_OPERANDS(absolute(x));
  case WHIM_OP_SQRT: FOR_OPERANDS(square_root(x));
  case WHIM_OP_FLOOR: FOR_OPERANDS(floor_lanes(x));
  case WHIM_OP_ADD: FOR_OPERANDS(x + y);
  case WHIM_OP_SUBTRACT: FOR_OPERANDS(x - y);
  case WHIM_OP_MULTIPLY: FOR_OPERANDS(x * y);
  case WHIM_OP_DIVIDE: FOR_OPERANDS(x / y);
  case WHIM_OP_MODULO: FOR_OPERANDS(x - floor_lanes(x / y) * y);
  case WHIM_OP_MIN: FOR_OPERANDS(nan_if(nan_lanes(y), smaller(y, x)));
  case WHIM_OP_MAX: FOR_OPERANDS(nan_if(nan_lanes(y), larger(y, x)));
  case WHIM_OP_SHARE: FOR_OPERANDS(zero_unless(~(HOLDS(x == 0) & HOLDS(y == 0)), x / (x + y)));
  case WHIM_OP_DISTANCE: FOR_OPERANDS(square_root(x * x + y * y + z * z));
  case WHIM_OP_SCALE: FOR_OPERANDS(scale_lanes(x, y, z));
  default: return calculate_singly(op, a, b, c, out, count);
  }
}

WHIM_TARGET static void WHIM_KERNEL(respond)(const double *curve, const double *inputs, double from,
                                             double span, double *out, int count) {
  whim_scaling scaling = {inputs, from, span == 1 && from == 0 ? 0 : span};
  if (span == 0 && (whim_curve_kind)curve[WHIM_CURVE_KIND] == WHIM_CURVE_PIECEWISE) {
    EACH_VECTOR(i, count) store_doubles(out + i, load_doubles(inputs + i));
  } else if (scaling.span == 0) {
    EACH_VECTOR(i, count) store_doubles(out + i, clamp_lanes(load_doubles(inputs + i)));
  }
  curve_each(curve, scaling, out, count);
}

WHIM_TARGET static bool WHIM_KERNEL(open)(const double *threshold_ranks,
                                          const double *threshold_floors,
                                          const whim_decision *decision, double reach,
                                          double *floors, double *scores, int count) {
  doubles rank = all_of(decision->most_rank);
  doubles least = all_of(decision->min_score < DBL_MIN ? DBL_MIN : decision->min_score);
  longs out = ~(longs){0};
  EACH_VECTOR(i, count) {
    doubles threshold_rank = load_doubles(threshold_ranks + i);
    doubles floor = either(HOLDS(rank == threshold_rank), load_doubles(threshold_floors + i),
                           zero_unless(HOLDS(rank < threshold_rank), all_of(HUGE_VAL)));
    floor = larger(floor, least);
    store_doubles(floors + i, floor);
    store_doubles(scores + i, all_of(reach));
    out &= HOLDS(reach < floor);
  }
  return lane_bits(~out) != 0;
}

WHIM_TARGET static bool WHIM_KERNEL(admit)(const whim_cell *conditions, const double *floors,
                                           double *scores, int count) {
  longs out = ~(longs){0};
  EACH_VECTOR(i, count) {
    doubles condition = load_doubles(conditions + i), floor = load_doubles(floors + i);
    doubles score = load_doubles(scores + i);
    longs dropped = HOLDS(score < floor) | (falsy(condition) & ~nan_lanes(score));
    store_doubles(scores + i, zero_unless(~dropped, nan_if(doubtful(condition), score)));
    out &= dropped;
  }
  return lane_bits(~out) != 0;
}

WHIM_TARGET static bool WHIM_KERNEL(multiply)(const double *ys, double makeup, const double *floors,
                                              double *scores, int count) {
  longs out = ~(longs){0};
  EACH_VECTOR(i, count) {
    doubles y = load_doubles(ys + i), floor = load_doubles(floors + i);
    doubles score = load_doubles(scores + i);
    score = zero_unless(~HOLDS(score < floor), score * WHIM_COMPENSATED(y, makeup));
    store_doubles(scores + i, score);
    out &= HOLDS(score < floor);
  }
  return lane_bits(~out) != 0;
}

WHIM_TARGET static int WHIM_KERNEL(running)(const double *floors, const double *scores,
                                            uint8_t *places, int count) {
  uint8_t *end = places;
  uint32_t firsts = 0; /* the same in each byte */
  for (int i = 0; i < count; i += 8) {
    unsigned below = 0;
    EACH_VECTOR(k, 8) {
      below |= lane_bits(HOLDS(load_doubles(scores + i + k) < load_doubles(floors + i + k))) << k;
    }
    end = list_clear_bits(end, below % 16, firsts);
    end = list_clear_bits(end, below / 16, firsts + 0x04040404U);
    firsts += 0x08080808U;
  }
  return (int)(end - places);
}

static const whim_block_kernels WHIM_KERNEL(block_kernels) = {
    .calculate = WHIM_KERNEL(calculate),
    .respond = WHIM_KERNEL(respond),
    .open = WHIM_KERNEL(open),
    .admit = WHIM_KERNEL(admit),
    .multiply = WHIM_KERNEL(multiply),
    .running = WHIM_KERNEL(running),
};
