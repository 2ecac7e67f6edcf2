/* The kernels that treat each cell by itself, for one vector width. See map_kernels.c. */

LANE_FUNCTION floats WHIM_KERNEL(lane_numbers)(void) {
  static const float numbers[WHIM_MAP_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                8, 9, 10, 11, 12, 13, 14, 15};
  return v_load(numbers);
}

/* No lane may be NaN. */
LANE_FUNCTION float WHIM_KERNEL(greatest_lane)(floats a) {
#if WHIM_VECTOR_BYTES == 0
  return a;
#elif defined(__aarch64__)
  return vmaxvq_f32((float32x4_t)a);
#elif WHIM_VECTOR_BYTES == 64
  return _mm512_reduce_max_ps(a);
#else
#if WHIM_VECTOR_BYTES == 32
  __m128 four = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
#else
  __m128 four = a;
#endif
  __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
  return _mm_cvtss_f32(_mm_max_ss(two, _mm_shuffle_ps(two, two, 1)));
#endif
}

/* Turns subnormal numbers and -0 into 0. */
LANE_FUNCTION floats WHIM_KERNEL(flush)(floats a) {
  return v_zero_if(v_lt(v_abs(a), v_splat(FLT_MIN)), a);
}

LANE_FUNCTION floats WHIM_KERNEL(whole_power)(floats base, int32_t exponent) {
  floats power = v_splat(1);
  for (int32_t left = exponent < 0 ? -exponent : exponent; left != 0; left >>= 1) {
    if (left & 1) power = v_mul(power, base);
    base = v_mul(base, base);
  }
  return exponent < 0 ? v_div(v_splat(1), power) : power;
}

/* `op` is a constant wherever this is inlined, so one case is left, and only its operands load. */
LANE_FUNCTION floats WHIM_KERNEL(operate)(whim_cell_op op, const whim_task *task, size_t i) {
  floats k0 = v_splat(task->k[0]), k1 = v_splat(task->k[1]), zero = v_splat(0), one = v_splat(1);
  floats a = v_load(task->in[0].cells + i);
  switch (op) {
  case WHIM_CELL_OP_ABS: return v_abs(a);
  case WHIM_CELL_OP_SQRT: return v_sqrt(a);
  case WHIM_CELL_OP_FLOOR: return v_floor(a);
  case WHIM_CELL_OP_NORMALIZE:
    return v_select(v_gt(v_abs(a), v_splat(FLT_MAX)), a,
                    v_div(v_sub(v_mul(a, k0), k1), v_splat(task->k[2])));
  case WHIM_CELL_OP_SCALED: return v_mul(a, k0);
  case WHIM_CELL_OP_WHOLE_POWER: return WHIM_KERNEL(whole_power)(a, (int32_t)task->k[0]);
  case WHIM_CELL_OP_FADE: return WHIM_KERNEL(flush)(v_mul(a, k0));
  case WHIM_CELL_OP_ONE_MINUS: return v_sub(one, a);
  default: break;
  }
  floats b = v_load(task->in[1].cells + i), sum = v_add(v_mul(a, k0), v_mul(b, k1));
  switch (op) {
  case WHIM_CELL_OP_DIVIDE: return v_div(a, b);
  case WHIM_CELL_OP_MODULO: return v_sub(a, v_mul(v_floor(v_div(a, b)), b));
  case WHIM_CELL_OP_MIN: return v_nan_if(v_is_nan(b), v_min(b, a));
  case WHIM_CELL_OP_MAX: return v_nan_if(v_is_nan(b), v_max(b, a));
  case WHIM_CELL_OP_SHARE:
    return v_zero_unless(v_or(v_ne(a, zero), v_ne(b, zero)), v_div(a, v_add(a, b)));
  case WHIM_CELL_OP_LESS: return v_zero_unless(v_lt(a, b), one);
  case WHIM_CELL_OP_AT_MOST: return v_zero_unless(v_le(a, b), one);
  case WHIM_CELL_OP_EQUAL: return v_zero_unless(v_eq(a, b), one);
  case WHIM_CELL_OP_NOT_EQUAL: return v_zero_unless(v_ne(a, b), one);
  case WHIM_CELL_OP_SCALED_1: return v_mul(v_mul(a, k0), b);
  case WHIM_CELL_OP_SUM: return sum;
  case WHIM_CELL_OP_FADE_BY:
    return v_zero_unless(v_and(v_ne(a, zero), v_ne(b, zero)), WHIM_KERNEL(flush)(v_mul(a, b)));
  default: break;
  }
  floats c = v_load(task->in[2].cells + i);
  switch (op) {
  case WHIM_CELL_OP_SELECT: return v_select(v_gt(c, zero), a, b);
  case WHIM_CELL_OP_STORE: return v_select(v_gt(c, zero), v_add(a, zero), b);
  case WHIM_CELL_OP_SCALED_2: return v_mul(v_mul(v_mul(a, k0), b), c);
  case WHIM_CELL_OP_SUM_1: return v_mul(sum, c);
  default: return v_mul(v_mul(sum, c), v_load(task->in[3].cells + i));
  }
}

LANE_FUNCTION void WHIM_KERNEL(next_row)(whim_cell_op op, whim_task *task) {
  int operands = whim_op_operands(op);
  task->in[0].cells += task->in[0].stride;
  if (operands > 1) task->in[1].cells += task->in[1].stride;
  if (operands > 2) task->in[2].cells += task->in[2].stride;
  if (operands > 3) task->in[3].cells += task->in[3].stride;
  task->out.cells += task->out.stride;
}

/* `task` is a copy, so that the compiler knows that no store changes it. */
LANE_FUNCTION void WHIM_KERNEL(apply_one)(whim_cell_op op, whim_task task, size_t width,
                                          int32_t height) {
  for (int32_t row = 0; row < height; row++) {
    for (size_t i = 0; i < width; i += FLOAT_LANES) {
      v_store(task.out.cells + i, WHIM_KERNEL(operate)(op, &task, i));
    }
    WHIM_KERNEL(next_row)(op, &task);
  }
}

WHIM_TARGET static void WHIM_KERNEL(apply)(const whim_task *task, int32_t width, int32_t height) {
#define X(name, operands)                                                                          \
  case WHIM_CELL_OP_##name:                                                                        \
    WHIM_KERNEL(apply_one)(WHIM_CELL_OP_##name, *task, (size_t)width, height);                     \
    break;
  switch (task->op) {
    WHIM_KERNEL_OPERATIONS(X)
  default: break;
  }
#undef X
}

/* Where the last vector of a row starts. */
LANE_FUNCTION size_t WHIM_KERNEL(last_vector)(int32_t width) {
  return (size_t)(width - 1) / FLOAT_LANES * FLOAT_LANES;
}

/* The lanes of that vector which are past the row's end. */
LANE_FUNCTION float_mask WHIM_KERNEL(overhang)(int32_t width) {
  return v_ge(WHIM_KERNEL(lane_numbers)(),
              v_splat((float)((size_t)width - WHIM_KERNEL(last_vector)(width))));
}

/* Screens one vector, and returns the greater of it and `peak`. */
LANE_FUNCTION floats WHIM_KERNEL(screen_vector)(whim_cell_op op, const whim_screen *screen,
                                                bool gated, bool walled, size_t i,
                                                float_mask overhang, floats peak) {
  floats value = v_nan_if(overhang, WHIM_KERNEL(operate)(op, &screen->task, i));
  if (gated) value = v_nan_if(v_eq(v_load(screen->gate.cells + i), v_splat(0)), value);
  if (walled) value = v_nan_if(v_ne(v_load(screen->walls.cells + i), v_splat(0)), value);
  v_store(screen->task.out.cells + i, value);
  return v_max(value, peak);
}

LANE_FUNCTION float WHIM_KERNEL(screen_with)(whim_cell_op op, whim_screen screen, bool gated,
                                             bool walled, int32_t width, int32_t height) {
#define SCREEN(i, past, peak) WHIM_KERNEL(screen_vector)(op, &screen, gated, walled, i, past, peak)
  size_t last = WHIM_KERNEL(last_vector)(width), odd = last & FLOAT_LANES;
  float_mask overhang = WHIM_KERNEL(overhang)(width), none = v_splat_bits(0);
  floats lowest = v_splat(-INFINITY), peak = lowest;
  for (int32_t row = 0; row < height; row++) {
    floats row_peak = odd ? SCREEN(0, none, lowest) : lowest;
    /* In pairs, so that only every other vector waits for the peak so far. */
    for (size_t i = odd; i < last; i += (size_t)2 * FLOAT_LANES) {
      row_peak = v_max(SCREEN(i + FLOAT_LANES, none, SCREEN(i, none, lowest)), row_peak);
    }
    row_peak = SCREEN(last, overhang, row_peak);
    v_store(screen.row_peaks + (size_t)row * FLOAT_LANES, row_peak);
    peak = v_max(row_peak, peak);
    WHIM_KERNEL(next_row)(op, &screen.task);
    if (gated) screen.gate.cells += screen.gate.stride;
    if (walled) screen.walls.cells += screen.walls.stride;
  }
  return WHIM_KERNEL(greatest_lane)(peak);
#undef SCREEN
}

LANE_FUNCTION float WHIM_KERNEL(screen_one)(whim_cell_op op, const whim_screen *screen,
                                            int32_t width, int32_t height) {
  if (screen->walls.cells) {
    return screen->gate.cells ? WHIM_KERNEL(screen_with)(op, *screen, true, true, width, height)
                              : WHIM_KERNEL(screen_with)(op, *screen, false, true, width, height);
  }
  return screen->gate.cells ? WHIM_KERNEL(screen_with)(op, *screen, true, false, width, height)
                            : WHIM_KERNEL(screen_with)(op, *screen, false, false, width, height);
}

WHIM_TARGET static float WHIM_KERNEL(screen)(const whim_screen *screen, int32_t width,
                                             int32_t height) {
#define X(name, operands)                                                                          \
  case WHIM_CELL_OP_##name:                                                                        \
    return WHIM_KERNEL(screen_one)(WHIM_CELL_OP_##name, screen, width, height);
  switch (screen->task.op) {
    WHIM_FUSED_OPERATIONS(X)
  default: return -INFINITY;
  }
#undef X
}

WHIM_TARGET static void WHIM_KERNEL(find)(const whim_screen *screen, whim_rect tile, float value,
                                          const whim_asker *asker, whim_lead *lead) {
  floats wanted = v_splat(value);
  uint64_t rows = 0;
  for (int32_t row = tile.height - 1; row >= 0; row--) {
    floats peaks = v_load(screen->row_peaks + (size_t)row * FLOAT_LANES);
    rows = rows << 1 | (v_lane_bits(v_eq(peaks, wanted)) != 0);
  }
  while (rows != 0) {
    int32_t row = take_nearest_row(&rows, asker->placed ? asker->row - tile.top : 0);
    if (is_row_beaten(tile.top + row, value, asker, lead)) continue;
    const float *cells = screen->task.out.cells + (size_t)row * screen->task.out.stride;
    /* Gathering many vectors' matches before looking at any saves mispredicted branches. */
    for (int32_t start = 0; start < tile.width; start += 64) {
      uint64_t columns = 0;
      for (int32_t i = 0; i < 64 && start + i < tile.width; i += FLOAT_LANES) {
        columns |= (uint64_t)v_lane_bits(v_eq(v_load(cells + start + i), wanted)) << i;
      }
      if (columns != 0)
        offer_nearest(columns, tile.left + start, tile.top + row, value, asker, lead);
    }
  }
}

/* An infinite cell becomes NaN. */
LANE_FUNCTION floats WHIM_KERNEL(load_finite)(const float *cells) {
  return v_add(v_load(cells), v_mul(v_load(cells), v_splat(0)));
}

WHIM_TARGET static void WHIM_KERNEL(measure)(whim_rows in, int32_t width, int32_t height,
                                             whim_range *range) {
  size_t last = WHIM_KERNEL(last_vector)(width);
  float_mask overhang = WHIM_KERNEL(overhang)(width);
  floats least = v_splat(range->least), greatest = v_splat(range->greatest);
  for (int32_t row = 0; row < height; row++, in.cells += in.stride) {
    floats value = v_nan_if(overhang, WHIM_KERNEL(load_finite)(in.cells + last));
    floats row_least = v_min(value, v_splat(INFINITY));
    floats row_greatest = v_max(value, v_splat(-INFINITY));
    for (size_t i = 0; i < last; i += FLOAT_LANES) {
      row_least = v_min(WHIM_KERNEL(load_finite)(in.cells + i), row_least);
      row_greatest = v_max(WHIM_KERNEL(load_finite)(in.cells + i), row_greatest);
    }
    least = v_min(row_least, least);
    greatest = v_max(row_greatest, greatest);
  }
  range->least = -WHIM_KERNEL(greatest_lane)(v_negate(least));
  range->greatest = WHIM_KERNEL(greatest_lane)(greatest);
}

WHIM_TARGET static void WHIM_KERNEL(disc)(whim_rows out, whim_rect tile, const whim_asker *asker,
                                          double radius) {
  double firsts[WHIM_TILE_HEIGHT], lasts[WHIM_TILE_HEIGHT];
  WHIM_KERNEL(find_chords)(tile, asker, radius, firsts, lasts);
  for (int32_t row = 0; row < tile.height; row++, out.cells += out.stride) {
    if (tile.top + row == asker->row && firsts[row] > lasts[row]) {
      firsts[row] = lasts[row] = asker->column - tile.left;
    }
    floats columns = WHIM_KERNEL(lane_numbers)();
    floats from = v_splat((float)firsts[row]), to = v_splat((float)lasts[row]);
    for (int32_t i = 0; i < tile.width;
         i += FLOAT_LANES, columns = v_add(columns, v_splat(FLOAT_LANES))) {
      v_store(out.cells + i,
              v_zero_unless(v_and(v_ge(columns, from), v_le(columns, to)), v_splat(1)));
    }
  }
}
