/*
 * A battle in C, whose soldiers decide by a modder's Lua packages. Two peers play it over a network
 * that delays their orders, roll back when those arrive, and compare checksums.
 *
 *     minds.c    starts Lua, binds the soldiers to a crowd, and thinks on threads
 *     battle.c   the rules: an aura, timed boosts, deaths and recruits
 *     peer.c     snapshots and rollback
 *
 * With whim.c and whim.h from `make dist`, run it in this folder:
 *
 *     cc -O2 -I../../build/dist *.c ../../build/dist/whim.c \
 *        $(pkg-config --cflags --libs lua5.4) -lm -pthread -o embed
 *     ./embed [--skip-rewind] [soldiers [threads [frames [lag]]]]
 *
 * With --skip-rewind one peer forgets to call whim_rewind, and the checksums show it.
 */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier): for clock_gettime */

#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct Packet {
  Order order;
  int32_t arrival; /* a frame */
} Packet;

typedef struct Match {
  Peer peers[PLAYERS];
  Packet sent[PLAYERS][KEPT_FRAMES];
  int32_t frames, lag, confirmed; /* both peers have every order of the frames before that */
  uint32_t luck;
} Match;

/* A player's own peer has an order at once. The other guesses, until the packet comes. */
static void give_order(Match *match, int32_t frame, int player) {
  static const Order guess = {NO_ORDER, 0, 0};
  Packet *packet = &match->sent[player][frame % KEPT_FRAMES];
  float side = match->peers[player].battle.side, kind = draw(&match->luck);
  packet->order.kind = kind < 0.1F ? SHELL : kind < 0.2F ? WAR_CRY : NO_ORDER;
  packet->order.x = side * draw(&match->luck);
  packet->order.y = side * draw(&match->luck);
  packet->arrival = frame + (int32_t)(draw(&match->luck) * (float)(match->lag + 1));
  receive(&match->peers[player], frame, player, packet->order);
  receive(&match->peers[1 - player], frame, player, guess);
}

/* Delivers the packets that are due, in any order. Returns the first frame that still lacks one. */
static int32_t deliver(Match *match, int32_t now, int32_t end) {
  int32_t lacking = end;
  for (int32_t frame = end - 1; frame >= match->confirmed; frame--) {
    for (int player = 0; player < PLAYERS; player++) {
      const Packet *packet = &match->sent[player][frame % KEPT_FRAMES];
      if (packet->arrival == now) receive(&match->peers[1 - player], frame, player, packet->order);
      if (packet->arrival > now) lacking = frame;
    }
  }
  return lacking;
}

static void play(Match *match) {
  Peer *peers = match->peers;
  for (int32_t now = 0; match->confirmed < match->frames; now++) {
    int32_t end = now < match->frames ? now + 1 : match->frames;
    for (int player = 0; now < end && player < PLAYERS; player++) give_order(match, now, player);
    int32_t lacking = deliver(match, now, end);
    for (int player = 0; player < PLAYERS; player++) catch_up(&peers[player], end);
    for (; match->confirmed < lacking; match->confirmed++) {
      int32_t frame = match->confirmed;
      if (frame_of(&peers[0], frame)->checksum == frame_of(&peers[1], frame)->checksum) continue;
      (void)fprintf(stderr, "the peers' checksums differ at frame %d\n", (int)frame);
      exit(1);
    }
  }
}

static void report(const Match *match, double milliseconds) {
  const Peer *a = &match->peers[0], *b = &match->peers[1];
  const State *state = a->battle.state;
  for (int i = 0; i < IDLE; i++) printf("%-8s %ld\n", DECISION_NAMES[i], state->choices[i]);
  printf("deaths   %ld\nrecruits %ld\n", state->deaths, state->recruits - a->battle.capacity);
  printf("the peers agree on all %d frames, and end with the checksum %08lx\n",
         (int)match->confirmed, (unsigned long)checksum_of(&a->battle));
  printf("%ld rollbacks of up to %ld frames; %.2f ms a frame played\n", a->rollbacks + b->rollbacks,
         a->deepest > b->deepest ? a->deepest : b->deepest,
         milliseconds / (double)(a->frames_played + b->frames_played));
}

static double read_clock(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* Takes the next argument, if there is one. */
static int32_t next_number(char ***arguments, int32_t usual, int32_t least, int32_t most) {
  char *end = NULL;
  long given = **arguments ? strtol(*(*arguments)++, &end, 10) : usual;
  if (given < least || given > most || (end && *end)) {
    stop("usage: embed [--skip-rewind] [soldiers [threads [frames [lag, up to 8]]]]");
  }
  return (int32_t)given;
}

int main(int argc, char **argv) {
  static Match match;
  match.peers[1].skips_rewind = argc > 1 && strcmp(argv[1], "--skip-rewind") == 0;
  char **arguments = argv + 1 + match.peers[1].skips_rewind;
  int32_t soldiers = next_number(&arguments, 2000, 1, 65536);
  int threads = next_number(&arguments, 2, 1, MOST_THREADS);
  match.frames = next_number(&arguments, 90, 1, 1000000);
  match.lag = next_number(&arguments, MOST_LAG, 0, MOST_LAG);
  for (int i = 0; i < PLAYERS; i++) open_battle(&match.peers[i].battle, soldiers, threads);
  double start = read_clock();
  play(&match);
  report(&match, read_clock() - start);
  for (int i = 0; i < PLAYERS; i++) close_peer(&match.peers[i]);
  return 0;
}
