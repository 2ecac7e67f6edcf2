/* A crowd's modifiers, as lua/whim/crowd/modifiers.lua numbers and describes them. */
#include "crowd.h"

enum { NUMBER = 2, DESCRIPTION, MOST_MODIFIERS = 1 << 26, MOST_PLAIN = 64 };

/* Pushes a field of the table at `index`. */
static int push_raw_field(lua_State *L, int index, const char *key) {
  lua_pushstring(L, key);
  return whim_rawget(L, index);
}

static whim_cell cell_named(const whim_crowd_call *call, int index, const char *key) {
  push_raw_field(call->L, index, key);
  return whim_pop_cell(call);
}

static double number_named(lua_State *L, int index, const char *key, double absent) {
  double number = push_raw_field(L, index, key) == LUA_TNUMBER ? lua_tonumber(L, -1) : absent;
  lua_pop(L, 1);
  return number;
}

/* 0 if there is none. */
static int32_t whole_named(lua_State *L, int index, const char *key) {
  bool is_there = push_raw_field(L, index, key) != LUA_TNIL;
  int32_t whole = is_there ? (int32_t)whim_check_whole(L, -1, 0, INT32_MAX / 2) : 0;
  lua_pop(L, 1);
  return whole;
}

static whim_effect read_effect(const whim_crowd_call *call, int at) {
  lua_State *L = call->L;
  whim_effect effect;
  effect.key = cell_named(call, at, "key");
  effect.multiplier = number_named(L, at, "multiplier", 1);
  effect.duration = number_named(L, at, "duration", HUGE_VAL);
  effect.id = whole_named(L, at, "id") - 1;
  effect.term = whole_named(L, at, "term") - 1;
  effect.part = whole_named(L, at, "part");
  effect.part -= effect.part > 0;
  whim_cell hash = cell_named(call, at, "hash");
  bool is_object = whim_is_object(hash);
  uint64_t bits =
      is_object ? call->crowd->objects[whim_payload(hash)].identity : whim_bits_of(hash);
  effect.hash = hash == 0 ? 0 : whim_mix((uint32_t)(bits >> 32) ^ whim_mix((uint32_t)bits));
  return effect;
}

static whim_modifier *read_modifier(const whim_crowd_call *call) {
  lua_State *L = call->L;
  size_t count = whim_check_array(L, DESCRIPTION);
  if (count > INT32_MAX / sizeof(whim_effect)) whim_no_memory(L);
  whim_modifier *made = lua_newuserdata(L, sizeof *made + count * sizeof(whim_effect));
  memset(made, 0, sizeof *made);
  for (int top = lua_gettop(L); (size_t)made->effect_count < count; lua_settop(L, top)) {
    if (whim_rawgeti(L, DESCRIPTION, made->effect_count + 1) != LUA_TTABLE) {
      whim_refuse(L, DESCRIPTION, "effects");
    }
    made->effects[made->effect_count] = read_effect(call, top + 1);
    made->detail_count += whim_is_detail(&made->effects[made->effect_count++]);
  }
  made->match = cell_named(call, DESCRIPTION, "match");
  made->target = cell_named(call, DESCRIPTION, "target");
  made->when = cell_named(call, DESCRIPTION, "when");
  made->label = cell_named(call, DESCRIPTION, "label");
  made->is_plain = whim_tag_of(cell_named(call, DESCRIPTION, "is_plain")) == WHIM_TAG_TRUE;
  made->has_condition =
      whim_tag_of(cell_named(call, DESCRIPTION, "has_condition")) == WHIM_TAG_TRUE;
  made->longest = number_named(L, DESCRIPTION, "longest", -1);
  made->first = whole_named(L, DESCRIPTION, "offset");
  made->decision_count = whole_named(L, DESCRIPTION, "count");
  if (made->decision_count > call->crowd->id_count) whim_refuse(L, DESCRIPTION, "decisions");
  whim_cell name = cell_named(call, DESCRIPTION, "name");
  if (whim_tag_of(name) != WHIM_TAG_TEXT) return made;
  /* As its match, the crowd keeps the text alive. */
  whim_push_crowd_cell(L, call->objects, made->match = name);
  made->name = lua_tostring(L, -1);
  lua_pop(L, 1);
  return made;
}

/* Pops a modifier's userdata, or false. */
static void keep_modifier(const whim_crowd_call *call, int32_t number, whim_modifier *modifier) {
  lua_rawgeti(call->L, call->anchors, WHIM_ANCHOR_MODIFIERS);
  lua_insert(call->L, -2);
  lua_rawseti(call->L, -2, number + 1);
  lua_pop(call->L, 1);
  call->crowd->modifiers[number] = modifier;
}

/* crowd_define(crowd, number, description): of one that is new, or in place of what it was */
static int crowd_define(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, DESCRIPTION);
  whim_crowd *crowd = call.crowd;
  int32_t count = crowd->modifier_count;
  int32_t number = (int32_t)whim_check_whole(L, NUMBER, 1, count + (count < MOST_MODIFIERS)) - 1;
  /* The room doubles whenever the count reaches a power of two. */
  if (number == count && (count & (count - 1)) == 0) {
    size_t size = sizeof(whim_modifier *);
    crowd->modifiers = whim_crowd_memory(&call, crowd->modifiers, (size_t)count * size,
                                         2 * (size_t)count + 1, size);
  }
  whim_modifier *made = read_modifier(&call);
  made->saved_at =
      number < count && crowd->modifiers[number] ? crowd->modifiers[number]->saved_at : 0;
  keep_modifier(&call, number, made);
  crowd->modifier_count += number == count;
  crowd->holds.has_dropped = true;
  if (made->longest >= 0) crowd->holds.due = WHIM_NEVER;
  return 0;
}

/* crowd_is_used(crowd, package, row) -> whether the row holds it; or with no row, whether any hold
 * or current decision is of it */
static int crowd_is_used(lua_State *L) {
  const whim_crowd *crowd = whim_start_call(L, 3).crowd;
  int32_t number = (int32_t)whim_check_whole(L, NUMBER, 1, crowd->modifier_count) - 1;
  if (!lua_isnil(L, 3)) {
    lua_pushboolean(L,
                    whim_holds_package(crowd, crowd->unit_of[whim_check_row(L, 3, crowd)], number));
    return 1;
  }
  whim_mark_modifiers(crowd);
  bool is_used = crowd->modifiers[number] && crowd->modifiers[number]->is_used;
  for (int32_t row = 0; row < crowd->count; row++) {
    int32_t id = whim_unit_at(crowd, row)->state.current;
    is_used |= id != WHIM_NONE && crowd->ids[id].package == number;
  }
  lua_pushboolean(L, is_used);
  return 1;
}

/* crowd_forget(crowd) -> nothing, or the numbers of the modifiers that it has let go of: those of
 * no hold, recent snapshot or package in the catalogue. Below 0 are those with conditions that it
 * keeps only for a snapshot. */
static int crowd_forget(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 1);
  whim_crowd *crowd = call.crowd;
  int32_t plain = 0;
  bool has_rules = false;
  /* A few with no target or condition cost nothing to keep, and are likely to be wanted again. */
  for (int32_t i = 0; crowd->holds.has_dropped && !has_rules && i < crowd->modifier_count; i++) {
    const whim_modifier *each = crowd->modifiers[i];
    has_rules = each && !each->name && (!each->is_plain || ++plain > MOST_PLAIN);
  }
  if (has_rules) whim_mark_modifiers(crowd);
  int count = 0;
  for (int32_t i = 0; has_rules && i < crowd->modifier_count; i++) {
    const whim_modifier *each = crowd->modifiers[i];
    if (!each || each->name || each->is_used) continue;
    bool goes = whim_let_go(call.bound, each->saved_at);
    if (!goes && !each->has_condition) continue;
    if (count == 0) lua_newtable(L);
    lua_pushinteger(L, goes ? i + 1 : -(i + 1));
    lua_rawseti(L, -2, ++count);
  }
  for (int i = 1; i <= count; i++) {
    lua_rawgeti(L, -1, i);
    int32_t number = (int32_t)lua_tointeger(L, -1) - 1;
    lua_pop(L, 1);
    if (number < 0) continue;
    lua_pushboolean(L, false);
    keep_modifier(&call, number, NULL);
  }
  crowd->holds.has_dropped = false;
  return count > 0;
}

void whim_open_crowd_modifiers(lua_State *L) {
  static const luaL_Reg functions[] = {{"crowd_define", crowd_define},
                                       {"crowd_is_used", crowd_is_used},
                                       {"crowd_forget", crowd_forget},
                                       {NULL, NULL}};
  whim_register_exclusive(L, functions);
}
