/* Lua's values as cells. Those that do not fit in one are kept, each once, as the crowd's objects.
 */
#include "crowd.h"

#include "../spatial/index.h"

#include <stdlib.h>

#define LARGEST_WHOLE 9007199254740992.0 /* 2^53 */

enum { FIRST_OBJECT_ROOM = 64 };

static const char UNIT_PREFIX[] = "<whim unit ";
enum { UNIT_PREFIX_LENGTH = sizeof UNIT_PREFIX - 1 };

static void place_object(whim_bound_crowd *bound, int32_t index) {
  uint32_t i = whim_first_place(bound, bound->crowd.objects[index].identity);
  while (bound->places[i]) i = (i + 1) & (2 * (uint32_t)bound->object_room - 1);
  bound->places[i] = index + 1;
}

static void place_all_objects(whim_bound_crowd *bound) {
  memset(bound->places, 0, 2 * (size_t)bound->object_room * sizeof *bound->places);
  for (int32_t i = 0; i < bound->crowd.object_count; i++) {
    if (bound->crowd.objects[i].kind) place_object(bound, i);
  }
}

void whim_make_object_room(const whim_crowd_call *call) {
  whim_bound_crowd *bound = call->bound;
  whim_crowd *crowd = call->crowd;
  if (bound->object_room > INT32_MAX / 8) whim_no_memory(call->L);
  int32_t room = bound->object_room ? 2 * bound->object_room : FIRST_OBJECT_ROOM;
  size_t size = sizeof *crowd->objects, kept = (size_t)crowd->object_count * size;
  crowd->objects = whim_crowd_memory(call, crowd->objects, kept, (size_t)room, size);
  bound->places = whim_crowd_memory(call, bound->places, 0, 2 * (size_t)room, sizeof(int32_t));
  bound->object_room = room;
  place_all_objects(bound);
}

/* A 64-bit handle may be a target, and no double could tell it from its neighbours. */
static bool is_large_integer(lua_State *L) {
#if LUA_VERSION_NUM >= 503
  return lua_isinteger(L, -1) && fabs(lua_tonumber(L, -1)) >= LARGEST_WHOLE;
#else
  (void)L;
  return false;
#endif
}

static uint64_t identify(lua_State *L, int kind) {
  size_t length = 0;
  const char *text = kind == LUA_TSTRING ? lua_tolstring(L, -1, &length) : NULL;
  switch (kind) {
  case LUA_TBOOLEAN: return (uint64_t)lua_toboolean(L, -1);
  case LUA_TNUMBER: return whim_bits_of(lua_tonumber(L, -1) + 0.0);
  case WHIM_LARGE_INTEGER: return (uint64_t)lua_tointeger(L, -1);
  case LUA_TSTRING: return whim_hash_text(text, length);
  default: return (uintptr_t)lua_topointer(L, -1);
  }
}

static bool is_same_text(const whim_crowd_call *call, int32_t index) {
  lua_rawgeti(call->L, call->objects, index + 1);
  bool same = lua_rawequal(call->L, -1, -2);
  lua_pop(call->L, 1);
  return same;
}

static whim_cell first_cell(lua_State *L, int kind, int32_t index) {
  if (kind == LUA_TNUMBER) return whim_number_cell(lua_tonumber(L, -1));
  if (kind == LUA_TBOOLEAN)
    return whim_tagged(lua_toboolean(L, -1) ? WHIM_TAG_TRUE : WHIM_TAG_FALSE);
  if (kind == LUA_TSTRING) return whim_box(WHIM_TAG_TEXT, (uint64_t)index);
  bool custom = luaL_getmetafield(L, -1, "__eq") != 0;
  if (custom) lua_pop(L, 1);
  return whim_box(custom ? WHIM_TAG_CUSTOM : WHIM_TAG_OBJECT, (uint64_t)index);
}

int32_t whim_add_object(const whim_crowd_call *call, int type) {
  lua_State *L = call->L;
  whim_bound_crowd *bound = call->bound;
  whim_crowd *crowd = call->crowd;
  int kind = type == LUA_TNUMBER && is_large_integer(L) ? WHIM_LARGE_INTEGER : type;
  uint64_t identity = identify(L, kind);
  uint32_t last = 2 * (uint32_t)bound->object_room - 1;
  for (uint32_t i = whim_first_place(bound, identity); bound->places[i]; i = (i + 1) & last) {
    int32_t index = bound->places[i] - 1;
    const whim_object *object = &crowd->objects[index];
    if (object->identity != identity || object->kind != kind) continue;
    if (kind != LUA_TSTRING || is_same_text(call, index)) return index;
  }
  if (!bound->first_free_object && crowd->object_count == bound->object_room) {
    whim_make_object_room(call);
  }
  int32_t index = bound->first_free_object ? bound->first_free_object - 1 : crowd->object_count;
  whim_object object = {.identity = identity,
                        .cell = first_cell(L, kind, index),
                        .stamp = bound->stamp - 1,
                        .kind = kind};
  object.is_index = kind == LUA_TTABLE && whim_index_space(L, lua_gettop(L));
  if (kind == LUA_TUSERDATA) object.map = whim_test_object(L, -1, &whim_map_type);
  lua_pushvalue(L, -1);
  lua_rawseti(L, call->objects, index + 1);
  if (bound->first_free_object) {
    bound->first_free_object = crowd->objects[index].entity;
  } else {
    crowd->object_count++;
  }
  crowd->objects[index] = object;
  bound->objects_live++;
  place_object(bound, index);
  return index;
}

int32_t whim_keep_error(const whim_crowd_call *call) {
  lua_State *L = call->L;
  if (lua_isnil(L, -1)) {
    lua_pop(L, 1);
    lua_pushliteral(L, "raised nil");
  }
  int32_t index = whim_add_object(call, lua_type(L, -1));
  lua_pop(L, 1);
  return index;
}

whim_cell whim_to_cell(const whim_crowd_call *call, int type) {
  lua_State *L = call->L;
  if (type == LUA_TNIL) return whim_tagged(WHIM_TAG_NIL);
  if (type == LUA_TBOOLEAN || (type == LUA_TNUMBER && !is_large_integer(L))) {
    return first_cell(L, type, 0);
  }
  size_t length = 0;
  const char *text = type == LUA_TSTRING ? lua_tolstring(L, -1, &length) : NULL;
  if (length > UNIT_PREFIX_LENGTH && memcmp(text, UNIT_PREFIX, UNIT_PREFIX_LENGTH) == 0) {
    uint64_t serial = strtoull(text + UNIT_PREFIX_LENGTH, NULL, 10);
    return whim_box(WHIM_TAG_UNIT, serial & ((UINT64_C(1) << WHIM_PAYLOAD_BITS) - 1));
  }
  int32_t index = whim_find_object(call, type);
  return call->crowd->objects[index].cell;
}

/* Each claim on a unit comes through here, where printf would be the slowest part. */
static void push_unit(lua_State *L, whim_cell cell) {
  char name[UNIT_PREFIX_LENGTH + 24], *end = name + sizeof name, *first = end;
  uint64_t serial = whim_payload(cell);
  *--first = '>';
  do *--first = (char)('0' + serial % 10);
  while (serial /= 10);
  first = memcpy(first - UNIT_PREFIX_LENGTH, UNIT_PREFIX, UNIT_PREFIX_LENGTH);
  lua_pushlstring(L, first, (size_t)(end - first));
}

void whim_push_crowd_cell(lua_State *L, int objects, whim_cell cell) {
  whim_tag tag = whim_tag_of(cell);
  if (tag == WHIM_TAG_NUMBER || tag == WHIM_TAG_NAN) {
    /* LuaJIT keeps its own tags in NaNs. */
    lua_pushnumber(L, isnan(cell) ? (double)NAN : cell);
  } else if (whim_is_object(cell)) {
    lua_rawgeti(L, objects, (int)(whim_payload(cell) & (INT32_MAX / 2)) + 1);
  } else if (tag == WHIM_TAG_FALSE || tag == WHIM_TAG_TRUE || tag == WHIM_TAG_OWNER) {
    lua_pushboolean(L, tag != WHIM_TAG_FALSE);
  } else if (tag == WHIM_TAG_UNIT) {
    push_unit(L, cell);
  } else {
    lua_pushnil(L);
  }
}

void whim_push_target(lua_State *L, int objects, whim_cell cell) {
  if (fabs(cell) < LARGEST_WHOLE && cell == floor(cell)) {
    whim_push_whole(L, cell);
  } else {
    whim_push_crowd_cell(L, objects, cell);
  }
}

WHIM_INLINE void reach_object(const whim_crowd *crowd, whim_cell cell) {
  if (whim_is_object(cell) && whim_payload(cell) < (uint64_t)crowd->object_count) {
    crowd->objects[whim_payload(cell)].reached = true;
  }
}

static void reach_column(const whim_crowd *crowd, const whim_crowd_column *column) {
  for (int32_t i = 0; i < whim_own_cells(column); i++) reach_object(crowd, column->cells[i]);
  for (int32_t i = 0; i < column->lists.length && !column->lists.foreign; i++) {
    whim_extent span = column->spans[i];
    if (span.count != -WHIM_RAISED) continue;
    reach_object(crowd, whim_box(WHIM_TAG_RAISED, (uint32_t)span.first));
  }
}

static void reach_columns(const whim_crowd *crowd) {
  for (int32_t i = 1; i < crowd->column_count; i++) {
    if (crowd->columns[i].holds_objects) reach_column(crowd, &crowd->columns[i]);
  }
}

typedef void key_visitor(const whim_crowd_call *call, whim_cell key, bool *found);

/* Visits the keys of the targets that some rows, and any priorities, remember; but no loose aim. */
WHIM_INLINE bool each_key(const whim_crowd_call *call, whim_row_set rows, key_visitor *visit) {
  const whim_crowd *crowd = call->crowd;
  bool found = false;
  for (int32_t i = -1; i < rows.count; i++) {
    int32_t unit = i < 0 ? WHIM_COMMON : crowd->unit_of[whim_row_in(rows, i)];
    if (i >= 0 && crowd->units[unit].entity != WHIM_LOOSE_AIM)
      visit(call, crowd->units[unit].key, &found);
    if (i >= 0 && !crowd->units[unit].holds) continue;
    whim_hold hold;
    for (const uint32_t *at = whim_holds_of(crowd, unit); whim_next_hold(&at, &hold);) {
      if (hold.kind == WHIM_RETRY) visit(call, hold.value, &found);
    }
  }
  for (int32_t i = 0; i < crowd->modifier_count; i++) {
    const whim_modifier *each = crowd->modifiers[i];
    for (int32_t k = 0; each && each->detail_count && k < each->effect_count; k++) {
      visit(call, each->effects[k].key, &found);
    }
  }
  return found;
}

static void reach_remembered(const whim_crowd *crowd) {
  for (int32_t row = 0; row < crowd->count; row++) {
    reach_object(crowd, whim_unit_at(crowd, row)->target);
    reach_object(crowd, whim_unit_at(crowd, row)->key);
  }
  whim_hold hold;
  for (const uint32_t *at = crowd->holds.words; whim_next_of_all(&crowd->holds, &at, &hold);) {
    reach_object(crowd, hold.value);
  }
  for (int32_t i = 0; i < crowd->modifier_count; i++) {
    const whim_modifier *each = crowd->modifiers[i];
    if (!each) continue;
    reach_object(crowd, each->label);
    reach_object(crowd, each->match);
    reach_object(crowd, each->target);
    reach_object(crowd, each->when);
    for (int32_t k = 0; k < each->effect_count; k++) reach_object(crowd, each->effects[k].key);
  }
}

void whim_collect_objects(const whim_crowd_call *call) {
  whim_bound_crowd *bound = call->bound;
  whim_crowd *crowd = call->crowd;
  int32_t before = bound->objects_live;
  reach_columns(crowd);
  reach_remembered(crowd);
  for (int32_t i = crowd->object_count - 1; i >= 0; i--) {
    whim_object *object = &crowd->objects[i];
    bool needed = object->reached || object->stamp == bound->stamp; /* as an entity */
    object->reached = false;
    if (needed || !object->kind || !whim_let_go(bound, object->saved_at)) continue;
    /* False, since nil would have the table rehashed. */
    lua_pushboolean(call->L, false);
    lua_rawseti(call->L, call->objects, i + 1);
    object->kind = 0;
    object->map = NULL;
    object->entity = bound->first_free_object;
    bound->first_free_object = i + 1;
    bound->objects_live--;
  }
  bound->objects_kept = bound->objects_live;
  if (bound->objects_live < before) place_all_objects(bound);
}

/* A unit that no list has may have a copy in one, unless the lists hold nothing but units. */
WHIM_INLINE bool is_seen(const whim_crowd_call *call, const whim_object *object) {
  if (object->stamp != call->bound->stamp) return object->reached;
  return object->listed || call->bound->lists_only_units;
}

WHIM_INLINE bool is_absent(const whim_crowd_call *call, whim_cell key) {
  const whim_object *object = whim_object_in(call->crowd, key);
  return object && !is_seen(call, object);
}

WHIM_INLINE void note_absent(const whim_crowd_call *call, whim_cell key, bool *found) {
  *found |= is_absent(call, key);
}

/* Adds an object to the table on top of the stack, under its index from 1. */
static void list_object(const whim_crowd_call *call, int32_t index) {
  lua_rawgeti(call->L, call->objects, index + 1);
  lua_rawseti(call->L, -2, index + 1);
}

static void list_absent(const whim_crowd_call *call, whim_cell key, bool *found) {
  if (is_absent(call, key)) list_object(call, (int32_t)whim_payload(key));
  *found = true;
}

static bool has_shared_list(const whim_crowd *crowd) {
  bool found = false;
  for (int32_t i = 1; i < crowd->column_count; i++)
    found |= crowd->columns[i].domain == WHIM_EACH_ITEM;
  return found;
}

/* Whether the `id` of a decision could be a table. */
static bool compares_objects(const whim_crowd *crowd) {
  bool found = false;
  for (int32_t i = WHIM_UNITS + 1; i < crowd->column_count; i++)
    found |= crowd->columns[i].compared && crowd->columns[i].holds_objects;
  return found;
}

/*
 * crowd_absent(crowd, first, last) -> nothing, or two tables of objects by index: the targets that
 * those rows remember but that are not to be seen, and the objects that are. It takes back what
 * crowd_liken has said.
 */
static int crowd_absent(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 3);
  whim_crowd *crowd = call.crowd;
  whim_row_set rows = {NULL, (int32_t)whim_check_whole(L, 2, 1, INT32_MAX) - 1, 0};
  rows.count = (int32_t)whim_check_whole(L, 3, 0, crowd->count) - rows.first;
  if (rows.count < 0) rows.count = 0;
  for (int32_t i = 0; crowd->has_copies && i < crowd->object_count; i++)
    crowd->objects[i].likeness = 0;
  crowd->has_copies = false;
  bool shares = has_shared_list(crowd);
  call.bound->lists_only_units = !shares && crowd->entity_count == crowd->count;
  /* A crowd that is filled by hand has objects for targets only in lists that its rows share. */
  if (!(call.bound->gathered || shares)) return 0;
  bool meets_only_units = call.bound->lists_only_units && !compares_objects(crowd);
  whim_row_set all = {NULL, 0, crowd->count};
  call.bound->keys_are_units =
      meets_only_units && (call.bound->keys_are_units || !each_key(&call, all, note_absent));
  if (call.bound->keys_are_units || !each_key(&call, rows, note_absent)) return 0;
  for (int32_t i = 0; i < crowd->object_count; i++) crowd->objects[i].reached = false;
  reach_columns(crowd);
  bool any = each_key(&call, rows, note_absent);
  if (any) {
    lua_newtable(L);
    each_key(&call, rows, list_absent);
    lua_newtable(L);
  }
  for (int32_t i = 0; i < crowd->object_count; i++) {
    if (any && crowd->objects[i].kind && is_seen(&call, &crowd->objects[i])) list_object(&call, i);
    crowd->objects[i].reached = false;
  }
  return any ? 2 : 0;
}

/* crowd_liken(crowd, the likenesses of objects by index) */
static int crowd_liken(lua_State *L) {
  whim_crowd *crowd = whim_start_call(L, 2).crowd;
  luaL_checktype(L, 2, LUA_TTABLE);
  crowd->has_copies = true;
  for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1)) {
    whim_object *object = &crowd->objects[whim_check_whole(L, -2, 1, crowd->object_count) - 1];
    object->likeness = (int32_t)whim_check_whole(L, -1, -INT32_MAX, INT32_MAX);
  }
  return 0;
}

void whim_open_crowd_objects(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"crowd_absent", crowd_absent}, {"crowd_liken", crowd_liken}, {NULL, NULL}};
  whim_register_exclusive(L, functions);
}
