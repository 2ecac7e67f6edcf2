#include "record.h"

static bool is_nan(whim_value value) {
  return value.type == WHIM_NUMBER && isnan(value.as.number);
}

/* Follows a NaN down through arithmetic to where it began. */
static int32_t source_of_nan(whim_evaluator *e, int32_t node, int32_t target) {
  for (int i = 0; i < WHIM_OPERANDS && whim_operation_of(e->nodes[node].op).is_arithmetic; i++) {
    if (is_nan(whim_evaluate(e, e->nodes[node].operands[i], target))) {
      node = e->nodes[node].operands[i];
      i = -1;
    }
  }
  return node;
}

void whim_record_fault(whim_evaluator *e, int32_t term, int32_t target, whim_value fault) {
  int32_t culprit = fault.as.fault.culprit;
  whim_value found = fault, owner = whim_plain(WHIM_NIL);
  found.type = WHIM_OBJECT;
  if (fault.as.fault.problem < WHIM_RAISED) {
    culprit = source_of_nan(e, culprit, target);
    found = whim_evaluate(e, culprit, target);
    if (e->nodes[culprit].op == WHIM_OP_FIELD) {
      owner = whim_evaluate(e, e->nodes[culprit].operands[0], target);
    }
  }
  whim_value fields[] = {whim_number(WHIM_RECORD_FAULT),
                         whim_number(term == WHIM_NONE ? 0 : whim_term_number(e, term) + 1),
                         whim_number(e->nodes[culprit].list ? target + 1 : 0),
                         whim_number(fault.as.fault.problem),
                         whim_number(culprit),
                         found,
                         owner};
  WHIM_RECORD(e, fields);
}
