/* Turns the flat arrays that lua/whim/expression/graph.lua writes into a plan. */
#include "scoring.h"

#include <string.h>

WHIM_INTERNAL const whim_type whim_plan_type = {"plan"};

enum { NODES = 1, NUMBERS, CONSTANTS, TERMS, DECISIONS };
enum { NODE_SIZE = 2 + WHIM_OPERANDS, TERM_SIZE = 2, SETTINGS = 8 };
enum { DECISION_SIZE = SETTINGS + WHIM_SECTIONS + 1 };

static int32_t entries_in(lua_State *L, int index, size_t size) {
  return (int32_t)(whim_check_array(L, index) / size);
}

static void read_entry(lua_State *L, int index, int32_t entry, int size, double *out) {
  for (int i = 0; i < size; i++) {
    if (whim_rawgeti(L, index, entry * size + i + 1) != LUA_TNUMBER) {
      whim_refuse(L, index, "numbers");
    }
    out[i] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
}

/* What does not fit becomes -1, which whim_plan_prepare refuses. */
static int32_t to_index(double number) {
  return number >= 0 && number <= INT32_MAX ? (int32_t)number : -1;
}

static void read_node(lua_State *L, int32_t entry, whim_node *node) {
  double fields[NODE_SIZE];
  read_entry(L, NODES, entry, NODE_SIZE, fields);
  node->op = fields[0] >= 0 && fields[0] < WHIM_OPS ? (uint8_t)fields[0] : (uint8_t)WHIM_OPS;
  node->data = to_index(fields[1]);
  for (int i = 0; i < WHIM_OPERANDS; i++) node->operands[i] = to_index(fields[2 + i]);
}

static void read_term(lua_State *L, int32_t entry, whim_term *term) {
  double fields[TERM_SIZE];
  read_entry(L, TERMS, entry, TERM_SIZE, fields);
  term->node = to_index(fields[0]);
  term->amount = fields[1];
}

static void read_decision(lua_State *L, int32_t entry, whim_decision *decision) {
  double fields[DECISION_SIZE];
  read_entry(L, DECISIONS, entry, DECISION_SIZE, fields);
  decision->weight = fields[0];
  decision->rank = fields[1];
  decision->min_score = fields[2];
  decision->momentum = fields[3];
  decision->momentum_fade = fields[4];
  decision->commit = fields[5];
  decision->cooldown = fields[6];
  decision->makeup = fields[7];
  for (int i = 0; i <= WHIM_SECTIONS; i++) decision->first[i] = to_index(fields[SETTINGS + i]);
}

/* Lua keeps one copy of a short string, so its address stands for it. This mixes those with no
 * loss, and two paths are as likely to share a signature as two random numbers of 64 bits. */
static uint64_t extend_path(uint64_t signature, uint64_t step) {
  for (int round = 0; round < 2; round++) {
    step = (step ^ signature) * 0x9E3779B97F4A7C15U;
    step ^= step >> 32;
  }
  return step;
}

/* The constants are on top of the stack. */
static void find_paths(lua_State *L, whim_plan *plan) {
  for (int32_t i = 1; i < plan->node_count && plan->paths_end < plan->paths + WHIM_MAX_PATHS; i++) {
    const whim_node *node = &plan->nodes[i];
    uint64_t step = node->op, before = 0;
    /* A plan of conditions borrows its targets from the decision in hand. */
    if (node->op == WHIM_OP_FIELD || (node->op == WHIM_OP_TARGET && plan->decision_count > 0)) {
      const whim_path *owner = plan->paths;
      while (owner < plan->paths_end && owner->node != node->operands[0]) owner++;
      if (owner == plan->paths_end || plan->nodes[owner->node].list) continue;
      before = owner->signature;
    } else if (node->op != WHIM_OP_AGENT && node->op != WHIM_OP_WORLD) {
      continue;
    }
    if (node->op == WHIM_OP_FIELD) {
      step = whim_rawgeti(L, -1, node->data) == LUA_TSTRING ? (uintptr_t)lua_tostring(L, -1) : 0;
      lua_pop(L, 1);
    }
    if (step) *plan->paths_end++ = (whim_path){extend_path(before, step), i};
  }
}

static void keep_constants(lua_State *L, whim_plan *plan) {
  int count = entries_in(L, CONSTANTS, 1);
  lua_createtable(L, count, 1);
  for (int i = 1; i <= count; i++) {
    lua_rawgeti(L, CONSTANTS, i);
    lua_rawseti(L, -2, i);
  }
  find_paths(L, plan);
  lua_pushvalue(L, -2);
  lua_rawseti(L, -2, 0);
  whim_set_uservalue(L, -2);
}

/*
 * plan(nodes, numbers, constants, terms, decisions) -> plan
 *
 *     a node       op, data, four operands; the first one given is node 1
 *     a term       node, amount
 *     a decision   the settings of whim_decision in their order, then `first`
 */
static int plan_new(lua_State *L) {
  whim_plan plan;
  memset(&plan, 0, sizeof plan);
  plan.node_count = entries_in(L, NODES, NODE_SIZE) + 1;
  plan.number_count = entries_in(L, NUMBERS, 1);
  plan.term_count = entries_in(L, TERMS, TERM_SIZE);
  plan.decision_count = entries_in(L, DECISIONS, DECISION_SIZE);
  size_t paths = plan.node_count < WHIM_MAX_PATHS ? (size_t)plan.node_count : WHIM_MAX_PATHS;
  size_t bytes = sizeof(whim_bound_plan) + paths * sizeof(whim_path) +
                 (size_t)plan.node_count * (sizeof(whim_value) + sizeof(whim_node)) +
                 (size_t)plan.number_count * sizeof(double) +
                 (size_t)plan.term_count * sizeof(whim_term) +
                 (size_t)plan.decision_count * sizeof(whim_decision);
  whim_bound_plan *bound = whim_new_object(L, &whim_plan_type, bytes);
  bound->initial = (whim_value *)(bound + 1);
  plan.paths = plan.paths_end = (whim_path *)(bound->initial + plan.node_count);
  plan.numbers = (double *)(plan.paths + paths);
  plan.terms = (whim_term *)(plan.numbers + plan.number_count);
  plan.decisions = (whim_decision *)(plan.terms + plan.term_count);
  plan.nodes = (whim_node *)(plan.decisions + plan.decision_count);

  whim_read_numbers(L, NUMBERS, plan.numbers, (size_t)plan.number_count);
  for (int32_t i = 1; i < plan.node_count; i++) read_node(L, i - 1, &plan.nodes[i]);
  for (int32_t i = 0; i < plan.term_count; i++) read_term(L, i, &plan.terms[i]);
  for (int32_t i = 0; i < plan.decision_count; i++) read_decision(L, i, &plan.decisions[i]);
  if (!whim_plan_prepare(&plan)) whim_refuse(L, NODES, "well-formed plan");
  whim_initial_values(&plan, bound->initial);
  bound->plan = plan;
  keep_constants(L, &bound->plan);
  return 1;
}

void whim_open_plan(lua_State *L) {
  static const luaL_Reg functions[] = {{"plan", plan_new}, {NULL, NULL}};
#define X(name, ...) #name,
  static const char *const operations[] = {WHIM_OPERATIONS(X)};
#undef X
  whim_register(L, functions);
  whim_register_codes(L, "operations", operations, WHIM_OPS);
}
