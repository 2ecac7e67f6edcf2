/* Counts claims by reading their tables, which spares a think a call of Lua for each option. */
#include "host.h"

/* From `claims_at` up. */
enum { OPTIONS, CLAIMS, HELD, OWN_CLAIM, CLAIM_SLOTS };

/* Keeps on the stack what every `claimed` of a think reads, if there is room and there are claims.
 */
static bool open_claims(whim_lua_host *host) {
  lua_State *L = host->L;
  int at = host->top + 1;
  if (host->top + CLAIM_SLOTS > host->room || !lua_istable(L, WHIM_AT_THINKER)) return false;
  if (whim_get_key(L, WHIM_AT_THINKER, WHIM_UP_OPTIONS) != LUA_TTABLE ||
      whim_get_key(L, at + OPTIONS, WHIM_UP_CLAIMS) != LUA_TTABLE ||
      whim_get_key(L, at + CLAIMS, WHIM_UP_HELD) != LUA_TTABLE) {
    lua_settop(L, host->top);
    return false;
  }
  host->is_holder = whim_get_key(L, WHIM_AT_THINKER, WHIM_UP_HOLDER) == LUA_TTABLE;
  host->claims_at = at;
  host->top += CLAIM_SLOTS;
  return true;
}

/* As Claims:_others in lua/whim/agent/claims.lua. It leaves values behind. */
WHIM_INLINE double count_others(whim_lua_host *host, int object, int name) {
  lua_State *L = host->L;
  int own = host->claims_at + OWN_CLAIM, home = host->top + 1;
  lua_pushvalue(L, name ? name : lua_upvalueindex(WHIM_UP_NO_NAME));
  if (whim_rawget(L, host->claims_at + HELD) != LUA_TTABLE) return 0;
  lua_pushvalue(L, object);
  if (whim_rawget(L, home) != LUA_TTABLE) {
    if (lua_getmetatable(L, object)) return -1;
    int type = whim_get_key(L, object, WHIM_UP_ID);
    /* What has its id may be a copy of it, or of another kind. */
    bool has_id = type == LUA_TSTRING || type == LUA_TNUMBER;
    return has_id && whim_rawget(L, home) == LUA_TTABLE ? -1 : 0;
  }
  double count = (double)whim_rawlen(L, -1);
  for (int i = 1; host->is_holder && whim_rawgeti(L, own, i) == LUA_TTABLE; i++) {
    if (lua_rawequal(L, -1, -2)) return count - 1;
    lua_pop(L, 1);
  }
  return count;
}

double whim_quick_claimed(whim_lua_host *host, whim_value object, whim_value name) {
  bool is_plain = object.type == WHIM_TABLE && object.ref > 0 &&
                  (name.type == WHIM_NIL || (name.type == WHIM_TEXT && name.ref > 0));
  if (WHIM_UNLIKELY(!is_plain || !(host->claims_at || open_claims(host)))) return -1;
  /* A search's test and its decision's claim often ask the same. */
  if (name.type == WHIM_NIL && object.ref == host->last_claimed) return host->last_count;
  host->last_count = count_others(host, object.ref, name.type == WHIM_TEXT ? name.ref : 0);
  host->last_claimed = name.type == WHIM_NIL ? object.ref : 0;
  lua_settop(host->L, host->top);
  return host->last_count;
}
