/*
 * A lua_State as the host of one think.
 *
 * A value's `ref` is its place on the Lua stack, where it stays until the think ends; once the
 * stack is full, it is minus its place in a spill table. Tables are read raw when that gives the
 * same answer, and all that can run Lua code is a protected call.
 *
 * Scratch memory and the spill table are taken from a pool and given back at the end. After an
 * error in between, or in a finalizer's think, new ones take their place.
 */
#ifndef WHIM_HOST_H
#define WHIM_HOST_H

#include "scoring.h"

/* The third upvalue of a function that starts a host: a table. */
#define WHIM_POOL lua_upvalueindex(3)

/* The rest are keys, since to push one costs a sixth as much from there as from C. */
#define WHIM_KEYS_TO_READ "_core", "_options", "claims", "_held", "_holder", "id", ""
typedef enum whim_up_key {
  WHIM_UP_CORE = 4,
  WHIM_UP_OPTIONS,
  WHIM_UP_CLAIMS,
  WHIM_UP_HELD,
  WHIM_UP_HOLDER,
  WHIM_UP_ID,
  WHIM_UP_NO_NAME,
  WHIM_UP_END
} whim_up_key;

/* Pushes a field of the table at `at`, which is positive, and returns its type. */
WHIM_INLINE int whim_get_key(lua_State *L, int at, whim_up_key key) {
  lua_pushvalue(L, lua_upvalueindex((int)key));
  return whim_rawget(L, at);
}

/* The stack of such a function: its arguments, then the host's own. */
enum {
  WHIM_AT_ROW = 1,
  WHIM_AT_NOW,
  WHIM_AT_AGENT,
  WHIM_AT_WORLD,
  WHIM_AT_PARAMS, /* an array of tables for each plan; or for one that only asks for number 0, the
                     table */
  WHIM_AT_GIVEN,
  WHIM_AT_MARKS,   /* nil, or as lua/whim/support/marks.lua lays them out */
  WHIM_AT_THINKER, /* a table whose `_rng._core` is the generator, and which holds its claims */
  WHIM_AT_PLANS,
  WHIM_AT_CONSTANTS, /* of the plan in hand */
  WHIM_AT_SCRATCH,
  WHIM_AT_SPILL,
  WHIM_AT_SPACE,  /* `last_space` */
  WHIM_AT_FAULTS, /* nil until there is one */
  WHIM_AT_TRACED_FAULTS,
  WHIM_HOST_SLOTS = WHIM_AT_TRACED_FAULTS
};

/* The C stack that thinks hold while they wait for Lua code, in the units of a plan's depth. */
enum { WHIM_LOAD_OF_A_THINK = 100, WHIM_LOAD_OF_A_CROWD = 4000, WHIM_MOST_LOAD = 8192 };
#define WHIM_TOO_DEEP "inputs that think other brains are nested too deeply"

typedef struct whim_scratch {
  size_t size;
  bool is_taken;
  double memory[];
} whim_scratch;

typedef struct whim_lua_host {
  whim_host base;
  lua_State *L;
  whim_state *state;
  bool *busy;
  int stack_load;
  int top;       /* of the values kept */
  int room;      /* the highest that `top` may go before the stack must grow */
  int spilled;   /* how many values */
  int faults_at; /* one of those two */
  bool has_faults;
  whim_scratch *scratch; /* the newest piece, or NULL */
  int claims_at;         /* where what `claimed` reads is kept; 0 until it is asked */
  bool is_holder;        /* whether the thinker has ever held a claim */
  int last_list;         /* the ref of the last one that was read, and its items */
  whim_value last_items;
  int last_source; /* the same for a search, until the game's code runs */
  const whim_space *last_space;
  int last_claimed; /* and for `claimed` with no name */
  double last_count;
} whim_lua_host;

/* The length of a string, or of a table that a quick look shows to be a list with no `__len`. Else
 * -1, and WHIM_LENGTH_FUNCTION has to judge. `index` is positive. It leaves up to 8 values behind.
 */
WHIM_INTERNAL double whim_quick_length(lua_State *L, int index, int type);

/* Pushes a field of the table on top of the stack, in its place. */
WHIM_INLINE int whim_take_field(lua_State *L, const char *key) {
  lua_pushstring(L, key);
  int type = whim_rawget(L, -2);
  lua_remove(L, -2);
  return type;
}

/* How many others hold a claim; or -1, and WHIM_CLAIMED_FUNCTION has to say. */
WHIM_INTERNAL double whim_quick_claimed(whim_lua_host *host, whim_value object, whim_value name);

WHIM_INTERNAL void whim_host_open(whim_lua_host *host, lua_State *L, const whim_loadout *loadout,
                                  bool *busy);

/* Nil for a fault. */
WHIM_INTERNAL void whim_host_push(const whim_lua_host *host, whim_value value);

/* Refs are no good afterwards. What was pushed stays. */
WHIM_INTERNAL void whim_host_close(whim_lua_host *host);

#endif
