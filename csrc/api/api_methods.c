/* What goes through the crowd's Lua object: see lua/whim/crowd/embedding.lua. */
#include "api.h"

/* A call of one of its functions, with the crowd, a row from 1 or nil, and then the rest. */
typedef struct method_call {
  const char *function; /* of whim.h */
  whim_Crowd *handle;
  int32_t row;
  const char *texts[2];
  double numbers[2];
  double number_result;
  const char *text_result;
} method_call;

static int run_method(lua_State *L) {
  method_call *call = lua_touserdata(L, 1);
  whim_push_entry(L, call->handle);
  int entry = lua_gettop(L);
  lua_rawgeti(L, entry, WHIM_ENTRY_OBJECT);
  lua_getfield(L, -1, "_embedding");
  lua_getfield(L, -1, call->function);
  lua_pushvalue(L, entry + 1);
  if (call->row == WHIM_ALL_ROWS) {
    lua_pushnil(L);
  } else {
    lua_pushinteger(L, call->row + 1);
  }
  for (int i = 0; i < 2; i++) lua_pushstring(L, call->texts[i]);
  for (int i = 0; i < 2; i++) lua_pushnumber(L, isnan(call->numbers[i]) ? NAN : call->numbers[i]);
  lua_call(L, 6, 1);
  if (lua_type(L, -1) == LUA_TNUMBER) call->number_result = lua_tonumber(L, -1);
  if (lua_type(L, -1) != LUA_TSTRING) return 0;
  /* A script could let go of the text, so the entry keeps the first copy of each. */
  lua_pushvalue(L, -1);
  if (whim_rawget(L, entry) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_pushvalue(L, -1);
    lua_pushvalue(L, -1);
    lua_rawset(L, entry);
  }
  call->text_result = lua_tostring(L, -1);
  return 0;
}

static whim_Status check_call(lua_State *L, const method_call *call, whim_Error *error) {
  if (!L) return whim_report_null(error, call->function);
  if (call->row == WHIM_ALL_ROWS) return whim_check_idle(call->handle, call->function, error);
  return whim_check_row_used(call->handle, call->row, call->function, error);
}

static whim_Status call_method(lua_State *L, method_call *call, whim_Error *error) {
  whim_Status status = check_call(L, call, error);
  return status == WHIM_OK ? whim_protect(L, run_method, call, 0, error) : status;
}

/* For a function that raises only if what it was given will not do, and then changes nothing. */
static whim_Status call_with_care(lua_State *L, method_call *call, whim_Error *error) {
  whim_Status status = call_method(L, call, error);
  if (status != WHIM_ERROR_LUA) return status;
  if (error) error->status = WHIM_ERROR_ARGUMENT;
  return WHIM_ERROR_ARGUMENT;
}

#define CALL_FOR(row)                                                                              \
  { __func__, handle, row, {NULL, NULL}, {0, 0}, 0, NULL }

whim_Status whim_begin(lua_State *L, whim_Crowd *handle, double now, whim_Error *error) {
  method_call call = CALL_FOR(WHIM_ALL_ROWS);
  call.numbers[0] = now;
  return call_method(L, &call, error);
}

whim_Status whim_end(lua_State *L, whim_Crowd *handle, whim_Error *error) {
  method_call call = CALL_FOR(WHIM_ALL_ROWS);
  return call_method(L, &call, error);
}

/* Most grants and revokes need no Lua: those for one row that was filled by hand, with room. */
static bool change_grant(const method_call *call, bool on) {
  whim_bound_crowd *bound = (whim_bound_crowd *)call->handle;
  whim_crowd *crowd = &bound->crowd;
  if (call->row == WHIM_ALL_ROWS || !call->texts[0] || !(call->numbers[1] >= 0)) return false;
  whim_hold grant = whim_new_hold(WHIM_GRANT, 0);
  for (; grant.what < crowd->modifier_count; grant.what++) {
    const whim_modifier *each = crowd->modifiers[grant.what];
    if (each && each->name && strcmp(each->name, call->texts[0]) == 0) break;
  }
  if (call->numbers[0] != WHIM_NO_SOURCE) grant.value = call->numbers[0];
  if (call->numbers[1] < WHIM_FOREVER) grant.duration = call->numbers[1];
  int32_t unit = crowd->unit_of[call->row];
  if (grant.what == crowd->modifier_count || (!on && bound->gathered) ||
      whim_room_for_holds(&crowd->holds, whim_holds_growth(crowd, unit, on ? &grant : NULL))) {
    return false;
  }
  if (on) {
    whim_give(crowd, unit, &grant);
  } else if (whim_take_back(crowd, unit, &grant) && whim_has_lost_package(crowd, unit)) {
    whim_crowd_stop(crowd, call->row, false);
  }
  return true;
}

/* To Lua, a revoke is a grant with a second text. */
static whim_Status send_grant(lua_State *L, method_call call, const char *package, bool on,
                              whim_Error *error) {
  call.texts[0] = package;
  call.texts[1] = on ? NULL : "off";
  whim_Status status = check_call(L, &call, error);
  if (status != WHIM_OK || change_grant(&call, on)) return status;
  return whim_protect(L, run_method, &call, 0, error);
}

whim_Status whim_grant(lua_State *L, whim_Crowd *handle, int32_t row, const char *package,
                       int32_t source, double duration, whim_Error *error) {
  method_call call = CALL_FOR(row);
  call.numbers[0] = source;
  call.numbers[1] = duration;
  return send_grant(L, call, package, true, error);
}

whim_Status whim_revoke(lua_State *L, whim_Crowd *handle, int32_t row, const char *package,
                        int32_t source, whim_Error *error) {
  method_call call = CALL_FOR(row);
  call.numbers[0] = source;
  return send_grant(L, call, package, false, error);
}

whim_Status whim_enable(lua_State *L, whim_Crowd *handle, int32_t row, const char *package, bool on,
                        whim_Error *error) {
  method_call call = CALL_FOR(row);
  call.numbers[0] = WHIM_NO_SOURCE;
  call.numbers[1] = WHIM_FOREVER;
  return send_grant(L, call, package, on, error);
}

whim_Status whim_boost(lua_State *L, whim_Crowd *handle, int32_t row, const char *tag,
                       const char *decision, double multiplier, double duration,
                       whim_Error *error) {
  method_call call = {__func__, handle, row, {tag, decision}, {multiplier, duration}, 0, NULL};
  return call_with_care(L, &call, error);
}

whim_Status whim_unboost(lua_State *L, whim_Crowd *handle, int32_t row, const char *tag,
                         const char *decision, whim_Error *error) {
  method_call call = {__func__, handle, row, {tag, decision}, {0, 0}, 0, NULL};
  return call_with_care(L, &call, error);
}

whim_Status whim_force(lua_State *L, whim_Crowd *handle, int32_t row, int32_t decision,
                       int32_t target, whim_Error *error) {
  method_call call = {__func__, handle, row, {NULL, NULL}, {decision + 1.0, target + 1.0}, 0, NULL};
  whim_Status status = whim_check_row_used(handle, row, __func__, error);
  if (status == WHIM_OK && target != WHIM_NONE) {
    status = whim_check_row_used(handle, target, __func__, error);
  }
  return status == WHIM_OK ? call_method(L, &call, error) : status;
}

whim_Status whim_fail(lua_State *L, whim_Crowd *handle, int32_t row, whim_Error *error) {
  method_call call = CALL_FOR(row);
  whim_Status status = whim_check_row_used(handle, row, __func__, error);
  return status == WHIM_OK ? call_method(L, &call, error) : status;
}

size_t whim_snapshot_size(const whim_Crowd *handle) {
  return handle ? whim_snapshot_bytes((const whim_bound_crowd *)handle) : 0;
}

/* Lua never has the address, so it cannot use the memory after the call. */
static whim_Status lend_memory(lua_State *L, method_call call, void *memory, size_t size,
                               whim_Error *error) {
  whim_Status status =
      memory ? check_call(L, &call, error) : whim_report_null(error, call.function);
  if (status != WHIM_OK) return status;
  whim_bound_crowd *bound = (whim_bound_crowd *)call.handle;
  bound->lent = memory;
  bound->lent_size = size;
  status = call_with_care(L, &call, error);
  bound->lent = NULL;
  bound->lent_size = 0;
  return status;
}

whim_Status whim_snapshot(lua_State *L, whim_Crowd *handle, void *memory, size_t size,
                          whim_Error *error) {
  method_call call = CALL_FOR(WHIM_ALL_ROWS);
  call.numbers[0] = (double)size;
  call.numbers[1] = (double)whim_snapshot_size(handle);
  return lend_memory(L, call, memory, size, error);
}

whim_Status whim_rewind(lua_State *L, whim_Crowd *handle, const void *memory, size_t size,
                        whim_Error *error) {
  method_call call = CALL_FOR(WHIM_ALL_ROWS);
  return lend_memory(L, call, (void *)memory, size, error);
}

uint32_t whim_checksum(const whim_Crowd *handle) {
  const whim_bound_crowd *bound = (const whim_bound_crowd *)handle;
  return bound ? whim_crowd_checksum(&bound->crowd, bound->stamp) : 0;
}

whim_Status whim_find_decision(lua_State *L, whim_Crowd *handle, const char *package,
                               const char *name, int32_t *decision, whim_Error *error) {
  if (!name || !decision) return whim_report_null(error, __func__);
  method_call call = {__func__, handle, WHIM_ALL_ROWS, {package, name}, {0, 0}, 0, NULL};
  whim_Status status = call_method(L, &call, error);
  bool found = call.number_result >= 1 && call.number_result <= INT32_MAX;
  *decision = found ? (int32_t)call.number_result - 1 : WHIM_NONE;
  if (status != WHIM_OK || found) return status;
  return whim_report(error, WHIM_ERROR_NAME, -1, NULL, "%s: the crowd has no decision \"%s\"%s%s",
                     __func__, name, package ? " in the package " : "", package ? package : "");
}

const char *whim_decision_name(lua_State *L, whim_Crowd *handle, int32_t decision) {
  method_call call = CALL_FOR(WHIM_ALL_ROWS);
  call.numbers[0] = decision + 1.0;
  call_method(L, &call, NULL);
  return call.text_result;
}
