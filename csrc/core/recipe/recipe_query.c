/* The best cells of a recipe, and its values in all. */
#include "recipe_scan.h"

#include <math.h>

/* Not a static constant, because not every compiler takes INFINITY for one. */
static whim_lead no_lead(void) {
  whim_lead lead = {{-1, -1, -INFINITY}, 0};
  return lead;
}

bool whim_query_best(const whim_query *query, bool least, whim_spot *best) {
  whim_scan scan;
  whim_lead lead = no_lead();
  int flags = least ? WHIM_SCREEN_WALLS | WHIM_SCREEN_NEGATE : WHIM_SCREEN_WALLS;
  whim_scan_begin(&scan, query);
  if (scan.tiling.count > 1) whim_scan_keep_peaks_only(&scan);
  for (int32_t i = 0; i < scan.tiling.count; i++) {
    whim_rect tile = whim_tiling_tile(&scan.tiling, i);
    float peak = whim_scan_screen_values(&scan, tile, flags);
    if (peak < lead.spot.value) continue;
    scan.tiling.kernels->find(&scan.screen, tile, peak, &scan.tiling.asker, &lead);
  }
  *best = lead.spot;
  if (least) best->value = -best->value;
  return best->column >= 0;
}

/* The cells picked so far, and how far each keeps the next away. */
typedef struct picks {
  whim_spot *spots;
  size_t count;
  int32_t reach;
  double too_near; /* a squared distance in cells, below which two cells clash */
} picks;

static bool clashes(const picks *picked, const whim_spot *spot, int32_t column, int32_t row) {
  double across = column - spot->column, down = row - spot->row;
  return across * across + down * down < picked->too_near;
}

/* The best cell of a tile that clashes with no pick. */
static whim_lead lead_of_tile(whim_scan *scan, int32_t index, const picks *picked) {
  whim_rect tile = whim_tiling_tile(&scan->tiling, index);
  float peak = whim_scan_screen_values(scan, tile, WHIM_SCREEN_WALLS);
  whim_rows out = scan->screen.task.out;
  for (const whim_spot *spot = picked->spots; spot < picked->spots + picked->count; spot++) {
    whim_rect near = whim_rect_clip(tile, spot->column - picked->reach, spot->row - picked->reach,
                                    spot->column + picked->reach, spot->row + picked->reach);
    for (int32_t row = near.top; row < near.top + near.height; row++) {
      float *cells = out.cells + (size_t)(row - tile.top) * out.stride;
      for (int32_t column = near.left; column < near.left + near.width; column++) {
        if (clashes(picked, spot, column, row)) cells[column - tile.left] = NAN;
      }
    }
  }
  if (picked->count > 0) peak = whim_scan_screen(scan, tile, out, 0);
  whim_lead lead = no_lead();
  scan->tiling.kernels->find(&scan->screen, tile, peak, &scan->tiling.asker, &lead);
  return lead;
}

/* The picks come first in the scratch memory, in as much room as leads would take. */
size_t whim_query_top_bytes(const whim_query *query, size_t count) {
  whim_tiling tiling;
  whim_tiling_of(&tiling, query);
  return (count + (size_t)tiling.count) * sizeof(whim_lead);
}

/* Keeps each tile's best cell, and looks at a tile again only when a pick rules that one out. */
size_t whim_query_top(const whim_query *query, size_t count, double spacing, void *scratch) {
  whim_scan scan;
  whim_lead *leads = (whim_lead *)scratch + count;
  double cells = spacing / query->recipe->grid->cell - WHIM_MAP_TOLERANCE;
  if (!(cells > 0.5)) cells = 0.5;
  picks picked = {scratch, 0, whim_map_floor(cells), cells * cells};
  whim_scan_begin(&scan, query);
  while (picked.count < count) {
    const whim_lead none = no_lead(), *best = &none;
    for (int32_t i = 0; i < scan.tiling.count; i++) {
      const whim_spot *spot = &leads[i].spot;
      if (picked.count == 0 ||
          (spot->column >= 0 &&
           clashes(&picked, &picked.spots[picked.count - 1], spot->column, spot->row))) {
        leads[i] = lead_of_tile(&scan, i, &picked);
      }
      if (whim_lead_beats(&leads[i], best)) best = &leads[i];
    }
    if (best == &none) break;
    picked.spots[picked.count++] = best->spot;
  }
  return picked.count;
}

void whim_query_into(const whim_query *query, whim_map *map) {
  whim_scan scan;
  whim_scan_begin(&scan, query);
  for (int32_t i = 0; i < scan.tiling.count; i++) {
    whim_rect tile = whim_tiling_tile(&scan.tiling, i);
    whim_rows cells = {whim_map_row(map, tile.top) + tile.left, map->stride};
    whim_task task = {.op = WHIM_CELL_OP_STORE, .out = cells};
    task.in[0] = whim_scan_values(&scan, tile);
    task.in[1] = cells;
    task.in[2] = whim_scan_in_window(&scan, tile, whim_scan_uniform(&scan, tile, 1));
    scan.tiling.kernels->apply(&task, tile.width, tile.height);
  }
}
