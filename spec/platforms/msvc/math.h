/* Outside gcc, mingw's NAN is not a NaN. */
#include_next <math.h>
#undef NAN
#define NAN __builtin_nanf("")
