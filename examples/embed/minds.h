/* The soldiers' minds: a lua_State, what C has taken from it, and the threads that think. */
#ifndef MINDS_H
#define MINDS_H

#include "whim.h"

enum { MOST_THREADS = 64 };

typedef enum Role { ARCHER, SWORDSMAN, MEDIC, BEARER, ROLES } Role;

/* Those that the game can carry out. A soldier that has chosen any other, or none, is idle. */
typedef enum Decision { ADVANCE, CHARGE, SHOOT, DUEL, HEAL, FLEE, IDLE, DECISIONS } Decision;
extern const char *const DECISION_NAMES[DECISIONS];

typedef struct Soldier {
  float x, y, health;
  uint8_t team, role;
} Soldier;

typedef struct Minds {
  struct lua_State *L;
  whim_Crowd *crowd;
  whim_Map *rocks, *banners, *danger;
  whim_Template *aura, *blast;
  int32_t decisions[IDLE]; /* the crowd's number for each */
  int32_t capacity;
  int32_t *everyone; /* the rows 0, 1, 2 and so on */
  int threads;
  whim_Worker *workers[MOST_THREADS];
} Minds;

void open_minds(Minds *minds, int32_t capacity, float side, int threads);
void close_minds(Minds *minds);

/* whim reads both in place from now on. */
void bind_soldiers(const Minds *minds, const Soldier *soldiers, const int32_t *count);

/* Every soldier chooses. */
void decide(const Minds *minds, double now);
Decision decision_of(const Minds *minds, whim_Choice choice);

/* This example stops at any error. `error` is for the main thread. */
extern whim_Error error;
void stop(const char *message);
void check(whim_Status status);
void *resized(void *memory, size_t size);

#endif
