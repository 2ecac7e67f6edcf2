/*
 * A crowd's columns as the host of the scalar executor.
 *
 * A value's `ref` is the column that it was read from, and unless it is a number, `as.number` is
 * its index there. A target's ref is below 0, and holds its list's column and its position.
 * A value that is in no column is loose: its ref is LOOSE, and `as.number` is its cell.
 * A fault's ref is an object that was raised, from 1; or the column that it is about.
 *
 * What no column can hold, such as t[k] or a list inside a loop's item, is read by Lua in the
 * think. Where Lua cannot run, the row waits: its think is dropped, and is done again where Lua
 * can.
 */
#include "crowd_host.h"

enum { FIRST_PIECE = 16384 };

#define LOOSE INT32_MAX

/* In LOOSE, and in the ref of what was reached through an item of a list. Columns hold no lists of
 * those. */
enum { OF_AN_ITEM = 1 << 20 };

typedef whim_column_host column_host;

WHIM_INLINE column_host *host_of(whim_host *base) {
  return (column_host *)base;
}

WHIM_INLINE int32_t follow(const column_host *host, whim_op op, int32_t from, int32_t data,
                           int32_t params) {
  whim_edge like = {(int32_t)op, from, data, params, 0};
  return whim_find_edge(host->group->programs[host->base.part], like)->to;
}

static whim_value fault_about(whim_problem problem, int32_t ref) {
  whim_value fault = whim_fault(problem, 0);
  fault.ref = ref;
  return fault;
}

WHIM_INLINE whim_value value_of(whim_cell cell, int32_t ref, int64_t index) {
  whim_value value = {WHIM_OBJECT, ref, {(double)index}};
  switch (whim_tag_of(cell)) {
  case WHIM_TAG_NIL: value.type = WHIM_NIL; break;
  case WHIM_TAG_FALSE: value.type = WHIM_FALSE; break;
  case WHIM_TAG_TRUE: value.type = WHIM_TRUE; break;
  case WHIM_TAG_TEXT: value.type = WHIM_TEXT; break;
  case WHIM_TAG_RAISED: return fault_about(WHIM_RAISED, (int32_t)whim_payload(cell) + 1);
  case WHIM_TAG_FUNCTION: return whim_fault(WHIM_GAVE_FUNCTION, 0);
  case WHIM_TAG_MISSING:
  case WHIM_TAG_UNBOUND: return fault_about(WHIM_UNBOUND_COLUMN, ref > 0 && ref != LOOSE ? ref : 0);
  case WHIM_TAG_NAN:
  case WHIM_TAG_NUMBER:
    value.type = WHIM_NUMBER;
    value.as.number = cell;
    break;
  default: break;
  }
  return value;
}

static whim_value loose_value(whim_cell cell) {
  whim_value value = value_of(cell, LOOSE, 0);
  if (value.type != WHIM_FAULT) value.as.number = cell;
  return value;
}

static whim_value read_cell(const column_host *host, int32_t column, int64_t index) {
  return value_of(whim_column_at(host->crowd, &host->crowd->columns[column], index), column, index);
}

WHIM_INLINE int32_t list_of_target(whim_value target) {
  return (-1 - target.ref) / WHIM_MAX_TARGETS;
}

WHIM_INLINE int32_t position_of_target(whim_value target) {
  return (-1 - target.ref) % WHIM_MAX_TARGETS;
}

WHIM_INLINE whim_targets targets_in(const column_host *host, int32_t items) {
  return whim_targets_of(&host->crowd->columns[items], host->row);
}

/* The column that a value's fields hang from. */
static int32_t column_of(const column_host *host, whim_value value) {
  if (value.ref >= 0) return value.ref == LOOSE ? 0 : value.ref & ~OF_AN_ITEM;
  int32_t items = list_of_target(value);
  return host->crowd->columns[items].domain == WHIM_EACH_ITEM ? items : WHIM_UNITS;
}

WHIM_INLINE whim_cell cell_of(const column_host *host, whim_value value) {
  if (value.type <= WHIM_NIL) return whim_tagged(WHIM_TAG_NIL);
  if (value.type == WHIM_NUMBER) return whim_number_cell(value.as.number);
  if (value.type == WHIM_FALSE) return whim_tagged(WHIM_TAG_FALSE);
  if (value.type == WHIM_TRUE) return whim_tagged(WHIM_TAG_TRUE);
  if (value.type == WHIM_MAP || value.type == WHIM_LIST) return whim_tagged(WHIM_TAG_OWNER);
  if (value.ref == LOOSE) return value.as.number;
  const whim_crowd_column *column = &host->crowd->columns[column_of(host, value)];
  return whim_column_at(host->crowd, column, (int64_t)value.as.number);
}

static void column_enter(whim_host *base) {
  (void)base; /* `follow` looks at the part */
}

static whim_value column_root(whim_host *base, whim_op op, int32_t data) {
  column_host *host = host_of(base);
  if (op == WHIM_OP_GIVEN) return loose_value(host->key);
  if (op == WHIM_OP_AGENT) return read_cell(host, WHIM_UNITS, host->row);
  return read_cell(host, follow(host, op, 0, data, 0), 0);
}

/* Notes that the row needs Lua, and returns whether that can run. */
WHIM_INLINE bool reach_lua(column_host *host) {
  host->needs_lua = true;
  return host->caller->lua;
}

static whim_value wait_for_lua(column_host *host) {
  host->muted = true;
  return fault_about(WHIM_RAISED, 0);
}

/* Lua knows a unit that was filled by hand as its row. */
static whim_cell cell_for_lua(const column_host *host, whim_value value) {
  whim_cell cell = cell_of(host, value);
  int32_t from = column_of(host, value);
  if (whim_tag_of(cell) != WHIM_TAG_UNIT || !from) return cell;
  const whim_crowd_column *column = &host->crowd->columns[from];
  if (column->format == WHIM_AS_ROW)
    return whim_int_at(column->values, (int32_t)value.as.number) + 1;
  return from == WHIM_UNITS ? value.as.number + 1 : cell;
}

/* Calls a constant of the plan. */
static whim_value call_lua(column_host *host, int32_t function, const whim_value *arguments,
                           int count) {
  whim_cell cells[1 + WHIM_OPERANDS] = {
      cell_of(host, column_root(&host->base, WHIM_OP_CONSTANT, function))};
  if (!whim_has_fields(cells[0])) return fault_about(WHIM_UNCALLED_FUNCTION, 0);
  for (int i = 0; i < count; i++) {
    cells[1 + i] = cell_for_lua(host, arguments[i]);
    if (whim_tag_of(cells[1 + i]) != WHIM_TAG_OWNER) continue;
    return fault_about(WHIM_UNREADABLE, column_of(host, arguments[i]));
  }
  if (!reach_lua(host)) return wait_for_lua(host);
  return loose_value(host->caller->lua->call(host->caller, cells, 1 + count));
}

static whim_value column_index(whim_host *base, whim_value owner, whim_value key) {
  column_host *host = host_of(base);
  whim_cell cell = cell_of(host, owner);
  if (!whim_object_in(host->crowd, cell))
    return fault_about(WHIM_UNREADABLE, column_of(host, owner));
  if (!reach_lua(host)) return wait_for_lua(host);
  cell = host->caller->lua->get_raw(host->caller, cell, cell_for_lua(host, key));
  whim_value arguments[2] = {owner, key};
  return whim_tag_of(cell) == WHIM_TAG_UNBOUND ? call_lua(host, WHIM_INDEX_FUNCTION, arguments, 2)
                                               : loose_value(cell);
}

WHIM_INLINE whim_value read_part(const column_host *host, int32_t column, whim_value owner) {
  bool has_index = owner.type >= WHIM_TABLE && owner.ref != LOOSE;
  whim_value value = read_cell(host, column, has_index ? (int64_t)owner.as.number : 0);
  if (value.type != WHIM_FAULT && (owner.ref < 0 || owner.ref & OF_AN_ITEM))
    value.ref |= OF_AN_ITEM;
  return value;
}

static whim_value column_field(whim_host *base, whim_value owner, int32_t key) {
  column_host *host = host_of(base);
  int32_t column = follow(host, WHIM_OP_FIELD, column_of(host, owner), key, 0);
  if (WHIM_UNLIKELY(!column) && follow(host, WHIM_OP_CONSTANT, 0, key, 0)) {
    return column_index(base, owner, column_root(base, WHIM_OP_CONSTANT, key));
  }
  return read_part(host, column, owner);
}

static void column_numbers(whim_host *base, const whim_value *owners, unsigned lanes, int32_t key,
                           double *out) {
  column_host *host = host_of(base);
  if (!lanes) return;
  int32_t from = column_of(host, owners[whim_lowest_bit(lanes)]);
  const whim_crowd_column *column =
      &host->crowd->columns[follow(host, WHIM_OP_FIELD, from, key, 0)];
  for (; lanes; lanes &= lanes - 1) {
    int i = whim_lowest_bit(lanes);
    bool is_there = from && owners[i].type >= WHIM_TABLE && column_of(host, owners[i]) == from;
    out[i] = is_there ? whim_column_at(host->crowd, column, (int64_t)owners[i].as.number) : NAN;
  }
}

static whim_value count_of(whim_targets targets, int32_t items) {
  if (targets.count >= 0) return whim_number(targets.count);
  bool raised = targets.count == -WHIM_RAISED;
  return fault_about((whim_problem)-targets.count, raised ? targets.first + 1 : items);
}

/* The column of a list's items, if the list is the row's own or one that all rows share; or 0. */
static int32_t items_of(const column_host *host, whim_value list) {
  int32_t items = follow(host, WHIM_OP_TARGET, column_of(host, list), 0, 0);
  const whim_crowd_column *column = &host->crowd->columns[items];
  bool is_own =
      column->domain == WHIM_EACH_ITEM || column->is_common || list.as.number == host->row;
  return is_own ? items : 0;
}

/* A row's own list is as long as the targets that it has, whatever else has been said. */
static whim_value column_length(whim_host *base, whim_value of) {
  column_host *host = host_of(base);
  int32_t items = items_of(host, of);
  if (items && of.type != WHIM_TEXT) return count_of(targets_in(host, items), items);
  int32_t column = follow(host, WHIM_OP_LENGTH, column_of(host, of), 0, 0);
  if (!column) return call_lua(host, WHIM_LENGTH_FUNCTION, &of, 1);
  return read_cell(host, column, (int64_t)of.as.number);
}

/* The position of the first target that is no entity, or WHIM_NONE. */
static int32_t find_stray(const whim_crowd *crowd, whim_targets targets) {
  for (int32_t i = 0; targets.entities && i < targets.count; i++) {
    if ((uint32_t)targets.entities[i] >= (uint32_t)crowd->entity_count) return i;
  }
  return WHIM_NONE;
}

WHIM_INLINE whim_value target_at(const column_host *host, int32_t items, whim_targets targets,
                                 int32_t position) {
  whim_aim aim = whim_aim_at(host->crowd, &host->crowd->columns[items], targets, position);
  int32_t ref = -1 - (items * WHIM_MAX_TARGETS + position);
  return value_of(aim.target, ref, targets.entities ? aim.entity : position);
}

static whim_value read_loose_list(column_host *host, whim_value of) {
  if (!whim_object_in(host->crowd, cell_of(host, of))) {
    return fault_about(WHIM_UNREADABLE, column_of(host, of));
  }
  whim_value size = call_lua(host, WHIM_LENGTH_FUNCTION, &of, 1);
  if (size.type != WHIM_NUMBER)
    return size.type == WHIM_FAULT ? size : whim_fault(WHIM_NEEDS_LIST, 0);
  whim_value list = whim_new_list(&host->base, size.as.number);
  for (int32_t i = 0; list.type == WHIM_LIST && i < list.as.list->count; i++) {
    whim_value item = list.as.list->items[i] = column_index(&host->base, of, whim_number(i + 1));
    if (item.type <= WHIM_NIL)
      return item.type == WHIM_FAULT ? item : whim_fault(WHIM_NOT_A_LIST, 0);
  }
  return list;
}

static whim_value read_targets(column_host *host, int32_t items) {
  const whim_crowd *crowd = host->crowd;
  whim_targets targets = targets_in(host, items);
  if (targets.count < 0) return count_of(targets, items);
  whim_value list = whim_new_list(&host->base, targets.count);
  if (list.type == WHIM_FAULT) return list;
  if (find_stray(crowd, targets) != WHIM_NONE) return fault_about(WHIM_STRAY_TARGET, items);
  for (int32_t i = 0; i < targets.count; i++) {
    whim_value item = target_at(host, items, targets, i);
    if (item.type == WHIM_FAULT) return item;
    list.as.list->items[i] = item;
  }
  return list;
}

/* An item in braces as a target, whose fields are in other columns than its own. It is nil if a
 * gather that had to read it found nothing there. */
static whim_value as_target(column_host *host, whim_value item) {
  if (item.ref < 0 || item.ref & OF_AN_ITEM) return item;
  int32_t from = column_of(host, item), items = follow(host, WHIM_OP_TARGET, from, 1, 0);
  const whim_crowd_column *column = &host->crowd->columns[from];
  if (targets_in(host, items).count != -WHIM_UNBOUND_LIST) {
    whim_value one = read_targets(host, items);
    return one.type == WHIM_FAULT ? one
           : one.as.list->count   ? one.as.list->items[0]
                                  : whim_plain(WHIM_NIL);
  }
  if (!items || from == WHIM_UNITS || item.type < WHIM_TABLE) return item;
  if (column->format != WHIM_AS_ROW) return fault_about(WHIM_ROWLESS_TARGET, from);
  return read_cell(host, WHIM_UNITS, whim_int_at(column->values, host->row));
}

static whim_value column_items(whim_host *base, whim_value of) {
  column_host *host = host_of(base);
  if (of.type != WHIM_LIST) {
    int32_t items = of.ref & OF_AN_ITEM ? 0 : items_of(host, of);
    return items ? read_targets(host, items) : read_loose_list(host, of);
  }
  whim_value targets = whim_new_list(base, of.as.list->count);
  whim_list *list = targets.as.list;
  list->count = 0;
  for (int32_t i = 0; i < of.as.list->count; i++) {
    whim_value target = as_target(host, of.as.list->items[i]);
    if (target.type == WHIM_FAULT) return target;
    if (target.type != WHIM_NIL) list->items[list->count++] = target;
  }
  return targets;
}

static bool is_index(const column_host *host, whim_value source) {
  const whim_object *object = whim_object_in(host->crowd, cell_of(host, source));
  return object && object->is_index;
}

static const whim_space *column_space(whim_host *base, whim_value source) {
  column_host *host = host_of(base);
  if (!is_index(host, source)) return host->crowd->columns[items_of(host, source)].space;
  if (reach_lua(host)) return host->caller->lua->space(host->caller, cell_of(host, source));
  wait_for_lua(host);
  return NULL;
}

static whim_value column_item(whim_host *base, whim_value source, int32_t slot) {
  column_host *host = host_of(base);
  if (is_index(host, source)) return column_index(base, source, whim_number(slot + 1));
  int32_t items = items_of(host, source);
  whim_targets targets = targets_in(host, items);
  /* The game may have changed a bound list since its space was built. */
  bool is_there = slot < targets.count &&
                  !(targets.entities &&
                    (uint32_t)targets.entities[slot] >= (uint32_t)host->crowd->entity_count);
  return is_there ? target_at(host, items, targets, slot) : fault_about(WHIM_BROKEN_LIST, items);
}

static whim_value column_claimed(whim_host *base, whim_value object, whim_value name) {
  column_host *host = host_of(base);
  if (!reach_lua(host)) return wait_for_lua(host);
  whim_cell cells[3] = {cell_of(host, column_root(base, WHIM_OP_CONSTANT, WHIM_CLAIMED_FUNCTION)),
                        cell_of(host, object), cell_of(host, name)};
  return loose_value(host->caller->lua->call_as_thinker(host->caller, cells, 3));
}

static whim_value column_call(whim_host *base, int32_t function, whim_value target,
                              whim_value params) {
  column_host *host = host_of(base);
  int32_t from = target.ref;
  int64_t index = host->row;
  if (target.ref < 0) {
    from = list_of_target(target);
    index = whim_pair_index(targets_in(host, from), host->row, position_of_target(target));
  }
  int32_t column =
      from || target.type == WHIM_NIL ? follow(host, WHIM_OP_CALL, from, function, params.ref) : 0;
  if (column) return read_cell(host, column, index);
  whim_value arguments[4] = {column_root(base, WHIM_OP_AGENT, 0), target,
                             column_root(base, WHIM_OP_WORLD, 0), params};
  return call_lua(host, function, arguments, 4);
}

/* What `values` gives is in a column. A crowd is not made from a package with a function for a
 * curve. */
static whim_value column_apply(whim_host *base, int32_t function, const whim_value *arguments,
                               int count) {
  column_host *host = host_of(base);
  whim_value of = arguments[0];
  int32_t column = follow(host, WHIM_OP_VALUES, column_of(host, of), function, 0);
  if (!column) return call_lua(host, function, arguments, count);
  return read_part(host, column, of);
}

static whim_value column_equal(whim_host *base, whim_value a, whim_value b, bool raw) {
  whim_cell left = cell_of(host_of(base), a), right = cell_of(host_of(base), b);
  bool same = whim_same_cell(left, right);
  bool custom = whim_tag_of(left) == WHIM_TAG_CUSTOM || whim_tag_of(right) == WHIM_TAG_CUSTOM;
  if (same || raw || !custom || a.type != b.type) return whim_boolean(same);
  return fault_about(WHIM_CUSTOM_EQUALITY, 0);
}

static bool is_copy_of(const whim_crowd *crowd, whim_cell object, whim_cell original) {
  int32_t likeness = whim_likeness(crowd, original);
  return likeness < 0 && whim_likeness(crowd, object) == -likeness;
}

static bool column_is_copy(whim_host *base, whim_value object, whim_value of) {
  column_host *host = host_of(base);
  bool was_loose = whim_unit_at(host->crowd, host->row)->entity == WHIM_LOOSE_AIM &&
                   whim_same_cell(cell_of(host, of), host->key);
  if (object.ref != LOOSE && !was_loose)
    return is_copy_of(host->crowd, cell_of(host, object), cell_of(host, of));
  whim_value arguments[2] = {object, of};
  return call_lua(host, WHIM_SAME_FUNCTION, arguments, 2).type == WHIM_TRUE;
}

/* Each list has a column of its own for a function, so places in lists count as different. */
static uint64_t column_identity(whim_host *base, whim_value of) {
  return of.ref == LOOSE ? whim_bits_of(cell_of(host_of(base), of)) : (uint32_t)of.ref;
}

static const whim_map *column_map(whim_host *base, whim_value of) {
  return whim_map_in(host_of(base)->crowd, cell_of(host_of(base), of));
}

/* Among gathered targets, an original that has copies is in no list. */
static bool marks_copy(whim_host *base, const whim_mark *mark, whim_value key,
                       const whim_value *targets, int32_t count) {
  whim_value original = loose_value(mark->key);
  return column_is_copy(base, key, original) &&
         (key.ref != LOOSE || whim_position_of(base, original, targets, count) < 0);
}

static bool are_alike(const whim_mark *a, const whim_mark *b) {
  return whim_tag_of(a->match) != WHIM_TAG_NIL && whim_same_cell(a->match, b->match) &&
         (a->multiplier < 1) == (b->multiplier < 1);
}

static double column_mark(whim_host *base, int32_t index, whim_value key, const whim_value *targets,
                          int32_t count) {
  column_host *host = host_of(base);
  whim_slot slot = whim_slot_at(host->group, index);
  const whim_mark *marks = host->group->marks;
  whim_cell wanted = cell_of(host, key);
  double product = 1;
  bool is_marked = false;
  for (int32_t i = slot.first; i < slot.end; i++) {
    if (!whim_same_cell(marks[i].key, wanted)) continue;
    product *= marks[i].multiplier;
    is_marked = true;
  }
  for (int32_t i = slot.first; !is_marked && key.type >= WHIM_TABLE && i < slot.end; i++) {
    bool applies = marks_copy(base, &marks[i], key, targets, count);
    for (int32_t later = i + 1; applies && later < slot.end; later++) {
      applies = !(are_alike(&marks[i], &marks[later]) &&
                  marks_copy(base, &marks[later], key, targets, count));
    }
    if (applies) product *= marks[i].for_copies;
  }
  return product;
}

static double column_highest_mark(whim_host *base, int32_t slot) {
  return whim_slot_at(host_of(base)->group, slot).highest;
}

static double column_uniform(whim_host *base) {
  return whim_rng_uniform(host_of(base)->rng);
}

static void column_grow(whim_host *base, size_t bytes) {
  whim_caller *caller = host_of(base)->caller;
  bool fits = caller->bytes <= SIZE_MAX / 4 && bytes <= SIZE_MAX / 4;
  caller->grow(caller, fits ? 2 * caller->bytes + bytes + FIRST_PIECE : SIZE_MAX);
  base->memory = caller->memory;
  base->memory_left = caller->bytes;
}

static void column_fault(whim_host *base, const whim_fault_record *record) {
  column_host *host = host_of(base);
  if (host->muted) return;
  const whim_program *program = host->group->programs[host->base.part];
  whim_value found = record->found;
  whim_row_fault fault;
  fault.row = host->row;
  fault.term = record->term;
  fault.place =
      program->places[fault.term - host->group->loadout->parts[host->base.part].first_term];
  fault.target = record->target;
  fault.problem = record->problem;
  fault.culprit = record->culprit;
  fault.column = program->columns[fault.culprit];
  fault.found = whim_tagged(WHIM_TAG_NIL);
  fault.list = record->visit.list;
  fault.position = record->visit.position;
  fault.item = cell_for_lua(host, record->visit.item);
  if (fault.problem < WHIM_RAISED) {
    fault.found = cell_of(host, found);
  } else if (fault.problem == WHIM_RAISED) {
    fault.found = whim_box(WHIM_TAG_RAISED, (uint64_t)found.ref - 1);
  } else {
    fault.column = found.ref;
    if (host->crowd->columns[found.ref].domain == WHIM_EACH_PAIR)
      fault.problem = WHIM_UNCALLED_FUNCTION;
  }
  fault.target_row = WHIM_NONE;
  whim_value whose = record->subject;
  if (whose.type >= WHIM_TABLE && whose.ref < 0 && column_of(host, whose) == WHIM_UNITS &&
      whose.as.number < host->crowd->count) {
    fault.target_row = (int32_t)whose.as.number;
  }
  if (fault.problem == WHIM_STRAY_TARGET) {
    whim_targets targets = targets_in(host, fault.column);
    fault.target = find_stray(host->crowd, targets) + 1;
    if (targets.entities && fault.target) fault.found = targets.entities[fault.target - 1];
  }
  host->faulted = true;
  host->caller->fault(host->caller, &fault);
}

static const whim_host_calls COLUMN_CALLS = {
    .enter = column_enter,
    .root = column_root,
    .field = column_field,
    .index = column_index,
    .numbers = column_numbers,
    .length = column_length,
    .items = column_items,
    .space = column_space,
    .item = column_item,
    .call = column_call,
    .apply = column_apply,
    .claimed = column_claimed,
    .equal = column_equal,
    .is_copy = column_is_copy,
    .identity = column_identity,
    .map = column_map,
    .mark = column_mark,
    .highest_mark = column_highest_mark,
    .uniform = column_uniform,
    .grow = column_grow,
    .fault = column_fault,
};

void whim_open_column_host(column_host *host, const whim_crowd *crowd, const whim_group *group,
                           int32_t row, whim_caller *caller) {
  memset(host, 0, sizeof *host);
  host->base.calls = &COLUMN_CALLS;
  host->base.memory = caller->memory;
  host->base.memory_left = caller->bytes;
  host->base.has_marks = group->mark_count > 0;
  host->base.simd = crowd->simd;
  host->base.totals = caller->totals;
  host->crowd = crowd;
  host->group = group;
  host->caller = caller;
  host->row = row;
}

whim_value whim_current_row(const column_host *host) {
  const whim_unit *unit = whim_unit_at(host->crowd, host->row);
  bool is_row = whim_tag_of(unit->key) == WHIM_TAG_UNIT;
  int32_t row = is_row ? whim_target_row(host->crowd, unit) : WHIM_NONE;
  return row == WHIM_NONE ? whim_plain(WHIM_NIL) : read_cell(host, WHIM_UNITS, row);
}

whim_aim whim_aim_of(const column_host *host, whim_value target, whim_value key) {
  bool is_entity = target.type != WHIM_NUMBER && column_of(host, target) == WHIM_UNITS;
  whim_aim aim = {cell_of(host, target), cell_of(host, key),
                  is_entity ? (int32_t)target.as.number : WHIM_NONE};
  if (!is_entity && key.ref == LOOSE) aim.entity = WHIM_LOOSE_AIM;
  const whim_crowd_column *from = &host->crowd->columns[column_of(host, target)];
  if (whim_tag_of(aim.target) == WHIM_TAG_UNIT && from->format == WHIM_AS_ROW)
    aim.entity = whim_int_at(from->values, (int32_t)target.as.number);
  return aim;
}

whim_choice whim_crowd_choose(const whim_agent *agent, const whim_scores *scores, whim_rng *rng,
                              double *weights) {
  column_host host;
  host.base.calls = &COLUMN_CALLS;
  host.base.memory = (char *)weights;
  host.base.memory_left = (size_t)agent->loadout->decision_count * sizeof *weights;
  host.rng = rng;
  return whim_choose(agent, scores, &host.base);
}
