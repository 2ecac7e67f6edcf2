/* Maps, recipes, generators and weighted tables give C what they give Lua. */
#include "check.h"

#include <math.h>

static void try_map(lua_State *L) {
  whim_Map *map;
  whim_Template *shape;
  whim_Crowd *crowd;
  run(L, "local function new() return whim.map { width = 9, height = 7, cell = 2, x = -4, outside "
         "= 3 } end\n"
         "map, twin, reach = new(), new(), whim.template { radius = 5 }\n"
         "twin:stamp(reach, 3, 5, 0.5) return map, reach");
  OK(whim_take_map(L, -2, &map, &error));
  OK(whim_take_template(L, -1, map, &shape, &error));
  FAILS(whim_take_crowd(L, -2, &crowd, &error), WHIM_ERROR_ARGUMENT,
        "should be made by whim.crowd");
  CHECK(!crowd && whim_take_crowd(L, 9, &crowd, NULL) == WHIM_ERROR_ARGUMENT);
  lua_pop(L, 2);
  OK(whim_add_stamp(map, shape, 3, 5, 0.5, &error));
  FAILS(whim_add_stamp(map, shape, 3, 5, NAN, &error), WHIM_ERROR_ARGUMENT, "finite");
  run(L, "for x = -4, 13 do for y = 0, 13 do assert(map:at(x, y) == twin:at(x, y)) end end");
  whim_Grid grid = whim_grid_of(map);
  CHECK(grid.width == 9 && grid.height == 7 && grid.cells[2 * grid.stride + 3] == 0.5F);
  CHECK(whim_sample(map, 3, 5) == 0.5F && whim_sample(map, -5, 0) == 3);
  whim_clear(map);
  CHECK(whim_sample(map, 3, 5) == 0);
}

static void try_chance(lua_State *L) {
  whim_Rng *rng;
  whim_Weighted *table, *live;
  run(L, "local function new() return whim.weighted { { 0, 3 }, { 1, 1 }, { 2, 6 } } end\n"
         "twin, twin_table = whim.rng(7), new() twin_table:set(1, 4)\n"
         "return whim.rng(7), new(), whim.weighted { { 'a', 'agent.luck' } }");
  OK(whim_take_rng(L, 1, &rng, &error));
  OK(whim_take_weighted(L, 2, &table, &error));
  FAILS(whim_take_weighted(L, 3, &live, &error), WHIM_ERROR_ARGUMENT, "needs Lua");
  lua_pop(L, 3);
  OK(whim_set_weight(table, 1, 4, &error));
  FAILS(whim_set_weight(table, 3, 1, &error), WHIM_ERROR_ARGUMENT, "entry 3 of 3");
  for (int i = 0; i < 100; i++) {
    run(L, "collectgarbage('step')\n"
           "return twin:random(), twin:random(-3, 9), twin:normal(1, 2), twin_table:pick(twin)");
    CHECK(whim_random(rng) == lua_tonumber(L, 1));
    CHECK(whim_random_between(rng, 9, -3) == lua_tointeger(L, 2));
    CHECK(whim_random_normal(rng, 1, 2) == lua_tonumber(L, 3));
    CHECK(whim_pick(table, rng) == lua_tointeger(L, 4));
    lua_pop(L, 4);
  }
}

/* Pops what Lua gave for a place: three numbers, or nils. */
static bool is_place(lua_State *L, whim_Place place) {
  bool same = place.found == !lua_isnil(L, -3) && place.x == lua_tonumber(L, -3) &&
              place.y == lua_tonumber(L, -2) && place.value == lua_tonumber(L, -1);
  lua_pop(L, 3);
  return same;
}

static void ask(lua_State *L, const char *function, double x, double y, double more, int results) {
  lua_getglobal(L, function);
  lua_pushnumber(L, x);
  lua_pushnumber(L, y);
  lua_pushnumber(L, more);
  lua_call(L, 3, results);
}

static const char TERRAIN[] =
    "local function new() return whim.map { width = 24, height = 16, cell = 2, x = -4 } end\n"
    "walls, field, cost = new(), new(), new()\n"
    "local rng, loot = whim.rng(3), new()\n"
    "for x = -3, 43, 2 do for y = 1, 31, 2 do\n"
    "  walls:set(x, y, x > 0 and rng:chance(0.15) and 1 or 0)\n"
    "  cost:set(x, y, rng:random(1, 9)) loot:set(x, y, rng:random(0, 5))\n"
    "end end\n"
    "field:set_walls(walls) loot:set_walls(walls) field:distances({ { x = -3, y = 9 } }, { cost = "
    "cost })\n"
    "local function new_recipe() return whim.recipe('bend(loot / 5) * near', { loot = loot,\n"
    "  near = whim.template { radius = 9 }, bend = function(x) return x * x end }) end\n"
    "local twin = new_recipe()\n"
    "function best(x, y, radius) return twin:best(x, y, radius) end\n"
    "function step(x, y, down) return field:step(x, y, down == 1 and 'down' or 'up') end\n"
    "function sees(x, y, across) return walls:sees(x, y, across, 11) end\n"
    "cost = nil return new_recipe(), field, walls";

static void try_places(lua_State *L) {
  static const double radii[] = {0, 5, INFINITY};
  whim_Recipe *recipe, *none;
  whim_Map *field, *walls;
  run(L, TERRAIN);
  OK(whim_take_recipe(L, 1, &recipe, &error));
  OK(whim_take_map(L, 2, &field, &error));
  OK(whim_take_map(L, 3, &walls, &error));
  FAILS(whim_take_recipe(L, 2, &none, &error), WHIM_ERROR_ARGUMENT, "made by whim.recipe");
  lua_pop(L, 3);
  run(L, "collectgarbage()");
  int all = 0, found = 0, steps = 0, seen = 0;
  for (int x = -20; x < 50; x += 3) {
    for (int y = -3; y < 36; y += 2, all++) {
      ask(L, "best", x, y, radii[all % 3], 3);
      CHECK(is_place(L, whim_best(recipe, x, y, radii[all % 3])));
      for (int down = 0; down < 2; down++) {
        ask(L, "step", x, y, down, 3);
        CHECK(is_place(L, whim_step(field, x, y, down)));
      }
      ask(L, "sees", x, y, 40 - y, 1);
      CHECK(whim_sees(walls, x, y, 40 - y, 11) == lua_toboolean(L, -1));
      lua_pop(L, 1);
      found += whim_best(recipe, x, y, radii[all % 3]).found;
      steps += whim_step(field, x, y, true).found;
      seen += whim_sees(walls, x, y, 40 - y, 11);
    }
  }
  CHECK(none == NULL && found > 0 && found < all && steps > 0 && steps < all && seen > 0 &&
        seen < all);
  CHECK(!whim_best(recipe, NAN, 9, 5).found && !whim_best(recipe, 9, INFINITY, INFINITY).found);
  CHECK(!whim_best(recipe, 9, 9, -1).found && !whim_best(recipe, 9, 9, NAN).found);
  CHECK(!whim_step(field, NAN, 9, true).found && !whim_sees(walls, 9, 9, 9, NAN));
}

/* From the middle cell, the left one is 5 + 1 from the goal and the right one 1 + 2. */
static void try_costs(lua_State *L) {
  whim_Map *field;
  run(L, "local field, cost = whim.map { width = 3, height = 1 }, whim.map { text = '911' }\n"
         "return field:distances({ { x = 0, y = 0 } }, { cost = cost })");
  OK(whim_take_map(L, -1, &field, &error));
  lua_pop(L, 1);
  run(L, "collectgarbage()");
  float *cells = whim_grid_of(field).cells;
  for (int is_cleared = 0; is_cleared < 2; is_cleared++) {
    cells[0] = 1, cells[1] = 3, cells[2] = 2;
    CHECK(whim_step(field, 1.5, 0.5, true).x == (is_cleared ? 0.5 : 2.5));
    whim_clear(field);
  }
}

int main(void) {
  lua_State *L = open_lua();
  try_map(L);
  try_chance(L);
  try_places(L);
  try_costs(L);
  CHECK(lua_gettop(L) == 0);
  lua_close(L);
  return 0;
}
