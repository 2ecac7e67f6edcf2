#include "simd.h"

#if WHIM_SIMD_WIDEST >= 2 && defined(_MSC_VER)
/* As in windows.h, whose macros would reach the rest of whim.c. */
__declspec(dllimport) int IsProcessorFeaturePresent(unsigned long feature);
enum { WINDOWS_AVX2 = 40, WINDOWS_AVX512F = 41 };
#endif

whim_simd whim_simd_widest(void) {
#if WHIM_SIMD_WIDEST >= 2 && defined(_MSC_VER)
  /* __builtin_cpu_supports needs clang's own library, which MSVC's linker is not given.
   * Every processor with AVX-512F has DQ, VL and BW too, but for the Xeon Phi. */
  if (!IsProcessorFeaturePresent(WINDOWS_AVX2)) return WHIM_SIMD_128;
  return IsProcessorFeaturePresent(WINDOWS_AVX512F) ? (whim_simd)WHIM_SIMD_WIDEST : WHIM_SIMD_AVX2;
#elif WHIM_SIMD_WIDEST == 3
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
