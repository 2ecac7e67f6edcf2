/*
 * Searches a space. What costs time here is a branch that the processor guesses wrong, and keeping
 * the best so far in order takes one for each. So a search guesses a radius from the first leaf
 * that it meets, gathers all within that, and sorts once. If it finds too few, it goes again.
 */
#include "space_tree.h"

#include "../simd/lanes.h"

#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 8)
#define SPACE_UNROLL _Pragma("GCC unroll 16")
#else
#define SPACE_UNROLL
#endif

enum { FEW_NEIGHBOURS = 32 };

WHIM_INLINE bool is_nearer(whim_neighbour a, whim_neighbour b) {
  /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): it cannot see that sort_few fills each place */
  return a.squared < b.squared || (a.squared == b.squared && a.slot < b.slot);
}

/* Puts `moved` at `at` or below it, in a heap that has the farthest on top. */
static void sift_down(whim_neighbour *heap, int32_t count, int32_t at, whim_neighbour moved) {
  while (at < count / 2) {
    int32_t child = 2 * at + 1;
    if (child + 1 < count) child += is_nearer(heap[child], heap[child + 1]);
    if (!is_nearer(moved, heap[child])) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = moved;
}

static void make_heap(whim_neighbour *all, int32_t n) {
  for (int32_t at = n / 2 - 1; at >= 0; at--) sift_down(all, n, at, all[at]);
}

/* Swaps the top of a heap of `n` with the one at `other`, which is past it. */
static void swap_top(whim_neighbour *all, int32_t n, int32_t other) {
  whim_neighbour moved = all[other];
  all[other] = all[0];
  sift_down(all, n, 0, moved);
}

/* Neighbours that have yet to be put in order. */
typedef struct few_neighbours {
  double squares[FEW_NEIGHBOURS + LEAF_ENTRIES];
  int32_t slots[FEW_NEIGHBOURS + LEAF_ENTRIES];
} few_neighbours;

/* Adds `count` to the `kept` nearest so far, and returns how many are kept. Once `n` are, they are
 * a heap. */
static int32_t keep_few(const few_neighbours *few, int32_t count, whim_neighbour *out, int32_t kept,
                        int32_t n) {
  for (int32_t i = 0; i < count; i++) {
    whim_neighbour next = {few->squares[i], few->slots[i]};
    if (kept < n) {
      out[kept++] = next;
      if (kept == n) make_heap(out, n);
    } else if (is_nearer(next, out[0])) {
      sift_down(out, n, 0, next);
    }
  }
  return kept;
}

/* Counts how many come before each, by the top bits of their distances, which compilers do in
 * vectors. An insertion sort then has next to nothing to put right. */
WHIM_INLINE void sort_few(const few_neighbours *few, int32_t count, whim_neighbour *all) {
  int32_t keys[FEW_NEIGHBOURS], before[FEW_NEIGHBOURS] = {0};
  for (int32_t i = 0; i < FEW_NEIGHBOURS; i++) {
    uint64_t bits;
    memcpy(&bits, &few->squares[i], sizeof bits);
    keys[i] = ((int32_t)(bits >> 32) & (INT32_MAX - (FEW_NEIGHBOURS - 1))) | i;
  }
  for (int32_t i = 0; i < count; i++) {
    SPACE_UNROLL
    for (int j = 0; j < FEW_NEIGHBOURS; j++) before[j] += keys[i] < keys[j];
  }
  for (int32_t i = 0; i < count; i++)
    all[before[i]] = (whim_neighbour){few->squares[i], few->slots[i]};
  for (int32_t i = 1; i < count; i++) {
    if (WHIM_LIKELY(all[i - 1].squared < all[i].squared)) continue;
    whim_neighbour moved = all[i];
    int32_t at = i;
    for (; at > 0 && is_nearer(moved, all[at - 1]); at--) all[at] = all[at - 1];
    all[at] = moved;
  }
}

int32_t whim_keep_nearest(whim_neighbour *all, int32_t count, int32_t n) {
  if (n > count) n = count;
  if (n <= 0) return 0;
  if (count <= FEW_NEIGHBOURS) {
    few_neighbours few;
    for (int32_t i = 0; i < count; i++) {
      few.squares[i] = all[i].squared;
      few.slots[i] = all[i].slot;
    }
    sort_few(&few, count, all);
    return n;
  }
  make_heap(all, n);
  for (int32_t i = n; i < count; i++) {
    if (is_nearer(all[i], all[0])) swap_top(all, n, i);
  }
  for (int32_t last = n - 1; last > 0; last--) swap_top(all, last, last);
  return n;
}

/* A search under way. It has no arrays, so that it can live in registers. */
typedef struct space_search {
  const whim_space *space;
  whim_point from;
  double bound, bound_slot; /* a neighbour that comes after this one does not count */
  uint64_t waiting;         /* a byte for each level, with a bit for each child still to visit */
  int32_t n, level;
  int32_t few, kept; /* how many neighbours are among the few, and among the results */
} space_search;

/* For each level, the node on the way down, and the least squared distance that an entry of each of
 * its children can have, even after rounding: NaN if there is none. */
typedef struct space_notes {
  int32_t path[WHIM_SPACE_LEVELS];
  double gaps[WHIM_SPACE_LEVELS][BRANCHES];
} space_notes;

/* The lowest child that waits and still matters, or -1. */
WHIM_INLINE int32_t next_waiting(space_search *s, const space_notes *notes) {
  while (s->waiting) {
    int bit = whim_lowest_bit(s->waiting), lane = bit % BRANCHES, level = s->level = bit / BRANCHES;
    int32_t parent = notes->path[level];
    double gap = notes->gaps[level][lane];
    s->waiting &= s->waiting - 1;
    if (gap < s->bound ||
        (gap == s->bound && s->space->levels[level][parent].least_slot[lane] < s->bound_slot)) {
      return parent * BRANCHES + lane;
    }
  }
  return -1;
}

WHIM_INLINE void make_room_for_more(space_search *s, const few_neighbours *few,
                                    whim_neighbour *out) {
  s->kept = keep_few(few, s->few, out, s->kept, s->n);
  s->few = 0;
  if (s->kept < s->n) return;
  s->bound = out[0].squared;
  s->bound_slot = out[0].slot;
}

/* The square of a radius that most likely holds `n`, where points lie as they do in a leaf. A
 * circle of 0.18 of the squared diagonal holds about as many as the leaf, and the rest is a margin.
 */
WHIM_INLINE double likely_reach(const space_node *node, int lane, int32_t n) {
  double dx = node->high[0][lane] - node->low[0][lane],
         dy = node->high[1][lane] - node->low[1][lane];
  double dz = node->high[2][lane] - node->low[2][lane];
  double diagonal = dx * dx + dy * dy + (dz < HUGE_VAL ? dz * dz : 0);
  return diagonal * (0.18 / LEAF_ENTRIES * (n * 1.25 + 3.5));
}

/* The first of the nearest. Bits order as the gaps do, with NaN last, and compare with no branch.
 */
WHIM_INLINE int nearest_lane(const double *gaps) {
  uint64_t least = UINT64_MAX;
  for (unsigned lane = 0; lane < BRANCHES; lane++) {
    uint64_t key;
    memcpy(&key, &gaps[lane], sizeof key);
    key = key / BRANCHES * BRANCHES + lane;
    least = key < least ? key : least;
  }
  return (int)(least % BRANCHES);
}

#define WHIM_KERNELS "../spatial/space_search_kernels.h"
#include "../simd/each_width.h"

int32_t whim_space_nearest(const whim_space *space, whim_point from, int32_t n, double radius,
                           whim_neighbour *out) {
  if (n <= 0) return 0;
  from = space_project(space, from);
  /* A little too far, since a square root may round down to the radius. */
  double bound = radius * radius * (1 + 4 * DBL_EPSILON);
  int32_t count = WHIM_FOR_WIDTH(space->simd, search_space)(space, &from, n, bound, out);
  while (count > 0 && !(sqrt(out[count - 1].squared) <= radius)) count--;
  return count;
}

int32_t whim_space_before(const whim_space *space, whim_point from, int32_t slot, int32_t n,
                          double radius, whim_neighbour *out) {
  if (slot >= space->slots || space->entry_of[slot] < 0) return -1;
  const double *at = space->entries[space->entry_of[slot]].at;
  from = space_project(space, from);
  double squared = whim_squared_distance(from, (whim_point){at[0], at[1], at[2]});
  if (!(sqrt(squared) <= radius)) return -1;
  int32_t last = WHIM_FOR_WIDTH(space->simd, search_space)(space, &from, n, squared, out) - 1;
  while (last >= 0 && out[last].slot != slot) last--;
  return last;
}
