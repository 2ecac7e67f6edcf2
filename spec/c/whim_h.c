/*
 * whim.h as a Lua module, for spec/fuzz/targets/embedding.lua. It is linked with a core of its own.
 *
 * Functions have the names and arguments of whim.h, and pass on whatever they are given. A handle
 * is a light userdata, memory is an array and an offset, and nil is NULL. One that can fail returns
 * its status and its whim_Error, then any result.
 */
#include "whim.h"

#include <lauxlib.h>
#include <lua.h>

#include <string.h>

int luaopen_whim_core(lua_State *L);
int luaopen_whim_h(lua_State *L);

#define HANDLE(index) lua_touserdata(L, index)
#define INT(index) ((int32_t)luaL_checknumber(L, index))
#define NUMBER(index) luaL_checknumber(L, index)
#define SIZE(index) ((size_t)luaL_checknumber(L, index))
#define TEXT(index) lua_tostring(L, index)

enum { UNTOUCHED = 0x55, MOST_WORDS = 8 };

typedef enum omission { NOTHING, THE_ERROR, THE_STATE } omission;
static omission next_omission;

/* omit("nothing" | "error" | "state"): what the next call that can fail gets NULL for */
static int omit(lua_State *L) {
  static const char *const names[] = {"nothing", "error", "state", NULL};
  next_omission = (omission)luaL_checkoption(L, 1, NULL, names);
  return 0;
}

static void set_number(lua_State *L, const char *key, double number) {
  lua_pushnumber(L, number);
  lua_setfield(L, -2, key);
}

static void set_flag(lua_State *L, const char *key, bool flag) {
  lua_pushboolean(L, flag);
  lua_setfield(L, -2, key);
}

static void set_text(lua_State *L, const char *key, const char *text) {
  lua_pushstring(L, text);
  lua_setfield(L, -2, key);
}

typedef struct attempt {
  lua_State *state;
  whim_Error *error, room;
  int top;
} attempt;

static void start(lua_State *L, attempt *a) {
  a->state = next_omission == THE_STATE ? NULL : L;
  a->error = next_omission == THE_ERROR ? NULL : &a->room;
  a->top = lua_gettop(L);
  memset(&a->room, UNTOUCHED, sizeof a->room);
  next_omission = NOTHING;
}

static int conclude(lua_State *L, const attempt *a, whim_Status status) {
  const whim_Error *error = &a->room;
  bool filled = a->error && status != WHIM_OK;
  if (lua_gettop(L) != a->top) return luaL_error(L, "the call changed the stack");
  if (!filled && error->column[sizeof error->column - 1] + error->message[0] != 2 * UNTOUCHED) {
    return luaL_error(L, "the call wrote an error that it did not return");
  }
  lua_pushinteger(L, status);
  lua_newtable(L);
  if (!filled) return 2;
  if (error->status != status || !memchr(error->column, 0, sizeof error->column) ||
      !memchr(error->message, 0, sizeof error->message)) {
    return luaL_error(L, "the error is not filled in");
  }
  set_number(L, "row", error->row);
  set_number(L, "faulty_rows", error->faulty_rows);
  set_text(L, "column", error->column);
  set_text(L, "message", error->message);
  return 2;
}

/* Defines a function whose only result is its status. `call` may use `a`. */
#define ATTEMPT(name, call)                                                                        \
  static int name(lua_State *L) {                                                                  \
    attempt a;                                                                                     \
    start(L, &a);                                                                                  \
    return conclude(L, &a, call);                                                                  \
  }

/* array(bytes) -> zeroed memory. The sanitizer guards its end, and knows when it is collected. */
static int array(lua_State *L) {
  size_t bytes = SIZE(1);
  memset(lua_newuserdata(L, bytes), 0, bytes);
  return 1;
}

static void *memory_at(lua_State *L, int index) {
  char *first = lua_touserdata(L, index);
  return first ? first + SIZE(index + 1) : NULL;
}

#define PUT(type, from)                                                                            \
  {                                                                                                \
    type value = (type)(from);                                                                     \
    memcpy(memory_at(L, 1), &value, sizeof value);                                                 \
    return 0;                                                                                      \
  }

/* put(array, offset, type, number): an integer wraps to fit */
static int put(lua_State *L) {
  switch (INT(3)) {
  case WHIM_FLOAT: PUT(float, NUMBER(4))
  case WHIM_DOUBLE: PUT(double, NUMBER(4))
  case WHIM_INT8:
  case WHIM_UINT8:
  case WHIM_BOOL: PUT(uint8_t, (int64_t)NUMBER(4))
  case WHIM_INT16:
  case WHIM_UINT16: PUT(uint16_t, (int64_t)NUMBER(4))
  case WHIM_INT64:
  case WHIM_UINT64: PUT(int64_t, NUMBER(4))
  default: PUT(uint32_t, (int64_t)NUMBER(4))
  }
}

/* flip(array, offset, bits) */
static int flip(lua_State *L) {
  *(unsigned char *)memory_at(L, 1) ^= (unsigned char)INT(3);
  return 0;
}

/* take(kind, index, map, ...): the index is one on this very stack */
static int take(lua_State *L) {
  static const char *const kinds[] = {"crowd",  "map", "template", "weighted",
                                      "recipe", "rng", NULL};
  union {
    whim_Crowd *crowd;
    whim_Map *map;
    whim_Template *shape;
    whim_Weighted *table;
    whim_Recipe *recipe;
    whim_Rng *rng;
    void *any;
  } taken = {.any = L};
  int kind = luaL_checkoption(L, 1, NULL, kinds), index = INT(2);
  attempt a;
  start(L, &a);
  conclude(L, &a,
           kind == 0   ? whim_take_crowd(a.state, index, &taken.crowd, a.error)
           : kind == 1 ? whim_take_map(a.state, index, &taken.map, a.error)
           : kind == 2 ? whim_take_template(a.state, index, HANDLE(3), &taken.shape, a.error)
           : kind == 3 ? whim_take_weighted(a.state, index, &taken.table, a.error)
           : kind == 4 ? whim_take_recipe(a.state, index, &taken.recipe, a.error)
                       : whim_take_rng(a.state, index, &taken.rng, a.error));
  if (!taken.any) return 2;
  lua_pushlightuserdata(L, taken.any);
  return 3;
}

ATTEMPT(release, whim_release(a.state, HANDLE(1), a.error))
ATTEMPT(bind, whim_bind(HANDLE(1), TEXT(2), memory_at(L, 3), SIZE(5), (whim_Type)INT(6), a.error))
ATTEMPT(bind_targets, whim_bind_targets(HANDLE(1), TEXT(2), memory_at(L, 3), SIZE(5), INT(6),
                                        memory_at(L, 7), SIZE(9), a.error))
ATTEMPT(bind_target_pool,
        whim_bind_target_pool(HANDLE(1), TEXT(2), memory_at(L, 3), INT(5), memory_at(L, 6),
                              memory_at(L, 8), SIZE(10), a.error))
ATTEMPT(resize, whim_resize(HANDLE(1), INT(2), a.error))
ATTEMPT(reset, whim_reset(HANDLE(1), INT(2), a.error))
ATTEMPT(swap, whim_swap(HANDLE(1), INT(2), INT(3), a.error))
ATTEMPT(enable, whim_enable(a.state, HANDLE(1), INT(2), TEXT(3), lua_toboolean(L, 4), a.error))
ATTEMPT(grant, whim_grant(a.state, HANDLE(1), INT(2), TEXT(3), INT(4), NUMBER(5), a.error))
ATTEMPT(revoke, whim_revoke(a.state, HANDLE(1), INT(2), TEXT(3), INT(4), a.error))
ATTEMPT(boost,
        whim_boost(a.state, HANDLE(1), INT(2), TEXT(3), TEXT(4), NUMBER(5), NUMBER(6), a.error))
ATTEMPT(unboost, whim_unboost(a.state, HANDLE(1), INT(2), TEXT(3), TEXT(4), a.error))
ATTEMPT(force, whim_force(a.state, HANDLE(1), INT(2), INT(3), INT(4), a.error))
ATTEMPT(fail, whim_fail(a.state, HANDLE(1), INT(2), a.error))
ATTEMPT(snapshot, whim_snapshot(a.state, HANDLE(1), memory_at(L, 2), SIZE(4), a.error))
ATTEMPT(rewind_to, whim_rewind(a.state, HANDLE(1), memory_at(L, 2), SIZE(4), a.error))
ATTEMPT(think_rows, whim_think_rows(HANDLE(1), HANDLE(2), memory_at(L, 3), INT(5), a.error))
ATTEMPT(begin, whim_begin(a.state, HANDLE(1), NUMBER(2), a.error))
ATTEMPT(think, whim_think(HANDLE(1), HANDLE(2), INT(3), INT(4), a.error))
ATTEMPT(end, whim_end(a.state, HANDLE(1), a.error))
ATTEMPT(finish, whim_finish(HANDLE(1), INT(2), a.error))
ATTEMPT(add_stamp, whim_add_stamp(HANDLE(1), HANDLE(2), NUMBER(3), NUMBER(4), NUMBER(5), a.error))
ATTEMPT(set_weight, whim_set_weight(HANDLE(1), INT(2), NUMBER(3), a.error))

/* bind_words(the arguments of bind, the count of words, the words) */
static int bind_words(lua_State *L) {
  const char *words[MOST_WORDS] = {NULL};
  for (int i = 0; i < MOST_WORDS; i++) words[i] = TEXT(8 + i);
  attempt a;
  start(L, &a);
  return conclude(L, &a,
                  whim_bind_words(a.state, HANDLE(1), TEXT(2), memory_at(L, 3), SIZE(5),
                                  (whim_Type)INT(6), words[0] ? words : NULL, INT(7), a.error));
}

static int find_decision(lua_State *L) {
  int32_t decision = -1;
  attempt a;
  start(L, &a);
  conclude(L, &a, whim_find_decision(a.state, HANDLE(1), TEXT(2), TEXT(3), &decision, a.error));
  lua_pushinteger(L, decision);
  return 3;
}

/* decision_name(crowd, decision, collect): a collection comes between getting the text and using it
 */
static int decision_name(lua_State *L) {
  const char *name = whim_decision_name(L, HANDLE(1), INT(2));
  if (lua_toboolean(L, 3)) lua_gc(L, LUA_GCCOLLECT, 0);
  lua_pushstring(L, name);
  return 1;
}

static int describe_column(lua_State *L) {
  whim_Column column;
  if (!whim_describe_column(HANDLE(1), INT(2), &column)) return 0;
  lua_newtable(L);
  set_text(L, "name", column.name);
  set_flag(L, "is_list", column.is_list);
  set_flag(L, "is_optional", column.is_optional);
  set_flag(L, "is_bound", column.is_bound);
  return 1;
}

static int unbind(lua_State *L) {
  whim_unbind(HANDLE(1));
  return 0;
}

static int row_count(lua_State *L) {
  lua_pushinteger(L, whim_row_count(HANDLE(1)));
  return 1;
}

/* -> decision, target, item, changed, faulted, score */
static int choice_of(lua_State *L) {
  whim_Choice choice = whim_choice_of(HANDLE(1), INT(2));
  lua_pushinteger(L, choice.decision);
  lua_pushinteger(L, choice.target);
  lua_pushinteger(L, choice.item);
  lua_pushboolean(L, choice.changed);
  lua_pushboolean(L, choice.faulted);
  lua_pushnumber(L, choice.score);
  return 6;
}

static int new_worker(lua_State *L) {
  lua_pushlightuserdata(L, whim_new_worker());
  return 1;
}

static int free_worker(lua_State *L) {
  whim_free_worker(HANDLE(1));
  return 0;
}

/* write_cell(map, column, row, value), through whim_grid_of */
static int write_cell(lua_State *L) {
  whim_Grid grid = whim_grid_of(HANDLE(1));
  grid.cells[SIZE(3) * grid.stride + SIZE(2)] = (float)NUMBER(4);
  return 0;
}

static int clear(lua_State *L) {
  whim_clear(HANDLE(1));
  return 0;
}

/* -> x, y, value; or nothing */
static int push_place(lua_State *L, whim_Place place) {
  lua_pushnumber(L, place.x);
  lua_pushnumber(L, place.y);
  lua_pushnumber(L, place.value);
  return place.found ? 3 : 0;
}

static int best(lua_State *L) {
  return push_place(L, whim_best(HANDLE(1), NUMBER(2), NUMBER(3), NUMBER(4)));
}

static int step(lua_State *L) {
  return push_place(L, whim_step(HANDLE(1), NUMBER(2), NUMBER(3), lua_toboolean(L, 4)));
}

static int sees(lua_State *L) {
  lua_pushboolean(L, whim_sees(HANDLE(1), NUMBER(2), NUMBER(3), NUMBER(4), NUMBER(5)));
  return 1;
}

/* Defines a function that cannot fail, and gives a number. */
#define ASK(name, call)                                                                            \
  static int name(lua_State *L) {                                                                  \
    lua_pushnumber(L, call);                                                                       \
    return 1;                                                                                      \
  }

ASK(snapshot_size, (double)whim_snapshot_size(HANDLE(1)))
ASK(checksum, whim_checksum(HANDLE(1)))
ASK(sample, whim_sample(HANDLE(1), NUMBER(2), NUMBER(3)))
ASK(uniform, whim_random(HANDLE(1)))
ASK(between, whim_random_between(HANDLE(1), INT(2), INT(3)))
ASK(normal, whim_random_normal(HANDLE(1), NUMBER(2), NUMBER(3)))
ASK(pick, whim_pick(HANDLE(1), HANDLE(2)))

int luaopen_whim_h(lua_State *L) {
  static const luaL_Reg functions[] = {{"open_core", luaopen_whim_core},
                                       {"omit", omit},
                                       {"array", array},
                                       {"put", put},
                                       {"flip", flip},
                                       {"take", take},
                                       {"release", release},
                                       {"describe_column", describe_column},
                                       {"bind", bind},
                                       {"bind_words", bind_words},
                                       {"bind_targets", bind_targets},
                                       {"bind_target_pool", bind_target_pool},
                                       {"unbind", unbind},
                                       {"row_count", row_count},
                                       {"resize", resize},
                                       {"reset", reset},
                                       {"swap", swap},
                                       {"enable", enable},
                                       {"grant", grant},
                                       {"revoke", revoke},
                                       {"boost", boost},
                                       {"unboost", unboost},
                                       {"force", force},
                                       {"fail", fail},
                                       {"snapshot_size", snapshot_size},
                                       {"snapshot", snapshot},
                                       {"rewind", rewind_to},
                                       {"checksum", checksum},
                                       {"think_rows", think_rows},
                                       {"begin", begin},
                                       {"end", end},
                                       {"new_worker", new_worker},
                                       {"free_worker", free_worker},
                                       {"think", think},
                                       {"choice_of", choice_of},
                                       {"finish", finish},
                                       {"find_decision", find_decision},
                                       {"decision_name", decision_name},
                                       {"write_cell", write_cell},
                                       {"sample", sample},
                                       {"clear", clear},
                                       {"add_stamp", add_stamp},
                                       {"best", best},
                                       {"step", step},
                                       {"sees", sees},
                                       {"random", uniform},
                                       {"random_between", between},
                                       {"random_normal", normal},
                                       {"pick", pick},
                                       {"set_weight", set_weight},
                                       {NULL, NULL}};
  lua_newtable(L);
  for (const luaL_Reg *function = functions; function->name; function++) {
    lua_pushcfunction(L, function->func);
    lua_setfield(L, -2, function->name);
  }
  set_number(L, "REGISTRY", LUA_REGISTRYINDEX);
  return 1;
}
