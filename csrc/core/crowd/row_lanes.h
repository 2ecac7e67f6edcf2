/*
 * The block executor: thinks for a few hundred rows together, and gives the bits of the scalar
 * executor. It goes through the decisions of the group that they share. If each has its own, it
 * goes through those of the catalogue, and a member's priority is 0 for one that it lacks.
 *
 * A node that is the same for all of a row's targets is computed once, for every member of the
 * block. Each member has a threshold, as in score.c. Where a decision can still reach it, the
 * member's targets become lanes, and other nodes are computed for just those, which dwindle with
 * each factor.
 *
 * Vector code never finds out why something is not a number. It marks the member as doubtful, and
 * the scalar executor thinks for that row instead.
 */
#ifndef WHIM_ROW_LANES_H
#define WHIM_ROW_LANES_H

#include "row_lanes_kernels.h"
#include "crowd_think.h"

/* The options being scored, all of one decision. A member's lanes are together and in order. */
typedef struct whim_lanes {
  double score[WHIM_BLOCK_ROOM], floor[WHIM_BLOCK_ROOM];
  int count;
  const whim_crowd_column *items; /* of the decision's list */
  int32_t entity_end;             /* above every entity; in a shared list, that is the position */
  int32_t member[WHIM_BLOCK_ROOM], entity[WHIM_BLOCK_ROOM], position[WHIM_BLOCK_ROOM];
} whim_lanes;

/* Arrays of doubles come first in each of these, so that they start on cache lines. */
typedef struct whim_block {
  double unknown[WHIM_BLOCK_ROOM], zeros[WHIM_BLOCK_ROOM];
  whim_lanes lanes;
  const whim_crowd *crowd;
  const whim_group *group;
  int32_t decision;            /* the one in hand, which `elapsed` and `since` are about */
  const whim_program *program; /* of the plan in hand */
  const whim_node *nodes;
  const whim_block_kernels *kernels;
  int count;
  const int32_t *rows;
  bool is_range; /* whether each row is one more than the last */
  whim_unit *units[WHIM_BLOCK_ROOM];
  int32_t current[WHIM_BLOCK_ROOM];
  int32_t current_target[WHIM_BLOCK_ROOM]; /* a position, once that is known */

  const double **values; /* for each node; those for lanes hold only while `stamps` has `stamp` */
  uint32_t *stamps, stamp;
  const double **all_values; /* the same for the whole loadout */
  uint32_t *all_stamps;
  double *low, *high, *top; /* free arrays: members' are taken from below, and lanes' from above */
  const whim_cell *flat;    /* an array that is known to be all nil */
} whim_block;

/* The most rows in a block. */
WHIM_INTERNAL int whim_block_rows(const whim_loadout *loadout);

/* The memory that a block needs, for the catalogue or for any part of it. */
WHIM_INTERNAL size_t whim_block_bytes(const whim_loadout *loadout);

typedef struct whim_members {
  const int32_t *rows;
  int count;
  const whim_group *shared;        /* or NULL */
  const whim_group *const *groups; /* and then one for each */
} whim_members;

WHIM_INTERNAL void whim_block_think(const whim_crowd *crowd, whim_members members, void *memory,
                                    whim_caller *caller);

WHIM_INLINE void whim_block_enter_part(whim_block *b, int32_t index) {
  const whim_part *part = &b->group->loadout->parts[index];
  b->program = b->group->programs[index];
  b->nodes = part->plan->nodes;
  b->values = b->all_values + part->first_node;
  b->stamps = b->all_stamps + part->first_node;
}

/* Takes a decision, and its plan, in hand. */
WHIM_INLINE const whim_decision *whim_block_enter(whim_block *b, int32_t index) {
  b->decision = index;
  whim_block_enter_part(b, b->group->loadout->entries[index].part);
  return b->group->loadout->entries[index].decision;
}

/* A node's value for each lane, or else for each member. What is no number is some NaN. */
WHIM_INTERNAL const double *whim_block_numbers(whim_block *b, int32_t node, bool for_lanes);

/* The same as cells. */
WHIM_INTERNAL const whim_cell *whim_block_cells(whim_block *b, int32_t node, bool for_lanes);

/* To be called whenever the lanes change. */
WHIM_INLINE void whim_block_forget_lanes(whim_block *b) {
  b->stamp++;
  b->high = b->top;
}

#endif
