/* Sorts a range of rows into blocks of one cohort. */
#include "block.h"

enum {
  WINDOW = 4 * WHIM_BLOCK_ROWS, /* how far to look for rows of the same cohort */
  FEWEST_FOR_A_BLOCK = 4
};

static void think_together(const whim_crowd *crowd, int32_t index, const int32_t *rows, int count,
                           whim_caller *caller) {
  const whim_cohort *cohort = crowd->cohorts[index] ? crowd->cohorts[index] : crowd->cohorts[0];
  int most = whim_block_rows(cohort->program->plan);
  for (; count >= FEWEST_FOR_A_BLOCK; rows += most, count -= most) {
    if (count < most) most = count;
    whim_block_think(crowd, cohort, rows, most, caller);
  }
  for (int i = 0; i < count; i++) whim_crowd_think_alone(crowd, cohort, rows[i], caller);
}

static void think_mixed(const whim_crowd *crowd, int32_t first, int32_t end, whim_caller *caller) {
  int32_t waiting[WINDOW], cohorts[WINDOW], rows[WINDOW];
  int left = 0;
  for (int32_t row = first; row < end; row++) {
    const whim_unit *unit = whim_unit_at(crowd, row);
    waiting[left] = row;
    cohorts[left] = unit->cohort;
    left += !unit->forced;
  }
  while (left > 0) {
    int32_t cohort = cohorts[0];
    int count = 0, kept = 0;
    for (int i = 0; i < left; i++) {
      bool member = cohorts[i] == cohort;
      rows[count] = waiting[kept] = waiting[i];
      cohorts[kept] = cohorts[i];
      count += member;
      kept += !member;
    }
    left = kept;
    think_together(crowd, cohort, rows, count, caller);
  }
}

void whim_crowd_think(const whim_crowd *crowd, int32_t first, int32_t end, whim_caller *caller) {
  while (first < end) {
    int32_t rows[WHIM_BLOCK_ROWS], cohort = whim_unit_at(crowd, first)->cohort, unlike = 0;
    int count = end - first < WHIM_BLOCK_ROWS ? end - first : WHIM_BLOCK_ROWS;
    for (int i = 0; i < count; i++) {
      const whim_unit *unit = whim_unit_at(crowd, first + i);
      rows[i] = first + i;
      unlike |= (unit->cohort ^ cohort) | unit->forced;
    }
    if (unlike) {
      count = end - first < WINDOW ? end - first : WINDOW;
      think_mixed(crowd, first, first + count, caller);
    } else {
      think_together(crowd, cohort, rows, count, caller);
    }
    first += count;
  }
}
