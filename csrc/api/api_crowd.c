/* A crowd's rows, and their choices. */
#include "api.h"

whim_Status whim_check_idle(const whim_Crowd *handle, const char *function, whim_Error *error) {
  if (!handle) return whim_report_null(error, function);
  if (!((const whim_bound_crowd *)handle)->busy) return WHIM_OK;
  return whim_report(error, WHIM_ERROR_ARGUMENT, -1, NULL,
                     "%s: called from inside one of the crowd's own inputs (call it afterwards)",
                     function);
}

whim_Status whim_check_by_hand(whim_Crowd *handle, const char *function, whim_Error *error) {
  whim_Status status = whim_check_idle(handle, function, error);
  if (status != WHIM_OK) return status;
  whim_bound_crowd *bound = (whim_bound_crowd *)handle;
  if (bound->gathered && bound->crowd.count > 0) {
    return whim_report(error, WHIM_ERROR_ARGUMENT, -1, NULL,
                       "%s: the crowd's rows were gathered in Lua (resize it to 0 first)",
                       function);
  }
  whim_leave_gathering(bound);
  return WHIM_OK;
}

whim_Status whim_check_row_used(const whim_Crowd *handle, int32_t row, const char *function,
                                whim_Error *error) {
  whim_Status status = whim_check_idle(handle, function, error);
  if (status != WHIM_OK || (row >= 0 && row < whim_row_count(handle))) return status;
  return whim_report(error, WHIM_ERROR_ARGUMENT, row, NULL,
                     "%s: row %d: the crowd has %d rows, from 0", function, (int)row,
                     (int)whim_row_count(handle));
}

int32_t whim_row_count(const whim_Crowd *handle) {
  return handle ? whim_crowd_of(handle)->count : 0;
}

whim_Status whim_resize(whim_Crowd *handle, int32_t count, whim_Error *error) {
  const char *function = "whim_resize";
  whim_Status status = count == 0 ? whim_check_idle(handle, function, error)
                                  : whim_check_by_hand(handle, function, error);
  if (status != WHIM_OK) return status;
  whim_crowd *crowd = whim_crowd_of(handle);
  if (count < 0) {
    return whim_report(error, WHIM_ERROR_ARGUMENT, -1, NULL, "%s: the count is %d", function,
                       (int)count);
  }
  if (count > crowd->capacity) {
    return whim_report(error, WHIM_ERROR_FULL, crowd->capacity, NULL,
                       "%s: the crowd is full: row %d is past its capacity of %d (make it with a "
                       "capacity of at least %d)",
                       function, (int)crowd->capacity, (int)crowd->capacity, (int)count);
  }
  whim_leave_gathering((whim_bound_crowd *)handle);
  whim_crowd_resize(crowd, count);
  return WHIM_OK;
}

whim_Status whim_reset(whim_Crowd *handle, int32_t row, whim_Error *error) {
  whim_Status status = whim_check_row_used(handle, row, "whim_reset", error);
  if (status == WHIM_OK) whim_crowd_reset(whim_crowd_of(handle), row);
  return status;
}

whim_Status whim_swap(whim_Crowd *handle, int32_t a, int32_t b, whim_Error *error) {
  whim_Status status = whim_check_by_hand(handle, "whim_swap", error);
  if (status == WHIM_OK) status = whim_check_row_used(handle, a, "whim_swap", error);
  if (status == WHIM_OK) status = whim_check_row_used(handle, b, "whim_swap", error);
  if (status == WHIM_OK) whim_crowd_swap(whim_crowd_of(handle), a, b);
  return status;
}

whim_Status whim_finish(whim_Crowd *handle, int32_t row, whim_Error *error) {
  whim_Status status = whim_check_row_used(handle, row, "whim_finish", error);
  if (status == WHIM_OK) whim_crowd_stop(whim_crowd_of(handle), row, true);
  return status;
}

static int32_t find_item(const whim_crowd *crowd, const whim_unit *unit) {
  const whim_group *group = crowd->catalogue;
  int32_t local = group ? whim_local_of(group, unit->state.current) : WHIM_NONE;
  if (local == WHIM_NONE) return WHIM_NONE;
  const whim_entry *entry = &group->loadout->entries[local];
  const whim_crowd_column *items =
      &crowd->columns[group->programs[entry->part]->columns[entry->decision->list]];
  int32_t count = items->domain == WHIM_EACH_ITEM ? whim_targets_of(items, 0).count : 0;
  for (int32_t i = 0; i < count && i < items->length; i++) {
    if (whim_same_cell(items->cells[i], unit->target)) return i;
  }
  return WHIM_NONE;
}

whim_Choice whim_choice_of(const whim_Crowd *handle, int32_t row) {
  whim_Choice choice = {WHIM_NONE, WHIM_NONE, WHIM_NONE, false, false, 0};
  if (row < 0 || row >= whim_row_count(handle)) return choice;
  const whim_crowd *crowd = whim_crowd_of(handle);
  const whim_unit *unit = whim_unit_at(crowd, row);
  choice.changed = unit->changed_at == crowd->thinks;
  choice.faulted = unit->faulted_at == crowd->thinks;
  choice.decision = unit->state.current;
  if (unit->state.current == WHIM_NONE) return choice;
  choice.score = unit->score;
  whim_tag tag = whim_tag_of(unit->target);
  if (tag == WHIM_TAG_NIL) return choice;
  /* Where it was last seen is quicker to check than its unit, which another thread may be in. */
  bool unmoved = (uint32_t)unit->entity < (uint32_t)crowd->count &&
                 whim_same_cell(whim_entities(crowd)[unit->entity], unit->target);
  choice.target = unmoved ? unit->entity : whim_target_row(crowd, unit);
  /* A gathered unit may have been found in a list in `world`, or by Lua. */
  const whim_object *object =
      choice.target == WHIM_NONE ? whim_object_in(crowd, unit->target) : NULL;
  if (object && object->stamp == ((const whim_bound_crowd *)handle)->stamp &&
      object->entity < crowd->count)
    choice.target = object->entity;
  if (tag != WHIM_TAG_UNIT) choice.item = find_item(crowd, unit);
  if (tag == WHIM_TAG_UNIT && choice.target == WHIM_NONE) { /* it has left */
    choice.decision = WHIM_NONE;
    choice.score = 0;
  }
  return choice;
}
