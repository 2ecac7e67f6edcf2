/* Turns the offers that a block's members have had into their choices. */
#include "row_lanes_scorer.h"

/* The best option of each of a member's decisions. Of equal ones, the earlier offer stands. */
static whim_option *list_options(const whim_block_scorer *t, int32_t member) {
  size_t count = (size_t)group_of(t, member)->loadout->decision_count;
  whim_option *options = memset(t->options, 0, count * sizeof *options);
  for (int32_t at = t->latest[member]; at > 0; at = t->offers[at].earlier) {
    whim_option *best = &options[local_of(t, member, t->offers[at].index)];
    if (!(best->score > 0 && whim_is_better(best, &t->offers[at].option))) {
      *best = t->offers[at].option;
    }
  }
  return options;
}

static const whim_offer *find_offer(const whim_block_scorer *t, int32_t member,
                                    const whim_choice *choice) {
  const whim_offer *offer = &t->offers[t->latest[member]];
  while (offer > t->offers && (local_of(t, member, offer->index) != choice->decision ||
                               offer->option.target != choice->option.target)) {
    offer = &t->offers[offer->earlier];
  }
  return offer;
}

static bool begins_times(const whim_entry *entries, int32_t left, int32_t taken) {
  return (left != WHIM_NONE && entries[left].decision->inputs[WHIM_KEY_COOLDOWN]) ||
         (taken != WHIM_NONE && entries[taken].decision->inputs[WHIM_KEY_COMMIT]);
}

/* The target of a current option that is kept. */
static whim_aim held_aim(const whim_block_scorer *t, int32_t member) {
  const whim_block *b = &t->b;
  const whim_entry *entry = &t->loadout->entries[b->current[member]];
  if (!entry->decision->list) return whim_no_aim();
  const whim_program *program = b->group->programs[entry->part];
  const whim_crowd_column *items = &b->crowd->columns[program->columns[entry->decision->list]];
  return whim_aim_at(b->crowd, items, whim_targets_of(items, b->rows[member]),
                     t->scores[member].held.target);
}

WHIM_INLINE void decide_contest(whim_block_scorer *t, int32_t member, bool is_plain,
                                whim_caller *caller) {
  const whim_block *b = &t->b;
  const whim_group *group = group_of(t, member);
  whim_unit *unit = b->units[member];
  whim_scores *scores = &t->scores[member];
  const whim_offer *offer = &t->offers[scores->lead.decision];
  scores->lead.decision = offer > t->offers ? local_of(t, member, offer->index) : WHIM_NONE;
  if (!(scores->held.score > 0)) {
    bool is_lost = t->moved[member] && b->current_target[member] == WHIM_NONE &&
                   decision_at(t, b->current[member])->list;
    whim_option none = {0, 0, is_lost ? WHIM_NONE : 0};
    scores->held = none;
  }
  whim_agent agent = {group->loadout, &b->crowd->settings, &unit->state, NULL,
                      whim_local_of(group, unit->state.current)};
  whim_rng *rng = &unit->rng, spare;
  if (WHIM_UNLIKELY(t->loadout->has_times)) rng = memcpy(&spare, rng, sizeof spare);
  if (!is_plain) scores->options = list_options(t, member);
  const whim_choice choice = is_plain ? whim_choose(&agent, scores, NULL)
                                      : whim_crowd_choose(&agent, scores, rng, t->weights);
  if (!is_plain) offer = find_offer(t, member, &choice);
  if (WHIM_UNLIKELY(t->loadout->has_times)) {
    if (choice.changed && begins_times(group->loadout->entries, agent.current, choice.decision)) {
      whim_crowd_think_alone(b->crowd, group, b->rows[member], caller);
      return;
    }
    unit->rng = *rng;
  }
  bool is_kept = !choice.changed && choice.decision != WHIM_NONE;
  whim_crowd_adopt(b->crowd, group, b->rows[member], &choice,
                   is_kept ? held_aim(t, member) : offer->aim);
}

/* Every method keeps an option that has no rival, and that leaves nothing to note but its score. */
void whim_decide_block(whim_block_scorer *t, whim_caller *caller) {
  const whim_block *b = &t->b;
  int32_t contests[WHIM_BLOCK_ROWS];
  int count = 0;
  for (int32_t member = 0; member < b->count; member++) {
    bool stays = t->is_unrivalled[member] & !t->moved[member] & !t->doubtful[member];
    contests[count] = member;
    count += !stays;
    double *score = stays ? &b->units[member]->score : t->score;
    *score = t->scores[member].held.score;
  }
  for (int i = 0; i < count; i++) {
    int32_t member = contests[i];
    if (WHIM_UNLIKELY(t->doubtful[member])) {
      whim_crowd_think_alone(b->crowd, group_of(t, member), b->rows[member], caller);
    } else if (whim_leader_wins(&b->crowd->settings, &t->scores[member])) {
      decide_contest(t, member, true, caller);
    } else {
      decide_contest(t, member, false, caller);
    }
  }
}
