/* Maps, recipes, generators and weighted tables. */
#include "api.h"

#include "../core/chance/normal.h"
#include "../core/chance/weighted.h"
#include "../core/map/map_walk.h"
#include "../core/map/sight.h"
#include "../core/recipe/recipe.h"

#include <float.h>
#include <math.h>

whim_Grid whim_grid_of(whim_Map *handle) {
  const whim_map *map = (const whim_map *)handle;
  whim_Grid grid = {map->cells, map->stride, map->width, map->height, map->cell, map->x, map->y};
  return grid;
}

float whim_sample(const whim_Map *map, double x, double y) {
  return whim_map_at((const whim_map *)map, x, y);
}

void whim_clear(whim_Map *map) {
  whim_map_clear((whim_map *)map);
}

whim_Status whim_add_stamp(whim_Map *handle, const whim_Template *shape, double x, double y,
                           double strength, whim_Error *error) {
  whim_map *map = (whim_map *)handle;
  if (!map || !shape) return whim_report_null(error, "whim_add_stamp");
  if (!isfinite(x) || !isfinite(y) || !(fabs(strength) <= FLT_MAX)) {
    return whim_report(
        error, WHIM_ERROR_ARGUMENT, -1, NULL,
        "whim_add_stamp: x is %g, y is %g and the strength is %g, but all must be finite", x, y,
        strength);
  }
  whim_stamp stamp = whim_stamp_at(map, x, y, strength);
  whim_map_stamp(map, whim_simd_widest(), (const whim_map *)shape, &stamp, 1);
  return WHIM_OK;
}

static const whim_Place NO_PLACE = {0, 0, 0, false};

static whim_Place found_place(const whim_map *map, whim_spot spot) {
  whim_Place place = {whim_spot_x(map, spot), whim_spot_y(map, spot), spot.value + 0.0F, true};
  return place;
}

whim_Place whim_best(const whim_Recipe *recipe, double x, double y, double radius) {
  whim_query query = {(const whim_recipe *)recipe, whim_simd_widest(), true, x, y, radius};
  whim_spot best;
  bool found = isfinite(x) && isfinite(y) && radius >= 0 && whim_query_best(&query, false, &best);
  return found ? found_place(query.recipe->grid, best) : NO_PLACE;
}

whim_Place whim_step(const whim_Map *handle, double x, double y, bool down) {
  const whim_map *map = (const whim_map *)handle;
  whim_stamp from = whim_stamp_at(map, x, y, 0);
  whim_spot spot = {from.column, from.row, 0};
  return whim_map_step(map, down, &spot) ? found_place(map, spot) : NO_PLACE;
}

bool whim_sees(const whim_Map *walls, double x, double y, double to_x, double to_y) {
  return whim_map_sees((const whim_map *)walls, x, y, to_x, to_y);
}

double whim_random(whim_Rng *rng) {
  return whim_rng_uniform((whim_rng *)rng);
}

int32_t whim_random_between(whim_Rng *rng, int32_t low, int32_t high) {
  double least = low < high ? low : high, most = low < high ? high : low;
  return (int32_t)(least + whim_rng_below((whim_rng *)rng, most - least + 1));
}

double whim_random_normal(whim_Rng *rng, double mean, double sd) {
  return mean + sd * whim_rng_normal((whim_rng *)rng);
}

int32_t whim_pick(whim_Weighted *handle, whim_Rng *rng) {
  whim_weighted *table = (whim_weighted *)handle;
  size_t index = whim_weighted_draw(table, (whim_rng *)rng);
  return index < table->count ? (int32_t)index : -1;
}

whim_Status whim_set_weight(whim_Weighted *handle, int32_t entry, double weight,
                            whim_Error *error) {
  whim_weighted *table = (whim_weighted *)handle;
  if (!table) return whim_report_null(error, "whim_set_weight");
  if (entry < 0 || (size_t)entry >= table->count || !(weight >= 0 && weight <= DBL_MAX)) {
    return whim_report(
        error, WHIM_ERROR_ARGUMENT, -1, NULL,
        "whim_set_weight: entry %d of %d, weight %g: entries count from 0, and a weight "
        "is finite and at least 0",
        (int)entry, (int)table->count, weight);
  }
  whim_weighted_set(table, (size_t)entry, weight);
  return WHIM_OK;
}
