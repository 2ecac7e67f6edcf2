/* Reading a crowd's columns and lists, whether they are its own or the game's. */
#ifndef WHIM_COLUMN_H
#define WHIM_COLUMN_H

#include "crowd.h"

/* Whether its cells are bare numbers, in which a NaN may look like any tag. */
WHIM_INLINE bool whim_is_raw(const whim_crowd_column *column) {
  return column->format != WHIM_AS_CELL && column->format < WHIM_AS_BOOL && !column->words;
}

/* By hand, "weapon.range" needs no "weapon"; and one that is true stands for a table. */
WHIM_INLINE bool implies_table(const whim_crowd_column *column) {
  return column->first_child && !column->compared;
}

/* Whether its values are its own cells, just as they are. */
WHIM_INLINE bool whim_is_as_stored(const whim_crowd_column *column) {
  return column->format == WHIM_AS_CELL && !column->words && !implies_table(column);
}

/* Whether the game can fill or bind it, by its name. */
WHIM_INLINE bool whim_is_fillable(const whim_crowd_column *column) {
  return column->source > WHIM_FROM_VALUE && column->domain == WHIM_EACH_ENTITY && !column->is_one;
}

WHIM_INLINE bool whim_is_filled(const whim_crowd_column *column) {
  return column->length > 0 || column->lists.length > 0;
}

/* Whether no program reads a fillable column. It keeps what the game gave, in case one will again.
 */
WHIM_INLINE bool whim_is_dropped(const whim_crowd_column *column) {
  return column->parent == 0;
}

/* How many of its own cells are in use: its values, or the words of an enum. */
WHIM_INLINE int32_t whim_own_cells(const whim_crowd_column *column) {
  return column->words ? column->word_count : column->format == WHIM_AS_CELL ? column->length : 0;
}

/* Reads cells as they are. Every index is below the column's length. */
WHIM_INTERNAL void whim_column_load(const whim_crowd *crowd, const whim_crowd_column *column,
                                    const int32_t *indexes, int count, whim_cell *out);

WHIM_INTERNAL whim_cell whim_convert_cell(const whim_crowd *crowd, const whim_crowd_column *column,
                                          int64_t index);

/* The cell at any index. */
WHIM_INLINE whim_cell whim_column_at(const whim_crowd *crowd, const whim_crowd_column *column,
                                     int64_t index) {
  bool is_there = (uint64_t)index < (uint64_t)column->length && whim_is_as_stored(column);
  return is_there ? column->cells[index] : whim_convert_cell(crowd, column, index);
}

/* The next fillable column of a name, from NULL on. Two packages may each have a function of one
 * name, so there can be several. */
WHIM_INTERNAL whim_crowd_column *whim_next_named(const whim_crowd *crowd,
                                                 const whim_crowd_column *after, const char *name,
                                                 bool is_list);

/* One row's targets. */
typedef struct whim_targets {
  const int32_t *entities; /* unchecked; NULL for a shared list, whose items are in its column */
  int32_t first, count;    /* as in a whim_extent */
} whim_targets;

WHIM_INLINE int32_t whim_int_at(whim_strided array, int32_t index) {
  int32_t value;
  memcpy(&value, array.data + (size_t)index * array.stride, sizeof value);
  return value;
}

WHIM_INLINE whim_targets whim_targets_in(const whim_lists *lists, bool shared, int32_t row) {
  int32_t index = shared ? 0 : row;
  whim_targets targets = {NULL, 0, -WHIM_UNBOUND_LIST};
  if (WHIM_UNLIKELY(index >= lists->length)) return targets;
  targets.first = whim_int_at(lists->firsts, index);
  targets.count = whim_int_at(lists->counts, index);
  if (WHIM_UNLIKELY((uint32_t)targets.count > WHIM_MAX_TARGETS)) {
    if (targets.count < 0 && lists->foreign) targets.count = -WHIM_BROKEN_LIST;
  } else if (WHIM_UNLIKELY(targets.first < 0 || targets.first > lists->limit - targets.count)) {
    targets.count = -WHIM_BROKEN_LIST;
  } else if (!shared && targets.count > 0) {
    const void *start = lists->items.data + (size_t)index * lists->items.stride;
    targets.entities = (const int32_t *)start + targets.first;
  }
  return targets;
}

WHIM_INLINE whim_targets whim_targets_of(const whim_crowd_column *items, int32_t row) {
  return whim_targets_in(&items->lists, items->domain == WHIM_EACH_ITEM, row);
}

/* Where a column of pairs has the cell for one of a row's targets. */
WHIM_INLINE int64_t whim_pair_index(whim_targets targets, int32_t row, int32_t position) {
  return (targets.entities ? targets.first : (int64_t)row * targets.count) + position;
}

/* Builds the space of a list that has axes, if its `points` have room and the rows share it. */
WHIM_INTERNAL void whim_index_items(const whim_crowd *crowd, whim_crowd_column *items);

/* The target at a position in a list whose entities have been checked. The key is the target. */
WHIM_INLINE whim_aim whim_aim_at(const whim_crowd *crowd, const whim_crowd_column *items,
                                 whim_targets targets, int32_t position) {
  whim_aim aim;
  aim.entity = targets.entities ? targets.entities[position] : WHIM_NONE;
  aim.target = aim.key =
      targets.entities ? whim_entities(crowd)[aim.entity] : whim_column_at(crowd, items, position);
  return aim;
}

WHIM_INLINE whim_aim whim_no_aim(void) {
  whim_aim aim = {whim_tagged(WHIM_TAG_NIL), whim_tagged(WHIM_TAG_NIL), WHIM_NONE};
  return aim;
}

#endif
