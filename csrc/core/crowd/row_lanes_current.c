/* Finds and scores each member's current option, which sets the threshold for the rest. */
#include "row_lanes_scorer.h"

/* A member's current target is the first whose key matches. */
static void match_keys(whim_block_scorer *t, int32_t index) {
  whim_block *b = &t->b;
  const whim_cell *keys = whim_keys_of_lanes(t, decision_at(t, index));
  for (int i = 0; i < b->lanes.count; i++) {
    int32_t member = b->lanes.member[i];
    if (WHIM_UNLIKELY(!is_sound_key(keys[i]))) doubt(t, member);
    if (!whim_same_cell(keys[i], b->units[member]->key) || b->current_target[member] != WHIM_NONE) {
      continue;
    }
    b->current_target[member] = b->lanes.position[i];
    t->held_entity[member] = b->lanes.entity[i];
  }
}

/* A target that is the same entity as last time is found without a look at the others. */
static void find_held_targets(whim_block_scorer *t, int32_t index, const uint8_t *members,
                              int count) {
  const whim_decision *decision = decision_at(t, index);
  whim_block *b = &t->b;
  whim_choose_list(t, decision);
  const whim_cell *entities = whim_entities(b->crowd);
  bool is_own_key = !whim_has_terms(decision, WHIM_ID);
  bool by_entity = is_own_key && b->lanes.items->domain != WHIM_EACH_ITEM;
  uint32_t end = (uint32_t)b->crowd->entity_count;
  uint8_t unsure[WHIM_BLOCK_ROWS];
  int unsure_count = 0;
  for (int m = 0; m < count; m++) {
    int32_t member = members[m], entity = b->units[member]->entity, position = WHIM_NONE;
    if (!by_entity || (uint32_t)entity >= end ||
        !whim_same_cell(entities[entity], b->units[member]->key)) {
      unsure[unsure_count++] = (uint8_t)member;
      bool is_shared = b->lanes.items->domain == WHIM_EACH_ITEM;
      t->moved[member] = !is_shared || !is_own_key || entity != WHIM_NONE;
      continue;
    }
    whim_targets targets = targets_for(t, member);
    uint32_t highest = 0;
    for (int32_t i = targets.count - 1; i >= 0; i--) {
      uint32_t listed = (uint32_t)targets.entities[i];
      position = listed == (uint32_t)entity ? i : position;
      highest = listed > highest ? listed : highest;
    }
    if (WHIM_UNLIKELY(highest >= end)) doubt(t, member);
    b->current_target[member] = position;
    t->held_entity[member] = entity;
  }
  if (unsure_count > 0) whim_each_target(t, index, unsure, unsure_count, match_keys);
}

static void hold(whim_block_scorer *t, const whim_decision *decision) {
  const whim_crowd *crowd = t->b.crowd;
  const whim_lanes *lanes = &t->b.lanes;
  double margin = margin_of(&crowd->settings.method);
  for (int i = 0; i < lanes->count; i++) {
    int32_t member = lanes->member[i];
    const whim_unit *unit = t->b.units[member];
    whim_option option = {lanes->score[i], t->rank[i], lanes->position[i]};
    t->scores[member].held = option;
    if (!whim_has_passed(unit->state.started, decision->commit, crowd->now) &&
        !(decision->inputs[WHIM_KEY_COMMIT] &&
          whim_has_passed(unit->state.started, length_at(t, t->b.decision, member), crowd->now))) {
      t->scores[member].committed = true;
      raise_threshold_of(t, member, unit->state.start_rank, HUGE_VAL);
    }
    if (option.score >= decision->min_score) {
      raise_threshold_of(t, member, option.rank, option.score * margin);
      make_offer(t, member, t->b.decision, option);
      t->is_unrivalled[member] = true;
    }
  }
}

void whim_score_held(whim_block_scorer *t, int32_t index) {
  whim_block *b = &t->b;
  const whim_decision *decision = whim_block_enter(b, index);
  uint8_t members[WHIM_BLOCK_ROWS];
  int count = 0;
  for (int32_t member = t->first_holder[index]; member != WHIM_NONE;) {
    t->score[member] = 1;
    t->floor[member] = DBL_MIN;
    /* A reload may have taken the decision's targets away. */
    t->moved[member] = !decision->list && whim_tag_of(b->units[member]->target) != WHIM_TAG_NIL;
    const whim_unit *unit = b->units[member];
    if (WHIM_UNLIKELY(unit->entity == WHIM_LOOSE_AIM || whim_likeness(b->crowd, unit->key) < 0))
      doubt(t, member);
    members[count++] = (uint8_t)member;
    member = t->next_alike[member];
  }
  if (whim_has_terms(decision, WHIM_GATES) || t->is_detailed[index] || !decision->list) {
    whim_one_lane_each(t, members, count, false);
    if (!whim_filter_lanes(t, decision, WHIM_GATES)) return;
    count = b->lanes.count;
    for (int i = 0; i < count; i++) members[i] = (uint8_t)b->lanes.member[i];
  }
  if (decision->list) {
    find_held_targets(t, index, members, count);
    int found = 0;
    for (int i = 0; i < count; i++) {
      if (b->current_target[members[i]] == WHIM_NONE) {
        t->moved[members[i]] = true;
      } else {
        members[found++] = members[i];
      }
    }
    if (found == 0) return;
    whim_one_lane_each(t, members, found, true);
  }
  if (!whim_filter_lanes(t, decision, WHIM_FILTERS)) return;
  whim_open_lanes(t, index, true);
  if (whim_multiply_lanes(t, decision, WHIM_SHARED) && whim_thin_lanes(t)) hold(t, decision);
}
