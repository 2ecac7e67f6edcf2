/* The lives of a crowd's units. */
#include "holds.h"

static void forget_option(whim_unit *unit) {
  unit->entity = unit->target_unit = WHIM_NONE;
  unit->target = unit->key = whim_tagged(WHIM_TAG_NIL);
  unit->score = 0;
}

int32_t whim_crowd_join(whim_crowd *crowd, int32_t row) {
  int32_t index = crowd->free_count ? crowd->free_units[--crowd->free_count] : crowd->units_used++;
  whim_unit *unit = &crowd->units[index];
  memset(unit, 0, sizeof *unit);
  forget_option(unit);
  unit->state.current = WHIM_NONE;
  unit->row = row;
  unit->serial = ++crowd->joined;
  unit->changed_at = unit->faulted_at = crowd->thinks - 1;
  unit->waits_at = crowd->thinks - 2;
  whim_rng_seed_number(&unit->rng, &crowd->rng, unit->serial);
  unit->state.seed = whim_rng_next(&unit->rng);
  for (int32_t id = 0; id < crowd->id_count; id++) crowd->ids[id].ended[index] = WHIM_NEVER;
  return index;
}

void whim_crowd_leave(whim_crowd *crowd, int32_t index) {
  whim_drop_holds(crowd, index);
  crowd->units[index].row = WHIM_NONE;
  crowd->free_units[crowd->free_count++] = index;
  crowd->departures++;
}

static void join_by_hand(whim_crowd *crowd, int32_t row) {
  crowd->unit_of[row] = whim_crowd_join(crowd, row);
  uint64_t serial = (uint64_t)crowd->joined & ((UINT64_C(1) << WHIM_PAYLOAD_BITS) - 1);
  whim_entities(crowd)[row] = whim_box(WHIM_TAG_UNIT, serial);
}

void whim_crowd_resize(whim_crowd *crowd, int32_t count) {
  while (crowd->count > count) whim_crowd_leave(crowd, crowd->unit_of[--crowd->count]);
  while (crowd->count < count) join_by_hand(crowd, crowd->count++);
  crowd->entity_count = crowd->columns[WHIM_UNITS].length = count;
}

void whim_crowd_reset(whim_crowd *crowd, int32_t row) {
  whim_crowd_leave(crowd, crowd->unit_of[row]);
  if (whim_tag_of(whim_entities(crowd)[row]) == WHIM_TAG_UNIT) {
    join_by_hand(crowd, row);
  } else {
    crowd->unit_of[row] = whim_crowd_join(crowd, row);
  }
}

void whim_crowd_swap(whim_crowd *crowd, int32_t a, int32_t b) {
  whim_cell *entities = whim_entities(crowd), entity = entities[a];
  int32_t index = crowd->unit_of[a];
  entities[a] = entities[b];
  entities[b] = entity;
  crowd->unit_of[a] = crowd->unit_of[b];
  crowd->unit_of[b] = index;
  whim_unit_at(crowd, a)->row = a;
  whim_unit_at(crowd, b)->row = b;
}

void whim_crowd_advance(whim_crowd *crowd, double now) {
  double from = crowd->now;
  crowd->now = now;
  if (!(now < from)) return;
  whim_shift_holds(&crowd->holds, from, now);
  for (int32_t index = 0; index < crowd->units_used; index++) {
    crowd->units[index].state.started = crowd->units[index].state.started - from + now;
    for (int32_t id = 0; id < crowd->id_count; id++) {
      crowd->ids[id].ended[index] = crowd->ids[id].ended[index] - from + now;
    }
  }
}

void whim_crowd_stop(const whim_crowd *crowd, int32_t row, bool finished) {
  whim_unit *unit = whim_unit_at(crowd, row);
  if (unit->state.current == WHIM_NONE) return;
  if (!unit->state.reason) unit->state.reason = finished ? WHIM_STOPPED : WHIM_LOST_PACKAGE;
  whim_forget_lengths(crowd, row, WHIM_NONE);
  whim_row_stop(&unit->state, whim_unit_ending(crowd, row), crowd->now, finished);
  forget_option(unit);
}

int32_t whim_target_row(const whim_crowd *crowd, const whim_unit *unit) {
  if (unit->target_unit == WHIM_NONE) return WHIM_NONE;
  int32_t row = crowd->units[unit->target_unit].row;
  bool there = row != WHIM_NONE && whim_same_cell(whim_entities(crowd)[row], unit->target);
  return there ? row : WHIM_NONE;
}
