/* Binding a crowd's columns to the game's memory. */
#include "api.h"

static const int32_t ALWAYS_ZERO = 0, NO_ROW = -1;

bool whim_describe_column(const whim_Crowd *handle, int32_t index, whim_Column *described) {
  const whim_crowd *crowd = handle && described && index >= 0 ? whim_crowd_of(handle) : NULL;
  for (int32_t id = WHIM_UNITS + 1; crowd && id < crowd->column_count; id++) {
    const whim_crowd_column *column = &crowd->columns[id];
    if (!whim_is_fillable(column) || whim_is_dropped(column) || column->items || index-- != 0)
      continue;
    bool is_counted = column->source == WHIM_FROM_LENGTH && crowd->columns[column->parent].items;
    described->name = column->name;
    described->is_list = column->source == WHIM_FROM_ITEMS;
    described->is_optional = !described->is_list && (column->optional || is_counted ||
                                                     (column->first_child && !column->compared));
    described->is_bound = whim_is_filled(column);
    return true;
  }
  return false;
}

static whim_Status check_name(whim_Crowd *handle, const char *name, bool is_list,
                              const char *function, whim_Error *error) {
  if (!name) return whim_report_null(error, function);
  whim_Status status = whim_check_by_hand(handle, function, error);
  if (status != WHIM_OK || whim_next_named(whim_crowd_of(handle), NULL, name, is_list))
    return status;
  return whim_report(error, WHIM_ERROR_NAME, -1, name,
                     "%s: the packages read no %s \"%s\" (whim_describe_column lists what they do)",
                     function, is_list ? "list" : "column", name);
}

static whim_Status check_type(whim_Type type, whim_Type first, whim_Type last, const char *function,
                              const char *name, whim_Error *error) {
  if (type >= first && type <= last) return WHIM_OK;
  return whim_report(error, WHIM_ERROR_ARGUMENT, -1, name, "%s: column \"%s\": %d is no %s",
                     function, name, (int)type,
                     first == WHIM_FLOAT ? "whim_Type" : "type of integer");
}

static void point_column(const whim_crowd *crowd, whim_crowd_column *column, const void *first,
                         size_t stride, whim_Type type) {
  whim_clear_column(column);
  column->values.data = first ? first : (const void *)&NO_ROW;
  column->values.stride = first ? stride : 0;
  column->format = first ? (whim_format)type : WHIM_AS_ROW;
  column->length = crowd->capacity;
}

/* A game may bind between whim_begin and whim_think. */
static void index_again(const whim_crowd *crowd, const whim_crowd_column *bound) {
  int32_t changed = (int32_t)(bound - crowd->columns);
  for (int32_t id = WHIM_UNITS + 1; id < crowd->column_count; id++) {
    const int32_t *axes = crowd->columns[id].axes;
    bool is_stale = id == changed || axes[0] == changed || axes[1] == changed || axes[2] == changed;
    if (axes[0] && is_stale) whim_index_items(crowd, &crowd->columns[id]);
  }
}

whim_Status whim_bind(whim_Crowd *handle, const char *name, const void *first, size_t stride,
                      whim_Type type, whim_Error *error) {
  whim_Status status = check_name(handle, name, false, "whim_bind", error);
  if (status == WHIM_OK) status = check_type(type, WHIM_FLOAT, WHIM_ROW, "whim_bind", name, error);
  if (status != WHIM_OK) return status;
  const whim_crowd *crowd = whim_crowd_of(handle);
  for (whim_crowd_column *column = NULL; (column = whim_next_named(crowd, column, name, false));) {
    point_column(crowd, column, first, stride, type);
    index_again(crowd, column);
  }
  return WHIM_OK;
}

typedef struct wording {
  whim_bound_crowd *bound;
  whim_crowd_column *column;
  const char *const *words;
  int32_t count;
} wording;

/* Leaves the words in the column's own cells. */
static int copy_words(lua_State *L) {
  const wording *request = lua_touserdata(L, 1);
  whim_push_entry(L, request->bound);
  lua_rawgeti(L, -1, WHIM_ENTRY_CORE);
  whim_crowd_call call = whim_open_anchors(L, request->bound, -1);
  request->column->holds_objects = true;
  for (int32_t i = 0; i < request->count; i++) {
    lua_pushstring(L, request->words[i]);
    whim_put(&call, request->column, i, whim_to_cell(&call, lua_type(L, -1)));
    lua_pop(L, 1);
  }
  whim_tidy_objects(&call);
  return 0;
}

whim_Status whim_bind_words(lua_State *L, whim_Crowd *handle, const char *name, const void *first,
                            size_t stride, whim_Type type, const char *const *words,
                            int32_t word_count, whim_Error *error) {
  const char *function = "whim_bind_words";
  if (!L || !first || !words) return whim_report_null(error, function);
  whim_Status status = check_name(handle, name, false, function, error);
  if (status == WHIM_OK) status = check_type(type, WHIM_INT8, WHIM_UINT64, function, name, error);
  if (status != WHIM_OK) return status;
  if (word_count < 1 || word_count > WHIM_MAX_ROWS) {
    return whim_report(error, WHIM_ERROR_ARGUMENT, -1, name,
                       "%s: column \"%s\": the count of words is %d", function, name,
                       (int)word_count);
  }
  const whim_crowd *crowd = whim_crowd_of(handle);
  for (whim_crowd_column *column = NULL; (column = whim_next_named(crowd, column, name, false));) {
    wording request = {(whim_bound_crowd *)handle, column, words, word_count};
    whim_clear_column(column);
    request.bound->busy = true; /* or a finalizer could move the columns */
    status = whim_protect(L, copy_words, &request, 0, error);
    request.bound->busy = false;
    whim_clear_column(column);
    if (status != WHIM_OK) return status;
    point_column(crowd, column, first, stride, type);
    column->words = column->cells;
    column->word_count = word_count;
    column->holds_objects = true;
  }
  return WHIM_OK;
}

static whim_Status bind_lists(whim_Crowd *handle, const char *name, whim_lists lists,
                              const char *function, whim_Error *error) {
  if (!lists.firsts.data || !lists.counts.data || (!lists.items.data && lists.limit > 0)) {
    return whim_report_null(error, function);
  }
  whim_Status status = check_name(handle, name, true, function, error);
  if (status != WHIM_OK) return status;
  if (lists.limit < 0 || ((uintptr_t)lists.items.data | lists.items.stride) % sizeof(int32_t)) {
    return whim_report(
        error, WHIM_ERROR_ARGUMENT, -1, name,
        "%s: list \"%s\": the rows must be an aligned array, of a size of at least 0", function,
        name);
  }
  const whim_crowd *crowd = whim_crowd_of(handle);
  lists.length = crowd->capacity;
  for (whim_crowd_column *column = NULL; (column = whim_next_named(crowd, column, name, true));) {
    column->lists = lists;
    index_again(crowd, column);
  }
  return WHIM_OK;
}

whim_Status whim_bind_targets(whim_Crowd *handle, const char *name, const int32_t *rows,
                              size_t stride, int32_t room, const int32_t *counts,
                              size_t count_stride, whim_Error *error) {
  whim_lists lists = {{(const char *)rows, stride},
                      {(const char *)&ALWAYS_ZERO, 0},
                      {(const char *)counts, count_stride},
                      room,
                      0,
                      true};
  return bind_lists(handle, name, lists, "whim_bind_targets", error);
}

whim_Status whim_bind_target_pool(whim_Crowd *handle, const char *name, const int32_t *pool,
                                  int32_t size, const int32_t *starts, const int32_t *counts,
                                  size_t stride, whim_Error *error) {
  whim_lists lists = {{(const char *)pool, 0},
                      {(const char *)starts, stride},
                      {(const char *)counts, stride},
                      size,
                      0,
                      true};
  return bind_lists(handle, name, lists, "whim_bind_target_pool", error);
}

void whim_unbind(whim_Crowd *handle) {
  const whim_crowd *crowd = handle ? whim_crowd_of(handle) : NULL;
  for (int32_t id = WHIM_UNITS + 1; crowd && id < crowd->column_count; id++) {
    whim_crowd_column *column = &crowd->columns[id];
    if (column->format != WHIM_AS_CELL || column->lists.foreign) whim_clear_column(column);
  }
}
