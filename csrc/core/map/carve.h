/* Caves, dug by a drunkard's walk. */
#ifndef WHIM_CARVE_H
#define WHIM_CARVE_H

#include "map.h"
#include "../chance/rng.h"

typedef struct whim_cave {
  size_t floor;         /* cells to dig, at most as many as the map has */
  double center_bias;   /* 0 to 1: the chance that a turn at the map's edge is to the centre */
  double straight_bias; /* 0 to 1: the chance that a step goes the way of the last */
} whim_cave;

/* Makes `map` 1 for wall and 0 for floor, with the floor joined side to side and starting from the
 * middle cell. The rim stays wall if the floor fits inside it. `scratch` holds cave->floor words.
 */
WHIM_INTERNAL void whim_carve(const whim_map *map, const whim_cave *cave, whim_rng *rng,
                              uint32_t *scratch);

#endif
