/*
 * Changing and reading holds. Here a hold is six values, as in a whim_hold: its kind, what it is
 * of, its value, since, duration and serial. The last four may be nil.
 */
#include "crowd.h"

enum { HOLD_VALUES = 6 };

static double number_or(lua_State *L, int index, double absent) {
  return lua_isnil(L, index) ? absent : luaL_checknumber(L, index);
}

static whim_hold check_hold(const whim_crowd_call *call, int at) {
  lua_State *L = call->L;
  whim_hold hold =
      whim_new_hold((whim_hold_kind)whim_check_whole(L, at, WHIM_GRANT, WHIM_PRIORITY), 0);
  int32_t most = whim_has_modifier(&hold) ? call->crowd->modifier_count : call->crowd->id_count;
  hold.what = (int32_t)whim_check_whole(L, at + 1, 1, most) - 1;
  lua_pushvalue(L, at + 2);
  hold.value = whim_pop_cell(call);
  hold.since = number_or(L, at + 3, NAN);
  hold.duration = number_or(L, at + 4, HUGE_VAL);
  hold.serial = number_or(L, at + 5, 0);
  return hold;
}

/* The units that an order is for. For all, those are the common list and every own one. */
typedef struct hearers {
  whim_row_set rows;
  bool are_all;
} hearers;

static hearers check_hearers(const whim_crowd_call *call) {
  hearers found = {whim_check_rows(call, 2), lua_isnil(call->L, 2)};
  return found;
}

/* From `*i` at -1, gives each hearer in turn. */
WHIM_INLINE bool next_hearer(const whim_crowd *crowd, hearers all, int32_t *i, int32_t *unit) {
  *unit = WHIM_COMMON;
  if (*i < 0) {
    *i = 0;
    if (all.are_all) return true;
  }
  if (all.are_all && !whim_has_own_lists(&crowd->holds)) return false;
  while (*i < all.rows.count) {
    *unit = crowd->unit_of[whim_row_in(all.rows, (*i)++)];
    if (!all.are_all || crowd->units[*unit].holds) return true;
  }
  return false;
}

static void reserve_for(const whim_crowd_call *call, hearers all, const whim_hold *given) {
  int64_t growth = 0;
  for (int32_t i = -1, unit; next_hearer(call->crowd, all, &i, &unit);) {
    growth += whim_holds_growth(call->crowd, unit, given);
  }
  whim_reserve_holds(call, growth);
}

/* crowd_give(crowd, rows, hold) -> the serial of a priority that has no name */
static int crowd_give(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 2 + HOLD_VALUES);
  whim_crowd *crowd = call.crowd;
  whim_hold hold = check_hold(&call, 3);
  hearers all = check_hearers(&call);
  reserve_for(&call, all, &hold);
  const whim_modifier *rule = hold.kind == WHIM_PRIORITY ? crowd->modifiers[hold.what] : NULL;
  double serial = hold.serial = rule && !whim_is_named(rule) ? ++crowd->holds.serial : 0;
  for (int32_t i = -1, unit; next_hearer(crowd, all, &i, &unit);) {
    /* There is room, unless a row is listed over and over. */
    whim_reserve_holds(&call, whim_holds_growth(crowd, unit, &hold));
    serial = whim_give(crowd, unit, &hold);
  }
  whim_push_whole(L, serial);
  return 1;
}

/* crowd_serials(crowd, rows, priority) -> the serial that crowd_give would leave it with: at 0 the
 * usual one, and any other by its unit's serial */
static int crowd_serials(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 2 + HOLD_VALUES);
  whim_hold hold = check_hold(&call, 3);
  hearers all = check_hearers(&call);
  if (hold.kind != WHIM_PRIORITY) whim_refuse(L, 3, "priority");
  lua_newtable(L);
  double fresh = call.crowd->holds.serial + 1, usual = fresh;
  for (int32_t i = -1, unit; next_hearer(call.crowd, all, &i, &unit);) {
    double earlier = whim_earlier_serial(call.crowd, unit, &hold),
           serial = earlier > 0 ? earlier : fresh;
    if (unit == WHIM_COMMON) usual = serial;
    if (serial == usual) continue;
    whim_push_whole(L, call.crowd->units[unit].serial);
    lua_pushnumber(L, serial);
    lua_rawset(L, -3);
  }
  lua_pushnumber(L, usual);
  lua_rawseti(L, -2, 0);
  return 1;
}

/* crowd_grant(crowd, row, package) -> true, if those are sound and there was room for a plain
 * grant. It is what crowd_give does, in a fraction of the time. */
static int crowd_grant(lua_State *L) {
  whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  double row = lua_type(L, 2) == LUA_TNUMBER ? lua_tonumber(L, 2) : 0;
  if (!(row >= 1 && row <= crowd->count) || row != (int32_t)row) return 0;
  lua_Integer package = lua_tointeger(L, 3);
  if (package < 1 || package > crowd->modifier_count) return 0;
  lua_pushboolean(L, whim_try_grant(crowd, crowd->unit_of[(int32_t)row - 1], (int32_t)package - 1));
  return 1;
}

/* Pushes nil for none. */
static void push_rows(lua_State *L, const int32_t *rows, int32_t count) {
  if (count == 0) {
    lua_pushnil(L);
    return;
  }
  lua_createtable(L, count, 0);
  for (int32_t i = 0; i < count; i++) {
    lua_pushinteger(L, rows[i] + 1);
    lua_rawseti(L, -2, i + 1);
  }
}

enum { SERIALS = 3 + HOLD_VALUES };

static double serial_for(const whim_crowd_call *call, int32_t unit) {
  lua_State *L = call->L;
  int top = lua_gettop(L);
  whim_push_whole(L, unit == WHIM_COMMON ? 0 : call->crowd->units[unit].serial);
  if (whim_rawget(L, SERIALS) == LUA_TNIL) lua_rawgeti(L, SERIALS, 0);
  double serial = lua_tonumber(L, -1);
  lua_settop(L, top);
  return serial;
}

/* crowd_take_back(crowd, rows, hold, nil or what crowd_serials gave) -> whether any had one like
 * it, and nil or the rows that have lost the package of their current decision */
static int crowd_take_back(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, SERIALS);
  whim_crowd *crowd = call.crowd;
  whim_hold like = check_hold(&call, 3);
  hearers all = check_hearers(&call);
  reserve_for(&call, all, NULL);
  bool any = false;
  for (int32_t i = -1, unit; next_hearer(crowd, all, &i, &unit);) {
    if (lua_istable(L, SERIALS)) like.serial = serial_for(&call, unit);
    any |= whim_take_back(crowd, unit, &like);
  }
  int32_t lost = 0;
  for (int32_t i = 0; like.kind == WHIM_GRANT && i < all.rows.count && lost < crowd->count; i++) {
    int32_t row = whim_row_in(all.rows, i);
    if (whim_has_lost_package(crowd, crowd->unit_of[row])) call.bound->arrivals[lost++] = row;
  }
  lua_pushboolean(L, any);
  push_rows(L, call.bound->arrivals, lost);
  return 2;
}

/* crowd_expire(crowd, whether a think begins) -> such rows */
static int crowd_expire(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 2);
  if (lua_toboolean(L, 2)) {
    whim_reserve_holds(&call, whim_welcome_growth(call.crowd));
    whim_welcome(call.crowd);
  }
  int32_t *rows = call.bound->arrivals, lost = whim_expire(call.crowd, lua_toboolean(L, 2), rows);
  for (int32_t i = 0; lua_toboolean(L, 2) && i < lost; i++) {
    whim_unit_at(call.crowd, rows[i])->changed_at = call.crowd->thinks + 1;
  }
  push_rows(L, rows, lost);
  return 1;
}

static int32_t check_owner(const whim_crowd_call *call) {
  if (lua_isnil(call->L, 2)) return WHIM_COMMON;
  return call->crowd->unit_of[whim_check_row(call->L, 2, call->crowd)];
}

static void set_place(lua_State *L, int position, double number, bool is_there) {
  if (!is_there) return;
  lua_pushnumber(L, number);
  lua_rawseti(L, -2, position);
}

/* crowd_holds(crowd, row or nil) -> an array of holds, each an array; and whether they are the
 * row's own */
static int crowd_holds(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 2);
  int32_t unit = check_owner(&call), count = 0;
  lua_newtable(L);
  whim_hold hold;
  for (const uint32_t *at = whim_holds_of(call.crowd, unit); whim_next_hold(&at, &hold);) {
    lua_createtable(L, 2, 0);
    lua_pushinteger(L, hold.kind);
    lua_rawseti(L, -2, 1);
    lua_pushinteger(L, hold.what + 1);
    lua_rawseti(L, -2, 2);
    whim_push_target(L, call.objects, hold.value);
    lua_rawseti(L, -2, 3);
    set_place(L, 4, hold.since, !isnan(hold.since));
    set_place(L, 5, hold.duration, hold.duration < HUGE_VAL);
    set_place(L, 6, hold.serial, hold.serial > 0);
    lua_rawseti(L, -2, ++count);
  }
  lua_pushboolean(L, unit != WHIM_COMMON && call.crowd->units[unit].holds);
  return 2;
}

/* crowd_set_holds(crowd, row or nil, such an array) */
static int crowd_set_holds(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 3);
  int32_t unit = check_owner(&call), count = (int32_t)whim_check_array(L, 3);
  whim_reserve_holds(&call, (int64_t)count * WHIM_MOST_HOLD_WORDS);
  whim_hold *holds = lua_newuserdata(L, ((size_t)count + 1) * sizeof *holds);
  for (int32_t i = 0, top = lua_gettop(L); i < count; i++) {
    if (whim_rawgeti(L, 3, i + 1) != LUA_TTABLE) whim_refuse(L, 3, "holds");
    for (int k = 1; k <= HOLD_VALUES; k++) lua_rawgeti(L, top + 1, k);
    holds[i] = check_hold(&call, top + 2);
    if (i > 0 && holds[i].kind < holds[i - 1].kind) whim_refuse(L, 3, "holds in order");
    lua_settop(L, top);
  }
  whim_set_holds(call.crowd, unit, holds, count);
  return 0;
}

void whim_open_crowd_holds(lua_State *L) {
  static const luaL_Reg functions[] = {{"crowd_give", crowd_give},
                                       {"crowd_take_back", crowd_take_back},
                                       {"crowd_expire", crowd_expire},
                                       {"crowd_holds", crowd_holds},
                                       {"crowd_set_holds", crowd_set_holds},
                                       {"crowd_serials", crowd_serials},
                                       {NULL, NULL}};
  static const luaL_Reg plain[] = {{"crowd_grant", crowd_grant}, {NULL, NULL}};
  whim_register_exclusive(L, functions);
  whim_register(L, plain);
}
