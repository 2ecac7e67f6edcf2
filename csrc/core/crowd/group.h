/* Makes the group that a list of holds stands for, as lua/whim/plan/loadout.lua does a brain's. */
#ifndef WHIM_GROUP_H
#define WHIM_GROUP_H

#include "holds.h"

/* A multiple of the alignment of a double. */
WHIM_INTERNAL size_t whim_group_bytes(const whim_crowd *crowd, const uint32_t *holds);

/* It has the catalogue's parts. `*memory` moves on by at most whim_group_bytes. */
WHIM_INTERNAL const whim_group *whim_build_group(const whim_crowd *crowd, const uint32_t *holds,
                                                 char **memory);

#endif
