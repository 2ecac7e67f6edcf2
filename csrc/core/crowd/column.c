#include "column.h"

#define LOAD_ONE(type, convert, i)                                                                 \
  do {                                                                                             \
    type value;                                                                                    \
    memcpy(&value, data + (size_t)indexes[i] * stride, sizeof value);                              \
    out[i] = convert;                                                                              \
  } while (0)

/* Four at a time, because the loop itself would cost as much as a load. */
#define LOAD_EACH(type, convert)                                                                   \
  for (; at + 4 <= count; at += 4) {                                                               \
    LOAD_ONE(type, convert, at);                                                                   \
    LOAD_ONE(type, convert, at + 1);                                                               \
    LOAD_ONE(type, convert, at + 2);                                                               \
    LOAD_ONE(type, convert, at + 3);                                                               \
  }                                                                                                \
  for (; at < count; at++) LOAD_ONE(type, convert, at);                                            \
  break

/* Turns numbers into the choices that they index. Any other is nil. */
WHIM_INLINE void look_up(const whim_cell *choices, int32_t choice_count, whim_cell *out,
                         int count) {
  for (int i = 0; i < count; i++) {
    bool known = out[i] >= 0 && out[i] < choice_count;
    out[i] = known ? choices[(int32_t)out[i]] : whim_tagged(WHIM_TAG_NIL);
  }
}

WHIM_INLINE void load_cells(const whim_crowd *crowd, const whim_crowd_column *column,
                            const int32_t *indexes, int count, whim_cell *out) {
  const char *data = column->values.data;
  size_t stride = column->values.stride;
  whim_cell truths[2] = {whim_tagged(WHIM_TAG_FALSE),
                         whim_tagged(implies_table(column) ? WHIM_TAG_OWNER : WHIM_TAG_TRUE)};
  int at = 0;
  switch (column->format) {
  case WHIM_AS_CELL:
  case WHIM_AS_DOUBLE:
    if (stride == sizeof(double)) { /* which then needs no multiplying */
      LOAD_EACH(double, value);
    }
    LOAD_EACH(double, value);
  case WHIM_AS_FLOAT: LOAD_EACH(float, value);
  case WHIM_AS_INT8: LOAD_EACH(int8_t, value);
  case WHIM_AS_UINT8: LOAD_EACH(uint8_t, value);
  case WHIM_AS_INT16: LOAD_EACH(int16_t, value);
  case WHIM_AS_UINT16: LOAD_EACH(uint16_t, value);
  case WHIM_AS_ROW:
  case WHIM_AS_INT32: LOAD_EACH(int32_t, value);
  case WHIM_AS_UINT32: LOAD_EACH(uint32_t, value);
  case WHIM_AS_INT64: LOAD_EACH(int64_t, (double)value);
  case WHIM_AS_UINT64: LOAD_EACH(uint64_t, (double)value);
  case WHIM_AS_BOOL: LOAD_EACH(uint8_t, truths[value != 0]);
  }
  if (column->words) look_up(column->words, column->word_count, out, count);
  if (column->format == WHIM_AS_ROW) look_up(whim_entities(crowd), crowd->count, out, count);
  if (column->format != WHIM_AS_CELL || !implies_table(column)) return;
  for (int i = 0; i < count; i++) {
    if (WHIM_UNLIKELY(whim_tag_of(out[i]) == WHIM_TAG_UNBOUND)) out[i] = truths[1];
  }
}

void whim_column_load(const whim_crowd *crowd, const whim_crowd_column *column,
                      const int32_t *indexes, int count, whim_cell *out) {
  load_cells(crowd, column, indexes, count, out);
}

/* A length that nobody has given is that of the list, if there is one. */
static WHIM_NOINLINE whim_cell unbound_cell(const whim_crowd *crowd,
                                            const whim_crowd_column *column, int64_t index) {
  if (implies_table(column)) return whim_tagged(WHIM_TAG_OWNER);
  int32_t items = column->source == WHIM_FROM_LENGTH ? crowd->columns[column->parent].items : 0;
  bool listed = items && index >= 0 && index < crowd->count;
  int32_t count = listed ? whim_targets_of(&crowd->columns[items], (int32_t)index).count : -1;
  return count >= 0 ? count : whim_tagged(WHIM_TAG_UNBOUND);
}

whim_cell whim_convert_cell(const whim_crowd *crowd, const whim_crowd_column *column,
                            int64_t index) {
  int32_t end = column->length;
  /* The game's arrays need be no longer than the crowd. */
  if (column->format != WHIM_AS_CELL && crowd->count < end) end = crowd->count;
  if (index < 0 || index >= end) return unbound_cell(crowd, column, index);
  int32_t at = (int32_t)index;
  whim_cell cell = 0;
  load_cells(crowd, column, &at, 1, &cell);
  return whim_is_raw(column) ? whim_number_cell(cell) : cell;
}

whim_crowd_column *whim_next_named(const whim_crowd *crowd, const whim_crowd_column *after,
                                   const char *name, bool is_list) {
  int32_t id = after ? (int32_t)(after - crowd->columns) : WHIM_UNITS;
  while (++id < crowd->column_count) {
    whim_crowd_column *column = &crowd->columns[id];
    if (!whim_is_fillable(column) || (column->source == WHIM_FROM_ITEMS) != is_list) continue;
    if (strcmp(column->name, name) == 0) return column;
  }
  return NULL;
}

static bool is_shared_list(const whim_crowd_column *items) {
  const whim_lists *lists = &items->lists;
  bool has_strides = lists->items.stride || lists->firsts.stride || lists->counts.stride;
  return items->domain == WHIM_EACH_ITEM || (items->is_common && !(lists->foreign && has_strides));
}

/* A position that is not sound is left for a think to find, and to name. */
void whim_index_items(const whim_crowd *crowd, whim_crowd_column *items) {
  items->space = NULL;
  whim_targets targets = whim_targets_of(items, 0);
  if (!is_shared_list(items) || targets.count <= 0 || targets.count > items->point_room) return;
  for (int32_t i = 0; i < targets.count; i++) {
    int32_t index = targets.entities ? targets.entities[i] : i;
    whim_cell at[3];
    for (int axis = 0; axis < 3; axis++) {
      at[axis] = whim_column_at(crowd, &crowd->columns[items->axes[axis]], index);
    }
    bool has_z = whim_tag_of(at[2]) >= WHIM_TAG_NAN;
    if (!isfinite(at[0]) || !isfinite(at[1]) || (has_z && !isfinite(at[2]))) return;
    items->points[i] = (whim_point){at[0], at[1], has_z ? at[2] : NAN};
  }
  items->space = whim_space_build(items->points + items->point_room, items->points, targets.count);
}
