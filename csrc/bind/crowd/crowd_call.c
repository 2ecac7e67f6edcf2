/* The calls and the memory that all of a crowd's bindings use. */
#include "crowd.h"

WHIM_INTERNAL const whim_type whim_crowd_type = {"crowd"};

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

whim_crowd_call whim_open_anchors(lua_State *L, whim_bound_crowd *bound, int index) {
  int top = lua_gettop(L);
  whim_crowd_call call = {L, bound, &bound->crowd, top + 1, top + 2};
  whim_get_uservalue(L, index);
  lua_rawgeti(L, -1, WHIM_ANCHOR_OBJECTS);
  return call;
}

whim_crowd_call whim_start_call(lua_State *L, int arguments) {
  whim_bound_crowd *bound = whim_check_object(L, 1, &whim_crowd_type);
  lua_settop(L, arguments);
  return whim_open_anchors(L, bound, 1);
}

/* Addresses of userdata are far enough apart to stay different as doubles. */
static void anchor_memory(lua_State *L, const void *memory) {
  lua_pushnumber(L, (lua_Number)((uintptr_t)memory & UINT64_C(0x1FFFFFFFFFFFFF)));
  lua_insert(L, -2);
  lua_rawset(L, -3);
}

void whim_need_lengths(const whim_crowd_call *call, int32_t id) {
  whim_crowd *crowd = call->crowd;
  if (crowd->ids[id].lengths) return;
  double *lengths = whim_crowd_memory(call, NULL, 0, (size_t)crowd->capacity, sizeof(double));
  for (int32_t index = 0; index < crowd->capacity; index++) lengths[index] = NAN;
  crowd->ids[id].lengths = lengths;
  crowd->has_lengths = true;
}

void whim_reserve_holds(const whim_crowd_call *call, int64_t growth) {
  whim_holds *holds = &call->crowd->holds;
  int64_t room = whim_room_for_holds(holds, growth);
  if (WHIM_LIKELY(room == 0)) return;
  if (room > INT32_MAX / 2) whim_no_memory(call->L);
  size_t size = sizeof *holds->words;
  holds->words =
      whim_crowd_memory(call, holds->words, (size_t)holds->used * size, (size_t)room, size);
  holds->room = (int32_t)room;
}

whim_row_set whim_read_rows(const whim_crowd_call *call, int index) {
  lua_State *L = call->L;
  whim_bound_crowd *bound = call->bound;
  size_t count = whim_check_array(L, index);
  if (count >= bound->listed_room) {
    size_t room = count + count / 2 + 1;
    bound->listed = whim_crowd_memory(call, bound->listed, 0, room, sizeof *bound->listed);
    bound->listed_room = room;
  }
  for (size_t i = 0; i < count; i++) {
    double row = whim_rawgeti(L, index, (int)i + 1) == LUA_TNUMBER ? lua_tonumber(L, -1) : 0;
    bool is_whole = row >= 1 && row <= WHIM_MAX_ROWS && row == (int32_t)row;
    bound->listed[i] = is_whole ? (int32_t)row - 1 : WHIM_NONE;
    lua_pop(L, 1);
  }
  whim_row_set rows = {bound->listed, 0, (int32_t)count};
  return rows;
}

whim_row_set whim_check_rows(const whim_crowd_call *call, int index) {
  whim_row_set rows = {NULL, 0, call->crowd->count};
  if (lua_istable(call->L, index)) {
    rows = whim_read_rows(call, index);
  } else if (!lua_isnil(call->L, index)) {
    rows.first = whim_check_row(call->L, index, call->crowd);
    rows.count = 1;
  }
  for (int32_t i = 0; rows.list && i < rows.count; i++) {
    if ((uint32_t)rows.list[i] >= (uint32_t)call->crowd->count) whim_refuse(call->L, index, "rows");
  }
  return rows;
}

void *whim_crowd_memory(const whim_crowd_call *call, const void *old, size_t kept, size_t count,
                        size_t size) {
  lua_State *L = call->L;
  void *memory = NULL;
  lua_rawgeti(L, call->anchors, WHIM_ANCHOR_MEMORY);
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
