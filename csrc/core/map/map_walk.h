/* Walking on a map: eight ways, with diagonals of sqrt 2 that may not cut a wall's corner. */
#ifndef WHIM_MAP_WALK_H
#define WHIM_MAP_WALK_H

#include "map.h"

/* The scratch memory that this flood needs. `radius` is in cells, at least 0. */
WHIM_INTERNAL size_t whim_map_flood_bytes(const whim_map *map, double radius);

/* Adds `curve` of walking distance / `radius`. Adds nothing from a wall or from off the map. */
WHIM_INTERNAL void whim_map_flood(whim_map *map, whim_stamp source, const double *curve,
                                  double radius, void *scratch);

/* Moves `spot` to its greatest neighbour, or its least. False if that is no better than staying. */
WHIM_INTERNAL bool whim_map_step(const whim_map *map, bool down, whim_spot *spot);

/* The moves: straight ones first, and each four by row and then column. */
enum { WHIM_MOVES = 8 };
static const int32_t whim_move_across[WHIM_MOVES] = {0, -1, 1, 0, -1, 1, -1, 1};
static const int32_t whim_move_down[WHIM_MOVES] = {-1, 0, 0, 1, -1, -1, 1, 1};

#endif
