/*
 * Picks the vector width at run time, so that one binary serves every CPU.
 * A kernel is written once and compiled for each width by each_width.h.
 */
#ifndef WHIM_SIMD_H
#define WHIM_SIMD_H

#include "../base/platform.h"

#define WHIM_PASTE(a, b) a##b
#define WHIM_JOIN(a, b) WHIM_PASTE(a, b) /* expands them first */

typedef enum whim_simd {
  WHIM_SIMD_SCALAR,
  WHIM_SIMD_128, /* SSE2 or NEON */
  WHIM_SIMD_AVX2,
  WHIM_SIMD_AVX512,
  WHIM_SIMD_LEVELS
} whim_simd;

/* The AVX-512 and NEON kernels need the vector types of gcc or clang. On Windows, gcc does not
 * align the stack for more than 128 bits. */
#if defined(_M_ARM64EC)
#define WHIM_SIMD_WIDEST 0
#elif defined(WHIM_GNU_C) && defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))
#define WHIM_SIMD_WIDEST 3
#elif defined(_MSC_VER) && defined(_M_X64)
#define WHIM_SIMD_WIDEST 2
#elif defined(WHIM_GNU_C) && (defined(__SSE2__) || defined(__aarch64__))
#define WHIM_SIMD_WIDEST 1
#else
#define WHIM_SIMD_WIDEST 0
#endif

#define WHIM_UP_TO_0(level, name) ((void)(level), name##_scalar)
#define WHIM_UP_TO_1(level, name) ((level) == WHIM_SIMD_128 ? name##_128 : name##_scalar)
#define WHIM_UP_TO_2(level, name)                                                                  \
  ((level) == WHIM_SIMD_AVX2 ? name##_avx2 : WHIM_UP_TO_1(level, name))
#define WHIM_UP_TO_3(level, name)                                                                  \
  ((level) == WHIM_SIMD_AVX512 ? name##_avx512 : WHIM_UP_TO_2(level, name))
#define WHIM_FOR_WIDTH WHIM_JOIN(WHIM_UP_TO_, WHIM_SIMD_WIDEST)

/* The widest level that both this build and this CPU have. Every narrower one works too. */
WHIM_INTERNAL whim_simd whim_simd_widest(void);

WHIM_INTERNAL const char *whim_simd_name(whim_simd level);

#endif
