/* What a recipe can do to a cell. Operands are a, b, c and d, and each step rounds to a float. */
#ifndef WHIM_RECIPE_OPS_H
#define WHIM_RECIPE_OPS_H

#include "../base/platform.h"

typedef enum whim_cell_op {
  /* A recipe's code holds these. lua/whim/map/recipe/code.lua numbers them the same way. */
  WHIM_CELL_OP_NEGATE = 1,
  WHIM_CELL_OP_ABS,
  WHIM_CELL_OP_SQRT,
  WHIM_CELL_OP_FLOOR,
  WHIM_CELL_OP_NORMALIZE, /* (a - least) / (greatest - least) over the window; 0 if it is flat */
  WHIM_CELL_OP_ADD,
  WHIM_CELL_OP_SUBTRACT,
  WHIM_CELL_OP_MULTIPLY,
  WHIM_CELL_OP_DIVIDE,
  WHIM_CELL_OP_MODULO, /* a - floor(a / b) * b */
  WHIM_CELL_OP_POWER,  /* whim_pow; but a constant, whole b up to 64 in size multiplies floats */
  WHIM_CELL_OP_MIN,    /* NaN if either is */
  WHIM_CELL_OP_MAX,
  WHIM_CELL_OP_SHARE, /* a / (a + b), or 0 if both are 0 */
  WHIM_CELL_OP_LESS,  /* comparisons give 1 or 0 */
  WHIM_CELL_OP_LESS_EQUAL,
  WHIM_CELL_OP_EQUAL,
  WHIM_CELL_OP_NOT_EQUAL,
  WHIM_CELL_OP_CURVE,  /* the curve b at a */
  WHIM_CELL_OP_SELECT, /* a where c is above 0, else b */

  /* Sums and products run as these, which round just as the steps that they stand for. */
  WHIM_CELL_OP_SCALED,   /* a k0 */
  WHIM_CELL_OP_SCALED_1, /* a k0 b */
  WHIM_CELL_OP_SCALED_2, /* a k0 b c */
  WHIM_CELL_OP_SUM,      /* a k0 + b k1 */
  WHIM_CELL_OP_SUM_1,    /* (a k0 + b k1) c */
  WHIM_CELL_OP_SUM_2,    /* (a k0 + b k1) c d */

  WHIM_CELL_OP_WHOLE_POWER, /* a ^ k0 */

  /* These write maps, so none gives -0. */
  WHIM_CELL_OP_STORE,    /* as WHIM_CELL_OP_SELECT */
  WHIM_CELL_OP_FADE,     /* a k0, or 0 if that is subnormal */
  WHIM_CELL_OP_FADE_BY,  /* a b, likewise */
  WHIM_CELL_OP_ONE_MINUS /* 1 - a */
} whim_cell_op;

WHIM_INLINE int whim_op_operands(whim_cell_op op) {
  switch (op) {
  case WHIM_CELL_OP_NEGATE:
  case WHIM_CELL_OP_ABS:
  case WHIM_CELL_OP_SQRT:
  case WHIM_CELL_OP_FLOOR:
  case WHIM_CELL_OP_NORMALIZE:
  case WHIM_CELL_OP_SCALED:
  case WHIM_CELL_OP_WHOLE_POWER:
  case WHIM_CELL_OP_FADE:
  case WHIM_CELL_OP_ONE_MINUS: return 1;
  case WHIM_CELL_OP_SELECT:
  case WHIM_CELL_OP_STORE:
  case WHIM_CELL_OP_SCALED_2:
  case WHIM_CELL_OP_SUM_1: return 3;
  case WHIM_CELL_OP_SUM_2: return 4;
  default: return 2;
  }
}

#endif
