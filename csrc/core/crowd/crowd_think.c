/* Sorts a range of rows into blocks of one group. */
#include "row_lanes.h"

enum {
  WINDOW = 4 * WHIM_BLOCK_ROWS, /* how far to look for rows of the same group */
  FEWEST_FOR_A_BLOCK = 4
};

static void think_together(const whim_crowd *crowd, int32_t index, const int32_t *rows, int count,
                           whim_caller *caller) {
  const whim_group *group = whim_group_at(crowd, index);
  int most = whim_block_rows(group->loadout);
  for (; count >= FEWEST_FOR_A_BLOCK; rows += most, count -= most) {
    if (count < most) most = count;
    whim_block_think(crowd, group, rows, most, caller);
  }
  for (int i = 0; i < count; i++) whim_crowd_think_alone(crowd, group, rows[i], caller);
}

static void think_mixed(const whim_crowd *crowd, int32_t first, int32_t end, whim_caller *caller) {
  int32_t waiting[WINDOW], groups[WINDOW], rows[WINDOW];
  int left = 0;
  for (int32_t row = first; row < end; row++) {
    const whim_unit *unit = whim_unit_at(crowd, row);
    waiting[left] = row;
    groups[left] = unit->group;
    /* An order does not outlast its decision. */
    if (unit->state.forced) whim_current_in(crowd, whim_group_at(crowd, unit->group), row);
    left += !unit->state.forced;
  }
  while (left > 0) {
    int32_t group = groups[0];
    int count = 0, kept = 0;
    for (int i = 0; i < left; i++) {
      bool member = groups[i] == group;
      rows[count] = waiting[kept] = waiting[i];
      groups[kept] = groups[i];
      count += member;
      kept += !member;
    }
    left = kept;
    think_together(crowd, group, rows, count, caller);
  }
}

void whim_crowd_think(const whim_crowd *crowd, int32_t first, int32_t end, whim_caller *caller) {
  while (first < end) {
    int32_t rows[WHIM_BLOCK_ROWS], group = whim_unit_at(crowd, first)->group, unlike = 0;
    int count = end - first < WHIM_BLOCK_ROWS ? end - first : WHIM_BLOCK_ROWS;
    for (int i = 0; i < count; i++) {
      const whim_unit *unit = whim_unit_at(crowd, first + i);
      rows[i] = first + i;
      unlike |= (unit->group ^ group) | unit->state.forced;
    }
    if (unlike) {
      count = end - first < WINDOW ? end - first : WINDOW;
      think_mixed(crowd, first, first + count, caller);
    } else {
      think_together(crowd, group, rows, count, caller);
    }
    first += count;
  }
}
