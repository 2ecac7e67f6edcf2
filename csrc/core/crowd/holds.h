/*
 * Holds: a unit's grants, added priorities and retries, as flat data that can be copied.
 *
 * A unit follows the crowd's common list until it is told something alone. It then has a list of
 * its own, until that is again the same as the common one. A list is sorted by kind, and a
 * package's grants are together. Otherwise holds are in the order that they came in.
 *
 * All lists lie in one array of words. Each is a label, its holds and a 0; what is between lists
 * is 0 too. A hold takes only the words that it needs, which for a plain grant is one.
 *
 * The rules are a brain's: see grants.lua and priorities.lua in lua/whim/agent.
 */
#ifndef WHIM_HOLDS_H
#define WHIM_HOLDS_H

#include "crowd.h"

/* lua/whim/support/holds.lua numbers them the same way. */
typedef enum whim_hold_kind {
  WHIM_GRANT = 1, /* of a package, from a source */
  WHIM_CLOCK,     /* of the timed priorities that a package declares */
  WHIM_RETRY,     /* of a decision, on a key */
  WHIM_PENALTY,   /* a decision sits out until this is taken back */
  WHIM_PRIORITY   /* with its multiplier */
} whim_hold_kind;

typedef struct whim_hold {
  whim_hold_kind kind;
  int32_t what; /* a decision's id, or else a modifier */
  whim_cell value;
  double since;    /* NaN until a think starts its clock */
  double duration; /* infinity for ever */
  double serial;   /* the key of a priority that has no name */
} whim_hold;

enum {
  WHIM_COMMON = -1, /* in place of a unit */
  WHIM_KIND_MASK = 7,
  WHIM_HAS_VALUE = 8,
  WHIM_HAS_CLOCK = 16,
  WHIM_WHAT_SHIFT = 5,
  WHIM_MOST_HOLD_WORDS = 9,
  WHIM_LIST_WORDS = 2 /* beside its holds */
};

WHIM_INLINE whim_hold whim_new_hold(whim_hold_kind kind, int32_t what) {
  whim_hold hold = {kind, what, whim_tagged(WHIM_TAG_NIL), NAN, HUGE_VAL, 0};
  return hold;
}

WHIM_INLINE const uint32_t *whim_holds_of(const whim_crowd *crowd, int32_t unit) {
  int32_t own = unit == WHIM_COMMON ? 0 : crowd->units[unit].holds;
  return crowd->holds.words + (own ? own : crowd->holds.common);
}

WHIM_INLINE bool whim_has_own_lists(const whim_holds *holds) {
  return holds->live > holds->common_words + WHIM_LIST_WORDS;
}

WHIM_INLINE double whim_take_double(const uint32_t **at) {
  double number;
  memcpy(&number, *at, sizeof number);
  *at += 2;
  return number;
}

/* Reads the hold at `*at` and moves on; or returns false at the end of the list. */
WHIM_INLINE bool whim_next_hold(const uint32_t **at, whim_hold *hold) {
  uint32_t head = **at;
  if (!head) return false;
  ++*at;
  *hold =
      whim_new_hold((whim_hold_kind)(head & WHIM_KIND_MASK), (int32_t)(head >> WHIM_WHAT_SHIFT));
  if (head & WHIM_HAS_VALUE) hold->value = whim_take_double(at);
  if (head & WHIM_HAS_CLOCK) {
    hold->since = whim_take_double(at);
    hold->duration = whim_take_double(at);
  }
  if (hold->kind == WHIM_PRIORITY) hold->serial = whim_take_double(at);
  return true;
}

/* The first list that begins at or after a word, or NULL. */
WHIM_INLINE const uint32_t *whim_next_list(const whim_holds *holds, const uint32_t *at) {
  const uint32_t *end = holds->words + holds->used;
  while (end - at >= 4 && !(at[0] | at[1] | at[2] | at[3])) at += 4;
  while (at < end && !*at) at++;
  return at < end ? at + 1 : NULL;
}

/* Moves on through every list, for a `*at` that began as the first word. */
WHIM_INLINE bool whim_next_of_all(const whim_holds *holds, const uint32_t **at, whim_hold *hold) {
  while (*at && !whim_next_hold(at, hold)) *at = whim_next_list(holds, *at);
  return *at != NULL;
}

WHIM_INLINE bool whim_has_modifier(const whim_hold *hold) {
  return hold->kind != WHIM_RETRY && hold->kind != WHIM_PENALTY;
}

WHIM_INLINE bool whim_has_run_out(const whim_hold *hold, double now) {
  return whim_has_passed(hold->since, hold->duration, now);
}

WHIM_INTERNAL bool whim_holds_package(const whim_crowd *crowd, int32_t unit, int32_t package);

/* Whether a unit's current decision is of a package that it does not hold. */
WHIM_INLINE bool whim_has_lost_package(const whim_crowd *crowd, int32_t unit) {
  int32_t id = crowd->units[unit].state.current;
  return id != WHIM_NONE && !whim_holds_package(crowd, unit, crowd->ids[id].package);
}

/*
 * Changes allocate nothing. So first add up how far each may grow the lists, and unless there is
 * room for that, move `words` to an array of whim_room_for_holds.
 */
WHIM_INTERNAL int64_t whim_holds_growth(const whim_crowd *crowd, int32_t unit,
                                        const whim_hold *given /* or NULL */);

/* What `room` should be made, or 0 if it will do. */
WHIM_INTERNAL int64_t whim_room_for_holds(const whim_holds *holds, int64_t growth);

/* Adds a hold, in place of one that it repeats. Returns the serial of the one that is in force. */
WHIM_INTERNAL double whim_give(whim_crowd *crowd, int32_t unit, const whim_hold *hold);

/* That of the priority which a new one would repeat or replace, and so keep; or 0. */
WHIM_INTERNAL double whim_earlier_serial(const whim_crowd *crowd, int32_t unit,
                                         const whim_hold *priority);

/* Gives a grant with no source or end, if there is room. Returns whether there was. */
WHIM_INTERNAL bool whim_try_grant(whim_crowd *crowd, int32_t unit, int32_t package);

/* Takes back the holds that are like one, and returns whether there were any. A grant with no
 * source is like all of its package's, and a penalty like any. A priority is like its rivals, or
 * the one of them that has its serial; with no multiplier, the serial is enough. */
WHIM_INTERNAL bool whim_take_back(whim_crowd *crowd, int32_t unit, const whim_hold *like);

/* Replaces a list with holds that are in order. Each may grow it by WHIM_MOST_HOLD_WORDS. */
WHIM_INTERNAL void whim_set_holds(whim_crowd *crowd, int32_t unit, const whim_hold *holds,
                                  int32_t count);

/* Has a unit follow the common list. */
WHIM_INTERNAL void whim_drop_holds(whim_crowd *crowd, int32_t unit);

/* A package's timed priorities count from each unit's first think. So those that have joined since
 * the last one get clocks of their own. */
WHIM_INTERNAL int64_t whim_welcome_growth(const whim_crowd *crowd);
WHIM_INTERNAL void whim_welcome(whim_crowd *crowd);

/* Drops what has run out, after starting the clocks that wait if a think `begins`. Lists the rows
 * that have lost the package of their current decision, and returns how many. */
WHIM_INTERNAL int32_t whim_expire(whim_crowd *crowd, bool begins, int32_t *rows);

/* Sets `is_used` in each modifier, to whether any hold is of it or of its decisions. */
WHIM_INTERNAL void whim_mark_modifiers(const whim_crowd *crowd);

/* Moves every stored time, so that `to` is what `from` was. */
WHIM_INTERNAL void whim_shift_holds(whim_holds *holds, double from, double to);

/* group.c makes the group that a list stands for, with the catalogue's parts. `*memory` moves on by
 * at most these bytes, which are a multiple of the alignment of a double. */
WHIM_INTERNAL size_t whim_group_bytes(const whim_crowd *crowd, const uint32_t *holds);
WHIM_INTERNAL const whim_group *whim_build_group(const whim_crowd *crowd, const uint32_t *holds,
                                                 char **memory);

#endif
