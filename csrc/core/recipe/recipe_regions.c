/* Finds regions by filling outwards from each cell that is in none yet. */
#include "../map/map_walk.h"
#include "recipe_scan.h"

#include <math.h>
#include <string.h>

enum { OUT, WAITING, WALL };

/* The window with a border that is in no region, so that every member has eight neighbours. */
static size_t bordered_cells(whim_rect window) {
  return (size_t)(window.width + 2) * (size_t)(window.height + 2);
}

size_t whim_regions_bytes(const whim_query *query) {
  whim_tiling tiling;
  whim_tiling_of(&tiling, query);
  return bordered_cells(tiling.window) * (sizeof(float) + sizeof(int32_t) + sizeof(uint8_t));
}

static size_t index_of(whim_rect window, int32_t column, int32_t row) {
  return (size_t)(row - window.top + 1) * (size_t)(window.width + 2) +
         (size_t)(column - window.left + 1);
}

static void block_walls(whim_regions *regions, const whim_map *walls) {
  whim_rect window = regions->window;
  for (int32_t row = window.top; row < window.top + window.height; row++) {
    const float *cells = whim_map_row(walls, row) + window.left;
    uint8_t *state = regions->states + index_of(window, window.left, row);
    for (int32_t i = 0; i < window.width; i++) state[i] = cells[i] != 0 ? WALL : state[i];
  }
}

whim_regions whim_regions_begin(const whim_query *query, float threshold, void *scratch) {
  whim_scan scan;
  whim_scan_begin(&scan, query);
  size_t size = bordered_cells(scan.tiling.window);
  whim_regions regions = {.window = scan.tiling.window, .values = scratch};
  regions.members = (int32_t *)(regions.values + size);
  regions.states = (uint8_t *)(regions.members + size);
  memset(regions.states, OUT, size);
  for (int32_t index = 0; index < scan.tiling.count; index++) {
    whim_rect tile = whim_tiling_tile(&scan.tiling, index);
    if (whim_scan_screen_values(&scan, tile, 0) < threshold) continue;
    for (int32_t row = 0; row < tile.height; row++) {
      const float *values = scan.screen.task.out.cells + (size_t)row * scan.screen.task.out.stride;
      size_t start = index_of(regions.window, tile.left, tile.top + row);
      memcpy(regions.values + start, values, (size_t)tile.width * sizeof *values);
      uint8_t *states = regions.states + start;
      for (int32_t i = 0; i < tile.width; i++) states[i] = values[i] >= threshold ? WAITING : OUT;
    }
  }
  for (whim_walls_walk walk = {0}; whim_next_walls(query->recipe, &walk);) {
    block_walls(&regions, walk.walls);
  }
  return regions;
}

/* Lists the region of `start` in `members`, and returns its size. */
static int32_t fill(whim_regions *regions, int32_t start) {
  int32_t stride = regions->window.width + 2, count = 1;
  uint8_t *states = regions->states;
  regions->members[0] = start;
  states[start] = OUT;
  for (int32_t done = 0; done < count; done++) {
    int32_t cell = regions->members[done];
    for (int move = 0; move < WHIM_MOVES; move++) {
      int32_t across = whim_move_across[move], down = whim_move_down[move] * stride;
      if (states[cell + across + down] != WAITING) continue;
      if (states[cell + across] == WALL || states[cell + down] == WALL) continue;
      states[cell + across + down] = OUT;
      regions->members[count++] = cell + across + down;
    }
  }
  return count;
}

static whim_spot spot_of(const whim_regions *regions, int32_t cell) {
  int32_t stride = regions->window.width + 2;
  return (whim_spot){regions->window.left + cell % stride - 1,
                     regions->window.top + cell / stride - 1, regions->values[cell]};
}

bool whim_regions_next(whim_regions *regions, whim_region *region) {
  const uint8_t *start = memchr(regions->states + regions->next, WAITING,
                                bordered_cells(regions->window) - regions->next);
  if (!start) return false;
  regions->next = (size_t)(start - regions->states);
  int32_t count = fill(regions, (int32_t)regions->next);

  double total = 0, columns = 0, rows = 0;
  float greatest = -INFINITY;
  for (int32_t i = 0; i < count; i++) {
    whim_spot spot = spot_of(regions, regions->members[i]);
    total += spot.value;
    columns += spot.column;
    rows += spot.row;
    if (spot.value > greatest) greatest = spot.value;
  }
  whim_lead peak = {{-1, -1, 0}, 0};
  for (int32_t i = 0; i < count; i++) {
    if (regions->values[regions->members[i]] != greatest) continue;
    whim_lead rival = {spot_of(regions, regions->members[i]), 0};
    double across = rival.spot.column - columns / count, down = rival.spot.row - rows / count;
    rival.distance = across * across + down * down;
    if (whim_lead_beats(&rival, &peak)) peak = rival;
  }
  *region = (whim_region){count, total, peak.spot};
  return true;
}
