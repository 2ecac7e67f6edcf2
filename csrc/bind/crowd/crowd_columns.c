/* A crowd's columns: their layout and memory, and filling them by hand. */
#include "crowd.h"

enum { FIRST_CELLS = 16 };

static void point_at_cells(whim_crowd_column *column) {
  column->values.data = (const char *)column->cells;
  column->values.stride = sizeof *column->cells;
}

void whim_clear_column(whim_crowd_column *column) {
  point_at_cells(column);
  column->format = WHIM_AS_CELL;
  column->words = NULL;
  column->space = NULL;
  column->length = column->lists.length = column->pool_used = 0;
  column->lists.foreign = column->holds_objects = false;
}

static int32_t room_for(lua_State *L, int64_t wanted) {
  if (wanted > INT32_MAX / 2) whim_no_memory(L);
  return (int32_t)(wanted + wanted / 2) + FIRST_CELLS;
}

void whim_extend_column(const whim_crowd_call *call, whim_crowd_column *column, int64_t index) {
  if (index >= column->room) {
    bool for_rows = column->domain == WHIM_EACH_ENTITY && index < call->crowd->count;
    int32_t room = room_for(call->L, for_rows ? call->crowd->count : index);
    if (for_rows && room > call->crowd->capacity) room = call->crowd->capacity;
    size_t size = sizeof *column->cells, kept = (size_t)column->length * size;
    column->cells = whim_crowd_memory(call, column->cells, kept, (size_t)room, size);
    column->room = room;
    point_at_cells(column);
  }
  while (column->length <= index) column->cells[column->length++] = whim_tagged(WHIM_TAG_UNBOUND);
}

void whim_own_lists(const whim_crowd_call *call, whim_crowd_column *items) {
  if (items->lists.length > 0 && !items->lists.foreign) return;
  bool shared = items->domain == WHIM_EACH_ITEM;
  int32_t count = shared ? 1 : call->crowd->capacity;
  if (!items->spans) {
    items->spans = whim_crowd_memory(call, NULL, 0, (size_t)count, sizeof *items->spans);
    memset(items->spans, 0, (size_t)count * sizeof *items->spans);
  }
  /* A gather writes every list that it leaves room for. Until then, `first` is its last length. */
  bool by_gather = !shared && call->bound->gathered;
  if (by_gather) count = call->crowd->count;
  for (int32_t i = 0; i < count; i++) {
    whim_extent empty = {by_gather ? items->spans[i].count : 0, 0};
    items->spans[i] = empty;
  }
  whim_lists lists = {{(const char *)items->pool, 0},
                      {(const char *)&items->spans->first, sizeof *items->spans},
                      {(const char *)&items->spans->count, sizeof *items->spans},
                      shared ? WHIM_MAX_TARGETS : items->pool_room,
                      count,
                      false};
  items->lists = lists;
  items->pool_used = 0;
}

WHIM_INLINE int32_t pooled_count(whim_extent span) {
  return span.count > 0 && span.count <= WHIM_MAX_TARGETS ? span.count : 0;
}

void whim_extend_pool(const whim_crowd_call *call, whim_crowd_column *items, int32_t count) {
  if (count <= items->pool_room - items->pool_used) return;
  int64_t live = count;
  for (int32_t i = 0; i < items->lists.length; i++) live += pooled_count(items->spans[i]);
  /* The slack pays for this look at every row. */
  int32_t room = room_for(call->L, live + items->lists.length), used = 0;
  const int32_t *old = items->pool;
  /* Nothing is allocated, and so nothing collected, between letting it go and reading it. */
  int32_t *pool = whim_crowd_memory(call, old, 0, (size_t)room, sizeof *pool);
  for (int32_t i = 0; i < items->lists.length; i++) {
    whim_extent *span = &items->spans[i];
    int32_t listed = pooled_count(*span);
    if (listed == 0) continue;
    memcpy(pool + used, old + span->first, (size_t)listed * sizeof *pool);
    span->first = used;
    used += listed;
  }
  memset(pool + used, 0, (size_t)(room - used) * sizeof *pool); /* a gather reads it for hints */
  items->pool = pool;
  items->pool_used = used;
  items->pool_room = items->lists.limit = room;
  items->lists.items.data = (const char *)pool;
}

static void get_raw_field(lua_State *L, const char *key) {
  lua_pushstring(L, key);
  lua_rawget(L, -2);
}

static int32_t whole_field(lua_State *L, const char *key, int32_t most) {
  get_raw_field(L, key);
  int32_t whole = (int32_t)whim_check_whole(L, lua_gettop(L), 0, most);
  lua_pop(L, 1);
  return whole;
}

static bool flag_field(lua_State *L, const char *key) {
  get_raw_field(L, key);
  bool flag = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return flag;
}

/* The definition is on top of the stack, and is not the one that the column had. */
static void renew_column(const whim_crowd_call *call, int32_t id) {
  lua_State *L = call->L;
  whim_crowd_column *column = &call->crowd->columns[id];
  whim_clear_column(column);
  column->spans = whim_crowd_memory(call, column->spans, 0, 0, 0);
  column->source = WHIM_FROM_NOTHING;
  column->axes[0] = 0;
  column->parent = 0;
  column->name = NULL;
  if (!lua_istable(L, -1)) return;
  column->domain = (whim_domain)whole_field(L, "domain", WHIM_EACH_PAIR);
  column->parent = whole_field(L, "parent", call->crowd->column_count - 1);
  get_raw_field(L, "name");
  lua_rawgeti(L, call->anchors, WHIM_ANCHOR_NAMES);
  const char *name = luaL_checkstring(L, lua_gettop(L) - 1);
  lua_insert(L, -2);
  lua_rawseti(L, -2, id);
  lua_pop(L, 1);
  column->name = name;
  column->is_one = flag_field(L, "is_one");
  column->is_common = flag_field(L, "is_common");
  whim_source source = (whim_source)whole_field(L, "source", WHIM_FROM_VALUES);
  /* Reading starts at these. With no parent, they lead into no loop. */
  bool is_root = source == WHIM_FROM_WORLD || source == WHIM_FROM_VALUE;
  if (is_root && (column->parent || column->domain != WHIM_JUST_ONE)) whim_refuse(L, 2, "forest");
  column->source = source;
}

static void read_axes(const whim_crowd_call *call, whim_crowd_column *column) {
  bool has_axes = flag_field(call->L, "x");
  for (int axis = 0; axis < 3; axis++) {
    const char key[2] = {"xyz"[axis], 0};
    column->axes[axis] = has_axes ? whole_field(call->L, key, call->crowd->column_count - 1) : 0;
  }
}

/* Another column of the same name that the game has filled or bound, or NULL. */
static whim_crowd_column *filled_namesake(const whim_crowd *crowd,
                                          const whim_crowd_column *column) {
  whim_crowd_column *other = NULL;
  do {
    other = whim_next_named(crowd, other, column->name, column->source == WHIM_FROM_ITEMS);
  } while (other && (other == column || !whim_is_filled(other)));
  return other;
}

/* Gives a new column what the game has given for its name. */
static void inherit(const whim_crowd_call *call, whim_crowd_column *column) {
  const whim_crowd_column *from = filled_namesake(call->crowd, column);
  if (!from) return;
  for (int32_t i = 0; i < whim_own_cells(from); i++) whim_put(call, column, i, from->cells[i]);
  column->holds_objects = from->holds_objects;
  if (from->format != WHIM_AS_CELL) {
    column->values = from->values;
    column->format = from->format;
    column->length = from->length;
    column->words = from->words ? column->cells : NULL;
    column->word_count = from->word_count;
  }
  if (from->lists.foreign) column->lists = from->lists;
  if (from->lists.foreign || from->lists.length == 0) return;
  whim_own_lists(call, column);
  whim_extend_pool(call, column, from->pool_used);
  column->pool_used = from->pool_used;
  if (from->pool_used)
    memcpy(column->pool, from->pool, (size_t)from->pool_used * sizeof *from->pool);
  memcpy(column->spans, from->spans, (size_t)from->lists.length * sizeof *from->spans);
}

static void part_families(whim_crowd *crowd) {
  for (int32_t id = 0; id < crowd->column_count; id++) {
    crowd->columns[id].first_child = crowd->columns[id].items = 0;
  }
}

/* The game may bind a column of entities, so crowd_begin must not reach one from a shared root. */
static void join_families(whim_crowd *crowd) {
  for (int32_t id = crowd->column_count - 1; id > WHIM_UNITS; id--) {
    whim_crowd_column *column = &crowd->columns[id], *parent = &crowd->columns[column->parent];
    if (!column->parent) continue;
    if (column->domain == WHIM_EACH_ENTITY && parent->domain != WHIM_EACH_ENTITY) continue;
    column->next_sibling = parent->first_child;
    parent->first_child = id;
    if (column->source == WHIM_FROM_ITEMS && !column->is_one) parent->items = id;
  }
}

/*
 * crowd_layout(crowd, definitions, index, length)
 *
 * A definition is false, or a whim.ColumnDefinition (lua/whim/crowd/layout.lua). The first stands
 * for the units. A column whose definition is the table that it had before keeps its cells.
 * So does one whose definition is `dropped`, if it alone holds what the game gave for its name;
 * otherwise that definition is set to false. The functions do owner[key] and #owner.
 */
static int crowd_layout(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 4);
  whim_crowd *crowd = call.crowd;
  size_t count = whim_check_array(L, 2) + 1, size = sizeof *crowd->columns;
  if (count > WHIM_MAX_COLUMNS) whim_refuse(L, 2, "shorter array");
  size_t old = (size_t)crowd->column_count;
  if (count > old) {
    crowd->columns = whim_crowd_memory(&call, crowd->columns, old * size, count, size);
    memset(crowd->columns + old, 0, (count - old) * size);
    crowd->column_count = (int32_t)count;
  }
  part_families(crowd); /* first, since what follows may raise */
  lua_rawgeti(L, call.anchors, WHIM_ANCHOR_COLUMNS);
  int anchor = lua_gettop(L);
  bool by_hand = !call.bound->gathered;
  for (int i = 3; i <= 4; i++) {
    lua_pushvalue(L, i);
    lua_rawseti(L, anchor, 2 - i);
  }
  for (int32_t id = WHIM_UNITS + 1; id < crowd->column_count; id++) {
    whim_crowd_column *column = &crowd->columns[id];
    lua_rawgeti(L, anchor, id);
    lua_rawgeti(L, 2, id);
    if (lua_istable(L, -1) && flag_field(L, "dropped")) {
      column->parent = 0;
    } else if (!lua_rawequal(L, -1, -2)) {
      renew_column(&call, id);
      if (by_hand && whim_is_fillable(column)) inherit(&call, column);
    }
    if (lua_istable(L, -1)) {
      column->compared = flag_field(L, "compared");
      column->of_targets = flag_field(L, "of_targets");
      column->at_gather = flag_field(L, "at_gather");
      column->for_lua = flag_field(L, "for_lua");
      column->optional = !flag_field(L, "needed");
      read_axes(&call, column);
    }
    lua_rawseti(L, anchor, id);
    lua_pop(L, 1);
  }
  for (int32_t id = WHIM_UNITS + 1; id < crowd->column_count; id++) {
    const whim_crowd_column *column = &crowd->columns[id];
    bool is_dropped = whim_rawgeti(L, 2, id) == LUA_TTABLE && flag_field(L, "dropped");
    lua_pop(L, 1);
    if (!is_dropped || (by_hand && whim_is_fillable(column) && whim_is_filled(column) &&
                        !filled_namesake(crowd, column)))
      continue;
    lua_pushboolean(L, false);
    renew_column(&call, id);
    lua_rawseti(L, 2, id);
  }
  join_families(crowd);
  return 0;
}

static whim_crowd_column *check_column(lua_State *L, const whim_crowd *crowd) {
  return &crowd->columns[whim_check_whole(L, 2, WHIM_UNITS + 1, crowd->column_count - 1)];
}

/* crowd_get(crowd, column, row) -> its value; true for a table that was not kept */
static int crowd_get(lua_State *L) {
  const whim_crowd *crowd = &whim_check_crowd(L)->crowd;
  whim_cell cell = whim_column_at(crowd, check_column(L, crowd), whim_check_row(L, 3, crowd));
  whim_crowd_call call = whim_start_call(L, 3);
  if (whim_tag_of(cell) == WHIM_TAG_RAISED) return 0;
  whim_push_crowd_cell(L, call.objects, cell);
  return 1;
}

/* crowd_lacks_word(crowd, column, word) -> whether it is a bound enum that does not list the word
 */
static int crowd_lacks_word(lua_State *L) {
  const whim_crowd_column *column = check_column(L, &whim_check_crowd(L)->crowd);
  int objects = whim_start_call(L, 3).objects;
  bool lacks = column->words != NULL;
  for (int32_t i = 0; lacks && i < column->word_count; i++) {
    whim_push_crowd_cell(L, objects, column->words[i]);
    lacks = !lua_rawequal(L, 3, -1);
    lua_pop(L, 1);
  }
  lua_pushboolean(L, lacks);
  return 1;
}

static void put_by_hand(const whim_crowd_call *call, whim_crowd_column *column, int64_t index) {
  int type = lua_type(call->L, -1);
  whim_cell cell = type == LUA_TNUMBER     ? whim_number_cell(lua_tonumber(call->L, -1))
                   : type == LUA_TFUNCTION ? whim_tagged(WHIM_TAG_FUNCTION)
                                           : whim_to_cell(call, type);
  if (whim_tag_of(cell) == WHIM_TAG_TRUE && column->first_child) cell = whim_tagged(WHIM_TAG_OWNER);
  whim_put(call, column, index, cell);
  column->holds_objects |= type != LUA_TNUMBER;
  lua_pop(call->L, 1);
}

/* crowd_set(crowd, column, first, values, count) -> false if the column is bound to the game's
 * memory, and else true. `values` is an array, or with no count, one value. */
static int crowd_set(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 5);
  whim_crowd_column *column = check_column(L, call.crowd);
  int64_t first = whim_check_whole(L, 3, 1, WHIM_MAX_ROWS) - 1;
  bool own = column->format == WHIM_AS_CELL;
  if (own && lua_isnil(L, 5)) {
    lua_pushvalue(L, 4);
    put_by_hand(&call, column, first);
  } else if (own) {
    luaL_checktype(L, 4, LUA_TTABLE);
    for (int64_t i = 0, count = whim_check_whole(L, 5, 0, WHIM_MAX_ROWS); i < count; i++) {
      lua_rawgeti(L, 4, (int)i + 1);
      put_by_hand(&call, column, first + i);
    }
  }
  whim_tidy_objects(&call);
  lua_pushboolean(L, own);
  return 1;
}

/* crowd_link(crowd, column of items, row, an array of rows) -> as crowd_set. A common list is
 * given to every row. */
static int crowd_link(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 4);
  whim_crowd_column *items = check_column(L, call.crowd);
  int32_t row = items->is_common ? 0 : whim_check_row(L, 3, call.crowd);
  size_t count = whim_check_array(L, 4);
  if (items->domain != WHIM_EACH_ENTITY || call.bound->gathered) whim_refuse(L, 2, "list by hand");
  if (count > WHIM_MAX_TARGETS) whim_refuse(L, 4, "shorter array");
  lua_pushboolean(L, !items->lists.foreign);
  if (items->lists.foreign) return 1;
  if (items->is_common) whim_clear_column(items);
  whim_own_lists(&call, items);
  whim_extent *span = &items->spans[row];
  if ((int32_t)count > pooled_count(*span)) {
    whim_extend_pool(&call, items, (int32_t)count);
    span->first = items->pool_used;
    items->pool_used += (int32_t)count;
  }
  span->count = (int32_t)count;
  if (count == 0) span->first = 0;
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 4, (int)i + 1);
    double target = lua_tonumber(L, -1);
    items->pool[span->first + (int32_t)i] =
        target >= 1 && target <= INT32_MAX ? (int32_t)target - 1 : -1;
    lua_pop(L, 1);
  }
  for (int32_t i = 1; items->is_common && i < items->lists.length; i++) items->spans[i] = *span;
  return 1;
}

void whim_open_crowd_columns(lua_State *L) {
  static const luaL_Reg plain[] = {
      {"crowd_get", crowd_get}, {"crowd_lacks_word", crowd_lacks_word}, {NULL, NULL}};
  static const luaL_Reg exclusive[] = {{"crowd_layout", crowd_layout},
                                       {"crowd_set", crowd_set},
                                       {"crowd_link", crowd_link},
                                       {NULL, NULL}};
  whim_register(L, plain);
  whim_register_exclusive(L, exclusive);
}
