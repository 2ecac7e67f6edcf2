/*
 * The loops of expressions: making a list, folding one, and searches by distance. Only evaluate.c
 * includes this, since loops and other nodes evaluate one another.
 *
 * A search visits things nearest first, whether a space finds them or a plain list is measured. So
 * both run the same tests in the same order, and give the same list or the same fault.
 */
#ifndef WHIM_LOOPS_H
#define WHIM_LOOPS_H

#include "evaluate.h"

/* What the loops of one think share. */
typedef struct whim_loops {
  whim_value item;       /* `it` */
  int32_t visit, visits; /* the number of that item's visit, and how many there have been */
  int32_t steps;         /* that are left to the loop in hand */
  whim_buffer faulty;    /* whim_visits */
} whim_loops;

enum { STEPS_OF_A_QUERY = 16, FIRST_WITHIN = 16, FIRST_FOR_CURRENT = 2 };

/* No walk to WHIM_MAX_ALONE_PLACE takes more, if an item is its own key. */
enum { STEPS_TO_CURRENT = 160 };

/* These two are out of line, so that a compiler need not take sound values apart for them. */
static WHIM_NOINLINE whim_value blame_fault(whim_value fault, int32_t node) {
  if (!fault.as.fault.culprit) fault.as.fault.culprit = node;
  return fault;
}

static WHIM_NOINLINE whim_value refuse(whim_value value, whim_problem problem, int32_t node) {
  return value.type == WHIM_FAULT ? value : whim_fault(problem, node);
}

/* A fault that the host made is blamed on the node that asked. */
WHIM_INLINE whim_value blame(whim_value value, int32_t node) {
  return WHIM_UNLIKELY(value.type == WHIM_FAULT) ? blame_fault(value, node) : value;
}

WHIM_INLINE whim_value evaluate_number(whim_evaluator *e, int32_t node, int32_t target) {
  whim_value value = whim_evaluate(e, node, target);
  return WHIM_LIKELY(value.type == WHIM_NUMBER) ? value : refuse(value, WHIM_NEEDS_NUMBER, node);
}

WHIM_INLINE whim_loops *loops_of(whim_evaluator *e) {
  if (WHIM_LIKELY(e->loops)) return e->loops;
  e->loops = (whim_loops *)memset(whim_take(e->host, sizeof *e->loops), 0, sizeof *e->loops);
  e->loops->item.type = WHIM_NIL;
  return e->loops;
}

/* Gives a loop its share of the think's steps, and returns what the one around it has left. */
WHIM_INLINE int32_t allow_steps(whim_evaluator *e, const whim_node *node) {
  int32_t outer = loops_of(e)->steps, share = e->agent.loadout->loop_steps;
  if (node->list && whim_target_count(e, node->list) > 1) share /= whim_target_count(e, node->list);
  e->loops->steps = share < WHIM_MAX_STEPS ? share : WHIM_MAX_STEPS;
  return outer;
}

/* Returns whether the loop in hand is now past its limit. */
WHIM_INLINE bool overspends(whim_evaluator *e, int32_t steps) {
  return e->loops->steps < 0 || (e->loops->steps -= steps) < 0;
}

/* Has a fault that came from an item say which. */
static WHIM_NOINLINE whim_value note_visit(whim_evaluator *e, whim_value fault, whim_visit visit) {
  if (fault.as.fault.visit || !e->nodes[fault.as.fault.culprit].steps) return fault;
  whim_append(e->host, &e->loops->faulty, &visit, sizeof visit);
  fault.as.fault.visit = (e->loops->faulty.size / sizeof visit) & 0xFFFFFF;
  return fault;
}

WHIM_INLINE whim_value evaluate_for(whim_evaluator *e, int32_t body, int32_t target,
                                    whim_visit visit, whim_problem needs) {
  whim_value outer = e->loops->item;
  int32_t outer_visit = e->loops->visit;
  e->loops->item = visit.item;
  e->loops->visit = ++e->loops->visits;
  whim_value value = whim_evaluate(e, body, target);
  e->loops->item = outer;
  e->loops->visit = outer_visit;
  bool is_unfit =
      value.type != WHIM_NUMBER || (needs == WHIM_NEEDS_COORDINATE && !isfinite(value.as.number));
  if (needs && is_unfit) value = refuse(value, needs, body);
  return WHIM_UNLIKELY(value.type == WHIM_FAULT) ? note_visit(e, value, visit) : value;
}

WHIM_INLINE whim_value evaluate_body(whim_evaluator *e, int32_t body, int32_t target,
                                     whim_visit visit, whim_problem needs) {
  if (WHIM_UNLIKELY(overspends(e, e->nodes[body].steps))) return whim_fault(WHIM_TOO_MANY_STEPS, 0);
  return evaluate_for(e, body, target, visit, needs);
}

/* A node's value as a WHIM_LIST of up to `most` items, or a fault. */
WHIM_INLINE whim_value list_of(whim_evaluator *e, int32_t node, whim_value of, int32_t most) {
  whim_host *host = e->host;
  if (WHIM_LIKELY(of.type >= WHIM_TABLE || of.type == WHIM_LIST)) {
    if (of.type != WHIM_LIST && most < WHIM_MAX_TARGETS) host->most_items = most;
    whim_value list = host->calls->items(host, of);
    host->most_items = WHIM_MAX_TARGETS;
    bool is_too_long = list.type == WHIM_LIST && list.as.list->count > most;
    return blame(WHIM_UNLIKELY(is_too_long) ? whim_fault(WHIM_TOO_MANY_STEPS, 0) : list, node);
  }
  /* False is empty too, so that "agent.armed and agent.enemies" works. */
  if (of.type == WHIM_NIL || of.type == WHIM_FALSE) return whim_new_list(host, 0);
  return refuse(of, WHIM_NEEDS_LIST, node);
}

/* The items of a loop. Unlike targets, those of a list in braces stay the values that they were. */
static whim_value read_loop_list(whim_evaluator *e, int32_t node, whim_value of) {
  if (of.type != WHIM_LIST) of = list_of(e, node, of, e->loops->steps > 0 ? e->loops->steps : 0);
  bool is_too_long = of.type == WHIM_LIST && overspends(e, of.as.list->count);
  return is_too_long ? whim_fault(WHIM_TOO_MANY_STEPS, node) : of;
}

/* The function gives false for a table that has more values than it is allowed. */
static whim_value list_values(whim_evaluator *e, const whim_node *node, int32_t target) {
  whim_value of = whim_evaluate(e, node->operands[0], target);
  if (of.type < WHIM_TABLE)
    return whim_is_true(of) ? whim_fault(WHIM_NEEDS_FIELDS, node->operands[0]) : of;
  whim_value arguments[2] = {of, whim_number(e->loops->steps)};
  whim_value list = e->host->calls->apply(e->host, node->data, arguments, 2);
  whim_value count = list.type >= WHIM_TABLE ? e->host->calls->length(e->host, list) : list;
  bool is_too_long = list.type == WHIM_FALSE ||
                     (count.type == WHIM_NUMBER &&
                      overspends(e, (int32_t)fmax(0, fmin(count.as.number, INT32_MAX))));
  return is_too_long ? whim_fault(WHIM_TOO_MANY_STEPS, 0) : list;
}

static whim_value join(whim_evaluator *e, const whim_node *node, int32_t target) {
  whim_value a = whim_evaluate(e, node->operands[0], target);
  whim_value b = a.type == WHIM_FAULT ? a : whim_evaluate(e, node->operands[1], target);
  if (a.type != WHIM_LIST || b.type != WHIM_LIST) return refuse(b, WHIM_NEEDS_LIST, 0);
  const whim_list *first = a.as.list, *second = b.as.list;
  if (overspends(e, first->count + second->count)) return whim_fault(WHIM_TOO_MANY_STEPS, 0);
  whim_value both = whim_new_list(e->host, first->count + second->count);
  if (both.type == WHIM_FAULT) return both;
  memcpy(both.as.list->items, first->items, (size_t)first->count * sizeof both);
  memcpy(both.as.list->items + first->count, second->items, (size_t)second->count * sizeof both);
  return both;
}

static whim_value fold(whim_evaluator *e, const whim_node *node, int32_t target) {
  int32_t source = node->operands[0];
  whim_value list = read_loop_list(e, source, whim_evaluate(e, source, target));
  if (list.type == WHIM_FAULT) return list;
  bool tests = node->op == WHIM_OP_COUNT || node->op == WHIM_OP_ANY;
  double total = 0;
  for (int32_t i = 0; i < list.as.list->count; i++) {
    whim_visit visit = {list.as.list->items[i], source, i + 1};
    whim_value value = evaluate_body(e, node->operands[1], target, visit,
                                     tests ? WHIM_NO_PROBLEM : WHIM_NEEDS_NUMBER);
    if (value.type == WHIM_FAULT) return value;
    double number = tests ? whim_is_true(value) : value.as.number;
    if (node->op == WHIM_OP_ANY && number != 0) return whim_boolean(true);
    if (node->op == WHIM_OP_LEAST || node->op == WHIM_OP_MOST) {
      int op = node->op == WHIM_OP_LEAST ? WHIM_OP_MIN : WHIM_OP_MAX;
      total = i == 0 ? number : whim_calculate(op, total, number, 0);
    } else {
      total += number;
    }
  }
  if (node->op == WHIM_OP_ANY) return whim_boolean(false);
  bool has_total = list.as.list->count > 0 || node->op == WHIM_OP_COUNT || node->op == WHIM_OP_SUM;
  return has_total ? whim_number(total) : whim_plain(WHIM_NIL);
}

static whim_value fold_once(whim_evaluator *e, const whim_node *node, int32_t target) {
  whim_totals *totals = e->host->totals;
  if (!totals || node->is_personal || node->steps) return fold(e, node, target);
  size_t count = sizeof totals->by_node / sizeof *totals->by_node;
  struct whim_total *total = &totals->by_node[(uintptr_t)node / sizeof *node % count];
  int32_t steps = e->agent.loadout->loop_steps;
  if (total->node == node && total->steps == steps) return total->value;
  whim_value value = fold(e, node, target);
  if (value.type != WHIM_FAULT && e->loops->steps >= 0)
    *total = (struct whim_total){node, value, steps};
  return value;
}

/* Reads the coordinates of a place that a plane needs. The others are NaN. Returns nil or a fault.
 */
static whim_value read_place(whim_evaluator *e, int32_t place, int32_t target, int plane,
                             whim_point *point) {
  double found[3] = {NAN, NAN, NAN};
  for (int axis = 0; axis < 3; axis++) {
    if (axis == (plane == WHIM_PLANE_XZ ? 1 : plane == WHIM_PLANE_XY ? 2 : WHIM_NONE)) continue;
    int32_t node = e->nodes[place].operands[1 + axis];
    whim_value value = whim_evaluate(e, node, target);
    if (axis == 2 && plane == WHIM_PLANE_ANY && value.type != WHIM_NUMBER) break;
    if (value.type != WHIM_NUMBER || !isfinite(value.as.number)) {
      return refuse(value, WHIM_NEEDS_COORDINATE, node);
    }
    found[axis] = value.as.number;
  }
  *point = (whim_point){found[0], found[1], found[2]};
  return whim_plain(WHIM_NIL);
}

/* A search in progress. Of `neighbours`, the first `sorted` are in order, and `next` have been
 * visited.
 */
typedef struct near_walk {
  const whim_node *query;
  whim_value source, from;
  const whim_list *list; /* NULL if the source has a space */
  whim_point centre;
  double radius;
  whim_neighbour *neighbours;
  whim_value *things; /* those of `neighbours` in a space, read at once since a test may renumber
                         its slots */
  int32_t listed;     /* how many of a list are in the radius */
  int32_t wanted, sorted, next;
  bool has_all;
} near_walk;

WHIM_INLINE const whim_node *operand_of(const whim_evaluator *e, const whim_node *node, int i) {
  return &e->nodes[node->operands[i]];
}

/* An item's coordinate that the host's quick look did not give. A z may be missing. */
static WHIM_NOINLINE whim_value read_coordinate(whim_evaluator *e, const near_walk *w,
                                                int32_t target, int32_t slot, int axis) {
  whim_visit visit = {w->list->items[slot], w->query->operands[0], slot + 1};
  int32_t node = operand_of(e, w->query, 3)->operands[1 + axis];
  if (axis == 2 && evaluate_for(e, node, target, visit, WHIM_NO_PROBLEM).type != WHIM_NUMBER) {
    return whim_number(NAN);
  }
  return evaluate_for(e, node, target, visit, WHIM_NEEDS_COORDINATE);
}

static whim_value measure_list(whim_evaluator *e, near_walk *w, int32_t target) {
  const whim_node *body = operand_of(e, w->query, 3);
  int32_t count = w->list->count;
  w->neighbours = (whim_neighbour *)whim_take(e->host, (size_t)count * sizeof *w->neighbours);
  int axes = isnan(w->centre.z) ? 2 : 3;
  for (int32_t first = 0; first < count; first += WHIM_TARGET_LANES) {
    int lanes = count - first < WHIM_TARGET_LANES ? count - first : WHIM_TARGET_LANES;
    double at[3][WHIM_TARGET_LANES];
    for (int axis = 0; axis < axes; axis++) {
      e->host->calls->numbers(e->host, w->list->items + first, (1U << lanes) - 1,
                              operand_of(e, body, 1 + axis)->data, at[axis]);
    }
    for (int i = 0; i < lanes; i++) {
      for (int axis = 0; axis < axes; axis++) {
        if (WHIM_LIKELY(isfinite(at[axis][i]))) continue;
        whim_value value = read_coordinate(e, w, target, first + i, axis);
        if (value.type == WHIM_FAULT) return value;
        at[axis][i] = value.as.number;
      }
      whim_point point = {at[0][i], at[1][i], axes == 3 ? at[2][i] : NAN};
      whim_neighbour neighbour = {whim_squared_distance(w->centre, point), first + i};
      w->neighbours[w->listed] = neighbour;
      w->listed += sqrt(neighbour.squared) <= w->radius;
    }
  }
  return whim_plain(WHIM_NIL);
}

/* For an index whose things have no x and y. The function gives a list of the coordinates. */
static WHIM_NOINLINE whim_value locate_centre(whim_evaluator *e, near_walk *w) {
  whim_host *host = e->host;
  whim_value arguments[2] = {w->source, w->from};
  whim_value place = host->calls->apply(host, w->query->data, arguments, 2);
  double found[3] = {NAN, NAN, NAN};
  for (int axis = 0; axis < 3 && place.type >= WHIM_TABLE; axis++) {
    whim_value value = host->calls->index(host, place, whim_number(axis + 1));
    if (value.type == WHIM_NUMBER) found[axis] = value.as.number;
  }
  w->centre = (whim_point){found[0], found[1], found[2]};
  return place;
}

/* The n or the radius of a query. One that is left out is no limit. */
static whim_value read_limit(whim_evaluator *e, const whim_node *query, int which, int32_t target) {
  int32_t node = operand_of(e, query, 2)->operands[which];
  whim_value value = node ? evaluate_number(e, node, target) : whim_number(HUGE_VAL);
  bool is_nan = value.type == WHIM_NUMBER && isnan(value.as.number);
  return is_nan ? whim_fault(WHIM_NEEDS_NUMBER, node) : value;
}

/* `wanted` is a guess at how many will be visited. Returns a fault, or anything else. */
static whim_value start_walk(whim_evaluator *e, const whim_node *query, int32_t target,
                             double wanted, near_walk *w) {
  whim_host *host = e->host;
  memset(w, 0, sizeof *w);
  w->query = query;
  w->wanted = wanted < WHIM_MAX_TARGETS ? (int32_t)wanted : FIRST_WITHIN;
  w->source = whim_evaluate(e, query->operands[0], target);
  const whim_space *space =
      w->source.type >= WHIM_TABLE ? host->calls->space(host, w->source) : NULL;
  int plane = space ? (int)space->plane : WHIM_PLANE_ANY;
  bool locates = space && space->locates;
  if (!space) {
    whim_value list = read_loop_list(e, query->operands[0], w->source);
    if (list.type == WHIM_FAULT) return list;
    w->list = list.as.list;
  }
  whim_value radius = read_limit(e, query, 1, target);
  if (radius.type == WHIM_FAULT) return radius;
  w->radius = radius.as.number;
  w->from = whim_evaluate(e, operand_of(e, query, 1)->operands[0], target);
  whim_value outcome = locates && whim_is_true(w->from)
                           ? locate_centre(e, w)
                           : read_place(e, query->operands[1], target, plane, &w->centre);
  return outcome.type == WHIM_FAULT || !w->list ? outcome : measure_list(e, w, target);
}

/* Returns false if that took too many steps. */
static bool look_further(whim_evaluator *e, near_walk *w) {
  whim_host *host = e->host;
  if (overspends(e, 0)) return false;
  if (w->list) {
    w->sorted = whim_keep_nearest(w->neighbours, w->listed, w->wanted);
    w->has_all = w->sorted == w->listed;
  } else {
    if (w->wanted > e->loops->steps) w->wanted = e->loops->steps + 1;
    size_t room = (size_t)w->wanted + WHIM_SPACE_SLACK;
    w->neighbours = (whim_neighbour *)whim_take(host, room * sizeof *w->neighbours);
    const whim_space *space = host->calls->space(host, w->source);
    int32_t known = w->sorted;
    w->sorted =
        space ? whim_space_nearest(space, w->centre, w->wanted, w->radius, w->neighbours) : 0;
    if (w->sorted > e->loops->steps) return !overspends(e, w->sorted); /* before any is read */
    whim_value *things = (whim_value *)whim_take(host, (size_t)w->sorted * sizeof *things);
    for (int32_t i = 0; i < w->sorted; i++) {
      things[i] =
          i < known ? w->things[i] : host->calls->item(host, w->source, w->neighbours[i].slot);
    }
    w->things = things;
    w->has_all = w->sorted < w->wanted;
  }
  w->wanted *= 4;
  return !overspends(e, w->sorted + (w->list ? 0 : STEPS_OF_A_QUERY));
}

/* The next nearest but for `from`. Its item is unset after the last, or a fault. */
WHIM_INLINE whim_visit walk_on(whim_evaluator *e, near_walk *w) {
  whim_host *host = e->host;
  whim_visit visit = {whim_plain(WHIM_UNSET), w->query->operands[0], 0};
  while (w->next < w->sorted || !w->has_all) {
    if (w->next >= w->sorted) {
      if (look_further(e, w)) continue;
      visit.item = whim_fault(WHIM_TOO_MANY_STEPS, 0);
      break;
    }
    int32_t slot = w->neighbours[w->next].slot;
    whim_value item = w->list ? w->list->items[slot] : w->things[w->next];
    w->next++;
    if (whim_is_same(host, item, w->from)) continue;
    visit.item = item;
    visit.position = slot + 1;
    break;
  }
  return visit;
}

WHIM_INLINE whim_value test_item(whim_evaluator *e, const near_walk *w, int32_t target,
                                 whim_visit visit) {
  if (visit.item.type == WHIM_FAULT) return visit.item;
  return evaluate_body(e, operand_of(e, w->query, 3)->operands[0], target, visit, WHIM_NO_PROBLEM);
}

/* A copy of a list with room for more, or a fault. */
static whim_value widen(whim_host *host, whim_value list, double room) {
  whim_value wider = whim_new_list(host, room);
  if (wider.type == WHIM_FAULT) return wider;
  wider.as.list->count = list.as.list->count;
  memcpy(wider.as.list->items, list.as.list->items, (size_t)list.as.list->count * sizeof list);
  return wider;
}

static whim_value find_nearest(whim_evaluator *e, const whim_node *query, int32_t target) {
  whim_value limit = read_limit(e, query, 0, target);
  if (limit.type == WHIM_FAULT) return limit;
  double n = limit.as.number > 0 ? floor(limit.as.number) : 0;
  bool has_test = e->nodes[operand_of(e, query, 3)->operands[0]].steps > 0;
  near_walk w;
  whim_value outcome = start_walk(e, query, target, has_test ? 2 * n + 2 : n + 1, &w);
  if (outcome.type == WHIM_FAULT) return outcome;
  int32_t room = n < FIRST_WITHIN ? (int32_t)n : FIRST_WITHIN;
  whim_value found = whim_new_list(e->host, room);
  for (found.as.list->count = 0; found.as.list->count < n;) {
    whim_visit visit = walk_on(e, &w);
    if (visit.item.type == WHIM_UNSET) break;
    whim_value passes = test_item(e, &w, target, visit);
    if (passes.type == WHIM_FAULT) return passes;
    if (!whim_is_true(passes)) continue;
    if (found.as.list->count == room) {
      room = room < FIRST_WITHIN ? FIRST_WITHIN : 2 * room;
      found = widen(e->host, found, room);
      if (found.type == WHIM_FAULT) return found;
    }
    found.as.list->items[found.as.list->count++] = visit.item;
  }
  return found;
}

/* Whether an item's key is the current target's or, if `as_copy`, a fresh copy of that. */
static bool is_wanted(whim_evaluator *e, const whim_node *node, whim_visit visit, whim_value wanted,
                      bool as_copy) {
  whim_host *host = e->host;
  whim_value key = evaluate_body(e, node->operands[1], 0, visit, WHIM_NO_PROBLEM);
  if (as_copy) return key.type >= WHIM_TABLE && host->calls->is_copy(host, key, wanted);
  return whim_is_same(host, key, wanted);
}

/* The nearest, and after them the current target, if only the count has left it out. */
static whim_value keep_current(whim_evaluator *e, const whim_node *node, int32_t target) {
  whim_value nearest = whim_evaluate(e, node->operands[0], target);
  bool is_current = e->decision != WHIM_NONE && e->decision == e->agent.current;
  if (nearest.type != WHIM_LIST || !is_current || node->list) return nearest;
  const whim_node *query = operand_of(e, node, 0);
  const whim_list *list = nearest.as.list;
  whim_value wanted = e->host->calls->root(e->host, WHIM_OP_GIVEN, 0);
  whim_value limit = read_limit(e, query, 0, target);
  if (limit.type != WHIM_NUMBER || list->count + 1 <= limit.as.number) return nearest;
  int passes = wanted.type >= WHIM_TABLE ? 2 : 1;
  for (int pass = 0; pass < passes; pass++) {
    for (int32_t i = 0; i < list->count; i++) {
      if (is_wanted(e, node, (whim_visit){list->items[i], 0, 0}, wanted, pass)) return nearest;
    }
  }
  near_walk w;
  whim_value outcome = start_walk(e, query, target, 4.0 * list->count + FIRST_WITHIN, &w);
  for (int pass = 0; pass < passes && outcome.type != WHIM_FAULT; pass++) {
    for (w.next = 0; w.next < WHIM_MAX_KEPT_PLACE;) {
      whim_visit visit = walk_on(e, &w);
      if (visit.item.type == WHIM_UNSET) break;
      if (visit.item.type != WHIM_FAULT && !is_wanted(e, node, visit, wanted, pass)) continue;
      outcome = test_item(e, &w, target, visit);
      if (!whim_is_true(outcome)) return outcome.type == WHIM_FAULT ? outcome : nearest;
      outcome = widen(e->host, nearest, list->count + 1);
      if (outcome.type == WHIM_LIST) outcome.as.list->items[outcome.as.list->count++] = visit.item;
      return outcome;
    }
  }
  return outcome.type == WHIM_FAULT ? outcome : nearest;
}

/* What walk_to_current would give, if the target is still in that slot of the source's space. The
 * search then stops short at it, and nearer things are seldom read. */
WHIM_INLINE whim_visit recall_current(whim_evaluator *e, const near_walk *w, whim_value wanted,
                                      double n, int32_t slot) {
  whim_host *host = e->host;
  whim_neighbour nearer[WHIM_MAX_ALONE_PLACE + WHIM_SPACE_SLACK];
  whim_visit visit = {whim_plain(WHIM_UNSET), w->query->operands[0], slot + 1};
  const whim_space *space = host->calls->space(host, w->source);
  if (!space) return visit;
  int32_t count =
      whim_space_before(space, w->centre, slot, WHIM_MAX_ALONE_PLACE, w->radius, nearer);
  if (count < 0) return visit;
  whim_value item = host->calls->item(host, w->source, slot);
  if (!whim_is_same(host, item, wanted) || whim_is_same(host, item, w->from)) return visit;
  for (int32_t i = 0; count + 1 > n && wanted.type >= WHIM_TABLE && i < count; i++) {
    whim_value other = host->calls->item(host, w->source, nearer[i].slot);
    if (other.type >= WHIM_TABLE && host->calls->is_copy(host, other, wanted)) return visit;
  }
  visit.item = item;
  return visit;
}

/* The current target, if it is among the first things that a walk visits. */
static whim_visit walk_to_current(whim_evaluator *e, const whim_node *keep, near_walk *w,
                                  whim_value wanted, double n) {
  whim_visit visit, none = {{WHIM_UNSET, 0, {0}}, 0, 0};
  do {
    visit = walk_on(e, w);
    if (visit.item.type <= WHIM_FAULT || w->next > WHIM_MAX_ALONE_PLACE) return none;
  } while (!is_wanted(e, keep, visit, wanted, false));
  /* If it may be past the count, a nearer copy may take its place. */
  int32_t place = w->next;
  for (w->next = 0; place > n && wanted.type >= WHIM_TABLE;) {
    whim_visit nearer = walk_on(e, w);
    if (w->next == place) break;
    if (is_wanted(e, keep, nearer, wanted, true)) return none;
  }
  return visit;
}

/* That target, if it passes the test. keep_current is then sure to give it, unless something else
 * is faulty. Otherwise unset, as it may also be when a `hint` is given and steps are short. */
static whim_value find_current(whim_evaluator *e, const whim_node *keep, int32_t *hint) {
  const whim_node *query = operand_of(e, keep, 0);
  whim_value wanted = e->host->calls->root(e->host, WHIM_OP_GIVEN, 0),
             none = whim_plain(WHIM_UNSET);
  whim_value n = read_limit(e, query, 0, 0);
  near_walk w;
  whim_visit visit = {none, 0, 0};
  allow_steps(e, keep);
  if (n.type == WHIM_FAULT || start_walk(e, query, 0, FIRST_FOR_CURRENT, &w).type == WHIM_FAULT)
    return none;
  if (hint && operand_of(e, keep, 1)->op == WHIM_OP_ITEM && !overspends(e, STEPS_TO_CURRENT))
    visit = recall_current(e, &w, wanted, n.as.number, *hint);
  if (visit.item.type == WHIM_UNSET) visit = walk_to_current(e, keep, &w, wanted, n.as.number);
  if (visit.item.type == WHIM_UNSET) return none;
  if (hint) *hint = visit.position - 1;
  return whim_is_true(test_item(e, &w, 0, visit)) && e->loops->steps >= 0 ? visit.item : none;
}

#endif
