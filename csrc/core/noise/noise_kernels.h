/*
 * Noise in two dimensions, over a block of cells. noise.c includes this once for each vector width,
 * and uses the scalar copy for single points.
 *
 * A vector of `doubles` has a vector of `lane_words` beside it, with each lane's word in both
 * halves of the lane. So a comparison of doubles masks words, and a word's bits choose between
 * doubles, with no conversion either way.
 */
#ifndef WHIM_NOISE_NAMES
#define WHIM_NOISE_NAMES
/* Each width has a copy of its own of every name. */
#define WORDS(name) WHIM_KERNEL(lanes_##name##_ps)
#define lane_words float_mask
#define each_word WHIM_KERNEL(each_word)
#define widen WHIM_KERNEL(widen)
#define word_where WHIM_KERNEL(word_where)
#define plus_word WHIM_KERNEL(plus_word)
#define with_key WHIM_KERNEL(with_key)
#define scramble WHIM_KERNEL(scramble)
#define load_words WHIM_KERNEL(load_words)
#define add_to_sums WHIM_KERNEL(add_to_sums)
#define flip WHIM_KERNEL(flip)
#define gradient WHIM_KERNEL(gradient)
#define gradient_at WHIM_KERNEL(gradient_at)
#define perlin_line WHIM_KERNEL(perlin_line)
#define perlin_line_at WHIM_KERNEL(perlin_line_at)
#define perlin_between WHIM_KERNEL(perlin_between)
#define perlin_block WHIM_KERNEL(perlin_block)
#define simplex_corner WHIM_KERNEL(simplex_corner)
#define simplex_triangle WHIM_KERNEL(simplex_triangle)
#define simplex_cell WHIM_KERNEL(simplex_cell)
#define either_key WHIM_KERNEL(either_key)
#define simplex_in_row WHIM_KERNEL(simplex_in_row)
#endif

LANE_FUNCTION lane_words each_word(uint32_t word) {
  return WORDS(splat_bits)((int32_t)word);
}

LANE_FUNCTION double_mask widen(lane_words a) {
#if WHIM_VECTOR_BYTES == 0
  return in_both_halves(a);
#else
  double_mask wide;
  memcpy(&wide, &a, sizeof wide);
  return wide;
#endif
}

/* `word` where a comparison held, and 0 elsewhere. */
LANE_FUNCTION lane_words word_where(double_mask holds, lane_words word) {
  lane_words narrow;
  memcpy(&narrow, &holds, sizeof narrow);
  return WORDS(and)(narrow, word);
}

LANE_FUNCTION lane_words plus_word(lane_words a, uint32_t word) {
  return WORDS(add_bits)(a, each_word(word));
}

LANE_FUNCTION lane_words with_key(lane_words a, uint32_t key) {
  return WORDS(xor)(a, each_word(key));
}

/* Only the top bits of the result are well mixed. */
LANE_FUNCTION lane_words scramble(lane_words key) {
  lane_words mixed = WORDS(xor)(key, WORDS(shift_right)(key, 15)), factor = each_word(0x2C1B3C6DU);
#if WHIM_VECTOR_BYTES == 0 || WHIM_VECTOR_BYTES == 64 || defined(__aarch64__)
  return (lane_words)((WORDS(unsigned))mixed * (WORDS(unsigned))factor);
#elif WHIM_VECTOR_BYTES == 32
  return _mm256_shuffle_epi32(_mm256_mul_epu32(mixed, factor), _MM_SHUFFLE(2, 2, 0, 0));
#else
  return _mm_shuffle_epi32(_mm_mul_epu32(mixed, factor), _MM_SHUFFLE(2, 2, 0, 0));
#endif
}

LANE_FUNCTION lane_words load_words(const uint64_t *from) {
  lane_words loaded;
  memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

LANE_FUNCTION void add_to_sums(double *sums, doubles x) {
  v_store(sums, v_add(v_load(sums), x));
}

LANE_FUNCTION doubles flip(double_mask bits, doubles x) {
  return v_from_bits(v_xor(v_bits(x), bits));
}

typedef struct gradient {
  doubles x, y;
} gradient;

/* One of eight directions of equal length, none along an axis or a diagonal. */
LANE_FUNCTION gradient gradient_at(lane_words key) {
  lane_words hash = scramble(key);
  doubles steep = v_splat(1), shallow = v_splat(TAN_SIXTEENTH_TURN);
  double_mask sign = v_splat_bits(INT64_MIN), both = v_xor(v_bits(steep), v_bits(shallow));
  double_mask swap =
      v_and(widen(WORDS(bits_below)(WORDS(shift_left)(hash, 2), each_word(0))), both);
  gradient g = {flip(swap, flip(v_and(widen(hash), sign), steep)),
                flip(swap, flip(v_and(widen(WORDS(shift_left)(hash, 1)), sign), shallow))};
  return g;
}

/* Classic noise on a line of the lattice, and its slope across the line. Every row of cells between
 * two lines shares them, which leaves little to do for each cell. */
typedef struct perlin_line {
  doubles value, slope;
} perlin_line;

LANE_FUNCTION perlin_line perlin_line_at(lane_words column_key, lane_words next_key,
                                         uint32_t row_key, doubles x) {
  gradient left = gradient_at(with_key(column_key, row_key));
  gradient right = gradient_at(with_key(next_key, row_key));
  doubles faded = FADE(v_, x), from_left = v_mul(left.x, x);
  perlin_line line = {LERP(v_, from_left, v_mul(right.x, v_sub(x, v_splat(1))), faded),
                      LERP(v_, left.y, right.y, faded)};
  return line;
}

LANE_FUNCTION doubles perlin_between(perlin_line low, perlin_line high, double y, double faded) {
  doubles from_low = v_add(low.value, v_mul(low.slope, v_splat(y)));
  return LERP(v_, from_low, v_add(high.value, v_mul(high.slope, v_splat(y - 1))), v_splat(faded));
}

LANE_FUNCTION void perlin_block(block *cells, double scale, bool tiled) {
  const axis *columns = &cells->columns[0], *rows = &cells->rows[0];
  const int height = cells->height;
  double faded[BLOCK_SIDE];
  for (int row = 0; row < height; row++) faded[row] = FADE(s_, rows->fraction[row]);
  for (int column = 0; column < cells->width; column += DOUBLE_LANES) {
    lane_words column_key = load_words(columns->key + column);
    lane_words next_key =
        tiled ? load_words(columns[1].key + column) : plus_word(column_key, KEY_X);
    doubles x = v_load(columns->fraction + column);
    uint32_t high_key = (uint32_t)rows->key[0];
    perlin_line high = perlin_line_at(column_key, next_key, high_key, x);
    for (int row = 0; row < height;) {
      uint32_t key = (uint32_t)rows->key[row];
      perlin_line low = key == high_key ? high : perlin_line_at(column_key, next_key, key, x);
      high_key = tiled ? (uint32_t)rows[1].key[row] : key + KEY_Y;
      high = perlin_line_at(column_key, next_key, high_key, x);
      do {
        doubles value = perlin_between(low, high, rows->fraction[row], faded[row]);
        add_to_sums(&cells->sums[row][column], v_mul(value, v_splat(scale)));
      } while (++row < height && (uint32_t)rows->key[row] == key);
    }
  }
}

static WHIM_TARGET void WHIM_KERNEL(add_perlin)(block *cells, double scale) {
  perlin_block(cells, scale, false);
}

static WHIM_TARGET void WHIM_KERNEL(add_tiled_perlin)(block *cells, double scale) {
  perlin_block(cells, scale, true);
}

LANE_FUNCTION doubles simplex_corner(lane_words key, doubles x, doubles y) {
  gradient g = gradient_at(key);
  doubles reach = v_sub(v_splat(0.5), v_add(v_mul(x, x), v_mul(y, y))),
          squared = v_mul(reach, reach);
  return v_zero_unless(v_gt(reach, v_splat(0)),
                       v_mul(v_mul(squared, squared), v_add(v_mul(g.x, x), v_mul(g.y, y))));
}

/* The middle corner is along `u` from the first if `u` > `v`, and otherwise along `v`. */
LANE_FUNCTION doubles simplex_triangle(lane_words first_key, lane_words middle_key,
                                       lane_words last_key, doubles u, doubles v) {
  doubles unskew = v_mul(v_add(u, v), v_splat(UNSKEW_2)), x = v_sub(u, unskew),
          y = v_sub(v, unskew);
  doubles step = v_zero_unless(v_gt(u, v), v_splat(1));
  doubles first = simplex_corner(first_key, x, y);
  doubles middle = simplex_corner(middle_key, v_add(x, v_sub(v_splat(UNSKEW_2), step)),
                                  v_add(y, v_add(v_splat(UNSKEW_2 - 1), step)));
  doubles last = simplex_corner(last_key, v_add(x, v_splat(2 * UNSKEW_2 - 1)),
                                v_add(y, v_splat(2 * UNSKEW_2 - 1)));
  return v_add(v_add(first, middle), last);
}

LANE_FUNCTION lane_words either_key(double_mask holds, lane_words key, lane_words otherwise) {
  return WORDS(xor)(otherwise, word_where(holds, WORDS(xor)(key, otherwise)));
}

/* `u` and `v` are in the skewed lattice. Each is the sum of two fractions, so it may carry. */
LANE_FUNCTION doubles simplex_cell(lane_words key_u, lane_words key_v, doubles u, doubles v) {
  double_mask carry_u = v_ge(u, v_splat(1)), carry_v = v_ge(v, v_splat(1));
  u = v_sub(u, v_zero_unless(carry_u, v_splat(1)));
  v = v_sub(v, v_zero_unless(carry_v, v_splat(1)));
  key_u = WORDS(add_bits)(key_u, word_where(carry_u, each_word(KEY_X)));
  key_v = WORDS(add_bits)(key_v, word_where(carry_v, each_word(KEY_Y)));
  lane_words middle_u = WORDS(add_bits)(key_u, word_where(v_gt(u, v), each_word(KEY_X)));
  lane_words middle_v = WORDS(add_bits)(key_v, word_where(v_not(v_gt(u, v)), each_word(KEY_Y)));
  lane_words last_key = WORDS(xor)(plus_word(key_u, KEY_X), plus_word(key_v, KEY_Y));
  return simplex_triangle(WORDS(xor)(key_u, key_v), WORDS(xor)(middle_u, middle_v), last_key, u, v);
}

static WHIM_TARGET void WHIM_KERNEL(add_simplex)(block *cells, double scale) {
  const axis *columns = cells->columns, *rows = cells->rows;
  for (int row = 0; row < cells->height; row++) {
    uint32_t key_u = (uint32_t)rows[0].key[row], key_v = (uint32_t)rows[1].key[row];
    double u = rows[0].fraction[row], v = rows[1].fraction[row];
    for (int column = 0, width = cells->width; column < width; column += DOUBLE_LANES) {
      doubles value = simplex_cell(plus_word(load_words(columns[0].key + column), key_u),
                                   plus_word(load_words(columns[1].key + column), key_v),
                                   v_add(v_load(columns[0].fraction + column), v_splat(u)),
                                   v_add(v_load(columns[1].fraction + column), v_splat(v)));
      add_to_sums(&cells->sums[row][column], v_mul(value, v_splat(scale)));
    }
  }
}

/* Tiled simplex noise. `keys` are those of the cell before `x`'s, its own and the next two. */
LANE_FUNCTION doubles simplex_in_row(const lane_words keys[4], doubles x, spot y, bool odd) {
  doubles u = v_add(x, v_splat((y.fraction + odd) * 0.5)), v = v_splat(y.fraction);
  double_mask carry = v_ge(u, v_splat(1));
  u = v_sub(u, v_zero_unless(carry, v_splat(1)));
  lane_words left = either_key(carry, keys[2], keys[1]),
             right = either_key(carry, keys[3], keys[2]);
  lane_words next_left = odd ? either_key(carry, keys[1], keys[0]) : left,
             next_right = odd ? left : right;
  lane_words middle = either_key(v_gt(u, v), with_key(right, y.key), with_key(next_left, y.next));
  return simplex_triangle(with_key(left, y.key), middle, with_key(next_right, y.next), u, v);
}

static WHIM_TARGET void WHIM_KERNEL(add_tiled_simplex)(block *cells, double scale) {
  const axis *columns = cells->columns, *rows = cells->rows;
  for (int column = 0; column < cells->width; column += DOUBLE_LANES) {
    const lane_words keys[4] = {
        load_words(cells->previous_columns.key + column), load_words(columns[0].key + column),
        load_words(columns[1].key + column), load_words(cells->far_columns.key + column)};
    doubles x = v_load(columns[0].fraction + column);
    for (int row = 0; row < cells->height; row++) {
      spot y = {(uint32_t)rows[0].key[row], (uint32_t)rows[1].key[row], rows[0].fraction[row]};
      add_to_sums(&cells->sums[row][column],
                  v_mul(simplex_in_row(keys, x, y, cells->odd_rows[row]), v_splat(scale)));
    }
  }
}

/* Adding 0 keeps -0, which a tiny sum rounds to, out of the map. */
static WHIM_TARGET void WHIM_KERNEL(round_row)(const double *sums, float *out, int width) {
  if (width == BLOCK_SIDE) {
    /* A fixed count is one that compilers vectorize by themselves. */
    for (int i = 0; i < BLOCK_SIDE; i++) out[i] = (float)sums[i] + 0.0F;
  } else {
    for (int i = 0; i < width; i++) out[i] = (float)sums[i] + 0.0F;
  }
}
