/* Rows. Lua counts decisions from 1, with 0 for none. */
#include "../chance/method.h"
#include "scoring.h"

WHIM_INTERNAL const whim_type whim_row_type = {"row"};

static whim_bound_row *push_row(lua_State *L, int plan_index) {
  const whim_bound_plan *plan = whim_check_object(L, plan_index, &whim_plan_type);
  size_t count = (size_t)plan->plan.decision_count;
  whim_bound_row *bound =
      whim_new_object(L, &whim_row_type, sizeof *bound + count * sizeof(whim_slot));
  bound->plan = plan;
  bound->row.current = WHIM_NONE;
  for (size_t i = 0; i < count; i++) {
    whim_slots(&bound->row)[i].ended = WHIM_NEVER;
    whim_slots(&bound->row)[i].priority = 1;
  }
  whim_get_uservalue(L, plan_index);
  whim_set_uservalue(L, -2);
  return bound;
}

static int32_t check_decision(lua_State *L, int index, const whim_bound_row *bound, int least) {
  return (int32_t)whim_check_whole(L, index, least, bound->plan->plan.decision_count) - 1;
}

/* row(plan, seed, momentum, tolerant, the four parts of a method) -> row */
static int row_new(lua_State *L) {
  uint32_t seed = (uint32_t)whim_check_whole(L, 2, 0, UINT32_MAX);
  double momentum = luaL_checknumber(L, 3);
  bool tolerant = lua_toboolean(L, 4);
  whim_method method = whim_check_method(L, 5);
  whim_row *row = &push_row(L, 1)->row;
  row->seed = seed;
  row->momentum = momentum;
  row->tolerant = tolerant;
  row->method = method;
  return 1;
}

/* row_move(row, plan, current) -> a row like it for another plan, with fresh slots */
static int row_move(lua_State *L) {
  const whim_bound_row *old = whim_check_object(L, 1, &whim_row_type);
  lua_settop(L, 3);
  whim_bound_row *moved = push_row(L, 2);
  int32_t current = check_decision(L, 3, moved, 0);
  moved->row = old->row;
  moved->row.current = current;
  return 1;
}

/* row_ended(row, decision [, time]) -> when it last ended, or -inf. A time replaces that. */
static int row_ended(lua_State *L) {
  whim_bound_row *bound = whim_check_object(L, 1, &whim_row_type);
  whim_slot *slot = whim_slots(&bound->row) + check_decision(L, 2, bound, 1);
  slot->ended = luaL_optnumber(L, 3, slot->ended);
  lua_pushnumber(L, slot->ended);
  return 1;
}

/* row_prioritize(row, decision [, multiplier]) -> its multiplier, which a given one replaces */
static int row_prioritize(lua_State *L) {
  whim_bound_row *bound = whim_check_object(L, 1, &whim_row_type);
  whim_slot *slot = whim_slots(&bound->row) + check_decision(L, 2, bound, 1);
  slot->priority = luaL_optnumber(L, 3, slot->priority);
  lua_pushnumber(L, slot->priority);
  return 1;
}

/* row_shift(row, from, to): moves every stored time, so that `to` is what `from` was */
static int row_shift(lua_State *L) {
  whim_bound_row *bound = whim_check_object(L, 1, &whim_row_type);
  double from = luaL_checknumber(L, 2), to = luaL_checknumber(L, 3);
  whim_slot *slots = whim_slots(&bound->row);
  bound->row.started = bound->row.started - from + to;
  for (int32_t i = 0; i < bound->plan->plan.decision_count; i++) {
    slots[i].ended = slots[i].ended - from + to;
  }
  return 0;
}

/* row_switch(row, decision, now, finished): starts a decision, or none */
static int row_switch(lua_State *L) {
  whim_bound_row *bound = whim_check_object(L, 1, &whim_row_type);
  int32_t decision = check_decision(L, 2, bound, 0);
  whim_row_switch(&bound->row, decision, luaL_checknumber(L, 3));
  if (lua_toboolean(L, 4)) bound->row.finishes++;
  bound->switches++;
  return 0;
}

/* row_read(row) -> current, started, start_rank, start_share, seed, finishes, running */
static int row_read(lua_State *L) {
  const whim_row *row = &((whim_bound_row *)whim_check_object(L, 1, &whim_row_type))->row;
  whim_push_whole(L, row->current + 1);
  lua_pushnumber(L, row->started);
  lua_pushnumber(L, row->start_rank);
  lua_pushnumber(L, row->start_share);
  whim_push_whole(L, row->seed);
  whim_push_whole(L, row->finishes);
  lua_pushboolean(L, row->running);
  return 7;
}

/* row_write(row, what row_read returns) */
static int row_write(lua_State *L) {
  whim_bound_row *bound = whim_check_object(L, 1, &whim_row_type);
  whim_row row = bound->row;
  row.current = check_decision(L, 2, bound, 0);
  row.started = luaL_checknumber(L, 3);
  row.start_rank = luaL_checknumber(L, 4);
  row.start_share = luaL_checknumber(L, 5);
  row.seed = (uint32_t)whim_check_whole(L, 6, 0, UINT32_MAX);
  row.finishes = (uint32_t)whim_check_whole(L, 7, 0, UINT32_MAX);
  row.running = lua_toboolean(L, 8);
  bound->row = row;
  bound->switches++;
  return 0;
}

/* row_running(row): notes that the current option's action has said "running" */
static int row_running(lua_State *L) {
  whim_bound_row *bound = whim_check_object(L, 1, &whim_row_type);
  bound->row.running = true;
  return 0;
}

/* row_busy(row) -> whether an input of its own think is running */
static int row_busy(lua_State *L) {
  const whim_bound_row *bound = whim_check_object(L, 1, &whim_row_type);
  lua_pushboolean(L, bound->busy);
  return 1;
}

void whim_open_row(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"row", row_new},
      {"row_move", row_move},
      {"row_ended", row_ended},
      {"row_prioritize", row_prioritize},
      {"row_shift", row_shift},
      {"row_switch", row_switch},
      {"row_read", row_read},
      {"row_write", row_write},
      {"row_running", row_running},
      {"row_busy", row_busy},
      {NULL, NULL},
  };
  whim_register(L, functions);
}
