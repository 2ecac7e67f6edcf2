/* Counts claims by reading their tables, which spares a think a call of Lua for each option. */
#include "host.h"

/* From `claims_at` up. */
enum { HELD, OWN_CLAIM, ID_KEY, NO_NAME, CLAIM_SLOTS };

/* Keeps on the stack what every `claimed` of a think reads, if there is room and there are claims.
 */
static WHIM_NOINLINE bool open_claims(whim_lua_host *host) {
  lua_State *L = host->L;
  if (host->top + CLAIM_SLOTS > host->room || !lua_istable(L, WHIM_AT_THINKER)) return false;
  lua_pushvalue(L, WHIM_AT_THINKER);
  if (whim_take_field(L, "_options") != LUA_TTABLE || whim_take_field(L, "claims") != LUA_TTABLE ||
      whim_take_field(L, "_held") != LUA_TTABLE) {
    lua_settop(L, host->top);
    return false;
  }
  lua_pushvalue(L, WHIM_AT_THINKER);
  whim_take_field(L, "_holder");
  lua_pushliteral(L, "id");
  lua_pushliteral(L, "");
  host->claims_at = host->top + 1;
  host->top += CLAIM_SLOTS;
  return true;
}

/* As Claims:_others in lua/whim/agent/claims.lua, for a table with no metatable. It leaves values
 * behind. */
WHIM_INLINE double count_others(whim_lua_host *host, int object, int name) {
  lua_State *L = host->L;
  int own = host->claims_at + OWN_CLAIM;
  lua_pushvalue(L, name ? name : host->claims_at + NO_NAME);
  if (whim_rawget(L, host->claims_at + HELD) != LUA_TTABLE) return 0;
  lua_pushvalue(L, object);
  if (whim_rawget(L, host->top + 1) != LUA_TTABLE) {
    lua_pushvalue(L, host->claims_at + ID_KEY);
    int type = whim_rawget(L, object);
    /* What has its id may be a copy of it, or of another kind. */
    bool has_id = type == LUA_TSTRING || type == LUA_TNUMBER;
    return has_id && whim_rawget(L, host->top + 1) == LUA_TTABLE ? -1 : 0;
  }
  double count = (double)whim_rawlen(L, -1);
  for (int i = 1; lua_istable(L, own) && whim_rawgeti(L, own, i) == LUA_TTABLE; i++) {
    if (lua_rawequal(L, -1, -2)) return count - 1;
    lua_pop(L, 1);
  }
  return count;
}

double whim_quick_claimed(whim_lua_host *host, whim_value object, whim_value name) {
  lua_State *L = host->L;
  bool is_plain = object.type == WHIM_TABLE && object.ref > 0 &&
                  (name.type == WHIM_NIL || (name.type == WHIM_TEXT && name.ref > 0));
  if (WHIM_UNLIKELY(!is_plain || !(host->claims_at || open_claims(host)))) return -1;
  int name_at = name.type == WHIM_TEXT ? name.ref : 0;
  double count = lua_getmetatable(L, object.ref) ? -1 : count_others(host, object.ref, name_at);
  lua_settop(L, host->top);
  return count;
}
