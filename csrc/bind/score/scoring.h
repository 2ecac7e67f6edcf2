/* The objects that scoring is done with. */
#ifndef WHIM_SCORING_H
#define WHIM_SCORING_H

#include "../base/bind.h"

#include "../../core/score/evaluate.h"

/* Its user value is the array of its constants, with itself at 0. */
typedef struct whim_bound_plan {
  whim_plan plan;
  whim_value *initial;
} whim_bound_plan;

/* It shares its plan's user value, which keeps the plan alive. */
typedef struct whim_bound_row {
  const whim_bound_plan *plan;
  bool busy;         /* while a think of it waits for Lua code */
  uint32_t switches; /* counts what may have changed its current decision */
  whim_row row;
} whim_bound_row;

/* Every plan's constants start with Lua functions for what may run a metamethod. */
enum { WHIM_INDEX_FUNCTION = 1, WHIM_LENGTH_FUNCTION, WHIM_EQUAL_FUNCTION };

WHIM_EXTERN const whim_type whim_plan_type, whim_row_type;

#endif
