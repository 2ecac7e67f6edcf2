/*
 * Finds the points nearest to a place. Each point has a slot, from 0, and results are ordered by
 * distance and then by slot, so they owe nothing to how the points are stored.
 */
#ifndef WHIM_SPACE_H
#define WHIM_SPACE_H

#include "../simd/simd.h"

enum {
  WHIM_SPACE_SLACK = 32, /* the room that a search needs, past the results it is asked for */
  WHIM_SPACE_LEVELS = 8,
  WHIM_SPACE_MOST = 1 << 24 /* points */
};

/* Which coordinates count. With ANY, z does where both points have one. */
typedef enum whim_plane { WHIM_PLANE_ANY, WHIM_PLANE_XY, WHIM_PLANE_XZ, WHIM_PLANE_XYZ } whim_plane;

/* z is NaN where there is none. */
typedef struct whim_point {
  double x, y, z;
} whim_point;

typedef struct whim_neighbour {
  double squared;
  int32_t slot;
} whim_neighbour;

/* Only `held`, `plane`, `slots`, `capacity` and `bytes` are for others to read, and `locates` is
 * its owner's. space_tree.h explains the rest. */
typedef struct whim_space {
  whim_plane plane;
  whim_simd simd;
  int32_t held;
  int32_t slots;          /* how many have been given out, those since removed included */
  int32_t used, capacity; /* of entries */
  int32_t height;         /* the levels in use */
  bool locates;
  size_t bytes;
  int32_t *entry_of; /* by slot; -1 once removed */
  struct whim_space_entry *entries;
  struct whim_space_leaf *leaves;
  struct whim_space_node *levels[WHIM_SPACE_LEVELS];
} whim_space;

/* As `distance` in an expression, before its square root. */
WHIM_INLINE double whim_squared_distance(whim_point a, whim_point b) {
  double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z, up = dz * dz;
  return dx * dx + dy * dy + (up > 0 ? up : 0);
}

/* The memory for up to `count` points, which must be aligned for a double and must not move. */
WHIM_INTERNAL size_t whim_space_bytes(int32_t count);

/* Makes an empty space at the start of `memory`. */
WHIM_INTERNAL whim_space *whim_space_init(void *memory, int32_t capacity, whim_plane plane,
                                          whim_simd simd);

/* Holds exactly these points, in slots from 0. Coordinates that count are finite. */
WHIM_INTERNAL void whim_space_fill(whim_space *space, const whim_point *points, int32_t count);

/* Both of those, with the plane ANY and the widest vectors. */
WHIM_INTERNAL const whim_space *whim_space_build(void *memory, const whim_point *points,
                                                 int32_t count);

/* Gives a point to a slot, or to a new one if `slot` is `slots`. False if there is no room: each
 * call may take up one of `capacity` until the next fill. */
WHIM_INTERNAL bool whim_space_put(whim_space *space, int32_t slot, whim_point point);

WHIM_INTERNAL void whim_space_remove(whim_space *space, int32_t slot);

/* Writes the points that are held, in the order of their slots, and returns how many. */
WHIM_INTERNAL int32_t whim_space_points(const whim_space *space, whim_point *out);

/*
 * Writes up to `n` neighbours of `from` whose distance is at most `radius`, in order, and returns
 * how many. `out` has room for n + WHIM_SPACE_SLACK. Threads may search one space at once.
 */
WHIM_INTERNAL int32_t whim_space_nearest(const whim_space *space, whim_point from, int32_t n,
                                         double radius, whim_neighbour *out);

/* The same search, for an `n` above 0, but no further out than the point in a slot. Returns how
 * many come before that, or -1 if it is not found. */
WHIM_INTERNAL int32_t whim_space_before(const whim_space *space, whim_point from, int32_t slot,
                                        int32_t n, double radius, whim_neighbour *out);

/* Permutes `all` so that it starts with its `n` nearest, in order, and returns how many those are.
 */
WHIM_INTERNAL int32_t whim_keep_nearest(whim_neighbour *all, int32_t count, int32_t n);

#endif
