/*
 * A crowd: many rows that are scored from columns, with no Lua running.
 *
 * An entity is whatever has a place in the columns: first the rows, then the targets that are not
 * in the crowd. A unit is what one agent remembers. It keeps its index while rows come, go and
 * move.
 *
 * A group is a loadout and its marks, with a program for each plan, which gives the column for each
 * thing that the plan reads. The catalogue is the group of every package, and a think makes each
 * unit's from that and its holds (holds.h). Loadouts differ, so the crowd has numbers of its own
 * for decisions, called ids. The binding owns all the memory.
 */
#ifndef WHIM_CROWD_H
#define WHIM_CROWD_H

#include "cell.h"
#include "../score/choose.h"

enum {
  WHIM_MAX_ROWS = 1 << 22,
  WHIM_MAX_COLUMNS = 1 << 14,
  WHIM_MAX_PATH = 72,
  WHIM_LARGE_INTEGER = 64, /* a kind of object, beside Lua's types */
  WHIM_UNITS = 1           /* the column of the entities themselves; column 0 is none */
};

/* lua/whim/crowd/layout.lua numbers them the same way. */
typedef enum whim_source {
  WHIM_FROM_NOTHING,
  WHIM_FROM_UNITS,
  WHIM_FROM_WORLD,
  WHIM_FROM_VALUE,
  WHIM_FROM_FIELD,
  WHIM_FROM_LENGTH,
  WHIM_FROM_ITEMS,
  WHIM_FROM_CALL,
  WHIM_FROM_VALUES /* values(its parent) */
} whim_source;

/* What a column has one cell for. */
typedef enum whim_domain {
  WHIM_EACH_ENTITY,
  WHIM_JUST_ONE,
  WHIM_EACH_ITEM, /* of a list that all rows share */
  WHIM_EACH_PAIR  /* of a row and one of its targets */
} whim_domain;

/* From WHIM_AS_FLOAT on, csrc/whim.h numbers them the same way. */
typedef enum whim_format {
  WHIM_AS_CELL,
  WHIM_AS_FLOAT,
  WHIM_AS_DOUBLE,
  WHIM_AS_INT8,
  WHIM_AS_UINT8,
  WHIM_AS_INT16,
  WHIM_AS_UINT16,
  WHIM_AS_INT32,
  WHIM_AS_UINT32,
  WHIM_AS_INT64,
  WHIM_AS_UINT64,
  WHIM_AS_BOOL,
  WHIM_AS_ROW
} whim_format;

typedef struct whim_strided {
  const char *data;
  size_t stride;
} whim_strided;

/* Row i has counts[i] entities, from items[i] + firsts[i] on, and none at `limit` or beyond. */
typedef struct whim_lists {
  whim_strided items, firsts, counts;
  int32_t limit, length;
  bool foreign;
} whim_lists;

/* A count below 0 is minus a whim_problem. After a raise, `first` is the error. */
typedef struct whim_extent {
  int32_t first, count;
} whim_extent;

typedef struct whim_crowd_column {
  whim_strided values;
  int32_t length; /* of `values`; all else is unbound */
  whim_format format;
  const whim_cell *words; /* if not NULL, a value is an index in these */
  int32_t word_count;
  whim_lists lists; /* of a column of items */

  whim_source source;
  whim_domain domain;
  int32_t parent, first_child, next_sibling, items;
  bool compared;   /* whether it matters which table a cell is */
  bool of_targets; /* whether entities that are no rows need it */
  bool at_gather;  /* for a shared list, which is otherwise read at each think */
  bool is_one;     /* for the items of { parent }, of which the only one is the parent */
  bool is_common;  /* for a list of rows in `world`, which is the same for every row */
  bool for_lua;    /* whether Lua may have to look inside it in a think */
  bool optional;
  bool holds_objects;
  const char *name;
  int32_t axes[3]; /* of a list that `nearest` searches: the columns of its items' x, y and z */
  const whim_space *space; /* of those, if the rows share the list and every position is sound */

  /* The column's own memory. */
  whim_cell *cells;
  whim_extent *spans;
  int32_t *pool;
  whim_point *points; /* followed by the memory of its space */
  int32_t room, pool_used, pool_room, point_room;
} whim_crowd_column;

/* The column that an operation leads to from another. `params` is a column too. */
typedef struct whim_edge {
  int32_t op, from, data, params, to;
} whim_edge;

typedef struct whim_program {
  const whim_plan *plan;
  int32_t *columns; /* for each node, the only one that it can read, or 0 */
  uint32_t edge_mask;
  whim_edge *edges;    /* a hash table of one more place than that, at most half full */
  const char **places; /* for each term */
} whim_program;

/* A multiplier on one target, and that on a fresh copy of it. */
typedef struct whim_mark {
  whim_cell key;
  double multiplier, for_copies;
  whim_cell match; /* of boosts with one that is not nil, a copy gets only the last; so with cuts */
} whim_mark;

/* The marks of one decision or condition. */
typedef struct whim_slot {
  double highest; /* 0 without any */
  int32_t first, end;
} whim_slot;

typedef struct whim_group {
  const whim_loadout *loadout;
  const whim_program **programs; /* for each part */
  int32_t *ids;                  /* for each decision */
  int32_t *locals;               /* the reverse, with WHIM_NONE for the rest */
  whim_slot *slots;
  whim_mark *marks;
  int32_t local_count, slot_count, mark_count;
} whim_group;

/* What a priority, or a `replace`, does to one decision. */
typedef struct whim_effect {
  whim_cell key;      /* of the only target that it reaches, or nil */
  double multiplier;  /* in a package; below 0 for a gate, as in a whim_condition */
  double duration;    /* in a package */
  int32_t id;         /* of the decision */
  int32_t part, term; /* of its condition, in the catalogue; or WHIM_NONE for a term */
  uint32_t hash;      /* equal for keys that may be the same target */
} whim_effect;

/* A package, or the match of an added priority: what a hold can be of. */
typedef struct whim_modifier {
  whim_cell label;               /* a priority's name, or nil */
  whim_cell match, target;       /* equal for unnamed ones of which one may replace the other */
  whim_cell when;                /* if that is a function */
  const char *name;              /* of a package in the catalogue, which it stays for; or NULL */
  double longest;                /* of a package's timed priorities, or below 0 */
  int32_t first, decision_count; /* a package's, in the catalogue */
  int32_t effect_count, detail_count;
  uint32_t saved_at; /* as in a whim_object */
  bool is_used, has_condition;
  bool is_plain; /* whether it is a priority with no target and no condition */
  whim_effect effects[];
} whim_modifier;

WHIM_INLINE bool whim_is_named(const whim_modifier *modifier) {
  return whim_tag_of(modifier->label) != WHIM_TAG_NIL;
}

typedef struct whim_holds {
  uint32_t *words;
  int32_t used, live, room;     /* of those */
  int32_t longest;              /* that any list has been */
  int32_t common, common_words; /* where that list is, and its length */
  double due;                   /* when something may next run out */
  double serial;                /* the last that a priority was given */
  double welcomed;              /* how many units had joined at the last think */
  bool has_waiting;             /* whether the next think has clocks to start */
  bool has_dropped;             /* whether a modifier may have fallen out of use */
} whim_holds;

/* What a crowd keeps for an id. The arrays have a place for each unit. */
typedef struct whim_id {
  double *ended;
  double *lengths; /* as in row.h, but NULL if it has never had times */
  int32_t package; /* its modifier */
  uint32_t digest; /* of its name; it is odd */
} whim_id;

/* In place of an entity: the think had the target from Lua, which can tell its copies too. */
enum { WHIM_LOOSE_AIM = -2 };

typedef struct whim_unit {
  whim_row state; /* its `current` is an id */
  whim_cell target, key;
  double score;
  int32_t holds;                             /* where its own list is, or 0 */
  int32_t entity;                            /* where its target was last seen */
  uint32_t changed_at, faulted_at, waits_at; /* values of `thinks` */
  int32_t row;                               /* WHIM_NONE once it has left */
  int32_t target_unit;
  bool will_wait; /* for Lua, at its next think: to be recorded, or since its last one needed Lua */
  bool is_seen;   /* scratch, for finding a row that is listed twice */
  double serial;  /* it was the crowd's serial-th */
  whim_rng rng;
} whim_unit;

/* A value that only the binding can hold. */
typedef struct whim_object {
  uint64_t identity;
  const whim_map *map; /* if it is one */
  whim_cell cell;
  int32_t entity; /* in the gather that `stamp` names */
  uint32_t stamp;
  int32_t kind; /* 0 while the place is free */
  /* Below 0 for a target that is remembered but nowhere to be seen; its copies have the opposite.
   */
  int32_t likeness;
  uint32_t saved_at; /* the last snapshot that refers to it, or 0 */
  bool reached;
  bool is_index;
  bool listed; /* as a target, since it was last gathered as a unit */
} whim_object;

typedef struct whim_crowd {
  int32_t capacity, count, entity_count;
  int32_t column_count, modifier_count, id_count, object_count;
  int32_t units_used, free_count;
  uint32_t thinks, departures;
  double now, joined;
  whim_settings settings;
  bool has_copies;  /* whether any object has a likeness */
  bool has_lengths; /* whether any id does */
  whim_simd simd;
  whim_rng rng;
  int32_t *unit_of; /* the index of each row's */
  int32_t *free_units;
  whim_unit *units;
  whim_id *ids;
  whim_holds holds;
  whim_crowd_column *columns;
  const whim_group *catalogue;
  whim_modifier **modifiers; /* any may be NULL */
  whim_object *objects;
} whim_crowd;

WHIM_INLINE whim_unit *whim_unit_at(const whim_crowd *crowd, int32_t row) {
  return &crowd->units[crowd->unit_of[row]];
}

WHIM_INLINE whim_cell *whim_entities(const whim_crowd *crowd) {
  return crowd->columns[WHIM_UNITS].cells;
}

/* `count` rows: those of a list, or if that is NULL, from `first` on. */
typedef struct whim_row_set {
  const int32_t *list;
  int32_t first, count;
} whim_row_set;

WHIM_INLINE int32_t whim_row_in(whim_row_set rows, int32_t i) {
  return rows.list ? rows.list[i] : rows.first + i;
}

/* Whether it is more than a multiplier on a whole decision. */
WHIM_INLINE bool whim_is_detail(const whim_effect *effect) {
  return effect->term != WHIM_NONE || whim_tag_of(effect->key) != WHIM_TAG_NIL;
}

WHIM_INLINE int32_t whim_local_of(const whim_group *group, int32_t id) {
  return (uint32_t)id < (uint32_t)group->local_count ? group->locals[id] : WHIM_NONE;
}

WHIM_INLINE whim_slot whim_slot_at(const whim_group *group, int32_t slot) {
  whim_slot none = {0, 0, 0};
  return slot < group->slot_count ? group->slots[slot] : none;
}

/* The object that a cell stands for, if that has fields; or NULL. */
WHIM_INLINE whim_object *whim_object_in(const whim_crowd *crowd, whim_cell cell) {
  bool has_fields = whim_tag_of(cell) == WHIM_TAG_OBJECT || whim_tag_of(cell) == WHIM_TAG_CUSTOM;
  bool is_known = has_fields && whim_payload(cell) < (uint64_t)crowd->object_count;
  return is_known ? &crowd->objects[whim_payload(cell)] : NULL;
}

WHIM_INLINE int32_t whim_likeness(const whim_crowd *crowd, whim_cell cell) {
  const whim_object *object = crowd->has_copies ? whim_object_in(crowd, cell) : NULL;
  return object ? object->likeness : 0;
}

/* Where the time goes when a unit's current decision ends. */
WHIM_INLINE double *whim_unit_ending(const whim_crowd *crowd, int32_t row) {
  int32_t id = whim_unit_at(crowd, row)->state.current;
  return id == WHIM_NONE ? NULL : &crowd->ids[id].ended[crowd->unit_of[row]];
}

/* Where a row keeps an id's length, or NULL. Each decision of a group that has times has a place.
 */
WHIM_INLINE double *whim_unit_length(const whim_crowd *crowd, int32_t id, int32_t row) {
  bool has_place = id != WHIM_NONE && crowd->ids[id].lengths;
  return has_place ? &crowd->ids[id].lengths[crowd->unit_of[row]] : NULL;
}

/* Comes before each switch of a row to `id`, which may be WHIM_NONE. */
WHIM_INLINE void whim_forget_lengths(const whim_crowd *crowd, int32_t row, int32_t id) {
  if (WHIM_LIKELY(!crowd->has_lengths)) return;
  double *left = whim_unit_length(crowd, whim_unit_at(crowd, row)->state.current, row);
  double *taken = whim_unit_length(crowd, id, row);
  if (left) *left = NAN;
  if (taken) *taken = NAN;
}

WHIM_INLINE const whim_map *whim_map_in(const whim_crowd *crowd, whim_cell cell) {
  const whim_object *object = whim_object_in(crowd, cell);
  return object && whim_tag_of(cell) == WHIM_TAG_OBJECT ? object->map : NULL;
}

/* Gives a row a fresh unit, and returns its index. The crowd has room. */
WHIM_INTERNAL int32_t whim_crowd_join(whim_crowd *crowd, int32_t row);
WHIM_INTERNAL void whim_crowd_leave(whim_crowd *crowd, int32_t index);

/* The column of units has room for `count` cells, which is at most the capacity. */
WHIM_INTERNAL void whim_crowd_resize(whim_crowd *crowd, int32_t count);
WHIM_INTERNAL void whim_crowd_reset(whim_crowd *crowd, int32_t row);
WHIM_INTERNAL void whim_crowd_swap(whim_crowd *crowd, int32_t a, int32_t b);

/* Moves the clock. If that is backwards, every stored time moves too, so that none passes. */
WHIM_INTERNAL void whim_crowd_advance(whim_crowd *crowd, double now);

/* Ends a row's current option, if it has one. */
WHIM_INTERNAL void whim_crowd_stop(const whim_crowd *crowd, int32_t row, bool finished);

/* A row's current decision in a group's loadout. One that the loadout lacks is stopped. */
WHIM_INLINE int32_t whim_current_in(const whim_crowd *crowd, const whim_group *group, int32_t row) {
  whim_unit *unit = whim_unit_at(crowd, row);
  int32_t current = whim_local_of(group, unit->state.current);
  if (WHIM_UNLIKELY(current == WHIM_NONE && unit->state.current != WHIM_NONE)) {
    whim_crowd_stop(crowd, row, false);
    unit->changed_at = crowd->thinks;
  }
  return current;
}

/* The row that a unit's target is in now, if that was filled by hand; or WHIM_NONE. */
WHIM_INTERNAL int32_t whim_target_row(const whim_crowd *crowd, const whim_unit *unit);

/* The target of an option. */
typedef struct whim_aim {
  whim_cell target, key;
  int32_t entity; /* or WHIM_NONE, or WHIM_LOOSE_AIM */
} whim_aim;

WHIM_INLINE void whim_aim_unit(const whim_crowd *crowd, whim_unit *unit, whim_aim aim) {
  bool is_row = aim.entity >= 0 && aim.entity < crowd->count;
  unit->target = aim.target;
  unit->entity = aim.entity;
  unit->target_unit = is_row ? crowd->unit_of[aim.entity] : WHIM_NONE;
}

/* Notes a think's choice. */
WHIM_INLINE void whim_crowd_adopt(const whim_crowd *crowd, const whim_group *group, int32_t row,
                                  const whim_choice *choice, whim_aim aim) {
  whim_unit *unit = whim_unit_at(crowd, row);
  unit->score = choice->option.score;
  whim_aim_unit(crowd, unit, aim);
  if (!choice->changed) return;
  int32_t id = choice->decision == WHIM_NONE ? WHIM_NONE : group->ids[choice->decision];
  if (!unit->state.reason) unit->state.reason = choice->reason;
  whim_forget_lengths(crowd, row, id);
  whim_adopt(choice, &unit->state, whim_unit_ending(crowd, row), id, crowd->now);
  unit->key = aim.key;
  unit->changed_at = crowd->thinks;
}

/* The place that has an edge like this one, or else an empty place, whose `to` is 0. */
WHIM_INLINE whim_edge *whim_find_edge(const whim_program *program, whim_edge like) {
  uint32_t hash = (uint32_t)like.from * 0x9E3779B1U + (uint32_t)like.data * 0x85EBCA77U +
                  (uint32_t)like.params * 0xC2B2AE3DU;
  for (uint32_t i = (hash ^ hash >> 16) + (uint32_t)like.op;; i++) {
    whim_edge *edge = &program->edges[i & program->edge_mask];
    if (!edge->to || (edge->from == like.from && edge->data == like.data && edge->op == like.op &&
                      edge->params == like.params)) {
      return edge;
    }
  }
}

#endif
