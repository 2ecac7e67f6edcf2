/* Builds a space's tree, and keeps it as points come and go. */
#include "space_tree.h"

/* Bounds the time that any order of points can take. Giving up only leaves a split untidy. */
enum { MOST_PARTITIONS = 48 };

enum { CACHE_LINE = 64 };

static size_t holders_of(size_t count, size_t each) {
  return count > each ? (count + each - 1) / each : 1;
}

size_t whim_space_bytes(int32_t count) {
  size_t leaves = holders_of((size_t)count, LEAF_ENTRIES);
  size_t nodes = leaves / (BRANCHES - 1) + WHIM_SPACE_LEVELS;
  return sizeof(whim_space) + CACHE_LINE + nodes * sizeof(space_node) +
         leaves * (sizeof(space_leaf) + LEAF_ENTRIES * (sizeof(space_entry) + sizeof(int32_t)));
}

whim_space *whim_space_init(void *memory, int32_t capacity, whim_plane plane, whim_simd simd) {
  whim_space *space = (whim_space *)memory;
  char *rest = (char *)(space + 1);
  size_t leaves = holders_of((size_t)capacity, LEAF_ENTRIES), nodes = leaves;
  *space = (whim_space){
      .plane = plane, .simd = simd, .capacity = capacity, .bytes = whim_space_bytes(capacity)};
  space->leaves = (space_leaf *)(rest + -(uintptr_t)rest % CACHE_LINE);
  space->entries = (space_entry *)(space->leaves + leaves);
  space->entry_of = (int32_t *)(space->entries + leaves * LEAF_ENTRIES);
  space_node *next = (space_node *)(space->entry_of + leaves * LEAF_ENTRIES);
  for (int level = 0; level < WHIM_SPACE_LEVELS; level++) {
    space->levels[level] = next;
    nodes = holders_of(nodes, BRANCHES);
    next += nodes;
  }
  return space;
}

/* Over the same four axes as an entry. */
typedef struct space_box {
  double low[4], high[4];
} space_box;

WHIM_INLINE space_box empty_box(void) {
  return (space_box){{HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL},
                     {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
}

/* It passes over NaN. */
WHIM_INLINE void widen_box(space_box *box, int axis, double low, double high) {
  box->low[axis] = space_min(low, box->low[axis]);
  box->high[axis] = space_max(high, box->high[axis]);
}

/* Copies a leaf's entries to it, and returns their box. */
static space_box fit_leaf(whim_space *space, int32_t at) {
  space_leaf *leaf = &space->leaves[at];
  space_box box = empty_box();
  for (int32_t i = 0, entry = at * LEAF_ENTRIES; i < LEAF_ENTRIES; i++, entry++) {
    const double *from = space->entries[entry].at;
    if (entry >= space->used || isnan(from[0])) {
      leaf->at[0][i] = leaf->at[1][i] = leaf->at[2][i] = NAN;
      continue;
    }
    widen_box(&box, 0, leaf->at[0][i] = from[0], from[0]);
    widen_box(&box, 1, leaf->at[1][i] = from[1], from[1]);
    leaf->at[2][i] = from[2];
    widen_box(&box, 2, space_max(from[2], -HUGE_VAL), space_min(from[2], HUGE_VAL));
    widen_box(&box, SLOT_AXIS, from[SLOT_AXIS], 0);
    leaf->slots[i] = (int32_t)from[SLOT_AXIS];
    space->entry_of[leaf->slots[i]] = entry;
  }
  return box;
}

static space_box fit_node(const space_node *node) {
  space_box box = empty_box();
  for (int i = 0; i < BRANCHES; i++) {
    widen_box(&box, 0, node->low[0][i], node->high[0][i]);
    widen_box(&box, 1, node->low[1][i], node->high[1][i]);
    widen_box(&box, 2, node->low[2][i], node->high[2][i]);
    widen_box(&box, SLOT_AXIS, node->least_slot[i], 0);
  }
  return box;
}

static void set_child(space_node *level, int32_t child, space_box box) {
  space_node *node = &level[child / BRANCHES];
  int lane = child % BRANCHES;
  for (int axis = 0; axis < 3; axis++) {
    node->low[axis][lane] = box.low[axis];
    node->high[axis][lane] = box.high[axis];
  }
  node->least_slot[lane] = box.low[SLOT_AXIS];
  if (box.low[SLOT_AXIS] == HUGE_VAL) node->low[0][lane] = node->high[0][lane] = NAN;
}

/* Brings the tree up to date with the entries from `first` to `last`. */
static void refit(whim_space *space, int32_t first, int32_t last) {
  int32_t count = (int32_t)holders_of((size_t)space->used, LEAF_ENTRIES), level = 0;
  first /= LEAF_ENTRIES;
  last /= LEAF_ENTRIES;
  do {
    for (int32_t at = first; at <= last; at++) {
      space_box box = level == 0 ? fit_leaf(space, at) : fit_node(&space->levels[level - 1][at]);
      set_child(space->levels[level], at, box);
    }
    for (int32_t at = count; last == count - 1 && at % BRANCHES != 0; at++) {
      set_child(space->levels[level], at, empty_box());
    }
    first /= BRANCHES;
    last /= BRANCHES;
    count = (int32_t)holders_of((size_t)count, BRANCHES);
    level++;
  } while (count > 1);
  space->height = level;
}

/* Moves those below `pivot` to the front, with no branch to guess, and returns where they end. */
static int32_t partition(space_entry *entries, int32_t first, int32_t end, int axis, double pivot) {
  space_entry *front = entries + first;
  for (space_entry *next = front; next < entries + end; next++) {
    bool is_below = next->at[axis] < pivot;
    space_entry moved = *next;
    *next = *front;
    *front = moved;
    front += is_below;
  }
  return (int32_t)(front - entries);
}

/* Quickselect: leaves the lowest along `axis` before `middle`. */
static void split_entries(space_entry *entries, int32_t count, int32_t middle, int axis) {
  int32_t first = 0, end = count;
  for (int round = 0; round < MOST_PARTITIONS && first < middle && middle < end; round++) {
    int32_t step = (end - first) / 4;
    double a = entries[first + step].at[axis], b = entries[(first + end) / 2].at[axis];
    double c = entries[end - 1 - step].at[axis];
    double pivot = space_max(space_min(a, b), space_min(space_max(a, b), c));
    int32_t cut = partition(entries, first, end, axis, pivot);
    if (cut == first) {
      cut = partition(entries, first, end, axis, nextafter(pivot, HUGE_VAL));
      if (cut > middle) break;
    }
    *(cut > middle ? &end : &first) = cut;
  }
}

/* Of a sample. Points in one place go by slot, so that a search meets the ones that win the tie
 * first. */
static int widest_axis(const space_entry *entries, int32_t count) {
  space_box box = empty_box();
  for (int32_t i = 0, stride = count / 32 | 1; i < count; i += stride) {
    widen_box(&box, 0, entries[i].at[0], entries[i].at[0]);
    widen_box(&box, 1, entries[i].at[1], entries[i].at[1]);
    widen_box(&box, 2, entries[i].at[2], entries[i].at[2]);
  }
  int widest = SLOT_AXIS;
  double most = 0;
  for (int axis = 0; axis < 3; axis++) {
    double width = box.high[axis] - box.low[axis];
    widest = width > most ? axis : widest;
    most = space_max(width, most);
  }
  return widest;
}

/* Arranges entries as a k-d tree. Each split is at a power of two, as the edges of nodes are. */
static void arrange(space_entry *entries, int32_t count) {
  if (count <= LEAF_ENTRIES) return;
  int32_t half = LEAF_ENTRIES;
  while (2 * half < count) half *= 2;
  split_entries(entries, count, half, widest_axis(entries, count));
  arrange(entries, half);
  arrange(entries + half, count - half);
}

static space_entry new_entry(const whim_space *space, whim_point point, int32_t slot) {
  point = space_project(space, point);
  return (space_entry){{point.x, point.y, point.z, slot}};
}

void whim_space_fill(whim_space *space, const whim_point *points, int32_t count) {
  for (int32_t i = 0; i < count; i++) space->entries[i] = new_entry(space, points[i], i);
  space->held = space->slots = space->used = count;
  arrange(space->entries, count);
  refit(space, 0, count > 0 ? count - 1 : 0);
}

const whim_space *whim_space_build(void *memory, const whim_point *points, int32_t count) {
  whim_space *space = whim_space_init(memory, count, WHIM_PLANE_ANY, whim_simd_widest());
  whim_space_fill(space, points, count);
  return space;
}

void whim_space_remove(whim_space *space, int32_t slot) {
  int32_t entry = space->entry_of[slot];
  if (entry < 0) return;
  space->entry_of[slot] = -1;
  space->held--;
  space->entries[entry].at[0] = NAN;
  refit(space, entry, entry);
}

/* Moves a slot's point, if that leaves every box as it is. */
static bool move_in_leaf(whim_space *space, int32_t slot, whim_point point) {
  int32_t entry = space->entry_of[slot], leaf = entry / LEAF_ENTRIES;
  if (entry < 0) return false;
  const space_node *node = &space->levels[0][leaf / BRANCHES];
  space_entry moved = new_entry(space, point, slot);
  for (int axis = 0; axis < 3; axis++) {
    if (!(space_max(moved.at[axis], -HUGE_VAL) >= node->low[axis][leaf % BRANCHES] &&
          space_min(moved.at[axis], HUGE_VAL) <= node->high[axis][leaf % BRANCHES]))
      return false;
  }
  space->entries[entry] = moved;
  for (int axis = 0; axis < 3; axis++)
    space->leaves[leaf].at[axis][entry % LEAF_ENTRIES] = moved.at[axis];
  return true;
}

/*
 * Any other point goes at the end, wherever it lies. When it opens a leaf, the largest subtree that
 * ends there is arranged anew. So, as in counting in binary, one of twice the size is arranged half
 * as often, and the late comers never make more than one subtree of each size.
 */
bool whim_space_put(whim_space *space, int32_t slot, whim_point point) {
  if (slot < space->slots && move_in_leaf(space, slot, point)) return true;
  if (space->used == space->capacity) return false;
  if (slot < space->slots) {
    whim_space_remove(space, slot);
  } else {
    space->slots++;
  }
  space->held++;
  int32_t last = space->used++, first = last;
  space->entries[last] = new_entry(space, point, slot);
  if (last % LEAF_ENTRIES == 0) {
    first -= last & -last;
    int32_t held = partition(space->entries, first, last, 0, HUGE_VAL) - first;
    arrange(space->entries + first, held);
  }
  refit(space, first, last);
  return true;
}

int32_t whim_space_points(const whim_space *space, whim_point *out) {
  int32_t count = 0;
  for (int32_t slot = 0; slot < space->slots; slot++) {
    if (space->entry_of[slot] < 0) continue;
    const double *at = space->entries[space->entry_of[slot]].at;
    out[count++] = (whim_point){at[0], at[1], at[2]};
  }
  return count;
}
