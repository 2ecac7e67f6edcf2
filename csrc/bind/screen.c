/*
 * A quick look at the text of a JSON or Lua file, which spares nearly every load its outline.
 * It may doubt a good file, and never passes a bad one: lua/whim/load/outline.lua decides the rest.
 */
#include "base/bind.h"

#include <string.h>

enum { DEEPEST_SCREENED = 64 };

static bool is_word_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/* What follows Lua's [[ ]] or [==[ ]==], if one starts at `at`. */
static const char *after_long_brackets(const char *at) {
  size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
  if (*at != '[' || at[level + 1] != '[') return NULL;
  while ((at = strchr(at + 1, ']')) != NULL) {
    if (strspn(at + 1, "=") == level && at[level + 1] == ']') return at + level + 2;
  }
  return NULL;
}

/* What follows a word, a string, a comment or one other byte. NULL if a string is left open. */
static const char *after_token(const char *at, bool is_json) {
  const char first = *at, *after = NULL;
  if (!is_json && first == '-' && at[1] == '-') {
    after = after_long_brackets(at + 2);
    return after ? after : at + strcspn(at, "\n");
  }
  if (!is_json && (after = after_long_brackets(at)) != NULL) return after;
  if (first == '"' || first == '\'') {
    for (at++; *at != first; at += *at == '\\' && at[1] ? 2 : 1) {
      if (*at == '\n' || !*at) return NULL;
    }
  }
  while (is_word_byte(first) && is_word_byte(at[1])) at++;
  return at + 1;
}

/* How a word changes the nesting of Lua's blocks, inside which = gives no key. */
static int nesting_of(const char *word, size_t length) {
  if (length == 2) return !memcmp(word, "if", 2) || !memcmp(word, "do", 2);
  return length == 3 ? -!memcmp(word, "end", 3) : length == 8 && !memcmp(word, "function", 8);
}

/* Each depth has a table on the stack, of the last table there to have had each key. */
static bool is_new_key(lua_State *L, int depth, int table, const char *key, size_t length) {
  while (lua_gettop(L) <= depth) lua_newtable(L);
  lua_pushlstring(L, key, length);
  lua_pushvalue(L, -1);
  lua_rawget(L, depth + 1);
  bool is_new = lua_tointeger(L, -1) != table;
  lua_pop(L, 1);
  lua_pushinteger(L, table);
  lua_rawset(L, depth + 1);
  return is_new && !memchr(key, '\\', length);
}

/*
 * screen_text(text, is_json, most_tables) -> true if it surely gives no key twice, and is within
 * the limits. JSON must also have no comment and no trailing comma.
 */
static int screen_text(lua_State *L) {
  const char *at = luaL_checkstring(L, 1), *key = at, *after;
  bool is_json = lua_toboolean(L, 2), is_good = true;
  int most_tables = (int)whim_check_whole(L, 3, 0, INT32_MAX - 1), tables = 0, depth = 0;
  int table[DEEPEST_SCREENED + 1] = {0}, blocks[DEEPEST_SCREENED + 1] = {0};
  size_t length = 0;
  lua_settop(L, 1);
  whim_need_stack(L, DEEPEST_SCREENED + LUA_MINSTACK);
  for (char previous = ' '; is_good && *(at += strspn(at, " \t\n")); at = after) {
    char c = *at;
    if ((after = after_token(at, is_json)) == NULL) return 0;
    if (c == '"' || c == '\'') {
      key = at + 1, length = (size_t)(after - at) - 2;
    } else if (is_word_byte(c)) {
      key = at, length = (size_t)(after - at);
      blocks[depth] += nesting_of(key, length);
    } else if (c == '{' || (is_json && c == '[')) {
      if (++depth > DEEPEST_SCREENED || ++tables > most_tables) return 0;
      table[depth] = tables, blocks[depth] = 0;
    } else if (c == '}' || (is_json && c == ']')) {
      is_good = depth-- > 0 && !(is_json && previous == ',');
    } else if (is_json ? c == ':' : c == '=' && at[1] != '=' && !strchr("=~<>", previous)) {
      /* A number as a key may be the position of another entry. */
      bool is_number = !is_json && *key >= '0' && *key <= '9';
      is_good = depth == 0 || blocks[depth] > 0 ||
                (!is_number && is_new_key(L, depth, table[depth], key, length));
    } else {
      is_good = !is_json || c != '/';
    }
    previous = c;
  }
  lua_pushboolean(L, is_good);
  return 1;
}

void whim_open_screen(lua_State *L) {
  static const luaL_Reg functions[] = {{"screen_text", screen_text}, {NULL, NULL}};
  whim_register(L, functions);
}
