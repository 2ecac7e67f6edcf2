#include "carve.h"

#include <stdlib.h>

/* Steps in a row over old floor after which the walker has stalled. */
enum { PATIENCE = 64 };

enum { EAST, NORTH, WEST, SOUTH, WAYS };
static const int32_t STEP_X[WAYS] = {1, 0, -1, 0}, STEP_Y[WAYS] = {0, 1, 0, -1};

typedef struct walker {
  const whim_map *map;
  whim_rng *rng;
  int32_t rim;    /* 1 if the outermost cells stay wall, else 0 */
  int32_t x, y;   /* always on floor */
  uint32_t way;   /* of the last step */
  uint32_t *edge; /* every floor cell with rock beside it, and some that no longer have any */
  size_t edge_count;
} walker;

/* The cell one step away, or NULL if the walker may not go there. */
static float *ahead(const walker *w, uint32_t way) {
  const whim_map *map = w->map;
  int32_t x = w->x + STEP_X[way], y = w->y + STEP_Y[way];
  if (x < w->rim || y < w->rim || x >= map->width - w->rim || y >= map->height - w->rim)
    return NULL;
  return map->cells + (size_t)y * map->stride + x;
}

static void dig(walker *w) {
  w->map->cells[(size_t)w->y * w->map->stride + w->x] = 0;
  w->edge[w->edge_count++] = (uint32_t)(w->y * w->map->width + w->x);
}

static void step(walker *w) {
  w->x += STEP_X[w->way];
  w->y += STEP_Y[w->way];
}

static bool happens(whim_rng *rng, double chance) {
  return whim_rng_next(rng) < chance * 4294967296.0;
}

static uint32_t any_way(whim_rng *rng) {
  return whim_rng_next(rng) >> 30;
}

/* The pull grows with the distance, as a share of the map's size, so a cave takes its map's shape.
 */
static uint32_t turn(const walker *w, double center_bias) {
  uint32_t way = any_way(w->rng);
  bool sideways = way == EAST || way == WEST;
  int32_t size = sideways ? w->map->width : w->map->height;
  int32_t offset = (sideways ? w->x : w->y) - size / 2;
  if (!happens(w->rng, center_bias * (2 * abs(offset)) / size)) return way;
  if (sideways) return offset > 0 ? WEST : EAST;
  return offset > 0 ? SOUTH : NORTH;
}

/* Walks until it stands on rock, or gives up. */
static bool stagger(walker *w, const whim_cave *cave) {
  for (int steps = 0; steps < PATIENCE; steps++) {
    if (!ahead(w, w->way) || !happens(w->rng, cave->straight_bias)) {
      w->way = turn(w, cave->center_bias);
    }
    const float *cell = ahead(w, w->way);
    if (!cell) continue;
    step(w);
    if (*cell != 0) return true;
  }
  return false;
}

/* Moves to rock beside the floor. While any rock is left, some of it is beside a cell of `edge`. */
static void restart(walker *w) {
  for (;;) {
    uint32_t *entry = w->edge + (size_t)whim_rng_below(w->rng, (double)w->edge_count);
    w->x = (int32_t)*entry % w->map->width;
    w->y = (int32_t)*entry / w->map->width;
    uint32_t first = any_way(w->rng);
    for (uint32_t i = 0; i < WAYS; i++) {
      w->way = (first + i) % WAYS;
      const float *cell = ahead(w, w->way);
      if (cell && *cell != 0) {
        step(w);
        return;
      }
    }
    *entry = w->edge[--w->edge_count];
  }
}

void whim_carve(const whim_map *map, const whim_cave *cave, whim_rng *rng, uint32_t *scratch) {
  for (int32_t y = 0; y < map->height; y++) {
    for (int32_t x = 0; x < map->width; x++) map->cells[(size_t)y * map->stride + x] = 1;
  }
  if (cave->floor == 0) return;
  bool rim = map->width > 2 && map->height > 2 &&
             cave->floor <= (size_t)(map->width - 2) * (size_t)(map->height - 2);
  walker w = {map, rng, rim, map->width / 2, map->height / 2, any_way(rng), NULL, 0};
  w.edge = scratch;
  dig(&w);
  for (size_t dug = 1; dug < cave->floor; dug++) {
    if (!stagger(&w, cave)) restart(&w);
    dig(&w);
  }
}
