/*
 * An influence map: a grid of 32-bit floats laid over the world.
 * Columns and rows count from 0 here, and from 1 in Lua.
 *
 * Each row starts on a cache line and ends in at least WHIM_MAP_LANES floats of padding, so that
 * kernels work in whole vectors. What the padding holds never reaches a result.
 * No cell holds -0. Adding either zero then changes no bits, so a stamp may overhang its edges.
 */
#ifndef WHIM_MAP_H
#define WHIM_MAP_H

#include "../simd/simd.h"

/* The floats in the widest vector that a map kernel uses. */
enum { WHIM_MAP_LANES = 16 };

/* Distances that differ by less than this many cells are the same distance. */
#define WHIM_MAP_TOLERANCE 1e-9

typedef struct whim_map {
  int32_t width, height; /* in cells, at least 1 */
  size_t stride;         /* floats from one row to the next */
  double cell;           /* a cell's side in world units, above 0 */
  double x, y;           /* the low corner */
  float outside;         /* the value everywhere off the grid */
  bool xz;               /* whether a position's second coordinate is its z */
  float *cells;
  const struct whim_map *walls; /* NULL, or a map of the same size whose nonzero cells are walls */
  const struct whim_map *cost;  /* NULL, or that of its last distances, which a step down goes by */
} whim_map;

/* A cell that a query chose. */
typedef struct whim_spot {
  int32_t column, row;
  float value;
} whim_spot;

/* The centre of its cell, in world units. */
WHIM_INLINE double whim_spot_x(const whim_map *map, whim_spot spot) {
  return map->x + (spot.column + 0.5) * map->cell;
}

WHIM_INLINE double whim_spot_y(const whim_map *map, whim_spot spot) {
  return map->y + (spot.row + 0.5) * map->cell;
}

typedef struct whim_rect {
  int32_t left, top, width, height;
} whim_rect;

/* The cell that holds (x, y), or NULL off the grid. */
WHIM_INLINE float *whim_map_cell(const whim_map *map, double x, double y) {
  double column = (x - map->x) / map->cell, row = (y - map->y) / map->cell;
  if (!(column >= 0 && column < map->width && row >= 0 && row < map->height)) return NULL;
  return map->cells + (size_t)row * map->stride + (size_t)column;
}

WHIM_INLINE float whim_map_at(const whim_map *map, double x, double y) {
  const float *cell = whim_map_cell(map, x, y);
  return cell ? *cell : map->outside;
}

WHIM_INLINE float *whim_map_row(const whim_map *map, int32_t row) {
  return map->cells + (size_t)row * map->stride;
}

WHIM_INLINE bool whim_map_holds(const whim_map *map, int32_t column, int32_t row) {
  return column >= 0 && column < map->width && row >= 0 && row < map->height;
}

/* Rounds down to a cell's number. Whatever is far off every map, NaN too, stays far off. */
WHIM_INLINE int32_t whim_map_floor(double cells) {
  enum { FAR = 1 << 28 };
  if (!(cells > -FAR && cells < FAR)) return cells > 0 ? FAR : -FAR;
  int32_t whole = (int32_t)cells;
  return whole - (whole > cells);
}

/* The part of `rect` from `left` to `right` and `top` to `bottom`. An empty one has no width. */
WHIM_INLINE whim_rect whim_rect_clip(whim_rect rect, int32_t left, int32_t top, int32_t right,
                                     int32_t bottom) {
  if (left < rect.left) left = rect.left;
  if (top < rect.top) top = rect.top;
  if (right >= rect.left + rect.width) right = rect.left + rect.width - 1;
  if (bottom >= rect.top + rect.height) bottom = rect.top + rect.height - 1;
  if (left > right || top > bottom) return (whim_rect){0, 0, 0, 0};
  return (whim_rect){left, top, right - left + 1, bottom - top + 1};
}

/* The cells of the map that are at most `reach` columns and rows from a cell. */
WHIM_INLINE whim_rect whim_map_around(const whim_map *map, int32_t column, int32_t row,
                                      int32_t reach) {
  whim_rect all = {0, 0, map->width, map->height};
  return whim_rect_clip(all, column - reach, row - reach, column + reach, row + reach);
}

/* Whether this is a small window of a map that is too large to stay in the cache. Its rows are too
 * short and too far apart for the processor to foresee, so it would wait for each in turn. */
WHIM_INLINE bool whim_map_wants_prefetch(const whim_map *map, whim_rect window) {
  enum { SMALL_SIDE = 64, CACHED_FLOATS = 1 << 19 };
  return map->stride * (size_t)map->height >= CACHED_FLOATS && window.width <= SMALL_SIDE &&
         window.height <= SMALL_SIDE;
}

/* Starts loading a window, if it wants that. It asks only for the second cache, which can wait for
 * many more lines at once than the first. A function that does nothing else has to be inlined, or
 * gcc drops the call. */
WHIM_INLINE void whim_map_prefetch(const whim_map *map, whim_rect window) {
#if defined(WHIM_GNU_C)
  enum { LINE_FLOATS = 16, TO_READ = 0, SECOND_CACHE = 2 };
  if (!whim_map_wants_prefetch(map, window)) return;
  const float *first = whim_map_row(map, window.top);
  for (int32_t i = window.left & -LINE_FLOATS; i < window.left + window.width; i += LINE_FLOATS) {
    const float *line = first + i;
    for (int32_t row = 0; row < window.height; row++, line += map->stride) {
      __builtin_prefetch(line, TO_READ, SECOND_CACHE);
    }
  }
#else
  (void)map, (void)window;
#endif
}

/* The memory that a map of this size needs for its cells. */
WHIM_INTERNAL size_t whim_map_bytes(int32_t width, int32_t height);

/* Sets the size, `stride` and `cells`. `memory` is whim_map_bytes of zeros, and outlives `map`. */
WHIM_INTERNAL void whim_map_place(whim_map *map, int32_t width, int32_t height, void *memory);

WHIM_INTERNAL void whim_map_clear(whim_map *map);
WHIM_INTERNAL void whim_map_normalize(whim_map *map, whim_simd simd);

typedef struct whim_stamp {
  int32_t column, row; /* of the centre, which may be off the map */
  float strength;      /* finite */
} whim_stamp;

WHIM_INLINE whim_stamp whim_stamp_at(const whim_map *map, double x, double y, double strength) {
  return (whim_stamp){whim_map_floor((x - map->x) / map->cell),
                      whim_map_floor((y - map->y) / map->cell), (float)strength};
}

/* Adds `shape` times each stamp's strength, in order. A shape is a square map with an odd side,
 * whose padding is all 0. */
WHIM_INTERNAL void whim_map_stamp(whim_map *map, whim_simd simd, const whim_map *shape,
                                  const whim_stamp *stamps, size_t count);

#endif
