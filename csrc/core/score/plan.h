/*
 * A plan: one package, compiled. It never changes, and any number of loadouts share it.
 *
 * Every expression is a node in one graph, in which equal subexpressions are one node. A node's
 * operands come before it, and node 0 is nil, which also stands for an absent operand. A node
 * either has one value in a think, or one for each target of a single list.
 *
 * A loop is a scope: the nodes of its body that use `it` are computed anew for each item. The rest
 * of the body is kept like any other node, and so is hoisted out of the loop.
 *
 * A decision is a run of terms, each of which points at a node, sorted into sections. Other
 * terms are there for a loadout to point at.
 */
#ifndef WHIM_PLAN_H
#define WHIM_PLAN_H

#include "operations.h"

enum {
  WHIM_OPERANDS = 4,
  WHIM_MAX_DEPTH = 2560, /* of the graph, which is evaluated by recursion */
  WHIM_MAX_TARGETS = 65536,
  WHIM_MAX_STEPS = 1000000,      /* of a loop, with those inside it */
  WHIM_ALL_LOOP_STEPS = 2000000, /* of a think (loadout.h) */
  WHIM_ALL_TARGET_STEPS = 20000000,
  WHIM_STEPS_OF_A_CALL = 50,  /* for a target */
  WHIM_MAX_FAULTS = 4096,     /* that a think reports */
  WHIM_MAX_KEPT_PLACE = 4096, /* how far down the nearest a current target is looked for */
  WHIM_MAX_ALONE_PLACE = 32   /* and how far, to do without the rest of the search */
};

typedef struct whim_node {
  uint8_t op;
  uint8_t uses;             /* 2 stands for more, and has a node's value kept for each target */
  unsigned depth : 14;      /* of the longest chain of operands */
  unsigned needs_list : 1;  /* whether it must be asked only once, or only of a target in its whole
                               list */
  unsigned is_personal : 1; /* whether it can differ between the rows of a crowd */
  int32_t list;             /* the WHIM_OP_TARGET node that it varies with, or 0 */
  int32_t steps;            /* how many nodes it computes for each item; 0 unless it uses `it` */
  int32_t data;
  int32_t operands[WHIM_OPERANDS];
} whim_node;

/* In the order they run. The last three multiply, in just this order, in every executor. */
typedef enum whim_section {
  WHIM_GATES,   /* conditions that are the same for every target */
  WHIM_TARGETS, /* none, or one: a WHIM_OP_TARGET node */
  WHIM_ID,      /* none, or one */
  WHIM_FILTERS, /* conditions on a target */
  WHIM_STARTS,  /* conditions that are asked of every option but the current one */
  WHIM_INPUTS,  /* the keys that are inputs; a term's `amount` is its whim_key */
  WHIM_RANKS,
  WHIM_ADDS,
  WHIM_SHARED,  /* factors that are the same for every target */
  WHIM_VARYING, /* factors that are not */
  WHIM_COSTLY,  /* factors that call the host's functions */
  WHIM_SECTIONS
} whim_section;

/* The numbers of a decision that may be inputs. In place of one, it has 0, or for a time infinity.
 */
typedef enum whim_key {
  WHIM_KEY_WEIGHT,
  WHIM_KEY_RANK,
  WHIM_KEY_COMMIT,
  WHIM_KEY_COOLDOWN,
  WHIM_KEY_RETRY,
  WHIM_KEYS
} whim_key;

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
  uint8_t inputs[WHIM_KEYS]; /* each one's place in WHIM_INPUTS, from 1; or 0 */
  bool
      is_plain; /* whether a score is only the weight, its priority and factors that call nothing */
  bool searches;               /* whether its targets come from `nearest` or `within` */
  bool may_stand_alone;        /* whether its current target can be scored before that search */
  double most_base, most_rank; /* bounds for an option that is not current */
} whim_decision;

/* `agent`, `world`, a field of such a path, or the targets that one lists. Equal paths have one
 * signature in every plan, by which a think hands a value on from one plan to the next. */
typedef struct whim_path {
  uint64_t signature;
  int32_t node;
} whim_path;

enum { WHIM_MAX_PATHS = 48 /* that a plan shares */ };

typedef struct whim_plan {
  int32_t node_count, term_count, decision_count, number_count;
  int32_t depth;
  int32_t loop_count; /* of the nodes that take steps, but not as part of another's body */
  int32_t breadth;    /* the steps of the nodes and terms that may be worked out for each target */
  whim_node *nodes;
  whim_term *terms;
  whim_decision *decisions;
  double *numbers;
  whim_path *paths, *paths_end;
} whim_plan;

/* Fills in what follows from the rest. Returns false if the plan is not safe to run. */
WHIM_INTERNAL bool whim_plan_prepare(whim_plan *plan);

WHIM_INLINE bool whim_has_terms(const whim_decision *decision, whim_section section) {
  return decision->first[section] < decision->first[section + 1];
}

/* For a key that is an input. */
WHIM_INLINE int32_t whim_input_term(const whim_decision *decision, whim_key key) {
  return decision->first[WHIM_INPUTS] + decision->inputs[key] - 1;
}

/* Whether its `commit` or its `cooldown` is an input. */
WHIM_INLINE bool whim_has_times(const whim_decision *decision) {
  return decision->inputs[WHIM_KEY_COMMIT] || decision->inputs[WHIM_KEY_COOLDOWN];
}

#endif
