/* Each of a row's values is multiplied by an odd number for its place, and the sum is mixed. So no
 * change to one value can go unseen, and no order of adding matters. */
#include "checksum.h"

#define SALT(place) (0x9E3779B9U * (uint32_t)(place))
#define ODD(place) (whim_mix(SALT(place)) | 1)

WHIM_INLINE uint32_t fold_number(double number) {
  uint64_t bits = whim_bits_of(number + 0.0);
  uint32_t high = (uint32_t)(bits >> 32);
  return (uint32_t)bits * 0x2C1B3C6DU + (high ^ high >> 16);
}

WHIM_INLINE uint32_t mix_number(double number, uint32_t salt) {
  return whim_mix(fold_number(number) + salt);
}

/* A table says only which row it is, if any. */
WHIM_INLINE uint32_t fold_cell(const whim_crowd *crowd, uint32_t stamp, whim_cell cell) {
  whim_tag tag = whim_tag_of(cell);
  if (tag == WHIM_TAG_NUMBER) return fold_number(cell);
  if (tag == WHIM_TAG_UNIT) return (uint32_t)whim_payload(cell) + SALT(1);
  if (tag <= WHIM_TAG_TRUE) return SALT(2 + tag);
  if (tag > WHIM_TAG_CUSTOM || whim_payload(cell) >= (uint64_t)crowd->object_count) return 0;
  const whim_object *object = &crowd->objects[whim_payload(cell)];
  if (tag == WHIM_TAG_TEXT) return (uint32_t)object->identity;
  if (object->kind == WHIM_LARGE_INTEGER) return fold_number((double)(int64_t)object->identity);
  return object->stamp == stamp && object->entity < crowd->count ? (uint32_t)object->entity + 1 : 0;
}

/* 0 for a decision that a reload has removed, of which a restored crowd knows nothing. */
WHIM_INLINE uint32_t digest_of(const whim_crowd *crowd, int32_t id) {
  bool is_there = crowd->catalogue && whim_local_of(crowd->catalogue, id) != WHIM_NONE;
  return is_there ? crowd->ids[id].digest : 0;
}

static uint32_t fold_modifier(const whim_crowd *crowd, uint32_t stamp, const whim_modifier *of) {
  uint32_t sum = fold_cell(crowd, stamp, of->match) + whim_mix(fold_cell(crowd, stamp, of->target));
  return whim_is_named(of) ? whim_mix(sum) + fold_cell(crowd, stamp, of->label) : sum;
}

/* A penalty is left out, since it comes from Lua at no set time. */
static uint32_t sum_holds(const whim_crowd *crowd, uint32_t stamp, const uint32_t *at) {
  uint32_t sum = 0, place = 0;
  for (whim_hold hold; whim_next_hold(&at, &hold);) {
    const whim_modifier *modifier = whim_has_modifier(&hold) ? crowd->modifiers[hold.what] : NULL;
    bool counts = modifier || (hold.kind == WHIM_RETRY && digest_of(crowd, hold.what));
    if (!counts || whim_has_run_out(&hold, crowd->now)) continue;
    uint32_t of = modifier ? fold_modifier(crowd, stamp, modifier) : digest_of(crowd, hold.what);
    /* The order of the other kinds does not matter. */
    bool has_place = hold.kind == WHIM_GRANT || hold.kind == WHIM_PRIORITY;
    uint32_t salt = whim_mix(of + SALT(hold.kind + (has_place ? 8 * ++place : 0)));
    sum += whim_mix(fold_cell(crowd, stamp, hold.value) + salt);
    if (!isnan(hold.since)) sum += mix_number(hold.since, salt + SALT(1));
    if (hold.duration < HUGE_VAL) sum += mix_number(hold.duration, salt + SALT(2));
  }
  return sum;
}

WHIM_INLINE uint32_t sum_option(const whim_crowd *crowd, uint32_t stamp, const whim_unit *unit) {
  const whim_row *row = &unit->state;
  uint32_t sum = crowd->ids[row->current].digest + (row->running + 2U * row->forced) * ODD(13) +
                 fold_number(row->started) * ODD(8) + fold_number(unit->score) * ODD(9) +
                 fold_cell(crowd, stamp, unit->key) * ODD(10);
  /* An order leaves these as the option before it had them. */
  if (row->forced) return sum;
  return sum + fold_number(row->start_rank) * ODD(11) + fold_number(row->start_share) * ODD(12);
}

WHIM_INLINE uint32_t sum_lengths(const whim_crowd *crowd, int32_t index) {
  uint32_t sum = 0;
  for (int32_t i = 0; crowd->has_lengths && i < crowd->id_count; i++) {
    const whim_id *id = &crowd->ids[i];
    bool has_run = id->ended[index] != WHIM_NEVER || crowd->units[index].state.current == i;
    if (!has_run || !id->lengths || isnan(id->lengths[index]) || !digest_of(crowd, i)) continue;
    sum += mix_number(id->lengths[index], id->digest);
  }
  return sum;
}

enum { UNITS_AT_ONCE = 64 };

/* Sums a few units that follow each other. One short pass at a time lets the processor wait for
 * many cache misses at once. */
WHIM_INLINE uint32_t sum_units(const whim_crowd *crowd, uint32_t stamp, uint32_t common,
                               int32_t first, int32_t count) {
  const whim_unit *units = crowd->units + first;
  uint32_t endings[UNITS_AT_ONCE] = {0}, total = 0;
  for (int32_t id = 0; id < crowd->id_count; id++) {
    for (int32_t i = 0; i < count; i += 8) WHIM_PREFETCH(crowd->ids[id].ended + first + i);
  }
  for (int32_t i = 0; i < count; i++) {
    uint64_t object = whim_payload(units[i].key);
    WHIM_PREFETCH(&units[i].rng);
    WHIM_PREFETCH(object < (uint64_t)crowd->object_count ? crowd->objects + object
                                                         : crowd->objects);
  }
  for (int32_t id = 0; id < crowd->id_count; id++) {
    const double *ended = crowd->ids[id].ended + first;
    uint32_t digest = digest_of(crowd, id);
    /* A decision that has never ended adds nothing. */
    for (int32_t i = 0; i < count; i++) {
      endings[i] += (fold_number(ended[i]) - fold_number(WHIM_NEVER)) * digest;
    }
  }
  for (int32_t i = 0; i < count; i++) {
    const whim_unit *unit = &units[i];
    if (unit->row == WHIM_NONE) continue;
    const uint32_t *words = unit->rng.state;
    uint32_t sum = fold_number(unit->serial) * ODD(1) + unit->state.seed * ODD(2) +
                   unit->state.finishes * ODD(3) + words[0] * ODD(4) + words[1] * ODD(5) +
                   words[2] * ODD(6) + words[3] * ODD(7) + endings[i] +
                   sum_lengths(crowd, first + i);
    if (digest_of(crowd, unit->state.current)) sum += sum_option(crowd, stamp, unit);
    sum += unit->holds ? sum_holds(crowd, stamp, whim_holds_of(crowd, first + i)) : common;
    total += whim_mix(sum + SALT(unit->row + 1));
  }
  return total;
}

uint32_t whim_crowd_checksum(const whim_crowd *crowd, uint32_t stamp) {
  uint32_t common = sum_holds(crowd, stamp, whim_holds_of(crowd, WHIM_COMMON));
  uint32_t total = common + mix_number(crowd->now, SALT(1)) + mix_number(crowd->joined, SALT(2));
  int32_t first = 0;
  for (; crowd->units_used - first >= UNITS_AT_ONCE; first += UNITS_AT_ONCE) {
    total += sum_units(crowd, stamp, common, first, UNITS_AT_ONCE); /* a constant, for vectors */
  }
  return total + sum_units(crowd, stamp, common, first, crowd->units_used - first);
}
