/* The table of kernels for one vector width. See map_kernels.c. */
#if WHIM_VECTOR_BYTES <= 32
#include "map_lanes.h"

#include "map_kernels_cells.h"
#include "map_kernels_grid.h"

static const whim_map_kernels WHIM_KERNEL(kernels) = {
    .apply = WHIM_KERNEL(apply),
    .screen = WHIM_KERNEL(screen),
    .find = WHIM_KERNEL(find),
    .measure = WHIM_KERNEL(measure),
    .span = WHIM_KERNEL(span),
    .stamp = WHIM_KERNEL(stamp),
    .blur = WHIM_KERNEL(blur),
    .spread = WHIM_KERNEL(spread),
};
#endif
