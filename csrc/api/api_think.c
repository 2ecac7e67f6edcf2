/* Thinking on the game's own threads. Here alone, memory comes from malloc. */
#include "api.h"

#include "../core/crowd/crowd_think.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

/* The start of a piece of scratch memory. */
typedef union piece {
  union piece *older;
  double alignment;
} piece;

struct whim_Worker {
  whim_caller caller;
  whim_totals totals;
  void *block_memory;
  size_t block_room;
  piece *newest;
  jmp_buf out_of_memory;
  whim_row_fault first_fault;
  int32_t last_faulty_row, faulty_rows;
};

static void grow_worker(whim_caller *caller, size_t bytes) {
  whim_Worker *worker = (whim_Worker *)caller;
  piece *fresh = bytes < SIZE_MAX / 2 ? malloc(sizeof *fresh + bytes) : NULL;
  if (!fresh) longjmp(worker->out_of_memory, 1);
  fresh->older = worker->newest;
  worker->newest = fresh;
  caller->memory = (char *)(fresh + 1);
  caller->bytes = bytes;
}

static void *reserve_for_worker(whim_caller *caller, size_t bytes) {
  whim_Worker *worker = (whim_Worker *)caller;
  if (worker->block_room >= bytes) return worker->block_memory;
  bytes += WHIM_SPARE_BYTES;
  free(worker->block_memory);
  worker->block_memory = malloc(bytes);
  worker->block_room = worker->block_memory ? bytes : 0;
  if (!worker->block_memory) longjmp(worker->out_of_memory, 1);
  return worker->block_memory;
}

static void free_pieces(piece **first) {
  while (*first) {
    piece *older = (*first)->older;
    free(*first);
    *first = older;
  }
}

static void note_fault(whim_caller *caller, const whim_row_fault *fault) {
  whim_Worker *worker = (whim_Worker *)caller;
  if (worker->faulty_rows == 0 || fault->row < worker->first_fault.row)
    worker->first_fault = *fault;
  worker->faulty_rows += fault->row != worker->last_faulty_row;
  worker->last_faulty_row = fault->row;
}

whim_Worker *whim_new_worker(void) {
  whim_Worker *worker = calloc(1, sizeof *worker);
  if (!worker) return NULL;
  worker->caller.reserve = reserve_for_worker;
  worker->caller.grow = grow_worker;
  worker->caller.fault = note_fault;
  return worker;
}

void whim_free_worker(whim_Worker *worker) {
  if (!worker) return;
  free_pieces(&worker->newest);
  free(worker->block_memory);
  free(worker);
}

static const char *name_of_value(whim_cell cell) {
  switch (whim_tag_of(cell)) {
  case WHIM_TAG_NIL: return "nil";
  case WHIM_TAG_FALSE:
  case WHIM_TAG_TRUE: return "a boolean";
  case WHIM_TAG_TEXT: return "a string";
  case WHIM_TAG_NAN: return "NaN";
  case WHIM_TAG_NUMBER: return "a number";
  default: return "an object";
  }
}

/* Fills in a fault's words, as lua/whim/support/faults.lua describes. */
static void word_fault(const char *words, const char *const values[][2], char *out, size_t room) {
  for (size_t used = 0; *words && used < room - 1; used = strlen(out)) {
    size_t i = 0;
    while (values[i][0] && strncmp(words, values[i][0], strlen(values[i][0])) != 0) i++;
    if (values[i][0]) {
      (void)snprintf(out + used, room - used, "%s", values[i][1]);
    } else {
      (void)snprintf(out + used, room - used, "%c", *words);
    }
    words += values[i][0] ? strlen(values[i][0]) : 1;
  }
}

static whim_Status report_faults(const whim_crowd *crowd, const whim_Worker *worker,
                                 const char *function, whim_Error *error) {
#define X(name, status, words) {WHIM_ERROR_##status, words},
  static const struct {
    whim_Status status;
    const char *words;
  } problems[] = {WHIM_FAULTS(X)};
#undef X
  const whim_row_fault *fault = &worker->first_fault;
  const char *name = crowd->columns[fault->column].name;
  char column[84], stray[24], rows[12], problem[200] = "", where[160] = "", owner[48] = "";
  (void)snprintf(column, sizeof column, "\"%.80s\"", name ? name : "?");
  (void)snprintf(stray, sizeof stray, "%.10g", fault->found);
  (void)snprintf(rows, sizeof rows, "%d", (int)crowd->count);
  bool is_amount = fault->problem >= WHIM_NEEDS_WEIGHT && fault->problem <= WHIM_NEEDS_TIME &&
                   whim_tag_of(fault->found) == WHIM_TAG_NUMBER;
  const char *found =
      is_amount || fault->problem == WHIM_STRAY_TARGET ? stray : name_of_value(fault->found);
  const char *const values[][2] = {{"$it", "the value"}, {"$x", "t"},     {"$found", found},
                                   {"$column", column},  {"$rows", rows}, {NULL, NULL}};
  word_fault(problems[fault->problem - 1].words, values, problem, sizeof problem);
  if (fault->target_row != WHIM_NONE) {
    (void)snprintf(owner, sizeof owner, " of %s in row %d",
                   fault->position ? "the item" : "its target", (int)fault->target_row);
  } else if (fault->problem == WHIM_STRAY_TARGET) {
    (void)snprintf(owner, sizeof owner, ", target %d", (int)fault->target - 1);
  }
  if (name) (void)snprintf(where, sizeof where, ", column %s%s", column, owner);
  whim_Status status = problems[fault->problem - 1].status;
  whim_report(error, status, fault->row, name, "%s: row %d%s: %.220s: %s", function,
              (int)fault->row, where, fault->place, problem);
  if (error) error->faulty_rows = worker->faulty_rows;
  return status;
}

/* On its own, so that no variable is live across setjmp. */
static WHIM_NOINLINE bool try_to_think(const whim_crowd *crowd, whim_Worker *worker,
                                       whim_row_set rows) {
  if (setjmp(worker->out_of_memory)) return false;
  whim_crowd_think(crowd, rows, &worker->caller);
  return true;
}

static whim_Status check_rows_used(const whim_crowd *crowd, whim_row_set rows, const char *function,
                                   whim_Error *error) {
  if (rows.first < 0 || rows.count < 0 || (!rows.list && rows.first > crowd->count - rows.count)) {
    return whim_report(error, WHIM_ERROR_ARGUMENT, rows.first, NULL,
                       "%s: %d rows from row %d: the crowd has %d rows, from 0", function,
                       (int)rows.count, (int)rows.first, (int)crowd->count);
  }
  int32_t bad = rows.list ? whim_find_bad_row(crowd, rows) : WHIM_NONE;
  if (bad == WHIM_NONE) return WHIM_OK;
  return whim_report(
      error, WHIM_ERROR_ARGUMENT, rows.list[bad], NULL,
      "%s: rows[%d] is %d: the crowd has %d rows, from 0, and each may be listed once", function,
      (int)bad, (int)rows.list[bad], (int)crowd->count);
}

static whim_Status think_for(whim_Crowd *handle, whim_Worker *worker, whim_row_set rows,
                             const char *function, whim_Error *error) {
  whim_Status status =
      worker ? whim_check_idle(handle, function, error) : whim_report_null(error, function);
  if (status != WHIM_OK || !worker) return status;
  const whim_crowd *crowd = whim_crowd_of(handle);
  status = check_rows_used(crowd, rows, function, error);
  if (status != WHIM_OK) return status;
  if (crowd->now == WHIM_NEVER || !crowd->catalogue) {
    return whim_report(error, WHIM_ERROR_ARGUMENT, -1, NULL, "%s: call whim_begin first", function);
  }
  worker->faulty_rows = 0;
  worker->caller.found_waiting = false;
  worker->caller.totals = memset(&worker->totals, 0, sizeof worker->totals);
  worker->last_faulty_row = WHIM_NONE;
  bool done = try_to_think(crowd, worker, rows);
  if (worker->newest) free_pieces(&worker->newest->older);
  if (!done)
    return whim_report(error, WHIM_ERROR_MEMORY, -1, NULL, "%s: not enough memory", function);
  if (worker->caller.found_waiting) {
    return whim_report(error, WHIM_ERROR_ARGUMENT, -1, NULL,
                       "%s: rows that need Lua still wait from the last frame (call whim_end after "
                       "each frame's thinks)",
                       function);
  }
  return worker->faulty_rows ? report_faults(crowd, worker, function, error) : WHIM_OK;
}

whim_Status whim_think(whim_Crowd *handle, whim_Worker *worker, int32_t first, int32_t count,
                       whim_Error *error) {
  whim_row_set rows = {NULL, first, count};
  return think_for(handle, worker, rows, "whim_think", error);
}

whim_Status whim_think_rows(whim_Crowd *handle, whim_Worker *worker, const int32_t *list,
                            int32_t count, whim_Error *error) {
  if (!list && count != 0) return whim_report_null(error, "whim_think_rows");
  whim_row_set rows = {list, 0, count};
  return think_for(handle, worker, rows, "whim_think_rows", error);
}
