/* Evaluates a plan's nodes for a block. Short of memory, a value is unknown. */
#include "row_lanes.h"

#include "../curve/curve.h"

WHIM_INLINE int count_for(const whim_block *b, bool for_lanes) {
  return for_lanes ? b->lanes.count : b->count;
}

/* Its last vector is filled out with zeros, since stray bits may be slow to compute with. */
WHIM_INLINE double *take_array(whim_block *b, bool for_lanes) {
  if (WHIM_UNLIKELY(b->low == b->high)) return NULL;
  double *array = for_lanes ? b->high - WHIM_BLOCK_ROOM : b->low;
  if (for_lanes) {
    b->high = array;
  } else {
    b->low += WHIM_BLOCK_ROOM;
  }
  memset(array + count_for(b, for_lanes), 0, WHIM_WIDEST_DOUBLES * sizeof *array);
  return array;
}

WHIM_INLINE int32_t member_at(const whim_block *b, bool for_lanes, int i) {
  return for_lanes ? b->lanes.member[i] : i;
}

/* Where there is no kernel, arithmetic goes one number at a time, and anything else is unknown. */
static const double *apply_kernel(whim_block *b, int op, const double *x, const double *y,
                                  const double *z, bool for_lanes) {
  double *out = take_array(b, for_lanes);
  return out && b->kernels->calculate(op, x, y, z, out, count_for(b, for_lanes)) ? out : b->unknown;
}

static const double *convert(whim_block *b, int op, const double *values, bool for_lanes) {
  return apply_kernel(b, op, values, values, values, for_lanes);
}

static const double *filled(whim_block *b, whim_cell cell, bool for_lanes) {
  double *out = take_array(b, for_lanes);
  if (!out) return b->unknown;
  for (int i = 0, count = count_for(b, for_lanes); i < count; i += WHIM_WIDEST_DOUBLES) {
    for (int k = 0; k < WHIM_WIDEST_DOUBLES; k++) out[i + k] = cell;
  }
  return out;
}

WHIM_INLINE const whim_crowd_column *column_for(const whim_block *b, int32_t node) {
  return &b->crowd->columns[b->program->columns[node]];
}

/* Whether the owner is a row or a target. If that has no fields, their cells say so. */
WHIM_INLINE bool has_plain_owner(const whim_block *b, const whim_node *node) {
  int op = b->nodes[node->operands[0]].op;
  return op == WHIM_OP_AGENT || op == WHIM_OP_TARGET;
}

WHIM_INLINE bool is_literal(const whim_node *node) {
  int op = node->op;
  return op == WHIM_OP_NIL || op == WHIM_OP_FALSE || op == WHIM_OP_TRUE || op == WHIM_OP_NUMBER;
}

/* Whether a node gives only numbers, so that a NaN of its has no meaningful tag. */
static bool is_numeric(const whim_block *b, int32_t index) {
  const whim_node *node = &b->nodes[index];
  if (node->op == WHIM_OP_FIELD)
    return whim_is_raw(column_for(b, index)) && has_plain_owner(b, node);
  return whim_operation_of(node->op).result == WHIM_GIVES_NUMBER && !is_literal(node);
}

const whim_cell *whim_block_cells(whim_block *b, int32_t node, bool for_lanes) {
  const double *values = whim_block_numbers(b, node, for_lanes);
  return is_numeric(b, node) ? convert(b, WHIM_OP_TO_CELL, values, for_lanes) : values;
}

static const double *read_column(whim_block *b, const whim_crowd_column *column, bool for_lanes) {
  const whim_crowd *crowd = b->crowd;
  const whim_lanes *lanes = &b->lanes;
  if (column->domain == WHIM_JUST_ONE || (!column->length && column->source != WHIM_FROM_LENGTH)) {
    return filled(b, whim_column_at(crowd, column, 0), for_lanes);
  }
  if (!for_lanes && b->is_range && whim_is_as_stored(column) &&
      b->rows[0] + b->count + WHIM_WIDEST_DOUBLES <= column->length) {
    return column->cells + b->rows[0];
  }
  double *out = take_array(b, for_lanes);
  if (!out) return b->unknown;
  int count = count_for(b, for_lanes);
  const int32_t *indexes = for_lanes ? lanes->entity : b->rows;
  int32_t end = for_lanes ? lanes->entity_end : crowd->count;
  if (for_lanes && column->domain == WHIM_EACH_PAIR) {
    for (int i = 0; i < count; i++) {
      int32_t row = b->rows[lanes->member[i]];
      int64_t pair = whim_pair_index(whim_targets_of(lanes->items, row), row, lanes->position[i]);
      out[i] = whim_column_at(crowd, column, pair);
    }
  } else if (end <= (column->format == WHIM_AS_CELL ? column->length : crowd->count)) {
    whim_column_load(crowd, column, indexes, count, out);
  } else {
    for (int i = 0; i < count; i++) out[i] = whim_column_at(crowd, column, indexes[i]);
  }
  return out;
}

static const whim_cell *read_cells(whim_block *b, int32_t node, bool for_lanes) {
  const whim_crowd_column *column = column_for(b, node);
  const double *values = read_column(b, column, for_lanes);
  return whim_is_raw(column) ? convert(b, WHIM_OP_TO_CELL, values, for_lanes) : values;
}

static const double *read_fields(whim_block *b, int32_t index, bool for_lanes) {
  const whim_node *node = &b->nodes[index];
  if (has_plain_owner(b, node)) return read_column(b, column_for(b, index), for_lanes);
  const whim_cell *owners = whim_block_cells(b, node->operands[0], for_lanes);
  const whim_cell *cells = read_cells(b, index, for_lanes);
  return apply_kernel(b, WHIM_OP_GUARD, owners, cells, cells, for_lanes);
}

/* The scalar executor measures a row's own list by its targets, so any other length is a doubt. */
static const double *read_length(whim_block *b, int32_t index, bool for_lanes) {
  const whim_crowd_column *column = column_for(b, index);
  int32_t items = b->crowd->columns[column->parent].items;
  const whim_cell *owners = whim_block_cells(b, b->nodes[index].operands[0], for_lanes);
  const whim_cell *lengths = read_cells(b, index, for_lanes);
  double *out = take_array(b, for_lanes);
  if (!out) return b->unknown;
  for (int i = 0, count = count_for(b, for_lanes); i < count; i++) {
    int32_t row = b->rows[member_at(b, for_lanes, i)];
    bool sure = whim_has_fields(owners[i]) || whim_tag_of(owners[i]) == WHIM_TAG_TEXT;
    if (items && (!for_lanes || b->lanes.entity[i] == row)) {
      sure = sure && whim_targets_of(&b->crowd->columns[items], row).count == lengths[i];
    }
    out[i] = sure ? lengths[i] : whim_tagged(WHIM_TAG_NAN);
  }
  return out;
}

/* The nodes that read a unit's own state. */
static const double *read_state(whim_block *b, const whim_node *node, bool for_lanes) {
  const whim_crowd *crowd = b->crowd;
  double *out = take_array(b, for_lanes);
  if (!out) return b->unknown;
  for (int i = 0, count = count_for(b, for_lanes); i < count; i++) {
    int32_t member = member_at(b, for_lanes, i), position = for_lanes ? b->lanes.position[i] : -1;
    const whim_unit *unit = b->units[member];
    if (node->op == WHIM_OP_RANDOM) {
      out[i] = whim_luck(&unit->state, node->data, position + 1);
    } else if (node->op == WHIM_OP_SINCE) {
      const double *ended = crowd->ids[b->group->ids[b->decision]].ended;
      out[i] = whim_since(ended[crowd->unit_of[b->rows[member]]], crowd->now);
    } else {
      bool current = b->current[member] == b->decision &&
                     (!for_lanes || position == b->current_target[member]);
      out[i] = current ? crowd->now - unit->state.started : 0;
    }
  }
  return out;
}

static const double *sample_maps(whim_block *b, const whim_node *node, bool for_lanes) {
  const whim_cell *maps = whim_block_cells(b, node->operands[0], for_lanes);
  const double *x = whim_block_numbers(b, node->operands[1], for_lanes);
  const double *second[2] = {NULL, NULL};
  double *out = take_array(b, for_lanes);
  if (!out) return b->unknown;
  for (int i = 0, count = count_for(b, for_lanes); i < count; i++) {
    const whim_map *map = whim_map_in(b->crowd, maps[i]);
    out[i] = NAN;
    if (!map) continue;
    int plane = map->xz;
    if (!second[plane]) second[plane] = whim_block_numbers(b, node->operands[2 + plane], for_lanes);
    double y = second[plane][i];
    if (!isnan(x[i]) && !isnan(y)) out[i] = whim_map_at(map, x[i], y);
  }
  return out;
}

/* In a flat world, no target's z is ever read. */
static const double *measure_gap(whim_block *b, const whim_node *node, bool for_lanes) {
  const whim_node *first = &b->nodes[node->operands[0]];
  if (first->op == WHIM_OP_TRY && !first->list &&
      b->nodes[first->operands[0]].op == WHIM_OP_FIELD) {
    const whim_cell *cells = whim_block_cells(b, node->operands[0], false);
    if (b->flat != cells) {
      uint64_t differences = 0, nil = whim_bits_of(whim_tagged(WHIM_TAG_NIL));
      for (int i = 0; i < b->count; i++) differences |= whim_bits_of(cells[i]) ^ nil;
      if (!differences) b->flat = cells;
    }
    if (b->flat == cells) return b->zeros;
  }
  const whim_cell *x = whim_block_cells(b, node->operands[0], for_lanes);
  const whim_cell *y = whim_block_cells(b, node->operands[1], for_lanes);
  return apply_kernel(b, WHIM_OP_GAP, x, y, y, for_lanes);
}

static bool is_constant(const whim_block *b, int32_t node, double *value) {
  if (b->nodes[node].op != WHIM_OP_NUMBER) return false;
  *value = b->program->plan->numbers[b->nodes[node].data];
  return true;
}

static const double *respond_to(whim_block *b, const whim_node *node, bool for_lanes) {
  const int32_t *operands = node->operands;
  const double *inputs = whim_block_numbers(b, operands[0], for_lanes);
  if (!is_numeric(b, operands[0]) && !b->kernels->are_numbers(inputs, count_for(b, for_lanes))) {
    inputs = convert(b, WHIM_OP_TO_INPUT, inputs, for_lanes);
  }
  double from = 0, to = 0;
  if (operands[1] && !(is_constant(b, operands[1], &from) && is_constant(b, operands[2], &to) &&
                       is_span(to - from))) {
    const double *froms = whim_block_numbers(b, operands[1], for_lanes);
    const double *tos = whim_block_numbers(b, operands[2], for_lanes);
    inputs = apply_kernel(b, WHIM_OP_SCALE, inputs, froms, tos, for_lanes);
    from = to = 0;
  }
  double *out = take_array(b, for_lanes);
  if (!out) return b->unknown;
  b->kernels->respond(b->program->plan->numbers + node->data, inputs, from, to - from, out,
                      count_for(b, for_lanes));
  return out;
}

static const double *operate(whim_block *b, const whim_node *node, bool for_lanes) {
  whim_operation operation = whim_operation_of(node->op);
  const double *in[WHIM_OPERANDS] = {b->zeros, b->zeros, b->zeros};
  for (int i = 0; i < operation.operands; i++) {
    in[i] = operation.is_arithmetic ? whim_block_numbers(b, node->operands[i], for_lanes)
                                    : whim_block_cells(b, node->operands[i], for_lanes);
  }
  return apply_kernel(b, node->op, in[0], in[1], in[2], for_lanes);
}

static const double *raise_to_power(whim_block *b, const whim_node *node, bool for_lanes) {
  double exponent;
  if (!is_constant(b, node->operands[1], &exponent) || exponent != 2)
    return operate(b, node, for_lanes);
  return convert(b, WHIM_OP_MULTIPLY, whim_block_numbers(b, node->operands[0], for_lanes),
                 for_lanes);
}

static WHIM_NOINLINE const double *compute_node(whim_block *b, int32_t index, bool for_lanes) {
  const whim_node *node = &b->nodes[index];
  bool readable = b->program->columns[index] != 0;
  double number = 0;
  const whim_cell *cells;
  switch (node->op) {
  case WHIM_OP_NIL: return filled(b, whim_tagged(WHIM_TAG_NIL), for_lanes);
  case WHIM_OP_FALSE: return filled(b, whim_tagged(WHIM_TAG_FALSE), for_lanes);
  case WHIM_OP_TRUE: return filled(b, whim_tagged(WHIM_TAG_TRUE), for_lanes);
  case WHIM_OP_NUMBER:
    is_constant(b, index, &number);
    return filled(b, whim_number_cell(number), for_lanes);
  case WHIM_OP_NOW: return filled(b, whim_number_cell(b->crowd->now), for_lanes);
  case WHIM_OP_TARGET:
    if (b->lanes.items->domain == WHIM_EACH_ITEM) return read_column(b, b->lanes.items, true);
    return read_column(b, &b->crowd->columns[WHIM_UNITS], true);
  case WHIM_OP_CONSTANT:
  case WHIM_OP_AGENT:
  case WHIM_OP_WORLD:
  case WHIM_OP_PARAMS:
  case WHIM_OP_CALL:
  case WHIM_OP_NAMED_CALL: return readable ? read_cells(b, index, for_lanes) : b->unknown;
  case WHIM_OP_VALUES:
  case WHIM_OP_FIELD: return readable ? read_fields(b, index, for_lanes) : b->unknown;
  case WHIM_OP_LENGTH: return readable ? read_length(b, index, for_lanes) : b->unknown;
  case WHIM_OP_ELAPSED:
  case WHIM_OP_SINCE:
  case WHIM_OP_RANDOM: return read_state(b, node, for_lanes);
  case WHIM_OP_ONE: /* only of an object, which stands for its list */
    cells = whim_block_cells(b, node->operands[0], for_lanes);
    return apply_kernel(b, WHIM_OP_GUARD, cells, cells, cells, for_lanes);
  case WHIM_OP_MAP: return whim_block_cells(b, node->operands[0], for_lanes);
  case WHIM_OP_SAMPLE: return sample_maps(b, node, for_lanes);
  case WHIM_OP_GAP: return measure_gap(b, node, for_lanes);
  case WHIM_OP_POWER: return raise_to_power(b, node, for_lanes);
  case WHIM_OP_RESPONSE: return respond_to(b, node, for_lanes);
  default: return whim_is_worldly(node->op) ? b->unknown : operate(b, node, for_lanes);
  }
}

static const double *spread_to_lanes(whim_block *b, const double *values) {
  double *out = take_array(b, true);
  if (!out) return b->unknown;
  const int32_t *member = b->lanes.member;
  int i = 0, count = b->lanes.count;
  for (; i + 4 <= count; i += 4) {
    out[i] = values[member[i]];
    out[i + 1] = values[member[i + 1]];
    out[i + 2] = values[member[i + 2]];
    out[i + 3] = values[member[i + 3]];
  }
  for (; i < count; i++) out[i] = values[member[i]];
  return out;
}

/* Whether a node is a plain path from the world or the params. */
static bool has_one_value(const whim_block *b, int32_t node) {
  while (b->nodes[node].op == WHIM_OP_FIELD) node = b->nodes[node].operands[0];
  return b->nodes[node].op == WHIM_OP_WORLD || b->nodes[node].op == WHIM_OP_PARAMS;
}

const double *whim_block_numbers(whim_block *b, int32_t node, bool for_lanes) {
  if (b->nodes[node].list) {
    if (!for_lanes) return b->unknown;
    if (b->stamps[node] != b->stamp) {
      b->values[node] = compute_node(b, node, true);
      b->stamps[node] = b->stamp;
    }
    return b->values[node];
  }
  if (for_lanes && is_literal(&b->nodes[node])) return compute_node(b, node, true);
  if (!b->values[node]) b->values[node] = compute_node(b, node, false);
  if (for_lanes && has_one_value(b, node)) return filled(b, b->values[node][0], true);
  return for_lanes ? spread_to_lanes(b, b->values[node]) : b->values[node];
}
