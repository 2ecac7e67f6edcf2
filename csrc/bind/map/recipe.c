/*
 * Recipes, and queries. Each query starts (recipe or map, x, y, radius), in world units. With no
 * x there is no asker, and with no radius no bound. recipe.h defines windows and ties, and
 * recipe_ops.h the code. A recipe's walls are those of all its maps, as they are at the query.
 * A place is a cell's centre, with z in place of y on an xz map.
 */
#include "map.h"

#include "../../core/recipe/recipe.h"

enum { MAX_CODE = 16384, MAX_TOP = 4096 };

WHIM_INTERNAL const whim_type whim_recipe_type = {"recipe"};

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
  size_t bytes = 2 * length * sizeof(whim_recipe_step) + count * sizeof(whim_map *);
  whim_recipe *recipe = whim_new_object(L, &whim_recipe_type, sizeof *recipe + bytes);
  /* The recipe anchors its sources in a table that no script holds. */
  lua_createtable(L, (int)count, 0);
  for (int i = 0; i < (int)count; i++) {
    lua_rawgeti(L, 2, i + 1);
    sources[i] = check_source(L, lua_gettop(L));
    lua_rawseti(L, -2, i + 1);
  }
  whim_set_uservalue(L, -2);
  recipe->steps = (whim_recipe_step *)(recipe + 1);
  recipe->layers = (const whim_map **)(recipe->steps + 2 * length);
  if (!whim_recipe_assemble(recipe, sources, (int32_t)count, code, length)) lua_pushnil(L);
  return 1;
}

/* A query, and room for the recipe of a plain map. */
typedef struct request {
  whim_query query;
  whim_recipe of_map;
} request;

/* Starts a query of the recipe or map at `index`, with no asker. False if it is neither. */
WHIM_INLINE bool start_query(lua_State *L, int index, request *r) {
  const whim_recipe *recipe = whim_test_object(L, index, &whim_recipe_type);
  if (!recipe) recipe = whim_recipe_of_map(&r->of_map, whim_test_object(L, index, &whim_map_type));
  r->query = (whim_query){recipe, whim_get_state(L)->simd, .radius = HUGE_VAL};
  return recipe->grid != NULL;
}

static const whim_query *check_query(lua_State *L, request *r) {
  if (!start_query(L, 1, r)) whim_refuse(L, 1, "map or recipe");
  if (lua_isnoneornil(L, 2)) return &r->query;
  r->query.placed = true;
  r->query.x = luaL_checknumber(L, 2);
  r->query.y = luaL_checknumber(L, 3);
  r->query.radius = luaL_optnumber(L, 4, HUGE_VAL);
  if (!(isfinite(r->query.x) && isfinite(r->query.y) && r->query.radius >= 0)) {
    whim_refuse(L, 2, "finite position and a radius of at least 0");
  }
  return &r->query;
}

WHIM_INLINE int push_best(lua_State *L, const whim_query *query, bool least) {
  whim_spot best;
  return whim_push_spot(L, query->recipe->grid,
                        whim_query_best(query, least, &best) ? &best : NULL);
}

/* query_best(query..., least) -> x, y, value of the window's greatest cell, or its least, that is
 * neither a wall nor NaN; or nil */
static int query_best(lua_State *L) {
  request r;
  return push_best(L, check_query(L, &r), lua_toboolean(L, 5));
}

/* Pushes a table of a spot's position, and of its value under `value_key`. */
static void push_place(lua_State *L, const whim_map *grid, whim_spot spot, const char *value_key,
                       int more_fields) {
  lua_createtable(L, 0, 3 + more_fields);
  whim_push_spot(L, grid, &spot);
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
 * map_walk.h. The place is the peak's; of equal peaks, the nearest to the cells' mean. */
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

/*
 * The methods that every agent calls, with no Lua function in front: one would cost more than
 * reading a cell, and a quarter of a small query. A shortcut answers a call that is plainly right,
 * and hands any other to the same method in Lua, which words the errors.
 */
#define CORES lua_upvalueindex(3)
#define CHECKED lua_upvalueindex(4)

static int call_checked(lua_State *L, int arguments) {
  lua_settop(L, arguments);
  lua_pushvalue(L, CHECKED);
  lua_insert(L, 1);
  lua_call(L, arguments, LUA_MULTRET);
  return lua_gettop(L);
}

/* Pushes the core of `self`, or nil. It stays on the stack, since reading a field may run Lua. */
WHIM_INLINE void push_core(lua_State *L) {
  lua_pushvalue(L, 1);
  lua_rawget(L, CORES);
}

/* Reads `x, y` or `position`. Returns the index of the next argument, or 0 unless both are finite.
 * There is at least one argument after `self`. */
WHIM_INLINE int read_point(lua_State *L, const whim_map *grid, double *x, double *y) {
  int type = lua_type(L, 2), after = 0;
  *x = *y = NAN;
  if (type == LUA_TNUMBER) {
    *x = lua_tonumber(L, 2);
    *y = whim_number_or_nan(L, 3);
    after = 4;
  } else if (type == LUA_TTABLE || type == LUA_TUSERDATA) {
    lua_getfield(L, 2, "x");
    lua_getfield(L, 2, grid->xz ? "z" : "y");
    *x = whim_number_or_nan(L, -2);
    *y = whim_number_or_nan(L, -1);
    after = 3;
  }
  return isfinite(*x) && isfinite(*y) ? after : 0;
}

static int shortcut_at(lua_State *L) {
  int arguments = lua_gettop(L);
  double x, y;
  if (arguments < 2) return call_checked(L, arguments);
  push_core(L);
  const whim_map *map = whim_test_object(L, arguments + 1, &whim_map_type);
  /* A value may follow x and y, so that the results of `best` can be passed on. */
  int after = map ? read_point(L, map, &x, &y) : 0;
  if (arguments > (after == 4 ? 4 : after - 1)) return call_checked(L, arguments);
  whim_push_cell(L, whim_map_at(map, x, y));
  return 1;
}

/* Reads `[x, y or position [, radius]]`. False unless they are plainly right. */
WHIM_INLINE bool read_asker(lua_State *L, int arguments, whim_query *query) {
  const whim_recipe *recipe = query->recipe;
  query->placed = arguments > 1;
  if (!query->placed) return recipe->layer_count == recipe->map_count;
  int radius = read_point(L, recipe->grid, &query->x, &query->y);
  if (arguments > radius) return false;
  if (radius <= arguments && !lua_isnil(L, radius)) query->radius = whim_number_or_nan(L, radius);
  return query->radius >= 0;
}

static int extreme(lua_State *L, bool least) {
  int arguments = lua_gettop(L);
  request r;
  if (arguments == 0) return call_checked(L, arguments);
  push_core(L);
  bool is_plain = start_query(L, arguments + 1, &r) && read_asker(L, arguments, &r.query);
  return is_plain ? push_best(L, &r.query, least) : call_checked(L, arguments);
}

static int shortcut_best(lua_State *L) {
  return extreme(L, false);
}

static int shortcut_worst(lua_State *L) {
  return extreme(L, true);
}

/* map_shortcut(name, cores, checked) -> a function that does what `checked` does, sooner. That is
 * the method "at" of maps, or "best" or "worst" of maps or recipes, and `cores` holds each object's
 * core. Another back end may leave this function out. */
static int map_shortcut(lua_State *L) {
  static const char *const names[] = {"at", "best", "worst", NULL};
  static const lua_CFunction methods[] = {shortcut_at, shortcut_best, shortcut_worst};
  int method = luaL_checkoption(L, 1, NULL, names);
  luaL_checktype(L, 2, LUA_TTABLE);
  luaL_checktype(L, 3, LUA_TFUNCTION);
  lua_pushvalue(L, WHIM_METATABLE);
  lua_pushvalue(L, WHIM_STATE);
  lua_pushvalue(L, 2);
  lua_pushvalue(L, 3);
  lua_pushcclosure(L, methods[method], 4);
  return 1;
}

void whim_open_recipe(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"recipe", recipe_new},         {"query_best", query_best},
      {"query_top", query_top},       {"query_regions", query_regions},
      {"query_at", query_at},         {"query_into", query_into},
      {"map_shortcut", map_shortcut}, {NULL, NULL},
  };
#define X(name, operands) #name,
  static const char *const operations[] = {WHIM_RECIPE_OPERATIONS(X)};
#undef X
  whim_register(L, functions);
  whim_register_codes(L, "recipe_operations", operations, WHIM_RECIPE_OPS);
}
