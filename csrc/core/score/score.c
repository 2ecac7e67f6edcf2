#include "score.h"

#include "target_lanes.h"

#include <float.h>

static const whim_option NO_OPTION = {0, 0, 0}, LOST_TARGET = {0, 0, WHIM_NONE};

static WHIM_NOINLINE void report(whim_scorer *s, int32_t term, int32_t target, whim_value fault) {
  /* A field that every target lacks is one mistake. */
  int32_t number = whim_term_number(&s->e, term);
  if (s->trace || (number != s->last_faulty_term && s->fault_count < WHIM_MAX_FAULTS)) {
    whim_record_fault(&s->e, term, target, fault);
    s->fault_count++;
  }
  s->last_faulty_term = number;
}

WHIM_INLINE whim_value evaluate_term(whim_scorer *s, int32_t term, int32_t target) {
  whim_value value = whim_evaluate(&s->e, s->e.plan->terms[term].node, target);
  if (WHIM_UNLIKELY(value.type == WHIM_FAULT)) report(s, term, target, value);
  return value;
}

/* A consideration's y, or NaN after a fault. */
WHIM_INLINE double response_of(whim_scorer *s, int32_t term, int32_t target) {
  int32_t node = s->e.plan->terms[term].node;
  if (s->e.values[node].type == WHIM_NUMBER) return s->e.values[node].as.number;
  double y = whim_respond(&s->e, node, target);
  if (WHIM_UNLIKELY(isnan(y))) evaluate_term(s, term, target);
  return y;
}

/* The value of a key that is an input, or NaN after a fault. */
static WHIM_NOINLINE double read_input(whim_scorer *s, const whim_decision *decision, whim_key key,
                                       int32_t target) {
  int32_t term = whim_input_term(decision, key);
  whim_value value = evaluate_term(s, term, target);
  if (value.type == WHIM_NUMBER && suits_key(key, value.as.number)) return value.as.number;
  if (key == WHIM_KEY_COMMIT && (value.type == WHIM_TRUE || value.type == WHIM_FALSE)) {
    return value.type == WHIM_TRUE ? HUGE_VAL : 0;
  }
  whim_problem problem = key == WHIM_KEY_WEIGHT ? WHIM_NEEDS_WEIGHT
                         : key == WHIM_KEY_RANK ? WHIM_NEEDS_RANK
                                                : WHIM_NEEDS_TIME;
  if (value.type != WHIM_FAULT) {
    report(s, term, target, whim_fault(problem, s->e.plan->terms[term].node));
  }
  return NAN;
}

/* NaN unless it is an input, and 0 after a fault. */
static double read_time(whim_scorer *s, int32_t index, whim_key key, int32_t target) {
  if (index == WHIM_NONE || !s->e.agent.loadout->entries[index].decision->inputs[key]) return NAN;
  double length = read_input(s, whim_enter_decision(&s->e, index), key, target);
  return length > 0 ? length : 0;
}

whim_times whim_read_times(whim_scorer *s, const whim_choice *choice) {
  int32_t left = s->e.agent.current == choice->decision ? WHIM_NONE : s->e.agent.current;
  whim_times times;
  times.cooldown = read_time(s, left, WHIM_KEY_COOLDOWN, 0);
  times.commit = read_time(s, choice->decision, WHIM_KEY_COMMIT, choice->option.target);
  return times;
}

static WHIM_NOINLINE void read_unread_cooldowns(whim_scorer *s) {
  const whim_agent *agent = &s->e.agent;
  double *lengths = whim_lengths_of(agent);
  for (int32_t i = 0; i < agent->loadout->decision_count; i++) {
    if (i == agent->current || agent->ended[i] == WHIM_NEVER || !isnan(lengths[i])) continue;
    lengths[i] = read_time(s, i, WHIM_KEY_COOLDOWN, 0);
  }
}

/* For a current option that has a score. */
WHIM_INLINE bool is_committed(whim_scorer *s, const whim_decision *decision) {
  const whim_agent *agent = &s->e.agent;
  if (whim_has_passed(agent->row->started, decision->commit, s->e.now)) return false;
  if (!decision->inputs[WHIM_KEY_COMMIT]) return true;
  double *length = &whim_lengths_of(agent)[agent->current];
  if (isnan(*length)) *length = read_time(s, agent->current, WHIM_KEY_COMMIT, s->e.current_target);
  return !whim_has_passed(agent->row->started, *length, s->e.now);
}

WHIM_INLINE int32_t find_veto(whim_scorer *s, const whim_decision *decision, whim_section first,
                              whim_section last, int32_t target) {
  for (int32_t i = decision->first[first]; i < decision->first[last + 1]; i++) {
    if (!whim_is_true(evaluate_term(s, i, target))) return whim_term_number(&s->e, i);
  }
  return WHIM_NONE;
}

WHIM_INLINE int32_t number_of(const whim_scorer *s, const whim_condition *condition) {
  return s->e.agent.loadout->parts[condition->part].first_term + condition->term;
}

/* A condition may be in another plan, which then borrows the decision's targets. */
static bool holds(whim_scorer *s, const whim_decision *decision, const whim_condition *condition,
                  int32_t target) {
  whim_evaluator *e = &s->e;
  int32_t home = e->host->part;
  int32_t node = e->agent.loadout->parts[condition->part].plan->terms[condition->term].node;
  whim_value targets = e->values[decision->list];
  if (condition->part != home) {
    const whim_value *known = e->progress ? e->progress[condition->part].values : NULL;
    if (known && known[node].type > WHIM_FAULT) return whim_is_true(known[node]);
    whim_enter_part(e, condition->part);
  }
  int32_t list = e->nodes[node].list;
  bool has_target = decision->list && target < targets.ref;
  if (list && has_target && !e->values[list].as.column) e->values[list] = targets;
  bool is_sound = !list || (has_target && e->values[list].as.column == targets.as.column);
  bool result = is_sound && whim_is_true(evaluate_term(s, condition->term, target));
  if (condition->part != home) whim_enter_part(e, home);
  return result;
}

static WHIM_NOINLINE int32_t find_foreign_gate(whim_scorer *s, const whim_decision *decision) {
  WHIM_EACH_CONDITION(each, s->e.agent.loadout, s->e.decision) {
    if (each->multiplier < 0 && !holds(s, decision, each, 0)) return number_of(s, each);
  }
  return WHIM_NONE;
}

WHIM_INLINE int32_t find_gate(whim_scorer *s, const whim_decision *decision) {
  bool has_conditions = whim_has_conditions(s->e.agent.loadout, s->e.decision);
  int32_t gate = WHIM_UNLIKELY(has_conditions) ? find_foreign_gate(s, decision) : WHIM_NONE;
  return gate != WHIM_NONE ? gate : find_veto(s, decision, WHIM_GATES, WHIM_GATES, 0);
}

int32_t whim_find_gate(whim_scorer *s, const whim_decision *decision) {
  return find_gate(s, decision);
}

int32_t whim_find_filter(whim_scorer *s, const whim_decision *decision, int32_t target) {
  bool current = s->e.decision == s->e.agent.current && target == s->e.current_target;
  return find_veto(s, decision, WHIM_FILTERS, current ? WHIM_FILTERS : WHIM_STARTS, target);
}

int32_t whim_count_options(whim_scorer *s, const whim_decision *decision) {
  if (!decision->list) return 1;
  if (!s->e.values[decision->list].as.column || s->trace) {
    whim_value outcome = whim_load_targets(&s->e, decision->list);
    if (outcome.type == WHIM_FAULT) report(s, decision->first[WHIM_TARGETS], 0, outcome);
  }
  return whim_target_count(&s->e, decision->list);
}

whim_value whim_target_key(whim_scorer *s, const whim_decision *decision, int32_t target) {
  if (!whim_has_terms(decision, WHIM_ID)) return whim_evaluate(&s->e, decision->list, target);
  int32_t term = decision->first[WHIM_ID];
  whim_value id = evaluate_term(s, term, target);
  if (id.type == WHIM_NIL || (id.type == WHIM_NUMBER && isnan(id.as.number))) {
    id = whim_fault(WHIM_NEEDS_ID, s->e.plan->terms[term].node);
    report(s, term, target, id);
  }
  return id;
}

static double mark_of(whim_scorer *s, const whim_decision *decision, int32_t slot, whim_value key) {
  whim_host *host = s->e.host;
  if (!host->has_marks || !decision->list) return 1;
  const whim_value *list = &s->e.values[decision->list];
  return host->calls->mark(host, slot, key, list->as.column, list->ref);
}

/* What its mark and the conditional priorities make of an option's priority; NaN after a fault in
 * the id. A priority whose condition faults only fails to apply. */
static WHIM_NOINLINE double prioritize(whim_scorer *s, const whim_decision *decision,
                                       int32_t target, double priority) {
  whim_value key = whim_target_key(s, decision, target);
  if (key.type == WHIM_FAULT) return NAN;
  double rules = 1;
  priority *= mark_of(s, decision, s->e.decision, key);
  WHIM_EACH_CONDITION(each, s->e.agent.loadout, s->e.decision) {
    if (each->multiplier < 0 ||
        (each->slot != WHIM_NONE && mark_of(s, decision, each->slot, key) != 0))
      continue;
    if (!holds(s, decision, each, target)) continue;
    rules *= each->multiplier;
    double term = number_of(s, each) + 1;
    if (s->trace) whim_append(s->e.host, s->trace, &term, sizeof term);
  }
  return priority * rules;
}

whim_option whim_score_option(whim_scorer *s, const whim_decision *decision, int32_t target,
                              whim_threshold threshold) {
  const whim_agent *agent = &s->e.agent;
  const whim_term *terms = s->e.plan->terms;
  whim_option option = {0, decision->rank, target};
  int32_t index = s->e.decision;
  bool current = index == agent->current && target == s->e.current_target;
  double base = decision->weight + (current ? whim_current_momentum(&s->e) : 0);
  double priority = agent->loadout->entries[index].priority;
  if (s->e.host->has_marks || whim_has_terms(decision, WHIM_ID) ||
      whim_has_conditions(agent->loadout, index)) {
    priority = prioritize(s, decision, target, priority);
  }
  if (!(priority > 0) && !s->trace) return option;

  if (WHIM_UNLIKELY(decision->inputs[WHIM_KEY_WEIGHT] | decision->inputs[WHIM_KEY_RANK])) {
    if (decision->inputs[WHIM_KEY_WEIGHT]) base += read_input(s, decision, WHIM_KEY_WEIGHT, target);
    if (decision->inputs[WHIM_KEY_RANK])
      option.rank += read_input(s, decision, WHIM_KEY_RANK, target);
    if (isnan(base) || isnan(option.rank)) return NO_OPTION;
  }
  for (int32_t i = decision->first[WHIM_RANKS]; i < decision->first[WHIM_ADDS + 1]; i++) {
    whim_value y = evaluate_term(s, i, target);
    if (y.type != WHIM_NUMBER) return option;
    if (i >= decision->first[WHIM_ADDS]) {
      base += terms[i].amount * y.as.number;
    } else if (y.as.number >= 0.5 && terms[i].amount > option.rank) {
      option.rank = terms[i].amount;
    }
  }

  /* A commitment outlasts min_score, so the current option's score is needed in any case. */
  double floor = floor_at(threshold, option.rank, current || s->trace ? 0 : decision->min_score);
  double score = starting_score(base, priority);
  for (int32_t i = decision->first[WHIM_SHARED]; i < decision->first[WHIM_SECTIONS]; i++) {
    if (!(score >= floor) && !s->trace) return option;
    double y = response_of(s, i, target);
    if (isnan(y)) return option;
    score *= WHIM_COMPENSATED(s_, y, decision->makeup);
  }
  if (score >= floor) option.score = score;
  return option;
}

/* The search for the best target of one decision. */
typedef struct search {
  const whim_decision *decision;
  int32_t current_target; /* already scored, or WHIM_NONE */
  whim_threshold threshold;
  whim_option *best;
  bool exact; /* whether the bounds are the scores themselves */
} search;

WHIM_INLINE double search_floor(const search *f) {
  return floor_at(f->threshold, f->decision->most_rank, f->decision->min_score);
}

WHIM_INLINE void offer(search *f, whim_option option) {
  whim_option *best = f->best;
  if (!(option.score > 0)) return;
  if (best->score > 0 && option.rank == best->rank && option.score == best->score &&
      (best->target == f->current_target || best->target < option.target)) {
    return;
  }
  *best = option;
  raise_threshold(&f->threshold, option.rank, option.score);
}

/* Multiplies in the factors that need no function, dropping targets as they fall short. */
WHIM_INLINE void multiply_varying(whim_scorer *s, const whim_decision *decision,
                                  whim_target_lanes *targets, double floor) {
  int32_t term = decision->first[WHIM_VARYING];
  for (; term < decision->first[WHIM_VARYING + 1] && targets->live; term++) {
    unsigned faulty =
        whim_multiply_targets(&s->e, targets, s->e.plan->terms[term].node, decision->makeup, floor);
    for (; WHIM_UNLIKELY(faulty); faulty &= faulty - 1) {
      evaluate_term(s, term, targets->first + whim_lowest_bit(faulty));
    }
  }
}

/* Scores the targets that are still live, the most promising first, so that the threshold drops the
 * rest. */
static void score_survivors(whim_scorer *s, search *f, const whim_target_lanes *targets) {
  int leader = whim_lowest_bit(targets->live);
  for (unsigned rest = targets->live; (rest &= rest - 1) != 0;) {
    int lane = whim_lowest_bit(rest);
    leader = targets->bounds[lane] > targets->bounds[leader] ? lane : leader;
  }
  if (f->exact) {
    whim_option option = {targets->bounds[leader], f->decision->rank, targets->first + leader};
    offer(f, option);
    return;
  }
  offer(f, whim_score_option(s, f->decision, targets->first + leader, f->threshold));
  for (unsigned rest = targets->live & ~(1U << leader); rest; rest &= rest - 1) {
    int lane = whim_lowest_bit(rest);
    if (!(targets->bounds[lane] >= search_floor(f))) continue;
    offer(f, whim_score_option(s, f->decision, targets->first + lane, f->threshold));
  }
}

/* `bound` times the factors that are the same for every target, or 0 once that is too little. */
WHIM_INLINE double shared_bound(whim_scorer *s, const whim_decision *decision, double bound,
                                double floor) {
  for (int32_t i = decision->first[WHIM_SHARED]; i < decision->first[WHIM_SHARED + 1]; i++) {
    if (!(bound >= floor)) return 0;
    double y = response_of(s, i, 0);
    bound *= WHIM_COMPENSATED(s_, y, decision->makeup);
  }
  return bound >= floor ? bound : 0;
}

/* The lanes whose targets are not the current one, and that no condition vetoes. */
WHIM_INLINE unsigned open_lanes(whim_scorer *s, const search *f, int32_t first, int32_t count) {
  unsigned lanes =
      (1U << (count - first < WHIM_TARGET_LANES ? count - first : WHIM_TARGET_LANES)) - 1;
  uint32_t current_lane = (uint32_t)(f->current_target - first);
  if (current_lane < WHIM_TARGET_LANES) lanes &= ~(1U << current_lane);
  if (f->decision->first[WHIM_FILTERS] == f->decision->first[WHIM_STARTS + 1]) return lanes;
  for (unsigned rest = lanes; rest; rest &= rest - 1) {
    int lane = whim_lowest_bit(rest);
    if (find_veto(s, f->decision, WHIM_FILTERS, WHIM_STARTS, first + lane) != WHIM_NONE)
      lanes &= ~(1U << lane);
  }
  return lanes;
}

/* Whether the factors that need no target already rule a decision out. A fault rules nothing out,
 * and is not reported: with no target that passes its conditions, it would not have been met. */
static WHIM_NOINLINE bool falls_short(whim_scorer *s, const search *f, double bound) {
  const whim_decision *decision = f->decision;
  for (int32_t i = decision->first[WHIM_SHARED]; i < decision->first[WHIM_SHARED + 1]; i++) {
    double y = whim_respond(&s->e, s->e.plan->terms[i].node, 0);
    bound *= WHIM_COMPENSATED(s_, y, decision->makeup);
  }
  return bound < search_floor(f) || bound == 0;
}

WHIM_INLINE void search_targets(whim_scorer *s, search *f, double reach) {
  if (WHIM_UNLIKELY(f->decision->searches) && falls_short(s, f, reach)) return;
  int32_t count = whim_count_options(s, f->decision);
  whim_target_lanes targets;
  for (targets.first = 0; targets.first < count; targets.first += WHIM_TARGET_LANES) {
    targets.live = open_lanes(s, f, targets.first, count);
    if (!targets.live) continue;
    double floor = search_floor(f), bound = shared_bound(s, f->decision, reach, floor);
    if (bound == 0) return;
    for (int i = 0; i < WHIM_TARGET_LANES; i++) targets.bounds[i] = bound;
    multiply_varying(s, f->decision, &targets, floor);
    if (targets.live) score_survivors(s, f, &targets);
  }
}

/* A tighter bound than `reach`, if the weight gives one. A fault waits for an option to score. */
static WHIM_NOINLINE double weighed_reach(whim_scorer *s, const whim_decision *decision,
                                          double reach, double mark) {
  whim_value weight = whim_evaluate(&s->e, shared_weight(s->e.plan, decision), 0);
  if (weight.type != WHIM_NUMBER || !suits_key(WHIM_KEY_WEIGHT, weight.as.number)) return reach;
  return starting_score(weight.as.number,
                        whim_most_priority(s->e.agent.loadout, s->e.decision, mark));
}

/* Finds a decision's best option, given the score of the row's current one. It writes in place,
 * because copying an option that was just written field by field stalls the processor. */
WHIM_INLINE void score_decision(whim_scorer *s, int32_t index, whim_threshold threshold,
                                const whim_option *held, whim_option *best) {
  const whim_agent *agent = &s->e.agent;
  const whim_decision *decision = agent->loadout->entries[index].decision;
  whim_host *host = s->e.host;
  *best = NO_OPTION;
  bool current = index == agent->current;
  if (current && held->score > 0 && held->score >= decision->min_score) {
    *best = *held;
    raise_threshold(&threshold, held->rank, held->score);
  }
  if (current && !decision->list) return;

  double mark = host->has_marks ? host->calls->highest_mark(host, index) : 0;
  double reach =
      starting_score(decision->most_base, whim_most_priority(agent->loadout, index, mark));
  double floor = floor_at(threshold, decision->most_rank, decision->min_score);
  if (reach < floor || !whim_is_ready(&s->e, decision, index)) return;
  if (find_gate(s, whim_enter_decision(&s->e, index)) != WHIM_NONE) return;
  bool exact = mark == 0 && decision->is_plain && !whim_has_conditions(agent->loadout, index);
  if (decision->list) {
    search f = {decision, current ? s->e.current_target : WHIM_NONE, threshold, best, exact};
    if (WHIM_UNLIKELY(decision->inputs[WHIM_KEY_WEIGHT]))
      reach = weighed_reach(s, decision, reach, mark);
    search_targets(s, &f, reach);
  } else if (exact) {
    best->score = shared_bound(s, decision, reach, floor);
    best->rank = decision->rank;
  } else if (find_veto(s, decision, WHIM_STARTS, WHIM_STARTS, 0) == WHIM_NONE) {
    *best = whim_score_option(s, decision, 0, threshold);
  }
}

WHIM_INLINE int32_t find_current_target(whim_scorer *s, const whim_decision *decision) {
  if (!decision->list) return 0;
  whim_host *host = s->e.host;
  int32_t count = whim_count_options(s, decision);
  whim_value wanted = host->calls->root(host, WHIM_OP_GIVEN, 0);
  for (int32_t target = 0; target < count; target++) {
    whim_value key = whim_target_key(s, decision, target);
    if (whim_is_same(host, key, wanted)) return target;
  }
  for (int32_t target = 0; target < count && wanted.type >= WHIM_TABLE; target++) {
    whim_value key = whim_target_key(s, decision, target);
    if (key.type >= WHIM_TABLE && host->calls->is_copy(host, key, wanted)) return target;
  }
  return WHIM_NONE;
}

double whim_read_retry(whim_scorer *s, whim_value unlisted) {
  if (s->e.agent.current == WHIM_NONE) return 0;
  const whim_decision *decision = whim_enter_decision(&s->e, s->e.agent.current);
  if (!decision->inputs[WHIM_KEY_RETRY]) return 0;
  int32_t node = s->e.plan->terms[whim_input_term(decision, WHIM_KEY_RETRY)].node;
  int32_t target = s->e.nodes[node].list ? find_current_target(s, decision) : 0;
  if (target == WHIM_NONE && unlisted.type != WHIM_NIL) {
    whim_unload_targets(&s->e, decision->list);
    if (whim_load_one(&s->e, decision->list, unlisted)) target = 0;
  }
  return target == WHIM_NONE ? 0 : read_time(s, s->e.agent.current, WHIM_KEY_RETRY, target);
}

WHIM_INLINE whim_option score_held(whim_scorer *s, const whim_decision *decision) {
  int32_t target = s->e.current_target;
  if (find_veto(s, decision, WHIM_FILTERS, WHIM_FILTERS, target) != WHIM_NONE) return NO_OPTION;
  return whim_score_option(s, decision, target, WHIM_NO_THRESHOLD);
}

/* Momentum or a commitment often puts the current option beyond every other target, and there is
 * then no need to search for them. Otherwise this leaves no mark, and gives no option. */
static WHIM_NOINLINE whim_option score_alone(whim_scorer *s, const whim_decision *decision) {
  whim_evaluator *e = &s->e;
  const whim_agent *agent = &e->agent;
  bool committed = !decision->inputs[WHIM_KEY_COMMIT] &&
                   !whim_has_passed(agent->row->started, decision->commit, e->now);
  bool has_rules =
      whim_has_conditions(agent->loadout, agent->current) ||
      (e->host->has_marks && e->host->calls->highest_mark(e->host, agent->current) > 0);
  bool is_traced = e->keep_from == 0;
  if (is_traced || has_rules || !(committed || whim_current_momentum(e) > 0) ||
      !whim_load_current(e, decision->list)) {
    return NO_OPTION;
  }
  /* A fault is left for later, when the target's place in its list is known. */
  double fault_count = s->fault_count;
  int32_t last_faulty_term = s->last_faulty_term;
  s->fault_count = WHIM_MAX_FAULTS;
  e->current_target = 0;
  whim_option held = score_held(s, decision);
  s->fault_count = fault_count;
  s->last_faulty_term = last_faulty_term;

  search f = {decision, 0, WHIM_NO_THRESHOLD, NULL, false};
  if (committed) raise_threshold(&f.threshold, agent->row->start_rank, HUGE_VAL);
  if (held.score >= decision->min_score) raise_threshold(&f.threshold, held.rank, held.score);
  double reach =
      starting_score(decision->most_base, agent->loadout->entries[agent->current].priority);
  if (held.score > 0 && falls_short(s, &f, reach)) return held;
  e->current_target = WHIM_NONE;
  whim_unload_targets(e, decision->list);
  return NO_OPTION;
}

static whim_option score_current(whim_scorer *s) {
  if (s->e.agent.current == WHIM_NONE) return NO_OPTION;
  const whim_decision *decision = whim_enter_decision(&s->e, s->e.agent.current);
  if (find_gate(s, decision) != WHIM_NONE) return NO_OPTION;
  if (WHIM_UNLIKELY(decision->may_stand_alone)) {
    whim_option held = score_alone(s, decision);
    if (held.score > 0) return held;
  }
  s->e.current_target = find_current_target(s, decision);
  return s->e.current_target == WHIM_NONE ? LOST_TARGET : score_held(s, decision);
}

whim_scores whim_score_row(whim_scorer *s) {
  const whim_loadout *loadout = s->e.agent.loadout;
  const whim_row *row = s->e.agent.row;
  double margin = margin_of(&s->e.agent.settings->method);
  bool first_wins = takes_first(&s->e.agent.settings->method);
  whim_scores scores;
  scores.options = whim_take(s->e.host, (size_t)loadout->decision_count * sizeof(whim_option));
  if (WHIM_UNLIKELY(loadout->has_times)) read_unread_cooldowns(s);

  /* The current option goes first: it usually wins again, so it sets a high threshold. */
  whim_threshold threshold = WHIM_NO_THRESHOLD;
  scores.held = score_current(s);
  scores.lead = WHIM_NO_LEADER;
  scores.committed = false;
  if (scores.held.score > 0) {
    const whim_decision *decision = loadout->entries[s->e.agent.current].decision;
    scores.committed = is_committed(s, decision);
    if (scores.committed) raise_threshold(&threshold, row->start_rank, HUGE_VAL);
    if (scores.held.score >= decision->min_score) {
      raise_threshold(&threshold, scores.held.rank, scores.held.score * margin);
    }
  }
  for (int32_t i = 0; i < loadout->decision_count; i++) {
    whim_option *option = &scores.options[i];
    score_decision(s, i, threshold, &scores.held, option);
    if (!(option->score > 0)) continue;
    whim_vie(&scores.lead, i, option);
    raise_threshold(&threshold, option->rank, first_wins ? HUGE_VAL : option->score * margin);
  }
  return scores;
}
