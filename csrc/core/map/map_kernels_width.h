/* The table of kernels for one vector width. See map_kernels.c. */
#include "map_lanes.h"

#include "map_kernels_cells.h"
#include "map_kernels_grid.h"

static const whim_map_kernels WHIM_KERNEL(kernels) = {
    .lanes = LANES,
    .apply = WHIM_KERNEL(apply),
    .screen = WHIM_KERNEL(screen),
    .find = WHIM_KERNEL(find),
    .measure = WHIM_KERNEL(measure),
    .disc = WHIM_KERNEL(disc),
    .stamp = WHIM_KERNEL(stamp),
    .blur = WHIM_KERNEL(blur),
    .spread = WHIM_KERNEL(spread),
};
