/* Scores a block's options as score.c does a row's, and has `choose` settle every contest. */
#include "block.h"

#include "bar.h"

enum { MOST_ARRAYS = 1024, MOST_OPTIONS = 32768, FEWEST_ROWS = 8, CACHE_LINE = 64 };

typedef struct tally {
  whim_block b;
  const whim_plan *plan;
  const whim_cohort *cohort;
  /* For each member. */
  double bar_rank[WHIM_BLOCK_ROOM], bar_floor[WHIM_BLOCK_ROOM];
  double score[WHIM_BLOCK_ROOM], floor[WHIM_BLOCK_ROOM]; /* of the decision in hand */
  whim_option held[WHIM_BLOCK_ROOM];
  int32_t held_entity[WHIM_BLOCK_ROOM], next_alike[WHIM_BLOCK_ROOM];
  bool doubtful[WHIM_BLOCK_ROOM], contested[WHIM_BLOCK_ROOM], committed[WHIM_BLOCK_ROOM];
  bool moved[WHIM_BLOCK_ROOM]; /* whether its target is another entity than it was */
  /* The members that the decision in hand has made an offer to. */
  int32_t offered[WHIM_BLOCK_ROOM];
  int offered_count;
  /* For each lane, while `ranked`. */
  double rank[WHIM_BLOCK_ROOM];
  bool ranked;
  /* For each contested member and decision. */
  whim_option *options;
  whim_cell *keys;
  /* For each decision. */
  int32_t *first_holder;
  double *weights;
  whim_row *row;
} tally;

int whim_block_rows(const whim_plan *plan) {
  int rows = MOST_OPTIONS / (plan->decision_count + 1);
  return rows > WHIM_BLOCK_ROWS ? WHIM_BLOCK_ROWS : rows < FEWEST_ROWS ? FEWEST_ROWS : rows;
}

static size_t array_count(const whim_plan *plan) {
  size_t wanted = 4 * (size_t)plan->node_count + (size_t)plan->term_count;
  return wanted < MOST_ARRAYS ? wanted : MOST_ARRAYS;
}

/* Every part starts on a cache line, which costs less than one line each. */
size_t whim_block_bytes(const whim_plan *plan) {
  enum { PARTS = 9 };
  size_t decisions = (size_t)plan->decision_count, rows = (size_t)whim_block_rows(plan);
  return sizeof(tally) + sizeof(whim_row) + (size_t)PARTS * CACHE_LINE +
         array_count(plan) * WHIM_BLOCK_ROOM * sizeof(double) +
         (size_t)plan->node_count * (sizeof(double *) + sizeof(uint32_t)) +
         decisions * (sizeof(int32_t) + sizeof(double) + sizeof(whim_slot) +
                      rows * (sizeof(whim_option) + sizeof(whim_cell)));
}

static void *carve_part(char **memory, size_t bytes) {
  char *part = *memory + (CACHE_LINE - (uintptr_t)*memory % CACHE_LINE) % CACHE_LINE;
  *memory = part + bytes;
  return part;
}

static tally *lay_out(char *memory, const whim_plan *plan, int count) {
  size_t decisions = (size_t)plan->decision_count, nodes = (size_t)plan->node_count;
  size_t doubles_free = array_count(plan) * WHIM_BLOCK_ROOM;
  tally *t = carve_part(&memory, sizeof *t);
  whim_block *b = &t->b;
  b->values = memset(carve_part(&memory, nodes * sizeof(double *)), 0, nodes * sizeof(double *));
  b->stamps = memset(carve_part(&memory, nodes * sizeof(uint32_t)), 0, nodes * sizeof(uint32_t));
  t->first_holder = carve_part(&memory, decisions * sizeof(int32_t));
  t->weights = carve_part(&memory, decisions * sizeof(double));
  t->row = carve_part(&memory, sizeof(whim_row) + decisions * sizeof(whim_slot));
  t->options = carve_part(&memory, (size_t)count * decisions * sizeof(whim_option));
  t->keys = carve_part(&memory, (size_t)count * decisions * sizeof(whim_cell));
  b->low = carve_part(&memory, doubles_free * sizeof(double));
  b->high = b->top = b->low + doubles_free;
  b->stamp = 1;
  b->flat = NULL;
  return t;
}

static tally *start_block(const whim_crowd *crowd, const whim_cohort *cohort, const int32_t *rows,
                          int count, void *memory) {
  const whim_program *program = cohort->program;
  tally *t = lay_out(memory, program->plan, count);
  whim_block *b = &t->b;
  t->plan = program->plan;
  t->cohort = cohort;
  b->crowd = crowd;
  b->program = program;
  b->nodes = t->plan->nodes;
  b->kernels = whim_block_kernels_for(crowd->simd);
  b->rows = rows;
  b->count = count;
  for (int i = 0; i < WHIM_BLOCK_ROOM; i++) {
    b->unknown[i] = whim_tagged(WHIM_TAG_NAN);
    b->zeros[i] = t->bar_floor[i] = 0;
    t->bar_rank[i] = -HUGE_VAL;
  }
  for (int i = 0; i < WHIM_WIDEST_DOUBLES; i++) t->bar_rank[count + i] = HUGE_VAL;
  memset(t->doubtful, 0, sizeof t->doubtful);
  memset(t->contested, 0, sizeof t->contested);
  memset(t->committed, 0, sizeof t->committed);
  memset(t->moved, 0, sizeof t->moved);
  for (int32_t d = 0; d < t->plan->decision_count; d++) t->first_holder[d] = WHIM_NONE;
  for (int i = count - 1; i >= 0; i--) {
    int32_t current = b->current[i] = whim_current_in(crowd, program, rows[i]);
    b->units[i] = whim_unit_at(crowd, rows[i]);
    b->current_target[i] = WHIM_NONE;
    t->held[i].score = 0;
    if (current == WHIM_NONE) continue;
    t->next_alike[i] = t->first_holder[current];
    t->first_holder[current] = i;
  }
  return t;
}

/* No decision can reach such a bar. */
static void doubt(tally *t, int32_t member) {
  t->doubtful[member] = true;
  t->bar_rank[member] = HUGE_VAL;
}

WHIM_INLINE void raise_bar_of(tally *t, int32_t member, double rank, double floor) {
  whim_bar bar = {t->bar_rank[member], t->bar_floor[member]};
  raise_bar(&bar, rank, floor);
  t->bar_rank[member] = bar.rank;
  t->bar_floor[member] = bar.floor;
}

WHIM_INLINE int lowest_one(uint64_t bits) {
#if defined(__GNUC__)
  return __builtin_ctzll(bits);
#else
  int bit = 0;
  while (!(bits >> bit & 1)) bit++;
  return bit;
#endif
}

/* Lists the indexes of the scores that are in the running. */
static int list_running(const whim_block *b, const double *floors, const double *scores, int count,
                        int32_t *out) {
  uint64_t words[WHIM_BLOCK_WORDS];
  int found = 0;
  b->kernels->running(floors, scores, words, count);
  for (int first = 0; first < count; first += 64) {
    for (uint64_t bits = words[first / 64]; bits; bits &= bits - 1) {
      out[found++] = first + lowest_one(bits);
    }
  }
  return found;
}

/* Call it once the lanes have been written. */
static void close_lanes(tally *t, int count) {
  whim_lanes *lanes = &t->b.lanes;
  lanes->count = count;
  for (int i = 0; i < WHIM_WIDEST_DOUBLES; i++) {
    lanes->score[count + i] = 0;
    lanes->floor[count + i] = HUGE_VAL;
  }
  whim_block_forget_lanes(&t->b);
}

/* Drops the lanes that are out of the running, and those in doubt. Returns whether any is left. */
static bool thin_lanes(tally *t) {
  whim_lanes *lanes = &t->b.lanes;
  int32_t running[WHIM_BLOCK_ROWS];
  int count = list_running(&t->b, lanes->floor, lanes->score, lanes->count, running), kept = 0;
  for (int k = 0; k < count; k++) {
    int32_t i = running[k];
    if (WHIM_UNLIKELY(isnan(lanes->score[i]))) {
      doubt(t, lanes->member[i]);
      continue;
    }
    lanes->member[kept] = lanes->member[i];
    lanes->entity[kept] = lanes->entity[i];
    lanes->position[kept] = lanes->position[i];
    lanes->score[kept] = lanes->score[i];
    lanes->floor[kept] = lanes->floor[i];
    if (t->ranked) t->rank[kept] = t->rank[i];
    kept++;
  }
  if (kept < lanes->count) close_lanes(t, kept);
  return kept > 0;
}

static bool filter_lanes(tally *t, const whim_decision *decision, whim_section section) {
  whim_lanes *lanes = &t->b.lanes;
  for (int32_t i = decision->first[section]; i < decision->first[section + 1]; i++) {
    const whim_cell *conditions = whim_block_cells(&t->b, t->plan->terms[i].node, true);
    t->b.kernels->admit(conditions, lanes->floor, lanes->score, lanes->count);
    if (!thin_lanes(t)) return false;
  }
  return true;
}

/* Thinning pays only before a factor that has to be computed for each lane. */
static bool multiply_lanes(tally *t, const whim_decision *decision, whim_section first) {
  whim_lanes *lanes = &t->b.lanes;
  int32_t end = decision->first[WHIM_SECTIONS];
  for (int32_t i = decision->first[first]; i < end; i++) {
    int32_t node = t->plan->terms[i].node;
    if (i > decision->first[WHIM_VARYING] && t->b.nodes[node].list && !thin_lanes(t)) return false;
    const double *ys = whim_block_numbers(&t->b, node, true);
    if (!t->b.kernels->multiply(ys, decision->makeup, lanes->floor, lanes->score, lanes->count)) {
      return false;
    }
  }
  return thin_lanes(t);
}

static const whim_cell *keys_of_lanes(tally *t, const whim_decision *decision) {
  bool has_id = whim_has_terms(decision, WHIM_ID);
  int32_t node = has_id ? t->plan->terms[decision->first[WHIM_ID]].node : decision->list;
  return whim_block_cells(&t->b, node, true);
}

WHIM_INLINE bool is_sound_key(whim_cell key) {
  return !whim_is_doubtful(key) && whim_tag_of(key) != WHIM_TAG_NIL;
}

/* As priority_of in score.c, with NaN for a doubt. */
static void prioritize_lanes(tally *t, int32_t index, double *priorities) {
  const whim_decision *decision = &t->plan->decisions[index];
  const whim_standing *standing = &t->cohort->standings[index];
  int count = t->b.lanes.count;
  for (int i = 0; i < count; i++) priorities[i] = standing->priority;
  if (whim_has_terms(decision, WHIM_ID) || (decision->list && standing->highest_mark > 0)) {
    const whim_cell *keys = keys_of_lanes(t, decision);
    for (int i = 0; i < count; i++) priorities[i] = is_sound_key(keys[i]) ? priorities[i] : NAN;
    for (int32_t m = standing->first_mark; m < standing->end_mark; m++) {
      whim_mark mark = t->cohort->marks[m];
      for (int i = 0; i < count; i++) {
        if (whim_same_cell(keys[i], mark.key)) priorities[i] *= mark.priority;
      }
    }
  }
  if (!whim_has_terms(decision, WHIM_RULES)) return;
  double rules[WHIM_BLOCK_ROWS];
  for (int i = 0; i < count; i++) rules[i] = 1;
  for (int32_t r = decision->first[WHIM_RULES]; r < decision->first[WHIM_RULES + 1]; r++) {
    const whim_cell *conditions = whim_block_cells(&t->b, t->plan->terms[r].node, true);
    const double amounts[3] = {1, t->plan->terms[r].amount, NAN};
    for (int i = 0; i < count; i++) {
      int outcome = (whim_tag_of(conditions[i]) > WHIM_TAG_FALSE) + whim_is_doubtful(conditions[i]);
      rules[i] *= amounts[outcome];
    }
  }
  for (int i = 0; i < count; i++) priorities[i] *= rules[i];
}

/* Works out each lane's rank and floor, and its score before the factors. */
static void open_lanes(tally *t, int32_t index, bool held) {
  const whim_decision *decision = &t->plan->decisions[index];
  const whim_crowd *crowd = t->b.crowd;
  whim_lanes *lanes = &t->b.lanes;
  int count = lanes->count;
  double priorities[WHIM_BLOCK_ROWS], *bases = lanes->score;
  prioritize_lanes(t, index, priorities);
  bool moving = held && (decision->momentum < 0 ? crowd->momentum : decision->momentum) != 0;
  for (int i = 0; i < count; i++) {
    double elapsed = moving ? crowd->now - t->b.units[lanes->member[i]]->started : 0;
    bases[i] = decision->weight + (moving ? momentum_after(decision, crowd->momentum, elapsed) : 0);
    t->rank[i] = decision->rank;
  }
  for (int32_t k = decision->first[WHIM_RANKS]; k < decision->first[WHIM_ADDS + 1]; k++) {
    const double *ys = whim_block_numbers(&t->b, t->plan->terms[k].node, true);
    double amount = t->plan->terms[k].amount;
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
  for (int i = 0; i < count; i++) lanes->score[i] = opening(bases[i], priorities[i]);
  t->ranked = true;
  for (int i = 0; i < count && !held && whim_has_terms(decision, WHIM_RANKS); i++) {
    whim_bar bar = {t->bar_rank[lanes->member[i]], t->bar_floor[lanes->member[i]]};
    lanes->floor[i] = floor_at(bar, t->rank[i], decision->min_score);
  }
}

/* Readies the lanes for a decision's list. Returns what each member has for a list, or NULL. */
static const whim_cell *choose_list(tally *t, const whim_decision *decision) {
  whim_block *b = &t->b;
  t->ranked = false;
  b->lanes.items = &b->crowd->columns[b->program->columns[decision->list]];
  b->lanes.entity_end = b->crowd->entity_count;
  if (b->lanes.items->domain == WHIM_EACH_ITEM) {
    b->lanes.entity_end = whim_targets_of(b->lanes.items, 0).count;
  }
  if (!decision->list) return NULL;
  return whim_block_cells(b, b->nodes[decision->list].operands[0], false);
}

/* None, if there is any doubt about them. */
WHIM_INLINE whim_targets targets_for(tally *t, const whim_cell *lists, int32_t member) {
  whim_targets targets = whim_targets_of(t->b.lanes.items, t->b.rows[member]);
  if (WHIM_UNLIKELY(!whim_has_fields(lists[member]) ||
                    (uint32_t)targets.count > WHIM_MAX_TARGETS)) {
    if (whim_tag_of(lists[member]) > WHIM_TAG_FALSE) doubt(t, member);
    targets.count = 0;
  }
  return targets;
}

typedef void lanes_user(tally *t, int32_t index);

/* Checks the entities of the lanes that have been written, and hands them over. */
static void use_lanes(tally *t, int32_t index, int count, lanes_user *use) {
  whim_lanes *lanes = &t->b.lanes;
  uint32_t end = (uint32_t)lanes->entity_end, strays = 0;
  for (int i = 0; i < WHIM_WIDEST_DOUBLES; i++) lanes->entity[count + i] = 0;
  for (int i = 0; i < count; i += WHIM_WIDEST_DOUBLES) {
    for (int k = 0; k < WHIM_WIDEST_DOUBLES; k++) strays |= (uint32_t)lanes->entity[i + k] >= end;
  }
  t->ranked = false;
  close_lanes(t, count);
  if (WHIM_UNLIKELY(strays)) {
    for (int i = 0; i < count; i++) {
      if ((uint32_t)lanes->entity[i] >= end) lanes->score[i] = NAN;
    }
    if (!thin_lanes(t)) return;
  }
  use(t, index);
}

/* Writes whole groups of lanes, past those that are wanted. */
WHIM_INLINE void write_lanes(tally *t, int at, int32_t member, int32_t first, int count) {
  whim_lanes *lanes = &t->b.lanes;
  double score = t->score[member], floor = t->floor[member];
  for (int i = 0; i < count; i += WHIM_WIDEST_DOUBLES) {
    for (int k = 0; k < WHIM_WIDEST_DOUBLES; k++) {
      lanes->member[at + i + k] = member;
      lanes->position[at + i + k] = first + i + k;
    }
    for (int k = 0; k < WHIM_WIDEST_DOUBLES; k++) {
      lanes->score[at + i + k] = score;
      lanes->floor[at + i + k] = floor;
    }
  }
}

WHIM_INLINE void copy_entities(int32_t *to, const int32_t *from, int count) {
  int i = 0;
  for (; i + 4 <= count; i += 4) memcpy(to + i, from + i, 4 * sizeof *to);
  for (; i < count; i++) to[i] = from[i];
}

/* Gives every target of some members a lane, with the member's `score` and `floor`. The current
 * target gets a score of 0. */
static void each_target(tally *t, int32_t index, const int32_t *members, int member_count,
                        lanes_user *use) {
  whim_block *b = &t->b;
  whim_lanes *lanes = &b->lanes;
  const whim_cell *lists = choose_list(t, &t->plan->decisions[index]);
  int used = 0;
  for (int m = 0; m < member_count; m++) {
    int32_t member = members[m];
    whim_targets targets = targets_for(t, lists, member);
    uint32_t held = (uint32_t)(b->current[member] == index ? b->current_target[member] : WHIM_NONE);
    for (int32_t first = 0; first < targets.count; first += WHIM_BLOCK_ROWS) {
      int count = targets.count - first < WHIM_BLOCK_ROWS ? targets.count - first : WHIM_BLOCK_ROWS;
      if (used + count > WHIM_BLOCK_ROWS) {
        use_lanes(t, index, used, use);
        used = 0;
      }
      write_lanes(t, used, member, first, count);
      copy_entities(lanes->entity + used,
                    targets.entities ? targets.entities + first : lanes->position + used, count);
      uint32_t skipped = held - (uint32_t)first;
      lanes->score[skipped < (uint32_t)count ? used + (int)skipped : WHIM_BLOCK_ROOM - 1] = 0;
      used += count;
    }
  }
  if (used > 0) use_lanes(t, index, used, use);
}

/* Gives some members one lane each, for the current target or for none. */
static void one_lane_each(tally *t, const int32_t *members, int count, bool current) {
  whim_lanes *lanes = &t->b.lanes;
  for (int i = 0; i < count; i++) {
    int32_t member = lanes->member[i] = members[i];
    lanes->position[i] = current ? t->b.current_target[member] : 0;
    lanes->entity[i] = current ? t->held_entity[member] : 0;
    lanes->score[i] = t->score[member];
    lanes->floor[i] = t->floor[member];
  }
  t->ranked = false;
  close_lanes(t, count);
}

/* A member's current target is the first whose key matches. */
static void match_keys(tally *t, int32_t index) {
  whim_block *b = &t->b;
  const whim_cell *keys = keys_of_lanes(t, &t->plan->decisions[index]);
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
static void find_held_targets(tally *t, int32_t index, const int32_t *members, int count) {
  const whim_decision *decision = &t->plan->decisions[index];
  whim_block *b = &t->b;
  const whim_cell *lists = choose_list(t, decision), *entities = whim_entities(b->crowd);
  bool is_own_key = !whim_has_terms(decision, WHIM_ID);
  bool by_entity = is_own_key && b->lanes.items->domain != WHIM_EACH_ITEM;
  uint32_t end = (uint32_t)b->crowd->entity_count;
  int32_t unsure[WHIM_BLOCK_ROWS];
  int unsure_count = 0;
  for (int m = 0; m < count; m++) {
    int32_t member = members[m], entity = b->units[member]->entity, position = WHIM_NONE;
    if (!by_entity || (uint32_t)entity >= end ||
        !whim_same_cell(entities[entity], b->units[member]->key)) {
      unsure[unsure_count++] = member;
      t->moved[member] = b->lanes.items->domain != WHIM_EACH_ITEM || !is_own_key;
      continue;
    }
    whim_targets targets = targets_for(t, lists, member);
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
  if (unsure_count > 0) each_target(t, index, unsure, unsure_count, match_keys);
}

static void hold(tally *t, const whim_decision *decision) {
  const whim_crowd *crowd = t->b.crowd;
  const whim_lanes *lanes = &t->b.lanes;
  double margin = margin_of(&crowd->method);
  for (int i = 0; i < lanes->count; i++) {
    int32_t member = lanes->member[i];
    const whim_unit *unit = t->b.units[member];
    whim_option option = {lanes->score[i], t->rank[i], lanes->position[i]};
    t->held[member] = option;
    if (!whim_has_passed(unit->started, decision->commit, crowd->now)) {
      t->committed[member] = true;
      raise_bar_of(t, member, unit->start_rank, HUGE_VAL);
    }
    if (option.score >= decision->min_score) {
      raise_bar_of(t, member, option.rank, option.score * margin);
    }
  }
}

/* Scores the current option of the members that are on one decision. */
static void score_held(tally *t, int32_t index) {
  const whim_decision *decision = &t->plan->decisions[index];
  whim_block *b = &t->b;
  int32_t members[WHIM_BLOCK_ROWS];
  int count = 0;
  for (int32_t member = t->first_holder[index]; member != WHIM_NONE;) {
    t->score[member] = 1;
    t->floor[member] = DBL_MIN;
    members[count++] = member;
    member = t->next_alike[member];
  }
  if (whim_has_terms(decision, WHIM_GATES) || !decision->list) {
    one_lane_each(t, members, count, false);
    if (!filter_lanes(t, decision, WHIM_GATES)) return;
    count = b->lanes.count;
    memcpy(members, b->lanes.member, (size_t)count * sizeof *members);
  }
  if (decision->list) {
    find_held_targets(t, index, members, count);
    int found = 0;
    for (int i = 0; i < count; i++) {
      members[found] = members[i];
      found += b->current_target[members[i]] != WHIM_NONE;
    }
    if (found == 0) return;
    one_lane_each(t, members, found, true);
  }
  if (!filter_lanes(t, decision, WHIM_FILTERS)) return;
  open_lanes(t, index, true);
  if (multiply_lanes(t, decision, WHIM_SHARED)) hold(t, decision);
}

/* A member's options, which start out as just its current one. */
WHIM_INLINE whim_option *options_of(tally *t, int32_t member) {
  size_t count = (size_t)t->plan->decision_count;
  whim_option *options = t->options + (size_t)member * count;
  if (t->contested[member]) return options;
  t->contested[member] = true;
  memset(options, 0, count * sizeof *options);
  const whim_option *held = &t->held[member];
  int32_t current = t->b.current[member];
  if (held->score > 0 && held->score >= t->plan->decisions[current].min_score) {
    options[current] = *held;
  }
  return options;
}

/* Targets come in order, so a tie stays with the current one, or else the first. */
WHIM_INLINE bool offer_to(tally *t, int32_t member, int32_t index, whim_option option) {
  whim_option *best = options_of(t, member) + index;
  if (best->score > 0 &&
      (option.rank < best->rank || (option.rank == best->rank && option.score <= best->score))) {
    return false;
  }
  *best = option;
  if (t->offered_count == 0 || t->offered[t->offered_count - 1] != member) {
    t->offered[t->offered_count++] = member;
  }
  return true;
}

/* A lane of an exact decision starts with its member's score, which holds the shared factors. */
WHIM_INLINE bool is_exact(const tally *t, int32_t index) {
  return t->cohort->standings[index].highest_mark == 0 && is_plain(&t->plan->decisions[index]);
}

/* Lists the first of each member's best lanes, with no branch to mispredict. Ranks may differ from
 * lane to lane, and then all are listed. */
static int list_leaders(const tally *t, int32_t *leaders) {
  const whim_lanes *lanes = &t->b.lanes;
  int32_t last = -1, member = WHIM_NONE, leader = 0;
  uint64_t best = 0;
  for (int32_t i = 0; i < lanes->count; i++) {
    uint64_t score = whim_bits_of(lanes->score[i]); /* above 0, so in the order of its bits */
    bool fresh = (lanes->member[i] != member) | t->ranked;
    uint64_t leads = 0 - (uint64_t)(fresh | (score > best));
    last += fresh;
    member = lanes->member[i];
    best ^= (best ^ score) & leads;
    leader ^= (leader ^ i) & -(int32_t)(leads & 1);
    leaders[last] = leader;
  }
  return last + 1;
}

static void score_rivals(tally *t, int32_t index) {
  const whim_decision *decision = &t->plan->decisions[index];
  whim_lanes *lanes = &t->b.lanes;
  bool exact = is_exact(t, index);
  if (!filter_lanes(t, decision, WHIM_FILTERS)) return;
  if (!exact) {
    if (!thin_lanes(t)) return;
    open_lanes(t, index, false);
  }
  if (!multiply_lanes(t, decision, exact ? WHIM_VARYING : WHIM_SHARED)) return;
  const whim_cell *keys = whim_has_terms(decision, WHIM_ID) ? keys_of_lanes(t, decision) : NULL;
  int32_t leaders[WHIM_BLOCK_ROWS];
  int count = list_leaders(t, leaders);
  for (int k = 0; k < count; k++) {
    int32_t i = leaders[k];
    whim_option option = {lanes->score[i], exact ? decision->rank : t->rank[i], lanes->position[i]};
    if (offer_to(t, lanes->member[i], index, option) && keys) {
      t->keys[(size_t)lanes->member[i] * (size_t)t->plan->decision_count + (size_t)index] = keys[i];
    }
  }
}

/* Bounds each member's score by all that does not vary with a target. */
static bool bound_members(tally *t, int32_t index) {
  const whim_decision *decision = &t->plan->decisions[index];
  const whim_standing *standing = &t->cohort->standings[index];
  const whim_term *terms = t->plan->terms;
  whim_block *b = &t->b;
  double priority = standing->priority * (standing->highest_mark > 0 ? standing->highest_mark : 1);
  double reach = opening(decision->most_base, priority * decision->most_rules);
  bool any =
      b->kernels->open(t->bar_rank, t->bar_floor, decision, reach, t->floor, t->score, b->count);
  if (any && decision->cooldown > 0) {
    const double *ended = b->crowd->ended[b->program->ids[index]];
    for (int i = 0; i < b->count; i++) {
      double since = ended[b->crowd->seats[b->rows[i]]];
      t->score[i] = whim_has_passed(since, decision->cooldown, b->crowd->now) ? reach : 0;
    }
  }
  for (int32_t i = decision->first[WHIM_GATES]; any && i < decision->first[WHIM_GATES + 1]; i++) {
    any =
        b->kernels->admit(whim_block_cells(b, terms[i].node, false), t->floor, t->score, b->count);
  }
  for (int32_t i = decision->first[WHIM_SHARED]; any && i < decision->first[WHIM_SHARED + 1]; i++) {
    const double *ys = whim_block_numbers(b, terms[i].node, false);
    any = b->kernels->multiply(ys, decision->makeup, t->floor, t->score, b->count);
  }
  return any;
}

/* For a decision whose bound is its score. */
static void offer_bounds(tally *t, int32_t index, const int32_t *members, int count) {
  for (int i = 0; i < count; i++) {
    whim_option option = {t->score[members[i]], t->plan->decisions[index].rank, 0};
    if (WHIM_UNLIKELY(isnan(option.score))) {
      doubt(t, members[i]);
    } else {
      offer_to(t, members[i], index, option);
    }
  }
}

static void score_challengers(tally *t, int32_t index) {
  const whim_decision *decision = &t->plan->decisions[index];
  whim_block *b = &t->b;
  if (!bound_members(t, index)) return;
  int32_t members[WHIM_BLOCK_ROWS];
  int count = list_running(b, t->floor, t->score, b->count, members);
  t->offered_count = 0;
  if (decision->list) {
    each_target(t, index, members, count, score_rivals);
  } else {
    int rivals = 0;
    for (int i = 0; i < count; i++) {
      members[rivals] = members[i];
      rivals += b->current[members[i]] != index;
    }
    if (is_exact(t, index) && decision->first[WHIM_VARYING] == decision->first[WHIM_SECTIONS] &&
        !whim_has_terms(decision, WHIM_FILTERS)) {
      offer_bounds(t, index, members, rivals);
    } else if (rivals > 0) {
      one_lane_each(t, members, rivals, false);
      score_rivals(t, index);
    }
  }
  bool first_wins = takes_first(&b->crowd->method);
  double margin = margin_of(&b->crowd->method);
  for (int i = 0; i < t->offered_count; i++) {
    const whim_option *option = options_of(t, t->offered[i]) + index;
    raise_bar_of(t, t->offered[i], option->rank, first_wins ? HUGE_VAL : option->score * margin);
  }
}

static whim_aim aim_of_choice(const tally *t, int32_t member, const whim_choice *choice) {
  const whim_block *b = &t->b;
  if (choice->decision == WHIM_NONE) return whim_no_aim();
  const whim_decision *decision = &t->plan->decisions[choice->decision];
  if (!decision->list) return whim_no_aim();
  const whim_crowd_column *items = &b->crowd->columns[b->program->columns[decision->list]];
  whim_aim aim =
      whim_aim_at(b->crowd, items, whim_targets_of(items, b->rows[member]), choice->option.target);
  if (choice->changed && whim_has_terms(decision, WHIM_ID)) {
    aim.key = t->keys[(size_t)member * (size_t)t->plan->decision_count + (size_t)choice->decision];
  }
  return aim;
}

static WHIM_NOINLINE void decide_contest(tally *t, int32_t member) {
  const whim_block *b = &t->b;
  whim_unit *unit = b->units[member];
  whim_ballot ballot = {options_of(t, member), t->held[member], t->committed[member]};
  if (!(ballot.held.score > 0)) memset(&ballot.held, 0, sizeof ballot.held);
  whim_unit_to_row(b->crowd, unit, b->current[member], t->row);
  whim_choice choice = whim_crowd_choose(t->plan, t->row, &ballot, &unit->rng, t->weights);
  whim_crowd_adopt(b->crowd, b->crowd->seats[b->rows[member]], b->program, t->row, &choice,
                   aim_of_choice(t, member, &choice));
}

/* Every method keeps an option that has no rival, and that leaves nothing to note but its score. */
WHIM_INLINE bool stays(const tally *t, int32_t member) {
  double score = t->held[member].score;
  if (t->contested[member] || !(score > 0)) return false;
  const whim_decision *decision = &t->plan->decisions[t->b.current[member]];
  return (score >= decision->min_score) && !t->moved[member];
}

void whim_block_think(const whim_crowd *crowd, const whim_cohort *cohort, const int32_t *rows,
                      int count, whim_caller *caller) {
  tally *t = start_block(crowd, cohort, rows, count, caller->block_memory);
  for (int32_t index = 0; index < t->plan->decision_count; index++) {
    if (t->first_holder[index] != WHIM_NONE) score_held(t, index);
  }
  for (int32_t index = 0; index < t->plan->decision_count; index++) score_challengers(t, index);
  for (int32_t member = 0; member < count; member++) {
    if (WHIM_UNLIKELY(t->doubtful[member])) {
      whim_crowd_think_alone(crowd, cohort, rows[member], caller);
    } else if (stays(t, member)) {
      t->b.units[member]->score = t->held[member].score;
    } else {
      decide_contest(t, member);
    }
  }
}
