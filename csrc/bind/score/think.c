/* Thinking, and evaluating one node. host.h lays out the arguments. `faults` is nil or an array. */
#include "host.h"

#include <string.h>

WHIM_INLINE void start(whim_scorer *scorer, whim_lua_host *host, lua_State *L,
                       whim_bound_row *bound, bool *busy, bool traced) {
  double now = luaL_checknumber(L, WHIM_AT_NOW);
  whim_host_open(host, L, bound->loadout, busy);
  host->base.last_slot = &bound->last_slot;
  whim_scorer_start(scorer, whim_agent_of(bound), &host->base, now, traced);
}

/* With many brains a row is rarely in the cache, and its lines would be fetched one by one. */
WHIM_INLINE void prefetch_row(lua_State *L) {
  uintptr_t address = (uintptr_t)lua_touserdata(L, WHIM_AT_ROW);
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): these may be past the end of a small row */
  for (uintptr_t line = 0; line < 4; line++) WHIM_PREFETCH((const void *)(address + 64 * line));
}

static int decline(lua_State *L, bool is_busy) {
  if (is_busy) {
    lua_pushnil(L);
  } else {
    lua_pushinteger(L, 0);
  }
  lua_pushnil(L);
  lua_pushboolean(L, !is_busy);
  return 3;
}

int whim_push_trace(lua_State *L, const whim_trace *trace, int faults) {
  size_t count = trace->values.size / sizeof(whim_value);
  if (count > INT32_MAX) whim_no_memory(L);
  lua_createtable(L, 0, 4);
  lua_pushlstring(L, trace->numbers.items, trace->numbers.size);
  lua_setfield(L, -2, "numbers");
  if (trace->held) {
    lua_pushstring(L, trace->held);
    lua_setfield(L, -2, "held");
  }
  if (!lua_isnil(L, faults)) {
    lua_pushvalue(L, faults);
    lua_setfield(L, -2, "faults");
  }
  lua_createtable(L, (int)count, 0);
  lua_pushvalue(L, -1);
  lua_setfield(L, -3, "values");
  return (int)count;
}

/* Leaves the trace in place of its faults. */
static void keep_trace(whim_scorer *scorer, whim_lua_host *host, const whim_scores *scores,
                       const whim_choice *choice) {
  lua_State *L = host->L;
  host->faults_at = WHIM_AT_TRACED_FAULTS;
  whim_trace trace = whim_trace_think(scorer, scores, choice);
  for (int i = 0, count = whim_push_trace(L, &trace, WHIM_AT_TRACED_FAULTS); i < count; i++) {
    whim_host_push(host, ((const whim_value *)trace.values.items)[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_pop(L, 1);
  lua_replace(L, WHIM_AT_TRACED_FAULTS);
  host->faults_at = WHIM_AT_FAULTS;
}

/*
 * think(row, now, agent, world, params, current key, marks, thinker)
 *   -> score, target                                    when nothing changes
 *   -> score, target, decision, key, changed, faults    after a change or a fault
 *   -> 0, nil, true                                     while an order holds
 *   -> nil, nil, false                                  if the row is thinking already
 *
 * The score is nil if there is no option, and `changed` is false or a whim_reason. A fault stops
 * the think of a row that is not tolerant, unless it is in a time that the change begins. `trace`
 * is the same think, which gives all six results and then its trace.
 */
WHIM_INLINE int run_think(lua_State *L, bool traced) {
  prefetch_row(L);
  whim_bound_row *bound = whim_check_object(L, WHIM_AT_ROW, &whim_row_type);
  if (WHIM_UNLIKELY(bound->busy || (bound->row.forced && !traced))) return decline(L, bound->busy);
  bool forced = traced && bound->row.forced;
  whim_lua_host host;
  whim_scorer scorer;
  start(&scorer, &host, L, bound, &bound->busy, traced);
  uint32_t switches = bound->row.switches;
  whim_scores scores = whim_score_row(&scorer);
  whim_choice choice = {WHIM_NONE, {0, 0, 0}, 0, false, WHIM_NO_REASON};
  if (!forced && (!host.has_faults || bound->tolerant)) {
    choice = whim_choose(&scorer.e.agent, &scores, &host.base);
  }
  if (traced) keep_trace(&scorer, &host, &scores, &choice);
  whim_times times = {0, 0};
  if (choice.changed && scorer.e.agent.loadout->has_times)
    times = whim_read_times(&scorer, &choice);
  /* Any allocation may run a finalizer, and the choice would then mix two decisions' targets. */
  if (WHIM_UNLIKELY(bound->row.switches != switches)) {
    lua_pushliteral(L, "a finalizer changed a brain in the middle of its think (do it afterwards)");
    return lua_error(L);
  }
  whim_value target = whim_plain(WHIM_NIL), key = target, score = forced ? whim_number(0) : key;
  if (choice.decision != WHIM_NONE) {
    const whim_decision *decision = whim_enter_decision(&scorer.e, choice.decision);
    score = whim_number(choice.option.score);
    target = whim_evaluate(&scorer.e, decision->list, choice.option.target);
    if (choice.changed) key = whim_target_key(&scorer, decision, choice.option.target);
  }
  whim_host_push(&host, score);
  whim_host_push(&host, target);
  if (!choice.changed && !host.has_faults && !traced) {
    whim_host_close(&host);
    return 2;
  }
  lua_pushinteger(L, choice.decision + 1);
  whim_host_push(&host, key);
  if (choice.changed) {
    lua_pushinteger(L, choice.reason);
  } else {
    lua_pushboolean(L, false);
  }
  lua_pushvalue(L, WHIM_AT_FAULTS);
  if (traced) lua_pushvalue(L, WHIM_AT_TRACED_FAULTS);
  whim_host_close(&host);
  if (choice.changed && scorer.e.agent.loadout->has_times)
    whim_keep_times(&scorer.e.agent, &choice, times);
  if (choice.changed)
    whim_adopt(&choice, &bound->row, whim_row_ending(bound), choice.decision, scorer.e.now);
  return 6 + traced;
}

static int think(lua_State *L) {
  return run_think(L, false);
}

static int think_traced(lua_State *L) {
  return run_think(L, true);
}

/* trace_numbers(a trace's `numbers`) -> an array of them */
static int trace_numbers(lua_State *L) {
  size_t size;
  const char *packed = luaL_checklstring(L, 1, &size);
  if (size / sizeof(double) > INT32_MAX) whim_no_memory(L);
  int count = (int)(size / sizeof(double));
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    double number;
    memcpy(&number, packed + (size_t)i * sizeof number, sizeof number);
    lua_pushnumber(L, number);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

WHIM_INLINE int32_t check_lone_node(lua_State *L, int index, const whim_bound_row *bound) {
  if (bound->loadout->part_count == 0) whim_refuse(L, WHIM_AT_ROW, "row with a plan");
  const whim_plan *plan = bound->loadout->parts[0].plan;
  int32_t node = (int32_t)whim_check_whole(L, index, 0, plan->node_count - 1);
  if (plan->nodes[node].list) whim_refuse(L, index, "node with one value");
  return node;
}

/*
 * evaluate(row, now, agent, world, params, given, as_input, node [, thinker]) -> value, faults
 *
 * The node is one of the first plan, and does not vary with a list. As an input, it gives a number.
 */
static int evaluate(lua_State *L) {
  whim_bound_row *bound = whim_check_object(L, WHIM_AT_ROW, &whim_row_type);
  int32_t node = check_lone_node(L, WHIM_AT_THINKER, bound);
  if (WHIM_UNLIKELY(lua_gettop(L) > WHIM_AT_THINKER)) lua_remove(L, WHIM_AT_THINKER);
  bool as_input = lua_toboolean(L, WHIM_AT_MARKS), busy_already;
  whim_lua_host host;
  whim_scorer scorer;
  start(&scorer, &host, L, bound, bound->busy ? &busy_already : &bound->busy, false);
  whim_enter_part(&scorer.e, 0);
  whim_value value =
      as_input ? whim_evaluate_input(&scorer.e, node, 0) : whim_evaluate(&scorer.e, node, 0);
  if (value.type == WHIM_FAULT) whim_record_fault(&scorer.e, WHIM_NONE, 0, value);
  if (WHIM_UNLIKELY(value.type == WHIM_LIST)) {
    lua_createtable(L, value.as.list->count, 0);
    for (int32_t i = 0; i < value.as.list->count; i++) {
      whim_host_push(&host, value.as.list->items[i]);
      lua_rawseti(L, -2, i + 1);
    }
  } else {
    whim_host_push(&host, value);
  }
  lua_pushvalue(L, WHIM_AT_FAULTS);
  whim_host_close(&host);
  return 2;
}

/*
 * evaluate_inputs(row, now, agent, world, params, given, out, pairs)
 *
 * `pairs` lists a node, then its index in `out`, and so on. A node that faults gives -1.
 */
static int evaluate_inputs(lua_State *L) {
  enum { AT_OUT = WHIM_AT_MARKS, AT_PAIRS = WHIM_AT_THINKER, MOST_INPUTS = 64 };
  int32_t nodes[MOST_INPUTS], indexes[MOST_INPUTS];
  whim_bound_row *bound = whim_check_object(L, WHIM_AT_ROW, &whim_row_type);
  int count = (int)(whim_check_array(L, AT_PAIRS) / 2);
  if (count < 1 || count > MOST_INPUTS) whim_refuse(L, AT_PAIRS, "a few nodes");
  luaL_checktype(L, AT_OUT, LUA_TTABLE);
  for (int i = 0; i < count; i++) {
    lua_settop(L, AT_PAIRS);
    lua_rawgeti(L, AT_PAIRS, 2 * i + 1);
    lua_rawgeti(L, AT_PAIRS, 2 * i + 2);
    nodes[i] = check_lone_node(L, AT_PAIRS + 1, bound);
    indexes[i] = (int32_t)whim_check_whole(L, AT_PAIRS + 2, 1, INT32_MAX);
  }
  lua_settop(L, AT_OUT);
  bool busy_already;
  whim_lua_host host;
  whim_scorer scorer;
  start(&scorer, &host, L, bound, bound->busy ? &busy_already : &bound->busy, false);
  whim_enter_part(&scorer.e, 0);
  for (int i = 0; i < count; i++) {
    whim_value value = whim_evaluate_input(&scorer.e, nodes[i], 0);
    lua_pushnumber(L, value.type == WHIM_NUMBER ? value.as.number : -1);
    lua_rawseti(L, AT_OUT, indexes[i]);
  }
  whim_host_close(&host);
  return 0;
}

void whim_open_think(lua_State *L) {
  static const luaL_Reg functions[] = {{"think", think},
                                       {"trace", think_traced},
                                       {"trace_numbers", trace_numbers},
                                       {"evaluate", evaluate},
                                       {"evaluate_inputs", evaluate_inputs},
                                       {NULL, NULL}};
  static const char *const keys[] = {WHIM_KEYS_TO_READ};
  whim_need_stack(L, WHIM_UP_END);
  lua_newtable(L); /* the pool */
  for (const luaL_Reg *function = functions; function->name; function++) {
    for (int upvalue = 0; upvalue < 3; upvalue++) lua_pushvalue(L, -3);
    for (int key = 0; key < WHIM_UP_END - WHIM_UP_CORE; key++) lua_pushstring(L, keys[key]);
    lua_pushcclosure(L, function->func, WHIM_UP_END - 1);
    lua_setfield(L, -5, function->name);
  }
  lua_pop(L, 1);
}
