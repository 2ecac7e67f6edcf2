/*
 * The operations of a plan's nodes. Lua knows them by name, and asks the back end for their codes.
 *
 * Arithmetic needs only its row here, and its twin in lua/whim/portable/score/operations.lua. Any
 * other operation also has a case in evaluate.c. That scalar executor is the reference: vector code
 * leaves to it whatever it has no kernel for, so a kernel is only ever written for speed.
 */
#ifndef WHIM_OPERATIONS_H
#define WHIM_OPERATIONS_H

#include "../base/elementary.h"

/* Name, number of operands, result. Comments give the operands; then the node's `data`. */
#define WHIM_GENERAL_OPERATIONS(X)                                                                 \
  X(NIL, 0, ANY) /* first, so that a node of zeros is nil */                                       \
  X(FALSE, 0, BOOLEAN)                                                                             \
  X(TRUE, 0, BOOLEAN)                                                                              \
  X(NUMBER, 0, NUMBER) /* ; index in `numbers` */                                                  \
  X(CONSTANT, 0, ANY)  /* ; the host's constant */                                                 \
  X(AGENT, 0, ANY)                                                                                 \
  X(WORLD, 0, ANY)                                                                                 \
  X(GIVEN, 0, ANY)  /* the target of a lone input, or the key of a row's current target */         \
  X(PARAMS, 0, ANY) /* ; which of the host's tables */                                             \
  X(NOW, 0, NUMBER)                                                                                \
  X(TARGET, 1, ANY)     /* list */                                                                 \
  X(ELAPSED, 1, NUMBER) /* target; decision */                                                     \
  X(SINCE, 0, NUMBER)   /* ; decision */                                                           \
  X(RANDOM, 1, NUMBER)  /* target; hash of the place */                                            \
  X(FIELD, 1, ANY)      /* owner; constant */                                                      \
  X(CALL, 2, ANY)       /* target, params; constant */                                             \
  X(NAMED_CALL, 2, ANY) /* the same, but once for a target that is in several places */            \
  X(LENGTH, 1, ANY)                                                                                \
  X(VALUES, 1, ANY) /* table; constant, the function that lists its values */                      \
  X(ONE, 1, ANY)    /* a list of its operand; or of nothing, if that is nil or false */            \
  X(JOIN, 2, ANY)   /* one list, then another */                                                   \
  X(TRY, 1, ANY)    /* nil in place of a fault */                                                  \
  X(NOT, 1, BOOLEAN)                                                                               \
  X(AND, 2, ANY)                                                                                   \
  X(OR, 2, ANY)                                                                                    \
  X(EQUAL, 2, BOOLEAN)                                                                             \
  X(MAP, 1, ANY)         /* a map's core */                                                        \
  X(SAMPLE, 4, NUMBER)   /* map, x, y, z */                                                        \
  X(GAP, 2, NUMBER)      /* a - b, or 0 unless both are numbers */                                 \
  X(RESPONSE, 3, NUMBER) /* input, from, to; index in `numbers` of a curve */                      \
  X(SCRIPTED, 3, NUMBER) /* input, from, to; constant, a curve function */

/* Those that only the scalar executor does. A place is a GROUP of an object and its x, y and z. */
#define WHIM_WORLD_OPERATIONS(X)                                                                   \
  X(GROUP, 4, ANY)      /* more operands for the node above it; that node's signature */           \
  X(INDEX, 2, ANY)      /* owner, key */                                                           \
  X(APPLY, 4, ANY)      /* the arguments; constant, a function */                                  \
  X(CLAIMED, 2, NUMBER) /* object, name */                                                         \
  X(SEES, 3, BOOLEAN)   /* map, place, place */                                                    \
  X(ITEM, 1, ANY)       /* `it`: the list of its loop, which only crowds look at */                \
  X(COUNT, 2, NUMBER) /* list, body; signature. From here on they are loops, whose last operand is \
                         the body */                                                               \
  X(ANY, 2, BOOLEAN)                                                                               \
  X(SUM, 2, NUMBER)                                                                                \
  X(LEAST, 2, ANY)                                                                                 \
  X(MOST, 2, ANY)                                                                                  \
  X(NEAREST, 4, ANY) /* source, place, GROUP of n and radius, GROUP of the test and an item's x, y \
                        and z; constant, the function that locates */                              \
  X(KEEP, 2, ANY)    /* a NEAREST, an item's key; decision */

/* The same three, then a formula of the operands a, b and c, which must be numbers. */
/* clang-format off */
#define WHIM_ARITHMETIC(X)                                                                         \
  X(NEGATE, 1, NUMBER, -a)                                                                         \
  X(ABS, 1, NUMBER, fabs(a))                                                                       \
  X(SQRT, 1, NUMBER, sqrt(a))                                                                      \
  X(FLOOR, 1, NUMBER, floor(a))                                                                    \
  X(ADD, 2, NUMBER, a + b)                                                                         \
  X(SUBTRACT, 2, NUMBER, a - b)                                                                    \
  X(MULTIPLY, 2, NUMBER, a * b)                                                                    \
  X(DIVIDE, 2, NUMBER, a / b)                                                                      \
  X(MODULO, 2, NUMBER, a - floor(a / b) * b)                                                       \
  X(POWER, 2, NUMBER, whim_pow(a, b))                                                              \
  X(MIN, 2, NUMBER, b < a || isnan(b) ? b : a)                                                     \
  X(MAX, 2, NUMBER, b > a || isnan(b) ? b : a)                                                     \
  X(SHARE, 2, NUMBER, a == 0 && b == 0 ? 0 : a / (a + b))                                          \
  X(COSINE, 3, NUMBER, b * c == 0 ? 1 : a / (b * c))                                               \
  X(LESS, 2, BOOLEAN, a < b)                                                                       \
  X(AT_MOST, 2, BOOLEAN, a <= b)                                                                   \
  X(DISTANCE, 3, NUMBER, sqrt(a * a + b * b + c * c))
/* clang-format on */

#define WHIM_OPERATIONS(X) WHIM_GENERAL_OPERATIONS(X) WHIM_WORLD_OPERATIONS(X) WHIM_ARITHMETIC(X)

#define X(name, ...) WHIM_OP_##name,
typedef enum whim_op { WHIM_OPERATIONS(X) WHIM_OPS } whim_op;
#undef X

typedef struct whim_operation {
  uint8_t operands;
  bool is_arithmetic;
  enum { WHIM_GIVES_ANY, WHIM_GIVES_NUMBER, WHIM_GIVES_BOOLEAN } result;
} whim_operation;

WHIM_INLINE whim_operation whim_operation_of(int op) {
#define X(name, operands, result) {operands, false, WHIM_GIVES_##result},
#define Y(name, operands, result, formula) {operands, true, WHIM_GIVES_##result},
  static const whim_operation table[] = {WHIM_GENERAL_OPERATIONS(X) WHIM_WORLD_OPERATIONS(X)
                                             WHIM_ARITHMETIC(Y)};
#undef X
#undef Y
  return table[op];
}

WHIM_INLINE bool whim_is_worldly(int op) {
  return op >= WHIM_OP_GROUP && op <= WHIM_OP_KEEP;
}

WHIM_INLINE bool whim_is_loop(int op) {
  return op >= WHIM_OP_COUNT && op <= WHIM_OP_KEEP;
}

WHIM_INLINE bool whim_takes_steps(int op) {
  return whim_is_loop(op) || op == WHIM_OP_VALUES || op == WHIM_OP_JOIN;
}

/* The formula of an arithmetic operation. A boolean is 1 or 0. */
WHIM_INLINE double whim_calculate(int op, double a, double b, double c) {
  switch (op) {
#define X(name, operands, result, formula)                                                         \
  case WHIM_OP_##name: return (formula);
    WHIM_ARITHMETIC(X)
#undef X
  default: return NAN;
  }
}

#endif
