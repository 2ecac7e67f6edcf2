/*
 * A map's cells as text that any serializer keeps exactly. The text is words of six digits in base
 * 64 (A-Z a-z 0-9 - _), the highest first, and runs row by row. A word below 2^32 is the bits of a
 * cell; 2^32 + n repeats the cell before it n more times.
 */
#ifndef WHIM_MAP_PACK_H
#define WHIM_MAP_PACK_H

#include "map.h"

enum { WHIM_PACK_WORD = 6, WHIM_PACK_RUN = 2 * WHIM_PACK_WORD };

/* Writes the run of equal cells that starts at `*next`, and moves that on. Returns the length of
 * the text, which is 0 after the last row. */
WHIM_INTERNAL size_t whim_map_pack(const whim_map *map, whim_spot *next, char text[WHIM_PACK_RUN]);

/* False, with the map unchanged, unless `text` is exactly the map's number of cells. */
WHIM_INTERNAL bool whim_map_unpack(whim_map *map, const char *text, size_t length);

#endif
