/* One row of a crowd, as the host of the scalar executor. */
#ifndef WHIM_CROWD_HOST_H
#define WHIM_CROWD_HOST_H

#include "crowd_think.h"

typedef struct whim_column_host {
  whim_host base;
  const whim_crowd *crowd;
  const whim_group *group;
  whim_caller *caller;
  whim_rng *rng;
  int32_t row;
  whim_cell key;
  bool muted, faulted, needs_lua;
} whim_column_host;

/* `rng` and `key` are still to be set. */
WHIM_INTERNAL void whim_open_column_host(whim_column_host *host, const whim_crowd *crowd,
                                         const whim_group *group, int32_t row, whim_caller *caller);

/* The unit that is the current key, if that was filled by hand and is still a row; or nil. */
WHIM_INTERNAL whim_value whim_current_row(const whim_column_host *host);

/* Two of its values, as cells. */
WHIM_INTERNAL whim_aim whim_aim_of(const whim_column_host *host, whim_value target, whim_value key);

#endif
