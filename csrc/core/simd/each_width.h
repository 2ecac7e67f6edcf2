/*
 * Includes the file that WHIM_KERNELS names once for each vector width. That file sees:
 *
 *     WHIM_VECTOR_BYTES   0 for scalar code, or 16, 32 or 64
 *     WHIM_KERNEL(name)   the name with this width's suffix
 *     WHIM_TARGET         the attribute that each of its functions needs
 *
 * WHIM_FOR_WIDTH(level, name) then picks one of the copies. There is no include guard on purpose.
 */
#include "simd.h"

#undef WHIM_KERNEL
#define WHIM_VECTOR_BYTES 0
#define WHIM_KERNEL(name) name##_scalar
#define WHIM_TARGET
#include WHIM_KERNELS
#undef WHIM_VECTOR_BYTES
#undef WHIM_KERNEL

#if WHIM_SIMD_WIDEST >= 1
#define WHIM_VECTOR_BYTES 16
#define WHIM_KERNEL(name) name##_128
#include WHIM_KERNELS
#undef WHIM_VECTOR_BYTES
#undef WHIM_KERNEL
#endif
#undef WHIM_TARGET

#if WHIM_SIMD_WIDEST >= 2
#define WHIM_VECTOR_BYTES 32
#define WHIM_KERNEL(name) name##_avx2
#if defined(WHIM_GNU_C)
#define WHIM_TARGET __attribute__((target("avx2")))
#else
#define WHIM_TARGET /* MSVC allows any intrinsic anywhere */
#endif
#include WHIM_KERNELS
#undef WHIM_VECTOR_BYTES
#undef WHIM_KERNEL
#undef WHIM_TARGET
#endif

#if WHIM_SIMD_WIDEST == 3
#define WHIM_VECTOR_BYTES 64
#define WHIM_KERNEL(name) name##_avx512
/* These clangs make the full width a feature of its own, which a build may have turned off. */
#if defined(__clang__) && __clang_major__ >= 18 && __clang_major__ <= 21 &&                        \
    !defined(__apple_build_version__)
#define WHIM_TARGET __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw,evex512")))
#else
#define WHIM_TARGET __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw")))
#endif
#include WHIM_KERNELS
#undef WHIM_VECTOR_BYTES
#undef WHIM_KERNEL
#undef WHIM_TARGET
#endif

#undef WHIM_KERNELS
/* Kernels make macros of plain words. In the files that follow them in whim.c, those are names. */
#define WHIM_KERNEL(name) name
