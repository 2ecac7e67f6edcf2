/*
 * What a think tells its host besides the choice: faults, and for `explain`, everything.
 * A record is a list of values, of which the first is its kind. Terms and decisions are the
 * loadout's. They and targets count from 1, and 0 is none.
 */
#ifndef WHIM_RECORD_H
#define WHIM_RECORD_H

#include "evaluate.h"

typedef enum whim_record_kind {
  WHIM_RECORD_FAULT,    /* term, target, problem, culprit, its value or the error, its owner */
  WHIM_RECORD_RESPONSE, /* term, input, x, y */
  WHIM_RECORD_RULE,     /* term */
  /* Ends the records of one option: decision, target, the target's value and key, the term that
   * vetoed it (-1 for a cooldown), score, rank, momentum, and whether it is current. */
  WHIM_RECORD_OPTION
} whim_record_kind;

#define WHIM_RECORD(e, fields)                                                                     \
  (e)->host->calls->record((e)->host, fields, (int)(sizeof(fields) / sizeof((fields)[0])))

/* The term is one of the plan in hand, or WHIM_NONE. */
WHIM_INTERNAL void whim_record_fault(whim_evaluator *e, int32_t term, int32_t target,
                                     whim_value fault);

#endif
