/*
 * The values of expressions, and the host that owns those the core cannot hold.
 * Scoring knows the game only through a whim_host.
 */
#ifndef WHIM_VALUE_H
#define WHIM_VALUE_H

#include "../map/map.h"
#include "../spatial/space.h"
#include "faults.h"
#include "plan.h"
#include "../simd/simd.h"

typedef enum whim_value_type {
  WHIM_UNSET, /* not evaluated yet */
  WHIM_FAULT,
  WHIM_NIL,
  WHIM_FALSE,
  WHIM_TRUE, /* this type and all after it are true */
  WHIM_NUMBER,
  WHIM_LIST, /* of values that have been read. It is in scratch memory, and the host has no ref */
  WHIM_TEXT,
  WHIM_MAP,
  WHIM_TABLE,
  WHIM_OBJECT
} whim_value_type;

/* From WHIM_RAISED on, a fault's `ref` is what it is about. */
#define X(name, status, words) WHIM_##name,
typedef enum whim_problem { WHIM_NO_PROBLEM, WHIM_FAULTS(X) WHIM_PROBLEMS } whim_problem;
#undef X

typedef struct whim_value {
  int32_t type;
  int32_t ref; /* the host's handle, good until the think ends, or 0 */
  union {
    double number;
    const whim_map *map;
    struct whim_list *list;
    struct whim_value *column; /* while unset: the node's value for each target, or NULL */
    struct {
      unsigned problem : 8;
      unsigned visit : 24; /* in a loop: which of the evaluator's faulty visits, from 1 */
      int32_t culprit;     /* a node, which a host leaves at 0 */
    } fault;
  } as;
} whim_value;

typedef struct whim_list {
  int32_t count, padding;
  whim_value items[];
} whim_list;

WHIM_INLINE whim_value whim_plain(whim_value_type type) {
  whim_value value = {(int32_t)type, 0, {0}};
  return value;
}

WHIM_INLINE whim_value whim_number(double number) {
  whim_value value = {WHIM_NUMBER, 0, {number}};
  return value;
}

WHIM_INLINE whim_value whim_boolean(bool truth) {
  return whim_plain(truth ? WHIM_TRUE : WHIM_FALSE);
}

WHIM_INLINE whim_value whim_fault(whim_problem problem, int32_t culprit) {
  whim_value value = whim_plain(WHIM_FAULT);
  value.as.fault.problem = (uint8_t)problem;
  value.as.fault.visit = 0;
  value.as.fault.culprit = culprit;
  return value;
}

WHIM_INLINE bool whim_is_true(whim_value value) {
  return value.type >= WHIM_TRUE;
}

/* The item of a loop that was `it` at a fault. */
typedef struct whim_visit {
  whim_value item;
  int32_t list;     /* a node */
  int32_t position; /* from 1; 0 outside any loop */
} whim_visit;

/* A fault, traced to where it began. */
typedef struct whim_fault_record {
  int32_t term;   /* of the loadout, or WHIM_NONE */
  int32_t target; /* its place in the list, from 1; or 0 */
  int32_t culprit;
  whim_problem problem;
  whim_value found; /* the culprit's value; from WHIM_RAISED on, an object with the fault's `ref` */
  whim_value owner; /* of the culprit, if that is a field */
  whim_visit visit;
  whim_value subject; /* that item, or else the target, or else nil */
} whim_fault_record;

/* Every plan's constants start with Lua functions (lua/whim/expression/graph.lua). */
enum {
  WHIM_INDEX_FUNCTION = 1,
  WHIM_LENGTH_FUNCTION,
  WHIM_EQUAL_FUNCTION,
  WHIM_SAME_FUNCTION,
  WHIM_CLAIMED_FUNCTION
};

typedef struct whim_host whim_host;

/* Any of these may leave by longjmp: the core holds nothing that needs releasing. */
typedef struct whim_host_calls {
  /* Called when `part` has changed. The constants and params that follow are that plan's. */
  void (*enter)(whim_host *host);
  /* The value of a node that has no operands, from WHIM_OP_CONSTANT to WHIM_OP_PARAMS. */
  whim_value (*root)(whim_host *host, whim_op op, int32_t data);
  /* The owner is a table or an object. */
  whim_value (*field)(whim_host *host, whim_value owner, int32_t key);
  whim_value (*index)(whim_host *host, whim_value owner, whim_value key);
  /* One field of owners[i], for each bit i of `lanes`. It may give NaN for any that is hard to
   * read. */
  void (*numbers)(whim_host *host, const whim_value *owners, unsigned lanes, int32_t key,
                  double *out);
  whim_value (*length)(whim_host *host, whim_value of);
  /* Reads a table or an object as a WHIM_LIST, or gives a fault. For a WHIM_LIST that the evaluator
   * has made, a host may give the same items under other refs. */
  whim_value (*items)(whim_host *host, whim_value of);
  /* That of a source which `nearest` need not read whole, or NULL. It is good until the host next
   * runs the game's code. */
  const whim_space *(*space)(whim_host *host, whim_value source);
  /* What is in one slot of such a space. */
  whim_value (*item)(whim_host *host, whim_value source, int32_t slot);
  whim_value (*call)(whim_host *host, int32_t function, whim_value target, whim_value params);
  whim_value (*apply)(whim_host *host, int32_t function, const whim_value *arguments, int count);
  /* How many other agents hold a claim of that name on the object. */
  whim_value (*claimed)(whim_host *host, whim_value object, whim_value name);
  whim_value (*equal)(whim_host *host, whim_value a, whim_value b, bool raw);
  /* Whether an object is a fresh copy of a target that is remembered
   * (lua/whim/support/identity.lua). */
  bool (*is_copy)(whim_host *host, whim_value object, whim_value of);
  /* Values of one type are the same value if this is the same. */
  uint64_t (*identity)(whim_host *host, whim_value of);
  const whim_map *(*map)(whim_host *host, whim_value of);
  /* The multiplier of one target in a slot of the marks, which is a decision's number or a
   * condition's slot. A copy has that of its original, unless the original is among the `count`
   * targets too. */
  double (*mark)(whim_host *host, int32_t slot, whim_value key, const whim_value *targets,
                 int32_t count);
  /* A bound on those; 0 if the slot has none. */
  double (*highest_mark)(whim_host *host, int32_t slot);
  double (*uniform)(whim_host *host);
  /* Points `memory` at a new piece of at least `bytes`. Earlier pieces stay good. */
  void (*grow)(whim_host *host, size_t bytes);
  void (*fault)(whim_host *host, const whim_fault_record *fault);
} whim_host_calls;

/* What the folds that are the same for every row have given, in one think of a crowd. */
typedef struct whim_totals {
  struct whim_total {
    const whim_node *node;
    whim_value value;
    int32_t steps; /* that it was allowed, which may differ from one loadout to another */
  } by_node[31];
} whim_totals;

struct whim_host {
  const whim_host_calls *calls;
  char *memory; /* scratch, aligned for a double */
  size_t memory_left;
  int32_t part;       /* of the loadout, whose plan is being evaluated */
  int32_t most_items; /* of the next list that is made, so that one too long is never read */
  bool has_marks;
  bool shares_paths; /* whether a value means the same in every plan */
  whim_simd simd;
  whim_totals *totals; /* or NULL */
  int32_t *last_slot;  /* or NULL: where in a space the current target was. It is only a hint */
};

/* How many targets are worked on together. A set of them is a bit for each, its lanes. */
enum { WHIM_TARGET_LANES = 8 };

/* Scratch memory that lasts until the think ends. `bytes` is a multiple of 8. */
WHIM_INLINE void *whim_take(whim_host *host, size_t bytes) {
  if (WHIM_UNLIKELY(bytes > host->memory_left)) host->calls->grow(host, bytes);
  void *taken = host->memory;
  host->memory += bytes;
  host->memory_left -= bytes;
  return taken;
}

/* An array in scratch memory that grows. Its sizes are in bytes. */
typedef struct whim_buffer {
  char *items;
  size_t size, room;
} whim_buffer;

WHIM_INLINE void whim_append(whim_host *host, whim_buffer *buffer, const void *items,
                             size_t bytes) {
  if (WHIM_UNLIKELY(bytes > buffer->room - buffer->size)) {
    buffer->room = 2 * buffer->room + bytes + 1024;
    char *larger = (char *)whim_take(host, buffer->room);
    buffer->items = buffer->size ? (char *)memcpy(larger, buffer->items, buffer->size) : larger;
  }
  memcpy(buffer->items + buffer->size, items, bytes);
  buffer->size += bytes;
}

/* As Lua's rawequal. */
WHIM_INLINE bool whim_is_same(whim_host *host, whim_value a, whim_value b) {
  return a.type == b.type && whim_is_true(host->calls->equal(host, a, b, true));
}

/* Where a value is among `count` others; or -1. */
WHIM_INLINE int32_t whim_position_of(whim_host *host, whim_value value, const whim_value *values,
                                     int32_t count) {
  for (int32_t i = 0; i < count; i++) {
    if (whim_is_same(host, values[i], value)) return i;
  }
  return -1;
}

/* A list whose items are yet to be written, or a fault if they would be too many. */
WHIM_INLINE whim_value whim_new_list(whim_host *host, double count) {
  if (WHIM_UNLIKELY(count > host->most_items))
    return whim_fault(count > WHIM_MAX_TARGETS ? WHIM_TOO_MANY_TARGETS : WHIM_TOO_MANY_STEPS, 0);
  int32_t whole = count > 0 ? (int32_t)count : 0;
  whim_value value = whim_plain(WHIM_LIST);
  value.as.list = (whim_list *)whim_take(host, sizeof(whim_list) + (size_t)whole * sizeof value);
  value.as.list->count = whole;
  return value;
}

#endif
