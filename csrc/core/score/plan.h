/*
 * A plan: the packages of one brain, compiled. It never changes, and any number of rows share it.
 *
 * Every expression is a node in one graph, in which equal subexpressions are one node. A node's
 * operands come before it, and node 0 is nil, which also stands for an absent operand. A node
 * either has one value in a think, or one for each target of a single list.
 *
 * A decision is a run of terms, each of which points at a node, sorted into sections.
 */
#ifndef WHIM_PLAN_H
#define WHIM_PLAN_H

#include "../base/platform.h"

/* lua/whim/support/operations.lua numbers them alike. Comments give operands; then `data`. */
typedef enum whim_op {
  WHIM_OP_NIL,
  WHIM_OP_FALSE,
  WHIM_OP_TRUE,
  WHIM_OP_NUMBER,   /* ; index in `numbers` */
  WHIM_OP_CONSTANT, /* ; the host's constant */
  WHIM_OP_AGENT,
  WHIM_OP_WORLD,
  WHIM_OP_GIVEN,  /* the target of a lone input, or the key of a row's current target */
  WHIM_OP_PARAMS, /* ; which of the host's tables */
  WHIM_OP_NOW,
  WHIM_OP_TARGET,     /* list */
  WHIM_OP_ELAPSED,    /* target; decision */
  WHIM_OP_SINCE,      /* ; decision */
  WHIM_OP_RANDOM,     /* target; hash of the place */
  WHIM_OP_FIELD,      /* owner; constant */
  WHIM_OP_CALL,       /* target, params; constant */
  WHIM_OP_NAMED_CALL, /* the same, but once for a target that is in several places */
  WHIM_OP_LENGTH,
  WHIM_OP_TRY, /* nil in place of a fault */
  WHIM_OP_NOT,
  WHIM_OP_AND,
  WHIM_OP_OR,
  WHIM_OP_EQUAL,
  WHIM_OP_SAME,     /* equal without metamethods */
  WHIM_OP_MAP,      /* a map's core */
  WHIM_OP_SAMPLE,   /* map, x, y, z */
  WHIM_OP_GAP,      /* a - b, or 0 unless both are numbers */
  WHIM_OP_RESPONSE, /* input, from, to; index in `numbers` of a curve */
  WHIM_OP_SCRIPTED, /* input, from, to; constant, a curve function */
  /* The rest take only numbers. */
  WHIM_OP_NEGATE,
  WHIM_OP_ABS,
  WHIM_OP_SQRT,
  WHIM_OP_FLOOR,
  WHIM_OP_ADD,
  WHIM_OP_SUBTRACT,
  WHIM_OP_MULTIPLY,
  WHIM_OP_DIVIDE,
  WHIM_OP_MODULO,
  WHIM_OP_POWER,
  WHIM_OP_MIN,
  WHIM_OP_MAX,
  WHIM_OP_SHARE,
  WHIM_OP_LESS,
  WHIM_OP_AT_MOST,
  WHIM_OP_DISTANCE, /* dx, dy, dz */
  WHIM_OPS
} whim_op;

enum {
  WHIM_OPERANDS = 4,
  WHIM_MAX_DEPTH = 2560, /* of the graph, which is evaluated by recursion */
  WHIM_MAX_TARGETS = 65536
};

typedef struct whim_node {
  uint8_t op;
  uint8_t uses;   /* 2 stands for more, and has a node's value kept for each target */
  uint16_t depth; /* of the longest chain of operands */
  int32_t list;   /* the WHIM_OP_TARGET node that it varies with, or 0 */
  int32_t data;
  int32_t operands[WHIM_OPERANDS];
} whim_node;

/* In the order they run. The last three multiply, in just this order, in every executor. */
typedef enum whim_section {
  WHIM_GATES,   /* conditions that are the same for every target */
  WHIM_TARGETS, /* none, or one: a WHIM_OP_TARGET node */
  WHIM_ID,      /* none, or one */
  WHIM_FILTERS, /* conditions on a target */
  WHIM_RULES,   /* conditions on a priority of `amount` */
  WHIM_RANKS,
  WHIM_ADDS,
  WHIM_SHARED,  /* factors that are the same for every target */
  WHIM_VARYING, /* factors that are not */
  WHIM_COSTLY,  /* factors that call the host's functions */
  WHIM_SECTIONS
} whim_section;

typedef struct whim_term {
  double amount;
  int32_t node;
} whim_term;

typedef struct whim_decision {
  double weight, rank, min_score;
  double momentum; /* below 0 for the row's default */
  double momentum_fade, commit, cooldown;
  double makeup;                    /* 1 - 1/n, or 0 without compensation */
  int32_t first[WHIM_SECTIONS + 1]; /* where each section's terms start, and the last one's end */
  /* whim_plan_prepare works out the rest. */
  int32_t list;
  double most_base, most_rules, most_rank; /* bounds for an option that is not current */
} whim_decision;

typedef struct whim_plan {
  int32_t node_count, term_count, decision_count, number_count;
  int32_t depth;
  whim_node *nodes;
  whim_term *terms;
  whim_decision *decisions;
  double *numbers;
} whim_plan;

/* Fills in what follows from the rest. Returns false if the plan is not safe to run. */
WHIM_INTERNAL bool whim_plan_prepare(whim_plan *plan);

WHIM_INLINE bool whim_has_terms(const whim_decision *decision, whim_section section) {
  return decision->first[section] < decision->first[section + 1];
}

#endif
