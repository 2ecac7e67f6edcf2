/* Inside this file NaN means "unknown": whim_evaluate is then asked, and finds out why. */
#include "batch.h"

#include "curve.h"
#include "elementary.h"

/* Each level holds a few blocks on the C stack. */
enum { MAX_BATCH_DEPTH = 12 };

static void numbers(whim_evaluator *e, int32_t node, const int32_t *targets, int count,
                    double *out);

WHIM_INLINE double number_in(whim_value value) {
  return value.type == WHIM_NUMBER ? value.as.number : NAN;
}

static void arithmetic(whim_evaluator *e, const whim_node *node, const int32_t *targets, int count,
                       double *out) {
  double right[WHIM_BLOCK];
  numbers(e, node->operands[0], targets, count, out);
  numbers(e, node->operands[1], targets, count, right);
  switch (node->op) {
  case WHIM_OP_ADD:
    for (int i = 0; i < count; i++) out[i] += right[i];
    break;
  case WHIM_OP_SUBTRACT:
    for (int i = 0; i < count; i++) out[i] -= right[i];
    break;
  case WHIM_OP_MULTIPLY:
    for (int i = 0; i < count; i++) out[i] *= right[i];
    break;
  case WHIM_OP_DIVIDE:
    for (int i = 0; i < count; i++) out[i] /= right[i];
    break;
  default:
    for (int i = 0; i < count; i++) out[i] = out[i] * out[i] + right[i] * right[i];
    numbers(e, node->operands[2], targets, count, right);
    for (int i = 0; i < count; i++) out[i] = sqrt(out[i] + right[i] * right[i]);
  }
}

/* Returns false if the range varies or is faulty. */
static bool respond(whim_evaluator *e, const whim_node *node, const int32_t *targets, int count,
                    double *out) {
  double inputs[WHIM_BLOCK], from = 0, span = 1;
  if (node->operands[1]) {
    if (e->nodes[node->operands[1]].list || e->nodes[node->operands[2]].list) return false;
    from = number_in(whim_evaluate(e, node->operands[1], 0));
    span = number_in(whim_evaluate(e, node->operands[2], 0)) - from;
    if (!(fabs(span) > 0 && fabs(span) <= DBL_MAX)) return false;
  }
  numbers(e, node->operands[0], targets, count, inputs);
  for (int i = 0; i < count; i++) {
    out[i] = node->operands[1] ? whim_clamp_unit((inputs[i] - from) / span) : inputs[i];
  }
  whim_curve_map(e->plan->numbers + node->data, out, (size_t)count);
  for (int i = 0; i < count; i++) {
    if (WHIM_UNLIKELY(isnan(inputs[i]))) out[i] = NAN;
  }
  return true;
}

/* Returns false if the node has no way of its own to do a block. */
static bool compute_together(whim_evaluator *e, const whim_node *node, const int32_t *targets,
                             int count, double *out) {
  int32_t first = node->operands[0];
  if (node->depth > MAX_BATCH_DEPTH) return false;
  switch (node->op) {
  case WHIM_OP_FIELD:
    if (first != node->list) return false;
    e->host->calls->numbers(e->host, e->values[first].as.column, targets, count, node->data, out);
    return true;
  case WHIM_OP_GAP:
    if (e->nodes[first].list || whim_evaluate(e, first, 0).type != WHIM_NIL) return false;
    for (int i = 0; i < count; i++) out[i] = 0;
    return true;
  case WHIM_OP_ADD:
  case WHIM_OP_SUBTRACT:
  case WHIM_OP_MULTIPLY:
  case WHIM_OP_DIVIDE:
  case WHIM_OP_DISTANCE: arithmetic(e, node, targets, count, out); return true;
  case WHIM_OP_RESPONSE: return respond(e, node, targets, count, out);
  default: return false;
  }
}

static void compute(whim_evaluator *e, int32_t node, const int32_t *targets, int count,
                    double *out) {
  if (compute_together(e, &e->nodes[node], targets, count, out)) return;
  for (int i = 0; i < count; i++) out[i] = number_in(whim_compute(e, node, targets[i]));
}

static void recall(whim_evaluator *e, int32_t node, const int32_t *targets, int count,
                   double *out) {
  whim_value *column = whim_column(e, node);
  int32_t missing[WHIM_BLOCK];
  int missing_count = 0;
  for (int i = 0; i < count; i++) {
    missing[missing_count] = targets[i];
    missing_count += column[targets[i]].type == WHIM_UNSET;
  }
  if (missing_count > 0) compute(e, node, missing, missing_count, out);
  for (int i = 0; i < missing_count; i++) {
    if (!isnan(out[i])) column[missing[i]] = whim_number(out[i]);
  }
  if (missing_count == count) return;
  for (int i = 0; i < count; i++) out[i] = number_in(column[targets[i]]);
}

static void numbers(whim_evaluator *e, int32_t node, const int32_t *targets, int count,
                    double *out) {
  if (!e->nodes[node].list) {
    double same = number_in(whim_evaluate(e, node, 0));
    for (int i = 0; i < count; i++) out[i] = same;
  } else if (e->nodes[node].uses > 1) {
    recall(e, node, targets, count, out);
  } else {
    compute(e, node, targets, count, out);
  }
}

void whim_batch_responses(whim_evaluator *e, int32_t node, const int32_t *targets, int count,
                          double *out) {
  numbers(e, node, targets, count, out);
  for (int i = 0; i < count; i++) {
    if (WHIM_UNLIKELY(isnan(out[i]))) out[i] = number_in(whim_evaluate(e, node, targets[i]));
  }
}
