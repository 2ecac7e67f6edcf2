#include "trace.h"

enum { COOLDOWN = -2 };

#define PUT(s, ...)                                                                                \
  whim_append((s)->e.host, (s)->trace, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}))

/* Returns the place of the first. */
static double put_values(whim_scorer *s, whim_buffer *values, const whim_value *items,
                         int32_t count) {
  size_t before = values->size / sizeof *items;
  whim_append(s->e.host, values, items, (size_t)count * sizeof *items);
  return (double)before + 1;
}

static void put_responses(whim_scorer *s, const whim_decision *decision, int32_t target) {
  whim_evaluator *e = &s->e;
  for (int32_t i = decision->first[WHIM_RANKS]; i < decision->first[WHIM_SECTIONS]; i++) {
    const whim_node *node = &e->nodes[e->plan->terms[i].node];
    whim_value y = whim_evaluate(e, e->plan->terms[i].node, target);
    double input = whim_evaluate_input(e, node->operands[0], target).as.number;
    PUT(s, input, whim_evaluate_x(e, node, target).as.number,
        y.type == WHIM_NUMBER ? y.as.number : NAN);
  }
}

static void put_option(whim_scorer *s, whim_buffer *values, const whim_decision *decision,
                       int32_t target, int32_t veto) {
  if (veto == WHIM_NONE) veto = whim_find_filter(s, decision, target);
  if (veto != WHIM_NONE) {
    PUT(s, 0, s->fault_count, veto + 1);
    return;
  }
  whim_option option = whim_score_option(s, decision, target, WHIM_NO_THRESHOLD);
  double id = 0;
  if (whim_has_terms(decision, WHIM_ID)) {
    whim_value key = whim_target_key(s, decision, target);
    if (key.type != WHIM_FAULT) id = put_values(s, values, &key, 1);
  }
  PUT(s, 0, s->fault_count, 0, id, option.score, option.rank);
  for (int key = WHIM_KEY_WEIGHT; key <= WHIM_KEY_RANK; key++) {
    if (!decision->inputs[key]) continue;
    int32_t node = s->e.plan->terms[whim_input_term(decision, (whim_key)key)].node;
    whim_value value = whim_evaluate(&s->e, node, target);
    PUT(s, value.type == WHIM_NUMBER ? value.as.number : NAN);
  }
  put_responses(s, decision, target);
}

/* `lists` has, for each node of the loadout that is a list, its place in `values` once it is there.
 */
static void put_decision(whim_scorer *s, whim_buffer *values, double *lists, int32_t index) {
  const whim_agent *agent = &s->e.agent;
  const whim_decision *decision = whim_enter_decision(&s->e, index);
  bool ready = whim_is_ready(&s->e, decision, index);
  /* A cooldown does not end the current option, even if a reload has made it longer. */
  int32_t current = index == agent->current ? s->e.current_target : WHIM_NONE;
  int32_t veto = ready || current != WHIM_NONE ? whim_find_gate(s, decision) : COOLDOWN;
  int32_t count = veto == WHIM_NONE ? whim_count_options(s, decision) : 0;
  double *first = &lists[agent->loadout->parts[s->e.host->part].first_node + decision->list];
  if (decision->list && count > 0 && *first == 0) {
    *first = put_values(s, values, s->e.values[decision->list].as.column, count);
  }
  PUT(s, agent->ended[index], whim_term_number(&s->e, decision->first[WHIM_RANKS]) + 1, *first,
      count);
  if (whim_has_times(decision)) PUT(s, whim_lengths_of(agent)[index]);
  if (count == 0) PUT(s, 0, s->fault_count, veto + 1);
  for (int32_t target = 0; target < count; target++) {
    put_option(s, values, decision, target, ready || target == current ? WHIM_NONE : COOLDOWN);
  }
}

whim_trace whim_trace_think(whim_scorer *s, const whim_scores *scores, const whim_choice *choice) {
  const whim_agent *agent = &s->e.agent;
  const whim_row *row = agent->row;
  whim_trace trace = {{NULL, 0, 0}, {NULL, 0, 0}, NULL};
  trace.held = row->forced ? "force" : scores->committed && !choice->changed ? "commit" : NULL;
  s->trace = &trace.numbers;
  s->fault_count = 0;
  double momentum = agent->current == WHIM_NONE ? 0 : whim_current_momentum(&s->e);
  PUT(s, s->e.now, agent->current + 1, s->e.current_target + 1, momentum, row->started,
      row->start_rank, row->running ? row->start_share : -1, choice->decision + 1,
      choice->option.target + 1);
  size_t bytes = ((size_t)agent->loadout->node_count + 1) * sizeof(double);
  double *lists = memset(whim_take(s->e.host, bytes), 0, bytes);
  for (int32_t i = 0; i < agent->loadout->decision_count; i++) {
    put_decision(s, &trace.values, lists, i);
  }
  s->trace = NULL;
  return trace;
}
