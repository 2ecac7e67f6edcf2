/*
 * Recipes, and queries. Each query starts (recipe or map, x, y, radius), in world units. With no
 * x there is no asker, and with no radius no bound. core/recipe.h defines windows and ties, and
 * core/recipe_ops.h the code. A recipe's walls are those of all its maps, as they are at the query.
 * A place is a cell's centre, with z in place of y on an xz map.
 */
#include "map.h"

#include "../../core/recipe/recipe.h"

enum { MAX_CODE = 16384, MAX_TOP = 4096 };

const whim_type whim_recipe_type = {"recipe"};

static whim_operand check_source(lua_State *L, int index) {
  const void *object;
  if (lua_type(L, index) == LUA_TNUMBER) {
    return (whim_operand){WHIM_OPERAND_NUMBER, {.number = (float)lua_tonumber(L, index)}};
  }
  object = whim_test_object(L, index, &whim_map_type);
  if (object) return (whim_operand){WHIM_OPERAND_MAP, {.map = object}};
  object = whim_test_object(L, index, &whim_shape_type);
  if (object) return (whim_operand){WHIM_OPERAND_SHAPE, {.map = object}};
  object = whim_test_object(L, index, &whim_curve_type);
  if (!object) whim_refuse(L, 2, "numbers, maps, shapes and curves");
  return (whim_operand){WHIM_OPERAND_CURVE, {.curve = object}};
}

/* recipe(code, sources) -> recipe, or nil if whim_recipe_assemble refuses it.
 * Sources are numbers, maps, shapes and curves; in the postfix code, -n pushes the nth. */
static int recipe_new(lua_State *L) {
  size_t length = whim_check_array(L, 1), count = whim_check_array(L, 2);
  if (length > MAX_CODE || count > MAX_CODE) whim_refuse(L, 1, "shorter recipe");
  lua_settop(L, 2);
  double *code = lua_newuserdata(L, length * sizeof *code + count * sizeof(whim_operand));
  whim_operand *sources = (whim_operand *)(code + length);
  whim_read_numbers(L, 1, code, length);
  size_t bytes = 2 * length * sizeof(whim_step) + count * sizeof(whim_map *);
  whim_recipe *recipe = whim_new_object(L, &whim_recipe_type, sizeof *recipe + bytes);
  /* The recipe anchors its sources in a table that no script holds. */
  lua_createtable(L, (int)count, 0);
  for (int i = 0; i < (int)count; i++) {
    lua_rawgeti(L, 2, i + 1);
    sources[i] = check_source(L, lua_gettop(L));
    lua_rawseti(L, -2, i + 1);
  }
  whim_set_uservalue(L, -2);
  recipe->steps = (whim_step *)(recipe + 1);
  recipe->layers = (const whim_map **)(recipe->steps + 2 * length);
  if (!whim_recipe_assemble(recipe, sources, (int32_t)count, code, length)) lua_pushnil(L);
  return 1;
}

/* A query, and room for the recipe of a plain map. */
typedef struct request {
  whim_query query;
  whim_recipe of_map;
} request;

/* False unless x and y are finite and the radius is nil or at least 0, or all three are nil. */
static bool read_query(lua_State *L, request *r) {
  whim_query *query = &r->query;
  query->recipe = whim_test_object(L, 1, &whim_recipe_type);
  if (!query->recipe) {
    query->recipe = whim_recipe_of_map(&r->of_map, whim_check_object(L, 1, &whim_map_type));
  }
  query->simd = whim_get_state(L)->simd;
  query->x = whim_number_or_nan(L, 2);
  query->y = whim_number_or_nan(L, 3);
  query->placed = isfinite(query->x) && isfinite(query->y);
  bool bounded = !lua_isnoneornil(L, 4);
  query->radius = bounded ? whim_number_or_nan(L, 4) : HUGE_VAL;
  if (query->placed) return query->radius >= 0;
  return !bounded && lua_isnoneornil(L, 2) && lua_isnoneornil(L, 3);
}

static const whim_query *check_query(lua_State *L, request *r) {
  if (!read_query(L, r)) whim_refuse(L, 2, "finite position and a radius of at least 0");
  return &r->query;
}

/* query_best(query..., least) -> x, y, value of the window's greatest cell, or its least, that is
 * neither a wall nor NaN; or nil. Declines what read_query does. */
static int query_best(lua_State *L) {
  request r;
  whim_spot best;
  const whim_query *query = &r.query;
  if (!read_query(L, &r)) return whim_decline(L);
  if (whim_query_best(query, lua_toboolean(L, 5), &best)) {
    return whim_push_spot(L, query->recipe->grid, best);
  }
  lua_pushnil(L);
  return 1;
}

/* Pushes a table of a spot's position, and of its value under `value_key`. */
static void push_place(lua_State *L, const whim_map *grid, whim_spot spot, const char *value_key,
                       int more_fields) {
  lua_createtable(L, 0, 3 + more_fields);
  whim_push_spot(L, grid, spot);
  lua_setfield(L, -4, value_key);
  lua_setfield(L, -3, grid->xz ? "z" : "y");
  lua_setfield(L, -2, "x");
}

/* query_top(query..., count, spacing) -> { { x, y or z, value }, ... }: each the best cell that is
 * new, and at least spacing / cell - 1e-9 cells from all those before it */
static int query_top(lua_State *L) {
  request r;
  const whim_query *query = check_query(L, &r);
  size_t count = (size_t)whim_check_whole(L, 5, 0, MAX_TOP);
  double spacing = luaL_checknumber(L, 6);
  whim_spot *spots = whim_borrow_scratch(L, whim_query_top_bytes(query, count));
  int scratch = lua_gettop(L), found = (int)whim_query_top(query, count, spacing, spots);
  lua_createtable(L, found, 0);
  for (int i = 0; i < found; i++) {
    push_place(L, query->recipe->grid, spots[i], "value", 0);
    lua_rawseti(L, -2, i + 1);
  }
  whim_return_scratch(L, scratch);
  return 1;
}

/* query_regions(query..., threshold) -> { { x, y or z, peak, cells, total }, ... }, in the order of
 * their first cells. `total` is summed in doubles, breadth first from there by the moves of
 * core/map_walk.h. The place is the peak's; of equal peaks, the nearest to the cells' mean. */
static int query_regions(lua_State *L) {
  request r;
  const whim_query *query = check_query(L, &r);
  float threshold = (float)luaL_checknumber(L, 5);
  void *memory = whim_borrow_scratch(L, whim_regions_bytes(query));
  int scratch = lua_gettop(L);
  whim_regions regions = whim_regions_begin(query, threshold, memory);
  whim_region region;
  lua_newtable(L);
  for (int index = 1; whim_regions_next(&regions, &region); index++) {
    push_place(L, query->recipe->grid, region.peak, "peak", 2);
    lua_pushinteger(L, region.cells);
    lua_setfield(L, -2, "cells");
    whim_push_cell(L, region.total);
    lua_setfield(L, -2, "total");
    lua_rawseti(L, -2, index);
  }
  whim_return_scratch(L, scratch);
  return 1;
}

/* query_at(query...) -> the value in the asker's cell, wall or not, in the window or not */
static int query_at(lua_State *L) {
  request r;
  whim_push_cell(L, whim_query_at(check_query(L, &r)));
  return 1;
}

/* query_into(query..., map): writes the window's cells, walls too, and leaves the others */
static int query_into(lua_State *L) {
  request r;
  const whim_query *query = check_query(L, &r);
  whim_query_into(query, whim_check_map_like(L, 5, query->recipe->grid));
  return 0;
}

void whim_open_recipe(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"recipe", recipe_new},
      {"query_best", query_best},
      {"query_top", query_top},
      {"query_regions", query_regions},
      {"query_at", query_at},
      {"query_into", query_into},
      {NULL, NULL},
  };
#define X(name, operands) #name,
  static const char *const operations[] = {WHIM_RECIPE_OPERATIONS(X)};
#undef X
  whim_register(L, functions);
  whim_register_codes(L, "recipe_operations", operations, WHIM_RECIPE_OPS);
}
