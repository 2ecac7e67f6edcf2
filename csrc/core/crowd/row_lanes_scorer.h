/* The scores of a block as they are worked out, and the steps that its files share. */
#ifndef WHIM_ROW_LANES_SCORER_H
#define WHIM_ROW_LANES_SCORER_H

#include "../score/threshold.h"
#include "row_lanes.h"

/* An option that a member could choose. */
typedef struct whim_offer {
  whim_option option;
  whim_aim aim;
  int32_t index; /* of its decision */
  int32_t member;
  int32_t earlier; /* the member's offer before it */
} whim_offer;

typedef struct whim_block_scorer {
  double threshold_rank[WHIM_BLOCK_ROOM], threshold_floor[WHIM_BLOCK_ROOM]; /* for each member */
  double score[WHIM_BLOCK_ROOM], floor[WHIM_BLOCK_ROOM]; /* the same, of the decision in hand */
  double rank[WHIM_BLOCK_ROOM];                          /* for each lane, while `ranked` */
  whim_block b;
  const whim_loadout *loadout;
  const whim_group *const *groups; /* the members' own, or NULL */
  bool has_marks, has_conditions, ranked;
  /* For each member. */
  whim_scores scores[WHIM_BLOCK_ROWS];   /* in which the lead's `decision` is an offer */
  whim_targets targets[WHIM_BLOCK_ROWS]; /* in `listed`, with a count below 0 for a doubt */
  const whim_cell *listed;               /* what each member has for that list, or NULL */
  int32_t held_entity[WHIM_BLOCK_ROOM], next_alike[WHIM_BLOCK_ROOM];
  bool doubtful[WHIM_BLOCK_ROOM];
  bool moved[WHIM_BLOCK_ROOM]; /* whether its target is another entity than it was, or is lost */
  bool is_unrivalled[WHIM_BLOCK_ROOM]; /* whether its current option is its only offer */
  int32_t latest[WHIM_BLOCK_ROOM];
  whim_offer *offers;               /* of all members; the first stands for none */
  int32_t offer_count, first_offer; /* of the decision in hand */
  /* For each decision. */
  whim_option *options;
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

/* Returns the offer, whose aim is still to be written; or NULL, if the member has had as good a
 * one from that decision just before. So it has one from each, beside its current option. */
WHIM_INLINE whim_offer *make_offer(whim_block_scorer *t, int32_t member, int32_t index,
                                   whim_option option) {
  int32_t at = t->latest[member];
  if (WHIM_LIKELY(at < t->first_offer)) {
    t->offers[t->offer_count].earlier = at;
    at = t->latest[member] = t->offer_count++;
  } else if (!whim_is_better(&option, &t->offers[at].option)) {
    return NULL;
  }
  whim_offer *offer = &t->offers[at];
  offer->option = option;
  offer->index = index;
  offer->member = member;
  whim_vie(&t->scores[member].lead, at, &option);
  t->is_unrivalled[member] = false;
  return offer;
}

WHIM_INLINE bool is_sound_key(whim_cell key) {
  return !whim_is_doubtful(key) && whim_tag_of(key) != WHIM_TAG_NIL;
}

/* Those in the list that was last chosen; none, if there is any doubt about them. */
WHIM_INLINE whim_targets targets_for(whim_block_scorer *t, int32_t member) {
  whim_targets targets = t->targets[member];
  if (WHIM_UNLIKELY(targets.count < 0)) {
    doubt(t, member);
    targets.count = 0;
  }
  return targets;
}

typedef void whim_lanes_user(whim_block_scorer *t, int32_t index);

/* Lists the lanes that are in the running, and returns how many. */
WHIM_INTERNAL int whim_list_lanes(whim_block_scorer *t, uint8_t *running);

/* Drops the lanes that are out of the running, and those in doubt. Returns whether any is left. */
WHIM_INTERNAL bool whim_thin_lanes(whim_block_scorer *t);

WHIM_INTERNAL bool whim_filter_lanes(whim_block_scorer *t, const whim_decision *decision,
                                     whim_section section);

/* Applies the gates that other packages put on the decision in hand, to lanes or to members. */
WHIM_INTERNAL void whim_pass_gates(whim_block_scorer *t, double *scores, bool for_lanes);

/* Thinning pays only before a factor that has to be computed for each lane, so none comes last. */
WHIM_INTERNAL bool whim_multiply_lanes(whim_block_scorer *t, const whim_decision *decision,
                                       whim_section first);

WHIM_INTERNAL const whim_cell *whim_keys_of_lanes(whim_block_scorer *t,
                                                  const whim_decision *decision);

/* Works out each lane's rank and floor, and its score before the factors. */
WHIM_INTERNAL void whim_open_lanes(whim_block_scorer *t, int32_t index, bool held);

/* Readies the lanes for a decision's list. */
WHIM_INTERNAL void whim_choose_list(whim_block_scorer *t, const whim_decision *decision);

/* Gives every target of some members a lane, with the member's `score` and `floor`. The current
 * target gets a score of 0. */
WHIM_INTERNAL void whim_each_target(whim_block_scorer *t, int32_t index, const uint8_t *members,
                                    int member_count, whim_lanes_user *use);

/* Gives some members one lane each, for the current target or for none. */
WHIM_INTERNAL void whim_one_lane_each(whim_block_scorer *t, const uint8_t *members, int count,
                                      bool current);

/* Scores the current option of the members that are on one decision. */
WHIM_INTERNAL void whim_score_held(whim_block_scorer *t, int32_t index);

/* Makes and notes each member's choice, once all have been scored. */
WHIM_INTERNAL void whim_decide_block(whim_block_scorer *t, whim_caller *caller);

#endif
