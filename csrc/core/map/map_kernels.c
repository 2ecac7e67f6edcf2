/* Compiles the map kernels once for each vector width, after the scalar parts that they share. */
#include "map_kernels.h"

#include "../base/elementary.h"
#include "../simd/lanes.h"

/* These loops are a few instructions long, and lose a quarter or more if they straddle a line. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__)
#pragma GCC optimize("fp-contract=off", "align-loops=64")
#endif

/* `set` is not empty. */
WHIM_INLINE bool is_single(uint64_t set) {
  return (set & (set - 1)) == 0;
}

/* The members of `set` from `first` up. */
WHIM_INLINE uint64_t bits_from(uint64_t set, int32_t first) {
  return first <= 0 ? set : first < 64 ? set >> first << first : 0;
}

/* Rows are tried outwards from the asker's, so that on flat ground the first rules out the rest. */
WHIM_INLINE int32_t take_nearest_row(uint64_t *rows, int32_t own) {
  uint64_t later = is_single(*rows) ? *rows : bits_from(*rows, own);
  int32_t row = later != 0 ? whim_lowest_bit(later) : whim_highest_bit(*rows);
  *rows ^= (uint64_t)1 << row;
  return row;
}

WHIM_INLINE bool is_row_beaten(int32_t row, float value, const whim_asker *asker,
                               const whim_lead *lead) {
  if (lead->spot.column < 0 || lead->spot.value != value) return false;
  if (!asker->placed) return row > lead->spot.row;
  return (row - asker->v) * (row - asker->v) > lead->distance;
}

WHIM_INLINE void offer_spot(whim_spot spot, const whim_asker *asker, whim_lead *lead) {
  whim_lead rival = {spot, 0};
  if (asker->placed) {
    double across = spot.column - asker->u, down = spot.row - asker->v;
    bool own = spot.column == asker->column && spot.row == asker->row;
    rival.distance = own ? -1 : across * across + down * down;
  }
  if (whim_lead_beats(&rival, lead)) *lead = rival;
}

/* Of a set of columns counted from `left`, only the first on either side of the asker can win. */
WHIM_INLINE void offer_nearest(uint64_t columns, int32_t left, int32_t row, float value,
                               const whim_asker *asker, whim_lead *lead) {
  bool has_sides = asker->placed && !is_single(columns);
  uint64_t later = has_sides ? bits_from(columns, asker->column - left) : columns;
  uint64_t earlier = columns ^ later;
  if (later != 0) offer_spot((whim_spot){left + whim_lowest_bit(later), row, value}, asker, lead);
  if (earlier != 0)
    offer_spot((whim_spot){left + whim_highest_bit(earlier), row, value}, asker, lead);
}

#define WHIM_KERNELS "../map/map_kernels_disc.h"
#include "../simd/each_width.h"

#undef V_KIND
#define V_KIND _ps
#define WHIM_KERNELS "../map/map_kernels_cells.h"
#include "../simd/each_width.h"
#define WHIM_KERNELS "../map/map_kernels_grid.h"
#include "../simd/each_width.h"
#undef V_KIND
#define V_KIND _pd

const whim_map_kernels *whim_map_kernels_for(whim_simd simd, int32_t width) {
  /* A short row starts anywhere in a cache line, so each of the widest loads would straddle two. */
  enum { LONG_ROW = 64 };
  if (simd == WHIM_SIMD_AVX512 && width < LONG_ROW) simd = WHIM_SIMD_AVX2;
  return WHIM_FOR_WIDTH(simd, &kernels);
}

void whim_range_constants(whim_range range, float k[3]) {
  /* Halving keeps the span of two huge values finite. */
  k[0] = range.greatest - range.least > FLT_MAX ? 0.5F : 1;
  /* Which zero is the least depends on the vector width, so -0 is made 0. */
  k[1] = range.least * k[0] + 0.0F;
  k[2] = range.greatest * k[0] - k[1];
  if (!(range.greatest > range.least)) {
    k[0] = 0;
    k[1] = -0.0F;
    k[2] = 1;
  }
}
