/*
 * An influence map: a grid of 32-bit floats laid over the world.
 * Columns and rows count from 0 here, and from 1 in Lua.
 */
#ifndef WHIM_MAP_H
#define WHIM_MAP_H

#include "platform.h"

typedef struct whim_map {
  int32_t width, height; /* in cells, at least 1 */
  size_t stride;         /* floats from one row to the next */
  double cell;           /* a cell's side in world units, above 0 */
  double x, y;           /* the low corner */
  float outside;         /* the value everywhere off the grid */
  bool xz;               /* whether a position's second coordinate is its z */
  float *cells;
} whim_map;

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

#endif
