#include "minds.h"

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

const char *const DECISION_NAMES[DECISIONS] = {"advance", "charge", "shoot", "duel",
                                               "heal",    "flee",   "idle"};
static const char *const ROLE_NAMES[ROLES] = {"archer", "swordsman", "medic", "bearer"};

whim_Error error;

void stop(const char *message) {
  (void)fprintf(stderr, "%s\n", message);
  exit(1);
}

void check(whim_Status status) {
  if (status != WHIM_OK) stop(error.message);
}

void *resized(void *memory, size_t size) {
  memory = realloc(memory, size);
  if (!memory) stop("not enough memory");
  return memory;
}

void open_minds(Minds *minds, int32_t capacity, float side, int threads) {
  lua_State *L = minds->L = luaL_newstate();
  if (!L) stop("no memory for Lua");
  luaL_openlibs(L);
  check(whim_open(L, &error));
  if (luaL_loadfile(L, "setup.lua") != 0) stop(lua_tostring(L, -1));
  lua_pushinteger(L, capacity);
  lua_pushnumber(L, side);
  if (lua_pcall(L, 2, 6, 0) != 0) stop(lua_tostring(L, -1));
  check(whim_take_crowd(L, 1, &minds->crowd, &error));
  check(whim_take_map(L, 2, &minds->rocks, &error));
  check(whim_take_map(L, 3, &minds->banners, &error));
  check(whim_take_map(L, 4, &minds->danger, &error));
  check(whim_take_template(L, 5, minds->banners, &minds->aura, &error));
  check(whim_take_template(L, 6, minds->danger, &minds->blast, &error));
  lua_pop(L, 6);
  for (int i = 0; i < IDLE; i++) {
    check(
        whim_find_decision(L, minds->crowd, NULL, DECISION_NAMES[i], &minds->decisions[i], &error));
  }
  minds->capacity = capacity;
  minds->everyone = resized(NULL, (size_t)capacity * sizeof *minds->everyone);
  for (int32_t row = 0; row < capacity; row++) minds->everyone[row] = row;
  minds->threads = threads;
  for (int i = 0; i < threads; i++) minds->workers[i] = whim_new_worker();
}

void close_minds(Minds *minds) {
  for (int i = 0; i < minds->threads; i++) whim_free_worker(minds->workers[i]);
  lua_close(minds->L);
  free(minds->everyone);
}

/* The game offers all that it has. A mod need not read all of it. */
static void offer(whim_Status status) {
  if (status != WHIM_ERROR_NAME) check(status);
}

void bind_soldiers(const Minds *minds, const Soldier *soldiers, const int32_t *count) {
  whim_Crowd *crowd = minds->crowd;
  size_t stride = sizeof *soldiers;
  offer(whim_bind(crowd, "x", &soldiers->x, stride, WHIM_FLOAT, &error));
  offer(whim_bind(crowd, "y", &soldiers->y, stride, WHIM_FLOAT, &error));
  offer(whim_bind(crowd, "health", &soldiers->health, stride, WHIM_FLOAT, &error));
  offer(whim_bind(crowd, "team", &soldiers->team, stride, WHIM_UINT8, &error));
  offer(whim_bind_words(minds->L, crowd, "role", &soldiers->role, stride, WHIM_UINT8, ROLE_NAMES,
                        ROLES, &error));
  /* With strides of 0, all rows share one list. whim indexes it for `nearest` in each whim_begin.
   */
  offer(whim_bind_targets(crowd, "world.soldiers", minds->everyone, 0, minds->capacity, count, 0,
                          &error));
  whim_Column column;
  for (int32_t i = 0; whim_describe_column(crowd, i, &column); i++) {
    if (column.is_bound || column.is_optional) continue;
    (void)fprintf(stderr, "a mod reads %s, which soldiers do not have\n", column.name);
    exit(1);
  }
}

/* One thread's share of a frame. */
typedef struct Job {
  pthread_t thread;
  const Minds *minds;
  int index;
  whim_Status status;
  whim_Error error;
} Job;

static void *think(void *argument) {
  Job *job = argument;
  const Minds *minds = job->minds;
  int32_t count = whim_row_count(minds->crowd), first = count * job->index / minds->threads;
  int32_t share = count * (job->index + 1) / minds->threads - first;
  job->status = whim_think(minds->crowd, minds->workers[job->index], first, share, &job->error);
  return NULL;
}

void decide(const Minds *minds, double now) {
  Job jobs[MOST_THREADS];
  int threads = minds->threads;
  check(whim_begin(minds->L, minds->crowd, now, &error));
  for (int i = 0; i < threads; i++) {
    jobs[i].minds = minds;
    jobs[i].index = i;
    if (pthread_create(&jobs[i].thread, NULL, think, &jobs[i]) != 0) stop("cannot start a thread");
  }
  for (int i = 0; i < threads; i++) pthread_join(jobs[i].thread, NULL);
  for (int i = 0; i < threads; i++) {
    /* A mod's mistake has cost a few soldiers an option. The game could go on. */
    if (jobs[i].status != WHIM_OK) stop(jobs[i].error.message);
  }
  /* Those who want a claim choose now, in the order of their rows. */
  check(whim_end(minds->L, minds->crowd, &error));
}

Decision decision_of(const Minds *minds, whim_Choice choice) {
  int decision = 0;
  while (decision < IDLE && minds->decisions[decision] != choice.decision) decision++;
  return (Decision)decision;
}
