/* One player's machine. It never waits for the other's orders: it guesses that there are none, and
 * when one arrives, goes back and plays those frames again. */
#ifndef PEER_H
#define PEER_H

#include "battle.h"

/* An order is at most MOST_LAG frames late. */
enum { MOST_LAG = 8, KEPT_FRAMES = MOST_LAG + 1 };

typedef struct Frame {
  State *state; /* with `snapshot`, how it began */
  void *snapshot;
  size_t snapshot_size;
  Order orders[PLAYERS];
  uint32_t checksum; /* how it ended */
} Frame;

typedef struct Peer {
  Battle battle;
  Frame frames[KEPT_FRAMES];
  int32_t first_wrong; /* the first frame that it must play, or play again */
  bool skips_rewind;   /* a mistake, for the checksums to find */
  long rollbacks, deepest, frames_played;
} Peer;

Frame *frame_of(Peer *peer, int32_t frame);

/* Hands it an order for the frame that is next, or for one of the MOST_LAG before that. */
void receive(Peer *peer, int32_t frame, int player, Order order);

/* Plays up to the start of a frame, by all the orders that it has. */
void catch_up(Peer *peer, int32_t frame);

void close_peer(Peer *peer);

#endif
