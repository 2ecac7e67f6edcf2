/*
 * A quick look at the text of a JSON or Lua file, which spares nearly every load its outline.
 * It may doubt a good file, and never passes a bad one: lua/whim/load/outline.lua decides the rest.
 */
#include "base/bind.h"

#include <string.h>

enum { DEEPEST_SCREENED = 64, FEW_KEYS = 8 };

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

/* What follows a comment, if one starts at `at`. */
static const char *after_comment(const char *at, bool is_json) {
  const char *after = NULL;
  if (is_json && *at == '/' && at[1] == '*') {
    after = strstr(at + 2, "*/");
    return after ? after + 2 : NULL;
  }
  if (*at != (is_json ? '/' : '-') || at[1] != *at) return NULL;
  if (!is_json) after = after_long_brackets(at + 2);
  return after ? after : at + strcspn(at, "\n");
}

/* What follows a word, a string or one other byte. NULL if a string is left open. */
static const char *after_token(const char *at, bool is_json) {
  const char first = *at, *after = is_json ? NULL : after_long_brackets(at);
  if (after) return after;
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

/* A table that is being read. */
struct open_table {
  int number, blocks, count;
  const char *keys[FEW_KEYS];
  size_t lengths[FEW_KEYS];
};

/* Past its first few keys, each depth has a table on the stack, of the last table there to have had
 * each. */
static bool is_new_key(lua_State *L, int depth, struct open_table *table, const char *key,
                       size_t length) {
  if (memchr(key, '\\', length)) return false;
  for (int i = 0; i < table->count; i++) {
    if (table->lengths[i] == length && !memcmp(table->keys[i], key, length)) return false;
  }
  if (table->count < FEW_KEYS) {
    table->keys[table->count] = key, table->lengths[table->count++] = length;
    return true;
  }
  while (lua_gettop(L) <= depth) lua_newtable(L);
  lua_pushlstring(L, key, length);
  lua_pushvalue(L, -1);
  lua_rawget(L, depth + 1);
  bool is_new = lua_tointeger(L, -1) != table->number;
  lua_pop(L, 1);
  lua_pushinteger(L, table->number);
  lua_rawset(L, depth + 1);
  return is_new;
}

/*
 * screen_text(text, is_json, most_tables) -> nothing, unless the text surely gives no key twice and
 * is within the limits. Then the text, with spaces for comments and JSON's trailing commas.
 */
static int screen_text(lua_State *L) {
  size_t size = strlen(luaL_checkstring(L, 1)), length = 0;
  bool is_json = lua_toboolean(L, 2);
  int most_tables = (int)whim_check_whole(L, 3, 0, INT32_MAX - 1), tables = 0, depth = 0;
  struct open_table open[DEEPEST_SCREENED + 1] = {{0}};
  char *text = (char *)lua_newuserdata(L, size + 1), *previous = text, *at = text;
  const char *key = (char *)memcpy(text, lua_tostring(L, 1), size + 1), *after;
  lua_replace(L, 1);
  lua_settop(L, 1);
  whim_need_stack(L, DEEPEST_SCREENED + LUA_MINSTACK);
  while (*at) {
    char c = *at;
    if (c == ' ' || c == '\t' || c == '\n') {
      at++;
      continue;
    }
    if ((after = after_comment(at, is_json)) != NULL) {
      for (; at < after; at++) *at = *at == '\n' ? '\n' : ' ';
      continue;
    }
    if ((after = after_token(at, is_json)) == NULL || (is_json && c == '/')) return 0;
    if (c == '"' || c == '\'') {
      key = at + 1, length = (size_t)(after - at) - 2;
    } else if (is_word_byte(c)) {
      key = at, length = (size_t)(after - at);
      open[depth].blocks += is_json ? 0 : nesting_of(key, length);
    } else if (c == '{' || (is_json && c == '[')) {
      if (++depth > DEEPEST_SCREENED || ++tables > most_tables) return 0;
      open[depth].number = tables, open[depth].blocks = open[depth].count = 0;
    } else if (c == '}' || (is_json && c == ']')) {
      if (depth-- == 0) return 0;
      if (is_json && *previous == ',') *previous = ' ';
    } else if (is_json ? c == ':' : c == '=' && at[1] != '=' && !strchr("=~<>", *previous)) {
      /* A number as a key may be the position of another entry. */
      bool is_key = depth > 0 && open[depth].blocks == 0,
           is_number = !is_json && *key >= '0' && *key <= '9';
      if (is_key && (is_number || !is_new_key(L, depth, &open[depth], key, length))) return 0;
    }
    previous = at;
    at += after - at;
  }
  lua_pushlstring(L, text, size);
  return 1;
}

/* after_utf8(text) -> the position of the first byte that is zero, or not UTF-8; else one past the
 * end. */
static int after_utf8(lua_State *L) {
  const unsigned char *text = (const unsigned char *)luaL_checkstring(L, 1), *at = text;
  for (int length = 0; *at; at += length) {
    int whole = *at < 128 ? 1 : *at < 194 ? 0 : *at < 224 ? 2 : *at < 240 ? 3 : *at < 245 ? 4 : 0;
    for (length = 1; length < whole && (at[length] & 192) == 128;) length++;
    if (length != whole) break;
  }
  lua_pushinteger(L, (lua_Integer)(at - text) + 1);
  return 1;
}

void whim_open_screen(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"after_utf8", after_utf8}, {"screen_text", screen_text}, {NULL, NULL}};
  whim_register(L, functions);
}
