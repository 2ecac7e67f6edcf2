/*
 * The flood is Dijkstra's search without a heap. Cells are settled in order of distance, so those
 * reached by a straight move are found in order too, as are those reached by a diagonal: two plain
 * queues do. Distances are whole numbers, so that routes of equal length tie exactly.
 */
#include "map_walk.h"

#include "../curve/curve.h"

#define STRAIGHT (INT64_C(1) << 35)
#define DIAGONAL INT64_C(48592007999) /* sqrt 2 times that, rounded down */
#define BLOCKED INT64_C(-1)

/* No walk on the largest map is longer, in cells. */
#define LONGEST_WALK 134217728.0

typedef struct queue {
  int32_t *first, *end;
} queue;

/* A search over `area` and a blocked border round it. */
typedef struct flood_search {
  whim_rect area;
  int32_t stride;
  int64_t unreached; /* the least distance that is out of reach */
  int64_t *distances;
} flood_search;

static double longest(double radius) {
  return radius < LONGEST_WALK ? radius + WHIM_MAP_TOLERANCE : LONGEST_WALK;
}

size_t whim_map_flood_bytes(const whim_map *map, double radius) {
  int32_t side = 2 * (int32_t)longest(radius) + 1;
  size_t width = (size_t)(side < map->width ? side : map->width);
  size_t height = (size_t)(side < map->height ? side : map->height);
  return (width + 2) * (height + 2) * (sizeof(int64_t) + 2 * sizeof(int32_t));
}

static int64_t *distances_of_row(const flood_search *s, int32_t row) {
  return s->distances + (ptrdiff_t)(row + 1) * s->stride + 1;
}

static void mark_walls(const flood_search *s, const whim_map *map) {
  int32_t width = s->area.width;
  int64_t unreached = s->unreached;
  for (int32_t i = -1; i <= width; i++) {
    distances_of_row(s, -1)[i] = distances_of_row(s, s->area.height)[i] = BLOCKED;
  }
  for (int32_t row = 0; row < s->area.height; row++) {
    int64_t *distances = distances_of_row(s, row);
    distances[-1] = distances[width] = BLOCKED;
    if (map->walls) {
      const float *walls = whim_map_row(map->walls, s->area.top + row) + s->area.left;
      for (int32_t i = 0; i < width; i++) distances[i] = unreached | -(int64_t)(walls[i] != 0);
    } else {
      for (int32_t i = 0; i < width; i++) distances[i] = unreached;
    }
  }
}

/* Has no branch, since whether a move is an improvement cannot be predicted. */
WHIM_INLINE void reach(int64_t *distances, int32_t cell, int64_t distance, queue *found) {
  int64_t known = distances[cell];
  distances[cell] = distance < known ? distance : known;
  *found->end = cell;
  found->end += distance < known;
}

/* A cell enters each queue at most once. If it enters both, its second turn changes nothing. */
static void walk(const flood_search *s, int32_t start, queue straight, queue diagonal) {
  int64_t *distances = s->distances;
  int32_t stride = s->stride;
  reach(distances, start, 0, &straight);
  while (straight.first < straight.end || diagonal.first < diagonal.end) {
    bool is_straight =
        diagonal.first == diagonal.end ||
        (straight.first < straight.end && distances[*straight.first] <= distances[*diagonal.first]);
    int32_t cell = is_straight ? *straight.first++ : *diagonal.first++;
    int64_t near = distances[cell] + STRAIGHT, far = distances[cell] + DIAGONAL;
    int64_t up = distances[cell - stride], down = distances[cell + stride];
    int64_t left = distances[cell - 1], right = distances[cell + 1];
    reach(distances, cell - stride, near, &straight);
    reach(distances, cell - 1, near, &straight);
    reach(distances, cell + 1, near, &straight);
    reach(distances, cell + stride, near, &straight);
    if ((up | left) >= 0) reach(distances, cell - stride - 1, far, &diagonal);
    if ((up | right) >= 0) reach(distances, cell - stride + 1, far, &diagonal);
    if ((down | left) >= 0) reach(distances, cell + stride - 1, far, &diagonal);
    if ((down | right) >= 0) reach(distances, cell + stride + 1, far, &diagonal);
  }
}

static void add_reached(const flood_search *s, whim_map *map, const double *curve, double radius,
                        float strength) {
  enum { BATCH = 128 };
  double full = radius > 0 ? radius * (double)STRAIGHT : 1;
  double values[BATCH];
  int32_t columns[BATCH] = {0};
  for (int32_t row = 0; row < s->area.height; row++) {
    const int64_t *distances = distances_of_row(s, row);
    float *cells = whim_map_row(map, s->area.top + row) + s->area.left;
    for (int32_t column = 0; column < s->area.width;) {
      size_t count = 0;
      for (; column < s->area.width && count < BATCH; column++) {
        columns[count] = column;
        values[count] = (double)distances[column] / full;
        count += (uint64_t)distances[column] < (uint64_t)s->unreached;
      }
      whim_curve_map(curve, values, count);
      for (size_t i = 0; i < count; i++) cells[columns[i]] += (float)values[i] * strength;
    }
  }
}

void whim_map_flood(whim_map *map, whim_stamp source, const double *curve, double radius,
                    void *scratch) {
  if (!whim_map_holds(map, source.column, source.row)) return;
  flood_search s;
  s.area = whim_map_around(map, source.column, source.row, (int32_t)longest(radius));
  s.stride = s.area.width + 2;
  s.unreached = (int64_t)(longest(radius) * (double)STRAIGHT) + 1;
  s.distances = scratch;
  size_t size = (size_t)s.stride * (size_t)(s.area.height + 2);
  int32_t *queues = (int32_t *)(s.distances + size);
  int32_t start = (source.row - s.area.top + 1) * s.stride + (source.column - s.area.left + 1);
  if (map->walls) whim_map_prefetch(map->walls, s.area);
  mark_walls(&s, map);
  whim_map_prefetch(map, s.area);
  walk(&s, start, (queue){queues, queues}, (queue){queues + size, queues + size});
  add_reached(&s, map, curve, radius, source.strength);
}

static bool is_wall(const whim_map *map, int32_t column, int32_t row) {
  return map->walls && whim_map_row(map->walls, row)[column] != 0;
}

bool whim_map_step(const whim_map *map, bool down, whim_spot *spot) {
  int32_t column = spot->column, row = spot->row;
  if (!whim_map_holds(map, column, row)) return false;
  spot->value = whim_map_row(map, row)[column];
  for (int move = 0; move < WHIM_MOVES; move++) {
    whim_spot to = {column + whim_move_across[move], row + whim_move_down[move], 0};
    if (!whim_map_holds(map, to.column, to.row) || is_wall(map, to.column, to.row)) continue;
    bool diagonal = to.column != column && to.row != row;
    if (diagonal && (is_wall(map, to.column, row) || is_wall(map, column, to.row))) continue;
    to.value = whim_map_row(map, to.row)[to.column];
    if (down ? to.value < spot->value : to.value > spot->value) *spot = to;
  }
  return spot->column != column || spot->row != row;
}
