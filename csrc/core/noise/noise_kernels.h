/*
 * Noise in two dimensions, over a block of cells. noise.c includes this once for each vector width,
 * and uses the scalar copy for single points.
 *
 * A vector of `reals` has a vector of `words` beside it, with each lane's word in both halves of
 * the lane. So a comparison of doubles masks words, and a word's bits choose between doubles,
 * with no conversion either way.
 */
#define reals WHIM_KERNEL(reals)
#define words WHIM_KERNEL(words)
#define KERNEL WHIM_INLINE WHIM_TARGET

#if WHIM_VECTOR_BYTES == 0
typedef double reals;
typedef uint32_t words;
#define LANES 1
#define WHERE(comparison) (0U - (uint32_t)(comparison))
#define WHERE_TOP_BIT(word) (0U - ((word) >> 31))
#define ONLY(mask, x) whim_double_of(whim_bits_of(x) & in_both_halves(mask))
#define FLIP_BY_TOP_BIT(word, x) whim_double_of(whim_bits_of(x) ^ (in_both_halves(word) & SIGN))
#define XOR(a, b) whim_double_of(whim_bits_of(a) ^ whim_bits_of(b))
#else
#define longs WHIM_KERNEL(longs)
#define ints WHIM_KERNEL(ints)
typedef double reals __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef uint32_t words __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef uint64_t longs __attribute__((vector_size(WHIM_VECTOR_BYTES)));
typedef int32_t ints __attribute__((vector_size(WHIM_VECTOR_BYTES)));
#define LANES (WHIM_VECTOR_BYTES / 8)
#define WHERE(comparison) ((words)(comparison))
#define WHERE_TOP_BIT(word) ((words)((ints)(word) >> 31))
#define ONLY(mask, x) ((reals)((mask) & (words)(x)))
#define FLIP_BY_TOP_BIT(word, x) ((reals)((longs)(x) ^ ((longs)(word)&SIGN)))
#define XOR(a, b) ((reals)((longs)(a) ^ (longs)(b)))
#endif

#define load_reals WHIM_KERNEL(load_reals)
#define load_words WHIM_KERNEL(load_words)
#define all WHIM_KERNEL(all)
#define accumulate WHIM_KERNEL(accumulate)
#define gradient WHIM_KERNEL(gradient)
#define gradient_at WHIM_KERNEL(gradient_at)
#define perlin_line WHIM_KERNEL(perlin_line)
#define perlin_line_at WHIM_KERNEL(perlin_line_at)
#define perlin_between WHIM_KERNEL(perlin_between)
#define simplex_corner WHIM_KERNEL(simplex_corner)
#define simplex_cell WHIM_KERNEL(simplex_cell)

KERNEL reals load_reals(const double *from) {
  reals loaded;
  memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

KERNEL words load_words(const uint64_t *from) {
  words loaded;
  memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

KERNEL reals all(double x) {
  reals zero = {0};
  return x - zero;
}

KERNEL void accumulate(double *sums, reals x) {
  reals sum = load_reals(sums) + x;
  memcpy(sums, &sum, sizeof sum);
}

typedef struct gradient {
  reals x, y;
} gradient;

/* One of eight directions of equal length, none along an axis or a diagonal. */
KERNEL gradient gradient_at(words key) {
  words hash = SCRAMBLE(key);
  reals swap = ONLY(WHERE_TOP_BIT(hash << 2), XOR(all(1), all(TAN_SIXTEENTH_TURN)));
  gradient g = {FLIP_BY_TOP_BIT(hash, XOR(all(1), swap)),
                FLIP_BY_TOP_BIT(hash << 1, XOR(all(TAN_SIXTEENTH_TURN), swap))};
  return g;
}

/* Classic noise on a line of the lattice, and its slope across the line. Every row of cells between
 * two lines shares them, which leaves little to do for each cell. */
typedef struct perlin_line {
  reals value, slope;
} perlin_line;

KERNEL perlin_line perlin_line_at(words column_key, uint32_t row_key, reals x) {
  gradient left = gradient_at(column_key ^ row_key);
  gradient right = gradient_at((column_key + KEY_X) ^ row_key);
  reals faded = FADE(x), from_left = left.x * x;
  perlin_line line = {LERP(from_left, right.x * (x - 1), faded), LERP(left.y, right.y, faded)};
  return line;
}

KERNEL reals perlin_between(perlin_line low, perlin_line high, double y, double faded) {
  reals from_low = low.value + low.slope * y;
  return LERP(from_low, high.value + high.slope * (y - 1), faded);
}

static WHIM_TARGET void WHIM_KERNEL(add_perlin)(block *cells, double scale) {
  const axis *columns = &cells->columns[0], *rows = &cells->rows[0];
  const int height = cells->height;
  double faded[BLOCK_SIDE];
  for (int row = 0; row < height; row++) faded[row] = FADE(rows->fraction[row]);
  for (int column = 0; column < cells->width; column += LANES) {
    words column_key = load_words(columns->key + column);
    reals x = load_reals(columns->fraction + column);
    uint32_t high_key = (uint32_t)rows->key[0];
    perlin_line high = perlin_line_at(column_key, high_key, x);
    for (int row = 0; row < height;) {
      uint32_t key = (uint32_t)rows->key[row];
      perlin_line low = key == high_key ? high : perlin_line_at(column_key, key, x);
      high_key = key + KEY_Y;
      high = perlin_line_at(column_key, high_key, x);
      do {
        reals value = perlin_between(low, high, rows->fraction[row], faded[row]);
        accumulate(&cells->sums[row][column], value * scale);
      } while (++row < height && (uint32_t)rows->key[row] == key);
    }
  }
}

KERNEL reals simplex_corner(words key, reals x, reals y) {
  gradient g = gradient_at(key);
  reals reach = 0.5 - (x * x + y * y), squared = reach * reach;
  return ONLY(WHERE(reach > 0), squared * squared * (g.x * x + g.y * y));
}

/* `u` and `v` are in the skewed lattice. Each is the sum of two fractions, so it may carry. */
KERNEL reals simplex_cell(words key_u, words key_v, reals u, reals v) {
  words carry_u = WHERE(u >= 1), carry_v = WHERE(v >= 1);
  u -= ONLY(carry_u, all(1));
  v -= ONLY(carry_v, all(1));
  key_u += carry_u & KEY_X;
  key_v += carry_v & KEY_Y;
  words along_u = WHERE(u > v);
  reals unskew = (u + v) * UNSKEW_2, x = u - unskew, y = v - unskew;
  reals step = ONLY(along_u, all(1));
  words middle_key = (key_u + (along_u & KEY_X)) ^ (key_v + (~along_u & KEY_Y));
  reals first = simplex_corner(key_u ^ key_v, x, y);
  reals middle = simplex_corner(middle_key, x + (UNSKEW_2 - step), y + ((UNSKEW_2 - 1) + step));
  reals last = simplex_corner((key_u + KEY_X) ^ (key_v + KEY_Y), x + (2 * UNSKEW_2 - 1),
                              y + (2 * UNSKEW_2 - 1));
  return first + middle + last;
}

static WHIM_TARGET void WHIM_KERNEL(add_simplex)(block *cells, double scale) {
  const axis *columns = cells->columns, *rows = cells->rows;
  for (int row = 0; row < cells->height; row++) {
    uint32_t key_u = (uint32_t)rows[0].key[row], key_v = (uint32_t)rows[1].key[row];
    double u = rows[0].fraction[row], v = rows[1].fraction[row];
    for (int column = 0, width = cells->width; column < width; column += LANES) {
      reals value = simplex_cell(load_words(columns[0].key + column) + key_u,
                                 load_words(columns[1].key + column) + key_v,
                                 load_reals(columns[0].fraction + column) + u,
                                 load_reals(columns[1].fraction + column) + v);
      accumulate(&cells->sums[row][column], value * scale);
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

#undef reals
#undef words
#undef longs
#undef ints
#undef KERNEL
#undef LANES
#undef WHERE
#undef WHERE_TOP_BIT
#undef ONLY
#undef FLIP_BY_TOP_BIT
#undef XOR
#undef load_reals
#undef load_words
#undef all
#undef accumulate
#undef gradient
#undef gradient_at
#undef perlin_line
#undef perlin_line_at
#undef perlin_between
#undef simplex_corner
#undef simplex_cell
