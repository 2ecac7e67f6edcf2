/* Making a crowd, and the calls and memory that its other bindings use. */
#include "crowd.h"

#include "../chance/method.h"

const whim_type whim_crowd_type = {"crowd"};

whim_bound_crowd *whim_check_crowd(lua_State *L) {
  whim_bound_crowd *bound = whim_check_object(L, 1, &whim_crowd_type);
  if (WHIM_UNLIKELY(bound->busy)) {
    lua_pushliteral(L, "crowd: called from inside one of its own inputs (call it afterwards)");
    lua_error(L);
  }
  return bound;
}

static int run_exclusive(lua_State *L) {
  whim_bound_crowd *bound = whim_check_crowd(L);
  int arguments = lua_gettop(L);
  /* The crowd stays below the call, which may drop its arguments. */
  lua_pushvalue(L, 1);
  lua_insert(L, 1);
  lua_pushvalue(L, lua_upvalueindex(3));
  lua_insert(L, 2);
  bound->busy = true;
  int status = lua_pcall(L, arguments, LUA_MULTRET, 0);
  bound->busy = false;
  return status == 0 ? lua_gettop(L) - 1 : lua_error(L);
}

void whim_register_exclusive(lua_State *L, const luaL_Reg *functions) {
  for (; functions->name; functions++) {
    for (int i = 0; i < 4; i++) lua_pushvalue(L, -2);
    lua_pushcclosure(L, functions->func, 2);
    lua_pushcclosure(L, run_exclusive, 3);
    lua_setfield(L, -4, functions->name);
  }
}

whim_crowd_call whim_open_shelves(lua_State *L, whim_bound_crowd *bound, int index) {
  int top = lua_gettop(L);
  whim_crowd_call call = {L, bound, &bound->crowd, top + 1, top + 2};
  whim_get_uservalue(L, index);
  lua_rawgeti(L, -1, WHIM_SHELF_OBJECTS);
  return call;
}

whim_crowd_call whim_start_call(lua_State *L, int arguments) {
  whim_bound_crowd *bound = whim_check_object(L, 1, &whim_crowd_type);
  lua_settop(L, arguments);
  return whim_open_shelves(L, bound, 1);
}

/* Addresses of userdata are far enough apart to stay different as doubles. */
static void anchor_memory(lua_State *L, const void *memory) {
  lua_pushnumber(L, (lua_Number)((uintptr_t)memory & UINT64_C(0x1FFFFFFFFFFFFF)));
  lua_insert(L, -2);
  lua_rawset(L, -3);
}

void *whim_crowd_memory(const whim_crowd_call *call, const void *old, size_t kept, size_t count,
                        size_t size) {
  lua_State *L = call->L;
  void *memory = NULL;
  lua_rawgeti(L, call->shelves, WHIM_SHELF_MEMORY);
  if (size > 0) {
    if (count > SIZE_MAX / 2 / size) whim_no_memory(L);
    memory = lua_newuserdata(L, count * size);
    if (kept > 0) memcpy(memory, old, kept);
    anchor_memory(L, memory);
  }
  if (old) {
    lua_pushnil(L);
    anchor_memory(L, old);
  }
  lua_pop(L, 1);
  return memory;
}

static void furnish(const whim_crowd_call *call) {
  whim_crowd *crowd = call->crowd;
  size_t rows = (size_t)crowd->capacity;
  crowd->seats = whim_crowd_memory(call, NULL, 0, rows, sizeof *crowd->seats);
  crowd->free_seats = whim_crowd_memory(call, NULL, 0, rows, sizeof *crowd->free_seats);
  crowd->units = whim_crowd_memory(call, NULL, 0, rows, sizeof *crowd->units);
  call->bound->arrivals = whim_crowd_memory(call, NULL, 0, rows, sizeof(int32_t));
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
}

/* crowd(capacity, generator, momentum, the four parts of a method) -> a crowd with no rows */
static int crowd_new(lua_State *L) {
  int32_t capacity = (int32_t)whim_check_whole(L, 1, 1, WHIM_MAX_ROWS);
  whim_rng rng = *(const whim_rng *)whim_check_object(L, 2, &whim_rng_type);
  double momentum = luaL_checknumber(L, 3);
  whim_method method = whim_check_method(L, 4);
  whim_bound_crowd *bound = whim_new_object(L, &whim_crowd_type, sizeof *bound);
  bound->crowd.capacity = capacity;
  bound->crowd.rng = rng;
  bound->crowd.momentum = momentum;
  bound->crowd.method = method;
  bound->crowd.now = WHIM_NEVER;
  lua_createtable(L, WHIM_SHELVES, 0);
  for (int shelf = 1; shelf <= WHIM_SHELVES; shelf++) {
    lua_newtable(L);
    lua_rawseti(L, -2, shelf);
  }
  whim_set_uservalue(L, -2);
  lua_replace(L, 1);
  whim_crowd_call call = whim_start_call(L, 1);
  furnish(&call);
  lua_settop(L, 1);
  return 1;
}

/* crowd_state(crowd) -> rows, the time, units that have joined, and left, whether it is gathered */
static int crowd_state(lua_State *L) {
  const whim_bound_crowd *bound = whim_check_crowd(L);
  lua_pushinteger(L, bound->crowd.count);
  lua_pushnumber(L, bound->crowd.now);
  whim_push_whole(L, bound->crowd.joined);
  whim_push_whole(L, bound->crowd.departures);
  lua_pushboolean(L, bound->gathered && bound->crowd.count > 0);
  return 5;
}

/* crowd_resume(crowd, time, joined, generator): replaces these, and moves nothing */
static int crowd_resume(lua_State *L) {
  whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  double now = luaL_checknumber(L, 2);
  double joined = (double)whim_check_whole(L, 3, 0, (INT64_C(1) << WHIM_PAYLOAD_BITS) - 1);
  crowd->rng = *(const whim_rng *)whim_check_object(L, 4, &whim_rng_type);
  crowd->now = now;
  crowd->joined = joined;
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
  whim_open_crowd_program(L);
  whim_open_crowd_think(L);
  whim_open_crowd_units(L);
}
