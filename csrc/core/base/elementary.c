#include "elementary.h"

static double multiplied_power(double base, uint32_t exponent) {
  double result = 1;
  for (; exponent != 0; exponent >>= 1) {
    if (exponent & 1) result *= base;
    base *= base;
  }
  return result;
}

double whim_pow(double base, double exponent) {
  if (fabs(exponent) <= WHIM_MAX_MULTIPLIED_POWER && exponent == (int32_t)exponent) {
    double power = multiplied_power(base, (uint32_t)fabs(exponent));
    return exponent < 0 ? 1 / power : power;
  }
  if (base == 1) return 1;
  if (base >= 0) return exponent == 0.5 ? sqrt(fabs(base)) : whim_exp(exponent * whim_log(base));

  bool whole = exponent == floor(exponent);
  if (!whole && base != -HUGE_VAL) return NAN;
  double size = base == -1 ? 1 : whim_exp(exponent * whim_log(-base));
  return whole && exponent / 2 != floor(exponent / 2) ? -size : size;
}

double whim_sin_turns(double turns) {
  double quarters = 4 * (turns - floor(turns));
  double q = quarters <= 1 ? quarters : quarters <= 3 ? 2 - quarters : quarters - 4;
  double z = q * q, z2 = z * z;
  double series = (0.5707963267945817 + z * -0.07516777068867264) +
                  z2 * ((0.004524855270078895 + z * -0.00015689746941542382) +
                        z2 * (3.540397239029335e-06 + z * -5.4304123615475227e-08));
  /* This form is exact at every quarter turn. */
  return q + q * (1 - z) * series;
}
