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
  whim_Error *error;
  whim_Status status; /* of a failure that it returned */
} method_call;

static int32_t returned_whole(lua_State *L, int index, int32_t otherwise) {
  double number = lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
  return number >= 0 && number <= INT32_MAX ? (int32_t)number : otherwise;
}

/* What a function returns after its result, if it has failed. */
enum { AT_STATUS = -5, AT_MESSAGE, AT_ROW, AT_COLUMN, AT_FAULTY_ROWS };

static void read_failure(lua_State *L, method_call *call) {
  int32_t status = returned_whole(L, AT_STATUS, WHIM_OK);
  if (status == WHIM_OK || status > WHIM_ERROR_VALUE || !lua_isstring(L, AT_MESSAGE)) return;
  int32_t row = returned_whole(L, AT_ROW, call->row == WHIM_ALL_ROWS ? -1 : call->row);
  call->status = whim_report(call->error, (whim_Status)status, row, lua_tostring(L, AT_COLUMN),
                             "%s", lua_tostring(L, AT_MESSAGE));
  if (call->error) call->error->faulty_rows = returned_whole(L, AT_FAULTY_ROWS, 0);
}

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
  lua_call(L, 6, 1 - AT_STATUS);
  read_failure(L, call);
  lua_pop(L, -AT_STATUS);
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

static whim_Status check_call(lua_State *L, const method_call *call) {
  if (!L) return whim_report_null(call->error, call->function);
  if (call->row == WHIM_ALL_ROWS) return whim_check_idle(call->handle, call->function, call->error);
  return whim_check_row_used(call->handle, call->row, call->function, call->error);
}

static whim_Status call_method(lua_State *L, method_call *call) {
  whim_Status status = check_call(L, call);
  if (status == WHIM_OK) status = whim_protect(L, run_method, call, 0, call->error);
  return status == WHIM_OK ? call->status : status;
}

static whim_Status refuse_number(const method_call *call, const char *name, double number,
                                 const char *wanted) {
  return whim_report(call->error, WHIM_ERROR_ARGUMENT, -1, NULL, "%s: the %s is %g, but must be %s",
                     call->function, name, number, wanted);
}

static whim_Status refuse_duration(const method_call *call, double duration) {
  return refuse_number(call, "duration", duration, "at least 0, or WHIM_FOREVER");
}

#define CALL_WITH(row, first, second, a, b)                                                        \
  { __func__, handle, row, {first, second}, {a, b}, 0, NULL, error, WHIM_OK }
#define CALL_FOR(row) CALL_WITH(row, NULL, NULL, 0, 0)

whim_Status whim_begin(lua_State *L, whim_Crowd *handle, double now, whim_Error *error) {
  method_call call = CALL_WITH(WHIM_ALL_ROWS, NULL, NULL, now, 0);
  return call_method(L, &call);
}

whim_Status whim_end(lua_State *L, whim_Crowd *handle, whim_Error *error) {
  method_call call = CALL_FOR(WHIM_ALL_ROWS);
  return call_method(L, &call);
}

/* Most grants and revokes need no Lua: those for one row that was filled by hand, with room. */
static bool change_grant(const method_call *call, bool on) {
  whim_bound_crowd *bound = (whim_bound_crowd *)call->handle;
  whim_crowd *crowd = &bound->crowd;
  if (call->row == WHIM_ALL_ROWS) return false;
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
static whim_Status send_grant(lua_State *L, method_call *call, bool on) {
  call->texts[1] = on ? NULL : "off";
  if (!call->texts[0]) return whim_report_null(call->error, call->function);
  if (!(call->numbers[1] >= 0)) return refuse_duration(call, call->numbers[1]);
  whim_Status status = check_call(L, call);
  return status != WHIM_OK || change_grant(call, on) ? status : call_method(L, call);
}

whim_Status whim_grant(lua_State *L, whim_Crowd *handle, int32_t row, const char *package,
                       int32_t source, double duration, whim_Error *error) {
  method_call call = CALL_WITH(row, package, NULL, source, duration);
  return send_grant(L, &call, true);
}

whim_Status whim_revoke(lua_State *L, whim_Crowd *handle, int32_t row, const char *package,
                        int32_t source, whim_Error *error) {
  method_call call = CALL_WITH(row, package, NULL, source, WHIM_FOREVER);
  return send_grant(L, &call, false);
}

whim_Status whim_enable(lua_State *L, whim_Crowd *handle, int32_t row, const char *package, bool on,
                        whim_Error *error) {
  method_call call = CALL_WITH(row, package, NULL, WHIM_NO_SOURCE, WHIM_FOREVER);
  return send_grant(L, &call, on);
}

whim_Status whim_boost(lua_State *L, whim_Crowd *handle, int32_t row, const char *tag,
                       const char *decision, double multiplier, double duration,
                       whim_Error *error) {
  method_call call = CALL_WITH(row, tag, decision, multiplier, duration);
  if (!(multiplier >= 0 && isfinite(multiplier))) {
    return refuse_number(&call, "multiplier", multiplier, "finite and at least 0");
  }
  return duration >= 0 ? call_method(L, &call) : refuse_duration(&call, duration);
}

whim_Status whim_unboost(lua_State *L, whim_Crowd *handle, int32_t row, const char *tag,
                         const char *decision, whim_Error *error) {
  method_call call = CALL_WITH(row, tag, decision, 0, 0);
  return call_method(L, &call);
}

whim_Status whim_force(lua_State *L, whim_Crowd *handle, int32_t row, int32_t decision,
                       int32_t target, whim_Error *error) {
  method_call call = CALL_WITH(row, NULL, NULL, decision + 1.0, target + 1.0);
  whim_Status status = whim_check_row_used(handle, row, __func__, error);
  if (status == WHIM_OK && target != WHIM_NONE) {
    status = whim_check_row_used(handle, target, "whim_force, the target", error);
  }
  return status == WHIM_OK ? call_method(L, &call) : status;
}

whim_Status whim_fail(lua_State *L, whim_Crowd *handle, int32_t row, whim_Error *error) {
  method_call call = CALL_FOR(row);
  whim_Status status = whim_check_row_used(handle, row, __func__, error);
  return status == WHIM_OK ? call_method(L, &call) : status;
}

size_t whim_snapshot_size(const whim_Crowd *handle) {
  return handle ? whim_snapshot_bytes((const whim_bound_crowd *)handle) : 0;
}

/* Lua never has the address, so it cannot use the memory after the call. */
static whim_Status lend_memory(lua_State *L, method_call *call, void *memory, size_t size) {
  whim_Status status = memory ? check_call(L, call) : whim_report_null(call->error, call->function);
  if (status != WHIM_OK) return status;
  whim_bound_crowd *bound = (whim_bound_crowd *)call->handle;
  bound->lent = memory;
  bound->lent_size = size;
  status = call_method(L, call);
  bound->lent = NULL;
  bound->lent_size = 0;
  return status;
}

whim_Status whim_snapshot(lua_State *L, whim_Crowd *handle, void *memory, size_t size,
                          whim_Error *error) {
  method_call call = CALL_FOR(WHIM_ALL_ROWS);
  whim_Status status = lend_memory(L, &call, memory, size);
  if (status != WHIM_OK || call.number_result != 0) return status;
  return whim_report(error, WHIM_ERROR_ARGUMENT, -1, NULL,
                     "%s: %.0f bytes are too few: it takes %.0f now (ask whim_snapshot_size again)",
                     __func__, (double)size, (double)whim_snapshot_size(handle));
}

whim_Status whim_rewind(lua_State *L, whim_Crowd *handle, const void *memory, size_t size,
                        whim_Error *error) {
  method_call call = CALL_FOR(WHIM_ALL_ROWS);
  return lend_memory(L, &call, (void *)memory, size);
}

uint32_t whim_checksum(const whim_Crowd *handle) {
  const whim_bound_crowd *bound = (const whim_bound_crowd *)handle;
  return bound ? whim_crowd_checksum(&bound->crowd, bound->stamp) : 0;
}

whim_Status whim_find_decision(lua_State *L, whim_Crowd *handle, const char *package,
                               const char *name, int32_t *decision, whim_Error *error) {
  if (!name || !decision) return whim_report_null(error, __func__);
  method_call call = CALL_WITH(WHIM_ALL_ROWS, package, name, 0, 0);
  whim_Status status = call_method(L, &call);
  bool found = call.number_result >= 1 && call.number_result <= INT32_MAX;
  *decision = found ? (int32_t)call.number_result - 1 : WHIM_NONE;
  if (status != WHIM_OK || found) return status;
  return whim_report(error, WHIM_ERROR_NAME, -1, NULL, "%s: the crowd has no decision \"%s\"%s%s",
                     __func__, name, package ? " in the package " : "", package ? package : "");
}

const char *whim_decision_name(lua_State *L, whim_Crowd *handle, int32_t decision) {
  whim_Error *error = NULL;
  method_call call = CALL_WITH(WHIM_ALL_ROWS, NULL, NULL, decision + 1.0, 0);
  call_method(L, &call);
  return call.text_result;
}
