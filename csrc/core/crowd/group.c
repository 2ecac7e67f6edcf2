/* Makes the group that a list of holds stands for, as lua/whim/plan/loadout.lua does a brain's. */
#include "holds.h"

#include <float.h>

/* The product of the boosts on the keys that have one hash; 0 while it is unused. */
typedef struct boost_product {
  double product;
  uint32_t hash;
} boost_product;

/* An effect that is more than a multiplier on a whole decision. */
typedef struct detail {
  whim_mark mark;
  int32_t local, part, term, slot;
  uint32_t hash;
} detail;

typedef struct group_builder {
  const whim_crowd *crowd;
  const whim_group *catalogue;
  whim_group *group;
  whim_loadout *loadout;
  whim_entry *entries;
  detail *details;
  int32_t detail_count;
} group_builder;

WHIM_INLINE size_t rounded(size_t bytes) {
  return (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

WHIM_INLINE void *take_bytes(char **memory, size_t count, size_t size) {
  void *taken = *memory;
  *memory += rounded(count * size);
  return taken;
}

/* Bounds on how many decisions and details there are. */
WHIM_INLINE void measure_holds(const whim_crowd *crowd, const uint32_t *at, size_t *decisions,
                               size_t *details) {
  int32_t last = WHIM_NONE;
  *decisions = *details = 0;
  for (whim_hold hold; whim_next_hold(&at, &hold);) {
    const whim_modifier *modifier = whim_has_modifier(&hold) ? crowd->modifiers[hold.what] : NULL;
    *details += hold.kind == WHIM_RETRY;
    if (!modifier || hold.kind == WHIM_CLOCK) continue;
    if (hold.kind == WHIM_GRANT && hold.what == last) continue;
    *details += (size_t)modifier->detail_count;
    *decisions += (size_t)modifier->decision_count;
    last = hold.what;
  }
}

size_t whim_group_bytes(const whim_crowd *crowd, const uint32_t *holds) {
  enum { ARRAYS = 11 };
  size_t decisions, details;
  measure_holds(crowd, holds, &decisions, &details);
  return rounded(sizeof(whim_group) + sizeof(whim_loadout) + ARRAYS * sizeof(double) +
                 (size_t)crowd->catalogue->local_count * sizeof(int32_t) +
                 (decisions + 1) * (sizeof(whim_entry) + sizeof(int32_t) + sizeof(whim_slot)) +
                 details * (sizeof(detail) + sizeof(whim_condition) + sizeof(whim_mark) +
                            sizeof(uint32_t) + 2 * sizeof(boost_product) + sizeof(whim_slot)));
}

static void add_effect(group_builder *b, const whim_effect *effect, double multiplier,
                       whim_cell match) {
  const whim_loadout *loadout = b->loadout;
  int32_t local = whim_local_of(b->group, effect->id);
  if (local == WHIM_NONE) return;
  if (!whim_is_detail(effect)) {
    b->entries[local].priority *= multiplier;
  } else if (effect->part < loadout->part_count &&
             effect->term < loadout->parts[effect->part].plan->term_count) {
    detail made = {{effect->key, multiplier, multiplier, match},
                   local,
                   effect->part,
                   effect->term,
                   local,
                   effect->hash};
    b->details[b->detail_count++] = made;
  }
}

/* Its gates come first, so that they reach only the decisions of earlier packages. */
WHIM_INLINE void add_package(group_builder *b, const whim_modifier *package) {
  const whim_loadout *all = b->catalogue->loadout;
  for (int32_t i = 0; i < package->effect_count; i++) {
    const whim_effect *effect = &package->effects[i];
    if (effect->multiplier < 0) add_effect(b, effect, -1, whim_tagged(WHIM_TAG_NIL));
  }
  int32_t count = b->loadout->decision_count, end = package->first + package->decision_count;
  for (int32_t i = package->first; i < end && i < all->decision_count; i++) {
    int32_t id = b->group->ids[count] = b->catalogue->ids[i];
    if (WHIM_UNLIKELY(b->group->locals[id] != WHIM_NONE)) continue;
    b->entries[count] = all->entries[i];
    b->entries[count].first_condition = 0;
    b->group->locals[id] = count++;
  }
  b->loadout->decision_count = count;
}

static void add_declared(group_builder *b, const uint32_t *list, int32_t number) {
  const whim_modifier *package = b->crowd->modifiers[number];
  double since = NAN;
  for (whim_hold hold; package->longest >= 0 && whim_next_hold(&list, &hold);) {
    if (hold.kind == WHIM_CLOCK && hold.what == number) since = hold.since;
  }
  for (int32_t i = 0; i < package->effect_count; i++) {
    const whim_effect *effect = &package->effects[i];
    if (effect->multiplier < 0 || whim_has_passed(since, effect->duration, b->crowd->now)) continue;
    add_effect(b, effect, effect->multiplier, whim_tagged(WHIM_TAG_NIL));
  }
}

static void add_priority(group_builder *b, const whim_hold *hold) {
  const whim_modifier *rule = b->crowd->modifiers[hold->what];
  for (int32_t i = 0; rule && i < rule->effect_count; i++) {
    add_effect(b, &rule->effects[i], hold->value,
               whim_is_named(rule) ? whim_tagged(WHIM_TAG_NIL) : rule->match);
  }
}

/* Each package once, however many grants it has. */
WHIM_INLINE const whim_modifier *next_package(const whim_crowd *crowd, const uint32_t **at,
                                              int32_t *number) {
  for (whim_hold hold; (**at & WHIM_KIND_MASK) == WHIM_GRANT && whim_next_hold(at, &hold);) {
    if (hold.what == *number || !crowd->modifiers[hold.what]) continue;
    *number = hold.what;
    return crowd->modifiers[hold.what];
  }
  return NULL;
}

/* In a brain's order: what sits out, what packages declare, and what was added. */
static void add_holds(group_builder *b, const uint32_t *list) {
  const uint32_t *rest = list;
  const whim_modifier *package;
  int32_t number = WHIM_NONE, effects = 0;
  while ((package = next_package(b->crowd, &rest, &number)) != NULL) {
    add_package(b, package);
    effects |= package->effect_count;
  }
  whim_hold hold;
  while ((*rest & WHIM_KIND_MASK) != WHIM_PRIORITY && whim_next_hold(&rest, &hold)) {
    whim_effect veto = {hold.value, 0, HUGE_VAL, hold.what, 0, WHIM_NONE, 0};
    if (hold.kind != WHIM_RETRY) veto.key = whim_tagged(WHIM_TAG_NIL);
    if (!whim_has_modifier(&hold)) add_effect(b, &veto, 0, whim_tagged(WHIM_TAG_NIL));
  }
  number = WHIM_NONE;
  for (const uint32_t *at = list; effects && next_package(b->crowd, &at, &number);) {
    add_declared(b, list, number);
  }
  while (whim_next_hold(&rest, &hold)) add_priority(b, &hold);
}

WHIM_INLINE bool is_marked(const detail *each) {
  return whim_tag_of(each->mark.key) != WHIM_TAG_NIL;
}

/* Marks with different hashes are never on one target, or on copies of one. `products` is scratch
 * for a hash table. */
static double highest_of(const whim_mark *marks, whim_slot slot, const uint32_t *hashes,
                         boost_product *products) {
  uint32_t room = 2 * (uint32_t)(slot.end - slot.first);
  double highest = 1;
  for (uint32_t i = 0; i < room; i++) products[i].product = 0;
  for (int32_t i = slot.first; i < slot.end; i++) {
    if (!(marks[i].multiplier > 1)) continue;
    uint32_t at = (uint32_t)((uint64_t)hashes[i] * room >> 32);
    while (products[at].product > 0 && products[at].hash != hashes[i])
      at = at + 1 < room ? at + 1 : 0;
    products[at].hash = hashes[i];
    products[at].product =
        marks[i].multiplier * (products[at].product > 0 ? products[at].product : 1);
    if (products[at].product > highest) highest = products[at].product;
  }
  /* A hair more, for a product that is taken in another order. */
  highest *= highest > 1 ? 1 + 1e-12 : 1;
  return highest < DBL_MAX ? highest : DBL_MAX;
}

/* Sorts the details by counting. A condition on one target marks it in a slot of its own. */
static void sort_details(group_builder *b, char **memory) {
  whim_group *group = b->group;
  size_t count = (size_t)b->detail_count;
  int32_t decisions = group->slot_count = b->loadout->decision_count;
  whim_condition *conditions = take_bytes(memory, count, sizeof *conditions);
  group->marks = take_bytes(memory, count, sizeof *group->marks);
  group->slots = take_bytes(memory, (size_t)decisions + count, sizeof *group->slots);
  uint32_t *hashes = take_bytes(memory, count, sizeof *hashes);
  boost_product *products = take_bytes(memory, 2 * count, sizeof *products);
  memset(group->slots, 0, ((size_t)decisions + count) * sizeof *group->slots);
  for (detail *each = b->details; each < b->details + count; each++) {
    b->entries[each->local].first_condition += each->term != WHIM_NONE;
    if (each->term != WHIM_NONE) each->slot = is_marked(each) ? group->slot_count++ : WHIM_NONE;
    if (is_marked(each)) group->slots[each->slot].end++;
  }
  for (int32_t i = 1; i <= decisions; i++) {
    b->entries[i].first_condition += b->entries[i - 1].first_condition;
  }
  for (int32_t i = 0; i < group->slot_count; i++) {
    group->mark_count += group->slots[i].end;
    group->slots[i].first = group->slots[i].end = group->mark_count;
  }
  for (const detail *each = b->details + count; each-- > b->details;) {
    whim_mark mark = each->mark;
    if (each->term != WHIM_NONE) {
      whim_condition condition = {mark.multiplier, each->part, each->term, each->slot};
      conditions[--b->entries[each->local].first_condition] = condition;
      mark.multiplier = mark.for_copies = 0;
    }
    if (!is_marked(each)) continue;
    int32_t place = --group->slots[each->slot].first;
    group->marks[place] = mark;
    hashes[place] = each->hash;
  }
  for (whim_slot *slot = group->slots; slot < group->slots + group->slot_count; slot++) {
    if (slot->first < slot->end) slot->highest = highest_of(group->marks, *slot, hashes, products);
  }
  b->loadout->conditions = conditions;
}

const whim_group *whim_build_group(const whim_crowd *crowd, const uint32_t *holds, char **memory) {
  size_t decisions, details, ids = (size_t)crowd->catalogue->local_count;
  measure_holds(crowd, holds, &decisions, &details);
  group_builder b = {crowd, crowd->catalogue, NULL, NULL, NULL, NULL, 0};
  b.group = take_bytes(memory, 1, sizeof *b.group);
  b.loadout = take_bytes(memory, 1, sizeof *b.loadout);
  *b.group = *b.catalogue;
  *b.loadout = *b.catalogue->loadout;
  b.group->loadout = b.loadout;
  b.group->slot_count = b.group->mark_count = b.loadout->decision_count = 0;
  b.group->locals = memset(take_bytes(memory, ids, sizeof(int32_t)), 0xFF, ids * sizeof(int32_t));
  b.group->ids = take_bytes(memory, decisions, sizeof(int32_t));
  b.loadout->entries = b.entries = take_bytes(memory, decisions + 1, sizeof *b.entries);
  b.details = take_bytes(memory, details, sizeof *b.details);
  add_holds(&b, holds);
  b.entries[b.loadout->decision_count].first_condition = 0;
  if (b.detail_count > 0) sort_details(&b, memory);
  return b.group;
}
