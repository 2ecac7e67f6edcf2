/*
 * Floods and distance fields are one search, Dijkstra's. It goes in rounds: cells that lie within
 * the shortest move of each other cannot improve each other, so each round takes all such cells of
 * the frontier, with no sorting and hardly a branch. If costs keep cells waiting for too many
 * rounds, a heap takes over. The result does not depend on the order.
 *
 * Without costs, most moves need no trying, since a shortest route can take its diagonals first and
 * turns only at a wall's corner. So where corners are few, rays fill the cells, and the frontier
 * has only their ends (Sturtevant and Rabin's canonical Dijkstra). Each corner costs some branches
 * that cannot be predicted, so among many, trying every move is quicker.
 *
 * Moves are whole numbers, so that without costs, routes of equal length tie exactly.
 */
#include "map_walk.h"

#include "../curve/curve.h"

#include <string.h>

#define STRAIGHT 34359738368.0        /* 2^35 */
#define DIAGONAL 48592007999.0        /* sqrt 2 times that, rounded down */
#define MOST_EXACT 9007199254740992.0 /* 2^53 */
#define FARTHEST 1e300
#define UNREACHED 2e300
#define BLOCKED (-(double)INFINITY)

/* No walk on the largest map is longer, in cells. */
#define LONGEST_WALK 134217728.0

/* A costly move adds at least this share of the distance so far, so that floats still show a slope.
 */
#define LEAST_RISE (1.0 / 4194304)

/* A search over `area` and a blocked border round it. Each array has an entry for every cell. */
typedef struct walk_search {
  whim_rect area;
  ptrdiff_t stride;
  double farthest; /* the greatest distance that counts */
  double *distances;
  int32_t *queue; /* up to `next` are settled, and up to `count` is the frontier */
  ptrdiff_t next, count;
  uint8_t *fresh;  /* 1 for floor that has not been in the queue */
  uint8_t *moves;  /* for rays: a bit for each that is yet to leave a cell of the frontier */
  int32_t *places; /* in the heap, which is the frontier counted from 1 */
  float *costs;
} walk_search;

enum {
  PLAIN_BYTES = sizeof(double) + sizeof(int32_t) + 2 * sizeof(uint8_t),
  COSTLY_BYTES = PLAIN_BYTES + sizeof(int32_t) + sizeof(float)
};

typedef enum walk_mode { PLAIN_ROUNDS, COSTLY_ROUNDS, BY_HEAP } walk_mode;

/* Rounded up, so that each array is aligned. */
static size_t entries(int32_t width, int32_t height) {
  return (((size_t)width + 2) * ((size_t)height + 2) + 3) / 4 * 4;
}

static ptrdiff_t start_of_row(const walk_search *s, int32_t row) {
  return (row + 1) * s->stride + 1;
}

static walk_search new_search(const whim_map *map, whim_rect area, double limit, void *scratch) {
  size_t size = entries(area.width, area.height), width = (size_t)area.width;
  walk_search s = {.area = area, .stride = area.width + 2, .distances = scratch};
  s.farthest = limit * STRAIGHT < FARTHEST ? (limit + WHIM_MAP_TOLERANCE) * STRAIGHT : FARTHEST;
  s.queue = (int32_t *)(s.distances + size);
  s.fresh = (uint8_t *)(s.queue + size);
  s.moves = s.fresh + size;
  const double first_distance[2] = {BLOCKED, UNREACHED};
  memset(s.fresh, 0, size);
  for (int32_t i = 0; i < s.stride; i++) {
    s.distances[i] = s.distances[(area.height + 1) * s.stride + i] = BLOCKED;
  }
  for (int32_t row = 0; row < area.height; row++) {
    const float *walls = map->walls ? whim_map_row(map->walls, area.top + row) + area.left : NULL;
    double *distances = s.distances + start_of_row(&s, row);
    uint8_t *fresh = s.fresh + start_of_row(&s, row);
    distances[-1] = distances[area.width] = BLOCKED;
    /* No cell holds -0, so bits will do. */
    if (!walls || (*walls == 0 && !memcmp(walls, walls + 1, (width - 1) * sizeof *walls))) {
      memset(fresh, 1, width);
      for (size_t i = 0; i < width; i++) distances[i] = UNREACHED;
      continue;
    }
    for (size_t i = 0; i < width; i++) {
      uint32_t wall;
      memcpy(&wall, walls + i, sizeof wall);
      distances[i] = first_distance[fresh[i] = wall == 0];
    }
  }
  return s;
}

/* Moves a cell up the heap from a place, to where it belongs. */
WHIM_INLINE void sift_up(walk_search *s, int32_t cell, ptrdiff_t place) {
  for (; place > 1 && s->distances[cell] < s->distances[s->queue[place / 2]]; place /= 2) {
    s->places[s->queue[place] = s->queue[place / 2]] = (int32_t)place;
  }
  s->places[s->queue[place] = cell] = (int32_t)place;
}

/* The gap sinks to the bottom before it is filled, which takes no branch on a distance. */
WHIM_INLINE int32_t take_nearest(walk_search *s) {
  int32_t nearest = s->queue[1], last = s->queue[s->count--];
  ptrdiff_t gap = 1;
  for (ptrdiff_t child = 2; child <= s->count; gap = child, child *= 2) {
    child +=
        (s->distances[s->queue[child + 1]] < s->distances[s->queue[child]]) & (child < s->count);
    s->places[s->queue[gap] = s->queue[child]] = (int32_t)gap;
  }
  sift_up(s, last, gap);
  return nearest;
}

/* Adds a cell to the frontier, if `may` and it is fresh. That cannot be predicted, so no branch. */
WHIM_INLINE void enqueue(walk_search *s, ptrdiff_t cell, bool may) {
  s->queue[s->count] = (int32_t)cell;
  s->count += may ? s->fresh[cell] : 0;
  s->fresh[cell] &= !may;
}

/* `start` is NaN for a move that is barred. */
WHIM_INLINE void try_move(walk_search *s, walk_mode mode, ptrdiff_t from, double start,
                          ptrdiff_t to, bool is_straight) {
  double length = is_straight ? STRAIGHT : DIAGONAL, known = s->distances[to];
  if (mode != PLAIN_ROUNDS) {
    double least = fabs(start) * LEAST_RISE;
    length *= ((double)s->costs[from] + s->costs[to]) * 0.5;
    length = length > least ? length : least;
  }
  double best = s->distances[to] = start + length < known ? start + length : known;
  if (mode == PLAIN_ROUNDS) {
    /* A diagonal's end is also beside a nearer cell, which finds it in time. */
    if (is_straight) enqueue(s, to, true);
  } else if (mode == COSTLY_ROUNDS) {
    enqueue(s, to, best < UNREACHED);
  } else if (s->fresh[to] ? best < UNREACHED : best < known) {
    sift_up(s, (int32_t)to, s->fresh[to] ? ++s->count : s->places[to]);
    s->fresh[to] = 0;
  }
}

WHIM_INLINE void expand(walk_search *s, walk_mode mode, ptrdiff_t cell) {
  ptrdiff_t stride = s->stride;
  const double *here = s->distances + cell, start = *here;
  /* Times 0, a wall's distance is NaN, which bars the diagonals that would cut its corner. */
  double up = start + here[-stride] * 0, down = start + here[stride] * 0;
  double left = here[-1] * 0, right = here[1] * 0;
  try_move(s, mode, cell, start, cell - stride, true);
  try_move(s, mode, cell, start, cell - 1, true);
  try_move(s, mode, cell, start, cell + 1, true);
  try_move(s, mode, cell, start, cell + stride, true);
  try_move(s, mode, cell, up + left, cell - stride - 1, false);
  try_move(s, mode, cell, up + right, cell - stride + 1, false);
  try_move(s, mode, cell, down + left, cell + stride - 1, false);
  try_move(s, mode, cell, down + right, cell + stride + 1, false);
}

static void start_at(walk_search *s, whim_stamp source) {
  int32_t column = source.column - s->area.left, row = source.row - s->area.top;
  if (column < 0 || column >= s->area.width || row < 0 || row >= s->area.height) return;
  ptrdiff_t cell = start_of_row(s, row) + column;
  if (s->fresh[cell]) s->distances[cell] = 0;
  enqueue(s, cell, true);
}

/* No distance in the frontier is below `bound`. It gives up when cells have waited `patience`
 * times. */
WHIM_INLINE void walk_in_rounds(walk_search *s, walk_mode mode, double bound, double shortest,
                                int64_t patience) {
  while (s->next < s->count && bound <= s->farthest && patience > 0) {
    bound += shortest;
    double ready_below = bound < s->farthest ? bound : s->farthest;
    /* What a round finds may belong to that round too. */
    for (ptrdiff_t i = s->next, ready = i; i < s->count;) {
      for (; i < s->count; i++) {
        int32_t cell = s->queue[i];
        s->queue[i] = s->queue[ready];
        s->queue[ready] = cell;
        ready += s->distances[cell] < ready_below;
      }
      while (s->next < ready) expand(s, mode, s->queue[s->next++]);
    }
    patience -= s->count - s->next;
  }
}

/* Leaves a cell in the frontier, to be left by these moves. */
WHIM_INLINE void put_off(walk_search *s, ptrdiff_t cell, unsigned moves) {
  s->queue[s->count] = (int32_t)cell;
  s->count += !s->moves[cell];
  s->moves[cell] |= (uint8_t)moves;
}

/* Lowers the cells that lie straight ahead, until one is no further, or a wall beside them ends.
 * Here `fresh` is 1 for all floor. */
WHIM_INLINE void cast_ray(walk_search *s, ptrdiff_t cell, int move, double horizon) {
  /* By the move and by which sides open up: the diagonals that lead round. */
  static const uint8_t turns[4][4] = {{0x01, 0x10, 0x20, 0x30},
                                      {0x02, 0x10, 0x40, 0x50},
                                      {0x04, 0x20, 0x80, 0xA0},
                                      {0x08, 0x40, 0x80, 0xC0}};
  ptrdiff_t step = whim_move_down[move] * s->stride + whim_move_across[move];
  ptrdiff_t side = whim_move_down[move] ? 1 : s->stride;
  unsigned behind = s->fresh[cell - side] + 2U * s->fresh[cell + side];
  double distance = s->distances[cell] + STRAIGHT;
  while (distance < s->distances[cell += step]) {
    unsigned beside = s->fresh[cell - side] + 2U * s->fresh[cell + side];
    s->distances[cell] = distance;
    if (beside & ~behind || distance > horizon) {
      put_off(s, cell, turns[move][beside & ~behind]);
      return;
    }
    behind = beside, distance += STRAIGHT;
  }
}

/* Goes along a diagonal, with a ray to either side from each cell. */
WHIM_INLINE void cast_fan(walk_search *s, ptrdiff_t cell, int move, double horizon) {
  ptrdiff_t across = whim_move_across[move], down = whim_move_down[move] * s->stride;
  do {
    cast_ray(s, cell, across < 0 ? 1 : 2, horizon);
    cast_ray(s, cell, down < 0 ? 0 : 3, horizon);
    double distance = s->distances[cell] + DIAGONAL;
    bool is_open = s->fresh[cell + across] & s->fresh[cell + down];
    if (!is_open || !(distance < s->distances[cell += across + down])) return;
    s->distances[cell] = distance;
  } while (s->distances[cell] <= horizon);
  put_off(s, cell, 1U << move);
}

/* A cell that is lowered again is left again, so the order decides only the speed. Returns false
 * on coming to where sums are rounded, since the order of a route's moves would then matter. */
static bool walk_by_rays(walk_search s) {
  enum { ROUND = 4, RAY = 24, DIAGONALS = 0xF0 }; /* the first two in cells */
  memset(s.moves, 0, entries(s.area.width, s.area.height));
  for (ptrdiff_t i = 0; i < s.count; i++) s.fresh[s.queue[i]] = 1, s.moves[s.queue[i]] = DIAGONALS;
  for (int64_t round = 0; s.count > 0 && (double)round * STRAIGHT <= s.farthest; round += ROUND) {
    double bound = (double)(round + ROUND) * STRAIGHT;
    double horizon = fmin(bound + RAY * STRAIGHT, s.farthest);
    if (horizon + DIAGONAL > MOST_EXACT) return false;
    for (ptrdiff_t i = 0; i < s.count;) {
      int32_t cell = s.queue[i];
      if (s.distances[cell] >= bound || s.distances[cell] > s.farthest) {
        i++;
        continue;
      }
      unsigned moves = s.moves[cell];
      s.queue[i] = s.queue[--s.count];
      for (s.moves[cell] = 0; moves; moves &= moves - 1) {
        int move = whim_lowest_bit(moves);
        if (move < WHIM_MOVES / 2) {
          cast_ray(&s, cell, move, horizon);
        } else {
          cast_fan(&s, cell, move, horizon);
        }
      }
    }
  }
  return true;
}

/* Forgets all but the goals. */
static void start_again(walk_search *s) {
  s->count = 0;
  for (ptrdiff_t cell = 0; cell < start_of_row(s, s->area.height); cell++) {
    if (s->distances[cell] > 0) s->distances[cell] = UNREACHED;
    enqueue(s, cell, s->distances[cell] == 0);
  }
}

/* It counts the goals, and walls that have floor above them and to their left, eight at a time. */
static bool has_few_corners(const walk_search *s) {
  enum { CELLS_FOR_A_CORNER = 32 };
  ptrdiff_t spare = (ptrdiff_t)s->area.width * s->area.height / CELLS_FOR_A_CORNER - s->count;
  const uint8_t *end = s->fresh + start_of_row(s, s->area.height);
  for (const uint8_t *at = s->fresh + start_of_row(s, 0); end - at >= 8 && spare >= 0; at += 8) {
    uint64_t here, left, above;
    memcpy(&here, at, 8), memcpy(&left, at - 1, 8), memcpy(&above, at - s->stride, 8);
    spare -= (ptrdiff_t)((~here & left & above) * 0x0101010101010101U >> 56);
  }
  return spare >= 0;
}

/* In these `s` is a copy, so that the compiler knows that no store changes it. */
static void walk_plainly(walk_search s) {
  if (has_few_corners(&s)) {
    if (walk_by_rays(s)) return;
    start_again(&s);
  }
  s.farthest -= STRAIGHT - 1; /* no move from further out ends in reach */
  walk_in_rounds(&s, PLAIN_ROUNDS, 0, STRAIGHT, INT64_MAX);
}

static void walk_with_costs(walk_search s, double nearest, float cheapest) {
  enum { WAITS_FOR_EACH_CELL = 24 };
  int64_t patience = (int64_t)WAITS_FOR_EACH_CELL * s.area.width * s.area.height;
  walk_in_rounds(&s, COSTLY_ROUNDS, nearest, STRAIGHT * cheapest, patience);
  s.queue += s.next - 1;
  s.count -= s.next;
  for (ptrdiff_t place = 1; place <= s.count; place++) sift_up(&s, s.queue[place], place);
  while (s.count > 0 && s.distances[s.queue[1]] <= s.farthest)
    expand(&s, BY_HEAP, take_nearest(&s));
}

static double longest(double radius) {
  return radius < LONGEST_WALK ? radius : LONGEST_WALK;
}

static int32_t reach_of(double radius) {
  return (int32_t)(longest(radius) + WHIM_MAP_TOLERANCE);
}

size_t whim_map_flood_bytes(const whim_map *map, double radius) {
  int32_t side = 2 * reach_of(radius) + 1;
  size_t size =
      entries(side < map->width ? side : map->width, side < map->height ? side : map->height);
  return size * PLAIN_BYTES;
}

static void add_reached(const walk_search *s, whim_map *map, const double *curve, double radius,
                        float strength) {
  enum { BATCH = 128 };
  double full = radius > 0 ? radius * STRAIGHT : 1;
  double values[BATCH];
  int32_t columns[BATCH] = {0};
  for (int32_t row = 0; row < s->area.height; row++) {
    const double *distances = s->distances + start_of_row(s, row);
    float *cells = whim_map_row(map, s->area.top + row) + s->area.left;
    for (int32_t column = 0; column < s->area.width;) {
      size_t count = 0;
      for (; column < s->area.width && count < BATCH; column++) {
        columns[count] = column;
        values[count] = distances[column] / full;
        count += fabs(distances[column]) <= s->farthest;
      }
      whim_curve_map(curve, values, count);
      for (size_t i = 0; i < count; i++) cells[columns[i]] += (float)values[i] * strength;
    }
  }
}

void whim_map_flood(whim_map *map, whim_stamp source, const double *curve, double radius,
                    void *scratch) {
  if (!whim_map_holds(map, source.column, source.row)) return;
  whim_rect area = whim_map_around(map, source.column, source.row, reach_of(radius));
  if (map->walls) whim_map_prefetch(map->walls, area);
  walk_search s = new_search(map, area, longest(radius), scratch);
  whim_map_prefetch(map, area);
  start_at(&s, source);
  walk_plainly(s);
  add_reached(&s, map, curve, radius, source.strength);
}

size_t whim_map_distances_bytes(const whim_map *map) {
  return entries(map->width, map->height) * COSTLY_BYTES;
}

/* Copies the costs, and returns the cheapest cell of floor, or the first whose cost is not above 0.
 */
static whim_spot read_costs(walk_search *s, const whim_map *cost) {
  size_t size = entries(s->area.width, s->area.height);
  whim_spot cheapest = {0, 0, INFINITY};
  s->places = (int32_t *)(void *)(s->moves + size);
  s->costs = (float *)(s->places + size);
  memset(s->places, 0, size * (sizeof *s->places + sizeof *s->costs));
  for (int32_t row = 0; row < s->area.height; row++) {
    for (int32_t column = 0; column < s->area.width; column++) {
      ptrdiff_t cell = start_of_row(s, row) + column;
      float value = s->costs[cell] = cost ? whim_map_row(cost, row)[column] : 1;
      if (value >= cheapest.value || !s->fresh[cell]) continue;
      cheapest = (whim_spot){column, row, value};
      if (!(value > 0)) return cheapest;
    }
  }
  return cheapest;
}

/* Multiplies the field by -`flee`, and makes walls of the cells that it did not reach. The frontier
 * is then those with nothing lower beside them, from which the rest are found. Returns the least.
 */
static double turn_over(walk_search *s, double flee) {
  ptrdiff_t first = start_of_row(s, 0), end = start_of_row(s, s->area.height) - 2;
  double *distances = s->distances, least = 0;
  for (ptrdiff_t cell = first; cell < end; cell++) {
    s->fresh[cell] = fabs(distances[cell]) <= s->farthest;
    distances[cell] = s->fresh[cell] ? distances[cell] * -flee : BLOCKED;
  }
  s->count = 0;
  s->farthest = FARTHEST;
  for (ptrdiff_t cell = first; cell < end; cell++) {
    bool is_lowest = s->fresh[cell];
    for (int move = 0; move < WHIM_MOVES / 2; move++) {
      double beside = distances[cell + whim_move_down[move] * s->stride + whim_move_across[move]];
      is_lowest &= (beside >= distances[cell]) | (beside == BLOCKED);
    }
    if (is_lowest && distances[cell] < least) least = distances[cell];
    enqueue(s, cell, is_lowest);
  }
  return least;
}

WHIM_INLINE void write_cells(float *cells, const double *distances, int32_t count, double farthest,
                             double unit) {
  for (int32_t i = 0; i < count; i++) {
    double world = distances[i] * unit,
           beyond = fabs(distances[i]) <= farthest ? BLOCKED : INFINITY;
    cells[i] = (float)(world > beyond ? world : beyond) + 0.0F;
  }
}

bool whim_map_distances(whim_map *map, const whim_distances *field, void *scratch,
                        whim_spot *fault) {
  walk_search s =
      new_search(map, (whim_rect){0, 0, map->width, map->height}, field->limit, scratch);
  whim_spot cheapest = {0, 0, 1};
  if (field->cost || field->flee > 0) cheapest = read_costs(&s, field->cost);
  if (!(cheapest.value > 0)) {
    *fault = cheapest;
    return false;
  }
  for (size_t i = 0; i < field->goal_count; i++) start_at(&s, field->goals[i]);
  if (field->cost) {
    walk_with_costs(s, 0, cheapest.value);
  } else {
    walk_plainly(s);
  }
  if (field->flee > 0) {
    double least = turn_over(&s, field->flee);
    walk_with_costs(s, least, cheapest.value);
  }
  double unit = map->cell / STRAIGHT;
  for (int32_t row = 0; row < map->height; row++) {
    const double *distances = s.distances + start_of_row(&s, row);
    float *cells = whim_map_row(map, row);
    int32_t i = 0;
    /* Compilers do a fixed count in vectors. */
    for (; i + 8 <= map->width; i += 8) write_cells(cells + i, distances + i, 8, s.farthest, unit);
    write_cells(cells + i, distances + i, map->width - i, s.farthest, unit);
  }
  return true;
}

static bool is_wall(const whim_map *map, int32_t column, int32_t row) {
  return map->walls && whim_map_row(map->walls, row)[column] != 0;
}

bool whim_map_step(const whim_map *map, bool down, whim_spot *spot) {
  const whim_map *cost = down ? map->cost : NULL;
  int32_t column = spot->column, row = spot->row;
  if (!whim_map_holds(map, column, row)) return false;
  float here = whim_map_row(map, row)[column];
  bool found = false;
  double least = 0;
  for (int move = 0; move < WHIM_MOVES; move++) {
    whim_spot to = {column + whim_move_across[move], row + whim_move_down[move], 0};
    if (!whim_map_holds(map, to.column, to.row) || is_wall(map, to.column, to.row)) continue;
    bool diagonal = to.column != column && to.row != row;
    if (diagonal && (is_wall(map, to.column, row) || is_wall(map, column, to.row))) continue;
    to.value = whim_map_row(map, to.row)[to.column];
    if (!(down ? to.value < here : to.value > here)) continue;
    double rest = down ? to.value : -to.value;
    if (cost) {
      double both = (double)whim_map_row(cost, row)[column] + whim_map_row(cost, to.row)[to.column];
      rest += both * 0.5 * (diagonal ? DIAGONAL / STRAIGHT : 1) * map->cell;
    }
    if (found && !(rest < least)) continue;
    found = true;
    least = rest;
    *spot = to;
  }
  return found;
}
