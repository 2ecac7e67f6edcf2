/* The system headers that vector kernels need. They are slow to compile, so simd.h leaves them out.
 */
#ifndef WHIM_INTRINSICS_H
#define WHIM_INTRINSICS_H

#include "simd.h"

#include <float.h>
#include <math.h>
#include <string.h>

#if WHIM_SIMD_WIDEST > 0 && defined(__aarch64__)
#include <arm_neon.h>
#elif WHIM_SIMD_WIDEST > 0
#include <immintrin.h>
#endif

#endif
