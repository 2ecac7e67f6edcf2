/* No soldier looks for a target here: each does what its package has chosen. */
#include "battle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SPACING = 8, AURA = 1 /* the source of its grants */ };

float draw(uint32_t *luck) {
  *luck = *luck * 1664525 + 1013904223;
  return (float)(*luck >> 8) / (1 << 24);
}

size_t state_size(int32_t count) {
  return sizeof(State) + (size_t)count * sizeof(Soldier);
}

/* One team marches east, and the other west. */
static float heading(const Soldier *soldier) {
  return soldier->team ? -1 : 1;
}

static void recruit(Battle *battle, int32_t count) {
  State *state = battle->state;
  for (; count > 0 && state->count < battle->capacity; count--, state->recruits++) {
    Soldier *soldier = &state->soldiers[state->count++];
    float role = draw(&state->luck);
    soldier->x = battle->side * draw(&state->luck);
    soldier->y = battle->side * draw(&state->luck);
    soldier->health = 20 + 80 * draw(&state->luck);
    soldier->team = (uint8_t)(state->recruits % PLAYERS);
    soldier->role = role < 0.7F ? ARCHER : role < 0.88F ? SWORDSMAN : role < 0.96F ? MEDIC : BEARER;
  }
  check(whim_resize(battle->minds.crowd, state->count, &error));
}

/* The last soldier takes the row of one who has died, in the game's array and in the crowd alike.
 */
static void bury(Battle *battle) {
  State *state = battle->state;
  for (int32_t row = state->count - 1; row >= 0; row--) {
    if (state->soldiers[row].health > 0) continue;
    state->soldiers[row] = state->soldiers[--state->count];
    check(whim_swap(battle->minds.crowd, row, state->count, &error));
    state->deaths++;
  }
  check(whim_resize(battle->minds.crowd, state->count, &error));
}

/* A war cry boosts the player's own soldiers for a time. A shell hurts all, and frightens them. */
static void obey(Battle *battle, int player, Order order) {
  const Minds *minds = &battle->minds;
  State *state = battle->state;
  if (order.kind == SHELL) state->shells[player] = order;
  for (int32_t row = 0; order.kind != NO_ORDER && row < state->count; row++) {
    Soldier *soldier = &state->soldiers[row];
    if (fabsf(soldier->x - order.x) > 25 || fabsf(soldier->y - order.y) > 25) continue;
    if (order.kind == SHELL) {
      soldier->health -= 15;
      check(whim_boost(minds->L, minds->crowd, row, "timid", NULL, 3, 0.5, &error));
    } else if (soldier->team == player) {
      check(whim_boost(minds->L, minds->crowd, row, "brave", NULL, 2, 1, &error));
    }
  }
}

/* A snapshot holds no maps, so they are drawn afresh from the State. */
static void draw_maps(const Battle *battle) {
  const Minds *minds = &battle->minds;
  const State *state = battle->state;
  whim_clear(minds->danger);
  for (const Order *shell = state->shells; shell < state->shells + PLAYERS; shell++) {
    if (shell->kind != SHELL) continue;
    check(whim_add_stamp(minds->danger, minds->blast, shell->x, shell->y, 1, &error));
  }
  whim_clear(minds->banners);
  for (const Soldier *each = state->soldiers; each < state->soldiers + state->count; each++) {
    if (each->role != BEARER) continue;
    check(whim_add_stamp(minds->banners, minds->aura, each->x, each->y, heading(each), &error));
  }
}

/* The grant is renewed while the soldier's own banners prevail, and runs out soon afterwards. */
static void inspire(const Battle *battle, int32_t row) {
  const Minds *minds = &battle->minds;
  const Soldier *soldier = &battle->state->soldiers[row];
  if (whim_sample(minds->banners, soldier->x, soldier->y) * heading(soldier) < 0.25F) return;
  check(whim_grant(minds->L, minds->crowd, row, "inspired", AURA, 0.25, &error));
}

static void approach(Soldier *soldier, double x, double y) {
  soldier->x += ((float)x - soldier->x) / 8;
  soldier->y += ((float)y - soldier->y) / 8;
}

static void march(const Battle *battle, Soldier *soldier, float pace) {
  soldier->x = fmodf(soldier->x + pace * heading(soldier) + battle->side, battle->side);
}

static void act(Battle *battle, int32_t row) {
  const Minds *minds = &battle->minds;
  Soldier *soldier = &battle->state->soldiers[row];
  whim_Choice choice = whim_choice_of(minds->crowd, row);
  Decision decision = decision_of(minds, choice);
  battle->state->choices[decision]++;
  /* A mod may give any decision no target, or one that is no soldier. Then it is -1. */
  Soldier *target = choice.target >= 0 ? &battle->state->soldiers[choice.target] : NULL;
  if (decision == ADVANCE || decision == CHARGE) {
    march(battle, soldier, decision == CHARGE ? 0.5F : 0.2F);
  } else if (decision == FLEE) {
    whim_Place safer = whim_step(minds->danger, soldier->x, soldier->y, true);
    if (safer.found) approach(soldier, safer.x, safer.y);
  } else if (decision == SHOOT && target) {
    if (whim_sees(minds->rocks, soldier->x, soldier->y, target->x, target->y)) {
      target->health -= 0.5F;
    } else {
      check(whim_fail(minds->L, minds->crowd, row, &error));
    }
  } else if (decision == DUEL && target) {
    approach(soldier, target->x, target->y);
    target->health -= 1;
  } else if (decision == HEAL && target) {
    target->health += 20;
    check(whim_finish(minds->crowd, row, &error));
  }
}

void play_frame(Battle *battle, const Order orders[PLAYERS]) {
  State *state = battle->state;
  for (int player = 0; player < PLAYERS; player++) obey(battle, player, orders[player]);
  draw_maps(battle);
  for (int32_t row = 0; row < state->count; row++) inspire(battle, row);
  decide(&battle->minds, (double)state->frame / FRAMES_A_SECOND);
  for (int32_t row = 0; row < state->count; row++) act(battle, row);
  bury(battle);
  recruit(battle, 1 + battle->capacity / 200);
  state->frame++;
}

uint32_t checksum_of(const Battle *battle) {
  const State *state = battle->state;
  uint32_t sum = whim_checksum(battle->minds.crowd);
  for (const Soldier *each = state->soldiers; each < state->soldiers + state->count; each++) {
    float numbers[3] = {each->x, each->y, each->health};
    uint32_t bits[3];
    memcpy(bits, numbers, sizeof bits);
    for (int i = 0; i < 3; i++) sum = (sum ^ bits[i]) * 16777619;
  }
  return sum;
}

void open_battle(Battle *battle, int32_t capacity, int threads) {
  battle->capacity = capacity;
  battle->side = SPACING * ceilf(sqrtf((float)capacity));
  battle->state = memset(resized(NULL, state_size(capacity)), 0, state_size(capacity));
  open_minds(&battle->minds, capacity, battle->side, threads);
  bind_soldiers(&battle->minds, battle->state->soldiers, &battle->state->count);
  recruit(battle, capacity);
}

void close_battle(Battle *battle) {
  close_minds(&battle->minds);
  free(battle->state);
}
