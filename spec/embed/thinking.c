/* Binds crowds and thinks for them, rightly and wrongly, and holds the results to what Lua gets. */
#include "check.h"

#include <math.h>

enum { ROWS = 40, ROOM = 3 };

typedef struct Unit {
  double d;
  int64_t i64;
  uint64_t u64;
  float f;
  int32_t i32, leader, count, start, near[ROOM];
  uint32_t u32;
  int16_t i16;
  uint16_t u16;
  int8_t i8;
  uint8_t u8, state;
  bool armed;
} Unit;

static Unit units[ROWS];
static int32_t pool[ROWS];

static const char GAME[] =
    "world = { flags = { { id = 1, worth = 0.1 }, { id = 2, worth = 0.45 } } }\n"
    "local sum = 'agent.f + agent.d + agent.i8 + agent.u8 + agent.i16 + agent.u16 + agent.i32'\n"
    "  .. ' + agent.u32 / 4e9 + agent.i64 / 1e12 + agent.u64 / 1e19 + (agent.luck or 0)'\n"
    "main = whim.package { name = 'main', decisions = {\n"
    "  { name = 'sum', when = 'agent.state ~= \"asleep\"', cooldown = 2,\n"
    "    considerations = { { input = sum, range = { -60000, 90000 } } } },\n"
    "  { name = 'hit', targets = 'agent.near', when = 'agent.armed and target ~= agent.leader',\n"
    "    weight = '0.5 + target.f', commit = 'target.d * 2',\n"
    "    momentum = 0.1, considerations = { { input = 'target.d * #agent.near / 2' } } },\n"
    "  { name = 'help', targets = 'agent.squad', cooldown = 'agent.d * 3 + random()',\n"
    "    start_when = 'target.d > 0.1', rank = 'agent.f == 0.5 and -1 or 0',\n"
    "    considerations = { { input = 'target.f * random()' } } },\n"
    "  { name = 'flag', targets = 'world.flags', considerations = { { input = 'target.worth' } } } "
    "} }\n"
    "tavern = whim.package { name = 'tavern', decisions = { { name = 'drink', weight = 9 } } }\n"
    "crowd = whim.crowd { capacity = 40, packages = { main }, optional = { tavern }, world = "
    "world,\n"
    "  seed = 5 }\n"
    "return crowd";

/* The same numbers as make_units, and a brain for each. */
static const char BRAINS[] =
    "units, brains = {}, {}\n"
    "for row = 0, 39 do units[row] = { row = row } end\n"
    "for row = 0, 39 do\n"
    "  local u = units[row]\n"
    "  u.f, u.d, u.i8, u.u8, u.i16 = row % 8 / 8, row * 7 % 10 / 10, -row, 200 + row, -700 * row\n"
    "  u.u16, u.i32, u.u32, u.i64, u.u64 = 40000 + row, -row, 4e9, -1e12 * row, 1e19\n"
    "  u.armed, u.state = row % 4 ~= 0, ({ 'awake', 'asleep' })[row % 3 + 1]\n"
    "  u.leader, u.near, u.squad = units[row + 1], {}, {}\n"
    "  for i = 1, row % 4 do u.near[i] = units[(row + i) % 40] end\n"
    "  for i = 1, row % 4 do u.squad[i] = units[39 - (row % 9 + i - 1)] end\n"
    "  brains[row] = whim.brain { agent = u, world = world, packages = { main },\n"
    "    rng = whim.rng(5):split(row + 1) }\n"
    "end\n"
    "function think(row, now)\n"
    "  local name, target, score = brains[row]:think(now)\n"
    "  if row % 5 == now % 5 then brains[row]:finish(now) end\n"
    "  return name, target and target.row or -1, score\n"
    "end";

static void make_units(void) {
  for (int row = 0; row < ROWS; row++) {
    Unit *u = &units[row];
    u->f = (float)(row % 8) / 8;
    u->d = row * 7 % 10 / 10.0;
    u->i8 = (int8_t)-row;
    u->u8 = (uint8_t)(200 + row);
    u->i16 = (int16_t)(-700 * row);
    u->u16 = (uint16_t)(40000 + row);
    u->i32 = -row;
    u->u32 = 4000000000U;
    u->i64 = INT64_C(-1000000000000) * row;
    u->u64 = UINT64_C(10000000000000000000);
    u->armed = row % 4 != 0;
    u->state = (uint8_t)(row % 3);
    u->leader = row + 1;
    u->count = row % 4;
    u->start = row % 9;
    for (int i = 0; i < ROOM; i++) u->near[i] = (row + i + 1) % ROWS;
    pool[row] = ROWS - 1 - row;
  }
}

#define BIND(field, type) OK(whim_bind(crowd, #field, &units->field, sizeof *units, type, &error))

static void bind_all(lua_State *L, whim_Crowd *crowd) {
  static const char *const states[] = {"awake", "asleep"};
  size_t stride = sizeof *units;
  BIND(f, WHIM_FLOAT);
  BIND(d, WHIM_DOUBLE);
  BIND(i8, WHIM_INT8);
  BIND(u8, WHIM_UINT8);
  BIND(i16, WHIM_INT16);
  BIND(u16, WHIM_UINT16);
  BIND(i32, WHIM_INT32);
  BIND(u32, WHIM_UINT32);
  BIND(i64, WHIM_INT64);
  BIND(u64, WHIM_UINT64);
  BIND(armed, WHIM_BOOL);
  BIND(leader, WHIM_ROW);
  OK(whim_bind(crowd, "luck", NULL, 0, WHIM_FLOAT, &error));
  OK(whim_bind_words(L, crowd, "state", &units->state, stride, WHIM_UINT8, states, 2, &error));
  OK(whim_bind_targets(crowd, "near", units->near, stride, ROOM, &units->count, stride, &error));
  OK(whim_bind_target_pool(crowd, "squad", pool, ROWS, &units->start, &units->count, stride,
                           &error));
}

static int count_unbound(const whim_Crowd *crowd) {
  int count = 0;
  whim_Column column;
  for (int32_t i = 0; whim_describe_column(crowd, i, &column); i++) {
    count += !column.is_bound && !column.is_optional;
  }
  return count;
}

static void match_brains(lua_State *L, whim_Crowd *crowd, whim_Worker *worker) {
  int chosen[4] = {0};
  run(L, BRAINS);
  for (int now = 0; now < 12; now++) {
    OK(whim_begin(L, crowd, now, &error));
    OK(whim_think(crowd, worker, 3, ROWS - 3, &error));
    OK(whim_think(crowd, worker, 0, 3, &error));
    for (int32_t row = 0; row < ROWS; row++) {
      whim_Choice choice = whim_choice_of(crowd, row);
      lua_getglobal(L, "think");
      lua_pushinteger(L, row);
      lua_pushinteger(L, now);
      lua_call(L, 2, 3);
      const char *name = whim_decision_name(L, crowd, choice.decision);
      CHECK(strcmp(name, lua_tostring(L, -3)) == 0 && choice.target == lua_tointeger(L, -2));
      CHECK(choice.score == lua_tonumber(L, -1) && !choice.faulted && (now > 0 || choice.changed));
      CHECK(choice.item == (strcmp(name, "flag") == 0 ? 1 : -1));
      lua_pop(L, 3);
      chosen[choice.decision]++;
      if (row % 5 == now % 5) OK(whim_finish(crowd, row, &error));
    }
  }
  CHECK(chosen[0] > 0 && chosen[1] > 0 && chosen[2] > 0 && chosen[3] > 0);
}

/* Thinks afresh, and checks that only the faulty rows differ from `sound`. */
static whim_Status think_with_fault(lua_State *L, whim_Crowd *crowd, whim_Worker *worker,
                                    const whim_Choice *sound) {
  run(L, "crowd:restore(saved, { find = function(id) return world.flags[id] end })");
  OK(whim_begin(L, crowd, 20, &error));
  whim_Status status = whim_think(crowd, worker, 0, ROWS, &error);
  int32_t faulty = 0;
  for (int32_t row = 0; sound && row < ROWS; row++) {
    whim_Choice choice = whim_choice_of(crowd, row);
    faulty += choice.faulted;
    CHECK(choice.decision >= 0);
    CHECK(choice.faulted ||
          (choice.decision == sound[row].decision && choice.score == sound[row].score));
  }
  CHECK(!sound || (faulty == error.faulty_rows && whim_choice_of(crowd, error.row).faulted));
  return status;
}

static void try_faults(lua_State *L, whim_Crowd *crowd, whim_Worker *worker) {
  whim_Choice sound[ROWS];
  run(L, "saved = crowd:save()");
  OK(think_with_fault(L, crowd, worker, NULL));
  for (int32_t row = 0; row < ROWS; row++) sound[row] = whim_choice_of(crowd, row);

  /* This NaN has the bits of one of the crowd's own tags. */
  const uint64_t crafted = UINT64_C(0x7FFF200000000000);
  memcpy(&units[24].d, &crafted, sizeof crafted);
  FAILS(think_with_fault(L, crowd, worker, sound), WHIM_ERROR_VALUE, "is NaN");
  CHECK(strcmp(error.column, "d") == 0 && strstr(error.message, "row 24"));
  make_units();
  units[7].near[1] = ROWS;
  FAILS(think_with_fault(L, crowd, worker, sound), WHIM_ERROR_TARGET, "row 7, column \"near\"");
  CHECK(error.row == 7 && error.faulty_rows == 1 && strstr(error.message, "target 1: ") &&
        strstr(error.message, "is row 40, but the crowd has 40"));
  make_units();
  units[7].start = ROWS - 1;
  FAILS(think_with_fault(L, crowd, worker, sound), WHIM_ERROR_TARGET, "row 7, column \"squad\"");
  make_units();
  units[9].count = -2;
  FAILS(think_with_fault(L, crowd, worker, sound), WHIM_ERROR_TARGET, "row 9");
  make_units();
  FAILS(whim_resize(crowd, ROWS + 1, &error), WHIM_ERROR_FULL, "row 40 is past its capacity of 40");
  CHECK(whim_row_count(crowd) == ROWS);
  whim_unbind(crowd);
  FAILS(think_with_fault(L, crowd, worker, sound), WHIM_ERROR_UNBOUND, "row 0, column \"");
  bind_all(L, crowd);
}

static void try_rows(lua_State *L, whim_Crowd *crowd, whim_Worker *worker) {
  int32_t drink;
  OK(whim_find_decision(L, crowd, "tavern", "drink", &drink, &error));
  OK(whim_enable(L, crowd, 2, "tavern", true, &error));
  OK(whim_swap(crowd, 2, 30, &error));
  OK(whim_begin(L, crowd, 30, &error));
  OK(whim_think(crowd, worker, 0, ROWS, &error));
  for (int32_t row = 0; row < ROWS; row++)
    CHECK((whim_choice_of(crowd, row).decision == drink) == (row == 30));
  OK(whim_reset(crowd, 30, &error));
  CHECK(whim_choice_of(crowd, 30).decision == -1);
  OK(whim_begin(L, crowd, 31, &error));
  OK(whim_think(crowd, worker, 30, 1, &error));
  CHECK(whim_choice_of(crowd, 30).decision != drink && whim_choice_of(crowd, ROWS).decision == -1);

  FAILS(whim_find_decision(L, crowd, "main", "drink", &drink, &error), WHIM_ERROR_NAME, "drink");
  FAILS(whim_enable(L, crowd, WHIM_ALL_ROWS, "tavren", true, &error), WHIM_ERROR_LUA,
        "did you mean \"tavern\"");
  FAILS(whim_enable(L, crowd, -1, "tavern", true, &error), WHIM_ERROR_ARGUMENT, "row -1");
  for (int on = 1; on >= 0; on--) {
    OK(whim_enable(L, crowd, WHIM_ALL_ROWS, "tavern", on, &error));
    OK(whim_begin(L, crowd, 33 - on, &error));
    OK(whim_think(crowd, worker, 0, ROWS, &error));
    for (int32_t row = 0; row < ROWS; row++) {
      CHECK((strcmp(whim_decision_name(L, crowd, whim_choice_of(crowd, row).decision), "drink") ==
             0) == on);
    }
  }
  FAILS(whim_bind(crowd, "near", units, 0, WHIM_FLOAT + 99, &error), WHIM_ERROR_ARGUMENT,
        "no whim_Type");
  FAILS(whim_bind(crowd, "mana", units, 0, WHIM_FLOAT, &error), WHIM_ERROR_NAME,
        "no column \"mana\"");
  FAILS(whim_think(crowd, worker, 1, ROWS, &error), WHIM_ERROR_ARGUMENT, "has 40 rows");
  FAILS(whim_think(crowd, NULL, 0, 1, &error), WHIM_ERROR_ARGUMENT, "NULL");
  FAILS(whim_swap(crowd, 0, ROWS, &error), WHIM_ERROR_ARGUMENT, "row 40");
  FAILS(whim_begin(L, crowd, NAN, &error), WHIM_ERROR_ARGUMENT, "now must be a finite number");
  CHECK(whim_reset(crowd, -1, NULL) == WHIM_ERROR_ARGUMENT && !whim_decision_name(L, crowd, 5));
  run(L, "assert(crowd:column('state'):get(2) == 'asleep' and not pcall(crowd.link, crowd, 'near', "
         "1, {}))");
}

static void try_crowd(lua_State *L) {
  whim_Worker *worker = whim_new_worker();
  run(L, GAME);
  whim_Crowd *crowd = take_crowd(L);
  make_units();
  CHECK(count_unbound(crowd) == 16);
  bind_all(L, crowd);
  CHECK(count_unbound(crowd) == 0);
  OK(whim_resize(crowd, ROWS, &error));
  FAILS(whim_think(crowd, worker, 0, ROWS, &error), WHIM_ERROR_ARGUMENT, "whim_begin first");
  match_brains(L, crowd, worker);
  try_faults(L, crowd, worker);
  try_rows(L, crowd, worker);

  run(L, "weak = setmetatable({ crowd }, { __mode = 'v' }) crowd = nil collectgarbage() "
         "assert(weak[1])");
  OK(whim_release(L, crowd, &error));
  run(L, "collectgarbage() assert(not weak[1])");
  whim_free_worker(worker);
}

/* Reloads the crowd's one decision with these keys, and thinks. */
static whim_Status think_as(lua_State *L, whim_Crowd *crowd, whim_Worker *worker,
                            const char *keys) {
  static double now;
  char script[400];
  (void)snprintf(script, sizeof script, "whim.reload(mod, make { %s })", keys);
  run(L, script);
  OK(whim_begin(L, crowd, ++now, &error));
  return whim_think(crowd, worker, 0, ROWS, &error);
}

static void try_reloads(lua_State *L) {
  static const char *const states[] = {"awake", "asleep", "dead"};
  static const char FAR[] =
      "targets = 'agent.near', when = 'agent.state ~= \"dead\"', considerations = {"
      " { input = 'distance(agent, target)', range = { 0, 14 } } }";
  static const float xs[] = {0, 2}, ys[] = {0, 3}, zs[] = {0, 6}, mood = 2;
  static float at[3][ROWS];
  for (int row = 0; row < ROWS; row++) {
    at[0][row] = xs[row % 2], at[1][row] = ys[row % 2], at[2][row] = zs[row % 2];
  }
  whim_Worker *worker = whim_new_worker();
  run(L,
      "function make(keys) keys.name = 'go' return whim.package { name = 'mod', decisions = { keys "
      "},\n"
      "  when = keys.targets and 'mood == 2', params = { state = 'asleap' }, inputs = { mood = "
      "function(agent) return keys end } } end\n"
      "mod = make {} crowd = whim.crowd { capacity = 40, packages = { mod } } return crowd");
  whim_Crowd *crowd = take_crowd(L);
  OK(whim_resize(crowd, ROWS, &error));
  OK(whim_bind(crowd, "z", at[2], sizeof(float), WHIM_FLOAT, &error)); /* nothing reads it yet */
  FAILS(think_as(L, crowd, worker, FAR), WHIM_ERROR_UNBOUND, "not bound");
  OK(whim_bind(crowd, "x", at[0], sizeof(float), WHIM_FLOAT, &error));
  OK(whim_bind(crowd, "y", at[1], sizeof(float), WHIM_FLOAT, &error));
  OK(whim_bind(crowd, "mood()", &mood, 0, WHIM_FLOAT, &error));
  OK(whim_bind_words(L, crowd, "state", &units->state, sizeof *units, WHIM_UINT8, states, 3,
                     &error));
  OK(whim_bind_targets(crowd, "near", units->near, sizeof *units, ROOM, &units->count,
                       sizeof *units, &error));

  /* Rows 1 and 2 are 7 apart, since 2, 3 and 6 squared make 49. Each reload has a new `mood`. */
  OK(think_as(L, crowd, worker, FAR));
  CHECK(whim_choice_of(crowd, 1).score == 0.5 && whim_choice_of(crowd, 1).target == 2);
  OK(think_as(L, crowd, worker, ""));
  whim_Column column;
  CHECK(!whim_describe_column(crowd, 0, &column));
  run(L, "crowd:restore(crowd:save()) collectgarbage()");
  OK(think_as(L, crowd, worker, FAR));
  CHECK(whim_choice_of(crowd, 1).score == 0.5 && count_unbound(crowd) == 0);

  /* An array may move while nothing reads it. */
  OK(think_as(L, crowd, worker, ""));
  OK(whim_bind(crowd, "z", &mood, 0, WHIM_FLOAT, &error));
  OK(think_as(L, crowd, worker, FAR));
  CHECK(whim_choice_of(crowd, 1).score == sqrt(13) / 14);

  run(L, "whim.reload(mod, make { when = '(agent.state or 0) == \"alseep\"' })");
  FAILS(whim_begin(L, crowd, 50, &error), WHIM_ERROR_LUA, "\"alseep\" is not among the words");
  OK(whim_think(crowd, worker, 0, ROWS, &error));
  run(L, "whim.reload(mod, make { when = 'params.state ~= agent.state' })");
  FAILS(whim_begin(L, crowd, 51, &error), WHIM_ERROR_LUA, "\"asleap\" is not among the words");

  FAILS(think_as(L, crowd, worker, "targets = '{ agent.leader }', when = 'target.x == 0'"),
        WHIM_ERROR_UNBOUND, "column \"leader\"");
  BIND(leader, WHIM_ROW);
  OK(whim_think(crowd, worker, 0, ROWS, &error));
  for (int32_t row = 0; row < ROWS; row++) {
    CHECK(whim_choice_of(crowd, row).target == (row % 2 == 1 && row + 1 < ROWS ? row + 1 : -1));
  }
  OK(think_as(L, crowd, worker, ""));
  whim_unbind(crowd);
  FAILS(think_as(L, crowd, worker, FAR), WHIM_ERROR_UNBOUND, "not bound");
  OK(whim_release(L, crowd, &error));
  whim_free_worker(worker);
}

static whim_Crowd *take_small_crowd(lua_State *L) {
  run(L, "crowd = whim.crowd { capacity = 4, world = { mood = 1 }, packages = { whim.package {\n"
         "  name = 'small', decisions = { { name = 'go', when = 'agent.state == \"up\"',\n"
         "    considerations = { { input = 'world.mood' } } } } } } }\n"
         "return crowd");
  return take_crowd(L);
}

static void try_odd_arguments(lua_State *L) {
  whim_Crowd *crowd = take_small_crowd(L), *none;
  whim_Template *shape;
  whim_Column column;
  CHECK(!whim_describe_column(crowd, INT32_MIN, &column));
  FAILS(whim_take_crowd(L, lua_upvalueindex(1), &none, &error), WHIM_ERROR_ARGUMENT, "whim.crowd");
  FAILS(whim_take_crowd(L, INT32_MIN, &none, &error), WHIM_ERROR_ARGUMENT, "whim.crowd");
  FAILS(whim_take_template(L, 1, NULL, &shape, &error), WHIM_ERROR_ARGUMENT, "NULL");
  FAILS(whim_bind(crowd, "mana", units, 0, WHIM_FLOAT, &error), WHIM_ERROR_NAME, "mana");
  FAILS(whim_bind(crowd, error.column, units, 0, WHIM_FLOAT, &error), WHIM_ERROR_NAME, "mana");
  CHECK(strcmp(error.column, "mana") == 0);

  run(L, "crowd:gather { { state = 'up' } }");
  OK(whim_resize(crowd, 0, &error));
  CHECK(count_unbound(crowd) == 1);
  OK(whim_release(L, crowd, &error));
}

/* Scripts that reach past the public interface get wrong answers, but no crash. */
static void try_meddling(lua_State *L) {
  static const char *const states[] = {"up"};
  whim_Crowd *crowd = take_small_crowd(L), *again;
  run(L,
      "crowd._embedding = setmetatable({}, { __index = crowd._embedding })\n"
      "function crowd._embedding.whim_decision_name() return ('made up '):rep(9) end return crowd");
  const char *first = whim_decision_name(L, crowd, 0), *second = whim_decision_name(L, crowd, 0);
  OK(whim_take_crowd(L, -1, &again, &error));
  OK(whim_release(L, again, &error));
  lua_pop(L, 1);
  run(L, "collectgarbage()");
  CHECK(strlen(first) == 72 && strcmp(first, second) == 0);

  run(L, "crowd._groups.layout.list = { false,\n"
         "  { name = 'world', source = 2, domain = 1, parent = 0 },\n"
         "  { name = 'mood', source = 4, domain = 0, parent = 2, value = 'mood' },\n"
         "  { name = 'state', source = 4, domain = 0, parent = 2, value = 'mood' },\n"
         "  { name = 'new', source = 4, domain = 0, parent = 2, value = 'mood' } }\n"
         "crowd._groups.layout.changed = true crowd._groups:write_layout()");
  OK(whim_bind(crowd, "new", &units->f, 0, WHIM_FLOAT, &error));
  OK(whim_bind_words(L, crowd, "state", &units->state, 0, WHIM_UINT8, states, 1, &error));
  OK(whim_begin(L, crowd, 0, &error));
  OK(whim_release(L, crowd, &error));
}

static void try_sitting_out(lua_State *L) {
  whim_Worker *worker = whim_new_worker();
  run(L, "local risky = { name = 'risky', weight = 2, action = error }\n"
         "local both = whim.package { name = 'both', decisions = { risky, { name = 'safe' } } }\n"
         "one = whim.crowd { capacity = 1, packages = { both }, on_error = type }\n"
         "one:gather { {} } one:think(0) one:dispatch(0)\n"
         "return one");
  whim_Crowd *crowd = take_crowd(L);
  run(L, "assert(one:explain(1, 1).choice == 'safe')");
  OK(whim_begin(L, crowd, 1, &error));
  run(L, "assert(one:explain(1, 1).choice == 'risky')");
  OK(whim_think(crowd, worker, 0, 1, &error));
  run(L, "assert(one:choice(1) == 'safe')");
  OK(whim_begin(L, crowd, 2, &error));
  OK(whim_think(crowd, worker, 0, 1, &error));
  run(L, "assert(one:choice(1) == 'risky')");
  whim_free_worker(worker);
}

static void try_reload(lua_State *L) {
  static const int32_t none = 0, two = 2;
  whim_Column column;
  whim_Worker *worker = whim_new_worker();
  run(L, "function version(targets) return { name = 'p', decisions = {\n"
         "  { name = 'wary', targets = targets, when = '#agent.near > 1' } } } end\n"
         "old = whim.package(version 'agent.near')\n"
         "return whim.crowd { capacity = 1, packages = { old } }");
  whim_Crowd *crowd = take_crowd(L);
  OK(whim_resize(crowd, 1, &error));
  OK(whim_bind_targets(crowd, "near", &none, 0, 1, &none, 0, &error));
  run(L, "whim.reload(old, whim.package(version()))");
  OK(whim_begin(L, crowd, 0, &error));
  int32_t index = 0;
  do CHECK(whim_describe_column(crowd, index++, &column));
  while (column.is_optional);
  CHECK(strcmp(column.name, "#near") == 0 && !column.is_bound);
  OK(whim_bind(crowd, "#near", &two, 0, WHIM_INT32, &error));
  OK(whim_think(crowd, worker, 0, 1, &error));
  CHECK(whim_choice_of(crowd, 0).decision == 0);
  whim_free_worker(worker);
}

/* Five hunters and two deer, in one bound list. Rows are thought last first, as threads might. */
static void try_searches(lua_State *L) {
  enum { ALL = 7 };
  static const int32_t rows[ALL] = {0, 1, 2, 3, 4, 5, 6}, count = ALL,
                       expected[ALL] = {6, 6, 5, 5, -1, -1, -1};
  static const float x[ALL] = {9, 8, 7, 6, 5, 0, 10}, y = 0;
  static const bool deer[ALL] = {false, false, false, false, false, true, true};
  for (int claims = 0; claims < 2; claims++) {
    whim_Worker *worker = whim_new_worker();
    run(L, claims ? "claim = { limit = 2 }" : "claim = nil");
    run(L,
        "return whim.crowd { capacity = 9, linked = { 'world.all' }, claims = claim and "
        "whim.claims(),\n"
        "  packages = { whim.package { name = 'p', decisions = { { name = 'hunt', claim = claim,\n"
        "    when = 'not agent.deer', targets = 'nearest(world.all, agent, 2, 50, it.deer)' } } } "
        "} }");
    whim_Crowd *crowd = take_crowd(L);
    OK(whim_resize(crowd, ALL, &error));
    OK(whim_bind_targets(crowd, "world.all", rows, 0, ALL, &count, 0, &error));
    OK(whim_bind(crowd, "deer", deer, sizeof deer[0], WHIM_BOOL, &error));
    OK(whim_bind(crowd, "y", &y, 0, WHIM_FLOAT, &error));
    OK(whim_begin(L, crowd, 0, &error));
    OK(whim_bind(crowd, "x", x, sizeof x[0], WHIM_FLOAT, &error));
    for (int32_t row = ALL - 1; row >= 0; row--) OK(whim_think(crowd, worker, row, 1, &error));
    CHECK(whim_choice_of(crowd, 0).target == (claims ? -1 : 6));
    OK(whim_end(L, crowd, &error));
    for (int32_t row = 0; claims && row < ALL; row++)
      CHECK(whim_choice_of(crowd, row).target == expected[row]);
    if (claims) {
      OK(whim_finish(crowd, 3, &error));
      OK(whim_begin(L, crowd, 1, &error));
      OK(whim_think(crowd, worker, 4, 1, &error));
      OK(whim_end(L, crowd, &error));
      CHECK(whim_choice_of(crowd, 4).target == 5);
      OK(whim_begin(L, crowd, 2, &error));
      OK(whim_think(crowd, worker, 0, ALL, &error));
      OK(whim_begin(L, crowd, 3, &error));
      FAILS(whim_think(crowd, worker, 0, ALL, &error), WHIM_ERROR_ARGUMENT, "call whim_end");
    }
    whim_free_worker(worker);
  }
}

/* Rows 1 and 3 wait for Lua, and meet their faults there. */
static void try_late_faults(lua_State *L) {
  static const int32_t near[4] = {1, 2, 3, 0}, one = 1;
  static const float worth[4] = {1, 1, NAN, 1}, odd[4] = {0, 1, 0, 1};
  whim_Worker *worker = whim_new_worker();
  run(L,
      "world = {}\n"
      "return whim.crowd { capacity = 4, world = world, on_error = error,\n"
      "  packages = { whim.package { name = 'p',\n"
      "    functions = { ask = function() return not world.broken or error('no answer', 0) end },\n"
      "    decisions = { { name = 'go', targets = 'agent.near', when = 'agent.odd == 1 and "
      "ask()',\n"
      "      considerations = { { input = 'target.worth' } } } } } } }");
  whim_Crowd *crowd = take_crowd(L);
  OK(whim_resize(crowd, 4, &error));
  OK(whim_bind(crowd, "worth", worth, sizeof *worth, WHIM_FLOAT, &error));
  OK(whim_bind(crowd, "odd", odd, sizeof *odd, WHIM_FLOAT, &error));
  OK(whim_bind_targets(crowd, "near", near, sizeof *near, 1, &one, 0, &error));
  OK(whim_begin(L, crowd, 0, &error));
  OK(whim_think(crowd, worker, 0, 4, &error));
  FAILS(whim_end(L, crowd, &error), WHIM_ERROR_VALUE,
        "whim_end: row 1, column \"worth\" of its target in row 2");
  CHECK(error.row == 1 && error.faulty_rows == 1 && strcmp(error.column, "worth") == 0);
  CHECK(whim_choice_of(crowd, 1).faulted && whim_choice_of(crowd, 3).target == 0);
  run(L, "world.broken = true");
  OK(whim_begin(L, crowd, 1, &error));
  OK(whim_think(crowd, worker, 0, 4, &error));
  FAILS(whim_end(L, crowd, &error), WHIM_ERROR_LUA, "no answer");
  CHECK(error.row == 1 && error.faulty_rows == 2);
  whim_free_worker(worker);
}

static void try_bare_host(void) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  run(L, "io, os, debug, package, require, coroutine, load, loadstring, dofile, loadfile = nil");
  lua_pushcfunction(L, luaopen_whim);
  lua_call(L, 0, 1);
  lua_setglobal(L, "whim");
  run(L, GAME);
  run(L, "assert(whim.backend == 'c' and type(whim.check(main)) == 'table')");
  lua_close(L);
}

int main(void) {
  lua_State *L = open_lua();
  try_crowd(L);
  try_reloads(L);
  try_odd_arguments(L);
  try_meddling(L);
  try_sitting_out(L);
  try_reload(L);
  try_searches(L);
  try_late_faults(L);
  CHECK(lua_gettop(L) == 0);
  lua_close(L);
  try_bare_host();
  return 0;
}
