#include "choose.h"

static bool is_in_top(const whim_agent *agent, const whim_scores *scores) {
  size_t ahead = 0;
  for (int32_t i = 0; i < agent->loadout->decision_count; i++) {
    const whim_option *rival = &scores->options[i];
    if (i == agent->current || rival->rank != scores->held.rank) continue;
    ahead += rival->score > scores->held.score;
  }
  return ahead < agent->settings->method.top;
}

static bool keeps_current(const whim_agent *agent, const whim_scores *scores,
                          const whim_option *best) {
  const whim_option *held = &scores->held;
  if (scores->committed && (!best || best->rank <= agent->row->start_rank)) return true;
  if (!best || !(held->score > 0) || held->rank != best->rank) return false;
  if (held->score < agent->loadout->entries[agent->current].decision->min_score) return false;
  switch (agent->settings->method.kind) {
  case WHIM_METHOD_BEST: return held->score == best->score;
  case WHIM_METHOD_FIRST: return false;
  default:
    return agent->row->running &&
           !whim_below_cutoff(held->score, best->score, agent->settings->method.cutoff) &&
           held->score / best->score > agent->row->start_share / 2 &&
           (!agent->settings->method.top || is_in_top(agent, scores));
  }
}

static WHIM_NOINLINE int32_t select_decision(const whim_agent *agent, const whim_option *options,
                                             int32_t leader, whim_host *host) {
  size_t count = (size_t)agent->loadout->decision_count, with_chance = 0;
  double *weights = whim_take(host, count * sizeof *weights);
  for (size_t i = 0; i < count; i++) {
    weights[i] = options[i].rank == options[leader].rank ? options[i].score : 0;
  }
  whim_method_apply(&agent->settings->method, weights, count);
  for (size_t i = 0; i < count; i++) with_chance += weights[i] > 0;
  size_t drawn = whim_draw(weights, count, with_chance > 1 ? host->calls->uniform(host) : 0);
  return drawn < count && options[drawn].score > 0 ? (int32_t)drawn : leader;
}

static whim_reason reason_for(const whim_agent *agent, const whim_option *held,
                              const whim_option *chosen) {
  if (agent->current == WHIM_NONE) return WHIM_NO_REASON;
  if (!(held->score > 0)) return held->target == WHIM_NONE ? WHIM_LOST_TARGET : WHIM_VETOED;
  if (chosen->rank > held->rank) return WHIM_OUTRANKED;
  double least = agent->loadout->entries[agent->current].decision->min_score;
  return held->score < least ? WHIM_VETOED : WHIM_OUTSCORED;
}

whim_choice whim_choose(const whim_agent *agent, const whim_scores *scores, whim_host *host) {
  const whim_option *best = scores->lead.decision == WHIM_NONE ? NULL : &scores->lead.option;
  whim_choice choice = {agent->current, scores->held, 1, false, WHIM_NO_REASON};
  if (agent->current != WHIM_NONE && keeps_current(agent, scores, best)) return choice;
  if (!best) {
    choice.decision = WHIM_NONE;
    choice.changed = agent->current != WHIM_NONE;
    choice.reason = (uint8_t)reason_for(agent, &scores->held, &scores->held);
    return choice;
  }
  choice.decision = scores->lead.decision;
  choice.option = *best;
  if (!whim_leader_wins(agent, scores)) {
    choice.decision = select_decision(agent, scores->options, choice.decision, host);
    choice.option = scores->options[choice.decision];
    choice.share = choice.option.score / best->score;
  }
  choice.changed = choice.decision != agent->current || !(scores->held.score > 0) ||
                   choice.option.target != scores->held.target;
  if (choice.changed) choice.reason = (uint8_t)reason_for(agent, &scores->held, &choice.option);
  return choice;
}
