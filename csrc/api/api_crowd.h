/* What the crowd functions of whim.h share. */
#ifndef WHIM_API_CROWD_H
#define WHIM_API_CROWD_H

#include "api.h"

#include "../bind/crowd/crowd.h"

/* Refuses a crowd that is NULL, or is in the middle of a call from Lua. */
WHIM_INTERNAL whim_Status whim_check_idle(const whim_Crowd *handle, const char *function,
                                          whim_Error *error);

/* The same, and also one whose rows were gathered. Any other is readied to be filled by hand. */
WHIM_INTERNAL whim_Status whim_check_by_hand(whim_Crowd *handle, const char *function,
                                             whim_Error *error);

WHIM_INLINE whim_crowd *whim_crowd_of(const whim_Crowd *handle) {
  return &((whim_bound_crowd *)handle)->crowd;
}

#endif
