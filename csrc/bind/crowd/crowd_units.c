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
 * A target that was filled by hand is its row, and once it has none, there is no option. */
static int crowd_choice(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  double row = lua_type(L, 2) == LUA_TNUMBER ? lua_tonumber(L, 2) : 0;
  if (!(row >= 1 && row <= crowd->count) || row != (int32_t)row) {
    lua_pushboolean(L, false);
    return 1;
  }
  const whim_unit *unit = whim_unit_at(crowd, (int32_t)row - 1);
  bool is_by_hand = whim_tag_of(unit->target) == WHIM_TAG_UNIT;
  int32_t target_row = is_by_hand ? whim_target_row(crowd, unit) : 0;
  if (unit->state.current == WHIM_NONE || target_row == WHIM_NONE) return 0;
  whim_get_uservalue(L, 1);
  lua_rawgeti(L, -1, WHIM_ANCHOR_OBJECTS);
  int objects = lua_gettop(L);
  lua_pushinteger(L, unit->state.current + 1);
  whim_push_target(L, objects, is_by_hand ? target_row + 1 : unit->target);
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

/* crowd_unit(crowd, row) -> its serial, its index, its current id or 0, whether it has own holds */
static int crowd_unit(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  int32_t row = whim_check_row(L, 2, crowd);
  const whim_unit *unit = whim_unit_at(crowd, row);
  whim_push_whole(L, unit->serial);
  lua_pushinteger(L, crowd->unit_of[row] + 1);
  lua_pushinteger(L, unit->state.current + 1);
  lua_pushboolean(L, unit->holds);
  return 4;
}

/* A radix sort, after which `from` is spoilt. In order, a think reads its rows faster. */
static void sort_rows(int32_t *from, int32_t *to, int32_t count) {
  for (int shift = 0; shift < 24; shift += 8) {
    int32_t starts[257] = {0}, *emptied = from;
    for (int32_t i = 0; i < count; i++) starts[(from[i] >> shift & 255) + 1]++;
    for (int i = 0; i < 256; i++) starts[i + 1] += starts[i];
    for (int32_t i = 0; i < count; i++) to[starts[from[i] >> shift & 255]++] = from[i];
    from = to;
    to = emptied;
  }
}

/* crowd_find_rows(crowd, array, whether to pick them for a think) -> nothing, or false and one that
 * will not do. Picked rows may come only once, and give true, the least and the greatest. */
static int crowd_find_rows(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 3);
  whim_bound_crowd *bound = call.bound;
  int32_t count = whim_read_rows(&call, 2).count, *listed = bound->listed;
  bool ascends = true;
  for (int32_t i = 0; i < count; i++) {
    ascends &= i == 0 || listed[i] > listed[i - 1];
    if ((uint32_t)listed[i] < (uint32_t)call.crowd->count) continue;
    lua_pushboolean(L, false);
    lua_rawgeti(L, 2, i + 1);
    return 2;
  }
  if (!lua_toboolean(L, 3)) return 0;
  bound->picked_count = 0;
  if (bound->picked_room < bound->listed_room) {
    bound->picked = whim_crowd_memory(&call, bound->picked, 0, bound->listed_room, sizeof *listed);
    bound->picked_room = bound->listed_room;
  }
  int32_t *picked = bound->picked;
  if (ascends) memcpy(picked, listed, (size_t)count * sizeof *listed);
  if (!ascends) sort_rows(listed, picked, count);
  for (int32_t i = 1; !ascends && i < count; i++) {
    if (picked[i] > picked[i - 1]) continue;
    lua_pushboolean(L, false);
    lua_pushinteger(L, picked[i] + 1);
    return 2;
  }
  bound->picked_count = count;
  lua_pushboolean(L, true);
  lua_pushinteger(L, count ? picked[0] + 1 : 1);
  lua_pushinteger(L, count ? picked[count - 1] + 1 : 0);
  return 3;
}

/* crowd_agent(crowd, row) -> what was gathered there, or what stands for a row by hand */
static int crowd_agent(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  whim_cell agent = whim_entities(crowd)[whim_check_row(L, 2, crowd)];
  whim_push_crowd_cell(L, whim_start_call(L, 2).objects, agent);
  return 1;
}

/* crowd_row(crowd, index, serial) -> the unit's row and switches, or nothing if it has left */
static int crowd_row(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  const whim_unit *unit = &crowd->units[whim_check_whole(L, 2, 1, crowd->capacity) - 1];
  if (unit >= crowd->units + crowd->units_used) return 0; /* after a rewind */
  if (unit->row == WHIM_NONE || unit->serial != luaL_checknumber(L, 3)) return 0;
  lua_pushinteger(L, unit->row + 1);
  whim_push_whole(L, unit->state.switches);
  return 2;
}

static whim_unit *check_unit(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  return whim_unit_at(crowd, whim_check_row(L, 2, crowd));
}

/* crowd_pull(crowd, row, generator, takes) -> its current id or 0, target, key, switches, reason,
 * whether it has lost that decision's package. It copies the unit's generator, and if it `takes`
 * the reason, the unit no longer has that. */
static int crowd_pull(lua_State *L) {
  whim_unit *original = check_unit(L), unit = *original;
  *(whim_rng *)whim_check_object(L, 3, &whim_rng_type) = unit.rng;
  if (unit.state.reason && lua_toboolean(L, 4)) original->state.reason = WHIM_NO_REASON;
  whim_crowd_call call = whim_start_call(L, 1);
  int objects = call.objects;
  lua_pushinteger(L, unit.state.current + 1);
  whim_push_target(L, objects, unit.target);
  whim_push_target(L, objects, unit.key);
  whim_push_whole(L, unit.state.switches);
  lua_pushinteger(L, unit.state.reason);
  lua_pushboolean(L, whim_has_lost_package(call.crowd, (int32_t)(original - call.crowd->units)));
  return 6;
}

/* crowd_push(crowd, row, generator): copies it back */
static int crowd_push(lua_State *L) {
  whim_unit *unit = check_unit(L);
  unit->rng = *(const whim_rng *)whim_check_object(L, 3, &whim_rng_type);
  return 0;
}

/* crowd_running(crowd, row): notes that the current option's action has said "running" */
static int crowd_running(lua_State *L) {
  check_unit(L)->state.running = true;
  return 0;
}

/* crowd_watch(crowd, row): has it wait for Lua in its next think */
static int crowd_watch(lua_State *L) {
  check_unit(L)->will_wait = true;
  return 0;
}

/* crowd_force(crowd, row, id, restart, target, key, the row of the target or 0) */
static int crowd_force(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 7);
  int32_t row = whim_check_row(L, 2, call.crowd);
  int32_t id = (int32_t)whim_check_whole(L, 3, 1, call.crowd->id_count) - 1;
  whim_aim aim = whim_no_aim();
  aim.entity = (int32_t)whim_check_whole(L, 7, 0, call.crowd->count) - 1;
  lua_pushvalue(L, 5);
  aim.target = whim_pop_cell(&call);
  lua_pushvalue(L, 6);
  aim.key = whim_pop_cell(&call);
  whim_unit *unit = whim_unit_at(call.crowd, row);
  unit->state.reason = WHIM_NO_REASON;
  whim_forget_lengths(call.crowd, row, id);
  whim_row_force(&unit->state, whim_unit_ending(call.crowd, row), id, call.crowd->now,
                 lua_toboolean(L, 4));
  whim_aim_unit(call.crowd, unit, aim);
  unit->key = aim.key;
  unit->score = 0;
  return 0;
}

static void set_length(const whim_crowd_call *call, int32_t row, int32_t id, double length) {
  if (!isnan(length)) whim_need_lengths(call, id);
  double *place = whim_unit_length(call->crowd, id, row);
  if (place) *place = length;
}

/* crowd_cooldown(crowd, row, id, length): for a decision that has just ended */
static int crowd_cooldown(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 4);
  int32_t id = (int32_t)whim_check_whole(L, 3, 1, call.crowd->id_count) - 1;
  set_length(&call, whim_check_row(L, 2, call.crowd), id, luaL_checknumber(L, 4));
  return 0;
}

/* crowd_recall(crowd, row, id, time): says when a decision last ended */
static int crowd_recall(lua_State *L) {
  const whim_crowd *crowd = whim_start_call(L, 4).crowd;
  int32_t index = crowd->unit_of[whim_check_row(L, 2, crowd)];
  crowd->ids[whim_check_whole(L, 3, 1, crowd->id_count) - 1].ended[index] = luaL_checknumber(L, 4);
  return 0;
}

/* crowd_read(crowd, row) -> as row_read, with ids for decisions, and with `target`, `key` and
 * `score` */
static int crowd_read(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 2);
  int32_t row = whim_check_row(L, 2, call.crowd), index = call.crowd->unit_of[row];
  const whim_unit *unit = &call.crowd->units[index];
  whim_push_row(L, &unit->state);
  for (int32_t id = 0; id < call.crowd->id_count; id++)
    whim_push_ending(L, id, call.crowd->ids[id].ended[index]);
  lua_pop(L, 1);
  for (int32_t id = 0; call.crowd->has_lengths && id < call.crowd->id_count; id++) {
    const double *length = whim_unit_length(call.crowd, id, row);
    bool has_run = id == unit->state.current || call.crowd->ids[id].ended[index] != WHIM_NEVER;
    if (length && has_run) whim_push_length(L, id, *length);
  }
  whim_push_target(L, call.objects, unit->target);
  lua_setfield(L, -2, "target");
  whim_push_target(L, call.objects, unit->key);
  lua_setfield(L, -2, "key");
  lua_pushnumber(L, unit->score);
  lua_setfield(L, -2, "score");
  return 1;
}

/* crowd_write(crowd, row, such a table, the row of its target or 0) */
static int crowd_write(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 4);
  const whim_crowd *crowd = call.crowd;
  int32_t row = whim_check_row(L, 2, crowd), index = crowd->unit_of[row];
  whim_row state = whim_read_row(L, 3, crowd->id_count);
  lua_getfield(L, 3, "lengths");
  int32_t lengths = lua_isnil(L, -1) && !crowd->has_lengths ? 0 : crowd->id_count;
  lua_pop(L, 1);
  for (int32_t id = 0; id < lengths; id++) set_length(&call, row, id, whim_read_length(L, 3, id));
  whim_aim aim = whim_no_aim();
  aim.entity = (int32_t)whim_check_whole(L, 4, 0, crowd->count) - 1;
  lua_getfield(L, 3, "target");
  aim.target = whim_pop_cell(&call);
  lua_getfield(L, 3, "key");
  aim.key = whim_pop_cell(&call);
  lua_getfield(L, 3, "score");
  whim_unit *unit = &crowd->units[index];
  unit->score = lua_tonumber(L, -1);
  lua_pop(L, 1);
  unit->state = state;
  unit->key = aim.key;
  whim_aim_unit(crowd, unit, aim);
  for (int32_t id = 0; id < crowd->id_count; id++)
    crowd->ids[id].ended[index] = whim_read_ending(L, id);
  return 0;
}

/* crowd_revive(crowd, row, serial): makes its unit the one that a save has */
static int crowd_revive(lua_State *L) {
  whim_unit *unit = check_unit(L);
  int64_t serial = whim_check_whole(L, 3, 1, (INT64_C(1) << WHIM_PAYLOAD_BITS) - 1);
  whim_cell *entity = whim_entities(&whim_check_crowd(L)->crowd) + unit->row;
  unit->serial = (double)serial;
  if (whim_tag_of(*entity) == WHIM_TAG_UNIT) *entity = whim_box(WHIM_TAG_UNIT, (uint64_t)serial);
  return 0;
}

void whim_open_crowd_units(lua_State *L) {
  static const luaL_Reg plain[] = {
      {"crowd_resize", crowd_resize},   {"crowd_reset", crowd_reset},
      {"crowd_swap", crowd_swap},       {"crowd_stop", crowd_stop},
      {"crowd_choice", crowd_choice},   {"crowd_unit", crowd_unit},
      {"crowd_agent", crowd_agent},     {"crowd_row", crowd_row},
      {"crowd_pull", crowd_pull},       {"crowd_push", crowd_push},
      {"crowd_running", crowd_running}, {"crowd_watch", crowd_watch},
      {"crowd_revive", crowd_revive},   {NULL, NULL},
  };
  static const luaL_Reg exclusive[] = {
      {"crowd_changed", crowd_changed},   {"crowd_find_rows", crowd_find_rows},
      {"crowd_cooldown", crowd_cooldown}, {"crowd_recall", crowd_recall},
      {"crowd_force", crowd_force},       {"crowd_read", crowd_read},
      {"crowd_write", crowd_write},       {NULL, NULL},
  };
  whim_register(L, plain);
  whim_register_exclusive(L, exclusive);
}
