/*
 * Normal draws, by the ziggurat of Marsaglia and Tsang, and the Gaussian random walk.
 * A draw keeps nothing between calls, so a generator's words are its whole state.
 */
#ifndef WHIM_NORMAL_H
#define WHIM_NORMAL_H

#include "rng.h"

/* How many steps a walk reaches on either side of 0: 2^52. */
#define WHIM_WALK_REACH 4503599627370496.0

/* Mean 0, standard deviation 1, always finite. 97 draws in 100 take one step of the generator. */
WHIM_INTERNAL double whim_rng_normal(whim_rng *rng);

/* The walk that `key`'s seed names, after `steps` steps of variance 1. It is 0 at 0, and straight
 * between whole steps. `steps` is within WHIM_WALK_REACH of 0. */
WHIM_INTERNAL double whim_walk_at(const whim_rng *key, double steps);

#endif
