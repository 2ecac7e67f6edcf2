/*
 * Calls a function under limits: the part of the sandbox that Lua cannot write.
 *
 * For the length of a call, a count hook measures instructions, time and the C stack, and the
 * allocator measures bytes. The allocator's user data is the innermost call, which is how the hook
 * finds it from any coroutine. Once a limit is passed the hook raises at every instruction, so no
 * pcall gets anywhere. Bytes that are freed are not given back: the count then owes nothing to when
 * the collector runs, and also bounds the time spent on copying.
 *
 * Calls nest. One that re-enters a box goes on from what that box has used already, and one into a
 * trusted box (whim, working for a mod) is paid for by its caller, after it has ended.
 */
#include "base/bind.h"

#include <string.h>
#include <time.h>

enum {
  HOOK_STEP = 100,
  CLOCK_STEP = 2000, /* instructions between looks at the clock, which is slow */
  STACK_BYTES = 256 * 1024,
  /* Small blocks are still granted past the limit, so that it is the hook that raises. */
  GRACE_BYTES = 1024 * 1024,
  LEVELS_SEARCHED = 32
};

/* The positions in a box. lua/whim/sandbox/box.lua has the same order. */
enum { INSTRUCTIONS = 1, MEMORY, SECONDS, STRING_METHODS, SOURCE, TRUSTED };
/* What a call can pass: one of the first three above, or this. */
enum { NOTHING = 0, RECURSION = 4 };

typedef struct usage {
  double instructions, bytes;
  double next_look; /* at the clock */
  double started;   /* the first look, or below 0 */
  int passed, line;
} usage;

typedef struct limited_call {
  struct limited_call *outer;
  const void *box;
  const char *source;
  bool trusted;
  double instructions, bytes, seconds;
  usage used;
  uintptr_t stack_base;
  lua_Alloc host_allocate;
  void *host_data;
} limited_call;

static WHIM_NOINLINE uintptr_t stack_position(void) {
#if defined(__GNUC__)
  return (uintptr_t)__builtin_frame_address(0);
#else
  volatile uintptr_t here = 0;
  here = (uintptr_t)&here;
  return here;
#endif
}

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
  limited_call *self = (limited_call *)data;
  size_t had = block ? old_size : 0;
  if (size > had) {
    double total = self->used.bytes + (double)(size - had);
    if (total > self->bytes && !self->used.passed) self->used.passed = MEMORY;
    if (total > self->bytes + GRACE_BYTES) return NULL;
    self->used.bytes = total;
  }
  return self->host_allocate(self->host_data, block, old_size, size);
}

static limited_call *innermost(lua_State *L) {
  void *data;
  return lua_getallocf(L, &data) == allocate ? (limited_call *)data : NULL;
}

static int limit_passed(limited_call *self) {
  usage *used = &self->used;
  if (used->passed) return used->passed;
  if (!(used->instructions <= self->instructions)) return INSTRUCTIONS;
  if (used->bytes > self->bytes) return MEMORY;
  uintptr_t here = stack_position(), base = self->stack_base;
  uintptr_t depth = here < base ? base - here : here - base;
  if (depth > (uintptr_t)STACK_BYTES * (self->trusted ? 2 : 1)) return RECURSION;
  if (used->instructions < used->next_look) return NOTHING;
  double now = (double)clock() / CLOCKS_PER_SEC;
  used->next_look = used->instructions + CLOCK_STEP;
  if (used->started < 0) used->started = now;
  return now - used->started > self->seconds ? SECONDS : NOTHING;
}

static int line_in(lua_State *L, const char *source) {
  lua_Debug frame;
  for (int level = 0; level < LEVELS_SEARCHED && lua_getstack(L, level, &frame); level++) {
    if (lua_getinfo(L, "Sl", &frame) && strcmp(frame.source, source) == 0) return frame.currentline;
  }
  return 0;
}

static void hook(lua_State *L, lua_Debug *event);

static void spend(lua_State *L, limited_call *self, double instructions) {
  self->used.instructions += instructions;
  self->used.passed = limit_passed(self);
  if (!self->used.passed) return;
  if (self->used.line <= 0) self->used.line = line_in(L, self->source);
  lua_sethook(L, hook, LUA_MASKCOUNT, 1);
  lua_pushliteral(L, "a sandboxed mod passed a limit");
  lua_error(L);
}

static void hook(lua_State *L, lua_Debug *event) {
  (void)event;
  limited_call *self = innermost(L);
  if (self) {
    spend(L, self, HOOK_STEP);
  } else {
    lua_sethook(L, NULL, 0, 0); /* a coroutine of the host's that was made during a call */
  }
}

static double limit_at(lua_State *L, int position) {
  if (whim_rawgeti(L, 1, position) != LUA_TNUMBER) whim_refuse(L, 1, "box");
  double number = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return number;
}

/* Fills `self` in from the box at index 1. Returns the call that will pay for it, if any. */
static limited_call *begin(lua_State *L, limited_call *self) {
  self->instructions = limit_at(L, INSTRUCTIONS);
  self->bytes = limit_at(L, MEMORY);
  self->seconds = limit_at(L, SECONDS);
  lua_rawgeti(L, 1, TRUSTED);
  self->trusted = lua_toboolean(L, -1);
  lua_pop(L, 1);
  self->box = lua_topointer(L, 1);
  self->used = (usage){0, 0, CLOCK_STEP, -1, NOTHING, 0};

  limited_call *outer = self->outer = innermost(L);
  self->stack_base = outer ? outer->stack_base : stack_position();
  self->host_allocate = lua_getallocf(L, &self->host_data);
  if (!outer) return NULL;
  self->host_allocate = outer->host_allocate;
  self->host_data = outer->host_data;
  limited_call *earlier = outer;
  while (earlier && earlier->box != self->box) earlier = earlier->outer;
  if (earlier) self->used = earlier->used;
  return self->trusted ? outer : earlier;
}

static void pay(limited_call *payer, const usage *before, const usage *after) {
  payer->used.instructions += after->instructions - before->instructions + HOOK_STEP;
  payer->used.bytes += after->bytes - before->bytes;
  if (!payer->used.passed) payer->used.passed = after->passed;
}

/* What sandbox_call keeps under the function and its arguments. */
enum { BOX = 1, ANCHOR, METATABLE, KEY, OLD_METHODS, NEW_METHODS, FUNCTION };

static void arrange_stack(lua_State *L) {
  if (whim_rawgeti(L, BOX, SOURCE) != LUA_TSTRING) whim_refuse(L, BOX, "box");
  if (!lua_getmetatable(L, -1)) lua_newtable(L);
  lua_pushliteral(L, "__index");
  lua_pushvalue(L, -1);
  lua_rawget(L, -3);
  lua_rawgeti(L, BOX, STRING_METHODS);
  for (int i = ANCHOR; i < FUNCTION; i++) lua_insert(L, ANCHOR);
}

/* Allocates nothing, since the key is there already. */
static void use_string_methods(lua_State *L, int methods) {
  if (lua_isnil(L, OLD_METHODS) || lua_isnil(L, NEW_METHODS)) return;
  lua_pushvalue(L, KEY);
  lua_pushvalue(L, methods);
  lua_rawset(L, METATABLE);
}

/* The function's results come back through here, which leaves room on the stack to tidy up in. */
static int call_with_room(lua_State *L) {
  lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
  luaL_checkstack(L, LUA_MINSTACK, "too many results");
  return lua_gettop(L);
}

/*
 * sandbox_call(box, f, ...) -> true and f's results; false and its error; or the number of the
 * limit that it passed, and the line of the box's source where it did (0 if that is not known).
 * A box is { instructions, bytes, seconds, the methods of strings, a chunk's name, trusted }.
 */
static int sandbox_call(lua_State *L) {
  luaL_checktype(L, BOX, LUA_TTABLE);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  arrange_stack(L);
  lua_pushcfunction(L, call_with_room);
  lua_insert(L, FUNCTION);
  limited_call self;
  limited_call *payer = begin(L, &self);
  self.source = lua_tostring(L, ANCHOR);
  usage before = self.used;
  lua_Hook old_hook = lua_gethook(L);
  int old_mask = lua_gethookmask(L), old_count = lua_gethookcount(L), failed = 0;

  self.used.passed = limit_passed(&self);
  if (!self.used.passed) {
    use_string_methods(L, NEW_METHODS);
    lua_sethook(L, hook, LUA_MASKCOUNT, HOOK_STEP);
    lua_setallocf(L, allocate, &self);
    failed = lua_pcall(L, lua_gettop(L) - FUNCTION, LUA_MULTRET, 0);
    lua_setallocf(L, self.outer ? allocate : self.host_allocate,
                  self.outer ? self.outer : self.host_data);
    lua_sethook(L, old_hook, old_mask, old_count);
    lua_checkstack(L, 2);
    use_string_methods(L, OLD_METHODS);
  }
  if (payer) pay(payer, &before, &self.used);
  if (self.outer) spend(L, self.outer, 0);

  if (self.used.passed) {
    lua_pushinteger(L, self.used.passed);
    lua_pushinteger(L, self.used.line);
    return 2;
  }
  lua_pushboolean(L, !failed);
  lua_replace(L, NEW_METHODS);
  return lua_gettop(L) - NEW_METHODS + 1;
}

/* sandbox_inside(box) -> whether the innermost call is one into `box`. */
static int sandbox_inside(lua_State *L) {
  limited_call *self = innermost(L);
  lua_pushboolean(L, self && self->box == lua_topointer(L, 1));
  return 1;
}

/*
 * sandbox_spend(instructions [, coroutine]) charges the innermost call for work that no hook sees,
 * and raises if it has passed a limit. A coroutine, which is about to be resumed, gets the hook.
 */
static int sandbox_spend(lua_State *L) {
  double instructions = luaL_checknumber(L, 1);
  lua_State *coroutine = lua_tothread(L, 2);
  limited_call *self = innermost(L);
  if (!self) return 0;
  spend(L, self, (instructions < 0 ? 0 : instructions) + (coroutine ? HOOK_STEP : 0));
  /* LuaJIT has one hook for all coroutines, and setting it restarts the count: hence the charge. */
  if (coroutine) lua_sethook(coroutine, hook, LUA_MASKCOUNT, HOOK_STEP);
  return 0;
}

void whim_open_sandbox(lua_State *L) {
  static const luaL_Reg functions[] = {{"sandbox_call", sandbox_call},
                                       {"sandbox_inside", sandbox_inside},
                                       {"sandbox_spend", sandbox_spend},
                                       {NULL, NULL}};
  whim_register(L, functions);
}
