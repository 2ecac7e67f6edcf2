#include "host.h"

#include "../spatial/index.h"

enum {
  HEADROOM = 12,   /* stack slots that any one call below may use */
  STACK_STEP = 40, /* slots asked for at a time */
  FIRST_ROOM = WHIM_HOST_SLOTS + 2 * STACK_STEP,
  MOST_ON_STACK = 400, /* a coroutine keeps the stack that it once needed */
  FIRST_SCRATCH = 8192,
  MOST_POOLED = 1 << 24 /* bytes of scratch, or of the spill table */
};

WHIM_INLINE whim_lua_host *lua_host(whim_host *base) {
  return (whim_lua_host *)base;
}

void whim_host_push(const whim_lua_host *host, whim_value value) {
  lua_State *L = host->L;
  if (value.type <= WHIM_NIL) {
    lua_pushnil(L);
  } else if (value.ref > 0) {
    lua_pushvalue(L, value.ref);
  } else if (value.ref < 0) {
    lua_rawgeti(L, WHIM_AT_SPILL, -value.ref);
  } else if (value.type == WHIM_NUMBER) {
    lua_pushnumber(L, value.as.number);
  } else {
    lua_pushboolean(L, value.type != WHIM_FALSE);
  }
}

static WHIM_NOINLINE int32_t keep_without_room(whim_lua_host *host) {
  lua_State *L = host->L;
  if (host->room < MOST_ON_STACK && lua_checkstack(L, STACK_STEP + HEADROOM)) {
    host->room += STACK_STEP;
    return ++host->top;
  }
  if (host->spilled == INT32_MAX) whim_no_memory(L);
  if (host->spilled == 0) {
    if (whim_rawgeti(L, WHIM_POOL, -1 - host->state->nesting) == LUA_TTABLE) {
      lua_pushboolean(L, false);
      lua_rawseti(L, WHIM_POOL, -1 - host->state->nesting);
    } else {
      lua_pop(L, 1);
      lua_newtable(L);
    }
    lua_replace(L, WHIM_AT_SPILL);
  }
  lua_rawseti(L, WHIM_AT_SPILL, ++host->spilled);
  return -host->spilled;
}

/* Keeps the one value that is above the kept ones, and returns its ref. */
WHIM_INLINE int32_t keep(whim_lua_host *host) {
  return WHIM_LIKELY(host->top < host->room) ? ++host->top : keep_without_room(host);
}

/* The value at `index`, with no ref. */
WHIM_INLINE whim_value describe(lua_State *L, int index, int type) {
  if (type == LUA_TNUMBER) return whim_number(lua_tonumber(L, index));
  if (type == LUA_TTABLE) return whim_plain(WHIM_TABLE);
  if (type == LUA_TBOOLEAN) return whim_boolean(lua_toboolean(L, index));
  return whim_plain(type == LUA_TNIL ? WHIM_NIL : type == LUA_TSTRING ? WHIM_TEXT : WHIM_OBJECT);
}

/* Takes the value on top of the stack, whose type is given. */
WHIM_INLINE whim_value take(whim_lua_host *host, int type) {
  whim_value value = describe(host->L, -1, type);
  if (value.type > WHIM_NUMBER) {
    value.ref = keep(host);
  } else if (WHIM_LIKELY(host->top < FIRST_ROOM / 2)) {
    host->top++; /* cheaper than popping it */
  } else {
    lua_pop(host->L, 1);
  }
  return value;
}

/* The same for what the game has given as a value, which a function is not. */
WHIM_INLINE whim_value take_value(whim_lua_host *host, int type) {
  whim_value value = take(host, type);
  return WHIM_UNLIKELY(type == LUA_TFUNCTION) ? whim_fault(WHIM_GAVE_FUNCTION, 0) : value;
}

/* Calls the function on the stack, and leaves its result or its error there. */
WHIM_INLINE bool protected_call(whim_lua_host *host, int arguments) {
  whim_state *state = host->state;
  if (WHIM_UNLIKELY(state->stack_load + host->stack_load > WHIM_MOST_LOAD)) {
    lua_settop(host->L, host->top);
    lua_pushliteral(host->L, WHIM_TOO_DEEP);
    return false;
  }
  state->nesting++;
  state->stack_load += host->stack_load;
  host->last_source = host->last_claimed = 0;
  *host->busy = true;
  int status = lua_pcall(host->L, arguments, 1, 0);
  *host->busy = false;
  state->stack_load -= host->stack_load;
  state->nesting--;
  return status == 0;
}

static whim_value take_error(whim_lua_host *host) {
  whim_value fault = whim_fault(WHIM_RAISED, 0);
  fault.ref = keep(host);
  return fault;
}

WHIM_INLINE whim_value result_of_call(whim_lua_host *host, int arguments) {
  return protected_call(host, arguments) ? take_value(host, lua_type(host->L, -1))
                                         : take_error(host);
}

static void push_call(whim_lua_host *host, int function, whim_value argument) {
  lua_rawgeti(host->L, WHIM_AT_CONSTANTS, function);
  whim_host_push(host, argument);
}

static whim_value argument(whim_lua_host *host, int index) {
  whim_value value = describe(host->L, index, lua_type(host->L, index));
  value.ref = index;
  return value;
}

static void enter(whim_host *base) {
  lua_State *L = lua_host(base)->L;
  lua_rawgeti(L, WHIM_AT_PLANS, base->part + 1);
  lua_replace(L, WHIM_AT_CONSTANTS);
}

static whim_value root(whim_host *base, whim_op op, int32_t data) {
  whim_lua_host *host = lua_host(base);
  switch (op) {
  case WHIM_OP_AGENT: return argument(host, WHIM_AT_AGENT);
  case WHIM_OP_WORLD: return argument(host, WHIM_AT_WORLD);
  case WHIM_OP_GIVEN: return argument(host, WHIM_AT_GIVEN);
  case WHIM_OP_CONSTANT: return take(host, whim_rawgeti(host->L, WHIM_AT_CONSTANTS, data));
  default:
    if (data == 0) return argument(host, WHIM_AT_PARAMS);
    luaL_checktype(host->L, WHIM_AT_PARAMS, LUA_TTABLE);
    if (whim_rawgeti(host->L, WHIM_AT_PARAMS, base->part + 1) != LUA_TTABLE)
      whim_refuse(host->L, WHIM_AT_PARAMS, "params");
    lua_rawgeti(host->L, -1, data);
    lua_remove(host->L, -2);
    return take(host, lua_type(host->L, -1));
  }
}

/* A field that the owner itself lacks. */
static WHIM_NOINLINE whim_value inherited(whim_lua_host *host, whim_value owner, int32_t key) {
  lua_State *L = host->L;
  if (owner.type == WHIM_TABLE) {
    lua_rawgeti(L, WHIM_AT_CONSTANTS, key);
    whim_host_push(host, owner);
    int type = whim_inherit(L, host->top + 1);
    lua_replace(L, -2);
    if (type != LUA_TNONE) return take_value(host, type);
    lua_pop(L, 1);
  }
  push_call(host, WHIM_INDEX_FUNCTION, owner);
  lua_rawgeti(L, WHIM_AT_CONSTANTS, key);
  return result_of_call(host, 2);
}

static whim_value field(whim_host *base, whim_value owner, int32_t key) {
  whim_lua_host *host = lua_host(base);
  lua_State *L = host->L;
  if (WHIM_LIKELY(owner.type == WHIM_TABLE && owner.ref > 0)) {
    lua_rawgeti(L, WHIM_AT_CONSTANTS, key);
    int type = whim_rawget(L, owner.ref);
    if (WHIM_LIKELY(type != LUA_TNIL) || !lua_getmetatable(L, owner.ref))
      return take_value(host, type);
    lua_settop(L, host->top);
  } else if (owner.type == WHIM_TABLE) {
    whim_host_push(host, owner);
    lua_rawgeti(L, WHIM_AT_CONSTANTS, key);
    int type = whim_rawget(L, -2);
    lua_remove(L, -2);
    if (type != LUA_TNIL) return take_value(host, type);
    lua_pop(L, 1);
  }
  return inherited(host, owner, key);
}

static void numbers(whim_host *base, const whim_value *owners, unsigned lanes, int32_t key,
                    double *out) {
  whim_lua_host *host = lua_host(base);
  lua_State *L = host->L;
  int key_index = host->top + 1;
  lua_rawgeti(L, WHIM_AT_CONSTANTS, key);
  for (; lanes; lanes &= lanes - 1) {
    int i = whim_lowest_bit(lanes), at = owners[i].ref;
    out[i] = NAN;
    if (WHIM_UNLIKELY(owners[i].type != WHIM_TABLE)) continue;
    if (WHIM_UNLIKELY(at < 0)) {
      lua_settop(L, key_index);
      whim_host_push(host, owners[i]);
      at = key_index + 1;
    }
    lua_pushvalue(L, key_index);
    if (WHIM_LIKELY(whim_rawget(L, at) == LUA_TNUMBER)) out[i] = lua_tonumber(L, -1);
  }
  lua_settop(L, host->top);
}

static whim_value apply(whim_host *base, int32_t function, const whim_value *arguments, int count) {
  lua_rawgeti(lua_host(base)->L, WHIM_AT_CONSTANTS, function);
  for (int i = 0; i < count; i++) whim_host_push(lua_host(base), arguments[i]);
  return result_of_call(lua_host(base), count);
}

static whim_value index_by(whim_host *base, whim_value owner, whim_value key) {
  whim_lua_host *host = lua_host(base);
  lua_State *L = host->L;
  if (WHIM_LIKELY(owner.type == WHIM_TABLE)) {
    whim_host_push(host, owner);
    whim_host_push(host, key);
    int type = whim_rawget(L, -2);
    if (type != LUA_TNIL || !lua_getmetatable(L, -2)) {
      lua_replace(L, -2);
      return take_value(host, type);
    }
    lua_settop(L, host->top);
  }
  whim_value arguments[2] = {owner, key};
  return apply(base, WHIM_INDEX_FUNCTION, arguments, 2);
}

static const whim_space *space_of(whim_host *base, whim_value source) {
  whim_lua_host *host = lua_host(base);
  lua_State *L = host->L;
  if (source.ref && source.ref == host->last_source) return host->last_space;
  if (source.type == WHIM_TABLE && source.ref > 0 &&
      whim_get_key(L, source.ref, WHIM_UP_CORE) != LUA_TNIL) {
    host->last_space = whim_test_object(L, -1, &whim_space_type);
  } else {
    whim_host_push(host, source);
    host->last_space = whim_push_space(L, lua_gettop(L));
  }
  host->last_source = source.ref;
  lua_replace(L, WHIM_AT_SPACE);
  lua_settop(L, host->top);
  return host->last_space;
}

static whim_value item_in(whim_host *base, whim_value source, int32_t slot) {
  whim_lua_host *host = lua_host(base);
  if (WHIM_LIKELY(source.ref > 0)) {
    int type = whim_rawgeti(host->L, source.ref, slot + 1);
    if (WHIM_LIKELY(type != LUA_TNIL)) return take(host, type);
    lua_pop(host->L, 1); /* a handle has no entries of its own */
  }
  return index_by(base, source, whim_number(slot + 1));
}

static whim_value claimed(whim_host *base, whim_value object, whim_value name) {
  whim_lua_host *host = lua_host(base);
  lua_State *L = host->L;
  double count = whim_quick_claimed(host, object, name);
  if (WHIM_LIKELY(count >= 0)) return whim_number(count);
  lua_rawgeti(L, WHIM_AT_CONSTANTS, WHIM_CLAIMED_FUNCTION);
  lua_pushvalue(L, WHIM_AT_THINKER);
  whim_host_push(host, object);
  whim_host_push(host, name);
  return result_of_call(host, 3);
}

WHIM_INLINE bool is_next_key(lua_State *L, int table, int32_t key) {
  return lua_next(L, table) && lua_tointeger(L, -2) == key;
}

/* As has_clean_ends in lua/whim/support/access.lua, but `n` may follow. */
WHIM_INLINE bool has_clean_ends(lua_State *L, int table, int32_t count) {
  lua_pushnil(L);
  if (count > 0 && !is_next_key(L, table, 1)) return false;
  if (count > 1) {
    if (whim_rawgeti(L, table, count - 1) == LUA_TNIL) return false; /* lua_next would raise */
    lua_pushinteger(L, count - 1);
    if (!is_next_key(L, table, count)) return false;
  }
  if (count > 0) lua_pushinteger(L, count);
  if (WHIM_LIKELY(!lua_next(L, table))) return true;
  lua_pop(L, 1);
  bool is_count =
      lua_type(L, -1) == LUA_TSTRING && whim_rawlen(L, -1) == 1 && *lua_tostring(L, -1) == 'n';
  return is_count && !lua_next(L, table);
}

double whim_quick_length(lua_State *L, int index, int type) {
  if (type != LUA_TTABLE) return type == LUA_TSTRING ? (double)whim_rawlen(L, index) : -1;
  size_t count = (size_t)whim_rawlen(L, index);
  if (count > INT32_MAX || luaL_getmetafield(L, index, "__len")) return -1;
  return has_clean_ends(L, index, (int32_t)count) ? (double)count : -1;
}

/* An index closes its gaps when Lua measures it, which only a reader of its items needs. */
WHIM_INLINE whim_value measure_length(whim_host *base, whim_value of, bool for_items) {
  whim_lua_host *host = lua_host(base);
  int at = of.ref > 0 ? of.ref : host->top + 1;
  if (WHIM_UNLIKELY(of.ref <= 0)) whim_host_push(host, of);
  double count = whim_quick_length(host->L, at, lua_type(host->L, at));
  if (WHIM_UNLIKELY(count < 0) && !for_items) {
    lua_settop(host->L, at > host->top ? at : host->top);
    const whim_space *space = whim_index_space(host->L, at);
    if (space) count = space->held;
  }
  lua_settop(host->L, host->top);
  return WHIM_LIKELY(count >= 0) ? whim_number(count) : apply(base, WHIM_LENGTH_FUNCTION, &of, 1);
}

static whim_value length(whim_host *base, whim_value of) {
  return measure_length(base, of, false);
}

/* Numbers keep a ref too, so that an integer target goes back to Lua as the integer it was. */
static whim_value items(whim_host *base, whim_value list) {
  whim_lua_host *host = lua_host(base);
  lua_State *L = host->L;
  if (list.type == WHIM_LIST) return list;
  /* Several packages often have the same targets. */
  if (list.ref > 0 && host->last_list > 0 && lua_rawequal(L, list.ref, host->last_list))
    return host->last_items;
  whim_value size = measure_length(base, list, true);
  if (size.type != WHIM_NUMBER)
    return size.type == WHIM_FAULT ? size : whim_fault(WHIM_NEEDS_LIST, 0);
  whim_value read = whim_new_list(base, size.as.number);
  if (read.type == WHIM_FAULT) return read;
  whim_value *out = read.as.list->items;
  bool raw = list.type == WHIM_TABLE && list.ref > 0;
  for (int32_t i = 0, count = read.as.list->count; i < count; i++) {
    int type = raw ? whim_rawgeti(L, list.ref, i + 1) : LUA_TNIL;
    if (WHIM_UNLIKELY(type == LUA_TNIL)) {
      lua_settop(L, host->top);
      push_call(host, WHIM_INDEX_FUNCTION, list);
      lua_pushinteger(L, i + 1);
      if (!protected_call(host, 2)) return take_error(host);
      type = lua_type(L, -1);
    }
    WHIM_PREFETCH(lua_topointer(L, -1)); /* its fields are about to be read */
    out[i] = describe(L, -1, type);
    out[i].ref = keep(host);
    if (WHIM_UNLIKELY(type == LUA_TNIL)) return whim_fault(WHIM_NOT_A_LIST, 0);
  }
  host->last_list = list.ref;
  return host->last_items = read;
}

static whim_value call(whim_host *base, int32_t function, whim_value target, whim_value params) {
  whim_lua_host *host = lua_host(base);
  lua_rawgeti(host->L, WHIM_AT_CONSTANTS, function);
  lua_pushvalue(host->L, WHIM_AT_AGENT);
  whim_host_push(host, target);
  lua_pushvalue(host->L, WHIM_AT_WORLD);
  whim_host_push(host, params);
  return result_of_call(host, 4);
}

static WHIM_NOINLINE whim_value compare(whim_lua_host *host, whim_value a, whim_value b, bool raw) {
  lua_State *L = host->L;
  whim_host_push(host, a);
  whim_host_push(host, b);
  bool same = lua_rawequal(L, -1, -2);
  bool is_decided = same || raw || a.type != b.type || a.type == WHIM_TEXT ||
                    !(lua_getmetatable(L, -1) || lua_getmetatable(L, -2));
  lua_settop(L, host->top);
  if (is_decided) return whim_boolean(same);
  push_call(host, WHIM_EQUAL_FUNCTION, a);
  whim_host_push(host, b);
  return result_of_call(host, 2);
}

static whim_value equal(whim_host *base, whim_value a, whim_value b, bool raw) {
  if (!(raw && a.ref > 0 && b.ref > 0)) return compare(lua_host(base), a, b, raw);
  return whim_boolean(lua_rawequal(lua_host(base)->L, a.ref, b.ref));
}

/* Pushes the id of a table that has one and no metatable. Otherwise it may leave a value behind. */
static bool push_plain_id(lua_State *L, whim_value of) {
  if (of.type != WHIM_TABLE || of.ref <= 0 || lua_getmetatable(L, of.ref)) return false;
  int type = whim_get_key(L, of.ref, WHIM_UP_ID);
  return type == LUA_TSTRING || type == LUA_TNUMBER;
}

/* Most are told apart by their ids, with no need of Lua. */
static bool is_copy(whim_host *base, whim_value object, whim_value of) {
  lua_State *L = lua_host(base)->L;
  bool differs = push_plain_id(L, object) && push_plain_id(L, of) && !lua_rawequal(L, -1, -2);
  lua_settop(L, lua_host(base)->top);
  if (differs) return false;
  push_call(lua_host(base), WHIM_SAME_FUNCTION, object);
  whim_host_push(lua_host(base), of);
  return result_of_call(lua_host(base), 2).type == WHIM_TRUE;
}

static uint64_t identity(whim_host *base, whim_value of) {
  lua_State *L = lua_host(base)->L;
  whim_host_push(lua_host(base), of);
  uint64_t bits = of.type == WHIM_NUMBER ? whim_bits_of(of.as.number)
                  : of.type == WHIM_TEXT ? (uintptr_t)lua_tostring(L, -1)
                                         : (uintptr_t)lua_topointer(L, -1);
#if LUA_VERSION_NUM >= 503
  /* Large integers can round to one double. */
  if (lua_isinteger(L, -1)) bits = (uint64_t)lua_tointeger(L, -1);
#endif
  lua_pop(L, 1);
  return bits;
}

static const whim_map *map(whim_host *base, whim_value of) {
  lua_State *L = lua_host(base)->L;
  whim_host_push(lua_host(base), of);
  const whim_map *found = whim_test_object(L, -1, &whim_map_type);
  lua_pop(L, 1);
  return found;
}

/* Whether a table with no metatable has an id that nothing marked has, which spares a call of Lua
 * for most targets (identity.hash, marks.like). */
static WHIM_NOINLINE bool has_unmarked_id(whim_lua_host *host, int32_t slot, whim_value key) {
  lua_State *L = host->L;
  whim_host_push(host, key);
  int type = lua_istable(L, -1) && !lua_getmetatable(L, -1) ? whim_take_field(L, "id") : LUA_TNIL;
  lua_pushvalue(L, WHIM_AT_MARKS);
  bool is_unmarked = (type == LUA_TSTRING || type == LUA_TNUMBER) &&
                     whim_take_field(L, "objects") == LUA_TTABLE &&
                     whim_rawgeti(L, -1, slot + 1) == LUA_TTABLE;
  if (is_unmarked) {
    lua_pushvalue(L, -3);
    is_unmarked = whim_rawget(L, -2) == LUA_TNIL;
  }
  lua_settop(L, host->top);
  return is_unmarked;
}

static WHIM_NOINLINE double mark_of_copy(whim_lua_host *host, int32_t slot, whim_value key,
                                         const whim_value *targets, int32_t count) {
  lua_State *L = host->L;
  lua_pushinteger(L, slot + 1);
  whim_host_push(host, key);
  whim_value originals = result_of_call(host, 2);
  double product = 1;
  for (int i = 1; originals.type == WHIM_TABLE; i++) {
    whim_host_push(host, originals);
    if (whim_rawgeti(L, -1, i) != LUA_TTABLE) break;
    lua_replace(L, -2);
    lua_pushvalue(L, -1);
    whim_take_field(L, "multiplier");
    double multiplier = lua_tonumber(L, -1);
    lua_pop(L, 1);
    if (whim_position_of(&host->base, take(host, whim_take_field(L, "key")), targets, count) < 0)
      product *= multiplier;
  }
  lua_settop(L, host->top);
  return product;
}

static double mark(whim_host *base, int32_t slot, whim_value key, const whim_value *targets,
                   int32_t count) {
  whim_lua_host *host = lua_host(base);
  lua_State *L = host->L;
  bool has_marks = whim_rawgeti(L, WHIM_AT_MARKS, slot + 1) == LUA_TTABLE;
  if (has_marks) whim_host_push(host, key);
  bool is_marked = has_marks && whim_rawget(L, -2) == LUA_TNUMBER;
  double multiplier = is_marked ? lua_tonumber(L, -1) : 1;
  lua_settop(L, host->top);
  if (is_marked || !has_marks || key.type < WHIM_TABLE) return multiplier;
  if (has_unmarked_id(host, slot, key)) return 1;
  if (whim_rawgeti(L, WHIM_AT_MARKS, 0) == LUA_TFUNCTION)
    return mark_of_copy(host, slot, key, targets, count);
  lua_pop(L, 1);
  return 1;
}

static double highest_mark(whim_host *base, int32_t slot) {
  lua_State *L = lua_host(base)->L;
  lua_rawgeti(L, WHIM_AT_MARKS, -1 - slot);
  double most = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return most;
}

static double uniform(whim_host *base) {
  lua_State *L = lua_host(base)->L;
  luaL_checktype(L, WHIM_AT_THINKER, LUA_TTABLE);
  lua_pushvalue(L, WHIM_AT_THINKER);
  if (whim_take_field(L, "_rng") == LUA_TTABLE) whim_take_field(L, "_core");
  double drawn = whim_rng_uniform(whim_check_object(L, -1, &whim_rng_type));
  lua_pop(L, 1);
  return drawn;
}

WHIM_INLINE void take_scratch(whim_lua_host *host) {
  host->base.memory = (char *)host->scratch->memory;
  host->base.memory_left = host->scratch->size;
  host->scratch->is_taken = true;
}

/* Doubling means that after a few thinks, the newest piece alone is enough for all but the largest.
 */
static void grow(whim_host *base, size_t bytes) {
  whim_lua_host *host = lua_host(base);
  lua_State *L = host->L;
  size_t size = host->scratch ? host->scratch->size : 0;
  if (bytes > SIZE_MAX / 4) whim_no_memory(L);
  lua_pushvalue(L, WHIM_AT_SCRATCH);
  keep(host);
  size = (size < MOST_POOLED / 2 ? 2 * size : MOST_POOLED) + bytes + FIRST_SCRATCH;
  host->scratch = (whim_scratch *)lua_newuserdata(L, sizeof *host->scratch + size);
  host->scratch->size = size;
  take_scratch(host);
  lua_pushvalue(L, -1);
  lua_rawseti(L, WHIM_POOL, 1 + host->state->nesting);
  lua_replace(L, WHIM_AT_SCRATCH);
}

void whim_add_fault(lua_State *L, int list, const whim_fault_record *fault) {
  if (lua_isnil(L, list)) {
    lua_newtable(L);
    lua_replace(L, list);
  }
  lua_createtable(L, 0, 8);
  whim_set_whole(L, "term", fault->term + 1);
  whim_set_whole(L, "target", fault->target);
  whim_set_whole(L, "problem", fault->problem);
  whim_set_whole(L, "culprit", fault->culprit);
  if (fault->visit.position) {
    whim_set_whole(L, "list", fault->visit.list);
    whim_set_whole(L, "position", fault->visit.position);
  }
  lua_pushvalue(L, -1);
  lua_rawseti(L, list, (int)whim_rawlen(L, list) + 1);
}

static void add_fault_record(whim_host *base, const whim_fault_record *fault) {
  whim_lua_host *host = lua_host(base);
  lua_State *L = host->L;
  whim_add_fault(L, host->faults_at, fault);
  whim_host_push(host, fault->found);
  lua_setfield(L, -2, "found");
  whim_host_push(host, fault->owner);
  lua_setfield(L, -2, "owner");
  whim_host_push(host, fault->visit.item);
  lua_setfield(L, -2, "item");
  lua_pop(L, 1);
  host->has_faults |= host->faults_at == WHIM_AT_FAULTS;
}

void whim_host_open(whim_lua_host *host, lua_State *L, const whim_loadout *loadout, bool *busy) {
  static const whim_host_calls calls = {
      enter,    root,    field, index_by,     numbers, length, items,
      space_of, item_in, call,  apply,        claimed, equal,  is_copy,
      identity, map,     mark,  highest_mark, uniform, grow,   add_fault_record};
  lua_settop(L, WHIM_AT_THINKER);
  whim_need_stack(L, FIRST_ROOM - WHIM_AT_THINKER + HEADROOM);
  host->L = L;
  host->state = whim_get_state(L);
  host->busy = busy;
  host->stack_load = WHIM_LOAD_OF_A_THINK + loadout->depth;
  host->top = WHIM_HOST_SLOTS;
  host->room = FIRST_ROOM;
  host->last_list = host->last_source = host->last_claimed = 0;
  host->claims_at = 0;
  host->spilled = 0;
  host->faults_at = WHIM_AT_FAULTS;
  host->has_faults = false;
  whim_get_uservalue(L, WHIM_AT_ROW);
  lua_pushnil(L);
  lua_rawgeti(L, WHIM_POOL, 1 + host->state->nesting);
  host->scratch = (whim_scratch *)lua_touserdata(L, WHIM_AT_SCRATCH);
  if (host->scratch && !host->scratch->is_taken) {
    take_scratch(host);
  } else {
    host->scratch = NULL;
    host->base.memory = NULL;
    host->base.memory_left = 0;
  }
  host->base.calls = &calls;
  host->base.simd = host->state->simd;
  host->base.totals = NULL;
  host->base.shares_paths = loadout->part_count > 1;
  host->base.has_marks = lua_type(L, WHIM_AT_MARKS) == LUA_TTABLE;
  lua_settop(L, WHIM_HOST_SLOTS);
}

void whim_host_close(whim_lua_host *host) {
  lua_State *L = host->L;
  if (host->scratch) host->scratch->is_taken = false;
  if (WHIM_LIKELY(host->spilled == 0) || host->spilled > MOST_POOLED / 16) return;
  for (int i = 1; i <= host->spilled; i++) {
    lua_pushboolean(L, false);
    lua_rawseti(L, WHIM_AT_SPILL, i);
  }
  lua_pushvalue(L, WHIM_AT_SPILL);
  lua_rawseti(L, WHIM_POOL, -1 - host->state->nesting);
}
