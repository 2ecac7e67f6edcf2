/*
 * Recipes: expressions over maps that share a grid, and the questions that can be asked of them.
 *
 * A query looks at a window: the cells within its radius, where no shape centred on the asker is 0.
 * It works through the window a tile at a time, on the stack, and never writes to a recipe.
 * Of equal cells it takes the asker's own, then the nearest, then the first by row and column.
 */
#ifndef WHIM_RECIPE_H
#define WHIM_RECIPE_H

#include "../map/map_kernels.h"

enum { WHIM_RECIPE_MAX_DEPTH = 512, WHIM_RECIPE_MAX_RANGES = 64 };

typedef enum whim_operand_kind {
  WHIM_OPERAND_NUMBER,
  WHIM_OPERAND_MAP,
  WHIM_OPERAND_SHAPE,
  WHIM_OPERAND_CURVE,
  WHIM_OPERAND_REGISTER
} whim_operand_kind;

typedef struct whim_operand {
  whim_operand_kind kind;
  union {
    float number;
    const whim_map *map; /* or shape */
    const double *curve;
    int32_t index;
  } as;
} whim_operand;

typedef struct whim_recipe_step {
  whim_cell_op op;
  int32_t out;   /* a register */
  int32_t first; /* for WHIM_CELL_OP_NORMALIZE: the first of the steps that make its operand */
  int32_t range; /* and which of the recipe's ranges is its own */
  float k[2];
  whim_operand in[WHIM_MAX_OPERANDS];
} whim_recipe_step;

typedef struct whim_recipe {
  const whim_map *grid;    /* any of its maps */
  const whim_map **layers; /* its maps, and then its shapes */
  whim_recipe_step *steps;
  int32_t map_count, layer_count, step_count, register_count, range_count;
  whim_operand result;
} whim_recipe;

/* Completes a recipe whose `layers` has room for `source_count`, and `steps` for 2 * `length`.
 * `code` is postfix: -n pushes the nth source, and anything else is a whim_cell_op.
 * False if it is malformed or too deep, or unless there are maps and all have one size. */
WHIM_INTERNAL bool whim_recipe_assemble(whim_recipe *recipe, const whim_operand *sources,
                                        int32_t source_count, const double *code, size_t length);

/* Makes the recipe that is just a map. It points into itself, so it cannot be copied. */
WHIM_INTERNAL const whim_recipe *whim_recipe_of_map(whim_recipe *recipe, const whim_map *map);

/* A walk through the walls of a recipe's maps, which starts as zeros. */
typedef struct whim_walls_walk {
  int32_t next;
  const whim_map *walls;
} whim_walls_walk;

/* Moves on to walls other than the last, since maps mostly share theirs. False at the end. */
WHIM_INLINE bool whim_next_walls(const whim_recipe *recipe, whim_walls_walk *walk) {
  while (walk->next < recipe->map_count) {
    const whim_map *walls = recipe->layers[walk->next++]->walls;
    if (!walls || walls == walk->walls) continue;
    walk->walls = walls;
    return true;
  }
  return false;
}

typedef struct whim_query {
  const whim_recipe *recipe;
  whim_simd simd;
  bool placed;   /* without a place, shapes are centred on the first cell */
  double x, y;   /* the asker, in world units */
  double radius; /* in world units, or infinity. The asker's own cell is always within it */
} whim_query;

/* The greatest cell, or the least, that is neither a wall nor NaN. False if there is none. */
WHIM_INTERNAL bool whim_query_best(const whim_query *query, bool least, whim_spot *best);

/* Up to `count` cells, each the best that is at least `spacing` from those before it.
 * Returns how many. They are at the start of `scratch`, which is whim_query_top_bytes long. */
WHIM_INTERNAL size_t whim_query_top_bytes(const whim_query *query, size_t count);
WHIM_INTERNAL size_t whim_query_top(const whim_query *query, size_t count, double spacing,
                                    void *scratch);

/* The value in the asker's cell. Off the grid, each map gives its `outside`. */
WHIM_INTERNAL float whim_query_at(const whim_query *query);

/* Writes the window to a map of the recipe's size, which may be one that it reads. */
WHIM_INTERNAL void whim_query_into(const whim_query *query, whim_map *map);

/* Cells of at least a threshold, joined by walking. */
typedef struct whim_region {
  int32_t cells;
  double total;
  whim_spot peak; /* of equal cells, the nearest to the region's middle */
} whim_region;

/* A search for regions, which finds them in the order of their first cells. */
typedef struct whim_regions {
  whim_rect window;
  float *values;
  uint8_t *states;
  int32_t *members; /* of the region last found */
  size_t next;      /* no region is left before this cell */
} whim_regions;

/* `scratch` is whim_regions_bytes long, and holds all that the search reads once it has begun. */
WHIM_INTERNAL size_t whim_regions_bytes(const whim_query *query);
WHIM_INTERNAL whim_regions whim_regions_begin(const whim_query *query, float threshold,
                                              void *scratch);
WHIM_INTERNAL bool whim_regions_next(whim_regions *regions, whim_region *region);

#endif
