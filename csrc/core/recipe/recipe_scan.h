/* Evaluates a recipe over a query's window, in tiles small enough to stay in the nearest cache. */
#ifndef WHIM_RECIPE_SCAN_H
#define WHIM_RECIPE_SCAN_H

#include "recipe.h"

enum {
  WHIM_TILE_WIDTH = 256,
  WHIM_TILE_CELLS = 2048,
  WHIM_SCAN_FLOATS = 6144 /* shared by the registers and two more tiles */
};

/* Which tiles a query has. */
typedef struct whim_tiling {
  const whim_map_kernels *kernels;
  whim_asker asker;
  double radius; /* in cells */
  whim_rect window;
  int32_t width, height; /* of a whole tile; the width is also the stride of a register */
  int32_t across, count;
} whim_tiling;

typedef struct whim_scan {
  const whim_recipe *recipe;
  whim_tiling tiling;
  bool measured;      /* whether `ranges` is ready; if not, the window is one tile */
  whim_screen screen; /* its task's `out` is the tile last screened */
  float *registers, *uniform_rows;
  float ranges[WHIM_RECIPE_MAX_RANGES][3];
  float memory[WHIM_SCAN_FLOATS + WHIM_MAX_OPERANDS * WHIM_TILE_WIDTH +
               WHIM_TILE_HEIGHT * WHIM_MAP_LANES + 16];
} whim_scan;

WHIM_INTERNAL void whim_tiling_of(whim_tiling *tiling, const whim_query *query);

WHIM_INLINE whim_rect whim_tiling_tile(const whim_tiling *tiling, int32_t index) {
  if (tiling->count == 1) return tiling->window;
  int32_t left = tiling->window.left + index % tiling->across * tiling->width;
  int32_t top = tiling->window.top + index / tiling->across * tiling->height;
  return whim_rect_clip(tiling->window, left, top, left + tiling->width - 1,
                        top + tiling->height - 1);
}

WHIM_INTERNAL void whim_scan_begin(whim_scan *scan, const whim_query *query);

enum { WHIM_SCREEN_WALLS = 1, WHIM_SCREEN_NEGATE = 2 };

/* Puts the recipe's values in `scan->screen.task.out`, with NaN outside the window. Returns the
 * greatest. */
WHIM_INTERNAL float whim_scan_screen_values(whim_scan *scan, whim_rect tile, int flags);

#endif
