/* A map's memory, and the operations on the whole of it. */
#include "map.h"

#include "map_kernels.h"

#include <math.h>
#include <string.h>

enum { LINE_FLOATS = 16, LINE_BYTES = 64 };

/* An odd number of cache lines, or the rows of a window would all compete for the same few. */
static size_t stride_for(int32_t width) {
  return (((size_t)width + WHIM_MAP_LANES + LINE_FLOATS - 1) / LINE_FLOATS | 1) * LINE_FLOATS;
}

/* A line pads the first row on its left, and another is lost to alignment. Kernels step their
 * pointers past the last row, so one more row keeps those in bounds. */
size_t whim_map_bytes(int32_t width, int32_t height) {
  return stride_for(width) * ((size_t)height + 1) * sizeof(float) + (size_t)2 * LINE_BYTES;
}

void whim_map_place(whim_map *map, int32_t width, int32_t height, void *memory) {
  map->width = width;
  map->height = height;
  map->stride = stride_for(width);
  map->cells = whim_align_floats(memory) + LINE_FLOATS;
}

void whim_map_apply(whim_map *map, whim_simd simd, whim_task task, const whim_map *other) {
  task.out = task.in[0] = whim_map_rows(map, 0, 0);
  task.in[1] = whim_map_rows(other, 0, 0);
  whim_map_kernels_for(simd, map->width)->apply(&task, map->width, map->height);
}

void whim_map_clear(whim_map *map) {
  memset(map->cells, 0, map->stride * (size_t)map->height * sizeof(float));
  map->cost = NULL;
}

void whim_map_normalize(whim_map *map, whim_simd simd) {
  whim_range range = {INFINITY, -INFINITY};
  whim_task task = {.op = WHIM_CELL_OP_NORMALIZE};
  whim_map_kernels_for(simd, map->width)
      ->measure(whim_map_rows(map, 0, 0), map->width, map->height, &range);
  whim_range_constants(range, task.k);
  whim_map_apply(map, simd, task, map);
}

void whim_map_stamp(whim_map *map, whim_simd simd, const whim_map *shape, const whim_stamp *stamps,
                    size_t count) {
  whim_map_kernels_for(simd, shape->width)->stamp(map, shape, stamps, count);
}
