/* gcc would pack the generator's four words into one vector store, which the next draw then waits
 * for. That doubles the time of a draw. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-slp-vectorize")
#endif

#include "normal.h"

#include "../base/elementary.h"

enum { LAYER_BITS = 7, LAYERS = 1 << LAYER_BITS, HALF_POSITIONS = 1 << (31 - LAYER_BITS) };

/*
 * The half widths of 128 layers of equal area v = 9.912563035336461e-3 under f(x) = exp(-x^2 / 2).
 * With whim_exp and whim_log, EDGES[0] is v / f(EDGES[1]), and from there on
 * EDGES[i + 1] = sqrt(-2 log(v / EDGES[i] + f(EDGES[i]))). Layer 0 holds the tail.
 */
static const double EDGES[LAYERS + 1] = {
    3.7130862467332646,  3.442619855896652,   3.223084984578333,
    3.0832288582136402,  2.97869625264451,    2.894344007018397,
    2.823125350545734,   2.7611693723840416,  2.7061135731173276,
    2.656406411256584,   2.61097224842717,    2.569033625920275,
    2.530009672384273,   2.4934545220909348,  2.45901817740762,
    2.426420645529068,   2.3954342780062214,  2.365871370112892,
    2.337575241334484,   2.310413683693984,   2.284274059672587,
    2.259059573864367,   2.2346863955865692,  2.211081408874139,
    2.1881804320708573,  2.1659267937451916,  2.1442701823564487,
    2.1231657086692914,  2.1025731351842913,  2.0824562379871288,
    2.0627822745034803,  2.043521536650221,   2.0246469733724943,
    2.0061338699585294,  1.9879595741225793,  1.9701032608491351,
    1.9525457295482636,  1.9352692282914465,  1.9182573008597352,
    1.9014946531008228,  1.8849670357033557,  1.8686611409891447,
    1.8525645117223195,  1.8366654602537884,  1.8209529965928195,
    1.8054167642158723,  1.7900469825956602,  1.774834395580999,
    1.75977022489399,    1.7448461281080205,  1.7300541605579858,
    1.7153867407080123,  1.7008366185643118,  1.6863968467735508,
    1.6720607540919297,  1.657821920948285,   1.6436741568570588,
    1.6296114794647414,  1.6156280950371484,  1.6017183802151964,
    1.5878768648841888,  1.5740982160164214,  1.560377222359492,
    1.5467087798533172,  1.5330878776677677,  1.519509584760189,
    1.5059690368580418,  1.4924614237765843,  1.4789819769850223,
    1.465525957336931,   1.4520886428820403,  1.4386653166766388,
    1.425251254504955,   1.4118417124400247,  1.3984319141258967,
    1.3850170377282898,  1.371592202422611,   1.3581524543243686,
    1.3446927517465184,  1.3312079496574682,  1.317692783200421,
    1.304141850119123,   1.2905495919164829,  1.2769102735504076,
    1.2632179614449255,  1.2494664995634313,  1.2356494832537406,
    1.2217602305303266,  1.207791750406173,   1.1937367078232033,
    1.179587384653891,   1.1653356361544729,  1.1509728421383962,
    1.1364898520024787,  1.1218769225716116,  1.1071236475228017,
    1.0922188768956733,  1.0771506248808622,  1.0619059636823307,
    1.0464709007511133,  1.0308302360549186,  1.0149673952378828,
    0.9988642334796081,  0.982500803502402,   0.9658550793887172,
    0.9489026254995917,  0.9316161966040494,  0.9139652510121117,
    0.8959153525693964,  0.8774274290996928,  0.858456843177947,
    0.8389522142791749,  0.8188539066821428,  0.7980920606261541,
    0.7765839878802417,  0.7542306644423442,  0.7309119106316525,
    0.7064796113234643,  0.6807479186545442,  0.6534786387218842,
    0.6243585973141901,  0.5929629424458406,  0.5586921783788593,
    0.5206560387287137,  0.47743783725825656, 0.4265479863093016,
    0.36287143103685293, 0.272320864718418,   0,
};

static double density(double x) {
  return whim_exp(-0.5 * x * x);
}

static double exponential(whim_rng *rng) {
  return -whim_log(1 - whim_rng_uniform(rng));
}

static double tail(whim_rng *rng) {
  for (;;) {
    double beyond = exponential(rng) / EDGES[1];
    if (2 * exponential(rng) >= beyond * beyond) return EDGES[1] + beyond;
  }
}

/* A word's low bits choose the layer, and the rest a point across it. */
WHIM_INLINE double point_of(uint32_t word) {
  double position = (int32_t)(word >> LAYER_BITS) - (HALF_POSITIONS - 0.5);
  return position * (1.0 / HALF_POSITIONS) * EDGES[word % LAYERS];
}

/* For a point in the part of its layer that sticks out past the layer above. */
static WHIM_NOINLINE double draw_at_edge(whim_rng *rng, uint32_t word) {
  for (;; word = whim_rng_next(rng)) {
    uint32_t layer = word % LAYERS;
    double x = point_of(word);
    if (fabs(x) < EDGES[layer + 1]) return x;
    if (layer == 0) return x < 0 ? -tail(rng) : tail(rng);
    double bottom = density(EDGES[layer]), top = density(EDGES[layer + 1]);
    if (bottom + whim_rng_uniform(rng) * (top - bottom) < density(x)) return x;
  }
}

WHIM_INLINE double draw(whim_rng *rng) {
  uint32_t word = whim_rng_next(rng);
  double x = point_of(word);
  return WHIM_LIKELY(fabs(x) < EDGES[word % LAYERS + 1]) ? x : draw_at_edge(rng, word);
}

double whim_rng_normal(whim_rng *rng) {
  return draw(rng);
}

/* The draw that belongs to one step of a walk. */
static double draw_for(const whim_rng *key, int64_t step) {
  uint32_t low = (uint32_t)step, high = (uint32_t)((uint64_t)step >> 32);
  whim_rng rng;
  for (int i = 0; i < 4; i++) {
    rng.state[i] = whim_mix(whim_mix(low + key->origin[i]) + high + key->origin[(i + 1) & 3]);
  }
  rng.state[0] |= 1;
  return draw(&rng);
}

/*
 * Levy's construction. The walk is first placed at steps 1, 2, 4, 8 and so on, until it is past the
 * step that is wanted. That last span is then halved again and again, each middle being drawn given
 * the two ends. Every step is a power of two or the middle of exactly one span, so it has one draw.
 */
double whim_walk_at(const whim_rng *key, double steps) {
  int64_t side = steps < 0 ? -1 : 1, first = 0, span = 1;
  double distance = fabs(steps), at_first = 0, at_last = draw_for(key, side);
  while ((double)(first + span) < distance) {
    first = span = first + span;
    at_first = at_last;
    at_last += sqrt((double)span) * draw_for(key, side * (first + span));
  }
  while (span > 1) {
    double spread = 0.5 * sqrt((double)span);
    span /= 2;
    double at_middle = 0.5 * (at_first + at_last) + spread * draw_for(key, side * (first + span));
    if ((double)(first + span) < distance) {
      first += span;
      at_first = at_middle;
    } else {
      at_last = at_middle;
    }
  }
  double part = distance - (double)first;
  return at_first * (1 - part) + at_last * part;
}
