/*
 * A cell: any value of an expression in 64 bits. A number is itself, and everything else is a NaN
 * with a tag and a payload. So arithmetic on what is no number gives NaN, with no test.
 */
#ifndef WHIM_CELL_H
#define WHIM_CELL_H

#include "../base/elementary.h"

typedef double whim_cell;

typedef enum whim_tag {
  WHIM_TAG_NIL,
  WHIM_TAG_FALSE,
  WHIM_TAG_TRUE,
  WHIM_TAG_TEXT,   /* the payload is its place among the crowd's objects */
  WHIM_TAG_OBJECT, /* the same */
  WHIM_TAG_CUSTOM, /* the same, for an object with its own idea of equality */
  WHIM_TAG_OWNER,  /* a table of which only the fields matter */
  WHIM_TAG_UNIT,   /* a row that was filled by hand; the payload is its serial */
  /* Vector code leaves a row with one of the rest to the scalar executor. */
  WHIM_TAG_UNBOUND,
  WHIM_TAG_MISSING,  /* a field of what has no fields */
  WHIM_TAG_RAISED,   /* the payload is the error, as an object */
  WHIM_TAG_FUNCTION, /* where a value belongs */
  WHIM_TAG_NAN = 15, /* the number; or to vector code, whatever it could not work out */
  WHIM_TAG_NUMBER
} whim_tag;

enum { WHIM_PAYLOAD_BITS = 44, WHIM_FIRST_TAG = 0x7FFF0 };

WHIM_INLINE whim_cell whim_box(whim_tag tag, uint64_t payload) {
  return whim_double_of((uint64_t)(WHIM_FIRST_TAG + tag) << WHIM_PAYLOAD_BITS | payload);
}

WHIM_INLINE whim_cell whim_tagged(whim_tag tag) {
  return whim_box(tag, 0);
}

WHIM_INLINE whim_cell whim_number_cell(double number) {
  return isnan(number) ? whim_tagged(WHIM_TAG_NAN) : number;
}

WHIM_INLINE whim_tag whim_tag_of(whim_cell cell) {
  uint64_t tag = (whim_bits_of(cell) >> WHIM_PAYLOAD_BITS) - WHIM_FIRST_TAG;
  return tag < WHIM_TAG_NUMBER ? (whim_tag)tag : WHIM_TAG_NUMBER;
}

WHIM_INLINE uint64_t whim_payload(whim_cell cell) {
  return whim_bits_of(cell) & ((UINT64_C(1) << WHIM_PAYLOAD_BITS) - 1);
}

WHIM_INLINE bool whim_has_fields(whim_cell cell) {
  uint64_t past_object =
      (whim_bits_of(cell) >> WHIM_PAYLOAD_BITS) - WHIM_FIRST_TAG - WHIM_TAG_OBJECT;
  return past_object <= WHIM_TAG_UNIT - WHIM_TAG_OBJECT;
}

/* Whether its payload is a place among the crowd's objects. */
WHIM_INLINE bool whim_is_object(whim_cell cell) {
  whim_tag tag = whim_tag_of(cell);
  return (tag >= WHIM_TAG_TEXT && tag <= WHIM_TAG_CUSTOM) || tag == WHIM_TAG_RAISED;
}

WHIM_INLINE bool whim_is_doubtful(whim_cell cell) {
  return (int64_t)whim_bits_of(cell) >= (int64_t)whim_bits_of(whim_tagged(WHIM_TAG_UNBOUND));
}

/* As Lua's rawequal. */
WHIM_INLINE bool whim_same_cell(whim_cell a, whim_cell b) {
  return whim_bits_of(a) == whim_bits_of(b) ? !whim_is_doubtful(a) : a == b;
}

#endif
