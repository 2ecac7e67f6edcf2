/* Calls whim.h for the benchmarks of crowds. whim.core has to be loaded globally. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier): for clock_gettime */

#include "../../csrc/whim.h"

#include <lauxlib.h>
#include <lua.h>

#include <pthread.h>
#include <time.h>

enum { MOST_THREADS = 2 };

typedef struct job {
  whim_Crowd *crowd;
  whim_Worker *worker;
  int32_t first, count;
  whim_Status status;
  double busy;
} job;

static double seconds(clockid_t kind) {
  struct timespec time;
  clock_gettime(kind, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *think(void *argument) {
  job *own = argument;
  double start = seconds(CLOCK_THREAD_CPUTIME_ID);
  own->status = whim_think(own->crowd, own->worker, own->first, own->count, NULL);
  own->busy = seconds(CLOCK_THREAD_CPUTIME_ID) - start;
  return NULL;
}

/* (crowd, now, threads) -> the seconds that a frame took, with the starting of its threads;
 * and the processor time of the busier one, which other programs do not add to */
static int time_frame(lua_State *L) {
  static job jobs[MOST_THREADS];
  pthread_t second;
  whim_Crowd *crowd;
  int threads = lua_tointeger(L, 3) == 2 ? 2 : 1;
  if (whim_take_crowd(L, 1, &crowd, NULL) != WHIM_OK) return luaL_error(L, "no crowd");
  for (int i = 0; i < threads; i++) {
    if (!jobs[i].worker) jobs[i].worker = whim_new_worker();
    jobs[i].crowd = crowd;
    jobs[i].first = whim_row_count(crowd) * i / threads;
    jobs[i].count = whim_row_count(crowd) * (i + 1) / threads - jobs[i].first;
  }
  double start = seconds(CLOCK_MONOTONIC);
  whim_Status status = whim_begin(L, crowd, lua_tonumber(L, 2), NULL);
  if (threads == 2 && pthread_create(&second, NULL, think, &jobs[1]))
    return luaL_error(L, "no thread");
  think(&jobs[0]);
  if (threads == 2) pthread_join(second, NULL);
  lua_pushnumber(L, seconds(CLOCK_MONOTONIC) - start);
  if (status || jobs[0].status || jobs[threads - 1].status) return luaL_error(L, "a think failed");
  whim_release(L, crowd, NULL);
  lua_pushnumber(L, jobs[0].busy > jobs[threads - 1].busy ? jobs[0].busy : jobs[threads - 1].busy);
  return 2;
}

/* (crowd, rows, package): a timed grant from a source, for each row by itself */
static int grant(lua_State *L) {
  whim_Crowd *crowd;
  const char *package = luaL_checkstring(L, 3);
  if (whim_take_crowd(L, 1, &crowd, NULL) != WHIM_OK) return luaL_error(L, "no crowd");
  for (int i = 1; lua_rawgeti(L, 2, i), !lua_isnil(L, -1); i++) {
    int32_t row = (int32_t)lua_tointeger(L, -1) - 1;
    lua_pop(L, 1);
    if (whim_grant(L, crowd, row, package, 7, 5, NULL)) return luaL_error(L, "a grant failed");
  }
  whim_release(L, crowd, NULL);
  return 0;
}

/* (crowd, memory or nil, rewinds) -> that, or new memory for a snapshot */
static int snapshot(lua_State *L) {
  whim_Crowd *crowd;
  if (whim_take_crowd(L, 1, &crowd, NULL) != WHIM_OK) return luaL_error(L, "no crowd");
  size_t size = whim_snapshot_size(crowd);
  void *memory = lua_touserdata(L, 2);
  bool rewinds = lua_toboolean(L, 3);
  if (!memory) memory = lua_newuserdata(L, size);
  if (rewinds ? whim_rewind(L, crowd, memory, size, NULL)
              : whim_snapshot(L, crowd, memory, size, NULL)) {
    return luaL_error(L, "a snapshot failed");
  }
  whim_release(L, crowd, NULL);
  return 1;
}

int luaopen_crowds_native(lua_State *L);

int luaopen_crowds_native(lua_State *L) {
  lua_newtable(L);
  lua_pushcfunction(L, time_frame);
  lua_setfield(L, -2, "time_frame");
  lua_pushcfunction(L, grant);
  lua_setfield(L, -2, "grant");
  lua_pushcfunction(L, snapshot);
  lua_setfield(L, -2, "snapshot");
  return 1;
}
