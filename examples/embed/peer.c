#include "peer.h"

#include <stdlib.h>
#include <string.h>

Frame *frame_of(Peer *peer, int32_t frame) {
  return &peer->frames[frame % KEPT_FRAMES];
}

void receive(Peer *peer, int32_t frame, int player, Order order) {
  frame_of(peer, frame)->orders[player] = order;
  if (order.kind != NO_ORDER && frame < peer->first_wrong) peer->first_wrong = frame;
}

static void keep(const Battle *battle, Frame *frame) {
  const Minds *minds = &battle->minds;
  size_t size = state_size(battle->state->count);
  frame->state = memcpy(resized(frame->state, size), battle->state, size);
  frame->snapshot_size = whim_snapshot_size(minds->crowd);
  frame->snapshot = resized(frame->snapshot, frame->snapshot_size);
  check(whim_snapshot(minds->L, minds->crowd, frame->snapshot, frame->snapshot_size, &error));
}

/* First the game's own data, then as many rows as there were, and then what those remembered. */
static void go_back(Peer *peer, const Frame *frame) {
  const Minds *minds = &peer->battle.minds;
  memcpy(peer->battle.state, frame->state, state_size(frame->state->count));
  check(whim_resize(minds->crowd, frame->state->count, &error));
  if (peer->skips_rewind) return;
  check(whim_rewind(minds->L, minds->crowd, frame->snapshot, frame->snapshot_size, &error));
}

void catch_up(Peer *peer, int32_t frame) {
  Battle *battle = &peer->battle;
  int32_t depth = battle->state->frame - peer->first_wrong;
  if (depth > 0) {
    go_back(peer, frame_of(peer, peer->first_wrong));
    peer->rollbacks++;
    if (depth > peer->deepest) peer->deepest = depth;
  }
  for (; battle->state->frame < frame; peer->frames_played++) {
    Frame *next = frame_of(peer, battle->state->frame);
    keep(battle, next);
    play_frame(battle, next->orders);
    next->checksum = checksum_of(battle);
  }
  peer->first_wrong = frame;
}

void close_peer(Peer *peer) {
  close_battle(&peer->battle);
  for (int i = 0; i < KEPT_FRAMES; i++) {
    free(peer->frames[i].state);
    free(peer->frames[i].snapshot);
  }
}
