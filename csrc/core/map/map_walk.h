/* Walking on a map: eight ways, with diagonals of sqrt 2 that may not cut a wall's corner. */
#ifndef WHIM_MAP_WALK_H
#define WHIM_MAP_WALK_H

#include "map.h"

/* The scratch memory that this flood needs. `radius` is in cells, at least 0. */
WHIM_INTERNAL size_t whim_map_flood_bytes(const whim_map *map, double radius);

/* Adds `curve` of walking distance / `radius`. Adds nothing from a wall or from off the map. */
WHIM_INTERNAL void whim_map_flood(whim_map *map, whim_stamp source, const double *curve,
                                  double radius, void *scratch);

/* What a distance field measures. */
typedef struct whim_distances {
  const whim_stamp *goals; /* those in a wall or off the map are passed over */
  size_t goal_count;
  const whim_map *cost; /* NULL, or a map of the same size */
  double limit;         /* in cells; may be infinite */
  double flee;          /* 0, or the factor by which the field is turned over */
} whim_distances;

WHIM_INTERNAL size_t whim_map_distances_bytes(const whim_map *map);

/* Sets each cell to its walking distance in world units, or to infinity. If a cell of floor has a
 * cost that is not above 0, it sets only `fault`, and returns false. */
WHIM_INTERNAL bool whim_map_distances(whim_map *map, const whim_distances *field, void *scratch,
                                      whim_spot *fault);

/* Moves `spot` to its greatest neighbour, or its least. False if that is no better than staying.
 * Going down a map that has a `cost`, the price of the move counts too, among the better ones. */
WHIM_INTERNAL bool whim_map_step(const whim_map *map, bool down, whim_spot *spot);

/* The moves: straight ones first, and each four by row and then column. */
enum { WHIM_MOVES = 8 };
static const int32_t whim_move_across[WHIM_MOVES] = {0, -1, 1, 0, -1, 1, -1, 1};
static const int32_t whim_move_down[WHIM_MOVES] = {-1, 0, 0, 1, -1, -1, 1, 1};

#endif
