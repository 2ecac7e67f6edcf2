#include "simd.h"

whim_simd whim_simd_widest(void) {
#if WHIM_SIMD_WIDEST == 3
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2")) return WHIM_SIMD_128;
  bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  return avx512 ? WHIM_SIMD_AVX512 : WHIM_SIMD_AVX2;
#else
  return (whim_simd)WHIM_SIMD_WIDEST;
#endif
}

const char *whim_simd_name(whim_simd level) {
#if defined(__aarch64__)
  static const char *const names[WHIM_SIMD_LEVELS] = {"scalar", "neon", "avx2", "avx512"};
#else
  static const char *const names[WHIM_SIMD_LEVELS] = {"scalar", "sse2", "avx2", "avx512"};
#endif
  return names[level];
}
