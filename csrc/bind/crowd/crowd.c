/* Making a crowd, its clock, and adding all its functions to the module. */
#include "crowd.h"

#include "../chance/method.h"

static void furnish(const whim_crowd_call *call) {
  whim_crowd *crowd = call->crowd;
  size_t rows = (size_t)crowd->capacity;
  crowd->unit_of = whim_crowd_memory(call, NULL, 0, rows, sizeof *crowd->unit_of);
  crowd->free_units = whim_crowd_memory(call, NULL, 0, rows, sizeof *crowd->free_units);
  /* A unit fills two cache lines, and so is not to straddle three. */
  char *memory = whim_crowd_memory(call, NULL, 0, rows + 1, sizeof *crowd->units);
  crowd->units = (void *)(memory + (0 - (uintptr_t)memory) % 128);
  call->bound->arrivals = whim_crowd_memory(call, NULL, 0, rows, sizeof(int32_t));
  call->bound->tables = whim_crowd_memory(call, NULL, 0, rows, sizeof(uintptr_t));
  crowd->columns = whim_crowd_memory(call, NULL, 0, 2, sizeof *crowd->columns);
  memset(crowd->columns, 0, 2 * sizeof *crowd->columns);
  crowd->column_count = 2;
  whim_crowd_column *units = &crowd->columns[WHIM_UNITS];
  units->cells = whim_crowd_memory(call, NULL, 0, rows, sizeof *units->cells);
  units->room = crowd->capacity;
  units->source = WHIM_FROM_UNITS;
  units->compared = true;
  whim_clear_column(units);
  whim_make_object_room(call);
  whim_reserve_holds(call, 0);
  crowd->holds.words[crowd->holds.used++] = 0;
  whim_set_holds(crowd, WHIM_COMMON, NULL, 0);
}

/* crowd(capacity, generator, momentum, the four parts of a method) -> a crowd with no rows */
static int crowd_new(lua_State *L) {
  int32_t capacity = (int32_t)whim_check_whole(L, 1, 1, WHIM_MAX_ROWS);
  whim_rng rng = *(const whim_rng *)whim_check_object(L, 2, &whim_rng_type);
  double momentum = luaL_checknumber(L, 3);
  whim_method method = whim_check_method(L, 4);
  whim_bound_crowd *bound = whim_new_object(L, &whim_crowd_type, sizeof *bound);
  bound->serial = ++whim_get_state(L)->crowds;
  bound->crowd.capacity = capacity;
  bound->crowd.rng = rng;
  bound->crowd.settings.momentum = momentum;
  bound->crowd.settings.method = method;
  bound->crowd.now = WHIM_NEVER;
  lua_createtable(L, WHIM_ANCHORS, 0);
  for (int anchor = 1; anchor <= WHIM_ANCHORS; anchor++) {
    lua_newtable(L);
    lua_rawseti(L, -2, anchor);
  }
  whim_set_uservalue(L, -2);
  lua_replace(L, 1);
  whim_crowd_call call = whim_start_call(L, 1);
  furnish(&call);
  lua_settop(L, 1);
  return 1;
}

/* crowd_state(crowd) -> rows, the time, units that have joined, and left, whether it is gathered,
 * units that had joined at the last think, the last serial of a priority, when a hold may next run
 * out */
static int crowd_state(lua_State *L) {
  const whim_bound_crowd *bound = whim_check_crowd(L);
  lua_pushinteger(L, bound->crowd.count);
  lua_pushnumber(L, bound->crowd.now);
  whim_push_whole(L, bound->crowd.joined);
  whim_push_whole(L, bound->crowd.departures);
  lua_pushboolean(L, bound->gathered && bound->crowd.count > 0);
  whim_push_whole(L, bound->crowd.holds.welcomed);
  whim_push_whole(L, bound->crowd.holds.serial);
  lua_pushnumber(L, bound->crowd.holds.due);
  return 8;
}

/* crowd_resume(crowd, time, joined, generator, welcomed, serial): replaces these, and moves nothing
 */
static int crowd_resume(lua_State *L) {
  whim_bound_crowd *bound = whim_check_crowd(L);
  whim_crowd *crowd = &bound->crowd;
  double now = luaL_checknumber(L, 2), serial = luaL_checknumber(L, 6);
  double joined = (double)whim_check_whole(L, 3, 0, (INT64_C(1) << WHIM_PAYLOAD_BITS) - 1);
  double welcomed = (double)whim_check_whole(L, 5, 0, (int64_t)joined);
  crowd->rng = *(const whim_rng *)whim_check_object(L, 4, &whim_rng_type);
  crowd->now = now;
  crowd->joined = joined;
  crowd->holds.welcomed = welcomed;
  crowd->holds.serial = serial;
  bound->edition++;
  return 0;
}

/* crowd_advance(crowd, now) */
static int crowd_advance(lua_State *L) {
  whim_crowd_advance(&whim_check_crowd(L)->crowd, luaL_checknumber(L, 2));
  return 0;
}

void whim_open_crowd(lua_State *L) {
  static const luaL_Reg functions[] = {{"crowd", crowd_new},
                                       {"crowd_state", crowd_state},
                                       {"crowd_resume", crowd_resume},
                                       {"crowd_advance", crowd_advance},
                                       {NULL, NULL}};
  whim_register(L, functions);
  whim_open_crowd_columns(L);
  whim_open_crowd_gather(L);
  whim_open_crowd_holds(L);
  whim_open_crowd_modifiers(L);
  whim_open_crowd_objects(L);
  whim_open_crowd_program(L);
  whim_open_crowd_snapshot(L);
  whim_open_crowd_think(L);
  whim_open_crowd_units(L);
}
