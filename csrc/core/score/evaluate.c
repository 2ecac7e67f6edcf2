#include "loops.h"

#include "../curve/curve.h"
#include "../base/elementary.h"
#include "../chance/rng.h"
#include "../map/sight.h"

void whim_initial_values(const whim_plan *plan, whim_value *values) {
  for (int32_t i = 0; i < plan->node_count; i++) {
    const whim_node *node = &plan->nodes[i];
    values[i] = whim_plain(WHIM_UNSET);
    values[i].as.column = NULL;
    if (node->op == WHIM_OP_NIL) values[i] = whim_plain(WHIM_NIL);
    if (node->op == WHIM_OP_FALSE) values[i] = whim_plain(WHIM_FALSE);
    if (node->op == WHIM_OP_TRUE) values[i] = whim_plain(WHIM_TRUE);
    if (node->op == WHIM_OP_NUMBER) values[i] = whim_number(plan->numbers[node->data]);
  }
}

static void put_aside(whim_evaluator *e) {
  size_t bytes = (size_t)e->agent.loadout->part_count * sizeof *e->progress;
  if (!e->progress) e->progress = (whim_progress *)memset(whim_take(e->host, bytes), 0, bytes);
  e->progress[e->host->part].values = e->values;
  e->progress[e->host->part].kept_lanes = e->kept_lanes;
}

/* Where the last plan that has a path keeps its value. */
typedef struct whim_known_path {
  uint64_t signature;
  const whim_value *value;
} whim_known_path;

/* Gives the plan in hand what others have read. A fault names a node, and so stays in its plan. */
static void share_paths(whim_evaluator *e) {
  enum { BITS = 6, MOST_PROBES = 8 }; /* the last gives up its place */
  size_t bytes = ((1 << BITS) + MOST_PROBES) * sizeof(whim_known_path);
  if (!e->paths) e->paths = (whim_known_path *)memset(whim_take(e->host, bytes), 0, bytes);
  whim_known_path *table = e->paths;
  whim_value *values = e->values;
  for (const whim_path *path = e->plan->paths, *end = e->plan->paths_end; path < end; path++) {
    whim_known_path *known = &table[path->signature >> (64 - BITS)];
    for (int i = 1; known->signature != path->signature && known->value && i < MOST_PROBES; i++)
      known++;
    if (known->signature == path->signature && known->value && known->value->type != WHIM_FAULT)
      values[path->node] = *known->value;
    *known = (whim_known_path){path->signature, &values[path->node]};
  }
}

void whim_enter_part(whim_evaluator *e, int32_t index) {
  const whim_part *part = &e->agent.loadout->parts[index];
  whim_progress known = {NULL, NULL};
  if (e->plan) {
    put_aside(e);
    known = e->progress[index];
  }
  size_t bytes = (size_t)part->plan->node_count * sizeof(whim_value);
  e->values = known.values ? known.values
                           : (whim_value *)memcpy(whim_take(e->host, bytes), part->initial, bytes);
  e->kept_lanes = known.kept_lanes;
  e->plan = part->plan;
  e->nodes = part->plan->nodes;
  e->host->part = index;
  if (e->host->shares_paths && !known.values) share_paths(e);
  e->host->calls->enter(e->host);
}

WHIM_INLINE whim_value evaluate_input(whim_evaluator *e, int32_t node, int32_t target) {
  whim_value value = whim_evaluate(e, node, target);
  if (WHIM_LIKELY(value.type == WHIM_NUMBER && !isnan(value.as.number))) return value;
  if (value.type == WHIM_TRUE || value.type == WHIM_FALSE) {
    return whim_number(value.type == WHIM_TRUE ? 1 : 0);
  }
  return refuse(value, WHIM_NEEDS_INPUT, node);
}

WHIM_INLINE whim_value evaluate_x(whim_evaluator *e, const whim_node *response, int32_t target) {
  whim_value input = evaluate_input(e, response->operands[0], target);
  if (input.type != WHIM_NUMBER || !response->operands[1]) return input;
  whim_value from = evaluate_number(e, response->operands[1], target);
  if (from.type != WHIM_NUMBER) return from;
  whim_value to = evaluate_number(e, response->operands[2], target);
  if (to.type != WHIM_NUMBER) return to;
  double span = to.as.number - from.as.number;
  if (WHIM_UNLIKELY(!is_span(span))) {
    return whim_fault(WHIM_EMPTY_RANGE, response->operands[isfinite(from.as.number) ? 2 : 1]);
  }
  return whim_number(whim_clamp_unit((input.as.number - from.as.number) / span));
}

whim_value whim_evaluate_input(whim_evaluator *e, int32_t node, int32_t target) {
  return evaluate_input(e, node, target);
}

whim_value whim_evaluate_x(whim_evaluator *e, const whim_node *response, int32_t target) {
  return evaluate_x(e, response, target);
}

WHIM_INLINE whim_value arithmetic(whim_evaluator *e, int op, const whim_node *node,
                                  int32_t target) {
  whim_operation operation = whim_operation_of(op);
  whim_value a = evaluate_number(e, node->operands[0], target);
  if (WHIM_UNLIKELY(a.type != WHIM_NUMBER)) return a;
  whim_value b = operation.operands < 2 ? a : evaluate_number(e, node->operands[1], target);
  if (WHIM_UNLIKELY(b.type != WHIM_NUMBER)) return b;
  whim_value c = operation.operands < 3 ? b : evaluate_number(e, node->operands[2], target);
  if (WHIM_UNLIKELY(c.type != WHIM_NUMBER)) return c;
  double result = whim_calculate(op, a.as.number, b.as.number, c.as.number);
  return operation.result == WHIM_GIVES_BOOLEAN ? whim_boolean(result != 0) : whim_number(result);
}

WHIM_INLINE whim_value read_field(whim_evaluator *e, const whim_node *node, int32_t target) {
  whim_value owner = whim_evaluate(e, node->operands[0], target);
  if (WHIM_UNLIKELY(owner.type < WHIM_TABLE))
    return refuse(owner, WHIM_NEEDS_FIELDS, node->operands[0]);
  return e->host->calls->field(e->host, owner, node->data);
}

/* A function is no value, but an expression may ask whether it is nil. */
static whim_value failed_comparison(whim_value fault, int32_t node, int32_t other) {
  bool is_function = fault.as.fault.problem == WHIM_GAVE_FUNCTION && fault.as.fault.culprit == node;
  return is_function && other == 0 ? whim_boolean(false) : fault;
}

static whim_value test_equality(whim_evaluator *e, const whim_node *node, int32_t target) {
  int32_t left = node->operands[0], right = node->operands[1];
  whim_value a = whim_evaluate(e, left, target);
  if (a.type == WHIM_FAULT) return failed_comparison(a, left, right);
  whim_value b = whim_evaluate(e, right, target);
  if (b.type == WHIM_FAULT) return failed_comparison(b, right, left);
  if (a.type == WHIM_NUMBER && b.type == WHIM_NUMBER) {
    return whim_boolean(a.as.number == b.as.number);
  }
  if (a.type <= WHIM_NUMBER || b.type <= WHIM_NUMBER) return whim_boolean(a.type == b.type);
  return e->host->calls->equal(e->host, a, b, false);
}

static whim_value sample(whim_evaluator *e, const whim_node *node, int32_t target) {
  whim_value map = whim_evaluate(e, node->operands[0], target);
  if (map.type != WHIM_MAP) return refuse(map, WHIM_NEEDS_MAP, node->operands[0]);
  whim_value x = evaluate_number(e, node->operands[1], target);
  if (x.type != WHIM_NUMBER) return x;
  whim_value y = evaluate_number(e, node->operands[map.as.map->xz ? 3 : 2], target);
  if (y.type != WHIM_NUMBER) return y;
  if (isnan(x.as.number) || isnan(y.as.number)) return whim_number(NAN);
  return whim_number(whim_map_at(map.as.map, x.as.number, y.as.number));
}

static whim_value sees(whim_evaluator *e, const whim_node *node, int32_t target) {
  whim_value map = whim_evaluate(e, node->operands[0], target);
  if (map.type != WHIM_MAP) return refuse(map, WHIM_NEEDS_MAP, node->operands[0]);
  bool xz = map.as.map->xz;
  whim_point ends[2];
  for (int i = 0; i < 2; i++) {
    whim_value fault =
        read_place(e, node->operands[1 + i], target, xz ? WHIM_PLANE_XZ : WHIM_PLANE_XY, &ends[i]);
    if (fault.type == WHIM_FAULT) return fault;
    if (xz) ends[i].y = ends[i].z;
  }
  return whim_boolean(whim_map_sees(map.as.map, ends[0].x, ends[0].y, ends[1].x, ends[1].y));
}

static whim_value look_up_key(whim_host *host, const whim_node *node, whim_value owner,
                              whim_value key) {
  if (key.type == WHIM_FAULT) return key;
  if (owner.type >= WHIM_TABLE) return host->calls->index(host, owner, key);
  if (owner.type != WHIM_LIST) return whim_fault(WHIM_NEEDS_FIELDS, node->operands[0]);
  double at = key.type == WHIM_NUMBER ? key.as.number : 0;
  if (!(at >= 1 && at <= owner.as.list->count && at == floor(at))) return whim_plain(WHIM_NIL);
  /* As from a table, an integer becomes a double. */
  whim_value item = owner.as.list->items[(int32_t)at - 1];
  return item.type == WHIM_NUMBER ? whim_number(item.as.number) : item;
}

static whim_value apply_function(whim_evaluator *e, const whim_node *node, int32_t target) {
  whim_value operands[WHIM_OPERANDS];
  int count = 0;
  for (int i = 0; i < WHIM_OPERANDS; i++) {
    operands[i] = whim_evaluate(e, node->operands[i], target);
    if (operands[i].type == WHIM_FAULT) return operands[i];
    if (node->operands[i]) count = i + 1;
  }
  return e->host->calls->apply(e->host, node->data, operands, count);
}

static whim_answer *find_answer(const whim_evaluator *e, const whim_answer *like) {
  uint32_t hash = whim_mix((uint32_t)(like->identity >> 32) + (uint32_t)like->function);
  for (size_t i = whim_mix(hash ^ (uint32_t)like->identity);; i++) {
    whim_answer *answer = &e->answers[i & (e->answer_room - 1)];
    if (!answer->target_type ||
        (answer->identity == like->identity && answer->function == like->function &&
         answer->part == like->part && answer->params == like->params &&
         answer->target_type == like->target_type)) {
      return answer;
    }
  }
}

static void make_room_for_answer(whim_evaluator *e) {
  if (2 * e->answer_count < e->answer_room) return;
  const whim_answer *old = e->answers;
  size_t old_room = e->answer_room;
  e->answer_room = old_room ? 4 * old_room : 32;
  size_t bytes = e->answer_room * sizeof *old;
  e->answers = (whim_answer *)memset(whim_take(e->host, bytes), 0, bytes);
  for (size_t i = 0; i < old_room; i++) {
    if (old[i].target_type) *find_answer(e, &old[i]) = old[i];
  }
}

static WHIM_NOINLINE whim_value call_once(whim_evaluator *e, const whim_node *node,
                                          whim_value target, whim_value params) {
  whim_host *host = e->host;
  whim_answer question = {host->calls->identity(host, target),
                          host->part,
                          node->data,
                          node->operands[1],
                          target.type,
                          {0, 0, {0}}};
  make_room_for_answer(e);
  whim_answer *answer = find_answer(e, &question);
  if (!answer->target_type) {
    question.value = host->calls->call(host, node->data, target, params);
    *answer = question;
    e->answer_count++;
  }
  return answer->value;
}

WHIM_INLINE whim_value loop_value(whim_evaluator *e, const whim_node *node, int32_t target) {
  switch (node->op) {
  case WHIM_OP_VALUES: return list_values(e, node, target);
  case WHIM_OP_JOIN: return join(e, node, target);
  case WHIM_OP_NEAREST: return find_nearest(e, node, target);
  case WHIM_OP_KEEP: return keep_current(e, node, target);
  default: return fold_once(e, node, target);
  }
}

/* What tells a loop that other plans may have too (lua/whim/expression/graph.lua), or 0. */
WHIM_INLINE int32_t signature_of(const whim_evaluator *e, const whim_node *node) {
  if (e->agent.loadout->part_count == 1 || node->list) return 0;
  if (node->op == WHIM_OP_NEAREST) return operand_of(e, node, 3)->data;
  return whim_is_loop(node->op) && node->op != WHIM_OP_KEEP ? node->data : 0;
}

/* A loop that uses another's `it` spends that one's steps, and only once for each item. While its
 * value is unset, `column` has the last that it gave, and `ref` says for which visit. */
static whim_value run_inner_loop(whim_evaluator *e, const whim_node *node, int32_t target) {
  whim_value *last = &e->values[node - e->nodes];
  if (last->as.column && last->ref == loops_of(e)->visit) return *last->as.column;
  if (!last->as.column) last->as.column = (whim_value *)whim_take(e->host, sizeof *last);
  last->ref = loops_of(e)->visit;
  whim_value value = *last->as.column = loop_value(e, node, target);
  if (value.type == WHIM_FAULT && value.as.fault.problem == WHIM_TOO_MANY_STEPS)
    e->loops->steps = -1;
  return value;
}

static WHIM_NOINLINE whim_value run_loop(whim_evaluator *e, const whim_node *node, int32_t target) {
  if (node->steps) return run_inner_loop(e, node, target);
  whim_answer like = {(uint64_t)signature_of(e, node), WHIM_NONE, 0, 0, WHIM_NIL, {0, 0, {0}}};
  const whim_answer *known = like.identity && e->answers ? find_answer(e, &like) : NULL;
  if (known && known->target_type) return known->value;
  int32_t outer = allow_steps(e, node);
  like.value = loop_value(e, node, target);
  if (e->loops->steps < 0) like.value = refuse(like.value, WHIM_TOO_MANY_STEPS, 0); /* past a TRY */
  e->loops->steps = outer;
  if (like.identity && like.value.type != WHIM_FAULT) {
    make_room_for_answer(e);
    *find_answer(e, &like) = like;
    e->answer_count++;
  }
  return like.value;
}

static double elapsed(const whim_evaluator *e, const whim_node *node, int32_t target) {
  bool is_current = e->decision != WHIM_NONE && e->decision == e->agent.current;
  return is_current && (!node->list || target == e->current_target) ? e->now - e->agent.row->started
                                                                    : 0;
}

static double since(const whim_evaluator *e) {
  return whim_since(e->decision == WHIM_NONE ? WHIM_NEVER : e->agent.ended[e->decision], e->now);
}

/* The nodes that start by evaluating their first operand, here `a`, and that a fault there ends. */
WHIM_INLINE whim_value apply_to(whim_evaluator *e, const whim_node *node, int32_t target,
                                whim_value a) {
  whim_host *host = e->host;
  int32_t first = node->operands[0], second = node->operands[1];
  switch (node->op) {
  case WHIM_OP_INDEX: return look_up_key(host, node, a, whim_evaluate(e, second, target));
  case WHIM_OP_CLAIMED: {
    whim_value name = whim_evaluate(e, second, target);
    if (name.type == WHIM_FAULT) return name;
    return whim_is_true(a) ? host->calls->claimed(host, a, name) : whim_number(0);
  }
  case WHIM_OP_CALL:
    return host->calls->call(host, node->data, a, whim_evaluate(e, second, target));
  case WHIM_OP_NAMED_CALL: return call_once(e, node, a, whim_evaluate(e, second, target));
  case WHIM_OP_LENGTH:
    if (a.type == WHIM_LIST) return whim_number(a.as.list->count);
    return a.type < WHIM_TEXT ? whim_fault(WHIM_NEEDS_LENGTH, first) : host->calls->length(host, a);
  case WHIM_OP_ONE: {
    whim_value list = whim_new_list(host, whim_is_true(a));
    if (whim_is_true(a)) list.as.list->items[0] = a;
    return list;
  }
  case WHIM_OP_NOT: return whim_boolean(!whim_is_true(a));
  case WHIM_OP_AND: return whim_is_true(a) ? whim_evaluate(e, second, target) : a;
  case WHIM_OP_OR: return whim_is_true(a) ? a : whim_evaluate(e, second, target);
  case WHIM_OP_MAP:
    a.as.map = a.type == WHIM_OBJECT ? host->calls->map(host, a) : NULL;
    a.type = WHIM_MAP;
    return a.as.map ? a : whim_fault(WHIM_NEEDS_MAP, e->nodes[first].operands[0]);
  default: { /* WHIM_OP_GAP */
    whim_value b = a.type == WHIM_NUMBER ? whim_evaluate(e, second, target) : a;
    return whim_number(b.type == WHIM_NUMBER ? a.as.number - b.as.number : 0);
  }
  }
}

WHIM_INLINE whim_value run_operation(whim_evaluator *e, const whim_node *node, int32_t target) {
  whim_value value;
  switch (node->op) {
  case WHIM_OP_NOW: return whim_number(e->now);
  case WHIM_OP_ELAPSED: return whim_number(elapsed(e, node, target));
  case WHIM_OP_SINCE: return whim_number(since(e));
  case WHIM_OP_RANDOM:
    return whim_number(whim_luck(e->agent.row, node->data, node->list ? target + 1 : 0));
  case WHIM_OP_GROUP: return whim_plain(WHIM_NIL);
  case WHIM_OP_APPLY: return apply_function(e, node, target);
  case WHIM_OP_SEES: return sees(e, node, target);
  case WHIM_OP_EQUAL: return test_equality(e, node, target);
  case WHIM_OP_SAMPLE: return sample(e, node, target);
  case WHIM_OP_TRY:
    value = whim_evaluate(e, node->operands[0], target);
    return value.type == WHIM_FAULT ? whim_plain(WHIM_NIL) : value;
  case WHIM_OP_RESPONSE:
    value = evaluate_x(e, node, target);
    if (value.type != WHIM_NUMBER) return value;
    return whim_number(whim_curve_at(e->plan->numbers + node->data, value.as.number));
  case WHIM_OP_SCRIPTED:
    value = whim_evaluate_x(e, node, target);
    if (value.type != WHIM_NUMBER) return value;
    value = e->host->calls->apply(e->host, node->data, &value, 1);
    if (value.type == WHIM_FAULT) return value;
    return whim_number(value.type == WHIM_NUMBER ? whim_clamp_unit(value.as.number) : 0);
  default:
    if (whim_takes_steps(node->op)) return run_loop(e, node, target);
    value = whim_evaluate(e, node->operands[0], target);
    return value.type == WHIM_FAULT ? value : apply_to(e, node, target, value);
  }
}

static WHIM_NOINLINE whim_value *new_column(whim_evaluator *e, int32_t node) {
  size_t bytes = (size_t)whim_target_count(e, e->nodes[node].list) * sizeof(whim_value);
  return e->values[node].as.column = (whim_value *)memset(whim_take(e->host, bytes), 0, bytes);
}

/* Where a node's value is kept, or NULL. */
WHIM_INLINE whim_value *place_of(whim_evaluator *e, int32_t node, int32_t target) {
  const whim_node *definition = &e->nodes[node];
  whim_value *kept = &e->values[node];
  if (WHIM_LIKELY(!(definition->steps | definition->list))) return kept;
  if (definition->steps || definition->uses < e->keep_from) return NULL;
  return (kept->as.column ? kept->as.column : new_column(e, node)) + target;
}

/* Defines a function that computes a node by a formula of its `definition`, unless it is kept. */
#define COMPUTER(name, formula)                                                                    \
  static WHIM_NOINLINE whim_value name(whim_evaluator *e, int32_t node, int32_t target) {          \
    const whim_node *definition = &e->nodes[node];                                                 \
    whim_value *kept = place_of(e, node, target);                                                  \
    if (kept && kept->type != WHIM_UNSET) return *kept;                                            \
    whim_value value = blame(formula, node);                                                       \
    if (kept) *kept = value;                                                                       \
    return value;                                                                                  \
  }

/* The commonest nodes are kept out of compute_any, which is costly to enter. */
COMPUTER(compute_any, run_operation(e, definition, target))
COMPUTER(compute_root, e->host->calls->root(e->host, (whim_op)definition->op, definition->data))
COMPUTER(compute_field, read_field(e, definition, target))
#define X(name, ...) COMPUTER(compute_##name, arithmetic(e, WHIM_OP_##name, definition, target))
WHIM_ARITHMETIC(X)
#undef X

whim_value whim_compute(whim_evaluator *e, int32_t node, int32_t target) {
  whim_op op = (whim_op)e->nodes[node].op;
  if (op == WHIM_OP_FIELD) return compute_field(e, node, target);
  switch (op) {
  case WHIM_OP_TARGET: return e->values[node].as.column[target];
  case WHIM_OP_ITEM: return e->loops ? e->loops->item : whim_plain(WHIM_NIL);
  case WHIM_OP_CONSTANT:
  case WHIM_OP_GIVEN:
  case WHIM_OP_PARAMS:
  case WHIM_OP_AGENT:
  case WHIM_OP_WORLD: return compute_root(e, node, target);
#define X(name, ...)                                                                               \
  case WHIM_OP_##name: return compute_##name(e, node, target);
    WHIM_ARITHMETIC(X)
#undef X
  default: return compute_any(e, node, target);
  }
}

double whim_respond(whim_evaluator *e, int32_t node, int32_t target) {
  const whim_node *response = &e->nodes[node];
  const whim_value *from = &e->values[response->operands[1]],
                   *to = &e->values[response->operands[2]];
  if (WHIM_LIKELY(response->op == WHIM_OP_RESPONSE && !response->list &&
                  from->type == WHIM_NUMBER && to->type == WHIM_NUMBER)) {
    whim_value input = whim_evaluate(e, response->operands[0], 0);
    double span = to->as.number - from->as.number;
    if (WHIM_LIKELY(input.type == WHIM_NUMBER && !isnan(input.as.number) && is_span(span))) {
      double y = whim_curve_at(e->plan->numbers + response->data,
                               whim_clamp_unit((input.as.number - from->as.number) / span));
      e->values[node].type = WHIM_NUMBER;
      return e->values[node].as.number = y;
    }
  }
  whim_value y = whim_evaluate(e, node, target);
  return y.type == WHIM_NUMBER ? y.as.number : NAN;
}

WHIM_INLINE whim_value set_targets(whim_evaluator *e, int32_t list, whim_value from) {
  whim_value targets = list_of(e, e->nodes[list].operands[0], from, e->agent.loadout->most_targets);
  if (targets.type == WHIM_LIST) {
    e->values[list].as.column = targets.as.list->items;
    e->values[list].ref = targets.as.list->count;
  }
  return targets;
}

bool whim_load_one(whim_evaluator *e, int32_t list, whim_value target) {
  whim_value one = whim_new_list(e->host, 1);
  one.as.list->items[0] = target;
  return set_targets(e, list, one).type == WHIM_LIST;
}

static WHIM_NOINLINE bool load_current(whim_evaluator *e, int32_t list, int32_t *hint) {
  const whim_node *keep = operand_of(e, &e->nodes[list], 0);
  if (keep->op != WHIM_OP_KEEP || e->decision != e->agent.current) return false;
  whim_value current = find_current(e, keep, hint);
  return current.type != WHIM_UNSET && whim_load_one(e, list, current);
}

whim_value whim_load_targets(whim_evaluator *e, int32_t list) {
  int32_t source = e->nodes[list].operands[0];
  if (e->values[list].as.column) return e->values[source];
  whim_value targets = set_targets(e, list, whim_evaluate(e, source, 0));
  if (WHIM_UNLIKELY(targets.type == WHIM_FAULT) && load_current(e, list, NULL))
    e->values[source] = targets;
  return targets;
}

bool whim_load_current(whim_evaluator *e, int32_t list) {
  const whim_node *query = operand_of(e, operand_of(e, &e->nodes[list], 0), 0);
  whim_value source = whim_evaluate(e, query->operands[0], 0);
  return source.type >= WHIM_TABLE && e->host->calls->space(e->host, source) &&
         load_current(e, list, e->host->last_slot);
}

void whim_unload_targets(whim_evaluator *e, int32_t list) {
  for (int32_t node = list; node < e->plan->node_count; node++) {
    if (e->nodes[node].list == list)
      e->values[node] = (whim_value){WHIM_UNSET, 0, {.column = NULL}};
  }
}

/* Follows a NaN down through arithmetic to where it began. */
static int32_t source_of_nan(whim_evaluator *e, int32_t node, int32_t target) {
  for (int i = 0; i < WHIM_OPERANDS && whim_operation_of(e->nodes[node].op).is_arithmetic; i++) {
    whim_value operand = whim_evaluate(e, e->nodes[node].operands[i], target);
    if (operand.type == WHIM_NUMBER && isnan(operand.as.number)) {
      node = e->nodes[node].operands[i];
      i = -1;
    }
  }
  return node;
}

void whim_record_fault(whim_evaluator *e, int32_t term, int32_t target, whim_value fault) {
  whim_fault_record record = {.term = term == WHIM_NONE ? term : whim_term_number(e, term),
                              .culprit = fault.as.fault.culprit,
                              .problem = (whim_problem)fault.as.fault.problem,
                              .found = {WHIM_OBJECT, fault.ref, {0}},
                              .owner = whim_plain(WHIM_NIL)};
  if (fault.as.fault.visit) {
    record.visit = ((const whim_visit *)e->loops->faulty.items)[fault.as.fault.visit - 1];
    e->loops->item = record.visit.item;
    e->loops->visit = ++e->loops->visits;
    e->loops->steps = WHIM_MAX_STEPS;
  }
  if (record.problem < WHIM_TOO_MANY_STEPS) {
    record.culprit = source_of_nan(e, record.culprit, target);
    record.found = whim_evaluate(e, record.culprit, target);
    const whim_node *culprit = &e->nodes[record.culprit];
    if (culprit->op == WHIM_OP_FIELD) record.owner = whim_evaluate(e, culprit->operands[0], target);
  }
  int32_t list = e->nodes[record.culprit].list;
  record.target = list ? target + 1 : 0;
  record.subject = record.visit.position ? record.visit.item : whim_evaluate(e, list, target);
  e->host->calls->fault(e->host, &record);
}
