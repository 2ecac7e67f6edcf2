#include "plan.h"

#include "../curve/curve.h"

#include <float.h>

static void count_use(whim_node *node) {
  if (node->uses < 2) node->uses++;
}

/* What a loop would ask for at each item has to be kept. A GROUP is not itself evaluated. */
static void keep_operands(whim_plan *plan, const whim_node *node) {
  for (int i = 0; i < WHIM_OPERANDS; i++) {
    whim_node *operand = &plan->nodes[node->operands[i]];
    operand->uses = 2;
    if (operand->op == WHIM_OP_GROUP && node->op != WHIM_OP_GROUP) keep_operands(plan, operand);
  }
}

static bool has_valid_data(const whim_plan *plan, const whim_node *node) {
  if (node->data < 0) return false;
  switch (node->op) {
  case WHIM_OP_NUMBER: return node->data < plan->number_count;
  case WHIM_OP_RESPONSE:
    return node->data < plan->number_count &&
           whim_curve_is_valid(plan->numbers + node->data,
                               (size_t)(plan->number_count - node->data));
  default: return true;
  }
}

static bool reads_the_row(int op) {
  switch (op) {
  case WHIM_OP_AGENT:
  case WHIM_OP_GIVEN:
  case WHIM_OP_TARGET:
  case WHIM_OP_ELAPSED:
  case WHIM_OP_SINCE:
  case WHIM_OP_RANDOM:
  case WHIM_OP_CALL:
  case WHIM_OP_NAMED_CALL:
  case WHIM_OP_CLAIMED:
  case WHIM_OP_KEEP: return true;
  default: return false;
  }
}

/* Luck goes by a target's place, and a loop's steps by their count. The rest call the game. */
static bool minds_the_list(int op) {
  return op == WHIM_OP_RANDOM || whim_takes_steps(op) || op == WHIM_OP_CALL ||
         op == WHIM_OP_NAMED_CALL || op == WHIM_OP_APPLY || op == WHIM_OP_SCRIPTED;
}

/* Those that any expression can make call Lua, or cross a map. */
static bool is_call(int op) {
  return op == WHIM_OP_APPLY || op == WHIM_OP_CLAIMED || op == WHIM_OP_SEES ||
         op == WHIM_OP_LENGTH || op == WHIM_OP_VALUES || whim_is_loop(op);
}

static bool prepare_node(whim_plan *plan, int32_t index) {
  whim_node *node = &plan->nodes[index];
  if (node->op >= WHIM_OPS) return false;
  node->is_personal = reads_the_row(node->op);
  for (int i = 0; i < WHIM_OPERANDS; i++) {
    if (node->operands[i] < 0 || node->operands[i] >= index) return false;
    if (node->operands[i] && whim_operation_of(node->op).operands == 0) return false;
    whim_node *operand = &plan->nodes[node->operands[i]];
    if (operand->list && node->list && operand->list != node->list) return false;
    if (operand->list) node->list = operand->list;
    node->is_personal |= operand->is_personal;
    node->needs_list |= operand->needs_list;
    if (node->op == WHIM_OP_ITEM) continue; /* which never evaluates it */
    if (operand->depth >= node->depth) node->depth = operand->depth + 1U;
    bool is_body = whim_is_loop(node->op) && i == whim_operation_of(node->op).operands - 1;
    if (!is_body) node->steps += operand->steps;
    count_use(operand);
  }
  node->steps = node->op == WHIM_OP_ITEM ? 1 : node->steps + (node->steps > 0);
  if (node->steps > WHIM_MAX_STEPS) node->steps = WHIM_MAX_STEPS;
  if (node->op == WHIM_OP_TARGET) {
    if (node->list) return false;
    node->list = index;
  }
  if (node->steps || whim_is_loop(node->op)) keep_operands(plan, node);
  plan->loop_count += whim_takes_steps(node->op) && !node->steps;
  if (node->list && plan->breadth < WHIM_ALL_TARGET_STEPS)
    plan->breadth += is_call(node->op) ? WHIM_STEPS_OF_A_CALL : 1;
  node->needs_list |= node->list && minds_the_list(node->op);
  if (node->op == WHIM_OP_TARGET || node->op == WHIM_OP_CALL || node->op == WHIM_OP_NAMED_CALL) {
    node->uses = 2;
  }
  if (node->depth > plan->depth) plan->depth = (int32_t)node->depth;
  return node->depth <= WHIM_MAX_DEPTH && has_valid_data(plan, node);
}

static bool prepare_input(const whim_plan *plan, whim_decision *decision, const whim_term *term) {
  int32_t place = (int32_t)(term - plan->terms) - decision->first[WHIM_INPUTS];
  if (!(term->amount >= 0 && term->amount < WHIM_KEYS) || place >= WHIM_KEYS) return false;
  int key = (int)term->amount;
  decision->inputs[key] = (uint8_t)(place + 1);
  if (key == WHIM_KEY_WEIGHT) decision->most_base = DBL_MAX;
  if (key == WHIM_KEY_RANK) decision->most_rank = DBL_MAX;
  return key != WHIM_KEY_COOLDOWN || !plan->nodes[term->node].list;
}

static bool prepare_term(whim_plan *plan, whim_decision *decision, whim_section section,
                         const whim_term *term) {
  const whim_node *node = &plan->nodes[term->node];
  switch (section) {
  case WHIM_TARGETS:
    if (node->op != WHIM_OP_TARGET || decision->list) return false;
    decision->list = term->node;
    decision->may_stand_alone = plan->nodes[node->operands[0]].op == WHIM_OP_KEEP;
    decision->searches =
        decision->may_stand_alone || plan->nodes[node->operands[0]].op == WHIM_OP_NEAREST;
    break;
  case WHIM_INPUTS:
    if (!prepare_input(plan, decision, term)) return false;
    break;
  case WHIM_ADDS: decision->most_base += term->amount > 0 ? term->amount : 0; break;
  case WHIM_RANKS:
    if (term->amount > decision->most_rank) decision->most_rank = term->amount;
    break;
  default: break;
  }
  if (node->needs_list && section != WHIM_STARTS) decision->may_stand_alone = false;
  if (section >= WHIM_RANKS && node->op != WHIM_OP_RESPONSE && node->op != WHIM_OP_SCRIPTED) {
    return false;
  }
  return !node->list || (node->list == decision->list && section != WHIM_SHARED);
}

static bool is_plain(const whim_decision *decision) {
  if (decision->inputs[WHIM_KEY_WEIGHT] || decision->inputs[WHIM_KEY_RANK]) return false;
  /* With no list to filter, these are asked on the way to a full score. */
  if (!decision->list && whim_has_terms(decision, WHIM_STARTS)) return false;
  return decision->first[WHIM_RANKS] == decision->first[WHIM_SHARED] &&
         !whim_has_terms(decision, WHIM_ID) && !whim_has_terms(decision, WHIM_COSTLY);
}

static bool prepare_decision(whim_plan *plan, whim_decision *decision) {
  decision->most_base = decision->weight;
  decision->most_rank = decision->rank;
  for (int section = 0; section < WHIM_SECTIONS; section++) {
    int32_t first = decision->first[section], end = decision->first[section + 1];
    if (first < 0 || end < first || end > plan->term_count) return false;
    for (int32_t i = first; i < end; i++) {
      if (!prepare_term(plan, decision, (whim_section)section, &plan->terms[i])) return false;
    }
  }
  decision->is_plain = is_plain(decision);
  if (decision->list && plan->breadth < WHIM_ALL_TARGET_STEPS)
    plan->breadth += decision->first[WHIM_SECTIONS] - decision->first[WHIM_TARGETS];
  return true;
}

bool whim_plan_prepare(whim_plan *plan) {
  for (int32_t i = 1; i < plan->node_count; i++) {
    if (!prepare_node(plan, i)) return false;
  }
  for (int32_t i = 0; i < plan->term_count; i++) {
    if (plan->terms[i].node < 0 || plan->terms[i].node >= plan->node_count) return false;
    count_use(&plan->nodes[plan->terms[i].node]);
  }
  for (int32_t i = 0; i < plan->decision_count; i++) {
    if (!prepare_decision(plan, &plan->decisions[i])) return false;
  }
  return true;
}
