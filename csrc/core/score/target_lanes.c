/* Here and in the kernels NaN means "unknown": whim_evaluate is then asked, and finds out why. */
#include "target_lanes.h"

#include "threshold.h"
#include "../curve/curve_lanes.h"

/* Each level holds a few arrays on the C stack. */
enum { MAX_VECTOR_DEPTH = 12 };

/* The values of a node that is used twice, for one set of lanes. */
typedef struct whim_kept_lanes {
  double values[WHIM_TARGET_LANES];
  unsigned known;
} whim_kept_lanes;

WHIM_INLINE double number_in(whim_value value) {
  return value.type == WHIM_NUMBER ? value.as.number : NAN;
}

static WHIM_NOINLINE void make_room(whim_evaluator *e, int32_t node) {
  size_t count = (size_t)whim_target_count(e, e->nodes[node].list) / WHIM_TARGET_LANES + 1;
  whim_kept_lanes *kept = whim_take(e->host, count * sizeof *kept);
  for (size_t i = 0; i < count; i++) kept[i].known = 0;
  e->kept_lanes[node] = kept;
}

static WHIM_NOINLINE void one_by_one(whim_evaluator *e, int32_t node, int32_t first, unsigned lanes,
                                     double *out) {
  for (; lanes; lanes &= lanes - 1) {
    int lane = whim_lowest_bit(lanes);
    out[lane] = number_in(whim_evaluate(e, node, first + lane));
  }
}

#define WHIM_KERNELS "../score/target_lanes_kernels.h"
#include "../simd/each_width.h"

unsigned whim_multiply_targets(whim_evaluator *e, whim_target_lanes *targets, int32_t response,
                               double makeup, double floor) {
  if (WHIM_UNLIKELY(!e->kept_lanes)) {
    size_t bytes = (size_t)e->plan->node_count * sizeof(double); /* a pointer is no larger */
    e->kept_lanes = memset(whim_take(e->host, bytes), 0, bytes);
  }
  return WHIM_FOR_WIDTH(e->host->simd, multiply_targets)(e, targets, response, makeup, floor);
}
