/* A crowd's programs and cohorts. */
#include "crowd.h"

#include "../../core/crowd/block.h"

#include <stdlib.h>

enum { EDGE_SIZE = 5, MARK_SIZE = 3, MOST_IDS = 1 << 20 };

typedef struct bound_program {
  whim_program program;
  const whim_crowd *crowd;
} bound_program;

static const whim_type program_type = {"program"};
WHIM_INTERNAL const whim_type whim_cohort_type = {"cohort"};

static int32_t whole_at(lua_State *L, int array, size_t i, int64_t least, int64_t most) {
  lua_rawgeti(L, array, (int)i + 1);
  double number = lua_tonumber(L, -1);
  lua_pop(L, 1);
  if (!(number >= (double)least && number <= (double)most)) whim_refuse(L, array, "indexes");
  return (int32_t)number;
}

static void add_ids(const whim_crowd_call *call, int32_t count) {
  whim_crowd *crowd = call->crowd;
  if (count <= crowd->id_count) return;
  size_t size = sizeof *crowd->ended, kept = (size_t)crowd->id_count * size;
  crowd->ended = whim_crowd_memory(call, crowd->ended, kept, (size_t)count, size);
  while (crowd->id_count < count) {
    double *ended = whim_crowd_memory(call, NULL, 0, (size_t)crowd->capacity, sizeof *ended);
    for (int32_t seat = 0; seat < crowd->seats_used; seat++) ended[seat] = WHIM_NEVER;
    crowd->ended[crowd->id_count++] = ended;
  }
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

static void read_edges(lua_State *L, int array, const whim_crowd *crowd, whim_program *program) {
  for (size_t i = 0; i < (size_t)program->edge_count; i++) {
    int32_t fields[EDGE_SIZE];
    for (size_t k = 0; k < EDGE_SIZE; k++) {
      int32_t most = k == EDGE_SIZE - 1 ? crowd->column_count - 1 : INT32_MAX;
      fields[k] = whole_at(L, array, i * EDGE_SIZE + k, 0, most);
    }
    whim_edge edge = {fields[0], fields[1], fields[2], fields[3], fields[4]};
    program->edges[i] = edge;
  }
  qsort(program->edges, (size_t)program->edge_count, sizeof *program->edges, whim_compare_edges);
}

/*
 * crowd_program(crowd, plan, ids, columns, edges, places, source) -> program
 *
 * There is an id for each decision, a column or 0 for each node from 1, and a place for each term.
 * An edge is the five numbers of a whim_edge. The link's source is for the portable twin.
 */
static int crowd_program(lua_State *L) {
  enum { PLAN = 2, IDS, COLUMNS, EDGES, PLACES };
  whim_crowd_call call = whim_start_call(L, PLACES);
  const whim_bound_plan *bound_plan = whim_check_object(L, PLAN, &whim_plan_type);
  const whim_plan *plan = &bound_plan->plan;
  for (int i = IDS; i <= PLACES; i++) luaL_checktype(L, i, LUA_TTABLE);
  if (!suits_blocks(plan)) whim_refuse(L, PLAN, "plan of a link");
  size_t decisions = (size_t)plan->decision_count, nodes = (size_t)plan->node_count;
  size_t terms = (size_t)plan->term_count, edges = whim_check_array(L, EDGES) / EDGE_SIZE;
  int32_t id_count = 0;
  for (size_t i = 0; i < decisions; i++) {
    int32_t id = whole_at(L, IDS, i, 1, MOST_IDS);
    if (id > id_count) id_count = id;
  }
  add_ids(&call, id_count);
  size_t bytes = sizeof(bound_program) + terms * sizeof(char *) + edges * sizeof(whim_edge) +
                 (nodes + decisions + (size_t)id_count) * sizeof(int32_t);
  bound_program *bound = whim_new_object(L, &program_type, bytes);
  whim_program *program = &bound->program;
  program->places = (const char **)(bound + 1);
  program->edges = (whim_edge *)(program->places + terms);
  program->columns = (int32_t *)(program->edges + edges);
  program->ids = program->columns + nodes;
  program->locals = program->ids + decisions;
  program->plan = plan;
  program->initial = bound_plan->initial;
  program->edge_count = (int32_t)edges;
  program->local_count = id_count;
  for (int32_t id = 0; id < id_count; id++) program->locals[id] = WHIM_NONE;
  for (size_t i = 0; i < decisions; i++) {
    program->ids[i] = whole_at(L, IDS, i, 1, id_count) - 1;
    program->locals[program->ids[i]] = (int32_t)i;
  }
  for (size_t i = 1; i < nodes; i++) {
    program->columns[i] = whole_at(L, COLUMNS, i - 1, 0, call.crowd->column_count - 1);
  }
  read_edges(L, EDGES, call.crowd, program);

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
  size_t block_bytes = whim_block_bytes(plan);
  if (block_bytes > call.crowd->block_bytes) call.crowd->block_bytes = block_bytes;
  bound->crowd = call.crowd;
  return 1;
}

static void read_marks(const whim_crowd_call *call, int array, whim_cohort *cohort) {
  lua_State *L = call->L;
  int32_t decision = 1, last = cohort->program->plan->decision_count;
  for (int32_t i = 0; i < cohort->mark_count; i++) {
    decision = whole_at(L, array, (size_t)i * MARK_SIZE, decision, last);
    whim_standing *standing = &cohort->standings[decision - 1];
    whim_mark *mark = &cohort->marks[i];
    mark->key = whim_to_cell(call, whim_rawgeti(L, array, i * MARK_SIZE + 2));
    lua_rawgeti(L, array, i * MARK_SIZE + 3);
    mark->priority = lua_tonumber(L, -1);
    lua_pop(L, 2);
    if (standing->highest_mark == 0) standing->first_mark = i;
    standing->end_mark = i + 1;
    standing->highest_mark = fmax(fmax(standing->highest_mark, 1), mark->priority);
  }
}

/*
 * crowd_cohort(crowd, program, priorities, marks) -> cohort
 *
 * There is a priority for each decision. A mark is a decision, a key and a priority, in the order
 * of the decisions. The cohort is to be used or installed at once.
 */
static int crowd_cohort(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 4);
  const bound_program *program = whim_check_object(L, 2, &program_type);
  if (program->crowd != call.crowd) whim_refuse(L, 2, "program of this crowd");
  size_t decisions = (size_t)program->program.plan->decision_count;
  size_t marks = whim_check_array(L, 4) / MARK_SIZE;
  luaL_checktype(L, 3, LUA_TTABLE);
  whim_bound_cohort *bound = whim_new_object(L, &whim_cohort_type,
                                             sizeof *bound + decisions * sizeof(whim_standing) +
                                                 marks * sizeof(whim_mark));
  whim_cohort *cohort = &bound->cohort;
  cohort->program = &program->program;
  cohort->standings = bound->standings;
  cohort->marks = (whim_mark *)(cohort->standings + decisions);
  cohort->mark_count = (int32_t)marks;
  for (size_t i = 0; i < decisions; i++) {
    lua_rawgeti(L, 3, (int)i + 1);
    cohort->standings[i].priority = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  read_marks(&call, 4, cohort);
  lua_createtable(L, 1, 0);
  lua_pushvalue(L, 2);
  lua_rawseti(L, -2, 1);
  whim_set_uservalue(L, -2);
  bound->crowd = call.crowd;
  return 1;
}

/* crowd_install(crowd, index, cohort or nil). New units are in the first, which is never nil. */
static int crowd_install(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 3);
  whim_crowd *crowd = call.crowd;
  int32_t index = (int32_t)whim_check_whole(L, 2, 1, crowd->cohort_count + 1) - 1;
  const whim_bound_cohort *bound =
      index > 0 && lua_isnil(L, 3) ? NULL : whim_check_object(L, 3, &whim_cohort_type);
  if (bound && bound->crowd != crowd) whim_refuse(L, 3, "cohort of this crowd");
  /* The room doubles whenever the count reaches a power of two. */
  if (index == crowd->cohort_count && (index & (index - 1)) == 0) {
    size_t size = sizeof(whim_cohort *);
    crowd->cohorts = whim_crowd_memory(&call, (const void *)crowd->cohorts, (size_t)index * size,
                                       2 * (size_t)index + 1, size);
  }
  lua_rawgeti(L, call.shelves, WHIM_SHELF_COHORTS);
  lua_pushvalue(L, 3);
  lua_rawseti(L, -2, index + 1);
  crowd->cohorts[index] = bound ? &bound->cohort : NULL;
  if (index == crowd->cohort_count) crowd->cohort_count++;
  return 0;
}

void whim_open_crowd_program(lua_State *L) {
  static const luaL_Reg functions[] = {{"crowd_program", crowd_program},
                                       {"crowd_cohort", crowd_cohort},
                                       {"crowd_install", crowd_install},
                                       {NULL, NULL}};
  whim_register_exclusive(L, functions);
}
