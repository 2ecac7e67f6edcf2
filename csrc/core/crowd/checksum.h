/*
 * A checksum of all that a crowd's rows remember and a save would hold. No index or address goes
 * into it, so it is the same on every machine, after any rewinds and restores.
 */
#ifndef WHIM_CHECKSUM_H
#define WHIM_CHECKSUM_H

#include "holds.h"

/* Objects that have `stamp` were met in the last gather. */
WHIM_INTERNAL uint32_t whim_crowd_checksum(const whim_crowd *crowd, uint32_t stamp);

#endif
