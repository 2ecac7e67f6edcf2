#include "record.h"

enum { COOLDOWN = -2 };

#define RECORD(e, fields)                                                                          \
  (e)->host->calls->record((e)->host, fields, (int)(sizeof(fields) / sizeof((fields)[0])))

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
                         whim_number(term + 1),
                         whim_number(e->nodes[culprit].list ? target + 1 : 0),
                         whim_number(fault.as.fault.problem),
                         whim_number(culprit),
                         found,
                         owner};
  RECORD(e, fields);
}

static void record_terms(whim_evaluator *e, const whim_decision *decision, int32_t target) {
  for (int32_t i = decision->first[WHIM_RULES]; i < decision->first[WHIM_SECTIONS]; i++) {
    int32_t node = e->plan->terms[i].node;
    whim_value result = whim_evaluate(e, node, target);
    if (!whim_is_true(result)) continue;
    if (i < decision->first[WHIM_RANKS]) {
      whim_value fields[] = {whim_number(WHIM_RECORD_RULE), whim_number(i + 1)};
      RECORD(e, fields);
    } else {
      whim_value fields[] = {whim_number(WHIM_RECORD_RESPONSE), whim_number(i + 1),
                             whim_evaluate_input(e, e->nodes[node].operands[0], target),
                             whim_evaluate_x(e, &e->nodes[node], target), result};
      RECORD(e, fields);
    }
  }
}

/* `target` is WHIM_NONE for a decision that never got as far as having options. */
static void record_option(whim_scorer *s, int32_t index, int32_t target, int32_t veto) {
  whim_evaluator *e = &s->e;
  const whim_decision *decision = &e->plan->decisions[index];
  const whim_bar no_bar = {-HUGE_VAL, 0};
  whim_option option = {0, decision->rank, target};
  whim_value value = whim_plain(WHIM_NIL), key = value;
  s->priority = whim_slots(e->row)[index].priority;
  s->momentum = 0;
  if (target != WHIM_NONE) {
    value = whim_evaluate(e, decision->list, target);
    if (veto == WHIM_NONE) veto = whim_find_veto(s, decision, WHIM_FILTERS, target);
  }
  if (target != WHIM_NONE && veto == WHIM_NONE) {
    key = whim_target_key(s, decision, target);
    option = whim_score_option(s, index, target, no_bar);
    record_terms(e, decision, target);
  }
  whim_value fields[] = {whim_number(WHIM_RECORD_OPTION),
                         whim_number(index + 1),
                         whim_number(decision->list ? target + 1 : 0),
                         value,
                         key,
                         whim_number(veto + 1),
                         whim_number(option.score),
                         whim_number(option.rank),
                         whim_number(s->priority),
                         whim_number(s->momentum),
                         whim_boolean(index == e->row->current && target == e->current_target)};
  RECORD(e, fields);
}

void whim_record_options(whim_scorer *s) {
  const whim_row *row = s->e.row;
  s->thorough = true;
  for (int32_t i = 0; i < s->e.plan->decision_count; i++) {
    const whim_decision *decision = &s->e.plan->decisions[i];
    bool ready = whim_has_passed(whim_slots(row)[i].ended, decision->cooldown, s->e.now);
    /* A cooldown does not end the current option, even if a reload has made it longer. */
    int32_t held = i == row->current ? s->e.current_target : WHIM_NONE;
    int32_t veto =
        ready || held != WHIM_NONE ? whim_find_veto(s, decision, WHIM_GATES, 0) : COOLDOWN;
    int32_t count = veto == WHIM_NONE ? whim_count_options(s, decision) : 0;
    if (count == 0) record_option(s, i, WHIM_NONE, veto);
    for (int32_t target = 0; target < count; target++) {
      record_option(s, i, target, ready || target == held ? WHIM_NONE : COOLDOWN);
    }
  }
}
