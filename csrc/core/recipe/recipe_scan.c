#include "recipe_scan.h"

#include "../curve/curve.h"
#include "../base/elementary.h"

static int32_t least(int32_t a, int32_t b) {
  return a < b ? a : b;
}

static int32_t round_up(double cells) {
  return -whim_map_floor(-cells);
}

static whim_asker asker_of(const whim_query *query) {
  const whim_map *grid = query->recipe->grid;
  if (!query->placed) return (whim_asker){.placed = false};
  double column = (query->x - grid->x) / grid->cell, row = (query->y - grid->y) / grid->cell;
  return (whim_asker){true, column - 0.5, row - 0.5, whim_map_floor(column), whim_map_floor(row)};
}

static whim_rect window_of(const whim_recipe *recipe, const whim_asker *asker, double radius) {
  whim_rect window = {0, 0, recipe->grid->width, recipe->grid->height};
  int32_t column = asker->column, row = asker->row;
  if (radius < HUGE_VAL) {
    int32_t right = whim_map_floor(asker->u + radius), bottom = whim_map_floor(asker->v + radius);
    window = whim_rect_clip(window, least(round_up(asker->u - radius), column),
                            least(round_up(asker->v - radius), row),
                            right > column ? right : column, bottom > row ? bottom : row);
  }
  for (int32_t i = recipe->map_count; i < recipe->layer_count; i++) {
    int32_t reach = recipe->layers[i]->width >> 1;
    window = whim_rect_clip(window, column - reach, row - reach, column + reach, row + reach);
  }
  return window;
}

static int32_t whole_vectors(const whim_tiling *tiling, int32_t width) {
  return (width + tiling->kernels->lanes - 1) & -tiling->kernels->lanes;
}

void whim_tiling_of(whim_tiling *tiling, const whim_query *query) {
  const whim_recipe *recipe = query->recipe;
  tiling->asker = asker_of(query);
  tiling->radius = query->radius / recipe->grid->cell + WHIM_MAP_TOLERANCE;
  whim_rect window = tiling->window = window_of(recipe, &tiling->asker, tiling->radius);
  int32_t tiles = recipe->register_count + 2;
  tiling->kernels = whim_map_kernels_for(query->simd, window.width);
  int32_t width = whole_vectors(tiling, window.width > 0 ? window.width : 1);
  /* Most windows are one tile, and are spared the divisions. */
  if (width <= WHIM_TILE_WIDTH && window.height <= WHIM_TILE_HEIGHT && window.height > 0 &&
      width * window.height * tiles <= WHIM_SCAN_FLOATS) {
    tiling->width = width;
    tiling->height = window.height;
    tiling->across = tiling->count = 1;
    return;
  }
  int32_t cells = least(WHIM_SCAN_FLOATS / tiles, WHIM_TILE_CELLS);
  if (cells < width) tiling->kernels = whim_map_kernels_for(query->simd, cells);
  tiling->width = least(least(width, WHIM_TILE_WIDTH), cells & -tiling->kernels->lanes);
  tiling->height = least(cells / tiling->width, WHIM_TILE_HEIGHT);
  tiling->across = (window.width + tiling->width - 1) / tiling->width;
  tiling->count = tiling->across * ((window.height + tiling->height - 1) / tiling->height);
}

static whim_rows register_rows(const whim_scan *scan, int32_t index) {
  size_t width = (size_t)scan->tiling.width;
  return (whim_rows){scan->registers + (size_t)index * width * (size_t)scan->tiling.height, width};
}

static whim_rows uniform_rows(const whim_scan *scan, int slot, whim_rect tile, float number) {
  float *row = scan->uniform_rows + (size_t)slot * WHIM_TILE_WIDTH;
  for (int32_t i = 0; i < tile.width; i += WHIM_MAP_LANES) {
    for (int lane = 0; lane < WHIM_MAP_LANES; lane++) row[i + lane] = number;
  }
  return (whim_rows){row, 0};
}

static whim_rows shape_rows(const whim_scan *scan, const whim_map *shape, whim_rect tile) {
  const whim_asker *asker = &scan->tiling.asker;
  int32_t reach = shape->width / 2;
  return whim_map_rows(shape, tile.left + reach - asker->column, tile.top + reach - asker->row);
}

/* Only the tile of whim_query_at can be off the grid. */
WHIM_INLINE whim_rows rows_of(const whim_scan *scan, const whim_operand *operand, int slot,
                              whim_rect tile) {
  const whim_map *map = operand->as.map;
  switch (operand->kind) {
  case WHIM_OPERAND_REGISTER: return register_rows(scan, operand->as.index);
  case WHIM_OPERAND_SHAPE: return shape_rows(scan, map, tile);
  case WHIM_OPERAND_MAP:
    if (whim_map_holds(map, tile.left, tile.top)) return whim_map_rows(map, tile.left, tile.top);
    return uniform_rows(scan, slot, tile, map->outside);
  default: return uniform_rows(scan, slot, tile, operand->as.number);
  }
}

/* Curves and powers are the same scalar code that everything else in whim uses, in doubles. */
static void apply_in_doubles(const whim_scan *scan, const whim_recipe_step *step, whim_rect tile) {
  whim_rows in = rows_of(scan, &step->in[0], 0, tile), out = register_rows(scan, step->out);
  whim_rows exponents = step->op == WHIM_CELL_OP_POWER ? rows_of(scan, &step->in[1], 1, tile) : in;
  size_t width = (size_t)tile.width;
  for (size_t row = 0; row < (size_t)tile.height; row++) {
    const float *from = in.cells + row * in.stride, *by = exponents.cells + row * exponents.stride;
    float *to = out.cells + row * out.stride;
    if (step->op == WHIM_CELL_OP_POWER) {
      for (size_t i = 0; i < width; i++) to[i] = (float)whim_pow(from[i], by[i]);
    } else {
      double values[WHIM_TILE_WIDTH];
      for (size_t i = 0; i < width; i++) values[i] = from[i];
      whim_curve_map(step->in[1].as.curve, values, width);
      for (size_t i = 0; i < width; i++) to[i] = isnan(from[i]) ? NAN : (float)values[i];
    }
    for (int32_t i = tile.width; i < whole_vectors(&scan->tiling, tile.width); i++) to[i] = 0;
  }
}

static void copy_rows(whim_task *task, whim_rows rows) {
  task->op = WHIM_CELL_OP_SCALED;
  task->k[0] = task->k[1] = 1;
  task->in[0] = rows;
}

/* One pass takes a gate and a set of walls. This makes room for more, when a query has more. */
static void screen_early(whim_scan *scan, whim_rect tile) {
  whim_screen *screen = &scan->screen;
  scan->tiling.kernels->screen(screen, tile.width, tile.height);
  copy_rows(&screen->task, screen->task.out);
  screen->gate.cells = screen->walls.cells = NULL;
}

static float screen_task(whim_scan *scan, whim_rect tile, int flags) {
  whim_screen *screen = &scan->screen;
  const whim_recipe *recipe = scan->recipe;
  const whim_tiling *tiling = &scan->tiling;
  if (flags & WHIM_SCREEN_NEGATE) {
    screen->task.k[0] = -screen->task.k[0];
    screen->task.k[1] = -screen->task.k[1];
  }
  screen->gate.cells = screen->walls.cells = NULL;
  if (tiling->radius < HUGE_VAL) {
    screen->gate = register_rows(scan, recipe->register_count + 1);
    tiling->kernels->disc(screen->gate, tile, &tiling->asker, tiling->radius);
  }
  for (int32_t i = recipe->map_count; i < recipe->layer_count; i++) {
    if (screen->gate.cells) screen_early(scan, tile);
    screen->gate = shape_rows(scan, recipe->layers[i], tile);
  }
  for (whim_walls_walk walk = {0}; flags & WHIM_SCREEN_WALLS && whim_next_walls(recipe, &walk);) {
    if (screen->walls.cells) screen_early(scan, tile);
    screen->walls = whim_map_rows(walk.walls, tile.left, tile.top);
  }
  return tiling->kernels->screen(screen, tile.width, tile.height);
}

/* Copies `values` to `scan->screen.task.out`, with NaN outside the window. Returns the greatest. */
static float screen_rows(whim_scan *scan, whim_rect tile, whim_rows values, int flags) {
  copy_rows(&scan->screen.task, values);
  return screen_task(scan, tile, flags);
}

/* `values`, or a screened copy if the window is not the whole of its rectangle. */
static whim_rows in_window(whim_scan *scan, whim_rect tile, whim_rows values) {
  bool has_shape = scan->recipe->layer_count > scan->recipe->map_count;
  if (!has_shape && scan->tiling.radius == HUGE_VAL) return values;
  screen_rows(scan, tile, values, 0);
  return scan->screen.task.out;
}

static void measure_tile(whim_scan *scan, const whim_recipe_step *step, whim_rect tile,
                         whim_range *range) {
  whim_rows values = in_window(scan, tile, rows_of(scan, &step->in[0], 0, tile));
  scan->tiling.kernels->measure(values, tile.width, tile.height, range);
}

/* Sets all of a task but its `out`. */
WHIM_INLINE void prepare(const whim_scan *scan, const whim_recipe_step *step, whim_rect tile,
                         whim_task *task) {
  task->op = step->op;
  task->k[0] = step->k[0];
  task->k[1] = step->k[1];
  for (int i = 0, count = whim_op_operands(step->op); i < count; i++) {
    task->in[i] = rows_of(scan, &step->in[i], i, tile);
  }
}

static void run(whim_scan *scan, int32_t first, int32_t end, whim_rect tile) {
  for (int32_t index = first; index < end; index++) {
    const whim_recipe_step *step = &scan->recipe->steps[index];
    if (step->op == WHIM_CELL_OP_CURVE || step->op == WHIM_CELL_OP_POWER) {
      apply_in_doubles(scan, step, tile);
      continue;
    }
    if (step->op == WHIM_CELL_OP_NORMALIZE && !scan->measured) {
      whim_range range = {INFINITY, -INFINITY};
      measure_tile(scan, step, tile, &range);
      whim_range_constants(range, scan->ranges[step->range]);
    }
    whim_task task;
    prepare(scan, step, tile, &task);
    task.out = register_rows(scan, step->out);
    if (step->op == WHIM_CELL_OP_NORMALIZE)
      memcpy(task.k, scan->ranges[step->range], sizeof task.k);
    scan->tiling.kernels->apply(&task, tile.width, tile.height);
  }
}

/* Takes a pass over the window for each `normalize`. Inner ones come first in the steps. */
static void measure_ranges(whim_scan *scan) {
  scan->measured = true;
  for (int32_t index = 0; index < scan->recipe->step_count; index++) {
    const whim_recipe_step *step = &scan->recipe->steps[index];
    if (step->op != WHIM_CELL_OP_NORMALIZE) continue;
    whim_range range = {INFINITY, -INFINITY};
    for (int32_t i = 0; i < scan->tiling.count; i++) {
      whim_rect tile = whim_tiling_tile(&scan->tiling, i);
      run(scan, step->first, index, tile);
      measure_tile(scan, step, tile, &range);
    }
    whim_range_constants(range, scan->ranges[step->range]);
  }
}

WHIM_INLINE void lay_out_scan(whim_scan *scan, const whim_query *query) {
  scan->recipe = query->recipe;
  whim_tiling_of(&scan->tiling, query);
  scan->screen.row_peaks = whim_align_floats(scan->memory);
  scan->uniform_rows = scan->screen.row_peaks + (size_t)WHIM_TILE_HEIGHT * WHIM_MAP_LANES;
  scan->registers = scan->uniform_rows + (size_t)WHIM_MAX_OPERANDS * WHIM_TILE_WIDTH;
  scan->screen.task.out = register_rows(scan, query->recipe->register_count);
  scan->measured = false;
}

WHIM_INLINE void prefetch(const whim_recipe *recipe, whim_rect window) {
  if (!whim_map_wants_prefetch(recipe->grid, window)) return;
  for (int32_t i = 0; i < recipe->map_count; i++) whim_map_prefetch(recipe->layers[i], window);
  for (whim_walls_walk walk = {0}; whim_next_walls(recipe, &walk);) {
    whim_map_prefetch(walk.walls, window);
  }
}

void whim_scan_begin(whim_scan *scan, const whim_query *query) {
  lay_out_scan(scan, query);
  prefetch(scan->recipe, scan->tiling.window);
  if (scan->tiling.count != 1) measure_ranges(scan);
}

/* The recipe's value in each cell of a tile, whether in the window or not. */
static whim_rows values_of(whim_scan *scan, whim_rect tile) {
  run(scan, 0, scan->recipe->step_count, tile);
  return rows_of(scan, &scan->recipe->result, 0, tile);
}

float whim_query_at(const whim_query *query) {
  whim_scan scan;
  lay_out_scan(&scan, query);
  measure_ranges(&scan);
  whim_rect own = {scan.tiling.asker.column, scan.tiling.asker.row, 1, 1};
  return *values_of(&scan, own).cells;
}

/* Most recipes end in a sum or a product, which the screen can do as it goes. */
WHIM_INLINE float screen_values(whim_scan *scan, whim_rect tile, int flags) {
  int32_t last = scan->recipe->step_count - 1;
  const whim_recipe_step *steps = scan->recipe->steps;
  if (last < 0 || steps[last].op < WHIM_CELL_OP_SCALED || steps[last].op > WHIM_CELL_OP_SUM_2) {
    return screen_rows(scan, tile, values_of(scan, tile), flags);
  }
  if (last > 0) run(scan, 0, last, tile);
  prepare(scan, &steps[last], tile, &scan->screen.task);
  return screen_task(scan, tile, flags);
}

/* An infinite cell is one that `distances` did not reach, and so no place to choose. */
static WHIM_NOINLINE float screen_out_infinite(whim_scan *scan, whim_rect tile) {
  whim_rows out = scan->screen.task.out;
  for (int32_t row = 0; row < tile.height; row++) {
    float *cells = out.cells + (size_t)row * out.stride;
    for (int32_t i = 0; i < tile.width; i++) cells[i] = isinf(cells[i]) ? NAN : cells[i];
  }
  return screen_rows(scan, tile, out, 0);
}

float whim_scan_screen_values(whim_scan *scan, whim_rect tile, int flags) {
  float peak = screen_values(scan, tile, flags);
  return WHIM_UNLIKELY(peak == INFINITY) ? screen_out_infinite(scan, tile) : peak;
}

/* Not a static constant, because not every compiler takes INFINITY for one. */
static whim_lead no_lead(void) {
  whim_lead lead = {{-1, -1, -INFINITY}, 0};
  return lead;
}

bool whim_query_best(const whim_query *query, bool least, whim_spot *best) {
  whim_scan scan;
  whim_lead lead = no_lead();
  int flags = least ? WHIM_SCREEN_WALLS | WHIM_SCREEN_NEGATE : WHIM_SCREEN_WALLS;
  whim_scan_begin(&scan, query);
  for (int32_t i = 0; i < scan.tiling.count; i++) {
    whim_rect tile = whim_tiling_tile(&scan.tiling, i);
    float peak = whim_scan_screen_values(&scan, tile, flags);
    if (peak < lead.spot.value || peak == -INFINITY) continue;
    scan.tiling.kernels->find(&scan.screen, tile, peak, &scan.tiling.asker, &lead);
  }
  *best = lead.spot;
  if (least) best->value = -best->value;
  return best->column >= 0;
}

/* The cells picked so far, and how far each keeps the next away. */
typedef struct picks {
  whim_spot *spots;
  size_t count;
  int32_t reach;
  double too_near; /* a squared distance in cells, below which two cells clash */
} picks;

static bool clashes(const picks *picked, const whim_spot *spot, int32_t column, int32_t row) {
  double across = column - spot->column, down = row - spot->row;
  return across * across + down * down < picked->too_near;
}

/* The best cell of a tile that clashes with no pick. */
static whim_lead lead_of_tile(whim_scan *scan, int32_t index, const picks *picked) {
  whim_rect tile = whim_tiling_tile(&scan->tiling, index);
  float peak = whim_scan_screen_values(scan, tile, WHIM_SCREEN_WALLS);
  whim_rows out = scan->screen.task.out;
  for (const whim_spot *spot = picked->spots; spot < picked->spots + picked->count; spot++) {
    whim_rect near = whim_rect_clip(tile, spot->column - picked->reach, spot->row - picked->reach,
                                    spot->column + picked->reach, spot->row + picked->reach);
    for (int32_t row = near.top; row < near.top + near.height; row++) {
      float *cells = out.cells + (size_t)(row - tile.top) * out.stride;
      for (int32_t column = near.left; column < near.left + near.width; column++) {
        if (clashes(picked, spot, column, row)) cells[column - tile.left] = NAN;
      }
    }
  }
  if (picked->count > 0) peak = screen_rows(scan, tile, out, 0);
  whim_lead lead = no_lead();
  if (peak > -INFINITY)
    scan->tiling.kernels->find(&scan->screen, tile, peak, &scan->tiling.asker, &lead);
  return lead;
}

/* The picks come first in the scratch memory, in as much room as leads would take. */
size_t whim_query_top_bytes(const whim_query *query, size_t count) {
  whim_tiling tiling;
  whim_tiling_of(&tiling, query);
  return (count + (size_t)tiling.count) * sizeof(whim_lead);
}

/* Keeps each tile's best cell, and looks at a tile again only when a pick rules that one out. */
size_t whim_query_top(const whim_query *query, size_t count, double spacing, void *scratch) {
  whim_scan scan;
  whim_lead *leads = (whim_lead *)scratch + count;
  double cells = spacing / query->recipe->grid->cell - WHIM_MAP_TOLERANCE;
  if (!(cells > 0.5)) cells = 0.5;
  picks picked = {scratch, 0, whim_map_floor(cells), cells * cells};
  whim_scan_begin(&scan, query);
  while (picked.count < count) {
    const whim_lead none = no_lead(), *best = &none;
    for (int32_t i = 0; i < scan.tiling.count; i++) {
      const whim_spot *spot = &leads[i].spot;
      if (picked.count == 0 ||
          (spot->column >= 0 &&
           clashes(&picked, &picked.spots[picked.count - 1], spot->column, spot->row))) {
        leads[i] = lead_of_tile(&scan, i, &picked);
      }
      if (whim_lead_beats(&leads[i], best)) best = &leads[i];
    }
    if (best == &none) break;
    picked.spots[picked.count++] = best->spot;
  }
  return picked.count;
}

void whim_query_into(const whim_query *query, whim_map *map) {
  whim_scan scan;
  whim_scan_begin(&scan, query);
  for (int32_t i = 0; i < scan.tiling.count; i++) {
    whim_rect tile = whim_tiling_tile(&scan.tiling, i);
    whim_rows cells = whim_map_rows(map, tile.left, tile.top);
    whim_task task = {.op = WHIM_CELL_OP_STORE, .out = cells};
    task.in[0] = values_of(&scan, tile);
    task.in[1] = cells;
    task.in[2] = in_window(&scan, tile, uniform_rows(&scan, 1, tile, 1));
    scan.tiling.kernels->apply(&task, tile.width, tile.height);
  }
}
