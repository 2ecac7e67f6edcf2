/* Outside gcc, mingw's header puts these two attributes where they cannot go. */
#include <crtdefs.h>
#undef __MINGW_ATTRIB_NORETURN
#undef __MINGW_ATTRIB_DEPRECATED
#define __MINGW_ATTRIB_NORETURN
#define __MINGW_ATTRIB_DEPRECATED
#include_next <stdlib.h>
