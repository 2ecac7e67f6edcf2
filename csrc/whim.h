/*
 * whim from C: use crowds, maps, recipes, weighted tables and generators that a Lua script has
 * made. It compiles as C99 and as C++. docs/embedding.md is the guide.
 *
 * Rows, decisions and entries count from 0 here, and from 1 in Lua.
 *
 * Errors. Nothing here aborts, raises a Lua error or prints. A function that can fail returns a
 * status, and fills in `error` unless that is NULL or all went well. The functions of maps and of
 * chance that return no status do not look for a NULL handle.
 *
 * Threads. A function that takes a lua_State runs Lua, on the thread that owns that state. The
 * rest run none, and each says what it may overlap with. Nothing may overlap with Lua code that
 * uses the same object. whim has no global state, so separate lua_States share nothing.
 */
#ifndef WHIM_H
#define WHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WHIM_VERSION "0.1.0" /* as whim.version in Lua */

/* Define it yourself to export these from a library of your own, or to hide them. */
#ifndef WHIM_API
#if defined(__GNUC__) && !defined(_WIN32)
#define WHIM_API __attribute__((visibility("default")))
#else
#define WHIM_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

typedef struct whim_Crowd whim_Crowd;
typedef struct whim_Worker whim_Worker;
typedef struct whim_Map whim_Map;
typedef struct whim_Template whim_Template;
typedef struct whim_Recipe whim_Recipe;
typedef struct whim_Weighted whim_Weighted;
typedef struct whim_Rng whim_Rng;

typedef enum whim_Status {
  WHIM_OK = 0,
  WHIM_ERROR_ARGUMENT = 1, /* a wrong argument, or a call at the wrong time; nothing changed */
  WHIM_ERROR_MEMORY = 2,
  WHIM_ERROR_LUA = 3,  /* whim's Lua code or a package's raised; the message is Lua's */
  WHIM_ERROR_NAME = 4, /* there is no column, list, package, tag or decision so named */
  WHIM_ERROR_FULL = 5, /* more rows than the crowd's capacity */
  /* Faults in a think. Each costs its row one option, and every row has still been thought. */
  WHIM_ERROR_UNBOUND = 6, /* a column or list that was needed is not bound */
  WHIM_ERROR_TARGET = 7,  /* a list holds a row that the crowd lacks, or has a wrong count */
  WHIM_ERROR_VALUE = 8    /* NaN, or another value that an expression cannot use */
} whim_Status;

/* Text that does not fit is cut short, and always ends in a 0. */
typedef struct whim_Error {
  whim_Status status;
  int32_t row;         /* or -1 */
  int32_t faulty_rows; /* how many had a fault in this think; the rest describes the first */
  char column[64];     /* or empty */
  char message[512];   /* for people: it names the row, the column, the place and the fix */
} whim_Error;

/* ---- Starting. These two are in whim.c and libwhim.a, which hold whim's Lua sources. ---- */

/* Loads whim, so that `require "whim"` gives it. It needs the base, math, string and table
 * libraries, reads no file and sets no global. */
WHIM_API whim_Status whim_open(struct lua_State *L, whim_Error *error);

/* The same as a lua_CFunction, which returns the module: for luaL_requiref, or a host that has no
 * `require`. Like any lua_CFunction, it may raise. */
WHIM_API int luaopen_whim(struct lua_State *L);

/* ---- Taking objects from Lua ----
 *
 * Each takes the object at a stack index, and leaves the stack as it was. The handle, which keeps
 * the object from being collected, is good until whim_release or lua_close. On failure it is NULL.
 */

WHIM_API whim_Status whim_take_crowd(struct lua_State *L, int index, whim_Crowd **crowd,
                                     whim_Error *error);
WHIM_API whim_Status whim_take_map(struct lua_State *L, int index, whim_Map **map,
                                   whim_Error *error);
/* The handle suits every map with the cell size of `map`. */
WHIM_API whim_Status whim_take_template(struct lua_State *L, int index, const whim_Map *map,
                                        whim_Template **shape, whim_Error *error);
/* No recipe needs Lua: a curve that is a function was sampled when the recipe was made. */
WHIM_API whim_Status whim_take_recipe(struct lua_State *L, int index, whim_Recipe **recipe,
                                      whim_Error *error);
/* A table with expressions, conditions or tables inside it is refused, since those need Lua. */
WHIM_API whim_Status whim_take_weighted(struct lua_State *L, int index, whim_Weighted **table,
                                        whim_Error *error);
WHIM_API whim_Status whim_take_rng(struct lua_State *L, int index, whim_Rng **rng,
                                   whim_Error *error);

/* Undoes one take. A crowd stays bound, so unbind it first if Lua will use it after your arrays. */
WHIM_API whim_Status whim_release(struct lua_State *L, const void *handle, whim_Error *error);

/* ---- A crowd's columns. None of these may overlap with any other call on the crowd. ---- */

typedef enum whim_Type {
  WHIM_FLOAT = 1,
  WHIM_DOUBLE = 2,
  WHIM_INT8 = 3,
  WHIM_UINT8 = 4,
  WHIM_INT16 = 5,
  WHIM_UINT16 = 6,
  WHIM_INT32 = 7,
  WHIM_UINT32 = 8,
  WHIM_INT64 = 9,
  WHIM_UINT64 = 10,
  WHIM_BOOL = 11, /* one byte, and 0 is false. As a number, 0 would be true, as it is in Lua */
  WHIM_ROW =
      12 /* an int32_t that names a unit, for `target == agent.leader`; nil if it is no row */
} whim_Type;

typedef struct whim_Column {
  const char *name; /* such as "health", "weapon.range" or "#bag"; good until Lua next runs */
  bool is_list;     /* of targets */
  bool is_optional; /* such as the z of a distance */
  bool is_bound;
} whim_Column;

/* Describes the `index`th of the columns and lists that the packages read from units, as `agent`
 * or as `target`. Returns false after the last. A reload or an added priority may change them, by
 * the time that the next whim_begin returns. */
WHIM_API bool whim_describe_column(const whim_Crowd *crowd, int32_t index, whim_Column *column);

/*
 * Has row i read a column from `(const char *)first + i * stride`, with any alignment. A stride of
 * 0 gives every row one value, and a `first` of NULL gives every row nil.
 *
 * whim keeps the pointer, and never writes through it. It must be good for all of the crowd's rows
 * in every think, and in Lua's `explain` and `get`. Bind again if the array moves. Scripts can
 * resize a crowd too, so an array as long as its capacity is the safest.
 *
 * A binding outlasts reloads and restores, even while no package reads its column.
 */
WHIM_API whim_Status whim_bind(whim_Crowd *crowd, const char *name, const void *first,
                               size_t stride, whim_Type type, whim_Error *error);

/* The same for an enum that packages see as strings: value v is words[v], and any other is nil.
 * The words are copied. whim_begin gives an error if a package compares it with another word. */
WHIM_API whim_Status whim_bind_words(struct lua_State *L, whim_Crowd *crowd, const char *name,
                                     const void *first, size_t stride, whim_Type type,
                                     const char *const *words, int32_t word_count,
                                     whim_Error *error);

/* Binds a list of targets that each unit holds as an array of `room` rows, with a count of those
 * in use. Both strides are in bytes, and the pointers are kept as whim_bind's is. */
WHIM_API whim_Status whim_bind_targets(whim_Crowd *crowd, const char *name, const int32_t *rows,
                                       size_t stride, int32_t room, const int32_t *counts,
                                       size_t count_stride, whim_Error *error);

/* Binds lists that lie in one array of `size` rows: unit i has counts[i] of them, from starts[i]
 * on. `stride` is in bytes, for both of those. Lists may overlap, so a squad can share one. */
WHIM_API whim_Status whim_bind_target_pool(whim_Crowd *crowd, const char *name, const int32_t *pool,
                                           int32_t size, const int32_t *starts,
                                           const int32_t *counts, size_t stride, whim_Error *error);

/* Forgets every pointer that the crowd was given. */
WHIM_API void whim_unbind(whim_Crowd *crowd);

/* ---- A crowd's rows. None of these may overlap with any other call on the crowd. ---- */

WHIM_API int32_t whim_row_count(const whim_Crowd *crowd);

/* Drops rows from the end, or adds fresh units there. */
WHIM_API whim_Status whim_resize(whim_Crowd *crowd, int32_t count, whim_Error *error);

/* Gives a row to a fresh unit. Whoever aimed at the old one has lost its target. */
WHIM_API whim_Status whim_reset(whim_Crowd *crowd, int32_t row, whim_Error *error);

/* The units of two rows change places, with all that they remember. Move your own data alike, and
 * before the next think, correct each of your lists of targets and WHIM_ROW columns: whim cannot
 * tell that a row there means the unit that has moved. */
WHIM_API whim_Status whim_swap(whim_Crowd *crowd, int32_t a, int32_t b, whim_Error *error);

/* ---- Orders. None of these may overlap with any other call on the crowd. ----
 *
 * `row` may be WHIM_ALL_ROWS, but for whim_force and whim_fail. A `duration` is at least 0, in the
 * units of whim_begin's time, and counts from the next whim_begin.
 */

/* Every row, and those that join later. It is not -1, which is what a choice has for no target. */
#define WHIM_ALL_ROWS INT32_MIN
#define WHIM_NO_SOURCE INT32_MIN
#define WHIM_FOREVER 1e308

/* Grants one of the crowd's packages. The row holds it while any `source`, a number of the game's
 * own, still grants it. A second grant from one source replaces the first. */
WHIM_API whim_Status whim_grant(struct lua_State *L, whim_Crowd *crowd, int32_t row,
                                const char *package, int32_t source, double duration,
                                whim_Error *error);

/* Takes back one source's grant, or with WHIM_NO_SOURCE, all of them. */
WHIM_API whim_Status whim_revoke(struct lua_State *L, whim_Crowd *crowd, int32_t row,
                                 const char *package, int32_t source, whim_Error *error);

/* Short for whim_grant or whim_revoke, with no source and for ever. But for an unknown package it
 * gives WHIM_ERROR_LUA, where they give WHIM_ERROR_NAME. */
WHIM_API whim_Status whim_enable(struct lua_State *L, whim_Crowd *crowd, int32_t row,
                                 const char *package, bool on, whim_Error *error);

/* Multiplies the scores of the decisions that have a tag and a name, of which NULL is any. Below 1
 * it is a cut, and 0 forbids. It is a priority with no name, so repeats do not pile up. */
WHIM_API whim_Status whim_boost(struct lua_State *L, whim_Crowd *crowd, int32_t row,
                                const char *tag, const char *decision, double multiplier,
                                double duration, whim_Error *error);

/* Takes back the boosts and cuts on just that tag and name. */
WHIM_API whim_Status whim_unboost(struct lua_State *L, whim_Crowd *crowd, int32_t row,
                                  const char *tag, const char *decision, whim_Error *error);

/* Makes a decision that the row holds current until it ends, whatever its score, from the time of
 * whim_begin. `target` is a row, or -1. If that unit leaves, the row thinks for itself again. */
WHIM_API whim_Status whim_force(struct lua_State *L, whim_Crowd *crowd, int32_t row,
                                int32_t decision, int32_t target, whim_Error *error);

/* As whim_finish, but the decision has failed, which starts its `retry`. */
WHIM_API whim_Status whim_fail(struct lua_State *L, whim_Crowd *crowd, int32_t row,
                               whim_Error *error);

/* ---- Rollback. None of these may overlap with any other call on the crowd. ---- */

/* The bytes that a snapshot would take now. It changes with the rows and their orders, and once
 * a call has applied a reload. */
WHIM_API size_t whim_snapshot_size(const whim_Crowd *crowd);

/* Copies all that the rows remember to `size` bytes of any alignment, which must be enough. A
 * snapshot is for this crowd, in this process, until its packages change: saves are for keeping. */
WHIM_API whim_Status whim_snapshot(struct lua_State *L, whim_Crowd *crowd, void *memory,
                                   size_t size, whim_Error *error);

/* Goes back to a snapshot, which stays good. First put your own arrays back, and whim_resize to as
 * many rows as there were. One that does not fit is refused, and the crowd is as it was. */
WHIM_API whim_Status whim_rewind(struct lua_State *L, whim_Crowd *crowd, const void *memory,
                                 size_t size, whim_Error *error);

/* Of all that the rows remember. Peers that are in step have the same, on any machines. */
WHIM_API uint32_t whim_checksum(const whim_Crowd *crowd);

/* ---- Thinking ---- */

/* Starts a frame: sets the time, reads `world` and `params`, and applies reloads and priorities. It
 * counts as every row's think, so call crowd:explain before it to foresee this frame. */
WHIM_API whim_Status whim_begin(struct lua_State *L, whim_Crowd *crowd, double now,
                                whim_Error *error);

/* One thread's scratch memory, for any crowd. It grows by malloc to fit, typically to 1 MB, and
 * then stays. NULL if there is no memory. */
WHIM_API whim_Worker *whim_new_worker(void);
WHIM_API void whim_free_worker(whim_Worker *worker);

/*
 * Chooses for `count` rows from `first` on, after whim_begin. Threads may do this at once, each
 * with its own worker and its own rows; meanwhile nothing may write to bound arrays or sampled
 * maps. The results do not depend on how the rows are split. 256 rows or more is fastest.
 *
 * After WHIM_ERROR_MEMORY, some of the rows are as they were.
 */
WHIM_API whim_Status whim_think(whim_Crowd *crowd, whim_Worker *worker, int32_t first,
                                int32_t count, whim_Error *error);

/* The same for a list of rows, in any order, each once. In ascending order it is fastest. */
WHIM_API whim_Status whim_think_rows(whim_Crowd *crowd, whim_Worker *worker, const int32_t *rows,
                                     int32_t count, whim_Error *error);

/* Ends a frame's thinking, on Lua's thread, once every whim_think has returned. A row that needs
 * Lua (for a claim, t[k], a whim.index or one of the game's functions), or did in its last think,
 * keeps its old choice until this thinks for it, in the order of rows. It reports their faults as
 * whim_think does. A game whose packages never need Lua can leave it out. */
WHIM_API whim_Status whim_end(struct lua_State *L, whim_Crowd *crowd, whim_Error *error);

typedef struct whim_Choice {
  int32_t decision; /* -1 for none. A decision keeps its number for the life of the crowd */
  int32_t target;   /* a row; or -1, if there is none or it is no row */
  int32_t item;     /* its place, if `targets` has just one list in `world` or `params`; or -1 */
  bool changed, faulted; /* since whim_begin */
  double score;
} whim_Choice;

/* What a row last chose; no decision, for a row that the crowd lacks. This and whim_finish may
 * overlap with any thinks of other rows. */
WHIM_API whim_Choice whim_choice_of(const whim_Crowd *crowd, int32_t row);

/* Says that a row's current decision has succeeded, at the time of whim_begin. */
WHIM_API whim_Status whim_finish(whim_Crowd *crowd, int32_t row, whim_Error *error);

/* The number of a decision. `package` may be NULL, for the first that has such a decision. */
WHIM_API whim_Status whim_find_decision(struct lua_State *L, whim_Crowd *crowd, const char *package,
                                        const char *name, int32_t *decision, whim_Error *error);

/* The name of a decision, or NULL if there is none of that number. They count up from 0 with no
 * gaps. The text is good until its package is reloaded. */
WHIM_API const char *whim_decision_name(struct lua_State *L, whim_Crowd *crowd, int32_t decision);

/* ---- Maps and recipes ----
 *
 * Positions are world units; on an "xz" map, y is z. A function that takes its map or recipe as
 * const only reads, and may overlap with thinks and other reads. Nothing may meanwhile write to
 * what it reads: the map, a recipe's maps, their walls, or the costs of a distance field.
 */

typedef struct whim_Grid {
  float *cells;  /* cells[row * stride + column]. You may write any value but -0 */
  size_t stride; /* in floats */
  int32_t width, height;
  double cell, x, y; /* the side of a cell, and the low corner */
} whim_Grid;

WHIM_API whim_Grid whim_grid_of(whim_Map *map);

/* The cell that holds a point, or the map's `outside`. */
WHIM_API float whim_sample(const whim_Map *map, double x, double y);

WHIM_API void whim_clear(whim_Map *map);

/* As map:stamp. A position or a strength that is not finite is refused. */
WHIM_API whim_Status whim_add_stamp(whim_Map *map, const whim_Template *shape, double x, double y,
                                    double strength, whim_Error *error);

typedef struct whim_Place {
  double x, y; /* the centre of a cell */
  float value;
  bool found; /* false where Lua would give nil, or refuse a number; the rest is then 0 */
} whim_Place;

/* As recipe:best: the greatest cell that is no wall, within a radius that may be INFINITY. For one
 * map, take whim.recipe("a", { a = map }); for its least cell, "-a". */
WHIM_API whim_Place whim_best(const whim_Recipe *recipe, double x, double y, double radius);

/* As map:step: the greatest neighbour that can be walked to, or the least, if it beats staying. */
WHIM_API whim_Place whim_step(const whim_Map *map, double x, double y, bool down);

/* As walls:sees: whether no nonzero cell lies between two points. False if one is off the map. */
WHIM_API bool whim_sees(const whim_Map *walls, double x, double y, double to_x, double to_y);

/* ---- Chance. These give what Lua's would. Each changes its objects: one thread at a time. ---- */

/* From 0 up to, but not including, 1. */
WHIM_API double whim_random(whim_Rng *rng);

/* From `low` to `high`, both included, whichever is the greater. */
WHIM_API int32_t whim_random_between(whim_Rng *rng, int32_t low, int32_t high);

WHIM_API double whim_random_normal(whim_Rng *rng, double mean, double sd);

/* An entry's place in the table's list (among its sorted names, if it has those), or -1 if no
 * weight is above 0. */
WHIM_API int32_t whim_pick(whim_Weighted *table, whim_Rng *rng);

/* `weight` is finite and at least 0. */
WHIM_API whim_Status whim_set_weight(whim_Weighted *table, int32_t entry, double weight,
                                     whim_Error *error);

#ifdef __cplusplus
}
#endif

#endif
