/* A crowd's programs and groups. */
#include "crowd.h"

#include <stdlib.h>

enum { EDGE_SIZE = 5, MOST_IDS = 1 << 20, MOST_MARKS = 1 << 24 };

typedef struct bound_program {
  whim_program program;
  const whim_crowd *crowd;
} bound_program;

static const whim_type program_type = {"program"};
WHIM_INTERNAL const whim_type whim_group_type = {"group"};

static int32_t whole_in(lua_State *L, int array, size_t i, int64_t least, int64_t most) {
  lua_rawgeti(L, array, (int)i + 1);
  double number = lua_tonumber(L, -1);
  lua_pop(L, 1);
  if (!(number >= (double)least && number <= (double)most)) whim_refuse(L, array, "indexes");
  return (int32_t)number;
}

/* crowd_id(crowd, id, its package's modifier, its name): readies one that is new or free, for a
 * decision that has never ended */
static int crowd_id(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 4);
  whim_crowd *crowd = call.crowd;
  int32_t id = (int32_t)whim_check_whole(L, 2, 1, crowd->id_count + 1) - 1;
  int32_t package = (int32_t)whim_check_whole(L, 3, 1, crowd->modifier_count) - 1;
  size_t length, size = sizeof *crowd->ids;
  const char *name = luaL_checklstring(L, 4, &length);
  if (id == crowd->id_count) {
    crowd->ids = whim_crowd_memory(&call, crowd->ids, (size_t)id * size, (size_t)id + 1, size);
    crowd->ids[id].lengths = NULL;
    crowd->ids[id].ended =
        whim_crowd_memory(&call, NULL, 0, (size_t)crowd->capacity, sizeof(double));
    crowd->id_count++;
  }
  crowd->ids[id].package = package;
  crowd->ids[id].digest = whim_mix((uint32_t)whim_hash_text(name, length)) | 1;
  for (int32_t index = 0; index < crowd->units_used; index++)
    crowd->ids[id].ended[index] = WHIM_NEVER;
  return 0;
}

/* crowd_ending(crowd, id) -> the last time that it ended in any row, and its greatest length */
static int crowd_ending(lua_State *L) {
  const whim_crowd *crowd = whim_start_call(L, 2).crowd;
  int32_t id = (int32_t)whim_check_whole(L, 2, 1, crowd->id_count) - 1;
  double last = WHIM_NEVER, longest = 0;
  for (int32_t row = 0; row < crowd->count; row++) {
    double ended = crowd->ids[id].ended[crowd->unit_of[row]];
    if (ended == WHIM_NEVER) continue;
    const double *length = whim_unit_length(crowd, id, row);
    last = fmax(last, ended);
    longest = fmax(longest, length && !isnan(*length) ? *length : HUGE_VAL);
  }
  lua_pushnumber(L, last);
  lua_pushnumber(L, longest);
  return 2;
}

/* The block executor relies on more than the scalar one does. */
static bool suits_blocks(const whim_plan *plan) {
  for (int32_t d = 0; d < plan->decision_count; d++) {
    const whim_decision *decision = &plan->decisions[d];
    if (whim_has_terms(decision, WHIM_ID) && !decision->list) return false;
    for (int32_t i = decision->first[WHIM_GATES]; i < decision->first[WHIM_GATES + 1]; i++) {
      if (plan->nodes[plan->terms[i].node].list) return false;
    }
  }
  return true;
}

static void read_edges(lua_State *L, int array, size_t count, const whim_crowd *crowd,
                       whim_program *program) {
  for (size_t i = 0; i < count; i++) {
    int32_t fields[EDGE_SIZE];
    for (size_t k = 0; k < EDGE_SIZE; k++) {
      int32_t most = k == EDGE_SIZE - 1 ? crowd->column_count - 1 : INT32_MAX;
      fields[k] = whole_in(L, array, i * EDGE_SIZE + k, 0, most);
    }
    whim_edge edge = {fields[0], fields[1], fields[2], fields[3], fields[4]};
    *whim_find_edge(program, edge) = edge;
  }
}

/*
 * crowd_program(crowd, plan, columns, edges, places, source) -> program
 *
 * There is a column or 0 for each node from 1, and a place for each term.
 * An edge is the five numbers of a whim_edge. The plan's source is for the portable twin.
 */
static int crowd_program(lua_State *L) {
  enum { PLAN = 2, COLUMNS, EDGES, PLACES };
  whim_crowd_call call = whim_start_call(L, PLACES);
  const whim_plan *plan =
      &((const whim_bound_plan *)whim_check_object(L, PLAN, &whim_plan_type))->plan;
  for (int i = COLUMNS; i <= PLACES; i++) luaL_checktype(L, i, LUA_TTABLE);
  if (!suits_blocks(plan)) whim_refuse(L, PLAN, "plan of a package");
  size_t nodes = (size_t)plan->node_count;
  size_t terms = (size_t)plan->term_count, edges = whim_check_array(L, EDGES) / EDGE_SIZE;
  size_t room = (size_t)4 << whim_highest_bit(edges | 1);
  size_t bytes = sizeof(bound_program) + terms * sizeof(char *) + room * sizeof(whim_edge) +
                 nodes * sizeof(int32_t);
  bound_program *bound = whim_new_object(L, &program_type, bytes);
  whim_program *program = &bound->program;
  program->places = (const char **)(bound + 1);
  program->edges = (whim_edge *)(program->places + terms);
  program->columns = (int32_t *)(program->edges + room);
  program->plan = plan;
  program->edge_mask = (uint32_t)(room - 1);
  for (size_t i = 1; i < nodes; i++) {
    program->columns[i] = whole_in(L, COLUMNS, i - 1, 0, call.crowd->column_count - 1);
  }
  read_edges(L, EDGES, edges, call.crowd, program);

  lua_createtable(L, (int)terms, 2);
  for (size_t i = 0; i < terms; i++) {
    if (whim_rawgeti(L, PLACES, (int)i + 1) != LUA_TSTRING) whim_refuse(L, PLACES, "strings");
    program->places[i] = lua_tostring(L, -1);
    lua_rawseti(L, -2, (int)i + 1);
  }
  for (int i = 1; i <= PLAN; i++) {
    lua_pushvalue(L, i);
    lua_rawseti(L, -2, -i);
  }
  whim_set_uservalue(L, -2);
  bound->crowd = call.crowd;
  return 1;
}

enum { LOADOUT = 2, PROGRAMS, IDS, MARKS };

static double mark_field(lua_State *L, int array, int i) {
  lua_rawgeti(L, array, i);
  double number = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return number;
}

/* Pushes a mark, and returns its slot, from 1. */
static int32_t push_mark(lua_State *L, int32_t i, int32_t least, int32_t most) {
  if (whim_rawgeti(L, MARKS, i + 1) != LUA_TTABLE) whim_refuse(L, MARKS, "marks");
  return whole_in(L, lua_gettop(L), 0, least, most);
}

static void read_marks(const whim_crowd_call *call, whim_group *group) {
  lua_State *L = call->L;
  for (int32_t i = 0, index = 1; i < group->mark_count; i++) {
    index = push_mark(L, i, index, group->slot_count);
    whim_slot *slot = &group->slots[index - 1];
    int at = lua_gettop(L);
    whim_mark mark = {whim_to_cell(call, whim_rawgeti(L, at, 2)), mark_field(L, at, 3),
                      mark_field(L, at, 4), whim_tagged(WHIM_TAG_NIL)};
    group->marks[i] = mark;
    if (slot->end == 0) slot->first = i;
    slot->end = i + 1;
    slot->highest = mark_field(L, at, 5);
    lua_settop(L, at - 1);
  }
}

/* Fills the user value on top of the stack too. */
static void read_programs(const whim_crowd_call *call, whim_group *group) {
  lua_State *L = call->L;
  for (int32_t i = 0; i < group->loadout->part_count; i++) {
    lua_rawgeti(L, PROGRAMS, i + 1);
    const bound_program *bound = whim_test_object(L, -1, &program_type);
    if (!bound || bound->crowd != call->crowd ||
        bound->program.plan != group->loadout->parts[i].plan) {
      whim_refuse(L, PROGRAMS, "programs of this crowd and loadout");
    }
    group->programs[i] = bound ? &bound->program : NULL;
    lua_rawseti(L, -2, i + 1);
  }
}

/*
 * crowd_group(crowd, loadout, programs, ids, marks) -> group
 *
 * There is a program for each plan and an id for each decision. A mark is an array: its slot, its
 * key, its two multipliers, and the slot's highest. They come in the order of their slots. The
 * group is to be used or installed at once.
 */
static int crowd_group(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, MARKS);
  const whim_loadout *loadout = whim_check_object(L, LOADOUT, &whim_loadout_type);
  for (int i = PROGRAMS; i <= MARKS; i++) luaL_checktype(L, i, LUA_TTABLE);
  size_t marks = whim_check_array(L, MARKS), parts = (size_t)loadout->part_count;
  size_t slots = marks ? (size_t)push_mark(L, (int32_t)marks - 1, 1, MOST_IDS) : 0;
  size_t decisions = (size_t)loadout->decision_count, ids = (size_t)call.crowd->id_count;
  if (marks > MOST_MARKS) whim_no_memory(L);
  whim_bound_group *bound =
      whim_new_object(L, &whim_group_type,
                      sizeof *bound + slots * sizeof(whim_slot) + marks * sizeof(whim_mark) +
                          parts * sizeof(whim_program *) + (decisions + ids) * sizeof(int32_t));
  whim_group *group = &bound->group;
  group->loadout = loadout;
  group->slots = bound->slots;
  group->marks = (whim_mark *)(group->slots + slots);
  group->programs = (const whim_program **)(group->marks + marks);
  group->ids = (int32_t *)(group->programs + parts);
  group->locals = group->ids + decisions;
  group->local_count = (int32_t)ids;
  group->slot_count = (int32_t)slots;
  group->mark_count = (int32_t)marks;
  for (size_t id = 0; id < ids; id++) group->locals[id] = WHIM_NONE;
  for (size_t i = 0; i < decisions; i++) {
    group->ids[i] = whole_in(L, IDS, i, 1, (int64_t)ids) - 1;
    if (group->locals[group->ids[i]] != WHIM_NONE) whim_refuse(L, IDS, "different ids");
    group->locals[group->ids[i]] = (int32_t)i;
    if (whim_has_times(loadout->entries[i].decision)) whim_need_lengths(&call, group->ids[i]);
  }
  read_marks(&call, group);
  lua_createtable(L, (int)parts, 1);
  read_programs(&call, group);
  lua_pushvalue(L, LOADOUT);
  lua_rawseti(L, -2, 0);
  whim_set_uservalue(L, -2);
  bound->crowd = call.crowd;
  return 1;
}

/* crowd_install(crowd, group, whether its packages are others than before): as the catalogue */
static int crowd_install(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 3);
  const whim_bound_group *bound = whim_check_object(L, 2, &whim_group_type);
  if (bound->crowd != call.crowd) whim_refuse(L, 2, "group of this crowd");
  lua_rawgeti(L, call.anchors, WHIM_ANCHOR_MODIFIERS);
  lua_pushvalue(L, 2);
  lua_rawseti(L, -2, 0);
  call.crowd->catalogue = &bound->group;
  call.bound->edition += lua_toboolean(L, 3);
  /* The new packages may never ask Lua. */
  for (int32_t i = 0; lua_toboolean(L, 3) && i < call.crowd->units_used; i++) {
    if (call.crowd->units[i].entity == WHIM_LOOSE_AIM) call.crowd->units[i].entity = WHIM_NONE;
  }
  return 0;
}

void whim_open_crowd_program(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"crowd_id", crowd_id},           {"crowd_ending", crowd_ending},
      {"crowd_program", crowd_program}, {"crowd_group", crowd_group},
      {"crowd_install", crowd_install}, {NULL, NULL}};
  whim_register_exclusive(L, functions);
}
