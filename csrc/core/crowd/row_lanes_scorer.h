/* The scores of a block as they are worked out, and the steps that its files share. */
#ifndef WHIM_ROW_LANES_SCORER_H
#define WHIM_ROW_LANES_SCORER_H

#include "../score/threshold.h"
#include "row_lanes.h"

typedef struct whim_block_scorer {
  whim_block b;
  const whim_loadout *loadout;
  const whim_group *const *groups; /* the members' own, or NULL */
  bool has_marks;
  /* For each member. */
  double threshold_rank[WHIM_BLOCK_ROOM], threshold_floor[WHIM_BLOCK_ROOM];
  double score[WHIM_BLOCK_ROOM], floor[WHIM_BLOCK_ROOM]; /* of the decision in hand */
  whim_option held[WHIM_BLOCK_ROOM];
  int32_t held_entity[WHIM_BLOCK_ROOM], next_alike[WHIM_BLOCK_ROOM];
  bool doubtful[WHIM_BLOCK_ROOM], contested[WHIM_BLOCK_ROOM], committed[WHIM_BLOCK_ROOM];
  bool moved[WHIM_BLOCK_ROOM]; /* whether its target is another entity than it was, or is lost */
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
  bool *is_detailed;   /* whether it has marks or conditions for any member */
  double **priorities; /* a bound on each group's, or NULL if no member holds it */
} whim_block_scorer;

WHIM_INLINE const whim_group *group_of(const whim_block_scorer *t, int32_t member) {
  return t->groups ? t->groups[member] : t->b.group;
}

/* The number of one of the block's decisions in a member's group, or WHIM_NONE. */
WHIM_INLINE int32_t local_of(const whim_block_scorer *t, int32_t member, int32_t index) {
  return t->groups ? t->groups[member]->locals[t->b.group->ids[index]] : index;
}

/* Lanes or members in a row that have one group, and its number for the decision in hand. */
typedef struct whim_run {
  int first, end;
  const whim_group *group;
  int32_t local;
} whim_run;

/* Moves on from a run, which begins as all 0. Returns false after the last. */
WHIM_INLINE bool next_run(const whim_block_scorer *t, bool for_lanes, whim_run *run) {
  const int32_t *members = t->b.lanes.member;
  int count = for_lanes ? t->b.lanes.count : t->b.count, first = run->first = run->end;
  if (first >= count) return false;
  int32_t member = for_lanes ? members[first] : first;
  run->end = t->groups ? first + 1 : count;
  while (for_lanes && run->end < count && members[run->end] == member) run->end++;
  run->group = group_of(t, member);
  run->local = local_of(t, member, t->b.decision);
  return true;
}

WHIM_INLINE const whim_decision *decision_at(const whim_block_scorer *t, int32_t index) {
  return t->loadout->entries[index].decision;
}

/* One of the plan in hand. */
WHIM_INLINE const whim_term *term_at(const whim_block_scorer *t, int32_t term) {
  return &t->b.program->plan->terms[term];
}

/* Of a decision that has times. */
WHIM_INLINE double length_at(const whim_block_scorer *t, int32_t index, int32_t member) {
  return t->b.crowd->ids[t->b.group->ids[index]].lengths[t->b.crowd->unit_of[t->b.rows[member]]];
}

/* No decision can reach such a threshold. */
WHIM_INLINE void doubt(whim_block_scorer *t, int32_t member) {
  t->doubtful[member] = true;
  t->threshold_rank[member] = HUGE_VAL;
}

WHIM_INLINE void raise_threshold_of(whim_block_scorer *t, int32_t member, double rank,
                                    double floor) {
  whim_threshold threshold = {t->threshold_rank[member], t->threshold_floor[member]};
  raise_threshold(&threshold, rank, floor);
  t->threshold_rank[member] = threshold.rank;
  t->threshold_floor[member] = threshold.floor;
}

WHIM_INLINE bool is_sound_key(whim_cell key) {
  return !whim_is_doubtful(key) && whim_tag_of(key) != WHIM_TAG_NIL;
}

/* None, if there is any doubt about them. */
WHIM_INLINE whim_targets targets_for(whim_block_scorer *t, const whim_cell *lists, int32_t member) {
  whim_targets targets = whim_targets_of(t->b.lanes.items, t->b.rows[member]);
  if (WHIM_UNLIKELY(!whim_has_fields(lists[member]) ||
                    (uint32_t)targets.count > (uint32_t)t->loadout->most_targets)) {
    if (whim_tag_of(lists[member]) > WHIM_TAG_FALSE) doubt(t, member);
    targets.count = 0;
  }
  return targets;
}

typedef void whim_lanes_user(whim_block_scorer *t, int32_t index);

/* Lists the indexes of the scores that are in the running. */
WHIM_INTERNAL int whim_list_running(const whim_block *b, const double *floors, const double *scores,
                                    int count, int32_t *out);

/* Drops the lanes that are out of the running, and those in doubt. Returns whether any is left. */
WHIM_INTERNAL bool whim_thin_lanes(whim_block_scorer *t);

WHIM_INTERNAL bool whim_filter_lanes(whim_block_scorer *t, const whim_decision *decision,
                                     whim_section section);

/* Applies the gates that other packages put on the decision in hand, to lanes or to members. */
WHIM_INTERNAL void whim_pass_gates(whim_block_scorer *t, double *scores, bool for_lanes);

/* Thinning pays only before a factor that has to be computed for each lane. */
WHIM_INTERNAL bool whim_multiply_lanes(whim_block_scorer *t, const whim_decision *decision,
                                       whim_section first);

WHIM_INTERNAL const whim_cell *whim_keys_of_lanes(whim_block_scorer *t,
                                                  const whim_decision *decision);

/* Works out each lane's rank and floor, and its score before the factors. */
WHIM_INTERNAL void whim_open_lanes(whim_block_scorer *t, int32_t index, bool held);

/* Readies the lanes for a decision's list. Returns what each member has for a list, or NULL. */
WHIM_INTERNAL const whim_cell *whim_choose_list(whim_block_scorer *t,
                                                const whim_decision *decision);

/* Gives every target of some members a lane, with the member's `score` and `floor`. The current
 * target gets a score of 0. */
WHIM_INTERNAL void whim_each_target(whim_block_scorer *t, int32_t index, const int32_t *members,
                                    int member_count, whim_lanes_user *use);

/* Gives some members one lane each, for the current target or for none. */
WHIM_INTERNAL void whim_one_lane_each(whim_block_scorer *t, const int32_t *members, int count,
                                      bool current);

/* Scores the current option of the members that are on one decision. */
WHIM_INTERNAL void whim_score_held(whim_block_scorer *t, int32_t index);

#endif
