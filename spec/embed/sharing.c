/* What whim.h lets threads do at once gives what one thread gets. ThreadSanitizer runs it too. */
#include "check.h"

#include <pthread.h>

enum { ROWS = 600, THREADS = 2 };

static whim_Crowd *crowd;
static whim_Recipe *recipe;
static whim_Map *map, *walls;
static float xs[ROWS], ys[ROWS];

typedef struct Share {
  int32_t first;
  double sum;
} Share;

/* Every other row, last first. */
static void *work(void *argument) {
  Share *share = argument;
  int32_t rows[ROWS / THREADS];
  for (int i = 0; i < ROWS / THREADS; i++) rows[i] = ROWS - 1 - share->first - i * THREADS;
  whim_Worker *worker = whim_new_worker();
  CHECK(whim_think_rows(crowd, worker, rows, ROWS / THREADS, NULL) == WHIM_OK);
  whim_free_worker(worker);
  for (int i = 0; i < ROWS / THREADS; i++) {
    whim_Choice choice = whim_choice_of(crowd, rows[i]);
    float x = xs[rows[i]], y = ys[rows[i]];
    whim_Place best = whim_best(recipe, x, y, 6);
    share->sum += choice.score + choice.target + best.x + whim_step(map, x, y, true).y +
                  whim_sees(walls, x, y, best.x, best.y);
    CHECK(whim_finish(crowd, rows[i], NULL) == WHIM_OK);
  }
  return NULL;
}

int main(void) {
  static int32_t near[ROWS], one = 1;
  for (int row = 0; row < ROWS; row++) {
    xs[row] = (float)(row % 31), ys[row] = (float)(row % 29), near[row] = (row + 1) % ROWS;
  }
  lua_State *L = open_lua();
  run(L,
      "local map, walls = whim.map { width = 32, height = 32 }, whim.map { width = 32, height = 32 "
      "}\n"
      "whim.noise { seed = 1, frequency = 0.1 }:fill(map) walls:set(9, 9, 1) map:set_walls(walls)\n"
      "local go = { name = 'go', targets = 'agent.near', weight = '2 + sample(world, target)' }\n"
      "return whim.recipe('normalize(a) * 2', { a = map }), map, walls, whim.crowd { capacity = "
      "600,\n"
      "  world = map, packages = { whim.package { name = 'p', decisions = { go } } } }");
  crowd = take_crowd(L);
  OK(whim_take_recipe(L, 1, &recipe, &error));
  OK(whim_take_map(L, 2, &map, &error));
  OK(whim_take_map(L, 3, &walls, &error));
  OK(whim_bind(crowd, "x", xs, sizeof *xs, WHIM_FLOAT, &error));
  OK(whim_bind(crowd, "y", ys, sizeof *ys, WHIM_FLOAT, &error));
  OK(whim_bind_targets(crowd, "near", near, sizeof *near, 1, &one, 0, &error));
  OK(whim_resize(crowd, ROWS, &error));
  OK(whim_boost(L, crowd, 7, NULL, "go", 2, WHIM_FOREVER, &error));

  Share together[THREADS] = {{0, 0}, {1, 0}}, alone[THREADS] = {{0, 0}, {1, 0}};
  pthread_t threads[THREADS];
  OK(whim_begin(L, crowd, 0, &error));
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, work, &together[i]) == 0);
  for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  OK(whim_begin(L, crowd, 1, &error));
  for (int i = 0; i < THREADS; i++) work(&alone[i]);
  for (int i = 0; i < THREADS; i++) CHECK(together[i].sum == alone[i].sum && alone[i].sum > ROWS);
  lua_close(L);
  return 0;
}
