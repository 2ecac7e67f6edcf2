/* What a recipe can do to a cell. Operands are a, b, c and d, and each step rounds to a float. */
#ifndef WHIM_RECIPE_OPS_H
#define WHIM_RECIPE_OPS_H

#include "platform.h"

typedef enum whim_op {
  /* A recipe's code holds these. lua/whim/recipe/code.lua numbers them the same way. */
  WHIM_OP_NEGATE = 1,
  WHIM_OP_ABS,
  WHIM_OP_SQRT,
  WHIM_OP_FLOOR,
  WHIM_OP_NORMALIZE, /* (a - least) / (greatest - least) over the window; 0 if they are equal */
  WHIM_OP_ADD,
  WHIM_OP_SUBTRACT,
  WHIM_OP_MULTIPLY,
  WHIM_OP_DIVIDE,
  WHIM_OP_MODULO, /* a - floor(a / b) * b */
  WHIM_OP_POWER,  /* whim_pow; but a constant, whole b up to 64 in size multiplies floats */
  WHIM_OP_MIN,    /* NaN if either is */
  WHIM_OP_MAX,
  WHIM_OP_SHARE, /* a / (a + b), or 0 if both are 0 */
  WHIM_OP_LESS,  /* comparisons give 1 or 0 */
  WHIM_OP_LESS_EQUAL,
  WHIM_OP_EQUAL,
  WHIM_OP_NOT_EQUAL,
  WHIM_OP_CURVE,  /* the curve b at a */
  WHIM_OP_SELECT, /* a where c is above 0, else b */

  /* Sums and products run as these, which round just as the steps that they stand for. */
  WHIM_OP_SCALED,   /* a k0 */
  WHIM_OP_SCALED_1, /* a k0 b */
  WHIM_OP_SCALED_2, /* a k0 b c */
  WHIM_OP_SUM,      /* a k0 + b k1 */
  WHIM_OP_SUM_1,    /* (a k0 + b k1) c */
  WHIM_OP_SUM_2,    /* (a k0 + b k1) c d */

  WHIM_OP_WHOLE_POWER, /* a ^ k0 */

  /* These write maps, so none gives -0. */
  WHIM_OP_STORE,    /* as WHIM_OP_SELECT */
  WHIM_OP_FADE,     /* a k0, or 0 if that is subnormal */
  WHIM_OP_FADE_BY,  /* a b, likewise */
  WHIM_OP_ONE_MINUS /* 1 - a */
} whim_op;

WHIM_INLINE int whim_op_operands(whim_op op) {
  switch (op) {
  case WHIM_OP_NEGATE:
  case WHIM_OP_ABS:
  case WHIM_OP_SQRT:
  case WHIM_OP_FLOOR:
  case WHIM_OP_NORMALIZE:
  case WHIM_OP_SCALED:
  case WHIM_OP_WHOLE_POWER:
  case WHIM_OP_FADE:
  case WHIM_OP_ONE_MINUS: return 1;
  case WHIM_OP_SELECT:
  case WHIM_OP_STORE:
  case WHIM_OP_SCALED_2:
  case WHIM_OP_SUM_1: return 3;
  case WHIM_OP_SUM_2: return 4;
  default: return 2;
  }
}

#endif
