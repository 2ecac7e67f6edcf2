/* Makes lanes of the options of one decision, and scores them as whim_score_option does one. */
#include "row_lanes_scorer.h"

/* Call it once the lanes have been written. */
static void close_lanes(whim_block_scorer *t, int count) {
  whim_lanes *lanes = &t->b.lanes;
  lanes->count = count;
  for (int i = 0; i < WHIM_WIDEST_DOUBLES; i++) {
    lanes->score[count + i] = 0;
    lanes->floor[count + i] = HUGE_VAL;
  }
  whim_block_forget_lanes(&t->b);
}

int whim_list_lanes(whim_block_scorer *t, uint8_t *running) {
  const whim_lanes *lanes = &t->b.lanes;
  return t->b.kernels->running(lanes->floor, lanes->score, running, lanes->count);
}

bool whim_thin_lanes(whim_block_scorer *t) {
  whim_lanes *lanes = &t->b.lanes;
  uint8_t running[WHIM_BLOCK_ROOM];
  size_t count = (size_t)whim_list_lanes(t, running), kept = 0;
  for (size_t k = 0; k < count; k++) {
    size_t i = running[k];
    if (WHIM_UNLIKELY(isnan(lanes->score[i]))) {
      doubt(t, lanes->member[i]);
      continue;
    }
    lanes->member[kept] = lanes->member[i];
    lanes->entity[kept] = lanes->entity[i];
    lanes->position[kept] = lanes->position[i];
    lanes->score[kept] = lanes->score[i];
    lanes->floor[kept] = lanes->floor[i];
    running[kept++] = (uint8_t)i;
  }
  for (size_t k = 0; t->ranked && k < kept; k++) t->rank[k] = t->rank[running[k]];
  if ((int)kept < lanes->count) close_lanes(t, (int)kept);
  return kept > 0;
}

enum { KEPT_CONDITIONS = 16 };

/* The cells of the first few conditions, since members that differ mostly have the same ones. */
typedef struct kept_conditions {
  int count;
  const whim_condition *conditions[KEPT_CONDITIONS];
  const whim_cell *cells[KEPT_CONDITIONS];
} kept_conditions;

/* A condition's cells for each lane, or else for each member. */
static const whim_cell *condition_cells(whim_block_scorer *t, kept_conditions *kept,
                                        const whim_condition *condition, bool for_lanes) {
  for (int i = 0; i < kept->count; i++) {
    const whim_condition *known = kept->conditions[i];
    if (known->part == condition->part && known->term == condition->term) return kept->cells[i];
  }
  whim_block *b = &t->b;
  whim_block_enter_part(b, condition->part);
  int32_t node = term_at(t, condition->term)->node;
  bool has_targets = condition->multiplier >= 0 && decision_at(t, b->decision)->list;
  const whim_cell *cells =
      b->nodes[node].list && !has_targets ? b->unknown : whim_block_cells(b, node, for_lanes);
  whim_block_enter(b, b->decision);
  if (kept->count < KEPT_CONDITIONS) {
    kept->conditions[kept->count] = condition;
    kept->cells[kept->count++] = cells;
  }
  return cells;
}

void whim_pass_gates(whim_block_scorer *t, double *scores, bool for_lanes) {
  kept_conditions kept;
  kept.count = 0;
  for (whim_run run = {0}; t->has_conditions && next_run(t, for_lanes, &run);) {
    if (run.local == WHIM_NONE) continue;
    WHIM_EACH_CONDITION(each, run.group->loadout, run.local) {
      if (each->multiplier >= 0) break;
      const whim_cell *cells = condition_cells(t, &kept, each, for_lanes);
      for (int i = run.first; i < run.end; i++) {
        if (!(scores[i] > 0)) continue;
        if (whim_tag_of(cells[i]) <= WHIM_TAG_FALSE) scores[i] = 0;
        if (whim_is_doubtful(cells[i])) scores[i] = NAN;
      }
    }
  }
}

bool whim_filter_lanes(whim_block_scorer *t, const whim_decision *decision, whim_section section) {
  whim_lanes *lanes = &t->b.lanes;
  if (section == WHIM_GATES && t->is_detailed[t->b.decision]) {
    whim_pass_gates(t, lanes->score, true);
    if (!whim_thin_lanes(t)) return false;
  }
  for (int32_t i = decision->first[section]; i < decision->first[section + 1]; i++) {
    const whim_cell *conditions = whim_block_cells(&t->b, term_at(t, i)->node, true);
    t->b.kernels->admit(conditions, lanes->floor, lanes->score, lanes->count);
    if (!whim_thin_lanes(t)) return false;
  }
  return true;
}

bool whim_multiply_lanes(whim_block_scorer *t, const whim_decision *decision, whim_section first) {
  whim_lanes *lanes = &t->b.lanes;
  int32_t end = decision->first[WHIM_SECTIONS];
  for (int32_t i = decision->first[first]; i < end; i++) {
    int32_t node = term_at(t, i)->node;
    if (i > decision->first[WHIM_VARYING] && t->b.nodes[node].list && !whim_thin_lanes(t))
      return false;
    const double *ys = whim_block_numbers(&t->b, node, true);
    if (!t->b.kernels->multiply(ys, decision->makeup, lanes->floor, lanes->score, lanes->count)) {
      return false;
    }
  }
  return true;
}

const whim_cell *whim_keys_of_lanes(whim_block_scorer *t, const whim_decision *decision) {
  bool has_id = whim_has_terms(decision, WHIM_ID);
  int32_t node = has_id ? term_at(t, decision->first[WHIM_ID])->node : decision->list;
  return whim_block_cells(&t->b, node, true);
}

/* Writes the product of a slot's marks. Telling a copy of a target is left to the scalar executor.
 */
static void mark_lanes(const whim_block_scorer *t, whim_run run, int32_t index,
                       const whim_cell *keys, double *out) {
  whim_slot slot = whim_slot_at(run.group, index);
  for (int i = run.first; i < run.end; i++) out[i] = 1;
  for (int32_t m = slot.first; keys && m < slot.end; m++) {
    whim_mark mark = run.group->marks[m];
    bool has_copies = whim_likeness(t->b.crowd, mark.key) < 0;
    for (int i = run.first; i < run.end; i++) {
      if (has_copies || whim_same_cell(keys[i], mark.key))
        out[i] *= has_copies ? NAN : mark.multiplier;
    }
  }
}

static void detail_lanes(whim_block_scorer *t, whim_run run, kept_conditions *kept,
                         const whim_cell *keys, double *priorities) {
  double rules[WHIM_BLOCK_ROWS], marks[WHIM_BLOCK_ROWS];
  mark_lanes(t, run, run.local, keys, marks);
  for (int i = run.first; i < run.end; i++) priorities[i] *= marks[i];
  if (!whim_has_conditions(run.group->loadout, run.local)) return;
  for (int i = run.first; i < run.end; i++) rules[i] = 1;
  WHIM_EACH_CONDITION(each, run.group->loadout, run.local) {
    if (each->multiplier < 0) continue;
    const whim_cell *conditions = condition_cells(t, kept, each, true);
    const double amounts[3] = {1, each->multiplier, NAN};
    if (each->slot != WHIM_NONE) mark_lanes(t, run, each->slot, keys, marks);
    for (int i = run.first; i < run.end; i++) {
      int outcome = (whim_tag_of(conditions[i]) > WHIM_TAG_FALSE) + whim_is_doubtful(conditions[i]);
      bool is_meant = each->slot == WHIM_NONE || marks[i] == 0;
      rules[i] *= is_meant ? amounts[outcome] : marks[i]; /* which is then 1, or NaN */
    }
  }
  for (int i = run.first; i < run.end; i++) priorities[i] *= rules[i];
}

/* As `prioritize` in score.c, with NaN for a doubt. */
static void prioritize_lanes(whim_block_scorer *t, int32_t index, double *priorities) {
  const whim_decision *decision = decision_at(t, index);
  bool has_keys = whim_has_terms(decision, WHIM_ID) ||
                  (decision->list && t->has_marks && t->is_detailed[index]);
  const whim_cell *keys = has_keys ? whim_keys_of_lanes(t, decision) : NULL;
  kept_conditions kept;
  kept.count = 0;
  for (whim_run run = {0}; next_run(t, true, &run);) {
    double priority = run.group->loadout->entries[run.local].priority;
    for (int i = run.first; i < run.end; i++)
      priorities[i] = !keys || is_sound_key(keys[i]) ? priority : NAN;
    if (t->is_detailed[index]) detail_lanes(t, run, &kept, keys, priorities);
  }
}

/* Takes in a weight or a rank that is an input. A base of NaN is a doubt. */
static void read_lanes(whim_block_scorer *t, const whim_decision *decision, whim_key key) {
  int32_t node = term_at(t, whim_input_term(decision, key))->node;
  const double *numbers = whim_block_numbers(&t->b, node, true);
  double *bases = t->b.lanes.score, *sums = key == WHIM_KEY_RANK ? t->rank : bases;
  for (int i = 0; i < t->b.lanes.count; i++) {
    if (suits_key(key, numbers[i])) {
      sums[i] += numbers[i];
    } else {
      bases[i] = NAN;
    }
  }
}

void whim_open_lanes(whim_block_scorer *t, int32_t index, bool held) {
  const whim_decision *decision = decision_at(t, index);
  const whim_crowd *crowd = t->b.crowd;
  whim_lanes *lanes = &t->b.lanes;
  int count = lanes->count;
  double priorities[WHIM_BLOCK_ROWS], *bases = lanes->score;
  prioritize_lanes(t, index, priorities);
  bool moving =
      held && (decision->momentum < 0 ? crowd->settings.momentum : decision->momentum) != 0;
  for (int i = 0; i < count; i++) {
    double elapsed = moving ? crowd->now - t->b.units[lanes->member[i]]->state.started : 0;
    bases[i] = decision->weight +
               (moving ? momentum_after(decision, crowd->settings.momentum, elapsed) : 0);
    t->rank[i] = decision->rank;
  }
  if (decision->inputs[WHIM_KEY_WEIGHT]) read_lanes(t, decision, WHIM_KEY_WEIGHT);
  if (decision->inputs[WHIM_KEY_RANK]) read_lanes(t, decision, WHIM_KEY_RANK);
  for (int32_t k = decision->first[WHIM_RANKS]; k < decision->first[WHIM_ADDS + 1]; k++) {
    const double *ys = whim_block_numbers(&t->b, term_at(t, k)->node, true);
    double amount = term_at(t, k)->amount;
    if (k >= decision->first[WHIM_ADDS]) {
      for (int i = 0; i < count; i++) bases[i] += amount * ys[i];
      continue;
    }
    for (int i = 0; i < count; i++) {
      double raised_rank = amount > t->rank[i] ? amount : t->rank[i];
      t->rank[i] = ys[i] >= 0.5 ? raised_rank : t->rank[i];
      if (WHIM_UNLIKELY(isnan(ys[i]))) bases[i] = NAN;
    }
  }
  for (int i = 0; i < count; i++) lanes->score[i] = starting_score(bases[i], priorities[i]);
  t->ranked = true;
  if (held || !(whim_has_terms(decision, WHIM_RANKS) || decision->inputs[WHIM_KEY_RANK])) return;
  for (int i = 0; i < count; i++) {
    whim_threshold threshold = {t->threshold_rank[lanes->member[i]],
                                t->threshold_floor[lanes->member[i]]};
    lanes->floor[i] = floor_at(threshold, t->rank[i], decision->min_score);
  }
}

/* Decisions mostly share a list, so what was found for the last is kept. */
void whim_choose_list(whim_block_scorer *t, const whim_decision *decision) {
  whim_block *b = &t->b;
  const whim_crowd_column *items = &b->crowd->columns[b->program->columns[decision->list]];
  const whim_cell *cells = whim_block_cells(b, b->nodes[decision->list].operands[0], false);
  bool is_known = cells == t->listed && items == b->lanes.items;
  bool is_shared = items->domain == WHIM_EACH_ITEM;
  t->ranked = false;
  t->listed = cells;
  b->lanes.items = items;
  b->lanes.entity_end = is_shared ? whim_targets_of(items, 0).count : b->crowd->entity_count;
  const whim_lists lists = items->lists; /* a copy, which no write below can change */
  uint32_t most = (uint32_t)t->loadout->most_targets;
  for (int i = 0, count = is_known ? 0 : b->count; i < count; i++) {
    whim_targets *targets = &t->targets[i];
    *targets = whim_targets_in(&lists, is_shared, b->rows[i]);
    if (targets->entities) {
      WHIM_PREFETCH(targets->entities);
      WHIM_PREFETCH(targets->entities + targets->count - 1);
    }
    if (WHIM_UNLIKELY(!whim_has_fields(cells[i]) || (uint32_t)targets->count > most)) {
      targets->count = whim_tag_of(cells[i]) > WHIM_TAG_FALSE ? -1 : 0;
    }
  }
}

/* Checks the entities of the lanes that have been written, and hands them over. */
static void use_lanes(whim_block_scorer *t, int32_t index, int count, whim_lanes_user *use) {
  whim_lanes *lanes = &t->b.lanes;
  uint32_t end = (uint32_t)lanes->entity_end;
  uint64_t lasts = (uint32_t)(end - 1) * UINT64_C(0x100000001), strays = 0, two[2];
  for (int i = 0; i < WHIM_WIDEST_DOUBLES; i++) lanes->entity[count + i] = 0;
  /* Two to a word. One that is below 0, or past the last, sets its sign bit. */
  for (int i = 0; i < count; i += 4) {
    memcpy(two, lanes->entity + i, sizeof two);
    strays |= two[0] | (lasts - two[0]) | two[1] | (lasts - two[1]);
  }
  t->ranked = false;
  close_lanes(t, count);
  if (WHIM_UNLIKELY(strays & UINT64_C(0x8000000080000000))) {
    for (int i = 0; i < count; i++) {
      if ((uint32_t)lanes->entity[i] >= end) lanes->score[i] = NAN;
    }
    if (!whim_thin_lanes(t)) return;
  }
  use(t, index);
}

/* Writes eight lanes, though fewer may be wanted. Copies of a few bytes become vector stores. */
WHIM_INLINE void write_lanes(whim_block_scorer *t, size_t at, int32_t member, int32_t first,
                             const int32_t *entities, size_t count) {
  whim_lanes *lanes = &t->b.lanes;
  const int32_t members[4] = {member, member, member, member};
  const double score = t->score[member], floor = t->floor[member];
  const double scores[2] = {score, score}, floors[2] = {floor, floor};
  int32_t *positions = lanes->position + at;
  for (int32_t k = 0; k < 8; k++) positions[k] = first + k;
  memcpy(lanes->member + at, members, sizeof members);
  memcpy(lanes->member + at + 4, members, sizeof members);
  for (size_t k = 0; k < 8; k += 4) {
    memcpy(lanes->score + at + k, scores, sizeof scores);
    memcpy(lanes->score + at + k + 2, scores, sizeof scores);
    memcpy(lanes->floor + at + k, floors, sizeof floors);
    memcpy(lanes->floor + at + k + 2, floors, sizeof floors);
  }
  entities = entities ? entities + first : positions;
  if (count == 8) memcpy(lanes->entity + at, entities, 8 * sizeof *entities);
  for (size_t i = 0; count < 8 && i < count; i++) lanes->entity[at + i] = entities[i];
}

/* Gives lanes to as many of a member's targets as there is room for, from `first` on. */
static WHIM_NOINLINE size_t add_lanes(whim_block_scorer *t, size_t used, int32_t member,
                                      int32_t first, int32_t held) {
  whim_targets targets = t->targets[member];
  size_t count = (size_t)(targets.count - first), room = WHIM_BLOCK_ROWS - used;
  count = count < room ? count : room;
  for (size_t i = 0; i < count; i += 8) {
    write_lanes(t, used + i, member, first + (int32_t)i, targets.entities,
                count - i < 8 ? count - i : 8);
  }
  if ((uint32_t)(held - first) < count) t->b.lanes.score[used + (size_t)(held - first)] = 0;
  return count;
}

void whim_each_target(whim_block_scorer *t, int32_t index, const uint8_t *members, int member_count,
                      whim_lanes_user *use) {
  whim_block *b = &t->b;
  size_t used = 0;
  whim_choose_list(t, decision_at(t, index));
  for (const uint8_t *at = members; at < members + member_count; at++) {
    int32_t member = *at, held = b->current_target[member] | -(b->current[member] != index);
    whim_targets targets = targets_for(t, member);
    if (WHIM_LIKELY(targets.count <= 8 && used + 8 <= WHIM_BLOCK_ROWS)) {
      write_lanes(t, used, member, 0, targets.entities, (size_t)targets.count);
      b->lanes.score[used + ((uint32_t)held < 8 ? (uint32_t)held : 8)] = 0;
      used += (size_t)targets.count;
      continue;
    }
    for (size_t done = 0, added; done < (size_t)targets.count; done += added, used += added) {
      if (used == WHIM_BLOCK_ROWS) {
        use_lanes(t, index, (int)used, use);
        used = 0;
      }
      added = add_lanes(t, used, member, (int32_t)done, held);
    }
  }
  if (used > 0) use_lanes(t, index, (int)used, use);
}

void whim_one_lane_each(whim_block_scorer *t, const uint8_t *members, int count, bool current) {
  whim_lanes *lanes = &t->b.lanes;
  for (int i = 0; i < count; i++) {
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the caller counted them */
    int32_t member = lanes->member[i] = members[i];
    lanes->position[i] = current ? t->b.current_target[member] : 0;
    lanes->entity[i] = current ? t->held_entity[member] : 0;
    lanes->score[i] = t->score[member];
    lanes->floor[i] = t->floor[member];
  }
  t->ranked = false;
  close_lanes(t, count);
}
