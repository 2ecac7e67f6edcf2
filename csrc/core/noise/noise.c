#include "noise.h"

#include "../base/elementary.h"
#include "../simd/double_lanes.h"

/* A lattice point's key is its cells times these, joined by exclusive or. */
#define KEY_X 0x9E3779B1U
#define KEY_Y 0x85EBCA77U
#define KEY_Z 0xC2B2AE3DU

/* Only the top bits of the result are well mixed. */
#define SCRAMBLE(key) (((key) ^ ((key) >> 15)) * 0x2C1B3C6DU)

#define FADE(t) ((t) * (t) * (t) * ((t) * ((t)*6 - 15) + 10))
#define LERP(a, b, t) ((a) + ((b) - (a)) * (t))

#define TAN_SIXTEENTH_TURN 0.41421356237309503
#define SKEW_2 0.36602540378443865   /* (sqrt(3) - 1) / 2 */
#define UNSKEW_2 0.21132486540518713 /* (3 - sqrt(3)) / 6 */

/* For each kind and dimension, just under 1 over the most that any choice of gradients can give. */
static const double SCALES[2][3] = {{1.9999, 1.398, 0.9649}, {3.1604, 92.42, 76.88}};

static const uint32_t KEYS[3] = {KEY_X, KEY_Y, KEY_Z};

/* A coordinate along one axis of the lattice. */
typedef struct spot {
  uint32_t key;
  double fraction; /* from 0 to 1 */
} spot;

/* Past 2^52 a double has no fraction left, and everything is one lattice point. */
WHIM_INLINE spot split_coordinate(double coordinate, uint32_t origin, int along) {
  if (WHIM_UNLIKELY(!(fabs(coordinate) < 4503599627370496.0))) coordinate = 0;
  int64_t cell = (int64_t)coordinate;
  cell -= (double)cell > coordinate;
  spot at = {((uint32_t)cell + origin) * KEYS[along], coordinate - (double)cell};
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
 * uses the first of each pair; simplex noise has one for each skewed coordinate. */
typedef struct block {
  double sums[BLOCK_SIDE][BLOCK_SIDE];
  axis columns[2], rows[2];
  int width, height;
} block;

#define WHIM_KERNELS "../noise/noise_kernels.h"
#include "../simd/each_width.h"

static double slope_at(uint32_t key) {
  /* Both ends count, so that the two signs are equally likely. */
  return (double)(SCRAMBLE(SCRAMBLE(key)) >> 16) * (2.0 / 65535) - 1;
}

static double perlin_1(const whim_octave *octave, const double *point) {
  spot at = locate(octave, point[0], 0);
  double x = at.fraction, from_left = slope_at(at.key) * x;
  return LERP(from_left, slope_at(at.key + KEY_X) * (x - 1), FADE(x));
}

static double simplex_1(const whim_octave *octave, const double *point) {
  spot at = locate(octave, point[0], 0);
  double sum = 0;
  for (uint32_t corner = 0; corner < 2; corner++) {
    double x = at.fraction - corner, reach = 1 - x * x, squared = reach * reach;
    sum += squared * squared * (slope_at(at.key + corner * KEY_X) * x);
  }
  return sum;
}

static double perlin_2(const whim_octave *octave, const double *point) {
  spot x = locate(octave, point[0], 0), y = locate(octave, point[1], 1);
  return perlin_between_scalar(perlin_line_at_scalar(x.key, y.key, x.fraction),
                               perlin_line_at_scalar(x.key, y.key + KEY_Y, x.fraction), y.fraction,
                               FADE(y.fraction));
}

static double simplex_2(const whim_octave *octave, const double *point) {
  spot xu = locate_skewed(octave, point[0], 0, 0), xv = locate_skewed(octave, point[0], 0, 1);
  spot yu = locate_skewed(octave, point[1], 1, 0), yv = locate_skewed(octave, point[1], 1, 1);
  return simplex_cell_scalar(xu.key + yu.key, xv.key + yv.key, xu.fraction + yu.fraction,
                             xv.fraction + yv.fraction);
}

/* The gradients point to the middles of a cube's twelve edges. */
WHIM_INLINE double along_gradient(uint32_t key, double x, double y, double z) {
  static const double EDGES[12][3] = {
      {1, 1, 0},  {-1, 1, 0},  {1, -1, 0}, {-1, -1, 0}, {1, 0, 1},  {-1, 0, 1},
      {1, 0, -1}, {-1, 0, -1}, {0, 1, 1},  {0, -1, 1},  {0, 1, -1}, {0, -1, -1},
  };
  const double *edge = EDGES[((SCRAMBLE(key) >> 16) * 12) >> 16];
  return edge[0] * x + edge[1] * y + edge[2] * z;
}

WHIM_INLINE double perlin_edge(spot x, uint32_t key, double y, double z) {
  double from_left = along_gradient(x.key ^ key, x.fraction, y, z);
  double from_right = along_gradient((x.key + KEY_X) ^ key, x.fraction - 1, y, z);
  return LERP(from_left, from_right, FADE(x.fraction));
}

WHIM_INLINE double perlin_face(spot x, spot y, uint32_t key, double z) {
  double from_low = perlin_edge(x, y.key ^ key, y.fraction, z);
  return LERP(from_low, perlin_edge(x, (y.key + KEY_Y) ^ key, y.fraction - 1, z), FADE(y.fraction));
}

static double perlin_3(const whim_octave *octave, const double *point) {
  spot x = locate(octave, point[0], 0), y = locate(octave, point[1], 1);
  spot z = locate(octave, point[2], 2);
  double from_front = perlin_face(x, y, z.key, z.fraction);
  return LERP(from_front, perlin_face(x, y, z.key + KEY_Z, z.fraction - 1), FADE(z.fraction));
}

/* The corner that lies `i`, `j` and `k` cells on from `at`. */
WHIM_INLINE double simplex_corner_3(const spot at[3], uint32_t i, uint32_t j, uint32_t k) {
  double u = at[0].fraction - i, v = at[1].fraction - j, w = at[2].fraction - k;
  double unskew = (u + v + w) * (1.0 / 6), x = u - unskew, y = v - unskew, z = w - unskew;
  /* A radius of 0.6, as is often used, reaches past the simplex and leaves seams. */
  double reach = 0.5 - (x * x + y * y + z * z);
  double inside = 0.5 * (reach + fabs(reach)), squared = inside * inside;
  uint32_t key = (at[0].key + i * KEY_X) ^ (at[1].key + j * KEY_Y) ^ (at[2].key + k * KEY_Z);
  return squared * squared * along_gradient(key, x, y, z);
}

static double simplex_3(const whim_octave *octave, const double *point) {
  double skew = (point[0] + point[1] + point[2]) * (1.0 / 3);
  spot at[3] = {locate(octave, point[0] + skew, 0), locate(octave, point[1] + skew, 1),
                locate(octave, point[2] + skew, 2)};
  /* The path to the far corner takes the axes in the order of their fractions. */
  uint32_t uv = at[0].fraction >= at[1].fraction, uw = at[0].fraction >= at[2].fraction;
  uint32_t vw = at[1].fraction >= at[2].fraction, vu = uv ^ 1, wu = uw ^ 1, wv = vw ^ 1;
  return simplex_corner_3(at, 0, 0, 0) + simplex_corner_3(at, uv & uw, vu & vw, wu & wv) +
         simplex_corner_3(at, uv | uw, vu | vw, wu | wv) + simplex_corner_3(at, 1, 1, 1);
}

double whim_noise_at(const whim_noise *noise, const double *point, int dimensions) {
  static double (*const SAMPLERS[2][3])(const whim_octave *, const double *) = {
      {perlin_1, perlin_2, perlin_3},
      {simplex_1, simplex_2, simplex_3},
  };
  double sum = 0;
  for (const whim_octave *octave = noise->octaves; octave < noise->octaves + noise->count;
       octave++) {
    double scale = octave->amplitude * SCALES[noise->simplex][dimensions - 1];
    sum += SAMPLERS[noise->simplex][dimensions - 1](octave, point) * scale;
  }
  return sum;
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

/* The centres of a block's worth of the `total` cells along an axis. Returns how many there are. */
static int find_centres(double *centres, double corner, double cell, int first, int total) {
  int count = total - first < BLOCK_SIDE ? total - first : BLOCK_SIDE;
  for (int i = 0; i < count; i++) centres[i] = corner + (first + i + 0.5) * cell;
  return count;
}

void whim_noise_fill(const whim_noise *noise, const whim_map *map, whim_simd level) {
  void (*add)(block *, double) =
      noise->simplex ? WHIM_FOR_WIDTH(level, add_simplex) : WHIM_FOR_WIDTH(level, add_perlin);
  block cells;
  double xs[BLOCK_SIDE], ys[BLOCK_SIDE];
  /* The last vector of a row may reach past its last column. */
  memset(cells.columns, 0, sizeof cells.columns);
  for (int top = 0; top < map->height; top += BLOCK_SIDE) {
    cells.height = find_centres(ys, map->y, map->cell, top, map->height);
    for (int left = 0; left < map->width; left += BLOCK_SIDE) {
      cells.width = find_centres(xs, map->x, map->cell, left, map->width);
      memset(cells.sums, 0, (size_t)cells.height * sizeof *cells.sums);
      for (int i = 0; i < noise->count; i++) {
        const whim_octave *octave = &noise->octaves[i];
        lay_out_axis(cells.columns, noise->simplex, octave, 0, xs, cells.width);
        lay_out_axis(cells.rows, noise->simplex, octave, 1, ys, cells.height);
        add(&cells, octave->amplitude * SCALES[noise->simplex][1]);
      }
      for (int row = 0; row < cells.height; row++) {
        float *out = map->cells + (size_t)(top + row) * map->stride + left;
        WHIM_FOR_WIDTH(level, round_row)(cells.sums[row], out, cells.width);
      }
    }
  }
}
