#include "noise.h"

#include "../base/elementary.h"
#include "../simd/lanes.h"

/* A lattice point's key is its cells times these, joined by exclusive or. */
#define KEY_X 0x9E3779B1U
#define KEY_Y 0x85EBCA77U
#define KEY_Z 0xC2B2AE3DU

/* t^3 (6t^2 - 15t + 10) */
#define FADE(op, t)                                                                                \
  op##mul(op##mul(op##mul(t, t), t),                                                               \
          op##add(op##mul(t, op##sub(op##mul(t, op##splat(6)), op##splat(15))), op##splat(10)))
#define LERP(op, a, b, t) op##add(a, op##mul(op##sub(b, a), t))

#define TAN_SIXTEENTH_TURN 0.41421356237309503
#define SKEW_2 0.36602540378443865   /* (sqrt(3) - 1) / 2 */
#define UNSKEW_2 0.21132486540518713 /* (3 - sqrt(3)) / 6 */

/* For each kind and dimension, just under 1 over the most that any choice of gradients can give. */
static const double SCALES[2][3] = {{1.9999, 1.398, 0.9649}, {3.1604, 92.42, 76.88}};

static const uint32_t KEYS[3] = {KEY_X, KEY_Y, KEY_Z};

/* A coordinate along one axis of the lattice. */
typedef struct spot {
  uint32_t key, next; /* of the lattice points before and after it */
  double fraction;    /* from 0 to 1 */
} spot;

/* Past 2^52 a double has no fraction left, and everything is one lattice point. */
WHIM_INLINE spot split_coordinate(double coordinate, uint32_t origin, int along) {
  if (WHIM_UNLIKELY(!(fabs(coordinate) < 4503599627370496.0))) coordinate = 0;
  int64_t cell = (int64_t)coordinate;
  cell -= (double)cell > coordinate;
  uint32_t key = ((uint32_t)cell + origin) * KEYS[along];
  spot at = {key, key + KEYS[along], coordinate - (double)cell};
  return at;
}

WHIM_INLINE spot locate(const whim_octave *octave, double position, int along) {
  return split_coordinate(position * octave->frequency + octave->shift[along],
                          octave->origin[along], along);
}

/* The skew is linear, so a skewed coordinate is a part that depends on x alone plus a part that
 * depends on y alone. This is the part of coordinate `along` that comes from axis `from`. */
WHIM_INLINE spot locate_skewed(const whim_octave *octave, double position, int from, int along) {
  if (from == along) return locate(octave, position * (1 + SKEW_2), along);
  return split_coordinate(position * SKEW_2 * octave->frequency, 0, along);
}

/* Positions a whole number of periods apart come to the same bits. */
static WHIM_NOINLINE double in_first_period(double position, double period) {
  if (period == 0) return position;
  double rest = fmod(position, period);
  return rest < 0 ? rest + period : rest;
}

/* The bound keeps sums of cells exact in a double, which the portable back end needs. */
WHIM_INLINE double tiled_coordinate(const whim_octave *octave, const whim_tile_axis *tilings,
                                    double position, int along) {
  double coordinate = position * tilings[along].frequency + octave->shift[along];
  return fabs(coordinate) < 70368744177664.0 ? coordinate : 0;
}

WHIM_INLINE int64_t lattice_cell(double coordinate) {
  int64_t cell = (int64_t)coordinate;
  return cell - ((double)cell > coordinate);
}

WHIM_INLINE uint32_t wrapped_key(const whim_octave *octave, int64_t cell, int64_t cells,
                                 int along) {
  if (cell < 0 || cell >= cells) cell = (cell % cells + cells) % cells;
  return ((uint32_t)cell + octave->origin[along]) * KEYS[along];
}

/* With the keys of the lattice points `ahead` cells on. */
static spot locate_tiled(const whim_octave *octave, const whim_tile_axis *tilings, double position,
                         int along, int ahead) {
  double coordinate = tiled_coordinate(octave, tilings, position, along);
  int64_t cell = lattice_cell(coordinate), cells = tilings[along].cells;
  spot at = {wrapped_key(octave, cell + ahead, cells, along),
             wrapped_key(octave, cell + ahead + 1, cells, along), coordinate - (double)cell};
  return at;
}

/* An odd row of triangles is half a cell to the side of an even one. */
WHIM_INLINE bool in_odd_row(const whim_octave *octave, const whim_tile_axis *tilings, double y) {
  return lattice_cell(tiled_coordinate(octave, tilings, y, 1)) % 2 != 0;
}

WHIM_INLINE uint64_t in_both_halves(uint32_t word) {
  return word * UINT64_C(0x100000001);
}

/* A multiple of every vector's lanes, and small enough for a block to stay in the nearest cache. */
enum { BLOCK_SIDE = 48 };

typedef struct axis {
  uint64_t key[BLOCK_SIDE]; /* in both halves */
  double fraction[BLOCK_SIDE];
} axis;

/* A part of a map, and where its columns and rows lie in the lattice of one octave. Classic noise
 * uses the first of each pair; simplex noise has one for each skewed coordinate. Tiled noise has
 * the keys of the next lattice points in the second, and its simplex kind needs the rest too. */
typedef struct block {
  double sums[BLOCK_SIDE][BLOCK_SIDE];
  axis columns[2], rows[2];
  int width, height;
  axis previous_columns, far_columns; /* a cell back, and two on */
  bool odd_rows[BLOCK_SIDE];
} block;

#define WHIM_KERNELS "../noise/noise_kernels.h"
#include "../simd/each_width.h"

static double slope_at(uint32_t key) {
  /* Both ends count, so that the two signs are equally likely. */
  return (double)(scramble_scalar(scramble_scalar(key)) >> 16) * (2.0 / 65535) - 1;
}

WHIM_INLINE double perlin_1(spot at) {
  double x = at.fraction, from_left = slope_at(at.key) * x;
  return LERP(s_, from_left, slope_at(at.next) * (x - 1), FADE(s_, x));
}

WHIM_INLINE double simplex_1(spot at) {
  double sum = 0;
  for (uint32_t corner = 0; corner < 2; corner++) {
    double x = at.fraction - corner, reach = 1 - x * x, squared = reach * reach;
    sum += squared * squared * (slope_at(corner ? at.next : at.key) * x);
  }
  return sum;
}

WHIM_INLINE double perlin_2(spot x, spot y) {
  return perlin_between_scalar(perlin_line_at_scalar(x.key, x.next, y.key, x.fraction),
                               perlin_line_at_scalar(x.key, x.next, y.next, x.fraction), y.fraction,
                               FADE(s_, y.fraction));
}

WHIM_INLINE double simplex_2(const whim_octave *octave, const double *point) {
  spot xu = locate_skewed(octave, point[0], 0, 0), xv = locate_skewed(octave, point[0], 0, 1);
  spot yu = locate_skewed(octave, point[1], 1, 0), yv = locate_skewed(octave, point[1], 1, 1);
  return simplex_cell_scalar(xu.key + yu.key, xv.key + yv.key, xu.fraction + yu.fraction,
                             xv.fraction + yv.fraction);
}

static double tiled_simplex_2(const whim_octave *octave, const whim_tile_axis *tilings,
                              const double *point) {
  spot back = locate_tiled(octave, tilings, point[0], 0, -1);
  spot on = locate_tiled(octave, tilings, point[0], 0, 1);
  spot y = locate_tiled(octave, tilings, point[1], 1, 0);
  const uint32_t keys[4] = {back.key, back.next, on.key, on.next};
  return simplex_in_row_scalar(keys, on.fraction, y, in_odd_row(octave, tilings, point[1]));
}

/* The gradients point to the middles of a cube's twelve edges. */
WHIM_INLINE double along_gradient(uint32_t key, double x, double y, double z) {
  static const double EDGES[12][3] = {
      {1, 1, 0},  {-1, 1, 0},  {1, -1, 0}, {-1, -1, 0}, {1, 0, 1},  {-1, 0, 1},
      {1, 0, -1}, {-1, 0, -1}, {0, 1, 1},  {0, -1, 1},  {0, 1, -1}, {0, -1, -1},
  };
  const double *edge = EDGES[((scramble_scalar(key) >> 16) * 12) >> 16];
  return edge[0] * x + edge[1] * y + edge[2] * z;
}

WHIM_INLINE double perlin_edge(spot x, uint32_t key, double y, double z) {
  double from_left = along_gradient(x.key ^ key, x.fraction, y, z);
  double from_right = along_gradient(x.next ^ key, x.fraction - 1, y, z);
  return LERP(s_, from_left, from_right, FADE(s_, x.fraction));
}

WHIM_INLINE double perlin_face(spot x, spot y, uint32_t key, double z) {
  double from_low = perlin_edge(x, y.key ^ key, y.fraction, z);
  return LERP(s_, from_low, perlin_edge(x, y.next ^ key, y.fraction - 1, z), FADE(s_, y.fraction));
}

WHIM_INLINE double perlin_3(spot x, spot y, spot z) {
  double from_front = perlin_face(x, y, z.key, z.fraction);
  return LERP(s_, from_front, perlin_face(x, y, z.next, z.fraction - 1), FADE(s_, z.fraction));
}

/* A point in the skewed lattice of space. Only tiled noise uses more than `at`'s keys. */
typedef struct skewed {
  spot at[3];
  int64_t cells[3];
  const whim_octave *octave;
  const whim_tile_axis *tilings;
} skewed;

/* A lattice point repeats by where it is with the skew undone: a whole number of sixths. */
static uint32_t tiled_key_3(const skewed *point, uint32_t i, uint32_t j, uint32_t k) {
  int64_t cells[3] = {point->cells[0] + i, point->cells[1] + j, point->cells[2] + k};
  uint32_t key = 0;
  for (int along = 0; along < 3; along++) {
    int64_t sixths = 6 * cells[along] - (cells[0] + cells[1] + cells[2]);
    key ^= wrapped_key(point->octave, sixths, 6 * point->tilings[along].cells, along);
  }
  return key;
}

/* The corner that lies `i`, `j` and `k` cells on from the point's. */
WHIM_INLINE double simplex_corner_3(const skewed *point, uint32_t i, uint32_t j, uint32_t k) {
  const spot *at = point->at;
  double u = at[0].fraction - i, v = at[1].fraction - j, w = at[2].fraction - k;
  double unskew = (u + v + w) * (1.0 / 6), x = u - unskew, y = v - unskew, z = w - unskew;
  /* A radius of 0.6, as is often used, reaches past the simplex and leaves seams. */
  double reach = 0.5 - (x * x + y * y + z * z);
  double inside = 0.5 * (reach + fabs(reach)), squared = inside * inside;
  uint32_t key = (at[0].key + i * KEY_X) ^ (at[1].key + j * KEY_Y) ^ (at[2].key + k * KEY_Z);
  if (point->tilings) key = tiled_key_3(point, i, j, k);
  return squared * squared * along_gradient(key, x, y, z);
}

WHIM_INLINE double simplex_corners_3(const skewed *point) {
  /* The path to the far corner takes the axes in the order of their fractions. */
  const spot *at = point->at;
  uint32_t uv = at[0].fraction >= at[1].fraction, uw = at[0].fraction >= at[2].fraction;
  uint32_t vw = at[1].fraction >= at[2].fraction, vu = uv ^ 1, wu = uw ^ 1, wv = vw ^ 1;
  return simplex_corner_3(point, 0, 0, 0) + simplex_corner_3(point, uv & uw, vu & vw, wu & wv) +
         simplex_corner_3(point, uv | uw, vu | vw, wu | wv) + simplex_corner_3(point, 1, 1, 1);
}

WHIM_INLINE double simplex_3(const whim_octave *octave, const double *point) {
  double skew = (point[0] + point[1] + point[2]) * (1.0 / 3);
  skewed in = {.at = {locate(octave, point[0] + skew, 0), locate(octave, point[1] + skew, 1),
                      locate(octave, point[2] + skew, 2)}};
  return simplex_corners_3(&in);
}

static double tiled_simplex_3(const whim_octave *octave, const whim_tile_axis *tilings,
                              const double *point) {
  double plain[3];
  for (int i = 0; i < 3; i++) plain[i] = tiled_coordinate(octave, tilings, point[i], i);
  double skew = (plain[0] + plain[1] + plain[2]) * (1.0 / 3);
  skewed in = {.octave = octave, .tilings = tilings};
  for (int i = 0; i < 3; i++) {
    in.cells[i] = lattice_cell(plain[i] + skew);
    in.at[i].fraction = plain[i] + skew - (double)in.cells[i];
  }
  return simplex_corners_3(&in);
}

WHIM_INLINE double octave_at(const whim_octave *octave, bool simplex, const double *point,
                             int dimensions) {
  if (simplex && dimensions == 2) return simplex_2(octave, point);
  if (simplex && dimensions == 3) return simplex_3(octave, point);
  spot x = locate(octave, point[0], 0);
  if (dimensions == 1) return simplex ? simplex_1(x) : perlin_1(x);
  spot y = locate(octave, point[1], 1);
  return dimensions == 2 ? perlin_2(x, y) : perlin_3(x, y, locate(octave, point[2], 2));
}

static double tiled_octave_at(const whim_octave *octave, const whim_tile_axis *tilings,
                              bool simplex, const double *point, int dimensions) {
  if (simplex && dimensions == 2) return tiled_simplex_2(octave, tilings, point);
  if (simplex && dimensions == 3) return tiled_simplex_3(octave, tilings, point);
  spot x = locate_tiled(octave, tilings, point[0], 0, 0);
  if (dimensions == 1) return simplex ? simplex_1(x) : perlin_1(x);
  spot y = locate_tiled(octave, tilings, point[1], 1, 0);
  if (dimensions == 2) return perlin_2(x, y);
  return perlin_3(x, y, locate_tiled(octave, tilings, point[2], 2, 0));
}

WHIM_INLINE const whim_tile_axis *tilings_of(const whim_noise *noise, int octave, int dimensions) {
  return &noise->tilings[octave * WHIM_TILE_AXES + dimensions * (dimensions - 1) / 2];
}

static WHIM_NOINLINE double tiled_at(const whim_noise *noise, const double *point, int dimensions) {
  double inside[3] = {0, 0, 0}, sum = 0;
  for (int i = 0; i < dimensions; i++) inside[i] = in_first_period(point[i], noise->periods[i]);
  for (int i = 0; i < noise->count; i++) {
    const whim_octave *octave = &noise->octaves[i];
    const whim_tile_axis *tilings = tilings_of(noise, i, dimensions);
    double scale = octave->amplitude * SCALES[noise->simplex][dimensions - 1];
    sum += tiled_octave_at(octave, tilings, noise->simplex, inside, dimensions) * scale;
  }
  return sum;
}

WHIM_INLINE double sum_octaves(const whim_noise *noise, bool simplex, const double *point,
                               int dimensions) {
  double sum = 0;
  for (const whim_octave *octave = noise->octaves; octave < noise->octaves + noise->count;
       octave++) {
    double scale = octave->amplitude * SCALES[simplex][dimensions - 1];
    sum += octave_at(octave, simplex, point, dimensions) * scale;
  }
  return sum;
}

/* Constant arguments give each kind and dimension a loop of its own. */
double whim_noise_at(const whim_noise *noise, const double *point, int dimensions) {
  if (noise->tilings) return tiled_at(noise, point, dimensions);
  if (dimensions == 1) return sum_octaves(noise, noise->simplex, point, 1);
  if (dimensions == 2)
    return noise->simplex ? sum_octaves(noise, true, point, 2)
                          : sum_octaves(noise, false, point, 2);
  return noise->simplex ? sum_octaves(noise, true, point, 3) : sum_octaves(noise, false, point, 3);
}

WHIM_INLINE void set_spot(axis *line, int i, spot at) {
  line->key[i] = in_both_halves(at.key);
  line->fraction[i] = at.fraction;
}

WHIM_INLINE void lay_out_axis(axis lines[2], bool simplex, const whim_octave *octave, int from,
                              const double *centres, int count) {
  for (int i = 0; i < count; i++) {
    if (simplex) {
      set_spot(&lines[0], i, locate_skewed(octave, centres[i], from, 0));
      set_spot(&lines[1], i, locate_skewed(octave, centres[i], from, 1));
    } else {
      set_spot(&lines[0], i, locate(octave, centres[i], from));
    }
  }
}

static WHIM_NOINLINE void lay_out_tiled(block *cells, const whim_octave *octave,
                                        const whim_tile_axis *tilings, const double *xs,
                                        const double *ys) {
  for (int i = 0; i < cells->width; i++) {
    spot back = locate_tiled(octave, tilings, xs[i], 0, -1);
    spot on = locate_tiled(octave, tilings, xs[i], 0, 1);
    cells->previous_columns.key[i] = in_both_halves(back.key);
    cells->columns[0].key[i] = in_both_halves(back.next);
    cells->columns[0].fraction[i] = on.fraction;
    cells->columns[1].key[i] = in_both_halves(on.key);
    cells->far_columns.key[i] = in_both_halves(on.next);
  }
  for (int i = 0; i < cells->height; i++) {
    spot at = locate_tiled(octave, tilings, ys[i], 1, 0);
    set_spot(&cells->rows[0], i, at);
    cells->rows[1].key[i] = at.next;
    cells->odd_rows[i] = in_odd_row(octave, tilings, ys[i]);
  }
}

/* The centres of a block's worth of the `total` cells along an axis. Returns how many there are. */
static int find_centres(double *centres, double corner, double cell, int first, int total,
                        double period) {
  int count = total - first < BLOCK_SIDE ? total - first : BLOCK_SIDE;
  for (int i = 0; i < count; i++) centres[i] = corner + (first + i + 0.5) * cell;
  for (int i = 0; period > 0 && i < count; i++) centres[i] = in_first_period(centres[i], period);
  return count;
}

void whim_noise_fill(const whim_noise *noise, const whim_map *map, whim_simd level) {
  void (*add)(block *, double) =
      noise->simplex ? WHIM_FOR_WIDTH(level, add_simplex) : WHIM_FOR_WIDTH(level, add_perlin);
  block cells;
  double xs[BLOCK_SIDE], ys[BLOCK_SIDE];
  /* The last vector of a row may reach past its last column. */
  memset(cells.columns, 0, sizeof cells.columns);
  if (noise->tilings) {
    cells.previous_columns = cells.far_columns = cells.columns[0];
    add = noise->simplex ? WHIM_FOR_WIDTH(level, add_tiled_simplex)
                         : WHIM_FOR_WIDTH(level, add_tiled_perlin);
  }
  for (int top = 0; top < map->height; top += BLOCK_SIDE) {
    cells.height = find_centres(ys, map->y, map->cell, top, map->height, noise->periods[1]);
    for (int left = 0; left < map->width; left += BLOCK_SIDE) {
      cells.width = find_centres(xs, map->x, map->cell, left, map->width, noise->periods[0]);
      memset(cells.sums, 0, (size_t)cells.height * sizeof *cells.sums);
      for (int i = 0; i < noise->count; i++) {
        const whim_octave *octave = &noise->octaves[i];
        if (noise->tilings) {
          lay_out_tiled(&cells, octave, tilings_of(noise, i, 2), xs, ys);
        } else {
          lay_out_axis(cells.columns, noise->simplex, octave, 0, xs, cells.width);
          lay_out_axis(cells.rows, noise->simplex, octave, 1, ys, cells.height);
        }
        add(&cells, octave->amplitude * SCALES[noise->simplex][1]);
      }
      for (int row = 0; row < cells.height; row++) {
        float *out = map->cells + (size_t)(top + row) * map->stride + left;
        WHIM_FOR_WIDTH(level, round_row)(cells.sums[row], out, cells.width);
      }
    }
  }
}
