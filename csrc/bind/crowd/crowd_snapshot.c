/*
 * Snapshots: a header, and then the crowd's arrays as they are.
 *
 * Their cells and holds refer to objects and modifiers, and nothing tells a crowd when the game has
 * done with a snapshot. So it keeps what each refers to for WHIM_KEPT_SNAPSHOTS more.
 */
#include "crowd.h"

typedef struct snapshot_header {
  uint64_t hash; /* of all that follows */
  uint64_t size, owner, owner_serial;
  uint32_t edition, number, thinks;
  int32_t count, units_used, free_count, id_count, timed_ids, gathered;
  double now, joined;
  whim_cell extra;
  whim_holds holds;
} snapshot_header;

typedef struct snapshot_room {
  size_t size, room;
  double bytes[]; /* a member, for its alignment */
} snapshot_room;

static const whim_type snapshot_type = {"snapshot"};

WHIM_INLINE uint64_t turn_bits(uint64_t word) {
  return word << 29 | word >> 35;
}

static uint64_t stir(uint64_t hash, uint64_t word) {
  return (turn_bits(hash) + word) * UINT64_C(0x9E3779B97F4A7C15);
}

/* Fletcher's two sums, in chains that a processor can overlap. The first turns, or changes to two
 * high bits would cancel. It is against accidents alone. */
static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t size) {
  enum { CHAINS = 4, AHEAD = 2048 };
  uint64_t sums[CHAINS] = {0}, totals[CHAINS] = {0}, words[CHAINS] = {0};
  for (; size >= sizeof words; size -= sizeof words, bytes += sizeof words) {
    uint64_t next[CHAINS];
    memcpy(next, bytes, sizeof next);
    WHIM_PREFETCH(bytes + (size > AHEAD ? AHEAD : 0));
    totals[0] += sums[0] = turn_bits(sums[0]) + next[0];
    totals[1] += sums[1] = turn_bits(sums[1]) + next[1];
    totals[2] += sums[2] = turn_bits(sums[2]) + next[2];
    totals[3] += sums[3] = turn_bits(sums[3]) + next[3];
  }
  memcpy(words, bytes, size);
  for (int i = 0; i < CHAINS; i++) hash = stir(stir(stir(hash, sums[i]), totals[i]), words[i]);
  return hash;
}

typedef enum snapshot_job { MEASURE, TAKE, CHECK, REWIND } snapshot_job;

typedef struct snapshot_pass {
  snapshot_job job;
  char *bytes;
  size_t size;
  uint64_t hash;
} snapshot_pass;

static void pass_array(snapshot_pass *pass, void *array, int32_t count, size_t each) {
  enum { PIECE = 16384 }; /* which stays in the cache between its copy and its hash */
  size_t size = (size_t)count * each;
  for (size_t done = 0; pass->job != MEASURE && done < size; done += PIECE) {
    char *kept = pass->bytes + pass->size + done, *live = (char *)array + done;
    size_t piece = size - done < PIECE ? size - done : PIECE;
    if (pass->job == TAKE) memcpy(kept, live, piece);
    if (pass->job == REWIND) memcpy(live, kept, piece);
    if (pass->job != REWIND) pass->hash = hash_bytes(pass->hash, kept, piece);
  }
  pass->size += size;
}

WHIM_INLINE void keep_for_snapshot(const whim_bound_crowd *bound, whim_cell cell) {
  if (whim_is_object(cell) && whim_payload(cell) < (uint64_t)bound->crowd.object_count) {
    bound->crowd.objects[whim_payload(cell)].saved_at = bound->snapshots;
  }
}

/* A few at a time, so that they are still in the cache for a look at their targets. */
static void pass_units(snapshot_pass *pass, const whim_bound_crowd *bound, int32_t used) {
  for (int32_t first = 0, count; first < used; first += count) {
    whim_unit *units = bound->crowd.units + first;
    count = pass->job == TAKE || pass->job == CHECK ? 100 : used;
    if (count > used - first) count = used - first;
    pass_array(pass, units, count, sizeof *units);
    for (int32_t i = 0; pass->job == TAKE && i < count; i++) {
      if (units[i].row == WHIM_NONE) continue;
      keep_for_snapshot(bound, units[i].target);
      if (whim_bits_of(units[i].key) != whim_bits_of(units[i].target))
        keep_for_snapshot(bound, units[i].key);
    }
  }
}

/* The hash is of the header too, but for its `hash` and `size`. */
static snapshot_pass pass_arrays(snapshot_job job, const whim_bound_crowd *bound,
                                 const snapshot_header *header, const void *bytes) {
  const whim_crowd *crowd = &bound->crowd;
  size_t skipped = offsetof(snapshot_header, owner);
  snapshot_pass pass = {job, (char *)bytes, sizeof *header,
                        hash_bytes(0, (const char *)header + skipped, sizeof *header - skipped)};
  pass_units(&pass, bound, header->units_used);
  pass_array(&pass, whim_entities(crowd), header->count, sizeof(whim_cell));
  pass_array(&pass, crowd->unit_of, header->count, sizeof(int32_t));
  pass_array(&pass, crowd->free_units, header->free_count, sizeof(int32_t));
  pass_array(&pass, crowd->holds.words, header->holds.used, sizeof(uint32_t));
  for (const whim_id *id = crowd->ids; id && id < crowd->ids + crowd->id_count; id++) {
    pass_array(&pass, id->ended, header->units_used, sizeof(double));
    if (id->lengths) pass_array(&pass, id->lengths, header->units_used, sizeof(double));
  }
  return pass;
}

static void describe_crowd(const whim_bound_crowd *bound, snapshot_header *header) {
  const whim_crowd *crowd = &bound->crowd;
  memset(header, 0, sizeof *header);
  header->owner = (uintptr_t)bound;
  header->owner_serial = bound->serial;
  header->edition = bound->edition;
  header->thinks = crowd->thinks;
  header->count = crowd->count;
  header->units_used = crowd->units_used;
  header->free_count = crowd->free_count;
  header->id_count = crowd->id_count;
  for (int32_t id = 0; id < crowd->id_count; id++) header->timed_ids += !!crowd->ids[id].lengths;
  header->gathered = bound->gathered && crowd->count > 0;
  header->now = crowd->now;
  header->joined = crowd->joined;
  header->holds = crowd->holds;
}

size_t whim_snapshot_bytes(const whim_bound_crowd *bound) {
  snapshot_header header;
  describe_crowd(bound, &header);
  return pass_arrays(MEASURE, bound, &header, NULL).size;
}

static void keep_referred(whim_bound_crowd *bound) {
  whim_crowd *crowd = &bound->crowd;
  for (int32_t row = 0; row < crowd->count; row++)
    keep_for_snapshot(bound, whim_entities(crowd)[row]);
  whim_hold hold;
  for (const uint32_t *at = crowd->holds.words; whim_next_of_all(&crowd->holds, &at, &hold);) {
    whim_modifier *modifier = whim_has_modifier(&hold) ? crowd->modifiers[hold.what] : NULL;
    if (modifier) modifier->saved_at = bound->snapshots;
    keep_for_snapshot(bound, hold.value);
  }
  /* An older snapshot may now be all that kept one. */
  if (bound->snapshots % WHIM_KEPT_SNAPSHOTS == 0) crowd->holds.has_dropped = true;
}

/* Returns it if it is Lua's. */
static snapshot_room *check_memory(lua_State *L, char **bytes, size_t *size) {
  snapshot_room *own = whim_test_object(L, 2, &snapshot_type);
  bool is_lent = !own && lua_isboolean(L, 2);
  const whim_bound_crowd *bound = whim_check_object(L, 1, &whim_crowd_type);
  *bytes = own ? (char *)own->bytes : is_lent ? bound->lent : NULL;
  *size = own ? own->size : is_lent ? bound->lent_size : 0;
  return own;
}

/* crowd_snapshot(crowd, memory, extra) -> memory
 *
 * That is nil or a snapshot to write over; or true, for what the game has lent through whim.h,
 * and then it gives nothing if that is too small. `extra` is any value, for crowd_rewind. */
static int crowd_snapshot(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 3);
  whim_bound_crowd *bound = call.bound;
  size_t size = whim_snapshot_bytes(bound), room;
  char *bytes;
  snapshot_room *own = check_memory(L, &bytes, &room);
  if (lua_isboolean(L, 2) && room < size) return 0;
  snapshot_header header;
  describe_crowd(bound, &header);
  whim_tidy_objects(&call);
  lua_pushvalue(L, 3);
  header.extra = whim_pop_cell(&call);
  if (!lua_isboolean(L, 2) && (!own || own->room < size)) {
    room = own ? size + size / 8 : size;
    own = whim_new_object(L, &snapshot_type, sizeof *own + room);
    own->room = room;
    bytes = (char *)own->bytes;
    lua_replace(L, 2);
  }
  if (own) own->size = size;
  header.number = ++bound->snapshots;
  keep_referred(bound);
  keep_for_snapshot(bound, header.extra);
  header.hash = pass_arrays(TAKE, bound, &header, bytes).hash;
  header.size = size;
  memcpy(bytes, &header, sizeof header);
  lua_pushvalue(L, 2);
  return 1;
}

/* lua/whim/crowd/snapshots.lua has the words for each. Only the game's memory can be spoilt. */
static const char *find_misfit(const whim_bound_crowd *bound, const snapshot_header *header,
                               const char *bytes, size_t size, bool is_lent) {
  snapshot_header now;
  describe_crowd(bound, &now);
  if (header->size > size) return "damaged";
  if (header->owner != now.owner || header->owner_serial != now.owner_serial) return "foreign";
  if (header->edition != now.edition || header->id_count != now.id_count ||
      header->timed_ids != now.timed_ids) {
    return "packages";
  }
  bool fits = (uint32_t)header->units_used <= (uint32_t)bound->crowd.capacity &&
              (uint32_t)header->count <= (uint32_t)header->units_used &&
              header->free_count == header->units_used - header->count &&
              (uint32_t)header->holds.used <= (uint32_t)now.holds.room &&
              pass_arrays(MEASURE, bound, header, NULL).size == header->size;
  if (!fits || (is_lent && pass_arrays(CHECK, bound, header, bytes).hash != header->hash)) {
    return "damaged";
  }
  if (header->number <= bound->last_spoilt) return "old";
  if (header->count != now.count) return "size";
  return header->gathered != now.gathered ? "filling" : NULL;
}

static void rewind_crowd(whim_bound_crowd *bound, const snapshot_header *header,
                         const char *bytes) {
  whim_crowd *crowd = &bound->crowd;
  whim_holds holds = header->holds;
  holds.words = crowd->holds.words;
  holds.room = crowd->holds.room;
  holds.has_dropped = true;
  const char *entities = bytes + sizeof *header + (size_t)header->units_used * sizeof(whim_unit);
  bool has_same_rows =
      memcmp(entities, whim_entities(crowd), (size_t)header->count * sizeof(whim_cell)) == 0;
  pass_arrays(REWIND, bound, header, bytes);
  crowd->holds = holds;
  crowd->thinks = header->thinks;
  crowd->units_used = header->units_used;
  crowd->free_count = header->free_count;
  crowd->now = header->now;
  crowd->joined = header->joined;
  crowd->departures++;
  bound->keys_are_units = false;
  if (header->gathered && !has_same_rows) whim_stamp_entities(bound, crowd->count);
}

/* crowd_rewind(crowd, memory) -> nil, and `extra`; or why it does not fit, and its rows */
static int crowd_rewind(lua_State *L) {
  whim_crowd_call call = whim_start_call(L, 2);
  char *bytes;
  size_t size;
  bool is_lent = !check_memory(L, &bytes, &size);
  snapshot_header header = {0};
  if (size >= sizeof header) memcpy(&header, bytes, sizeof header);
  const char *misfit =
      size < sizeof header ? "damaged" : find_misfit(call.bound, &header, bytes, size, is_lent);
  if (misfit) {
    lua_pushstring(L, misfit);
    lua_pushinteger(L, header.count);
    return 2;
  }
  rewind_crowd(call.bound, &header, bytes);
  lua_pushnil(L);
  whim_push_crowd_cell(L, call.objects, header.extra);
  return 2;
}

/* crowd_checksum(crowd) -> a whole number below 2^32 */
static int crowd_checksum(lua_State *L) {
  const whim_bound_crowd *bound = whim_check_crowd(L);
  whim_push_whole(L, whim_crowd_checksum(&bound->crowd, bound->stamp));
  return 1;
}

void whim_open_crowd_snapshot(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"crowd_snapshot", crowd_snapshot}, {"crowd_rewind", crowd_rewind}, {NULL, NULL}};
  static const luaL_Reg plain[] = {{"crowd_checksum", crowd_checksum}, {NULL, NULL}};
  whim_register_exclusive(L, functions);
  whim_register(L, plain);
}
