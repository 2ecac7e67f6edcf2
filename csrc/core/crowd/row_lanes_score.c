/* Scores a block's decisions as score.c does a row's, and offers each member the options that it
 * could choose. */
#include "row_lanes_scorer.h"

enum { MOST_ARRAYS = 1024, MOST_OPTIONS = 32768, FEWEST_ROWS = 8, PART_ALIGNMENT = 64 };

int whim_block_rows(const whim_loadout *loadout) {
  int rows = MOST_OPTIONS / (loadout->decision_count + 1);
  return rows > WHIM_BLOCK_ROWS ? WHIM_BLOCK_ROWS : rows < FEWEST_ROWS ? FEWEST_ROWS : rows;
}

static size_t array_count(const whim_loadout *loadout) {
  size_t wanted = 4 * (size_t)loadout->node_count + (size_t)loadout->term_count;
  return wanted < MOST_ARRAYS ? wanted : MOST_ARRAYS;
}

/* Every part starts on a cache line, which costs less than one line each. */
size_t whim_block_bytes(const whim_loadout *loadout) {
  enum { PARTS = 11 };
  size_t decisions = (size_t)loadout->decision_count, options = decisions * WHIM_BLOCK_ROWS;
  if (options > MOST_OPTIONS) options = MOST_OPTIONS + decisions * FEWEST_ROWS;
  size_t bytes = sizeof(whim_block_scorer) + (size_t)PARTS * PART_ALIGNMENT +
                 array_count(loadout) * WHIM_BLOCK_ROOM * sizeof(double) +
                 (size_t)loadout->node_count * (sizeof(double *) + sizeof(uint32_t)) +
                 decisions * (sizeof(int32_t) + sizeof(double) + sizeof(bool) + sizeof(double *) +
                              sizeof(whim_option)) +
                 (options + WHIM_BLOCK_ROOM) * (sizeof(whim_offer) + sizeof(double));
  return bytes / PART_ALIGNMENT * PART_ALIGNMENT + PART_ALIGNMENT;
}

static void *carve_part(char **memory, size_t bytes) {
  char *part = *memory + (PART_ALIGNMENT - (uintptr_t)*memory % PART_ALIGNMENT) % PART_ALIGNMENT;
  *memory = part + bytes;
  return part;
}

/* Notes what a group does to each of its decisions. `spare` has room for the priorities of all. */
WHIM_INLINE void survey(whim_block_scorer *t, int32_t member, double **spare) {
  const whim_group *group = group_of(t, member);
  const whim_loadout *loadout = group->loadout;
  bool is_plain = group->slot_count == 0;
  t->has_marks |= group->mark_count > 0;
  t->has_conditions |= loadout->entries[loadout->decision_count].first_condition > 0;
  for (int32_t local = 0; local < loadout->decision_count; local++) {
    int32_t index = t->groups ? t->b.group->locals[group->ids[local]] : local;
    double priority = loadout->entries[local].priority;
    if (!is_plain) {
      double mark = whim_slot_at(group, local).highest;
      t->is_detailed[index] |= mark > 0 || whim_has_conditions(loadout, local);
      priority = whim_most_priority(loadout, local, mark);
    }
    if (!t->priorities[index]) {
      size_t count = t->groups ? (size_t)t->b.count : 1;
      t->priorities[index] = memset(*spare, 0, count * sizeof **spare);
      *spare += count;
    }
    t->priorities[index][member] = priority;
  }
}

static whim_block_scorer *lay_out(char *memory, const whim_loadout *loadout, int count,
                                  double **spare) {
  size_t decisions = (size_t)loadout->decision_count, nodes = (size_t)loadout->node_count;
  size_t doubles_free = array_count(loadout) * WHIM_BLOCK_ROOM;
  whim_block_scorer *t = carve_part(&memory, sizeof *t);
  whim_block *b = &t->b;
  b->all_values =
      memset(carve_part(&memory, nodes * sizeof(double *)), 0, nodes * sizeof(double *));
  b->all_stamps =
      memset(carve_part(&memory, nodes * sizeof(uint32_t)), 0, nodes * sizeof(uint32_t));
  t->first_holder = carve_part(&memory, decisions * sizeof(int32_t));
  t->weights = carve_part(&memory, decisions * sizeof(double));
  t->is_detailed = memset(carve_part(&memory, decisions), 0, decisions);
  t->priorities =
      memset(carve_part(&memory, decisions * sizeof(double *)), 0, decisions * sizeof(double *));
  *spare = carve_part(&memory, (size_t)count * decisions * sizeof(double));
  t->options = carve_part(&memory, decisions * sizeof(whim_option));
  t->offers = carve_part(&memory, ((size_t)count * (decisions + 1) + 1) * sizeof(whim_offer));
  b->low = carve_part(&memory, doubles_free * sizeof(double));
  b->high = b->top = b->low + doubles_free;
  b->stamp = 1;
  b->flat = NULL;
  return t;
}

static whim_block_scorer *start_block(const whim_crowd *crowd, whim_members members, void *memory) {
  const whim_group *group = members.shared ? members.shared : crowd->catalogue;
  const int32_t *rows = members.rows;
  int count = members.count;
  double *spare;
  whim_block_scorer *t = lay_out(memory, group->loadout, count, &spare);
  whim_block *b = &t->b;
  t->groups = members.shared ? NULL : members.groups;
  t->has_marks = t->has_conditions = false;
  t->listed = NULL;
  b->lanes.items = crowd->columns;
  t->loadout = group->loadout;
  b->crowd = crowd;
  b->group = group;
  b->kernels = whim_block_kernels_for(crowd->simd);
  b->rows = rows;
  bool is_range = true;
  b->count = count;
  for (int i = 0; i < WHIM_BLOCK_ROOM; i++) {
    b->unknown[i] = whim_tagged(WHIM_TAG_NAN);
    b->zeros[i] = t->threshold_floor[i] = 0;
    t->threshold_rank[i] = -HUGE_VAL;
  }
  for (int i = 0; i < WHIM_WIDEST_DOUBLES; i++) t->threshold_rank[count + i] = HUGE_VAL;
  memset(t->doubtful, 0, sizeof t->doubtful);
  memset(t->is_unrivalled, 0, sizeof t->is_unrivalled);
  memset(t->latest, 0, sizeof t->latest);
  whim_offer none = {{0, 0, 0}, whim_no_aim(), WHIM_NONE, 0, 0};
  t->offers[0] = none;
  t->offer_count = t->first_offer = 1;
  memset(t->moved, 0, sizeof t->moved);
  for (int32_t d = 0; d < t->loadout->decision_count; d++) t->first_holder[d] = WHIM_NONE;
  for (int i = 0; i < (t->groups ? count : 1); i++) survey(t, i, &spare);
  for (int i = 0; t->groups && i < count; i++) whim_current_in(crowd, t->groups[i], rows[i]);
  for (int i = count - 1; i >= 0; i--) {
    int32_t current = b->current[i] = whim_current_in(crowd, group, rows[i]);
    b->units[i] = whim_unit_at(crowd, rows[i]);
    is_range &= rows[i] - i == rows[0];
    b->current_target[i] = WHIM_NONE;
    t->scores[i].held.score = 0;
    t->scores[i].committed = false;
    t->scores[i].lead = WHIM_NO_LEADER;
    t->scores[i].lead.decision = 0;
    if (current == WHIM_NONE) continue;
    uint32_t entity = (uint32_t)b->units[i]->entity;
    WHIM_PREFETCH(whim_entities(crowd) + (entity < (uint32_t)crowd->entity_count ? entity : 0));
    t->next_alike[i] = t->first_holder[current];
    t->first_holder[current] = i;
  }
  b->is_range = is_range;
  return t;
}

/* A lane of an exact decision starts with its member's score, which holds the shared factors. */
WHIM_INLINE bool is_exact(const whim_block_scorer *t, int32_t index) {
  return !t->is_detailed[index] && decision_at(t, index)->is_plain;
}

/* Lists the first of each member's best lanes, with no branch to mispredict. Ranks may differ from
 * lane to lane, and then all are listed. */
static int list_leaders(whim_block_scorer *t, uint8_t *leaders) {
  const whim_lanes *lanes = &t->b.lanes;
  uint8_t running[WHIM_BLOCK_ROOM];
  int32_t last = -1, member = WHIM_NONE, leader = 0, count = whim_list_lanes(t, running);
  uint64_t best = 0;
  bool ranked = t->ranked;
  for (int32_t k = 0; k < count; k++) {
    int32_t i = running[k];
    if (WHIM_UNLIKELY(isnan(lanes->score[i]))) {
      doubt(t, lanes->member[i]);
      continue;
    }
    uint64_t score = whim_bits_of(lanes->score[i]); /* above 0, so in the order of its bits */
    bool fresh = (lanes->member[i] != member) | ranked;
    best &= (uint64_t)fresh - 1;
    leader = score > best ? i : leader;
    best = score > best ? score : best;
    last += fresh;
    member = lanes->member[i];
    leaders[last] = (uint8_t)leader;
  }
  return last + 1;
}

static void score_rivals(whim_block_scorer *t, int32_t index) {
  const whim_decision *decision = decision_at(t, index);
  whim_lanes *lanes = &t->b.lanes;
  bool exact = is_exact(t, index);
  if (!whim_filter_lanes(t, decision, WHIM_FILTERS)) return;
  if (whim_has_terms(decision, WHIM_STARTS) && !whim_filter_lanes(t, decision, WHIM_STARTS)) return;
  if (!exact) {
    if (!whim_thin_lanes(t)) return;
    whim_open_lanes(t, index, false);
  }
  if (!whim_multiply_lanes(t, decision, exact ? WHIM_VARYING : WHIM_SHARED)) return;
  bool has_id = whim_has_terms(decision, WHIM_ID);
  if (has_id && !whim_thin_lanes(t)) return;
  const whim_cell *keys = has_id ? whim_keys_of_lanes(t, decision) : NULL;
  uint8_t leaders[WHIM_BLOCK_ROWS];
  int count = list_leaders(t, leaders);
  for (int k = 0; k < count; k++) {
    int32_t i = leaders[k]; /* NOLINT(clang-analyzer-core.uninitialized.Assign): none is skipped */
    whim_option option = {lanes->score[i], exact ? decision->rank : t->rank[i], lanes->position[i]};
    whim_offer *offer = make_offer(t, lanes->member[i], index, option);
    if (!offer) continue;
    whim_targets one = {lanes->items->domain == WHIM_EACH_ITEM ? NULL : lanes->entity, 0, 0};
    offer->aim = decision->list
                     ? whim_aim_at(t->b.crowd, lanes->items, one, one.entities ? i : option.target)
                     : whim_no_aim();
    if (keys) offer->aim.key = keys[i];
  }
}

/* As weighed_reach in score.c. */
static void weigh_members(whim_block_scorer *t, int32_t index, int32_t node) {
  const double *weights = whim_block_numbers(&t->b, node, false);
  for (int i = 0; i < t->b.count; i++) {
    double reach = starting_score(weights[i], t->priorities[index][t->groups ? i : 0]);
    if (suits_key(WHIM_KEY_WEIGHT, weights[i]) && reach < t->score[i]) t->score[i] = reach;
  }
}

static void cool_members(whim_block_scorer *t, int32_t index) {
  const whim_decision *decision = decision_at(t, index);
  const whim_block *b = &t->b;
  const double *ended = b->crowd->ids[b->group->ids[index]].ended;
  bool is_input = decision->inputs[WHIM_KEY_COOLDOWN];
  for (int i = 0; i < b->count; i++) {
    double since = ended[b->crowd->unit_of[b->rows[i]]], now = b->crowd->now;
    bool is_ready = whim_has_passed(since, decision->cooldown, now) ||
                    (is_input && (b->current[i] == index ||
                                  whim_has_passed(since, length_at(t, index, i), now)));
    t->score[i] = is_ready ? t->score[i] : 0;
  }
}

/* Gives each member its floor, and `reach` for a score. Returns whether any is in the running. */
static bool open_members(whim_block_scorer *t, const whim_decision *decision, double reach) {
  int count = t->b.count;
  bool any = t->b.kernels->open(t->threshold_rank, t->threshold_floor, decision, reach, t->floor,
                                t->score, count);
  for (int i = 0; i < WHIM_WIDEST_DOUBLES; i++) {
    t->score[count + i] = 0;
    t->floor[count + i] = HUGE_VAL;
  }
  return any;
}

/* Bounds each member's score by all that does not vary with a target. */
static bool bound_members(whim_block_scorer *t, int32_t index) {
  const whim_decision *decision = decision_at(t, index);
  whim_block *b = &t->b;
  const whim_term *terms = b->program->plan->terms;
  const double *priorities = t->priorities[index];
  double reach = t->groups ? DBL_MAX : starting_score(decision->most_base, priorities[0]);
  bool any = open_members(t, decision, reach);
  for (int i = 0; t->groups && i < b->count; i++) {
    double most = starting_score(decision->most_base, priorities[i]);
    t->score[i] = priorities[i] == 0 ? 0 : most;
  }
  if (any && decision->cooldown > 0) cool_members(t, index);
  if (any && t->is_detailed[index]) whim_pass_gates(t, t->score, false);
  for (int32_t i = decision->first[WHIM_GATES]; any && i < decision->first[WHIM_GATES + 1]; i++) {
    any =
        b->kernels->admit(whim_block_cells(b, terms[i].node, false), t->floor, t->score, b->count);
  }
  int32_t weight = any ? shared_weight(b->program->plan, decision) : 0;
  if (weight) weigh_members(t, index, weight);
  for (int32_t i = decision->first[WHIM_SHARED]; any && i < decision->first[WHIM_SHARED + 1]; i++) {
    const double *ys = whim_block_numbers(b, terms[i].node, false);
    any = b->kernels->multiply(ys, decision->makeup, t->floor, t->score, b->count);
  }
  return any;
}

/* For a decision whose bound is its score. */
static void offer_bounds(whim_block_scorer *t, int32_t index, const uint8_t *members, int count) {
  for (int i = 0; i < count; i++) {
    whim_option option = {t->score[members[i]], decision_at(t, index)->rank, 0};
    if (WHIM_UNLIKELY(isnan(option.score))) {
      doubt(t, members[i]);
    } else {
      whim_offer *offer = make_offer(t, members[i], index, option);
      if (offer) offer->aim = whim_no_aim();
    }
  }
}

/* Scores the decision in hand for some members, which have their bounds in `score`. */
static void score_challengers(whim_block_scorer *t, int32_t index, uint8_t *members, int count) {
  whim_block *b = &t->b;
  const whim_decision *decision = decision_at(t, index);
  t->first_offer = t->offer_count;
  if (decision->list) {
    whim_each_target(t, index, members, count, score_rivals);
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
      whim_one_lane_each(t, members, rivals, false);
      score_rivals(t, index);
    }
  }
  /* A member's own order may have a later decision first. */
  bool first_wins = takes_first(&b->crowd->settings.method) && !t->groups;
  double margin = margin_of(&b->crowd->settings.method);
  for (const whim_offer *each = t->offers + t->first_offer; each < t->offers + t->offer_count;
       each++) {
    raise_threshold_of(t, each->member, each->option.rank,
                       first_wins ? HUGE_VAL : each->option.score * margin);
  }
}

static bool has_challengers(whim_block_scorer *t, int32_t index) {
  whim_block_enter(&t->b, index);
  return t->priorities[index] && bound_members(t, index);
}

/* Searches the targets of the next few decisions, each member's most promising first. That often
 * spares it the rest. Returns the decision after them. */
static int32_t search_best_first(whim_block_scorer *t, int32_t first) {
  enum { MOST = 8 };
  whim_block *b = &t->b;
  double bounds[MOST][WHIM_BLOCK_ROOM], best[WHIM_BLOCK_ROOM];
  size_t bytes = ((size_t)b->count + WHIM_WIDEST_DOUBLES) * sizeof *best;
  int32_t indexes[MOST], count = 0, end = first;
  for (; end < t->loadout->decision_count && count < MOST && decision_at(t, end)->list &&
         decision_at(t, end)->most_rank == decision_at(t, first)->most_rank;
       end++) {
    if (!has_challengers(t, end)) continue;
    if (count == 0) memcpy(best, t->floor, bytes);
    b->kernels->calculate(WHIM_OP_MAX, t->score, best, best, best, b->count);
    memcpy(bounds[count], t->score, bytes);
    indexes[count++] = end;
  }
  for (int pass = 0; pass < 2 * count; pass++) {
    uint8_t members[WHIM_BLOCK_ROOM];
    double *own = bounds[pass % count];
    open_members(t, whim_block_enter(b, indexes[pass % count]), 0);
    int found = b->kernels->running(pass < count ? best : t->floor, own, members, b->count);
    int rivals = 0;
    for (int i = 0; i < found; i++) {
      uint8_t member = members[rivals] = members[i];
      t->score[member] = own[member];
      rivals += !(own[member] < t->floor[member]); /* a NaN in `best` lets every decision by */
      own[member] = 0;
    }
    score_challengers(t, b->decision, members, rivals);
  }
  return end;
}

/* Only the scalar executor reads times: those that are unread, and those that a change begins. */
static void doubt_unread_times(whim_block_scorer *t, int32_t index) {
  const whim_block *b = &t->b;
  const whim_decision *decision = decision_at(t, index);
  const double *ended = b->crowd->ids[b->group->ids[index]].ended;
  for (int32_t member = 0; whim_has_times(decision) && member < b->count; member++) {
    bool has_ended = ended[b->crowd->unit_of[b->rows[member]]] != WHIM_NEVER;
    bool runs = b->current[member] == index ? decision->inputs[WHIM_KEY_COMMIT]
                                            : decision->inputs[WHIM_KEY_COOLDOWN] && has_ended;
    if (runs && isnan(length_at(t, index, member)) && local_of(t, member, index) != WHIM_NONE)
      doubt(t, member);
  }
}

void whim_block_think(const whim_crowd *crowd, whim_members members, void *memory,
                      whim_caller *caller) {
  whim_block_scorer *t = start_block(crowd, members, memory);
  for (int32_t index = 0; index < t->loadout->decision_count; index++) {
    if (WHIM_UNLIKELY(t->loadout->has_times)) doubt_unread_times(t, index);
    if (t->first_holder[index] != WHIM_NONE) whim_score_held(t, index);
  }
  bool may_reorder = !takes_first(&crowd->settings.method);
  for (int32_t index = 0, held = t->offer_count; index < t->loadout->decision_count;) {
    /* Where few have had a better offer, the current options are threshold enough. */
    if (may_reorder && decision_at(t, index)->list && t->offer_count - held > members.count / 4) {
      index = search_best_first(t, index);
    } else if (has_challengers(t, index++)) {
      uint8_t running[WHIM_BLOCK_ROOM];
      int count = t->b.kernels->running(t->floor, t->score, running, members.count);
      score_challengers(t, index - 1, running, count);
    }
  }
  whim_decide_block(t, caller);
}
