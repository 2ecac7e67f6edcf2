#include "trace.h"

#include "record.h"

enum { COOLDOWN = -2 };

static void record_terms(whim_evaluator *e, const whim_decision *decision, int32_t target) {
  for (int32_t i = decision->first[WHIM_RANKS]; i < decision->first[WHIM_SECTIONS]; i++) {
    int32_t node = e->plan->terms[i].node;
    whim_value result = whim_evaluate(e, node, target);
    if (!whim_is_true(result)) continue;
    whim_value fields[] = {whim_number(WHIM_RECORD_RESPONSE),
                           whim_number(whim_term_number(e, i) + 1),
                           whim_evaluate_input(e, e->nodes[node].operands[0], target),
                           whim_evaluate_x(e, &e->nodes[node], target), result};
    WHIM_RECORD(e, fields);
  }
}

/* `target` is WHIM_NONE for a decision that never got as far as having options. */
static void record_option(whim_scorer *s, const whim_decision *decision, int32_t target,
                          int32_t veto) {
  whim_evaluator *e = &s->e;
  const whim_threshold no_threshold = {-HUGE_VAL, 0};
  whim_option option = {0, decision->rank, target};
  whim_value value = whim_plain(WHIM_NIL), key = value;
  s->momentum = 0;
  if (target != WHIM_NONE) {
    value = whim_evaluate(e, decision->list, target);
    if (veto == WHIM_NONE) veto = whim_find_filter(s, decision, target);
  }
  if (target != WHIM_NONE && veto == WHIM_NONE) {
    key = whim_target_key(s, decision, target);
    option = whim_score_option(s, decision, target, no_threshold);
    record_terms(e, decision, target);
  }
  whim_value fields[] = {
      whim_number(WHIM_RECORD_OPTION),
      whim_number(e->decision + 1),
      whim_number(decision->list ? target + 1 : 0),
      value,
      key,
      whim_number(veto + 1),
      whim_number(option.score),
      whim_number(option.rank),
      whim_number(s->momentum),
      whim_boolean(e->decision == e->agent.current && target == e->current_target)};
  WHIM_RECORD(e, fields);
}

void whim_record_options(whim_scorer *s) {
  const whim_agent *agent = &s->e.agent;
  s->thorough = true;
  for (int32_t i = 0; i < agent->loadout->decision_count; i++) {
    const whim_decision *decision = whim_enter_decision(&s->e, i);
    bool ready = whim_has_passed(agent->ended[i], decision->cooldown, s->e.now);
    /* A cooldown does not end the current option, even if a reload has made it longer. */
    int32_t held = i == agent->current ? s->e.current_target : WHIM_NONE;
    int32_t veto = ready || held != WHIM_NONE ? whim_find_gate(s, decision) : COOLDOWN;
    int32_t count = veto == WHIM_NONE ? whim_count_options(s, decision) : 0;
    if (count == 0) record_option(s, decision, WHIM_NONE, veto);
    for (int32_t target = 0; target < count; target++) {
      record_option(s, decision, target, ready || target == held ? WHIM_NONE : COOLDOWN);
    }
  }
}
