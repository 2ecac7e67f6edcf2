/* The battle's rules. All that happens follows from its State, its crowd and the players' orders.
 */
#ifndef BATTLE_H
#define BATTLE_H

#include "minds.h"

enum { PLAYERS = 2, FRAMES_A_SECOND = 30 };

/* What a player does in one frame, at a place. */
typedef struct Order {
  enum { NO_ORDER, SHELL, WAR_CRY } kind;
  float x, y;
} Order;

/* The game's half of a rollback. It is plain data, of state_size bytes. */
typedef struct State {
  int32_t frame, count;
  uint32_t luck;
  Order shells[PLAYERS]; /* the last of each, which still smoulders */
  long choices[DECISIONS], deaths, recruits;
  Soldier soldiers[];
} State;

typedef struct Battle {
  State *state;
  Minds minds;
  int32_t capacity;
  float side; /* of the square field */
} Battle;

void open_battle(Battle *battle, int32_t capacity, int threads);
void close_battle(Battle *battle);
void play_frame(Battle *battle, const Order orders[PLAYERS]);

size_t state_size(int32_t count);

/* Of the soldiers, and of all that they remember. */
uint32_t checksum_of(const Battle *battle);

/* From 0 up to 1. A generator that is one number rolls back with whatever holds it. */
float draw(uint32_t *luck);

#endif
