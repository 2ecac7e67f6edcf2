/* Curves over arrays, with the bits of whim_curve_at: the same operations, in the same order. */
#ifndef WHIM_CURVE_LANES_H
#define WHIM_CURVE_LANES_H

#include "curve.h"
#include "../base/elementary.h"
#include "../simd/lanes.h"

#define exp_lanes WHIM_KERNEL(exp_lanes)
#define log_lanes WHIM_KERNEL(log_lanes)
#define x_lanes WHIM_KERNEL(x_lanes)
#define store_y WHIM_KERNEL(store_y)
#define common_each WHIM_KERNEL(common_each)
#define exp_each WHIM_KERNEL(exp_each)
#define whole_power_each WHIM_KERNEL(whole_power_each)
#define power_each WHIM_KERNEL(power_each)
#define shape_each WHIM_KERNEL(shape_each)
#define curve_each WHIM_KERNEL(curve_each)

/* The x of a curve: (input - from) / span, clamped. With a span of 0, `values` has it already. */
typedef struct whim_scaling {
  const double *inputs;
  double from, span;
} whim_scaling;

#define WHIM_KERNELS "../curve/curve_lanes_width.h"
#include "../simd/each_width.h"

#endif
