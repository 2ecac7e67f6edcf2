/* Thinking and explaining for a crowd, after crowd_begin. */
#include "crowd.h"

#include "../../core/crowd/crowd_think.h"
#include "../score/host.h"
#include "../spatial/index.h"

typedef struct lua_caller {
  whim_caller base;
  whim_crowd_call call;
  int faults, outgrown; /* on the stack: nil, or arrays */
  int thinker;          /* there too */
  int faults_left, pieces;
  int32_t last_faulty_row, faulty_rows;
} lua_caller;

static void append_to(lua_State *L, int array, int position) {
  if (position == 1) {
    lua_newtable(L);
    lua_replace(L, array);
  }
  lua_rawseti(L, array, position);
}

/* The crowd keeps only the newest piece, and this call the rest. */
static void grow_scratch(whim_caller *base, size_t bytes) {
  lua_caller *caller = (lua_caller *)base;
  lua_State *L = caller->call.L;
  whim_bound_crowd *bound = caller->call.bound;
  if (bytes > SIZE_MAX / 2) whim_no_memory(L);
  lua_rawgeti(L, caller->call.anchors, 0);
  append_to(L, caller->outgrown, ++caller->pieces);
  char *memory = lua_newuserdata(L, bytes);
  lua_rawseti(L, caller->call.anchors, 0);
  base->memory = bound->scratch = memory;
  base->bytes = bound->scratch_room = bytes;
}

static void *reserve_block(whim_caller *base, size_t bytes) {
  const whim_crowd_call *call = &((lua_caller *)base)->call;
  whim_bound_crowd *bound = call->bound;
  if (bound->block_room < bytes) {
    bytes += WHIM_SPARE_BYTES;
    bound->block_memory = whim_crowd_memory(call, bound->block_memory, 0, bytes, 1);
    bound->block_room = bytes;
  }
  return bound->block_memory;
}

static void add_fault(whim_caller *base, const whim_row_fault *fault) {
  lua_caller *caller = (lua_caller *)base;
  caller->faulty_rows += fault->row != caller->last_faulty_row;
  caller->last_faulty_row = fault->row;
  if (caller->faults_left == 0) return;
  caller->faults_left--;
  lua_State *L = caller->call.L;
  whim_fault_record record = {.term = fault->term,
                              .target = fault->target,
                              .culprit = fault->culprit,
                              .problem = fault->problem,
                              .visit = {.list = fault->list, .position = fault->position}};
  whim_add_fault(L, caller->faults, &record);
  whim_push_crowd_cell(L, caller->call.objects,
                       fault->problem == WHIM_STRAY_TARGET ? fault->found + 1 : fault->found);
  if (whim_tag_of(fault->found) == WHIM_TAG_OWNER) {
    lua_pop(L, 1);
    lua_newtable(L);
  }
  lua_setfield(L, -2, "found");
  whim_push_target(L, caller->call.objects, fault->item);
  lua_setfield(L, -2, "item");
  whim_set_whole(L, "row", fault->row + 1);
  whim_set_whole(L, "column_id", fault->column);
  whim_set_whole(L, "target_row", fault->target_row + 1);
  lua_pop(L, 1);
}

/* Pops a value. */
static whim_cell take_cell(const lua_caller *caller, int type) {
  whim_cell cell =
      type == LUA_TFUNCTION ? whim_tagged(WHIM_TAG_FUNCTION) : whim_to_cell(&caller->call, type);
  lua_pop(caller->call.L, 1);
  return cell;
}

static whim_cell call_cells(lua_caller *caller, const whim_cell *cells, int count,
                            bool as_thinker) {
  lua_State *L = caller->call.L;
  whim_state *state = whim_get_state(L);
  int status = LUA_ERRRUN;
  if (state->stack_load + WHIM_LOAD_OF_A_CROWD > WHIM_MOST_LOAD) {
    lua_pushliteral(L, WHIM_TOO_DEEP);
  } else {
    for (int i = 0; i < count; i++) {
      whim_push_crowd_cell(L, caller->call.objects, cells[i]);
      if (i == 0 && as_thinker) lua_pushvalue(L, caller->thinker);
    }
    state->stack_load += WHIM_LOAD_OF_A_CROWD;
    status = lua_pcall(L, count - 1 + as_thinker, 1, 0);
    state->stack_load -= WHIM_LOAD_OF_A_CROWD;
  }
  if (status == 0) return take_cell(caller, lua_type(L, -1));
  return whim_box(WHIM_TAG_RAISED, (uint64_t)whim_keep_error(&caller->call));
}

static whim_cell call_plainly(whim_caller *caller, const whim_cell *cells, int count) {
  return call_cells((lua_caller *)caller, cells, count, false);
}

static whim_cell call_as_thinker(whim_caller *caller, const whim_cell *cells, int count) {
  return call_cells((lua_caller *)caller, cells, count, true);
}

static whim_cell get_raw_cell(whim_caller *base, whim_cell owner, whim_cell key) {
  const lua_caller *caller = (lua_caller *)base;
  lua_State *L = caller->call.L;
  whim_cell cell = whim_tagged(WHIM_TAG_UNBOUND);
  whim_push_crowd_cell(L, caller->call.objects, owner);
  if (lua_istable(L, -1)) {
    whim_push_crowd_cell(L, caller->call.objects, key);
    int type = whim_rawget(L, -2);
    if (type != LUA_TNIL || !lua_getmetatable(L, -2)) cell = take_cell(caller, type);
  }
  lua_settop(L, caller->faults);
  return cell;
}

static const whim_space *space_of_cell(whim_caller *base, whim_cell index) {
  const lua_caller *caller = (lua_caller *)base;
  whim_push_crowd_cell(caller->call.L, caller->call.objects, index);
  const whim_space *found = whim_index_space(caller->call.L, caller->faults + 1);
  lua_settop(caller->call.L, caller->faults);
  return found;
}

/* The last argument is the thinker, without which no Lua runs. */
static void start_caller(lua_caller *caller, lua_State *L, int arguments) {
  static const whim_lua_calls lua = {call_plainly, call_as_thinker, get_raw_cell, space_of_cell};
  memset(caller, 0, sizeof *caller);
  caller->call = whim_start_call(L, arguments);
  whim_bound_crowd *bound = caller->call.bound;
  if (!bound->crowd.catalogue) whim_refuse(L, 1, "crowd with a catalogue");
  whim_caller base = {reserve_block,  bound->scratch, bound->scratch_room,
                      grow_scratch,   add_fault,      lua_toboolean(L, arguments) ? &lua : NULL,
                      &bound->totals, false};
  caller->base = base;
  caller->thinker = arguments;
  caller->outgrown = lua_gettop(L) + 1;
  caller->faults = caller->outgrown + 1;
  caller->faults_left = INT32_MAX;
  caller->last_faulty_row = WHIM_NONE;
  lua_settop(L, caller->faults);
}

/* crowd_think(crowd, first, last, most, thinker) -> nil or up to `most` faults, and how many rows
 * had any. A `first` of true stands for those that crowd_find_rows picked. */
static int crowd_think(lua_State *L) {
  lua_caller caller;
  start_caller(&caller, L, 5);
  const whim_crowd *crowd = caller.call.crowd;
  whim_row_set rows = {NULL, 0, 0};
  if (lua_isboolean(L, 2)) {
    rows.list = caller.call.bound->picked;
    rows.count = caller.call.bound->picked_count;
    if (rows.count > 0 && rows.list[rows.count - 1] >= crowd->count) whim_refuse(L, 2, "rows");
  } else {
    rows.first = (int32_t)whim_check_whole(L, 2, 1, INT32_MAX) - 1;
    rows.count = (int32_t)whim_check_whole(L, 3, 0, crowd->count) - rows.first;
  }
  caller.faults_left = (int)whim_check_whole(L, 4, 0, INT32_MAX);
  whim_crowd_think(crowd, rows, &caller.base);
  lua_pushinteger(L, caller.faulty_rows);
  return 2;
}

/* crowd_waiting(crowd, first, last, or_changed) -> the first of these rows that waits for Lua, or
 * that has changed in this think; and whether it waited, which it now does not */
static int crowd_waiting(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  int32_t row = (int32_t)whim_check_whole(L, 2, 1, INT32_MAX) - 1;
  int32_t end = (int32_t)whim_check_whole(L, 3, 0, INT32_MAX);
  bool or_changed = lua_toboolean(L, 4);
  for (; row < end && row < crowd->count; row++) {
    whim_unit *unit = whim_unit_at(crowd, row);
    bool waits = unit->waits_at == crowd->thinks;
    if (!waits && !(or_changed && unit->changed_at == crowd->thinks)) continue;
    unit->waits_at = crowd->thinks - 2;
    lua_pushinteger(L, row + 1);
    lua_pushboolean(L, waits);
    return 2;
  }
  return 0;
}

/* crowd_explain(crowd, row, group, a brain's row, generator, key, now, only_retry, thinker) ->
 * trace, whose `rows` has the row of each unit among its values that was filled by hand */
static int crowd_explain(lua_State *L) {
  lua_caller caller;
  start_caller(&caller, L, 9);
  const whim_crowd *crowd = caller.call.crowd;
  int32_t row = whim_check_row(L, 2, crowd);
  const whim_bound_group *group = whim_check_object(L, 3, &whim_group_type);
  whim_bound_row *state = whim_check_object(L, 4, &whim_row_type);
  if (group->crowd != crowd || group->group.loadout != state->loadout) {
    whim_refuse(L, 3, "group of this crowd and loadout");
  }
  whim_rehearsal rehearsal;
  rehearsal.agent = whim_agent_of(state);
  rehearsal.rng = *(const whim_rng *)whim_check_object(L, 5, &whim_rng_type);
  rehearsal.now = luaL_checknumber(L, 7);
  rehearsal.only_retry = lua_toboolean(L, 8);
  lua_pushvalue(L, 6);
  rehearsal.key = whim_to_cell(&caller.call, lua_type(L, -1));
  lua_pop(L, 1);
  whim_crowd_explain(crowd, &group->group, row, &rehearsal, &caller.base);
  int count = whim_push_trace(L, &rehearsal.trace, caller.faults);
  lua_newtable(L);
  for (int i = 0; i < count; i++) {
    whim_aim aim = rehearsal.values[i];
    whim_push_target(L, caller.call.objects, aim.target);
    if (whim_tag_of(aim.target) == WHIM_TAG_UNIT && aim.entity >= 0) {
      lua_pushvalue(L, -1);
      lua_pushinteger(L, aim.entity + 1);
      lua_rawset(L, -4);
    }
    lua_rawseti(L, -3, i + 1);
  }
  lua_setfield(L, -3, "rows");
  lua_pop(L, 1);
  return 1;
}

void whim_open_crowd_think(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"crowd_think", crowd_think}, {"crowd_explain", crowd_explain}, {NULL, NULL}};
  static const luaL_Reg plain[] = {{"crowd_waiting", crowd_waiting}, {NULL, NULL}};
  whim_register_exclusive(L, functions);
  whim_register(L, plain);
}
