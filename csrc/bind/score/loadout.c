/* Puts plans together into a loadout, as lua/whim/plan/loadout.lua asks. */
#include "scoring.h"

WHIM_INTERNAL const whim_type whim_loadout_type = {"loadout"};

enum { PLANS = 1, PRIORITIES, CONDITIONS };
enum { CONDITION_SIZE = 4, MOST_OF_ANYTHING = 1 << 28 };

static const whim_bound_plan *push_plan(lua_State *L, int32_t part) {
  lua_rawgeti(L, PLANS, part + 1);
  const whim_bound_plan *bound = whim_test_object(L, -1, &whim_plan_type);
  if (!bound) whim_refuse(L, PLANS, "plans");
  return bound;
}

static void add_to(lua_State *L, int32_t *sum, size_t more) {
  if (more > (size_t)(MOST_OF_ANYTHING - *sum)) whim_refuse(L, PLANS, "smaller loadout");
  *sum += (int32_t)more;
}

/* Pushes a decision's conditions, which may be nil, and counts them. */
static size_t push_conditions(lua_State *L, int32_t index) {
  bool has_any = whim_rawgeti(L, CONDITIONS, index + 1) == LUA_TTABLE;
  return has_any ? (size_t)whim_rawlen(L, -1) / CONDITION_SIZE : 0;
}

static whim_condition read_condition(lua_State *L, const whim_loadout *loadout, int position) {
  int list = lua_gettop(L);
  for (int i = 1; i <= CONDITION_SIZE; i++) lua_rawgeti(L, list, position * CONDITION_SIZE + i);
  whim_condition condition;
  condition.part = (int32_t)whim_check_whole(L, list + 1, 1, loadout->part_count) - 1;
  condition.term =
      (int32_t)whim_check_whole(L, list + 2, 1, loadout->parts[condition.part].plan->term_count) -
      1;
  condition.multiplier = luaL_checknumber(L, list + 3);
  condition.slot = (int32_t)whim_check_whole(L, list + 4, 0, MOST_OF_ANYTHING) - 1;
  lua_settop(L, list);
  return condition;
}

/* Fills the user value on top of the stack too. It reads the plans again, since allocating may have
 * run code. */
static void read_parts(lua_State *L, whim_loadout *loadout, whim_part *parts, whim_entry *entries) {
  int32_t index = 0;
  for (int32_t i = 0; i < loadout->part_count; i++) {
    const whim_bound_plan *bound = push_plan(L, i);
    whim_part part = {&bound->plan, bound->initial, loadout->term_count, loadout->node_count};
    parts[i] = part;
    add_to(L, &loadout->term_count, (size_t)part.plan->term_count);
    add_to(L, &loadout->node_count, (size_t)part.plan->node_count);
    if (part.plan->depth > loadout->depth) loadout->depth = part.plan->depth;
    for (int32_t d = 0; d < part.plan->decision_count && index < loadout->decision_count; d++) {
      entries[index].decision = &part.plan->decisions[d];
      entries[index++].part = i;
      loadout->has_times |= whim_has_times(&part.plan->decisions[d]);
    }
    whim_get_uservalue(L, -1);
    lua_rawseti(L, -3, i + 1);
    lua_pop(L, 1);
  }
  loadout->decision_count = index;
}

static void read_entries(lua_State *L, const whim_loadout *loadout, whim_entry *entries,
                         whim_condition *conditions, int32_t room) {
  int32_t used = 0;
  for (int32_t i = 0; i < loadout->decision_count; i++) {
    entries[i].priority =
        whim_rawgeti(L, PRIORITIES, i + 1) == LUA_TNUMBER ? lua_tonumber(L, -1) : 1;
    entries[i].first_condition = used;
    lua_pop(L, 1);
    if (room == 0) continue;
    for (size_t k = 0, count = push_conditions(L, i); k < count && used < room; k++) {
      conditions[used++] = read_condition(L, loadout, (int)k);
    }
    lua_pop(L, 1);
  }
  entries[loadout->decision_count].first_condition = used;
}

static void share_steps(whim_loadout *loadout) {
  int64_t loops = 0, breadth = 0;
  for (int32_t i = 0; i < loadout->part_count; i++) {
    loops += loadout->parts[i].plan->loop_count;
    breadth += loadout->parts[i].plan->breadth;
  }
  for (const whim_entry *entry = loadout->entries;
       entry < loadout->entries + loadout->decision_count; entry++) {
    if (entry->decision->list) breadth += entry[1].first_condition - entry->first_condition;
  }
  bool is_broad = breadth > WHIM_ALL_TARGET_STEPS / WHIM_MAX_TARGETS;
  loadout->most_targets = is_broad ? (int32_t)(WHIM_ALL_TARGET_STEPS / breadth) : WHIM_MAX_TARGETS;
  loadout->loop_steps = (int32_t)(WHIM_ALL_LOOP_STEPS / (loops ? loops : 1));
}

/*
 * loadout(plans, priorities, conditions) -> loadout
 *
 * The last two go by decision, and may have gaps. A decision's conditions are an array of four
 * numbers each: the part, its term, the multiplier, and the slot or 0.
 */
static int loadout_new(lua_State *L) {
  int32_t part_count = 0, decision_count = 0, condition_count = 0;
  add_to(L, &part_count, whim_check_array(L, PLANS));
  luaL_checktype(L, PRIORITIES, LUA_TTABLE);
  luaL_checktype(L, CONDITIONS, LUA_TTABLE);
  lua_settop(L, CONDITIONS);
  for (int32_t i = 0; i < part_count; i++) {
    add_to(L, &decision_count, (size_t)push_plan(L, i)->plan.decision_count);
    lua_pop(L, 1);
  }
  for (lua_pushnil(L); lua_next(L, CONDITIONS); lua_pop(L, 1)) {
    if (lua_istable(L, -1))
      add_to(L, &condition_count, (size_t)whim_rawlen(L, -1) / CONDITION_SIZE);
  }
  /* Doubles first, for their alignment where pointers have 32 bits. */
  size_t head = (sizeof(whim_loadout) + 7) / 8 * 8;
  double bytes = (double)head + (double)condition_count * sizeof(whim_condition) +
                 (decision_count + 1.0) * sizeof(whim_entry) +
                 (double)part_count * sizeof(whim_part);
  if (bytes > INT32_MAX) whim_no_memory(L);
  whim_loadout *loadout = whim_new_object(L, &whim_loadout_type, (size_t)bytes);
  whim_condition *conditions = (whim_condition *)((char *)loadout + head);
  whim_entry *entries = (whim_entry *)(conditions + condition_count);
  whim_part *parts = (whim_part *)(entries + decision_count + 1);
  whim_loadout made = {part_count, decision_count, 0,          0, 0, false,
                       parts,      entries,        conditions, 0, 0};
  lua_createtable(L, part_count, 1);
  read_parts(L, &made, parts, entries);
  read_entries(L, &made, entries, conditions, condition_count);
  share_steps(&made);
  lua_pushvalue(L, -2);
  lua_rawseti(L, -2, 0);
  whim_set_uservalue(L, -2);
  *loadout = made;
  return 1;
}

void whim_open_loadout(lua_State *L) {
  static const luaL_Reg functions[] = {{"loadout", loadout_new}, {NULL, NULL}};
  whim_register(L, functions);
}
