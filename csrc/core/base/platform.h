/*
 * Compiler settings that every other file relies on. Include it before anything that computes.
 *
 * One seed gives one game only if every + - * / rounds as IEEE 754 says. LuaRocks passes no
 * per-module flags, so fused multiply-add is turned off here, in source.
 */
#ifndef WHIM_PLATFORM_H
#define WHIM_PLATFORM_H

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) ||           \
    defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(_M_FP_FAST)
#error                                                                                             \
    "whim needs exact floating point: build it without -ffast-math or its parts, -Ofast or /fp:fast"
#endif

#if (defined(__FLT_EVAL_METHOD__) && (__FLT_EVAL_METHOD__ == 2 || __FLT_EVAL_METHOD__ < 0)) ||     \
    (defined(_M_IX86_FP) && _M_IX86_FP < 2)
#error                                                                                             \
    "whim needs exact floating point: on 32-bit x86, build it with -msse2 -mfpmath=sse or /arch:SSE2"
#endif

#if defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ == 1
#error "whim needs exact floating point: on s390x, build it with -fexcess-precision=fast"
#endif

#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__) && __GNUC__ >= 12 && defined(__x86_64__) && defined(__ELF__)
/* A think calls Lua some hundreds of times, so a jump through the linker's table counts too. */
#pragma GCC optimize("fp-contract=off", "no-plt")
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In MSVC's mode, clang keeps GNU C's attributes, builtins and vectors, but does not say so. */
#if defined(__GNUC__) || defined(__clang__)
#define WHIM_GNU_C
#endif

/* Shared between whim's files, but not exported from the library. whim.c is one file. */
#if defined(WHIM_AMALGAMATED)
#define WHIM_INTERNAL static
#elif defined(__GNUC__) && !defined(_WIN32) && !defined(__CYGWIN__)
#define WHIM_INTERNAL __attribute__((visibility("hidden")))
#else
#define WHIM_INTERNAL
#endif

/* Declares a constant that one file defines with WHIM_INTERNAL. */
#if defined(WHIM_AMALGAMATED)
#define WHIM_EXTERN static
#else
#define WHIM_EXTERN WHIM_INTERNAL extern
#endif

#if defined(WHIM_GNU_C)
#define WHIM_INLINE static inline __attribute__((always_inline, unused))
#define WHIM_NOINLINE __attribute__((noinline))
#define WHIM_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define WHIM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define WHIM_PREFETCH(address) __builtin_prefetch(address)
#else
#define WHIM_PREFETCH(address) ((void)(address))
#if defined(_MSC_VER)
#define WHIM_INLINE static __forceinline
#define WHIM_NOINLINE __declspec(noinline)
#else
#define WHIM_INLINE static inline
#define WHIM_NOINLINE
#endif
#define WHIM_LIKELY(condition) (condition)
#define WHIM_UNLIKELY(condition) (condition)
#endif

/* The place of the lowest 1. There is one. */
WHIM_INLINE int whim_lowest_bit(uint64_t bits) {
#if defined(WHIM_GNU_C)
  return __builtin_ctzll(bits);
#else
  int bit = 0;
  while (!(bits >> bit & 1)) bit++;
  return bit;
#endif
}

WHIM_INLINE int whim_highest_bit(uint64_t bits) {
#if defined(WHIM_GNU_C)
  return 63 - __builtin_clzll(bits);
#else
  int bit = 63;
  while (!(bits >> bit & 1)) bit--;
  return bit;
#endif
}

#endif
