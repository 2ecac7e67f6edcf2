/*
 * Turns postfix code into steps over registers. A step is a pass over a tile, so sums and products
 * are fused into as few as can be, in ways that change no rounding: a constant factor waits on the
 * stack until a sum can take it, and a product joins the step that made one of its factors.
 */
#include "recipe.h"

#include <math.h>

enum { MAX_WHOLE_POWER = 64 };

/* A value on the stack: `operand` times `scale`. */
typedef struct term {
  whim_operand operand;
  float scale;
  int32_t first_step, first_register; /* where those that make it begin */
} term;

typedef struct assembler {
  whim_recipe *recipe;
  int32_t live_registers;
} assembler;

static bool is_number(const term *t) {
  return t->operand.kind == WHIM_OPERAND_NUMBER;
}

static whim_recipe_step *add_step(assembler *a, whim_cell_op op, const term *in) {
  whim_recipe_step *step = &a->recipe->steps[a->recipe->step_count++];
  *step = (whim_recipe_step){.op = op, .k = {1, 1}};
  for (int i = 0; i < whim_op_operands(op); i++) step->in[i] = in[i].operand;
  return step;
}

static void place_result(assembler *a, whim_recipe_step *step, term *t, int32_t index) {
  step->out = index;
  t->operand = (whim_operand){WHIM_OPERAND_REGISTER, {.index = index}};
  t->scale = 1;
  if (index >= a->recipe->register_count) a->recipe->register_count = index + 1;
}

/* Carries out a multiplication that has been waiting. */
static void apply_scale(assembler *a, term *t) {
  if (t->scale == 1) return;
  whim_recipe_step *step = add_step(a, WHIM_CELL_OP_SCALED, t);
  step->k[0] = t->scale;
  bool in_place = t->operand.kind == WHIM_OPERAND_REGISTER;
  place_result(a, step, t, in_place ? t->operand.as.index : a->live_registers++);
}

/* The step just added, if it made `t` and has room for another factor. */
static whim_recipe_step *open_product(const assembler *a, const term *t) {
  if (t->operand.kind != WHIM_OPERAND_REGISTER) return NULL;
  whim_recipe_step *last = &a->recipe->steps[a->recipe->step_count - 1];
  bool has_room = last->op == WHIM_CELL_OP_SCALED || last->op == WHIM_CELL_OP_SCALED_1 ||
                  last->op == WHIM_CELL_OP_SUM || last->op == WHIM_CELL_OP_SUM_1;
  return has_room && last->out == t->operand.as.index ? last : NULL;
}

/* Returns the step that makes the product, or NULL if it can wait. */
static whim_recipe_step *multiply(assembler *a, term *in) {
  if (is_number(&in[0]) || is_number(&in[1])) {
    term *factor = &in[is_number(&in[1])], *other = &in[!is_number(&in[1])];
    float scale = factor->operand.as.number;
    if (is_number(other)) {
      in[0].operand.as.number = other->operand.as.number * scale;
      return NULL;
    }
    apply_scale(a, other);
    in[0].operand = other->operand;
    in[0].scale = scale;
    return NULL;
  }
  apply_scale(a, &in[0]);
  apply_scale(a, &in[1]);
  for (int i = 0; i < 2; i++) {
    whim_recipe_step *step = open_product(a, &in[i]);
    if (!step) continue;
    step->in[whim_op_operands(step->op)] = in[1 - i].operand;
    step->op = (whim_cell_op)(step->op + 1);
    return step;
  }
  return add_step(a, WHIM_CELL_OP_SCALED_1, in);
}

static bool is_small_whole(const term *t) {
  return is_number(t) && fabsf(t->operand.as.number) <= MAX_WHOLE_POWER &&
         t->operand.as.number == floorf(t->operand.as.number);
}

/* Returns the step that makes the result, or NULL if that is already in `in[0]`. */
static whim_recipe_step *assemble_step(assembler *a, whim_cell_op op, term *in) {
  whim_recipe_step *step;
  if (op == WHIM_CELL_OP_NEGATE) {
    float *sign = is_number(in) ? &in->operand.as.number : &in->scale;
    *sign = -*sign;
    return NULL;
  }
  if (op == WHIM_CELL_OP_MULTIPLY) return multiply(a, in);
  if (op == WHIM_CELL_OP_ADD || op == WHIM_CELL_OP_SUBTRACT) {
    step = add_step(a, WHIM_CELL_OP_SUM, in);
    step->k[0] = in[0].scale;
    step->k[1] = op == WHIM_CELL_OP_ADD ? in[1].scale : -in[1].scale;
    return step;
  }
  for (int i = 0; i < whim_op_operands(op); i++) apply_scale(a, &in[i]);
  if (op == WHIM_CELL_OP_POWER && is_small_whole(&in[1])) {
    step = add_step(a, WHIM_CELL_OP_WHOLE_POWER, in);
    step->k[0] = in[1].operand.as.number;
    return step;
  }
  step = add_step(a, op, in);
  step->first = in->first_step;
  if (op == WHIM_CELL_OP_NORMALIZE) step->range = a->recipe->range_count++;
  return step;
}

static void add_layers(whim_recipe *recipe, const whim_operand *sources, int32_t count,
                       whim_operand_kind kind) {
  for (int32_t i = 0; i < count; i++) {
    if (sources[i].kind == kind) recipe->layers[recipe->layer_count++] = sources[i].as.map;
  }
}

static bool find_layers(whim_recipe *recipe, const whim_operand *sources, int32_t count) {
  recipe->layer_count = 0;
  add_layers(recipe, sources, count, WHIM_OPERAND_MAP);
  recipe->map_count = recipe->layer_count;
  add_layers(recipe, sources, count, WHIM_OPERAND_SHAPE);
  if (recipe->map_count == 0) return false;
  const whim_map *grid = recipe->grid = recipe->layers[0];
  for (int32_t i = 1; i < recipe->map_count; i++) {
    const whim_map *map = recipe->layers[i];
    if (map->width != grid->width || map->height != grid->height) return false;
  }
  return true;
}

/* A curve is the second operand of WHIM_CELL_OP_CURVE, and nothing else. */
static bool are_operands_of(whim_cell_op op, const term *in) {
  for (int i = 0; i < whim_op_operands(op); i++) {
    if ((in[i].operand.kind == WHIM_OPERAND_CURVE) != (op == WHIM_CELL_OP_CURVE && i == 1))
      return false;
  }
  return true;
}

bool whim_recipe_assemble(whim_recipe *recipe, const whim_operand *sources, int32_t source_count,
                          const double *code, size_t length) {
  term stack[WHIM_RECIPE_MAX_DEPTH];
  assembler a = {recipe, 0};
  int depth = 0;
  recipe->step_count = recipe->register_count = recipe->range_count = 0;
  for (size_t i = 0; i < length; i++) {
    if (code[i] <= -1 && code[i] >= -source_count && depth < WHIM_RECIPE_MAX_DEPTH) {
      stack[depth++] =
          (term){sources[(int32_t)-code[i] - 1], 1, recipe->step_count, a.live_registers};
      continue;
    }
    if (!(code[i] >= 0 && code[i] < WHIM_RECIPE_OPS)) return false;
    whim_cell_op op = (whim_cell_op)code[i];
    if (depth < whim_op_operands(op)) return false;
    depth -= whim_op_operands(op) - 1;
    term *in = &stack[depth - 1];
    if (!are_operands_of(op, in)) return false;
    whim_recipe_step *step = assemble_step(&a, op, in);
    if (step) place_result(&a, step, in, in->first_register);
    a.live_registers = in->first_register + (in->operand.kind == WHIM_OPERAND_REGISTER);
  }
  if (depth != 1 || stack->operand.kind == WHIM_OPERAND_CURVE) return false;
  apply_scale(&a, stack);
  recipe->result = stack->operand;
  return recipe->range_count <= WHIM_RECIPE_MAX_RANGES &&
         find_layers(recipe, sources, source_count);
}

const whim_recipe *whim_recipe_of_map(whim_recipe *recipe, const whim_map *map) {
  *recipe = (whim_recipe){.grid = map,
                          .layers = &recipe->grid,
                          .map_count = 1,
                          .layer_count = 1,
                          .result = {WHIM_OPERAND_MAP, {.map = map}}};
  return recipe;
}
