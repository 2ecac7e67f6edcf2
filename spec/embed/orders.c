/* Orders and rollback, on a crowd that C drives and on a twin that Lua does. */
#include "check.h"

#include <math.h>

enum { ROWS = 12, ROOM = 8192 };
enum { IDLE, HIT, HIDE, DRINK };

static const char GAME[] =
    "function make_main(idle) return whim.package { name = 'main', decisions = {\n"
    "  { name = 'idle', weight = idle },\n"
    "  { name = 'hit', tags = { 'brave' }, weight = 0.5, targets = 'agent.near', retry = 3,\n"
    "    cooldown = 1, when = 'agent.health > 50', claim = { limit = 2 } },\n"
    "  { name = 'hide', tags = { 'timid' }, weight = 0.5, when = 'agent.health <= 50',\n"
    "    considerations = { { input = 'random()' } } } } } end\n"
    "main = make_main(0.25)\n"
    "local tavern = whim.package { name = 'tavern', decisions = { { name = 'drink', weight = 2 } "
    "},\n"
    "  priorities = { { tag = 'brave', boost = 8, duration = 1 } } }\n"
    "function new() return whim.crowd { capacity = 16, packages = { main }, optional = { tavern "
    "},\n"
    "  claims = whim.claims(), seed = 5 } end\n"
    "keys, twin = {}, new() twin:resize(12)\n"
    "for row = 0, 11 do\n"
    "  twin:column('health'):set(row + 1, 100 - 6 * row) twin:link('near', row + 1, { row % 3 + 10 "
    "})\n"
    "end\n"
    "crowd = new() return crowd";

static lua_State *L;
static whim_Crowd *crowd;
static whim_Worker *worker;

/* Rows 0 to 8 are well, and three of them want to hit each of the rest. */
static void start(void) {
  static int32_t health[16], near[16];
  static const int32_t one = 1;
  for (int row = 0; row < 16; row++) health[row] = 100 - 6 * row, near[row] = row % 3 + 9;
  run(L, GAME);
  crowd = take_crowd(L);
  OK(whim_bind(crowd, "health", health, sizeof *health, WHIM_INT32, &error));
  OK(whim_bind_targets(crowd, "near", near, sizeof *near, 1, &one, 0, &error));
  OK(whim_resize(crowd, ROWS, &error));
}

static void think(double now) {
  OK(whim_begin(L, crowd, now, &error));
  OK(whim_think(crowd, worker, 0, whim_row_count(crowd), &error));
  OK(whim_end(L, crowd, &error));
}

static bool chose(int32_t row, int32_t decision, double score) {
  return whim_choice_of(crowd, row).decision == decision &&
         whim_choice_of(crowd, row).score == score;
}

static void try_orders(void) {
  start();
  FAILS(whim_force(L, crowd, 0, IDLE, -1, &error), WHIM_ERROR_ARGUMENT, "whim_begin first");
  FAILS(whim_fail(L, crowd, 0, &error), WHIM_ERROR_ARGUMENT, "whim_begin first");
  OK(whim_grant(L, crowd, 11, "tavern", 1, 2, &error));
  OK(whim_grant(L, crowd, 10, "tavern", 1, WHIM_FOREVER, &error));
  OK(whim_grant(L, crowd, 10, "tavern", 2, INFINITY, &error));
  for (int i = 0; i < 3; i++) OK(whim_boost(L, crowd, 0, "brave", NULL, 3, 2, &error));
  OK(whim_boost(L, crowd, 1, NULL, "hit", 0, WHIM_FOREVER, &error));
  OK(whim_boost(L, crowd, 2, NULL, NULL, 2, WHIM_FOREVER, &error));
  think(10);
  CHECK(chose(11, DRINK, 2) && chose(10, DRINK, 2) && chose(0, HIT, 1.5) && chose(1, IDLE, 0.25));
  CHECK(chose(2, HIT, 1) && chose(3, HIT, 0.5) && chose(6, IDLE, 0.25));
  OK(whim_revoke(L, crowd, 10, "tavern", 1, &error));
  OK(whim_fail(L, crowd, 3, &error));
  think(11.5);
  CHECK(chose(11, DRINK, 2) && chose(10, DRINK, 2) && chose(0, HIT, 1.5));
  CHECK(chose(3, IDLE, 0.25) && chose(6, HIT, 0.5)); /* the claim has changed hands */
  OK(whim_revoke(L, crowd, 10, "tavern", WHIM_NO_SOURCE, &error));
  CHECK(whim_choice_of(crowd, 10).decision == -1);
  OK(whim_unboost(L, crowd, WHIM_ALL_ROWS, NULL, NULL, &error));
  OK(whim_force(L, crowd, 9, HIT, 0, &error));
  think(12);
  CHECK(!chose(11, DRINK, 2) && !chose(10, DRINK, 2) && chose(0, HIT, 0.5) && chose(2, HIT, 0.5));
  CHECK(whim_choice_of(crowd, 9).decision == HIT && whim_choice_of(crowd, 9).target == 0);
}

/* Gives both crowds one order, or has both think. */
static void play(int move, int32_t row, int now) {
  char script[200], rows[12] = "nil";
  int32_t some = row == 5 ? WHIM_ALL_ROWS : row,
          list[3] = {(row + 7) % ROWS, row, (row + 2) % ROWS};
  if (some == row) (void)snprintf(rows, sizeof rows, "%d", (int)row + 1);
#define BOTH(call, ...)                                                                            \
  OK(call);                                                                                        \
  (void)snprintf(script, sizeof script, __VA_ARGS__);                                              \
  break
  switch (move) {
  case 0:
    BOTH(whim_grant(L, crowd, some, "tavern", now % 2, 3, &error),
         "twin:enable(%s, 'tavern', true, { source = %d, duration = 3 })", rows, now % 2);
  case 1:
    BOTH(whim_revoke(L, crowd, some, "tavern", now % 2, &error),
         "twin:enable(%s, 'tavern', false, { source = %d })", rows, now % 2);
  case 2:
    BOTH(whim_boost(L, crowd, some, "timid", NULL, 5, 4, &error),
         "keys[#keys + 1] = twin:add_priority({ tag = 'timid', boost = 5, duration = 4 }, %s)",
         rows);
  case 3:
    BOTH(whim_unboost(L, crowd, some, "timid", NULL, &error),
         "for _, key in ipairs(keys) do twin:remove_priority(key, %s) end", rows);
  case 4:
    BOTH(whim_force(L, crowd, row, HIT, 9, &error), "twin:force(%d, %d, 'hit', 10)", (int)row + 1,
         now);
  case 5:
    BOTH(whim_fail(L, crowd, row, &error), "twin:finish(%d, %d, 'failure')", (int)row + 1, now);
  case 6: BOTH(whim_finish(crowd, row, &error), "twin:finish(%d, %d)", (int)row + 1, now);
  case 7: BOTH(whim_reset(crowd, row, &error), "twin:reset(%d)", (int)row + 1);
  case 8:
    OK(whim_begin(L, crowd, now, &error));
    OK(whim_think_rows(crowd, worker, list, 3, &error));
    BOTH(whim_end(L, crowd, &error), "twin:think(%d, { %d, %d, %d })", now, (int)list[0] + 1,
         (int)list[1] + 1, (int)list[2] + 1);
  default: think(now); (void)snprintf(script, sizeof script, "twin:think(%d)", now);
  }
  run(L, script);
}

static void match_twin(void) {
  run(L, "for row = 1, 12 do\n"
         "  local a, b = { crowd:choice(row) }, { twin:choice(row) }\n"
         "  assert(a[1] == b[1] and a[2] == b[2] and a[3] == b[3])\n"
         "end return twin:checksum()");
  CHECK(whim_checksum(crowd) == lua_tonumber(L, -1));
  lua_pop(L, 1);
}

/* Only C's crowd takes detours, and rewinds from each. */
static void try_against_lua(void) {
  static char memory[ROOM + 1];
  start();
  play(9, 0, 0);
  uint32_t luck = 1;
  for (int step = 0, now = 0; step < 600; step++) {
    luck = luck * 1664525 + 1013904223;
    int move = (int)(luck >> 24) % 11, row = (int)(luck >> 12) % ROWS;
    now += move >= 8;
    play(move, row, now);
    match_twin();
    if (step % 7 != 0) continue;
    size_t size = whim_snapshot_size(crowd);
    CHECK(size <= ROOM);
    OK(whim_snapshot(L, crowd, memory + 1, size, &error));
    uint32_t before = whim_checksum(crowd);
    OK(whim_boost(L, crowd, WHIM_ALL_ROWS, NULL, "idle", 9, 5, &error));
    OK(whim_swap(crowd, row, 0, &error));
    OK(whim_resize(crowd, 16, &error));
    think(now + 1);
    OK(whim_force(L, crowd, row, HIT, 10, &error));
    OK(whim_resize(crowd, ROWS, &error));
    CHECK(whim_checksum(crowd) != before);
    OK(whim_rewind(L, crowd, memory + 1, ROOM, &error));
    match_twin();
  }
}

/* A refusal leaves the crowd as it was. */
#define REFUSED(call, code, words)                                                                 \
  do {                                                                                             \
    uint32_t before = whim_checksum(crowd);                                                        \
    FAILS(call, WHIM_ERROR_##code, words);                                                         \
    CHECK(whim_checksum(crowd) == before && lua_gettop(L) == 0);                                   \
  } while (0)

static void try_wrong_orders(void) {
  start();
  OK(whim_boost(L, crowd, 0, NULL, NULL, 1, WHIM_FOREVER, &error));
  think(0);
  REFUSED(whim_boost(L, crowd, 0, "", NULL, 2, 1, &error), NAME, "whim_boost: tag");
  for (int i = 0; i < 2; i++) {
    int32_t row = i ? WHIM_ALL_ROWS : 3;
    REFUSED(whim_grant(L, crowd, row, "tavren", 1, 1, &error), NAME, "did you mean \"tavern\"");
    CHECK(error.row == (i ? -1 : 3));
    REFUSED(whim_revoke(L, crowd, row, "inn", 1, &error), NAME, "whim_revoke: the crowd has no");
    REFUSED(whim_grant(L, crowd, row, NULL, 1, 1, &error), ARGUMENT, "NULL");
    REFUSED(whim_grant(L, crowd, row, "tavern", 1, -1, &error), ARGUMENT, "the duration is -1");
    REFUSED(whim_grant(L, crowd, row, "tavern", 1, NAN, &error), ARGUMENT, "the duration");
    REFUSED(whim_boost(L, crowd, row, "brvae", NULL, 2, 1, &error), NAME, "did you mean \"brave\"");
    REFUSED(whim_boost(L, crowd, row, "brave", "hide", 2, 1, &error), NAME, "no decision has");
    REFUSED(whim_unboost(L, crowd, row, NULL, "hid", &error), NAME, "whim_unboost: no decision");
    REFUSED(whim_boost(L, crowd, row, "brave", NULL, -2, 1, &error), ARGUMENT, "multiplier is -2");
    REFUSED(whim_boost(L, crowd, row, "brave", NULL, INFINITY, 1, &error), ARGUMENT, "finite");
    REFUSED(whim_boost(L, crowd, row, "brave", NULL, 2, NAN, &error), ARGUMENT, "the duration");
  }
  for (int32_t row = -1; row <= ROWS; row += ROWS + 1) {
    const char *words = row < 0 ? "row -1: the crowd has 12 rows" : "row 12: the crowd has 12 rows";
    REFUSED(whim_grant(L, crowd, row, "tavern", 1, 1, &error), ARGUMENT, words);
    REFUSED(whim_revoke(L, crowd, row, "tavern", 1, &error), ARGUMENT, words);
    REFUSED(whim_boost(L, crowd, row, "brave", NULL, 2, 1, &error), ARGUMENT, words);
    REFUSED(whim_unboost(L, crowd, row, "brave", NULL, &error), ARGUMENT, words);
    REFUSED(whim_force(L, crowd, row, IDLE, -1, &error), ARGUMENT, words);
    REFUSED(whim_fail(L, crowd, row, &error), ARGUMENT, words);
  }
  REFUSED(whim_fail(L, crowd, WHIM_ALL_ROWS, &error), ARGUMENT, "12 rows");
  REFUSED(whim_force(L, crowd, 0, HIT, ROWS, &error), ARGUMENT, "the target: row 12");
  REFUSED(whim_force(L, crowd, 0, HIT, -1, &error), ARGUMENT, "\"hit\" needs a target");
  REFUSED(whim_force(L, crowd, 0, DRINK, -1, &error), ARGUMENT, "holds no decision \"drink\"");
  REFUSED(whim_force(L, crowd, 0, 4, -1, &error), ARGUMENT, "no decision 4");
  REFUSED(whim_force(L, crowd, 0, INT32_MIN, -1, &error), ARGUMENT, "no decision -2147483648");

  static const int32_t twice[] = {4, 0, 4}, stray[] = {0, ROWS}, negative[] = {-1};
  OK(whim_boost(L, crowd, WHIM_ALL_ROWS, NULL, "idle", 9, 5, &error));
  OK(whim_begin(L, crowd, 1, &error));
  REFUSED(whim_think_rows(crowd, worker, twice, 3, &error), ARGUMENT, "rows[2] is 4");
  REFUSED(whim_think_rows(crowd, worker, stray, 2, &error), ARGUMENT, "rows[1] is 12");
  REFUSED(whim_think_rows(crowd, worker, negative, 1, &error), ARGUMENT, "rows[0] is -1");
  REFUSED(whim_think_rows(crowd, worker, twice, -1, &error), ARGUMENT, "-1 rows");
  REFUSED(whim_think_rows(crowd, worker, NULL, 1, &error), ARGUMENT, "NULL");
  OK(whim_think_rows(crowd, worker, NULL, 0, &error));
  OK(whim_think_rows(crowd, worker, twice, 2, &error));
  OK(whim_end(L, crowd, &error));
  CHECK(chose(4, IDLE, 2.25) && chose(0, IDLE, 2.25) && chose(1, HIT, 0.5));
}

static void try_wrong_snapshots(void) {
  static char memory[ROOM], other[ROOM];
  start();
  OK(whim_snapshot(L, crowd, other, ROOM, &error));
  start();
  OK(whim_grant(L, crowd, 2, "tavern", 1, 5, &error));
  think(0);
  size_t size = whim_snapshot_size(crowd);
  REFUSED(whim_snapshot(L, crowd, memory, size - 1, &error), ARGUMENT, "bytes are too few");
  REFUSED(whim_snapshot(L, crowd, NULL, size, &error), ARGUMENT, "NULL");
  REFUSED(whim_rewind(L, crowd, memory, size, &error), ARGUMENT, "whim_rewind: the snapshot is");
  for (size_t i = 0; i < size; i++) CHECK(memory[i] == 0);
  OK(whim_snapshot(L, crowd, memory, size, &error));
  uint32_t then = whim_checksum(crowd);
  think(1);

  REFUSED(whim_rewind(L, crowd, other, ROOM, &error), ARGUMENT, "of another crowd");
  REFUSED(whim_rewind(L, crowd, NULL, size, &error), ARGUMENT, "NULL");
  for (size_t i = 0; i < size; i++) {
    REFUSED(whim_rewind(L, crowd, memory, i, &error), ARGUMENT, "cut short");
    memory[i] = (char)(memory[i] ^ 1 << i % 7);
    REFUSED(whim_rewind(L, crowd, memory, size, &error), ARGUMENT, "the snapshot is");
    memory[i] = (char)(memory[i] ^ 1 << i % 7);
  }
  for (size_t i = 7; i + 64 < size; i += 8) { /* high bits, which would cancel in a plain sum */
    for (int pass = 0; pass < 2; pass++) {
      memory[i] = (char)(memory[i] ^ 128);
      memory[i + 64] = (char)(memory[i + 64] ^ 128);
      if (!pass) REFUSED(whim_rewind(L, crowd, memory, size, &error), ARGUMENT, "the snapshot is");
    }
  }
  OK(whim_resize(crowd, ROWS - 1, &error));
  REFUSED(whim_rewind(L, crowd, memory, size, &error), ARGUMENT, "12 rows, but the crowd has 11");
  OK(whim_resize(crowd, ROWS, &error));
  OK(whim_rewind(L, crowd, memory, size, &error));
  CHECK(whim_checksum(crowd) == then);
  run(L, "whim.reload(main, make_main(0.3))");
  think(2);
  REFUSED(whim_rewind(L, crowd, memory, size, &error), ARGUMENT, "before a reload");
  CHECK(whim_snapshot_size(NULL) == 0 && whim_checksum(NULL) == 0);
}

static void try_items(const char *script) {
  static char memory[ROOM];
  run(L, "ore, gold = { id = 'ore', worth = 1 }, { id = 'gold', worth = 9 } mine = { loot = { ore, "
         "gold } }"
         "local grab = { name = 'grab', targets = 'world.loot', weight = 'target.worth' }"
         "greed = whim.package { name = 'greed', decisions = { grab } }"
         "miners = whim.crowd { capacity = 1, packages = { greed }, world = mine } return miners");
  whim_Crowd *miners = take_crowd(L);
  run(L, script);
  OK(whim_begin(L, miners, 0, &error));
  OK(whim_think(miners, worker, 0, 1, &error));
  OK(whim_snapshot(L, miners, memory, ROOM, &error));
  run(L, "saved = miners:save()");
  for (int restores = 0; restores < 2; restores++) {
    run(L, "mine.loot = { gold } if units then miners:gather(units) end");
    OK(whim_begin(L, miners, 1, &error));
    CHECK(whim_choice_of(miners, 0).item == 0);
    run(L, "mine.loot = { ore, gold }");
    if (restores)
      run(L, "miners:restore(saved, { find = function(id) return id == 'gold' and gold or units[1] "
             "end })");
    if (!restores) OK(whim_rewind(L, miners, memory, ROOM, &error));
    CHECK(whim_choice_of(miners, 0).item == 1);
  }
}

/* Row 0's nearest is row 1, whose leader is row 3. */
static void try_leaders(void) {
  static const int32_t xs[] = {0, 1, 10, 11}, ys[4] = {0}, leaders[] = {2, 3, 0, 1};
  run(L, "local go = { name = 'go', targets = '{ nearest(world.units, agent, 1)[1].leader }' }"
         "local army = whim.crowd { capacity = 4, world = {}, linked = { 'world.units' },"
         "  packages = { whim.package { name = 'p', decisions = { go } } } }"
         "army:resize(4) army:link('world.units', { 1, 2, 3, 4 }) return army");
  whim_Crowd *army = take_crowd(L);
  OK(whim_bind(army, "x", xs, sizeof *xs, WHIM_INT32, &error));
  OK(whim_bind(army, "y", ys, sizeof *ys, WHIM_INT32, &error));
  OK(whim_bind(army, "leader", leaders, sizeof *leaders, WHIM_ROW, &error));
  OK(whim_begin(L, army, 0, &error));
  OK(whim_think(army, worker, 0, 4, &error));
  OK(whim_end(L, army, &error));
  CHECK(whim_choice_of(army, 0).target == 3);
}

static void try_gathered_targets(void) {
  run(L, "local units = { { x = 0, y = 0 }, { x = 9, y = 0 }, { x = 1, y = 0 } }"
         "local go = { name = 'go', targets = 'nearest(world.units, agent, 1)' }"
         "local army = whim.crowd { capacity = 3, world = { units = whim.index():update(units) },"
         "  packages = { whim.package { name = 'p', decisions = { go } } } }"
         "army:gather(units) army:think(0) return army");
  CHECK(whim_choice_of(take_crowd(L), 0).target == 2);
}

int main(void) {
  L = open_lua();
  worker = whim_new_worker();
  try_orders();
  try_against_lua();
  try_wrong_orders();
  try_wrong_snapshots();
  try_items("miners:resize(1)");
  try_items("units = { { id = 'miner' } } miners:gather(units) whim.reload(greed, whim.package { "
            "name = 'greed', decisions = {"
            "{ name = 'grab', targets = 'world.loot', weight = function(_, it) return it.worth end "
            "} } })");
  try_leaders();
  try_gathered_targets();
  whim_free_worker(worker);
  lua_close(L);
  return 0;
}
