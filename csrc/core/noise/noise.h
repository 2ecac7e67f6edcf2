/*
 * Ken Perlin's two gradient noises, classic and simplex, summed over octaves.
 *
 * A coordinate is split into a lattice cell and a fraction before anything else is done with it,
 * and cells are hashed, not looked up in a table, so the noise is as smooth and as varied far from
 * the origin as near it. The order of operations is part of every generated world.
 */
#ifndef WHIM_NOISE_H
#define WHIM_NOISE_H

#include "../map/map.h"
#include "../simd/simd.h"

enum { WHIM_MAX_OCTAVES = 32 };

typedef struct whim_octave {
  double frequency;   /* lattice cells to a world unit */
  double amplitude;   /* the octaves' amplitudes add up to 1 */
  double shift[3];    /* added to each lattice coordinate, from 0 to 1 */
  uint32_t origin[3]; /* added to each lattice cell: this is the seed */
} whim_octave;

typedef struct whim_noise {
  bool simplex;
  int32_t count; /* from 1 to WHIM_MAX_OCTAVES */
  whim_octave octaves[];
} whim_noise;

/* From -1 to 1, whatever the point. `dimensions` is 1, 2 or 3, and each is a different noise. */
WHIM_INTERNAL double whim_noise_at(const whim_noise *noise, const double *point, int dimensions);

/* Sets each cell to whim_noise_at of its centre, rounded to a float. */
WHIM_INTERNAL void whim_noise_fill(const whim_noise *noise, const whim_map *map, whim_simd level);

#endif
