/*
 * A battle in C, whose soldiers decide by a modder's Lua package. No Lua runs for any one soldier.
 * With whim.c and whim.h from `make dist`, run it in this folder:
 *
 *     cc -O2 -I../../build/dist main.c ../../build/dist/whim.c \
 *        $(pkg-config --cflags --libs lua5.4) -lm -pthread -o embed
 *     ./embed [soldiers [threads [frames]]]
 */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier): for clock_gettime */

#include "whim.h"

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 64, MOST_ENEMIES = 6, SPACING = 8, FRAMES_A_SECOND = 30 };
enum { ADVANCE, ATTACK, FLEE, HEAL, ORDERS };

static const char *const ORDER_NAMES[ORDERS] = {"advance", "attack", "flee", "heal"};
static const char *const ROLES[] = {"rifleman", "medic"};

typedef struct Soldier {
  float x, y, health;
  uint8_t role;
  bool armed;
  int32_t post;                               /* its place in the grid */
  int32_t enemy_count, enemies[MOST_ENEMIES]; /* rows */
} Soldier;

typedef struct Game {
  lua_State *L;
  whim_Crowd *crowd;
  whim_Map *danger;
  whim_Template *blast;
  whim_Rng *rng;
  int32_t decisions[ORDERS];
  Soldier *soldiers;
  int32_t *row_at;        /* for each post */
  int32_t count, columns; /* they start on a square grid */
} Game;

/* One thread's share of a frame. */
typedef struct Job {
  whim_Crowd *crowd;
  whim_Worker *worker;
  int32_t first, count;
  whim_Status status;
  whim_Error error;
} Job;

static whim_Error error;

static void stop(const char *message) {
  (void)fprintf(stderr, "%s\n", message);
  exit(1);
}

static void check(whim_Status status) {
  if (status != WHIM_OK) stop(error.message);
}

static void start_lua(Game *game) {
  lua_State *L = game->L = luaL_newstate();
  if (!L) stop("no memory for Lua");
  luaL_openlibs(L);
  check(whim_open(L, &error));
  if (luaL_loadfile(L, "setup.lua") != 0) stop(lua_tostring(L, -1));
  lua_pushinteger(L, game->count);
  lua_pushinteger(L, (lua_Integer)game->columns * SPACING);
  if (lua_pcall(L, 2, 4, 0) != 0) stop(lua_tostring(L, -1));
  check(whim_take_crowd(L, -4, &game->crowd, &error));
  check(whim_take_map(L, -3, &game->danger, &error));
  check(whim_take_template(L, -2, game->danger, &game->blast, &error));
  check(whim_take_rng(L, -1, &game->rng, &error));
  lua_pop(L, 4);
  for (int i = 0; i < ORDERS; i++) {
    check(whim_find_decision(L, game->crowd, NULL, ORDER_NAMES[i], &game->decisions[i], &error));
  }
}

/* The game offers all that it has. A mod need not read all of it. */
static void offer(whim_Status status) {
  if (status != WHIM_ERROR_NAME) check(status);
}

static void bind_soldiers(const Game *game) {
  whim_Crowd *crowd = game->crowd;
  const Soldier *first = game->soldiers;
  size_t stride = sizeof *first;
  offer(whim_bind(crowd, "x", &first->x, stride, WHIM_FLOAT, &error));
  offer(whim_bind(crowd, "y", &first->y, stride, WHIM_FLOAT, &error));
  offer(whim_bind(crowd, "health", &first->health, stride, WHIM_FLOAT, &error));
  offer(whim_bind(crowd, "armed", &first->armed, stride, WHIM_BOOL, &error));
  offer(
      whim_bind_words(game->L, crowd, "role", &first->role, stride, WHIM_UINT8, ROLES, 2, &error));
  offer(whim_bind_targets(crowd, "enemies", first->enemies, stride, MOST_ENEMIES,
                          &first->enemy_count, stride, &error));
  whim_Column column;
  for (int32_t i = 0; whim_describe_column(crowd, i, &column); i++) {
    if (column.is_bound || column.is_optional) continue;
    (void)fprintf(stderr, "the mod reads agent.%s, which soldiers do not have\n", column.name);
    exit(1);
  }
  check(whim_resize(crowd, game->count, &error));
}

static void enlist(const Game *game, int32_t row, int32_t post) {
  Soldier *soldier = &game->soldiers[row];
  int32_t line = post / game->columns;
  soldier->x = (float)(SPACING * (post % game->columns + whim_random(game->rng)));
  soldier->y = (float)(SPACING * (line + whim_random(game->rng)));
  soldier->health = (float)whim_random_between(game->rng, 20, 100);
  soldier->role = whim_random(game->rng) < 0.2;
  soldier->armed = whim_random(game->rng) < 0.8;
  soldier->post = post;
  game->row_at[post] = row;
}

/* Neighbours in the grid are on opposite sides. The lists hold rows, so they are written after the
 * rows have moved, and before the next think. */
static void list_enemies(const Game *game) {
  const int32_t offsets[MOST_ENEMIES] = {-1, 1, -game->columns, game->columns, -3, 3};
  for (int32_t row = 0; row < game->count; row++) {
    Soldier *soldier = &game->soldiers[row];
    soldier->enemy_count = 0;
    for (int i = 0; i < MOST_ENEMIES; i++) {
      int32_t post = soldier->post + offsets[i];
      if (post >= 0 && post < game->count)
        soldier->enemies[soldier->enemy_count++] = game->row_at[post];
    }
  }
}

/* The last soldier takes the row of one who has died, in the game's array and in the crowd alike.
 * A recruit then joins at the end, to hold the post. */
static void replace(const Game *game, int32_t row) {
  int32_t last = game->count - 1, post = game->soldiers[row].post;
  game->soldiers[row] = game->soldiers[last];
  game->row_at[game->soldiers[row].post] = row;
  check(whim_swap(game->crowd, row, last, &error));
  check(whim_resize(game->crowd, last, &error));

  enlist(game, last, post);
  check(whim_resize(game->crowd, game->count, &error));
}

static void *think(void *argument) {
  Job *job = argument;
  job->status = whim_think(job->crowd, job->worker, job->first, job->count, &job->error);
  return NULL;
}

static void decide(const Game *game, Job *jobs, int threads, double now) {
  pthread_t running[MOST_THREADS];
  check(whim_begin(game->L, game->crowd, now, &error));
  for (int i = 1; i < threads; i++) {
    if (pthread_create(&running[i], NULL, think, &jobs[i]) != 0) stop("cannot start a thread");
  }
  think(&jobs[0]);
  for (int i = 1; i < threads; i++) pthread_join(running[i], NULL);
  for (int i = 0; i < threads; i++) {
    /* A mod's mistake has cost a few soldiers an option. The game could go on. */
    if (jobs[i].status != WHIM_OK) stop(jobs[i].error.message);
  }
}

static void act(const Game *game, int32_t row, long *tally) {
  Soldier *soldier = &game->soldiers[row];
  whim_Choice choice = whim_choice_of(game->crowd, row);
  int order = 0;
  while (order < ORDERS && game->decisions[order] != choice.decision) order++;
  if (order < ORDERS) tally[order]++;
  if (order == ADVANCE) soldier->x += 0.1F;
  if (order == FLEE) soldier->x -= 0.2F;
  /* A mod may give "attack" no target, or one that is no soldier. Then it is -1. */
  bool has_target = choice.target >= 0 && choice.target < game->count;
  if (order == ATTACK && has_target) game->soldiers[choice.target].health -= 0.5F;
  if (order == HEAL) {
    soldier->health += 10;
    check(whim_finish(game->crowd, row, &error));
  }
}

static void shell_the_field(const Game *game) {
  double side = (double)game->columns * SPACING;
  whim_clear(game->danger);
  for (int i = 0; i < 12; i++) {
    double x = side * whim_random(game->rng), y = side * whim_random(game->rng);
    check(whim_add_stamp(game->danger, game->blast, x, y, 1, &error));
  }
}

static double milliseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static int32_t argument_or(int argc, char **argv, int i, int32_t usual, int32_t most) {
  long given = i < argc ? strtol(argv[i], NULL, 10) : usual;
  if (given < 1 || given > most) stop("usage: embed [soldiers [threads [frames]]]");
  return (int32_t)given;
}

int main(int argc, char **argv) {
  Game game = {0};
  game.count = argument_or(argc, argv, 1, 100000, 4000000);
  int threads = argument_or(argc, argv, 2, 2, MOST_THREADS);
  int frames = argument_or(argc, argv, 3, 90, 1000000);
  game.columns = (int32_t)sqrt(game.count) | 1;
  game.soldiers = calloc((size_t)game.count, sizeof *game.soldiers);
  game.row_at = calloc((size_t)game.count, sizeof *game.row_at);
  if (!game.soldiers || !game.row_at) stop("no memory for soldiers");
  start_lua(&game);
  bind_soldiers(&game);
  for (int32_t row = 0; row < game.count; row++) enlist(&game, row, row);

  Job jobs[MOST_THREADS];
  for (int i = 0; i < threads; i++) {
    jobs[i].crowd = game.crowd;
    jobs[i].worker = whim_new_worker();
    jobs[i].first = game.count * i / threads;
    jobs[i].count = game.count * (i + 1) / threads - jobs[i].first;
  }
  long tally[ORDERS] = {0};
  double deciding = 0;
  for (int frame = 0; frame < frames; frame++) {
    if (frame % FRAMES_A_SECOND == 0) shell_the_field(&game);
    list_enemies(&game);
    double start = milliseconds();
    decide(&game, jobs, threads, (double)frame / FRAMES_A_SECOND);
    deciding += milliseconds() - start;
    for (int32_t row = 0; row < game.count; row++) act(&game, row, tally);
    for (int32_t row = game.count - 1; row >= 0; row--) {
      if (game.soldiers[row].health <= 0) replace(&game, row);
    }
  }
  for (int i = 0; i < ORDERS; i++) printf("%-8s %ld\n", ORDER_NAMES[i], tally[i]);
  printf("%d soldiers decide in %.2f ms a frame, on %d threads\n", (int)game.count,
         deciding / frames, threads);

  for (int i = 0; i < threads; i++) whim_free_worker(jobs[i].worker);
  lua_close(game.L);
  free(game.soldiers);
  free(game.row_at);
  return 0;
}
