#include "rng.h"

#include "../base/elementary.h"

enum { NUMBER_KEY = 1, TEXT_KEY = 2 };

/* Each step can be undone, so two different words never lead to the same pool. */
static void absorb(uint32_t pool[4], uint32_t word) {
  pool[0] += word;
  for (int i = 0; i < 8; i++) pool[(i + 1) & 3] += whim_mix(pool[i & 3] + 0x9E3779B9U);
}

static void begin_seed(whim_rng *rng, const whim_rng *parent, uint32_t kind) {
  for (int i = 0; i < 4; i++) rng->origin[i] = parent ? parent->origin[i] : 0;
  absorb(rng->origin, kind);
}

static void end_seed(whim_rng *rng) {
  uint32_t *pool = rng->origin;
  if ((pool[0] | pool[1] | pool[2] | pool[3]) == 0) pool[0] = 1;
  memcpy(rng->state, pool, sizeof rng->state);
}

void whim_rng_seed_number(whim_rng *rng, const whim_rng *parent, double key) {
  uint64_t bits = key == 0 ? 0 : whim_bits_of(key); /* -0 and 0 are one seed */
  begin_seed(rng, parent, NUMBER_KEY);
  absorb(rng->origin, (uint32_t)bits);
  absorb(rng->origin, (uint32_t)(bits >> 32));
  end_seed(rng);
}

void whim_rng_seed_text(whim_rng *rng, const whim_rng *parent, const char *key, size_t length) {
  begin_seed(rng, parent, TEXT_KEY);
  absorb(rng->origin, (uint32_t)length);
  for (size_t start = 0; start < length; start += 4) {
    uint32_t word = 0;
    for (size_t i = start; i < start + 4 && i < length; i++) {
      word = (word << 8) | (unsigned char)key[i];
    }
    absorb(rng->origin, word);
  }
  end_seed(rng);
}

double whim_rng_below(whim_rng *rng, double span) {
  int64_t count = (int64_t)span;
  bool wide = count > (INT64_C(1) << 32);
  int64_t range = INT64_C(1) << (wide ? 53 : 32);
  for (;;) {
    int64_t draw = wide ? whim_rng_next_wide(rng) : (int64_t)whim_rng_next(rng);
    int64_t result = draw % count;
    /* The last, incomplete run of `count` values would favour small results. */
    if (draw - result + count <= range) return (double)result;
  }
}
