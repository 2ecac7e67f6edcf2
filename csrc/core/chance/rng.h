/*
 * The random generator, xoshiro128** (Blackman and Vigna), and the hashes that seed it.
 * Everything is 32-bit, so that plain Lua can repeat it exactly.
 */
#ifndef WHIM_RNG_H
#define WHIM_RNG_H

#include "../base/platform.h"

typedef struct whim_rng {
  uint32_t state[4];  /* never all zero */
  uint32_t origin[4]; /* the state it was seeded with, from which streams are split */
} whim_rng;

/* Starts `rng` on the stream that `key` names under `parent`, which may be NULL or `rng` itself. */
WHIM_INTERNAL void whim_rng_seed_number(whim_rng *rng, const whim_rng *parent, double key);
WHIM_INTERNAL void whim_rng_seed_text(whim_rng *rng, const whim_rng *parent, const char *key,
                                      size_t length);

/* A whole number from 0 to span - 1, without bias. `span` is whole, from 1 to 2^53. */
WHIM_INTERNAL double whim_rng_below(whim_rng *rng, double span);

/* MurmurHash3's finalizer: a one-to-one scramble of 32 bits. */
WHIM_INLINE uint32_t whim_mix(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x85EBCA6BU;
  x = (x ^ (x >> 13)) * 0xC2B2AE35U;
  return x ^ (x >> 16);
}

WHIM_INLINE uint32_t whim_rotate(uint32_t x, int bits) {
  return (x << bits) | (x >> (32 - bits));
}

WHIM_INLINE uint32_t whim_rng_next(whim_rng *rng) {
  uint32_t a = rng->state[0], b = rng->state[1];
  uint32_t c = rng->state[2] ^ a, d = rng->state[3] ^ b;
  rng->state[0] = a ^ d;
  rng->state[1] = b ^ c;
  rng->state[2] = c ^ (b << 9);
  rng->state[3] = whim_rotate(d, 11);
  return whim_rotate(b * 5, 7) * 9;
}

/* 53 bits, from two steps. */
WHIM_INLINE int64_t whim_rng_next_wide(whim_rng *rng) {
  int64_t high = whim_rng_next(rng) >> 5;
  return (high << 26) | (whim_rng_next(rng) >> 6);
}

/* In [0, 1). */
WHIM_INLINE double whim_rng_uniform(whim_rng *rng) {
  return (double)whim_rng_next_wide(rng) * (1.0 / 9007199254740992.0);
}

#endif
