/*
 * The part of target_lanes.c that is compiled for each vector width. Arrays hold WHIM_TARGET_LANES
 * numbers, of which only the lanes asked for mean anything.
 */
#define EACH_TARGET_VECTOR(i) EACH_VECTOR(i, WHIM_TARGET_LANES)

WHIM_TARGET static void WHIM_KERNEL(compute)(whim_evaluator *e, int32_t node, int32_t first,
                                             unsigned lanes, double *out);

LANE_FUNCTION void WHIM_KERNEL(fill)(double *out, double value) {
  EACH_TARGET_VECTOR(i) v_store(out + i, v_splat(value));
}

/* Returns the node's values: either `spare`, or those that are kept. */
LANE_FUNCTION const double *WHIM_KERNEL(values)(whim_evaluator *e, int32_t node, int32_t first,
                                                unsigned lanes, double *spare) {
  if (!e->nodes[node].list) {
    WHIM_KERNEL(fill)(spare, number_in(whim_evaluate(e, node, 0)));
    return spare;
  }
  if (e->nodes[node].uses < 2) {
    WHIM_KERNEL(compute)(e, node, first, lanes, spare);
    return spare;
  }
  if (!e->kept_lanes[node]) make_room(e, node);
  whim_kept_lanes *kept = e->kept_lanes[node] + (uint32_t)first / WHIM_TARGET_LANES;
  unsigned missing = lanes & ~kept->known;
  if (!missing) return kept->values;
  WHIM_KERNEL(compute)(e, node, first, missing, kept->known ? spare : kept->values);
  for (unsigned rest = kept->known ? missing : 0; rest; rest &= rest - 1) {
    kept->values[whim_lowest_bit(rest)] = spare[whim_lowest_bit(rest)];
  }
  kept->known |= missing;
  return kept->values;
}

LANE_FUNCTION void WHIM_KERNEL(arithmetic)(whim_evaluator *e, const whim_node *node, int32_t first,
                                           unsigned lanes, double *out) {
  double spare[WHIM_TARGET_LANES];
  const double *left = WHIM_KERNEL(values)(e, node->operands[0], first, lanes, out);
  const double *right = WHIM_KERNEL(values)(e, node->operands[1], first, lanes, spare);
  EACH_TARGET_VECTOR(i) {
    doubles a = v_load(left + i), b = v_load(right + i);
    switch (node->op) {
    case WHIM_OP_ADD: v_store(out + i, v_add(a, b)); break;
    case WHIM_OP_SUBTRACT: v_store(out + i, v_sub(a, b)); break;
    case WHIM_OP_MULTIPLY: v_store(out + i, v_mul(a, b)); break;
    case WHIM_OP_DIVIDE: v_store(out + i, v_div(a, b)); break;
    default: v_store(out + i, v_add(v_mul(a, a), v_mul(b, b)));
    }
  }
  if (node->op != WHIM_OP_DISTANCE) return;
  const double *rises = WHIM_KERNEL(values)(e, node->operands[2], first, lanes, spare);
  EACH_TARGET_VECTOR(i) {
    doubles rise = v_load(rises + i);
    v_store(out + i, v_sqrt(v_add(v_load(out + i), v_mul(rise, rise))));
  }
}

/* Returns false if the range varies or is faulty. */
LANE_FUNCTION bool WHIM_KERNEL(respond_to_targets)(whim_evaluator *e, const whim_node *node,
                                                   int32_t first, unsigned lanes, double *out) {
  double spare[WHIM_TARGET_LANES], from = 0, span = 1;
  if (node->operands[1]) {
    if (e->nodes[node->operands[1]].list || e->nodes[node->operands[2]].list) return false;
    from = number_in(whim_evaluate(e, node->operands[1], 0));
    span = number_in(whim_evaluate(e, node->operands[2], 0)) - from;
    if (!is_span(span)) return false;
  } else if (e->plan->numbers[node->data + WHIM_CURVE_KIND] != WHIM_CURVE_PIECEWISE) {
    return false;
  }
  const double *inputs = WHIM_KERNEL(values)(e, node->operands[0], first, lanes, spare);
  EACH_TARGET_VECTOR(i) {
    doubles input = v_load(inputs + i);
    v_store(out + i,
            node->operands[1] ? v_clamp(v_div(v_sub(input, v_splat(from)), v_splat(span))) : input);
  }
  whim_scaling scaled = {inputs, 0, 0};
  curve_each(e->plan->numbers + node->data, scaled, out, WHIM_TARGET_LANES);
  return true;
}

WHIM_TARGET static void WHIM_KERNEL(compute)(whim_evaluator *e, int32_t node, int32_t first,
                                             unsigned lanes, double *out) {
  const whim_node *definition = &e->nodes[node];
  int32_t operand = definition->operands[0];
  WHIM_KERNEL(fill)(out, 0);
  switch (definition->depth > MAX_VECTOR_DEPTH ? WHIM_OPS : definition->op) {
  case WHIM_OP_FIELD:
    if (operand != definition->list) break;
    e->host->calls->numbers(e->host, e->values[operand].as.column + first, lanes, definition->data,
                            out);
    return;
  case WHIM_OP_GAP:
    if (e->nodes[operand].list || whim_evaluate(e, operand, 0).type != WHIM_NIL) break;
    return;
  case WHIM_OP_ADD:
  case WHIM_OP_SUBTRACT:
  case WHIM_OP_MULTIPLY:
  case WHIM_OP_DIVIDE:
  case WHIM_OP_DISTANCE: WHIM_KERNEL(arithmetic)(e, definition, first, lanes, out); return;
  case WHIM_OP_RESPONSE:
    if (WHIM_KERNEL(respond_to_targets)(e, definition, first, lanes, out)) return;
    break;
  default: break;
  }
  one_by_one(e, node, first, lanes, out);
}

WHIM_TARGET static unsigned WHIM_KERNEL(multiply_targets)(whim_evaluator *e,
                                                          whim_target_lanes *targets,
                                                          int32_t response, double makeup,
                                                          double floor) {
  double spare[WHIM_TARGET_LANES];
  const double *factors = WHIM_KERNEL(values)(e, response, targets->first, targets->live, spare);
  unsigned unknown = 0, faulty = 0, reaching = 0;
  EACH_TARGET_VECTOR(i) unknown |= v_lane_bits(v_is_nan(v_load(factors + i))) << i;
  if (WHIM_UNLIKELY(unknown & targets->live)) {
    factors = memmove(spare, factors, sizeof spare);
    one_by_one(e, response, targets->first, unknown & targets->live, spare);
    EACH_TARGET_VECTOR(i) faulty |= v_lane_bits(v_is_nan(v_load(factors + i))) << i;
    faulty &= targets->live;
  }
  EACH_TARGET_VECTOR(i) {
    doubles y = v_load(factors + i);
    doubles bound = v_mul(v_load(targets->bounds + i), WHIM_COMPENSATED(v_, y, makeup));
    v_store(targets->bounds + i, bound);
    reaching |= v_lane_bits(v_ge(bound, v_splat(floor))) << i;
  }
  targets->live &= reaching;
  return faulty;
}
