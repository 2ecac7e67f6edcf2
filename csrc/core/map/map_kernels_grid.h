/* The kernels that reach across cells, and the table of all, for one vector width. */

/* Works on the map's own vector boundaries, since a store that straddles one costs the most. The
 * lanes that overhang the shape read its padding, and so add 0. */
WHIM_TARGET static void WHIM_KERNEL(stamp)(whim_map *map, const whim_map *shape,
                                           const whim_stamp *stamps, size_t count) {
  int32_t reach = shape->width / 2;
  size_t to_stride = map->stride, from_stride = shape->stride;
  for (const whim_stamp *stamp = stamps; stamp < stamps + count; stamp++) {
    whim_rect area = whim_map_around(map, stamp->column, stamp->row, reach);
    if (area.width == 0) continue;
    whim_map_prefetch(map, area);
    int32_t left = area.left / FLOAT_LANES * FLOAT_LANES;
    size_t width = (size_t)(area.left + area.width - left);
    float *to = whim_map_row(map, area.top) + left;
    const float *from =
        whim_map_row(shape, area.top - stamp->row + reach) + (left - stamp->column + reach);
    floats strength = v_splat(stamp->strength);
    for (int32_t row = 0; row < area.height; row++, to += to_stride, from += from_stride) {
      for (size_t i = 0; i < width; i += FLOAT_LANES) {
        v_store(to + i, v_add(v_load(to + i), v_mul(v_load(from + i), strength)));
      }
    }
  }
}

WHIM_TARGET static void WHIM_KERNEL(pack)(const whim_map *map, whim_bitmap out) {
  for (int32_t start = 0; start < out.area.width; start += 64) {
    const float *cells = whim_map_row(map, out.area.top) + out.area.left + start;
    int32_t width = out.area.width - start < 64 ? out.area.width - start : 64;
    for (int32_t row = 0; row < out.area.height; row++, cells += map->stride) {
      uint64_t word = 0;
      for (int32_t i = (width - 1) / FLOAT_LANES * FLOAT_LANES; i >= 0; i -= FLOAT_LANES) {
        word = word << FLOAT_LANES | v_lane_bits(v_ne(v_load(cells + i), v_splat(0)));
      }
      out.words[(size_t)row * out.stride + (size_t)start / 64] = word;
    }
  }
}

WHIM_TARGET static void WHIM_KERNEL(stamp_where)(whim_map *map, const whim_map *shape,
                                                 whim_stamp stamp, whim_bitmap where) {
  static const int32_t powers[WHIM_MAP_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  float_mask lane_bit;
  memcpy(&lane_bit, powers, sizeof lane_bit);
  whim_rect area = where.area;
  int32_t reach = shape->width / 2;
  size_t to_stride = map->stride, from_stride = shape->stride;
  floats strength = v_splat(stamp.strength);
  for (int32_t start = 0; start < area.width; start += 64) {
    float *to = whim_map_row(map, area.top) + area.left + start;
    const float *from = whim_map_row(shape, area.top - stamp.row + reach) +
                        (area.left + start - stamp.column + reach);
    int32_t width = area.width - start < 64 ? area.width - start : 64;
    for (int32_t row = 0; row < area.height; row++, to += to_stride, from += from_stride) {
      uint64_t word = where.words[(size_t)row * where.stride + (size_t)start / 64];
      if (word == 0) continue;
      for (int32_t i = 0; i < width; i += FLOAT_LANES, word >>= FLOAT_LANES) {
        float_mask is_set =
            v_same_bits(v_and(lane_bit, v_splat_bits((int32_t)(word & 0xFFFF))), lane_bit);
        v_store(to + i,
                v_add(v_load(to + i), v_zero_unless(is_set, v_mul(v_load(from + i), strength))));
      }
    }
  }
}

LANE_FUNCTION float_mask WHIM_KERNEL(is_infinite)(floats a) {
  return v_gt(v_abs(a), v_splat(FLT_MAX));
}

/* With `care`, an infinite neighbour is like the map's edge: the cell itself stands for it. */
LANE_FUNCTION floats WHIM_KERNEL(blur_three)(floats before, floats middle, floats after,
                                             bool care) {
  if (care) before = v_select(WHIM_KERNEL(is_infinite)(before), middle, before);
  if (care) after = v_select(WHIM_KERNEL(is_infinite)(after), middle, after);
  return v_add(v_add(before, after), v_add(middle, middle));
}

LANE_FUNCTION floats WHIM_KERNEL(blur_across)(const float *cells, bool care) {
  return WHIM_KERNEL(blur_three)(v_load(cells - 1), v_load(cells), v_load(cells + 1), care);
}

/* Blurs a row of `cells` from the rows around it, which have been blurred across. That of `next`
 * takes the place of `above`. Returns whether the row `ahead` may have an infinite cell, which
 * costs least to find here. */
LANE_FUNCTION bool WHIM_KERNEL(blur_row)(float *cells, size_t width, float *above,
                                         const float *here, const float *next, const float *ahead,
                                         bool care) {
  floats sum = v_splat(0);
  for (size_t i = 0; i < width; i += FLOAT_LANES) {
    floats middle = v_load(here + i),
           below = next ? WHIM_KERNEL(blur_across)(next + i, care) : middle;
    floats total = WHIM_KERNEL(blur_three)(v_load(above + i), middle, below, care);
    sum = v_add(sum, v_abs(v_load(ahead + i)));
    v_store(cells + i, WHIM_KERNEL(flush)(v_mul(total, v_splat(0.0625F))));
    v_store(above + i, below);
  }
  return v_lane_bits(v_not(v_lt(sum, v_splat(FLT_MAX / 4)))) != 0;
}

WHIM_TARGET static void WHIM_KERNEL(blur)(whim_map *map, void *scratch) {
  size_t width = (size_t)map->width;
  for (int32_t row = 0; row < map->height; row++) {
    float *cells = whim_map_row(map, row);
    cells[-1] = cells[0];
    cells[width] = cells[width - 1];
  }
  /* The last two rows, blurred across. */
  float *above = whim_align_floats(scratch), *here = above + map->stride;
  for (size_t i = 0; i < width; i += FLOAT_LANES) {
    v_store(above + i, WHIM_KERNEL(blur_across)(map->cells + i, true));
    v_store(here + i, v_load(above + i));
  }
  int32_t last = map->height - 1, care_until = 2; /* the first two rows are never `ahead` */
  for (int32_t row = 0; row <= last; row++) {
    float *cells = whim_map_row(map, row), *spare = above;
    const float *next = row < last ? cells + map->stride : NULL;
    const float *ahead = whim_map_row(map, row + 2 < last ? row + 2 : last);
    bool is_infinite = row <= care_until
                           ? WHIM_KERNEL(blur_row)(cells, width, above, here, next, ahead, true)
                           : WHIM_KERNEL(blur_row)(cells, width, above, here, next, ahead, false);
    if (is_infinite) care_until = row + 3;
    above = here;
    here = spare;
  }
}

/* Copies a row as its neighbours see it: `open` is a mask of its finite floor, and `values` is 0
 * off it. Both have a closed cell at either end, and a row off the map is all closed. */
LANE_FUNCTION void WHIM_KERNEL(copy_open)(const whim_map *map, int32_t row, float *values,
                                          float *open) {
  size_t width = (size_t)map->width;
  if (row < 0 || row >= map->height) {
    memset(values, 0, width * sizeof *values);
    memset(open, 0, width * sizeof *open);
    return;
  }
  const float *cells = whim_map_row(map, row);
  const float *walls = map->walls ? whim_map_row(map->walls, row) : NULL;
  for (size_t i = 0; i < width; i += FLOAT_LANES) {
    float_mask is_open = v_and_not(v_eq(walls ? v_load(walls + i) : v_splat(0), v_splat(0)),
                                   WHIM_KERNEL(is_infinite)(v_load(cells + i)));
    v_store(values + i, v_zero_unless(is_open, v_load(cells + i)));
    v_store(open + i, v_from_bits(is_open));
  }
  values[width] = open[width] = 0;
}

/* Widens `low` and `high` to hold four neighbours after their step. NaN is passed over. */
LANE_FUNCTION void WHIM_KERNEL(weigh)(floats a, floats b, floats c, floats d, float left,
                                      floats *low, floats *high) {
  floats least = v_min(a, v_min(b, v_min(c, v_min(d, v_splat(0)))));
  floats greatest = v_max(a, v_max(b, v_max(c, v_max(d, v_splat(0)))));
  *low = v_min(v_mul(least, v_splat(left)), *low);
  *high = v_max(v_mul(greatest, v_splat(left)), *high);
}

WHIM_TARGET static void WHIM_KERNEL(spread)(whim_map *map, double decay, double keep,
                                            void *scratch) {
  /* What is left of a neighbour's value after each kind of step. */
  float straight = (float)whim_exp(-decay * map->cell);
  float diagonal = (float)whim_exp(-decay * map->cell * sqrt(2));
  size_t width = (size_t)map->width, stride = map->stride;
  memset(scratch, 0, whim_map_filter_bytes(map));
  float *above = whim_align_floats(scratch) + WHIM_MAP_LANES;
  float *here = above + 2 * stride, *below = here + 2 * stride;
  WHIM_KERNEL(copy_open)(map, 0, here, here + stride);
  for (int32_t row = 0; row < map->height; row++) {
    WHIM_KERNEL(copy_open)(map, row + 1, below, below + stride);
    float *cells = whim_map_row(map, row), *spare = above;
    for (size_t i = 0; i < width; i += FLOAT_LANES) {
      float_mask up = v_bits(v_load(above + stride + i)), down = v_bits(v_load(below + stride + i));
      float_mask left = v_bits(v_load(here + stride + i - 1)),
                 right = v_bits(v_load(here + stride + i + 1));
      floats low = v_splat(0), high = v_splat(0), own = v_load(cells + i);
      WHIM_KERNEL(weigh)
      (v_load(above + i), v_load(below + i), v_load(here + i - 1), v_load(here + i + 1), straight,
       &low, &high);
      WHIM_KERNEL(weigh)
      (v_zero_unless(v_and(up, left), v_load(above + i - 1)),
       v_zero_unless(v_and(up, right), v_load(above + i + 1)),
       v_zero_unless(v_and(down, left), v_load(below + i - 1)),
       v_zero_unless(v_and(down, right), v_load(below + i + 1)), diagonal, &low, &high);
      floats strongest = v_select(v_ge(high, v_negate(low)), high, low);
      floats blend = WHIM_KERNEL(flush)(
          v_add(v_mul(own, v_splat((float)keep)), v_mul(strongest, v_splat((float)(1 - keep)))));
      v_store(cells + i, v_select(v_bits(v_load(here + stride + i)), blend, own));
    }
    above = here;
    here = below;
    below = spare;
  }
}

static const whim_map_kernels WHIM_KERNEL(kernels) = {
    .lanes = FLOAT_LANES,
    .apply = WHIM_KERNEL(apply),
    .screen = WHIM_KERNEL(screen),
    .find = WHIM_KERNEL(find),
    .measure = WHIM_KERNEL(measure),
    .disc = WHIM_KERNEL(disc),
    .stamp = WHIM_KERNEL(stamp),
    .pack = WHIM_KERNEL(pack),
    .stamp_where = WHIM_KERNEL(stamp_where),
    .blur = WHIM_KERNEL(blur),
    .spread = WHIM_KERNEL(spread),
};
