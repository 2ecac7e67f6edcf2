#include "map_pack.h"

#include <math.h>
#include <string.h>

#define REPEAT (UINT64_C(1) << 32)
#define QUIET_NAN UINT32_C(0x7FC00000)

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* Processors differ in which NaN they make, so all are saved as one. */
static uint32_t bits_at(const whim_map *map, const whim_spot *spot) {
  float value = whim_map_row(map, spot->row)[spot->column] + 0.0F;
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return isnan(value) ? QUIET_NAN : bits;
}

static void advance(const whim_map *map, whim_spot *spot) {
  if (++spot->column < map->width) return;
  spot->column = 0;
  spot->row++;
}

static void write_word(uint64_t word, char *text) {
  for (int i = WHIM_PACK_WORD - 1; i >= 0; i--, word >>= 6) text[i] = digits[word & 63];
}

size_t whim_map_pack(const whim_map *map, whim_spot *next, char text[WHIM_PACK_RUN]) {
  if (next->row >= map->height) return 0;
  uint32_t bits = bits_at(map, next), count = 0;
  for (; next->row < map->height && bits_at(map, next) == bits; count++) advance(map, next);
  write_word(bits, text);
  if (count == 1) return WHIM_PACK_WORD;
  write_word(REPEAT + count - 1, text + WHIM_PACK_WORD);
  return WHIM_PACK_RUN;
}

enum { NO_DIGIT = 64 };

/* A word with a stray character reads as more repeats than any map has cells. */
static uint64_t read_word(const char *text, const uint8_t *values) {
  uint64_t word = 0;
  for (int i = 0; i < WHIM_PACK_WORD; i++) {
    uint8_t value = values[(unsigned char)text[i]];
    if (value == NO_DIGIT) return UINT64_MAX;
    word = word << 6 | value;
  }
  return word;
}

static uint64_t cells_in(uint64_t word) {
  return word < REPEAT ? 1 : word - REPEAT;
}

bool whim_map_unpack(whim_map *map, const char *text, size_t length) {
  uint8_t values[256];
  memset(values, NO_DIGIT, sizeof values);
  for (int i = 0; i < NO_DIGIT; i++) values[(unsigned char)digits[i]] = (uint8_t)i;

  uint64_t left = (uint64_t)map->width * (uint64_t)map->height;
  if (length == 0 || length % WHIM_PACK_WORD != 0 || read_word(text, values) >= REPEAT)
    return false;
  for (size_t at = 0; at < length; at += WHIM_PACK_WORD) {
    uint64_t count = cells_in(read_word(text + at, values));
    if (count > left) return false;
    left -= count;
  }
  if (left != 0) return false;

  whim_spot next = {0, 0, 0};
  for (size_t at = 0; at < length; at += WHIM_PACK_WORD) {
    uint64_t word = read_word(text + at, values);
    uint32_t bits = (uint32_t)word;
    if (word < REPEAT) memcpy(&next.value, &bits, sizeof bits);
    for (uint64_t count = cells_in(word); count > 0; count--, advance(map, &next)) {
      whim_map_row(map, next.row)[next.column] = next.value + 0.0F;
    }
  }
  return true;
}
