#include "select.h"

#include "../base/elementary.h"

/* The first of the largest. */
static size_t find_best(const double *weights, size_t count) {
  size_t best = 0;
  for (size_t i = 1; i < count; i++) {
    if (weights[i] > weights[best]) best = i;
  }
  return best;
}

static void keep_only(double *weights, size_t count, size_t kept) {
  for (size_t i = 0; i < count; i++) weights[i] = i == kept ? 1 : 0;
}

/* Above `low` and at most `high`, halfway through the doubles between them. Neither is negative. */
static double halfway(double low, double high) {
  return whim_double_of(whim_bits_of(high) - (whim_bits_of(high) - whim_bits_of(low)) / 2);
}

/*
 * The `rank`-th largest weight. Bisection needs no scratch memory, and since its ends snap to
 * weights, it takes no more passes than there are different weights, or bits in a double.
 */
static double nth_largest(const double *weights, size_t count, size_t rank, double best) {
  double low = 0, high = best;
  while (low < high) {
    double pivot = halfway(low, high), next_up = high, next_down = low;
    size_t reaching = 0;
    for (size_t i = 0; i < count; i++) {
      if (weights[i] >= pivot) {
        reaching++;
        if (weights[i] < next_up) next_up = weights[i];
      } else if (weights[i] > next_down) {
        next_down = weights[i];
      }
    }
    if (reaching >= rank) {
      low = next_up;
    } else {
      high = next_down;
    }
  }
  return low;
}

static void keep_top(double *weights, size_t count, size_t top, double best) {
  double least = nth_largest(weights, count, top, best);
  size_t places_left = top;
  for (size_t i = 0; i < count; i++) places_left -= weights[i] > least;
  for (size_t i = 0; i < count; i++) {
    if (weights[i] == least && places_left > 0) {
      places_left--;
    } else if (weights[i] <= least) {
      weights[i] = 0;
    }
  }
}

/* A power of two changes no ratio. */
static void rescale(double *weights, size_t count, double best) {
  if (best >= WHIM_WEIGHT_TINY && best <= WHIM_WEIGHT_HUGE) return;
  const double step = 1.157920892373162e77; /* 2^256 */
  double scale = best > 1 ? 1 / step : step;
  for (size_t i = 0; i < count; i++) weights[i] *= scale;
}

static void turn_into_odds(double *weights, size_t count, size_t best) {
  /* Summed apart, because total - best cancels to nothing when the best dwarfs the rest. */
  double rest = 0;
  for (size_t i = 0; i < count; i++) rest += i == best ? 0 : weights[i];
  if (rest / weights[best] < WHIM_WEIGHT_TINY) {
    keep_only(weights, count, best);
    return;
  }
  double total = rest + weights[best];
  for (size_t i = 0; i < count; i++) weights[i] /= i == best ? rest : total - weights[i];
}

void whim_method_apply(const whim_method *method, double *weights, size_t count) {
  if (count == 0) return;
  size_t best = find_best(weights, count), first = 0;
  double largest = weights[best];
  if (largest == 0) return;
  if (method->cutoff > 0) {
    for (size_t i = 0; i < count; i++) {
      if (whim_below_cutoff(weights[i], largest, method->cutoff)) weights[i] = 0;
    }
  }
  if (method->top > 0 && method->top < count) keep_top(weights, count, method->top, largest);
  if (method->kind == WHIM_METHOD_FIRST) {
    while (first < best && weights[first] == 0) first++;
    keep_only(weights, count, first);
  } else if (method->kind != WHIM_METHOD_BEST) {
    rescale(weights, count, largest);
    if (method->kind == WHIM_METHOD_ODDS) turn_into_odds(weights, count, best);
  } else if (method->ties_first) {
    keep_only(weights, count, best);
  } else {
    for (size_t i = 0; i < count; i++) weights[i] = weights[i] == largest ? 1 : 0;
  }
}

size_t whim_draw(const double *weights, size_t count, double uniform) {
  double total = 0, reached = 0;
  for (size_t i = 0; i < count; i++) total += weights[i];
  double roll = uniform * total;
  size_t landed = count;
  for (size_t i = 0; i < count && reached <= roll; i++) {
    if (weights[i] > 0) landed = i;
    reached += weights[i];
  }
  return landed;
}
