/* A crowd's units, one row at a time. */
#include "crowd.h"

/* crowd_resize(crowd, count): a crowd that was gathered has no rows, or is left with none */
static int crowd_resize(lua_State *L) {
  whim_bound_crowd *bound = whim_check_crowd(L);
  int32_t count = (int32_t)whim_check_whole(L, 2, 0, bound->crowd.capacity);
  if (count > 0 && bound->gathered && bound->crowd.count > 0) whim_refuse(L, 1, "crowd by hand");
  whim_leave_gathering(bound);
  whim_crowd_resize(&bound->crowd, count);
  return 0;
}

/* crowd_reset(crowd, row): a new unit takes the row */
static int crowd_reset(lua_State *L) {
  whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  whim_crowd_reset(crowd, whim_check_row(L, 2, crowd));
  return 0;
}

/* crowd_swap(crowd, row, row): their units change places, and their cells stay */
static int crowd_swap(lua_State *L) {
  whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  whim_crowd_swap(crowd, whim_check_row(L, 2, crowd), whim_check_row(L, 3, crowd));
  return 0;
}

/* crowd_stop(crowd, row, finished): ends its current option */
static int crowd_stop(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  whim_crowd_stop(crowd, whim_check_row(L, 2, crowd), lua_toboolean(L, 3));
  return 0;
}

/* crowd_choice(crowd, row) -> id, target, score; or nothing, for no option; or false, for no row.
 * A target that was filled by hand is its row, while it has one. */
static int crowd_choice(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  double row = lua_type(L, 2) == LUA_TNUMBER ? lua_tonumber(L, 2) : 0;
  if (!(row >= 1 && row <= crowd->count) || row != (int32_t)row) {
    lua_pushboolean(L, false);
    return 1;
  }
  const whim_unit *unit = whim_unit_at(crowd, (int32_t)row - 1);
  if (unit->current == WHIM_NONE) return 0;
  whim_get_uservalue(L, 1);
  lua_rawgeti(L, -1, WHIM_SHELF_OBJECTS);
  int objects = lua_gettop(L);
  lua_pushinteger(L, unit->current + 1);
  whim_cell target = unit->target;
  if (whim_tag_of(target) == WHIM_TAG_UNIT) {
    int32_t target_row = whim_target_row(crowd, unit);
    target = target_row == WHIM_NONE ? whim_tagged(WHIM_TAG_NIL) : target_row + 1;
  }
  whim_push_target(L, objects, target);
  lua_pushnumber(L, unit->score);
  return 3;
}

/* crowd_changed(crowd, first, last) -> an array of the rows that changed since crowd_begin */
static int crowd_changed(lua_State *L) {
  const whim_crowd *crowd = whim_start_call(L, 3).crowd;
  int32_t first = (int32_t)whim_check_whole(L, 2, 1, INT32_MAX) - 1;
  int32_t end = (int32_t)whim_check_whole(L, 3, 0, crowd->count), count = 0;
  lua_newtable(L);
  for (int32_t row = first; row < end; row++) {
    if (whim_unit_at(crowd, row)->changed_at != crowd->thinks) continue;
    lua_pushinteger(L, row + 1);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

/* crowd_unit(crowd, row) -> its serial, its current id or 0, its seat, its cohort */
static int crowd_unit(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  int32_t row = whim_check_row(L, 2, crowd);
  const whim_unit *unit = whim_unit_at(crowd, row);
  whim_push_whole(L, unit->serial);
  lua_pushinteger(L, unit->current + 1);
  lua_pushinteger(L, crowd->seats[row] + 1);
  lua_pushinteger(L, unit->cohort + 1);
  return 4;
}

/* crowd_agent(crowd, row) -> what was gathered there, or what stands for a row by hand */
static int crowd_agent(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  whim_cell agent = whim_entities(crowd)[whim_check_row(L, 2, crowd)];
  whim_push_crowd_cell(L, whim_start_call(L, 2).objects, agent);
  return 1;
}

/* crowd_row(crowd, seat, serial) -> the unit's row and switches, or nothing if it has left */
static int crowd_row(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  const whim_unit *unit = &crowd->units[whim_check_whole(L, 2, 1, crowd->seats_used) - 1];
  if (unit->row == WHIM_NONE || unit->serial != luaL_checknumber(L, 3)) return 0;
  lua_pushinteger(L, unit->row + 1);
  whim_push_whole(L, unit->switches);
  return 2;
}

/* The arguments that crowd_pull and crowd_push start with. */
typedef struct transfer {
  int32_t seat, decisions;
  whim_unit *unit;
  whim_row *row;
  whim_rng *rng;
} transfer;

static transfer check_transfer(lua_State *L, const whim_crowd *crowd) {
  transfer t;
  whim_bound_row *bound = whim_check_object(L, 3, &whim_row_type);
  t.seat = crowd->seats[whim_check_row(L, 2, crowd)];
  t.unit = &crowd->units[t.seat];
  t.row = &bound->row;
  t.decisions = bound->plan->plan.decision_count;
  t.rng = whim_check_object(L, 4, &whim_rng_type);
  if (!t.rng) t.rng = &t.unit->rng; /* never, but the analyzer cannot see that a refusal raises */
  luaL_checktype(L, 5, LUA_TTABLE);
  return t;
}

/* WHIM_NONE for an id that no program has had yet. */
static int32_t id_at(lua_State *L, const whim_crowd *crowd, int32_t decision) {
  lua_rawgeti(L, 5, decision + 1);
  double id = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return id >= 1 && id <= crowd->id_count ? (int32_t)id - 1 : WHIM_NONE;
}

/*
 * crowd_pull(crowd, row, a brain's row, generator, the ids of its decisions)
 *   -> its current decision or 0, target, key, switches, forced
 *
 * Copies a unit into the brain's row and the generator. `switches` counts changes of option.
 */
static int crowd_pull(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  transfer t = check_transfer(L, crowd);
  int32_t current = WHIM_NONE;
  for (int32_t i = 0; i < t.decisions; i++) {
    int32_t id = id_at(L, crowd, i);
    if (id == WHIM_NONE) continue;
    whim_slots(t.row)[i].ended = crowd->ended[id][t.seat];
    if (id == t.unit->current) current = i;
  }
  whim_unit_to_row(crowd, t.unit, current, t.row);
  *t.rng = t.unit->rng;
  whim_unit unit = *t.unit;
  int objects = whim_start_call(L, 1).objects;
  lua_pushinteger(L, current + 1);
  whim_push_target(L, objects, unit.target);
  whim_push_target(L, objects, unit.key);
  whim_push_whole(L, unit.switches);
  lua_pushboolean(L, unit.forced);
  return 5;
}

static whim_cell argument_cell(const whim_crowd_call *call, int index) {
  lua_pushvalue(call->L, index);
  whim_cell cell = whim_to_cell(call, lua_type(call->L, -1));
  lua_pop(call->L, 1);
  return cell;
}

/* crowd_push(the arguments of crowd_pull, target, key, forced, cohort): the reverse. It leaves
 * `switches` as it is, and keeps the later of two endings. A new option has a score of 0. */
static int crowd_push(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 9);
  const whim_crowd *crowd = call.crowd;
  transfer t = check_transfer(L, crowd);
  whim_unit *unit = t.unit;
  int32_t cohort = (int32_t)whim_check_whole(L, 9, 1, crowd->cohort_count) - 1;
  whim_cell target = argument_cell(&call, 6), key = argument_cell(&call, 7);
  int32_t current = t.row->current == WHIM_NONE ? WHIM_NONE : id_at(L, crowd, t.row->current);
  if (unit->current != WHIM_NONE && unit->current != current) {
    crowd->ended[unit->current][t.seat] = crowd->now;
  }
  for (int32_t i = 0; i < t.decisions; i++) {
    int32_t id = id_at(L, crowd, i);
    double ended = whim_slots(t.row)[i].ended;
    if (id != WHIM_NONE && ended > crowd->ended[id][t.seat]) crowd->ended[id][t.seat] = ended;
  }
  unit->forced = lua_toboolean(L, 8);
  if (current != unit->current || !whim_same_cell(key, unit->key) || unit->forced) {
    unit->score = 0;
    unit->entity = unit->target_seat = WHIM_NONE;
  }
  unit->current = current;
  unit->target = target;
  unit->key = key;
  unit->cohort = cohort;
  unit->started = t.row->started;
  unit->start_rank = t.row->start_rank;
  unit->start_share = t.row->start_share;
  unit->seed = t.row->seed;
  unit->finishes = t.row->finishes;
  unit->running = t.row->running;
  unit->rng = *t.rng;
  return 0;
}

/* crowd_revive(crowd, row, serial, score, the row of its target or 0): what a save has besides */
static int crowd_revive(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  int32_t row = whim_check_row(L, 2, crowd);
  int64_t serial = whim_check_whole(L, 3, 1, (INT64_C(1) << WHIM_PAYLOAD_BITS) - 1);
  double score = luaL_checknumber(L, 4);
  int32_t target = (int32_t)whim_check_whole(L, 5, 0, crowd->count) - 1;
  whim_unit *unit = whim_unit_at(crowd, row);
  unit->serial = (double)serial;
  unit->score = score;
  unit->target_seat = target == WHIM_NONE ? WHIM_NONE : crowd->seats[target];
  whim_cell *entity = whim_entities(crowd) + row;
  if (whim_tag_of(*entity) == WHIM_TAG_UNIT) *entity = whim_box(WHIM_TAG_UNIT, (uint64_t)serial);
  return 0;
}

void whim_open_crowd_units(lua_State *L) {
  static const luaL_Reg plain[] = {{"crowd_resize", crowd_resize},
                                   {"crowd_reset", crowd_reset},
                                   {"crowd_swap", crowd_swap},
                                   {"crowd_stop", crowd_stop},
                                   {"crowd_choice", crowd_choice},
                                   {"crowd_unit", crowd_unit},
                                   {"crowd_agent", crowd_agent},
                                   {"crowd_row", crowd_row},
                                   {"crowd_pull", crowd_pull},
                                   {"crowd_revive", crowd_revive},
                                   {NULL, NULL}};
  static const luaL_Reg exclusive[] = {
      {"crowd_changed", crowd_changed}, {"crowd_push", crowd_push}, {NULL, NULL}};
  whim_register(L, plain);
  whim_register_exclusive(L, exclusive);
}
