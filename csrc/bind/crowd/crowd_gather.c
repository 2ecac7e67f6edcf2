/*
 * Copies what the packages read from Lua's tables into columns. Whatever goes wrong with one value
 * is kept in its cell, and matters only if a think comes to need it.
 */
#include "crowd.h"

#include "../score/host.h"

enum {
  KEYS_ON_STACK = 64, /* the keys of the first columns, which are quicker to get from there */
  SLOTS_FOR_A_LEVEL = 40,
  MOST_UNPOPPED = 16,
  INDEX_FUNCTION = -1, /* in the table of columns */
  LENGTH_FUNCTION = -2
};

typedef struct reader {
  whim_crowd_call call;
  whim_crowd_column *columns;
  int world, definitions, keys, agent; /* on the stack */
  int depth;
  bool in_gather;
  bool outsider; /* whether the entity is only a target */
} reader;

static void read_siblings(reader *r, int32_t first, int32_t end, int64_t index, int owner,
                          int type);

WHIM_INLINE void read_children(reader *r, const whim_crowd_column *parent, int64_t index, int owner,
                               int type) {
  read_siblings(r, parent->first_child, 0, index, owner, type);
}

WHIM_INLINE bool has_fields(int type) {
  return type > LUA_TSTRING || type == LUA_TLIGHTUSERDATA;
}

WHIM_INLINE int32_t id_of(const reader *r, const whim_crowd_column *column) {
  return (int32_t)(column - r->columns);
}

static void push_part(const reader *r, int32_t id, const char *part) {
  lua_State *L = r->call.L;
  if (whim_rawgeti(L, r->definitions, id) != LUA_TTABLE) return;
  lua_pushstring(L, part);
  lua_rawget(L, -2);
  lua_remove(L, -2);
}

WHIM_INLINE void push_key(const reader *r, int32_t id) {
  if (WHIM_LIKELY(id < KEYS_ON_STACK)) {
    lua_pushvalue(r->call.L, r->keys + id);
  } else {
    push_part(r, id, "value");
  }
}

static reader start_reading(lua_State *L, int arguments, int world) {
  reader r;
  memset(&r, 0, sizeof r);
  r.call = whim_start_call(L, arguments);
  r.columns = r.call.crowd->columns;
  r.world = world;
  whim_need_stack(L, KEYS_ON_STACK + 3 * SLOTS_FOR_A_LEVEL);
  lua_rawgeti(L, r.call.anchors, WHIM_ANCHOR_COLUMNS);
  r.keys = r.definitions = lua_gettop(L);
  for (int32_t id = 1; id < KEYS_ON_STACK && id < r.call.crowd->column_count; id++) {
    push_part(&r, id, "value");
  }
  return r;
}

/* Nothing can be read from what has no fields, so its children are all missing. */
static void put_barren(reader *r, whim_crowd_column *column, int64_t index, whim_cell cell) {
  whim_put(&r->call, column, index, cell);
  if (column->first_child) read_children(r, column, index, 0, LUA_TNIL);
}

/* Pops the value on top of the stack into a cell, and reads what hangs from it. */
static void put_value(reader *r, whim_crowd_column *column, int64_t index, int type) {
  lua_State *L = r->call.L;
  whim_cell cell = whim_tagged(WHIM_TAG_OWNER);
  if (type == LUA_TNUMBER && column->source != WHIM_FROM_ITEMS) {
    cell = whim_number_cell(lua_tonumber(L, -1));
  } else if (type == LUA_TFUNCTION && column->parent && column->source != WHIM_FROM_ITEMS) {
    cell = whim_tagged(WHIM_TAG_FUNCTION);
  } else if (type != LUA_TTABLE || column->compared || column->for_lua || !column->first_child) {
    cell = whim_to_cell(&r->call, type);
    column->holds_objects |= type > LUA_TBOOLEAN;
  }
  whim_put(&r->call, column, index, cell);
  if (column->first_child) read_children(r, column, index, lua_gettop(L), type);
  lua_pop(L, 1);
}

/* Calls the function on the stack for a cell's value. */
static void put_result(reader *r, whim_crowd_column *column, int64_t index, int arguments) {
  if (lua_pcall(r->call.L, arguments, 1, 0) == 0) {
    put_value(r, column, index, lua_type(r->call.L, -1));
  } else {
    column->holds_objects = true;
    put_barren(r, column, index, whim_box(WHIM_TAG_RAISED, (uint64_t)whim_keep_error(&r->call)));
  }
}

WHIM_INLINE bool is_bare(lua_State *L, int owner, int type) {
  if (type != LUA_TTABLE) return false;
  if (!lua_getmetatable(L, owner)) return true;
  lua_pop(L, 1);
  return false;
}

static void push_helper(const reader *r, int helper, int owner) {
  lua_rawgeti(r->call.L, r->definitions, helper);
  lua_pushvalue(r->call.L, owner);
}

/* `target` is 0 for a call that is not made for each of a list. */
static void read_call(reader *r, whim_crowd_column *column, int64_t index, int target) {
  lua_State *L = r->call.L;
  int32_t id = id_of(r, column);
  push_key(r, id);
  lua_pushvalue(L, r->agent);
  if (target) {
    lua_pushvalue(L, target);
  } else {
    push_part(r, id, "target");
  }
  lua_pushvalue(L, r->world);
  push_part(r, id, "params");
  put_result(r, column, index, 4);
}

/* Pushes a list's item and returns its type; or pushes an error and returns LUA_TNONE. */
WHIM_INLINE int push_item(const reader *r, int list, int type, int32_t position) {
  lua_State *L = r->call.L;
  if (WHIM_LIKELY(type == LUA_TTABLE)) {
    int found = whim_rawgeti(L, list, position + 1);
    if (WHIM_LIKELY(found != LUA_TNIL)) return found;
    lua_pop(L, 1);
  }
  push_helper(r, INDEX_FUNCTION, list);
  lua_pushinteger(L, position + 1);
  return lua_pcall(L, 2, 1, 0) == 0 ? lua_type(L, -1) : LUA_TNONE;
}

/* The entity for the value on top of the stack. One that is new is read after the rows. */
WHIM_INLINE int32_t entity_for(reader *r, int type) {
  whim_crowd *crowd = r->call.crowd;
  int32_t index = whim_find_object(&r->call, type);
  whim_object *object = &crowd->objects[index];
  object->listed = true;
  if (WHIM_LIKELY(object->stamp == r->call.bound->stamp)) return object->entity;
  whim_put(&r->call, &r->columns[WHIM_UNITS], crowd->entity_count, object->cell);
  object->stamp = r->call.bound->stamp;
  return object->entity = crowd->entity_count++;
}

static whim_extent failed_list(const reader *r, whim_crowd_column *items, int type) {
  whim_extent span = {0, type == LUA_TNIL ? -WHIM_NOT_A_LIST : -WHIM_RAISED};
  if (type == LUA_TNIL) return span;
  items->holds_objects = true;
  span.first = whim_keep_error(&r->call);
  return span;
}

/* Reads the first items of a row's list, for as long as they are tables. Returns how many.
 * `entities` has those of the last gather, which are most often right. */
WHIM_INLINE int32_t read_tables(reader *r, int list, int32_t count, int32_t *entities) {
  lua_State *L = r->call.L;
  uintptr_t *tables = r->call.bound->tables;
  uint32_t rows = (uint32_t)r->call.crowd->count;
  for (int32_t i = 0; i < count;) {
    if (i > 0) lua_settop(L, list);
    for (int32_t end = count - i > MOST_UNPOPPED ? i + MOST_UNPOPPED : count; i < end; i++) {
      if (WHIM_UNLIKELY(whim_rawgeti(L, list, i + 1) != LUA_TTABLE)) return i;
      uintptr_t listed = (uintptr_t)lua_topointer(L, -1) | 1;
      uint32_t row = (uint32_t)entities[i];
      if (WHIM_LIKELY(row < rows && (tables[row] | 1) == listed)) {
        tables[row] = listed;
      } else {
        entities[i] = entity_for(r, LUA_TTABLE);
      }
    }
  }
  return count;
}

/* A list that is as long as it was at the last gather needs only a look past its end, which is
 * where Lua puts any key that it has gained. */
WHIM_INLINE bool is_as_before(lua_State *L, int list, int type, int32_t count) {
  if (count <= 0 || !is_bare(L, list, type) || whim_rawlen(L, list) != (size_t)count) return false;
  lua_pushinteger(L, count);
  return !lua_next(L, list);
}

static whim_extent read_list(reader *r, whim_crowd_column *items, int list, int type,
                             int32_t before) {
  lua_State *L = r->call.L;
  double length = items->is_one                         ? 1
                  : is_as_before(L, list, type, before) ? before
                                                        : whim_quick_length(L, list, type);
  if (WHIM_UNLIKELY(length < 0)) {
    push_helper(r, LENGTH_FUNCTION, list);
    if (lua_pcall(L, 1, 1, 0) != 0) return failed_list(r, items, LUA_TNONE);
    length = lua_tonumber(L, -1);
  }
  whim_extent span = {0, length > INT32_MAX ? INT32_MAX : length > 0 ? (int32_t)length : 0};
  if (span.count > WHIM_MAX_TARGETS || span.count == 0) return span;
  bool shared = items->domain == WHIM_EACH_ITEM;
  if (!shared) whim_extend_pool(&r->call, items, span.count);
  span.first = items->pool_used;
  bool is_usual = !shared && !items->is_one && type == LUA_TTABLE;
  int32_t done = is_usual ? read_tables(r, list, span.count, items->pool + span.first) : 0;
  for (int32_t i = done; i < span.count; i++) {
    lua_settop(L, list);
    if (WHIM_UNLIKELY(items->is_one)) lua_pushvalue(L, list);
    int item = items->is_one ? type : push_item(r, list, type, i);
    if (WHIM_UNLIKELY(item <= LUA_TNIL)) return failed_list(r, items, item);
    if (shared) {
      put_value(r, items, i, item);
      whim_object *object = whim_object_in(r->call.crowd, items->cells[i]);
      if (object) object->listed = true;
    } else {
      items->pool[span.first + i] = entity_for(r, item);
    }
  }
  if (!shared) items->pool_used += span.count;
  return span;
}

/* What a longer list has left in the cells must not pass for things that are still there. */
static void cut_cells(whim_crowd_column *columns, whim_crowd_column *column, int32_t count) {
  if (column->domain != WHIM_EACH_ITEM || column->length <= count) return;
  column->length = count;
  for (int32_t id = column->first_child; id; id = columns[id].next_sibling)
    cut_cells(columns, &columns[id], count);
}

/* Leaves values on the stack. */
static void read_items(reader *r, whim_crowd_column *items, int64_t index, int list, int type) {
  bool shared = items->domain == WHIM_EACH_ITEM;
  if (shared ? items->at_gather && r->call.bound->gathered && !r->in_gather
             : !r->in_gather || index >= r->call.crowd->count) {
    return;
  }
  if (WHIM_UNLIKELY(items->lists.length == 0 || items->lists.foreign)) {
    whim_own_lists(&r->call, items);
  }
  whim_extent none = {0, 0}, *span = &items->spans[shared ? 0 : index];
  int32_t before = span->first;
  *span = none;
  bool is_there = items->is_one ? list && lua_toboolean(r->call.L, list) : has_fields(type);
  if (is_there) *span = read_list(r, items, list, type, before);
  if (shared) cut_cells(r->columns, items, span->count > 0 ? span->count : 0);
}

static WHIM_NOINLINE void read_child(reader *r, whim_crowd_column *column, int64_t index, int owner,
                                     int type) {
  lua_State *L = r->call.L;
  double length = 0;
  if (column->source == WHIM_FROM_ITEMS) {
    read_items(r, column, index, owner, type);
  } else if (column->source == WHIM_FROM_CALL) {
    if (column->parent == WHIM_UNITS && r->agent) read_call(r, column, index, 0);
  } else if (column->source == WHIM_FROM_LENGTH &&
             (length = whim_quick_length(L, owner, type)) >= 0) {
    put_barren(r, column, index, length);
  } else if (!has_fields(type)) {
    put_barren(r, column, index, whim_tagged(WHIM_TAG_MISSING));
  } else if (column->source == WHIM_FROM_LENGTH) {
    push_helper(r, LENGTH_FUNCTION, owner);
    put_result(r, column, index, 1);
  } else if (column->source == WHIM_FROM_VALUES) {
    push_key(r, id_of(r, column));
    lua_pushvalue(L, owner);
    put_result(r, column, index, 1);
  } else {
    push_helper(r, INDEX_FUNCTION, owner);
    push_key(r, id_of(r, column));
    put_result(r, column, index, 2);
  }
}

/* Reads a column and those after it, up to `end` or 0. The owner is on top of the stack, unless it
 * is 0. */
static void read_siblings(reader *r, int32_t first, int32_t end, int64_t index, int owner,
                          int type) {
  lua_State *L = r->call.L;
  int top = owner ? owner : lua_gettop(L), unpopped = 0, bare = -1;
  whim_crowd_column *columns = r->columns, *column;
  const bool outsider = r->outsider;
  if (WHIM_UNLIKELY(++r->depth > 2)) {
    if (r->depth > WHIM_MAX_PATH) luaL_error(L, "columns are nested too deeply");
    whim_need_stack(L, 2 * SLOTS_FOR_A_LEVEL);
  }
  for (int32_t id = first; id != end; id = column->next_sibling) {
    column = &columns[id];
    if (outsider && !column->of_targets) continue;
    if (WHIM_LIKELY(column->source == WHIM_FROM_FIELD && type == LUA_TTABLE)) {
      if (WHIM_UNLIKELY(++unpopped > MOST_UNPOPPED)) {
        lua_settop(L, top);
        unpopped = 1;
      }
      push_key(r, id);
      int found = whim_rawget(L, owner);
      if (WHIM_LIKELY(found == LUA_TNUMBER && !column->first_child)) {
        whim_put(&r->call, column, index, whim_number_cell(lua_tonumber(L, -1)));
        continue;
      }
      if (found == LUA_TNIL && bare < 0) bare = is_bare(L, owner, type);
      if (found == LUA_TNIL && bare) {
        put_barren(r, column, index, whim_tagged(WHIM_TAG_NIL));
        continue;
      }
      if (found != LUA_TNIL) {
        put_value(r, column, index, found);
        continue;
      }
    }
    read_child(r, column, index, owner, type);
    lua_settop(L, top);
    unpopped = 0;
  }
  if (unpopped) lua_settop(L, top);
  r->depth--;
}

static void read_shared(reader *r) {
  lua_State *L = r->call.L;
  for (int32_t id = WHIM_UNITS + 1; id < r->call.crowd->column_count; id++) {
    whim_crowd_column *column = &r->columns[id];
    if (column->source != WHIM_FROM_WORLD && column->source != WHIM_FROM_VALUE) continue;
    if (column->source == WHIM_FROM_WORLD) {
      lua_pushvalue(L, r->world);
    } else {
      push_key(r, id);
    }
    put_value(r, column, 0, lua_type(L, -1));
  }
}

/* Calls a function for each row and each of its targets. */
static void read_pairs(reader *r, whim_crowd_column *column) {
  lua_State *L = r->call.L;
  const whim_crowd *crowd = r->call.crowd;
  const whim_crowd_column *items = &r->columns[column->parent];
  for (int32_t row = 0; row < crowd->count; row++) {
    whim_targets targets = whim_targets_of(items, row);
    whim_push_crowd_cell(L, r->call.objects, whim_entities(crowd)[row]);
    r->agent = lua_gettop(L);
    for (int32_t i = 0; i < targets.count && targets.count <= WHIM_MAX_TARGETS; i++) {
      whim_push_target(L, r->call.objects, whim_aim_at(crowd, items, targets, i).target);
      read_call(r, column, whim_pair_index(targets, row, i), r->agent + 1);
      lua_pop(L, 1);
    }
    lua_pop(L, 1);
  }
  r->agent = 0;
}

/* One of the first fields of a row, with what reading it needs at hand. */
typedef struct row_field {
  int key; /* on the stack */
  bool is_leaf;
  whim_cell *cells;
  whim_crowd_column *column, *items; /* `items` if it is only ever a list of entities */
} row_field;

/* Returns the end of those that it lists. */
static row_field *list_row_fields(const reader *r, row_field *fields) {
  row_field *field = fields;
  int32_t id = r->columns[WHIM_UNITS].first_child;
  for (; id && id < KEYS_ON_STACK && field < fields + MOST_UNPOPPED;
       id = r->columns[id].next_sibling) {
    whim_crowd_column *column = &r->columns[id], *child = &r->columns[column->first_child];
    if (column->source != WHIM_FROM_FIELD || column->room < r->call.crowd->count) break;
    bool is_list = column->first_child && child->source == WHIM_FROM_ITEMS &&
                   child->domain != WHIM_EACH_ITEM && !child->is_one && !child->next_sibling &&
                   !column->compared && !column->for_lua;
    *field++ = (row_field){r->keys + id, !column->first_child, column->cells, column,
                           is_list ? child : NULL};
  }
  return field;
}

/* Reads the table on top of the stack if it has as many tables as before, or else leaves it there.
 */
WHIM_INLINE bool read_usual_list(reader *r, whim_crowd_column *items, int32_t row) {
  if (row >= items->lists.length) return false;
  int list = lua_gettop(r->call.L);
  whim_extent span = {items->pool_used, items->spans[row].first};
  if (span.count > items->pool_room - span.first || span.count > WHIM_MAX_TARGETS ||
      !is_as_before(r->call.L, list, LUA_TTABLE, span.count) ||
      read_tables(r, list, span.count, items->pool + span.first) < span.count) {
    lua_settop(r->call.L, list);
    return false;
  }
  items->spans[row] = span;
  items->pool_used += span.count;
  return true;
}

/* Does for a row's table what read_siblings does, in fewer steps for numbers and such lists. */
static WHIM_NOINLINE void read_row_fields(reader *r, const row_field *field, const row_field *end,
                                          int32_t row) {
  lua_State *L = r->call.L;
  const int owner = r->agent;
  for (; field < end; field++) {
    lua_pushvalue(L, field->key);
    int type = whim_rawget(L, owner);
    if (WHIM_LIKELY(type == LUA_TNUMBER && field->is_leaf)) {
      field->cells[row] = whim_number_cell(lua_tonumber(L, -1));
    } else if (type == LUA_TNIL && field->is_leaf && is_bare(L, owner, LUA_TTABLE)) {
      field->cells[row] = whim_tagged(WHIM_TAG_NIL);
    } else if (type == LUA_TTABLE && field->items && read_usual_list(r, field->items, row)) {
      field->cells[row] = whim_tagged(WHIM_TAG_OWNER);
      if (field + 1 < end) lua_settop(L, owner);
    } else if (type != LUA_TNIL) {
      put_value(r, field->column, row, type);
    } else {
      lua_settop(L, owner);
      read_siblings(r, id_of(r, field->column), field->column->next_sibling, row, owner,
                    LUA_TTABLE);
    }
    field->column->length = row + 1;
  }
}

static void read_entities(reader *r) {
  lua_State *L = r->call.L;
  const whim_crowd *crowd = r->call.crowd;
  int top = lua_gettop(L);
  row_field fields[MOST_UNPOPPED], *end = list_row_fields(r, fields);
  int32_t first = r->columns[WHIM_UNITS].first_child;
  int32_t rest = end > fields ? end[-1].column->next_sibling : first;
  for (int32_t entity = 0; entity < crowd->entity_count; entity++) {
    r->outsider = entity >= crowd->count;
    r->agent = r->outsider ? 0 : top + 1;
    whim_push_crowd_cell(L, r->call.objects, whim_entities(crowd)[entity]);
    if (r->outsider || !r->call.bound->tables[entity]) {
      read_siblings(r, first, 0, entity, top + 1, lua_type(L, -1));
    } else {
      read_row_fields(r, fields, end, entity);
      if (rest) lua_settop(L, top + 1);
      if (rest) read_siblings(r, rest, 0, entity, top + 1, LUA_TTABLE);
    }
    lua_settop(L, top);
  }
  for (int32_t row = 0; row < crowd->count; row++) {
    if (r->call.bound->tables[row] & 1)
      whim_object_in(crowd, whim_entities(crowd)[row])->listed = true;
  }
  r->outsider = false;
  r->agent = 0;
}

/* The object in a row, if that is this table. It spares a look at the hash table, which is rarely
 * in the cache. */
WHIM_INLINE const whim_object *find_in_row(const whim_crowd *crowd, int32_t row, uintptr_t table) {
  const whim_object *object =
      row < crowd->count ? whim_object_in(crowd, whim_entities(crowd)[row]) : NULL;
  return object && object->identity == table && object->kind == LUA_TTABLE ? object : NULL;
}

/* Lists the units' objects in `arrivals`. Returns the first row that will not do, or WHIM_NONE. */
static int32_t meet_units(reader *r, int32_t count, int32_t *twin) {
  lua_State *L = r->call.L;
  whim_bound_crowd *bound = r->call.bound;
  for (int32_t row = 0, top = lua_gettop(L); row < count; row++) {
    if ((uint32_t)row % MOST_UNPOPPED == 0) lua_settop(L, top);
    int type = whim_rawgeti(L, 2, row + 1);
    if (!has_fields(type)) return row;
    bound->tables[row] = type == LUA_TTABLE ? (uintptr_t)lua_topointer(L, -1) : 0;
    const whim_object *same = find_in_row(&bound->crowd, row, bound->tables[row]);
    bound->arrivals[row] =
        same ? (int32_t)(same - bound->crowd.objects) : whim_find_object(&r->call, type);
    whim_object *object = &bound->crowd.objects[bound->arrivals[row]];
    if (object->stamp == bound->stamp) {
      *twin = object->entity;
      return row;
    }
    object->stamp = bound->stamp;
    object->entity = row;
  }
  return WHIM_NONE;
}

/* A unit that was there before keeps its index. Nothing here can fail. */
static void place_units(whim_bound_crowd *bound, int32_t count) {
  whim_crowd *crowd = &bound->crowd;
  whim_cell *entities = whim_entities(crowd);
  int32_t same = 0, fewer = count < crowd->count ? count : crowd->count, *indexes = bound->arrivals;
  for (int32_t row = 0; row < count; row++) {
    whim_object *object = &crowd->objects[indexes[row]];
    object->listed = false;
    same += same == row && row < fewer && whim_same_cell(entities[row], object->cell);
  }
  int32_t staying = same;
  for (int32_t row = same; row < crowd->count; row++) {
    bool known = whim_tag_of(entities[row]) != WHIM_TAG_UNIT;
    const whim_object *object = known ? &crowd->objects[whim_payload(entities[row])] : NULL;
    if (object && object->stamp == bound->stamp) {
      whim_unit_at(crowd, row)->row = object->entity;
      crowd->unit_of[staying++] = crowd->unit_of[row];
    } else {
      whim_crowd_leave(crowd, crowd->unit_of[row]);
    }
  }
  for (int32_t row = same; row < count; row++) {
    entities[row] = crowd->objects[indexes[row]].cell;
    indexes[row] = WHIM_NONE;
  }
  for (int32_t i = same; i < staying; i++) indexes[whim_unit_at(crowd, i)->row] = crowd->unit_of[i];
  for (int32_t row = same; row < count; row++) {
    crowd->unit_of[row] = indexes[row] == WHIM_NONE ? whim_crowd_join(crowd, row) : indexes[row];
  }
  crowd->count = crowd->entity_count = crowd->columns[WHIM_UNITS].length = count;
  bound->gathered = crowd->columns[WHIM_UNITS].holds_objects = true;
}

/*
 * crowd_gather(crowd, units, world) -> nothing
 *                                   -> a row that is no table or userdata
 *                                   -> a row, and an earlier one with the same unit
 *
 * In the last two cases, it has changed nothing.
 */
static int crowd_gather(lua_State *L) {
  reader r = start_reading(L, 3, 3);
  whim_crowd *crowd = r.call.crowd;
  size_t count = whim_check_array(L, 2);
  if (count > (size_t)crowd->capacity) whim_refuse(L, 2, "shorter array");
  r.call.bound->stamp++;
  uint32_t departures = crowd->departures;
  int32_t entities = crowd->entity_count, top = lua_gettop(L);
  int32_t twin = WHIM_NONE, unfit = meet_units(&r, (int32_t)count, &twin);
  if (unfit != WHIM_NONE) {
    whim_stamp_entities(r.call.bound, entities);
    lua_pushinteger(L, unfit + 1);
    lua_pushinteger(L, twin + 1);
    if (twin == WHIM_NONE) lua_pop(L, 1);
    return twin == WHIM_NONE ? 1 : 2;
  }
  lua_settop(L, top);
  place_units(r.call.bound, (int32_t)count);
  for (int32_t id = WHIM_UNITS + 1; id < crowd->column_count; id++) {
    whim_clear_column(&r.columns[id]);
  }
  r.in_gather = true;
  read_shared(&r);
  read_entities(&r);
  for (int32_t id = WHIM_UNITS + 1; id < crowd->column_count; id++) {
    whim_crowd_column *column = &r.columns[id];
    if (column->source == WHIM_FROM_CALL && column->domain == WHIM_EACH_PAIR)
      read_pairs(&r, column);
  }
  bool is_as_it_was = crowd->departures == departures && crowd->entity_count == entities &&
                      r.call.bound->objects_live == r.call.bound->objects_kept;
  r.call.bound->keys_are_units &= is_as_it_was;
  if (!is_as_it_was) whim_collect_objects(&r.call);
  return 0;
}

static void index_lists(const whim_crowd_call *call) {
  whim_crowd *crowd = call->crowd;
  for (int32_t id = WHIM_UNITS + 1; id < crowd->column_count; id++) {
    whim_crowd_column *items = &crowd->columns[id];
    if (!items->axes[0]) continue;
    items->space = NULL;
    const whim_object *list =
        whim_object_in(crowd, whim_column_at(crowd, &crowd->columns[items->parent], 0));
    if (list && list->is_index) continue;
    /* A list of rows may be bound before the think, where nothing can be allocated. */
    int32_t count = items->is_common ? crowd->count : 0, listed = whim_targets_of(items, 0).count;
    if (listed > count && listed <= WHIM_MAX_TARGETS) count = listed;
    if (count > items->point_room) {
      int32_t room = count + count / 2;
      size_t bytes = (size_t)room * sizeof *items->points + whim_space_bytes(room);
      items->points = whim_crowd_memory(call, items->points, 0, bytes, 1);
      items->point_room = room;
    }
    whim_index_items(crowd, items);
  }
}

/* crowd_begin(crowd, world, counts): reads all that the rows share. If it counts, a think begins.
 */
static int crowd_begin(lua_State *L) {
  reader r = start_reading(L, 3, 2);
  read_shared(&r);
  index_lists(&r.call);
  memset(&r.call.bound->totals, 0, sizeof r.call.bound->totals);
  whim_tidy_objects(&r.call);
  r.call.crowd->simd = whim_get_state(L)->simd;
  if (lua_toboolean(L, 3)) r.call.crowd->thinks++;
  return 0;
}

void whim_open_crowd_gather(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"crowd_gather", crowd_gather}, {"crowd_begin", crowd_begin}, {NULL, NULL}};
  whim_register_exclusive(L, functions);
}
