/*
 * A row: all that one agent remembers between thinks, with no pointers in it.
 * Times are the game's own.
 */
#ifndef WHIM_ROW_H
#define WHIM_ROW_H

#include "../chance/rng.h"
#include "../chance/select.h"

#include <math.h>

#define WHIM_NEVER (-HUGE_VAL)
#define WHIM_TIME_TOLERANCE 1e-9

enum { WHIM_NONE = -1 };

/* One for each decision of the plan. */
typedef struct whim_slot {
  double ended; /* or WHIM_NEVER */
  double priority;
} whim_slot;

typedef struct whim_row {
  whim_method method;
  double momentum;
  double started;     /* when the current option did */
  double start_rank;  /* its rank then */
  double start_share; /* its share of the best score then */
  int32_t current;    /* a decision, or WHIM_NONE */
  uint32_t seed;      /* of random() */
  uint32_t finishes;  /* moves random() on */
  bool running;       /* whether its action has said so */
  bool tolerant;      /* whether a think goes ahead after a fault */
} whim_row;

/* A row's slots follow it in memory. */
WHIM_INLINE whim_slot *whim_slots(const whim_row *row) {
  return (whim_slot *)(row + 1);
}

WHIM_INLINE bool whim_has_passed(double since, double duration, double now) {
  return now - since >= duration - WHIM_TIME_TOLERANCE;
}

WHIM_INLINE double whim_since(double ended, double now) {
  return ended == WHIM_NEVER ? 1e30 : now - ended;
}

/* What random() gives at a place. Targets count from 1, and 0 is none. */
WHIM_INLINE double whim_luck(uint32_t seed, uint32_t finishes, int32_t place, int32_t target) {
  uint32_t hash = whim_mix(whim_mix(seed ^ whim_mix((uint32_t)place)) + (uint32_t)target);
  return whim_mix(hash ^ whim_mix(finishes)) / 4294967296.0;
}

/* Moves on to `decision`, which may be WHIM_NONE. Staying with the same one does not end it. */
WHIM_INLINE void whim_row_switch(whim_row *row, int32_t decision, double now) {
  if (row->current != WHIM_NONE && row->current != decision) {
    whim_slots(row)[row->current].ended = now;
  }
  row->current = decision;
  row->started = now;
  row->running = false;
}

#endif
