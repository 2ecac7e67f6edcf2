/* Sorts rows into blocks, of those that follow the common holds and of those that have their own.
 */
#include "holds.h"
#include "row_lanes.h"

enum { FEWEST_FOR_A_BLOCK = 4, MOST_GROUP_BYTES = 1 << 20, PREFETCH_AHEAD = 32 };

typedef struct row_batch {
  int32_t rows[WHIM_BLOCK_ROWS];
  int count;
  size_t bytes; /* of their own groups */
} row_batch;

static void think_together(const whim_crowd *crowd, row_batch *batch, whim_caller *caller) {
  const uint32_t *common = whim_holds_of(crowd, WHIM_COMMON);
  size_t bytes = batch->bytes ? batch->bytes : whim_group_bytes(crowd, common);
  size_t block_bytes = whim_block_bytes(crowd->catalogue->loadout);
  char *block = caller->reserve(caller, block_bytes + bytes), *memory = block + block_bytes;
  const whim_group *groups[WHIM_BLOCK_ROWS];
  const whim_group *shared = batch->bytes ? NULL : whim_build_group(crowd, common, &memory);
  for (int i = 0; !shared && i < batch->count; i++) {
    const uint32_t *holds = whim_holds_of(crowd, crowd->unit_of[batch->rows[i]]);
    groups[i] = whim_build_group(crowd, holds, &memory);
  }
  int first = 0, most = whim_block_rows((shared ? shared : crowd->catalogue)->loadout);
  for (; batch->count - first >= FEWEST_FOR_A_BLOCK; first += most) {
    if (batch->count - first < most) most = batch->count - first;
    whim_members members = {batch->rows + first, most, shared, groups + first};
    whim_block_think(crowd, members, block, caller);
  }
  for (; first < batch->count; first++) {
    whim_crowd_think_alone(crowd, shared ? shared : groups[first], batch->rows[first], caller);
  }
  batch->count = 0;
  batch->bytes = 0;
}

/* An order does not outlast its decision, nor a target that was filled by hand. */
static WHIM_NOINLINE bool obeys(const whim_crowd *crowd, int32_t row) {
  whim_unit *unit = whim_unit_at(crowd, row);
  whim_current_in(crowd, crowd->catalogue, row);
  if (whim_tag_of(unit->target) == WHIM_TAG_UNIT && whim_target_row(crowd, unit) == WHIM_NONE) {
    unit->state.forced = false;
    unit->state.start_rank = unit->state.start_share = 0; /* as a save has them */
  }
  return unit->state.forced && !whim_has_lost_package(crowd, crowd->unit_of[row]);
}

void whim_crowd_think(const whim_crowd *crowd, whim_row_set rows, whim_caller *caller) {
  row_batch common, own;
  common.count = own.count = 0;
  common.bytes = own.bytes = 0;
  for (int32_t i = 0; i < rows.count; i++) {
    int32_t row = whim_row_in(rows, i);
    whim_unit *unit = whim_unit_at(crowd, row);
    if (i + PREFETCH_AHEAD < rows.count) {
      const whim_unit *later = whim_unit_at(crowd, whim_row_in(rows, i + PREFETCH_AHEAD));
      WHIM_PREFETCH(&later->state);
      WHIM_PREFETCH(&later->holds);
    }
    if (WHIM_UNLIKELY(unit->will_wait)) {
      unit->will_wait = false;
      if (!caller->lua) {
        whim_make_wait(crowd, unit, caller);
        continue;
      }
    }
    if (WHIM_UNLIKELY(unit->state.forced) && obeys(crowd, row)) continue;
    if (WHIM_LIKELY(!unit->holds)) {
      common.rows[common.count++] = row;
      if (common.count == WHIM_BLOCK_ROWS) think_together(crowd, &common, caller);
      continue;
    }
    own.rows[own.count++] = row;
    own.bytes += whim_group_bytes(crowd, crowd->holds.words + unit->holds);
    if (own.count == WHIM_BLOCK_ROWS || own.bytes > MOST_GROUP_BYTES) {
      think_together(crowd, &own, caller);
    }
  }
  if (common.count > 0) think_together(crowd, &common, caller);
  if (own.count > 0) think_together(crowd, &own, caller);
}

int32_t whim_find_bad_row(const whim_crowd *crowd, whim_row_set rows) {
  bool ascends = true;
  for (int32_t i = 0; i < rows.count; i++) {
    if ((uint32_t)rows.list[i] >= (uint32_t)crowd->count) return i;
    ascends &= i == 0 || rows.list[i] > rows.list[i - 1];
  }
  int32_t seen = 0;
  for (; !ascends && seen < rows.count && !whim_unit_at(crowd, rows.list[seen])->is_seen; seen++) {
    whim_unit_at(crowd, rows.list[seen])->is_seen = true;
  }
  for (int32_t i = 0; i < seen; i++) whim_unit_at(crowd, rows.list[i])->is_seen = false;
  return ascends || seen == rows.count ? WHIM_NONE : seen;
}
