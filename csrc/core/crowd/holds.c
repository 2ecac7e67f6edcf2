/* A change writes a list anew past the end of the rest, and then finds it a place. */
#include "holds.h"

/* A list's label has its owner, and below that its length or LONG_LIST. */
enum { CLOCK_WORDS = 5, FIRST_OWNER = 2, LENGTH_BITS = 9, LONG_LIST = (1 << LENGTH_BITS) - 1 };

typedef char every_owner_fits[WHIM_MAX_ROWS + FIRST_OWNER < 1 << (32 - LENGTH_BITS) ? 1 : -1];

WHIM_INLINE bool is_nil(whim_cell cell) {
  return whim_tag_of(cell) == WHIM_TAG_NIL;
}

WHIM_INLINE uint32_t *put_double(uint32_t *out, double number) {
  memcpy(out, &number, sizeof number);
  return out + 2;
}

WHIM_INLINE uint32_t *put_hold(uint32_t *out, const whim_hold *hold) {
  bool has_value = !is_nil(hold->value);
  bool has_clock = hold->duration < HUGE_VAL || hold->kind == WHIM_CLOCK || !isnan(hold->since);
  *out++ = (uint32_t)hold->what << WHIM_WHAT_SHIFT | hold->kind | has_value * WHIM_HAS_VALUE |
           has_clock * WHIM_HAS_CLOCK;
  if (has_value) out = put_double(out, hold->value);
  if (has_clock) out = put_double(put_double(out, hold->since), hold->duration);
  return hold->kind == WHIM_PRIORITY ? put_double(out, hold->serial) : out;
}

WHIM_INLINE uint32_t words_of(uint32_t head) {
  return 1 + (head & (WHIM_HAS_VALUE | WHIM_HAS_CLOCK)) / 4 +
         2 * ((head & WHIM_KIND_MASK) == WHIM_PRIORITY);
}

WHIM_INLINE void label_list(uint32_t *list, int32_t unit, int32_t length) {
  list[-1] = (uint32_t)(unit + FIRST_OWNER) << LENGTH_BITS |
             (uint32_t)(length < LONG_LIST ? length : LONG_LIST);
}

WHIM_INLINE int32_t owner_of_list(const uint32_t *list) {
  return (int32_t)(list[-1] >> LENGTH_BITS) - FIRST_OWNER;
}

WHIM_INLINE int32_t words_in(const uint32_t *list) {
  uint32_t length = list[-1] & LONG_LIST;
  if (WHIM_LIKELY(length < LONG_LIST)) return (int32_t)length;
  for (length = 0; list[length];) length += words_of(list[length]);
  return (int32_t)length;
}

WHIM_INLINE int32_t *offset_of_list(whim_crowd *crowd, int32_t unit) {
  return unit == WHIM_COMMON ? &crowd->holds.common : &crowd->units[unit].holds;
}

static bool has_hold(const uint32_t *list, whim_hold_kind kind, int32_t what, whim_hold *found) {
  while (whim_next_hold(&list, found) && found->kind <= kind) {
    if (found->kind == kind && found->what == what) return true;
  }
  return false;
}

bool whim_holds_package(const whim_crowd *crowd, int32_t unit, int32_t package) {
  whim_hold grant;
  return has_hold(whim_holds_of(crowd, unit), WHIM_GRANT, package, &grant);
}

static bool is_timed_package(const whim_crowd *crowd, int32_t modifier) {
  return crowd->modifiers[modifier] && crowd->modifiers[modifier]->longest >= 0;
}

WHIM_INLINE int64_t growth_by(const whim_crowd *crowd, int32_t unit, const whim_hold *given) {
  uint32_t words[WHIM_MOST_HOLD_WORDS];
  int64_t growth = given ? put_hold(words, given) - words : 0;
  if (given && given->kind == WHIM_GRANT && is_timed_package(crowd, given->what)) {
    growth += CLOCK_WORDS;
  }
  bool follows = unit != WHIM_COMMON && !crowd->units[unit].holds;
  return follows ? growth + crowd->holds.common_words + WHIM_LIST_WORDS : growth;
}

int64_t whim_holds_growth(const whim_crowd *crowd, int32_t unit, const whim_hold *given) {
  return growth_by(crowd, unit, given);
}

/* With a third to spare, closing the gaps takes a constant time for each word that is written. */
int64_t whim_room_for_holds(const whim_holds *holds, int64_t growth) {
  int64_t needed = holds->live + growth + holds->longest + 4 * (int64_t)WHIM_MOST_HOLD_WORDS;
  return needed + needed / 3 > holds->room ? needed + needed / 2 : 0;
}

static WHIM_NOINLINE void close_gaps(whim_crowd *crowd) {
  whim_holds *holds = &crowd->holds;
  int32_t used = 1;
  for (const uint32_t *list = holds->words; (list = whim_next_list(holds, list)) != NULL;) {
    int32_t length = words_in(list);
    *offset_of_list(crowd, owner_of_list(list)) = used + 1;
    memmove(holds->words + used, list - 1, (size_t)(length + WHIM_LIST_WORDS) * sizeof *list);
    used += length + WHIM_LIST_WORDS;
    list += length + 1;
  }
  holds->used = used;
}

/* Where to write a list that is at most `growth` longer than any so far. */
static uint32_t *start_list(whim_crowd *crowd, int32_t growth) {
  whim_holds *holds = &crowd->holds;
  if (holds->room - holds->used < holds->longest + growth + WHIM_LIST_WORDS) close_gaps(crowd);
  return holds->words + holds->used + 1;
}

void whim_drop_holds(whim_crowd *crowd, int32_t unit) {
  int32_t *place = offset_of_list(crowd, unit);
  if (!*place) return;
  uint32_t *list = crowd->holds.words + *place;
  int32_t length = words_in(list);
  memset(list - 1, 0, (size_t)(length + 1) * sizeof *list);
  crowd->holds.live -= length + WHIM_LIST_WORDS;
  crowd->holds.has_dropped = true;
  *place = 0;
}

static bool is_common(const whim_holds *holds, const uint32_t *list, int32_t length) {
  return length == holds->common_words &&
         memcmp(list, holds->words + holds->common, (size_t)length * sizeof *list) == 0;
}

/* Gives a unit the list that was written from start_list up to `end`. */
static void finish_list(whim_crowd *crowd, int32_t unit, uint32_t *end) {
  whim_holds *holds = &crowd->holds;
  uint32_t *list = holds->words + holds->used + 1;
  int32_t length = (int32_t)(end - list);
  whim_drop_holds(crowd, unit);
  if (unit != WHIM_COMMON && is_common(holds, list, length)) return;
  label_list(list, unit, length);
  *end = 0;
  *offset_of_list(crowd, unit) = holds->used + 1;
  holds->used += length + WHIM_LIST_WORDS;
  holds->live += length + WHIM_LIST_WORDS;
  if (unit == WHIM_COMMON) holds->common_words = length;
  if (length > holds->longest) holds->longest = length;
}

/* A little early, so that rounding can never make it late. */
static void note_end(whim_holds *holds, double since, double duration) {
  double end = since + duration, due = end - 2 * WHIM_TIME_TOLERANCE - fabs(end) * 1e-15;
  if (end == WHIM_NEVER) due = end;
  if (due < holds->due) holds->due = due;
}

WHIM_INLINE bool is_waiting(const whim_hold *hold) {
  return isnan(hold->since) && (hold->duration < HUGE_VAL || hold->kind == WHIM_CLOCK);
}

static void note_clock(whim_holds *holds, const whim_hold *hold) {
  holds->has_waiting |= is_waiting(hold);
  note_end(holds, hold->since, hold->duration);
}

/* Whether two priorities have one name, or with no name, match the same options. */
static bool are_rivals(const whim_crowd *crowd, const whim_hold *a, const whim_hold *b) {
  const whim_modifier *left = crowd->modifiers[a->what], *right = crowd->modifiers[b->what];
  if (!left || !right || !whim_same_cell(left->label, right->label)) return false;
  return whim_is_named(left) ||
         (whim_same_cell(left->match, right->match) && whim_same_cell(left->target, right->target));
}

/* The end of the priority that a new one repeats or replaces, or NULL; and whether that stays. */
static const uint32_t *find_earlier(const whim_crowd *crowd, const uint32_t *at,
                                    const whim_hold *priority, bool *stays) {
  const uint32_t *found = NULL;
  *stays = false;
  for (whim_hold old; whim_next_hold(&at, &old);) {
    if (old.kind != WHIM_PRIORITY || !are_rivals(crowd, &old, priority)) continue;
    if (whim_is_named(crowd->modifiers[old.what])) return at;
    if ((old.value < 1) != (priority->value < 1)) continue;
    double left = isnan(old.since) ? old.duration : old.since + old.duration - crowd->now;
    if (old.value == priority->value &&
        whim_same_cell(crowd->modifiers[old.what]->when, crowd->modifiers[priority->what]->when)) {
      *stays = left > priority->duration;
      return at;
    }
    if (!found && !(left > priority->duration)) found = at;
  }
  return found;
}

double whim_earlier_serial(const whim_crowd *crowd, int32_t unit, const whim_hold *priority) {
  bool stays;
  const uint32_t *end = find_earlier(crowd, whim_holds_of(crowd, unit), priority, &stays);
  if (!end) return 0;
  end -= 2;
  return whim_take_double(&end);
}

static double give_priority(whim_crowd *crowd, int32_t unit, whim_hold priority) {
  uint32_t *out = start_list(crowd, WHIM_MOST_HOLD_WORDS);
  const uint32_t *at = whim_holds_of(crowd, unit);
  bool stays;
  const uint32_t *earlier = find_earlier(crowd, at, &priority, &stays);
  int32_t length = words_in(at);
  memcpy(out, at, (size_t)length * sizeof *at);
  if (!earlier) {
    finish_list(crowd, unit, put_hold(out + length, &priority));
    return priority.serial;
  }
  for (whim_hold old; whim_next_hold(&at, &old);) {
    if (at == earlier) priority.serial = old.serial;
    out = put_hold(out, at == earlier && !stays ? &priority : &old);
  }
  finish_list(crowd, unit, out);
  return priority.serial;
}

/* Puts it after the others of its kind; or a grant, after the others of its package. */
WHIM_INLINE void insert_hold(whim_crowd *crowd, int32_t unit, const whim_hold *hold) {
  uint32_t *out = start_list(crowd, WHIM_MOST_HOLD_WORDS);
  const uint32_t *list = whim_holds_of(crowd, unit), *at = list;
  uint32_t sibling =
      hold->kind == WHIM_GRANT ? (uint32_t)hold->what << WHIM_WHAT_SHIFT | WHIM_GRANT : 0;
  const uint32_t mask = ~(uint32_t)(WHIM_HAS_VALUE | WHIM_HAS_CLOCK);
  while (*at && (*at & WHIM_KIND_MASK) <= (uint32_t)hold->kind && (*at & mask) != sibling)
    at += words_of(*at);
  memcpy(out, list, (size_t)(at - list) * sizeof *at);
  out += at - list;
  for (whim_hold old; (*at & mask) == sibling && whim_next_hold(&at, &old);) {
    if (!whim_same_cell(old.value, hold->value)) out = put_hold(out, &old);
  }
  out = put_hold(out, hold);
  int32_t rest = words_in(list) - (int32_t)(at - list);
  if (rest > 0) memcpy(out, at, (size_t)rest * sizeof *at);
  finish_list(crowd, unit, out + rest);
}

static void give_clock(whim_crowd *crowd, int32_t unit, int32_t package) {
  const uint32_t *list = whim_holds_of(crowd, unit);
  whim_hold clock = whim_new_hold(WHIM_CLOCK, package), found;
  if (!has_hold(list, WHIM_GRANT, package, &found) || has_hold(list, WHIM_CLOCK, package, &found))
    return;
  insert_hold(crowd, unit, &clock);
  crowd->holds.has_waiting = true;
}

double whim_give(whim_crowd *crowd, int32_t unit, const whim_hold *hold) {
  note_clock(&crowd->holds, hold);
  if (hold->kind == WHIM_PRIORITY) return give_priority(crowd, unit, *hold);
  if (hold->kind != WHIM_CLOCK) insert_hold(crowd, unit, hold);
  if (hold->kind <= WHIM_CLOCK && is_timed_package(crowd, hold->what)) {
    give_clock(crowd, unit, hold->what);
  }
  return 0;
}

bool whim_try_grant(whim_crowd *crowd, int32_t unit, int32_t package) {
  const whim_hold grant = whim_new_hold(WHIM_GRANT, package);
  if (whim_room_for_holds(&crowd->holds, growth_by(crowd, unit, &grant))) return false;
  insert_hold(crowd, unit, &grant);
  if (is_timed_package(crowd, package)) give_clock(crowd, unit, package);
  return true;
}

static bool is_like(const whim_crowd *crowd, const whim_hold *hold, const whim_hold *like) {
  if (hold->kind != like->kind) return false;
  if (like->kind == WHIM_PRIORITY) {
    if (like->serial > 0 && hold->serial != like->serial) return false;
    return (like->serial > 0 && is_nil(like->value)) || are_rivals(crowd, hold, like);
  }
  if (like->kind == WHIM_PENALTY) return true;
  bool is_any = like->kind == WHIM_GRANT && is_nil(like->value);
  return hold->what == like->what && (is_any || whim_same_cell(hold->value, like->value));
}

/* A clock goes with the last grant of its package. The grants have been written, up to `end`. */
static bool is_stray_clock(const whim_hold *hold, const uint32_t *list, const uint32_t *end) {
  if (WHIM_LIKELY(hold->kind != WHIM_CLOCK)) return false;
  for (whim_hold grant; list < end && whim_next_hold(&list, &grant);) {
    if (grant.kind == WHIM_GRANT && grant.what == hold->what) return false;
  }
  return true;
}

bool whim_take_back(whim_crowd *crowd, int32_t unit, const whim_hold *like) {
  uint32_t *list = start_list(crowd, 0), *out = list;
  const uint32_t *at = whim_holds_of(crowd, unit);
  bool any = false;
  for (whim_hold hold; whim_next_hold(&at, &hold);) {
    bool goes = is_like(crowd, &hold, like);
    if (!goes && !is_stray_clock(&hold, list, out)) out = put_hold(out, &hold);
    any |= goes;
  }
  finish_list(crowd, unit, out);
  return any;
}

void whim_set_holds(whim_crowd *crowd, int32_t unit, const whim_hold *holds, int32_t count) {
  uint32_t *out = start_list(crowd, count * WHIM_MOST_HOLD_WORDS);
  for (int32_t i = 0; i < count; i++) {
    out = put_hold(out, &holds[i]);
    crowd->holds.has_waiting |= is_waiting(&holds[i]);
  }
  crowd->holds.due = WHIM_NEVER;
  finish_list(crowd, unit, out);
}

int64_t whim_welcome_growth(const whim_crowd *crowd) {
  double newcomers = fmin(crowd->joined - crowd->holds.welcomed, crowd->count);
  whim_hold hold;
  for (const uint32_t *at = whim_holds_of(crowd, WHIM_COMMON);
       newcomers > 0 && whim_next_hold(&at, &hold) && hold.kind <= WHIM_CLOCK;) {
    if (hold.kind != WHIM_CLOCK || isnan(hold.since)) continue;
    return (int64_t)newcomers * (crowd->holds.common_words + WHIM_LIST_WORDS);
  }
  return 0;
}

void whim_welcome(whim_crowd *crowd) {
  int64_t left = whim_welcome_growth(crowd) / (crowd->holds.common_words + WHIM_LIST_WORDS);
  /* Newcomers are most often last. */
  for (int32_t row = crowd->count - 1; row >= 0 && left > 0; row--) {
    int32_t unit = crowd->unit_of[row];
    if (crowd->units[unit].serial <= crowd->holds.welcomed) continue;
    uint32_t *out = start_list(crowd, 0);
    whim_hold hold;
    for (const uint32_t *at = whim_holds_of(crowd, unit); whim_next_hold(&at, &hold);) {
      if (hold.kind == WHIM_CLOCK) hold.since = NAN;
      out = put_hold(out, &hold);
    }
    finish_list(crowd, unit, out);
    crowd->holds.has_waiting = true;
    left--;
  }
  crowd->holds.welcomed = crowd->joined;
}

/* Once it has nothing left to time, a unit's clock is set to the common one, if that has not. */
static void wind_clock(whim_crowd *crowd, int32_t unit, whim_hold *clock) {
  if (!is_timed_package(crowd, clock->what)) return;
  double longest = crowd->modifiers[clock->what]->longest;
  whim_hold common;
  if (!whim_has_passed(clock->since, longest, crowd->now)) {
    note_end(&crowd->holds, clock->since, longest);
  } else if (unit != WHIM_COMMON &&
             has_hold(whim_holds_of(crowd, WHIM_COMMON), WHIM_CLOCK, clock->what, &common) &&
             whim_has_passed(common.since, longest, crowd->now)) {
    clock->since = common.since;
  }
}

/* It writes in place, since nothing grows. Returns whether a grant has gone. */
static bool expire_list(whim_crowd *crowd, int32_t unit, bool begins) {
  whim_holds *holds = &crowd->holds;
  uint32_t *list = holds->words + *offset_of_list(crowd, unit), *out = list;
  const uint32_t *at = list;
  bool has_lost = false;
  for (whim_hold hold; *at;) {
    if (WHIM_LIKELY(*at % (1 << WHIM_WHAT_SHIFT) == WHIM_GRANT)) {
      *out++ = *at++;
      continue;
    }
    if (!whim_next_hold(&at, &hold)) break;
    if (begins && is_waiting(&hold)) hold.since = crowd->now;
    if (whim_has_run_out(&hold, crowd->now) || is_stray_clock(&hold, list, out)) {
      has_lost |= hold.kind == WHIM_GRANT;
      continue;
    }
    if (hold.kind == WHIM_CLOCK) wind_clock(crowd, unit, &hold);
    note_end(holds, hold.since, hold.duration);
    out = put_hold(out, &hold);
  }
  int32_t length = (int32_t)(out - list);
  holds->live -= (int32_t)(at - out);
  holds->has_dropped |= at > out;
  while (out < at) *out++ = 0;
  label_list(list, unit, length);
  if (unit == WHIM_COMMON) {
    holds->common_words = length;
  } else if (is_common(holds, list, length)) {
    whim_drop_holds(crowd, unit);
  }
  return has_lost;
}

int32_t whim_expire(whim_crowd *crowd, bool begins, int32_t *rows) {
  whim_holds *holds = &crowd->holds;
  if (crowd->now < holds->due && !(begins && holds->has_waiting)) return 0;
  holds->due = HUGE_VAL;
  holds->has_waiting &= !begins;
  int32_t count = 0;
  bool all_have_lost = expire_list(crowd, WHIM_COMMON, begins);
  for (const uint32_t *list = holds->words; (list = whim_next_list(holds, list)) != NULL;) {
    int32_t unit = owner_of_list(list);
    list += words_in(list);
    bool has_lost = unit != WHIM_COMMON && expire_list(crowd, unit, begins);
    if (has_lost && !all_have_lost && whim_has_lost_package(crowd, unit)) {
      rows[count++] = crowd->units[unit].row;
    }
  }
  for (int32_t row = 0; all_have_lost && row < crowd->count; row++) {
    if (whim_has_lost_package(crowd, crowd->unit_of[row])) rows[count++] = row;
  }
  return count;
}

void whim_mark_modifiers(const whim_crowd *crowd) {
  for (int32_t i = 0; i < crowd->modifier_count; i++) {
    if (crowd->modifiers[i]) crowd->modifiers[i]->is_used = false;
  }
  whim_hold hold;
  for (const uint32_t *at = crowd->holds.words; whim_next_of_all(&crowd->holds, &at, &hold);) {
    int32_t number = whim_has_modifier(&hold) ? hold.what : crowd->ids[hold.what].package;
    if (crowd->modifiers[number]) crowd->modifiers[number]->is_used = true;
  }
}

void whim_shift_holds(whim_holds *holds, double from, double to) {
  whim_hold hold;
  for (const uint32_t *at = holds->words; whim_next_of_all(holds, &at, &hold);) {
    if (isnan(hold.since)) continue;
    ptrdiff_t after = hold.kind == WHIM_PRIORITY ? 6 : 4;
    put_double(holds->words + (at - holds->words) - after, hold.since - from + to);
  }
  holds->due = WHIM_NEVER;
}
