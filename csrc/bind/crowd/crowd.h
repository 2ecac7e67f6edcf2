/*
 * What the bindings of crowds share. Lua counts rows, units, ids and modifiers from 1.
 *
 * Each piece of a crowd's memory is a userdata of its own, anchored in the crowd's user value.
 * A function that allocates, or runs Lua code, has the crowd to itself: meanwhile it is busy, and
 * refuses every other call.
 *
 * To Lua, a row that was filled by hand is the string "<whim unit N>", where N is its serial.
 */
#ifndef WHIM_BIND_CROWD_H
#define WHIM_BIND_CROWD_H

#include "../score/scoring.h"

#include "../../core/crowd/checksum.h"
#include "../../core/crowd/column.h"

enum { WHIM_KEPT_SNAPSHOTS = 256 };

typedef struct whim_bound_crowd {
  whim_crowd crowd;
  bool busy, gathered, lists_only_units;
  bool keys_are_units; /* or plain values, as crowd_absent found, with nothing to change that since
                        */
  uint32_t stamp;      /* counts gathers */
  uintptr_t *tables;   /* scratch for a gather: each row's address or 0, plus 1 once it is listed */
  int32_t *arrivals;   /* scratch for a gather: a number for each row */
  /* Objects are found by identity in `places`, a hash table of their indexes from 1. */
  int32_t *places;
  int32_t object_room, objects_live, objects_kept, first_free_object;
  uint32_t serial;      /* tells it from a crowd that was at its address */
  uint32_t edition;     /* counts the changes that no snapshot outlasts */
  uint32_t snapshots;   /* how many have been taken */
  uint32_t last_spoilt; /* of those, by what it refers to being let go */
  void *lent;           /* the game's memory, during whim_snapshot and whim_rewind */
  size_t lent_size;
  int32_t *listed; /* scratch for a list of rows */
  int32_t *picked; /* the rows of a think that is given a list, in order */
  size_t listed_room, picked_room;
  int32_t picked_count;
  /* Scratch for thinks that Lua asks for. */
  void *block_memory;
  char *scratch;
  size_t block_room, scratch_room;
  whim_totals totals; /* since crowd_begin */
} whim_bound_crowd;

typedef struct whim_bound_group {
  whim_group group;
  const whim_crowd *crowd;
  whim_slot slots[]; /* a member, so that it is aligned where pointers have 32 bits */
} whim_bound_group;

WHIM_EXTERN const whim_type whim_crowd_type, whim_group_type;

/* The tables in a crowd's user value, which keep its Lua values and memory alive. */
typedef enum whim_crowd_anchor {
  WHIM_ANCHOR_OBJECTS = 1,
  WHIM_ANCHOR_MEMORY,
  WHIM_ANCHOR_COLUMNS, /* what crowd_layout was given */
  WHIM_ANCHOR_NAMES,
  WHIM_ANCHOR_MODIFIERS, /* and at 0, the catalogue */
  WHIM_ANCHORS = WHIM_ANCHOR_MODIFIERS
} whim_crowd_anchor;

/* One call of a function whose first argument is a crowd. */
typedef struct whim_crowd_call {
  lua_State *L;
  whim_bound_crowd *bound;
  whim_crowd *crowd;
  int anchors, objects; /* on the stack */
} whim_crowd_call;

/* For a function that only reads and writes what is there. */
WHIM_INTERNAL whim_bound_crowd *whim_check_crowd(lua_State *L);

/* Adds functions that have their crowd to themselves, as whim_register does others. */
WHIM_INTERNAL void whim_register_exclusive(lua_State *L, const luaL_Reg *functions);

/* Starts one of those, leaving its `arguments` on the stack and two more values above them. */
WHIM_INTERNAL whim_crowd_call whim_start_call(lua_State *L, int arguments);

/* Pushes just those two, for the crowd at `index`. */
WHIM_INTERNAL whim_crowd_call whim_open_anchors(lua_State *L, whim_bound_crowd *bound, int index);

WHIM_INLINE int32_t whim_check_row(lua_State *L, int index, const whim_crowd *crowd) {
  return (int32_t)whim_check_whole(L, index, 1, crowd->count) - 1;
}

/* The array of rows at `index`, as it is; what is no whole number is some row out of range. */
WHIM_INTERNAL whim_row_set whim_read_rows(const whim_crowd_call *call, int index);

/* The same, or one row, or nil for all. It refuses any that is out of range. */
WHIM_INTERNAL whim_row_set whim_check_rows(const whim_crowd_call *call, int index);

/* Makes room for changes to holds, by their whim_holds_growth. */
WHIM_INTERNAL void whim_reserve_holds(const whim_crowd_call *call, int64_t growth);

/* Whether what the rows no longer refer to can go, by the last snapshot that did. */
WHIM_INLINE bool whim_let_go(whim_bound_crowd *bound, uint32_t saved_at) {
  if (saved_at && bound->snapshots - saved_at < WHIM_KEPT_SNAPSHOTS) return false;
  if (saved_at > bound->last_spoilt) bound->last_spoilt = saved_at;
  return true;
}

WHIM_INTERNAL size_t whim_snapshot_bytes(const whim_bound_crowd *bound);

/* New memory for `count` things, which is not cleared. It starts with `kept` bytes of `old`, which
 * may be NULL and is let go. With a size of 0, there is no new memory. */
WHIM_INTERNAL void *whim_crowd_memory(const whim_crowd_call *call, const void *old, size_t kept,
                                      size_t count, size_t size);

/* Gives every unit a place for an id's length. */
WHIM_INTERNAL void whim_need_lengths(const whim_crowd_call *call, int32_t id);

WHIM_INLINE uint64_t whim_hash_text(const char *text, size_t length) {
  uint64_t hash = length;
  for (size_t i = 0; i < length; i++) hash = hash * 1099511628211U + (unsigned char)text[i];
  return hash;
}

/* The index among the crowd's objects of the value on top of the stack, which is not nil. */
WHIM_INTERNAL int32_t whim_add_object(const whim_crowd_call *call, int type);

WHIM_INLINE uint32_t whim_first_place(const whim_bound_crowd *bound, uint64_t identity) {
  uint32_t hash = (uint32_t)((identity * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
  return (uint32_t)(((uint64_t)hash * (uint64_t)bound->object_room) >> 31);
}

/* The same, and quicker for a table that is known. There are twice as many places as objects. */
WHIM_INLINE int32_t whim_find_object(const whim_crowd_call *call, int type) {
  const whim_bound_crowd *bound = call->bound;
  if (WHIM_LIKELY(type == LUA_TTABLE)) {
    uint64_t identity = (uintptr_t)lua_topointer(call->L, -1);
    uint32_t last = 2 * (uint32_t)bound->object_room - 1;
    for (uint32_t i = whim_first_place(bound, identity); bound->places[i]; i = (i + 1) & last) {
      const whim_object *object = &bound->crowd.objects[bound->places[i] - 1];
      if (object->identity == identity && object->kind == LUA_TTABLE) return bound->places[i] - 1;
    }
  }
  return whim_add_object(call, type);
}

/* Pops an error, and returns its index among the objects. */
WHIM_INTERNAL int32_t whim_keep_error(const whim_crowd_call *call);

/* The value on top of the stack, which stays there. */
WHIM_INTERNAL whim_cell whim_to_cell(const whim_crowd_call *call, int type);

/* For a value that the rows will remember. */
WHIM_INLINE whim_cell whim_pop_cell(const whim_crowd_call *call) {
  whim_cell cell = whim_to_cell(call, lua_type(call->L, -1));
  call->bound->keys_are_units &= !whim_has_fields(cell);
  lua_pop(call->L, 1);
  return cell;
}

/* `objects` is where that table is on the stack. What has no value in Lua is nil. */
WHIM_INTERNAL void whim_push_crowd_cell(lua_State *L, int objects, whim_cell cell);

/* The same, but a whole number is an integer, as a target or an id most likely was. */
WHIM_INTERNAL void whim_push_target(lua_State *L, int objects, whim_cell cell);

WHIM_INTERNAL void whim_make_object_room(const whim_crowd_call *call);

/* Lets go of the objects that nothing in the crowd refers to. */
WHIM_INTERNAL void whim_collect_objects(const whim_crowd_call *call);

/* The same, once there are enough new ones to be worth it. */
WHIM_INLINE void whim_tidy_objects(const whim_crowd_call *call) {
  if (call->bound->objects_live / 2 > call->bound->objects_kept + 64) whim_collect_objects(call);
}

WHIM_INTERNAL void whim_extend_column(const whim_crowd_call *call, whim_crowd_column *column,
                                      int64_t index);

/* Writes a cell of a column's own. */
WHIM_INLINE void whim_put(const whim_crowd_call *call, whim_crowd_column *column, int64_t index,
                          whim_cell cell) {
  if (WHIM_LIKELY(index == column->length && index < column->room)) {
    column->length++;
  } else if (index >= column->length) {
    whim_extend_column(call, column, index);
  }
  column->cells[index] = cell;
}

/* Has the objects of the first entities, and no others, count as just gathered. */
WHIM_INLINE void whim_stamp_entities(whim_bound_crowd *bound, int32_t count) {
  bound->stamp++;
  for (int32_t entity = count - 1; entity >= 0; entity--) { /* so that a row has the last word */
    whim_object *object = whim_object_in(&bound->crowd, whim_entities(&bound->crowd)[entity]);
    if (!object) continue;
    object->stamp = bound->stamp;
    object->entity = entity;
  }
}

/* Empties a column, and has it use its own memory. */
WHIM_INTERNAL void whim_clear_column(whim_crowd_column *column);

/* Readies a crowd to be filled by hand: what a gather left in its columns goes. */
WHIM_INLINE void whim_leave_gathering(whim_bound_crowd *bound) {
  for (int32_t id = WHIM_UNITS + 1; bound->gathered && id < bound->crowd.column_count; id++) {
    whim_clear_column(&bound->crowd.columns[id]);
  }
  bound->stamp += bound->gathered; /* so that no object counts as a row */
  bound->gathered = false;
}

/* Has a column of items use lists of its own. Any that it had not written are empty. */
WHIM_INTERNAL void whim_own_lists(const whim_crowd_call *call, whim_crowd_column *items);

/* Makes room at the end of its pool, which may move the lists. */
WHIM_INTERNAL void whim_extend_pool(const whim_crowd_call *call, whim_crowd_column *items,
                                    int32_t count);

WHIM_INTERNAL void whim_open_crowd_columns(lua_State *L);
WHIM_INTERNAL void whim_open_crowd_gather(lua_State *L);
WHIM_INTERNAL void whim_open_crowd_holds(lua_State *L);
WHIM_INTERNAL void whim_open_crowd_modifiers(lua_State *L);
WHIM_INTERNAL void whim_open_crowd_objects(lua_State *L);
WHIM_INTERNAL void whim_open_crowd_program(lua_State *L);
WHIM_INTERNAL void whim_open_crowd_snapshot(lua_State *L);
WHIM_INTERNAL void whim_open_crowd_think(lua_State *L);
WHIM_INTERNAL void whim_open_crowd_units(lua_State *L);

#endif
