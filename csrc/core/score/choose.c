/* The parts of choosing that need every option. */
#include "choose.h"

bool whim_is_in_top(const whim_agent *agent, const whim_scores *scores) {
  size_t ahead = 0;
  for (int32_t i = 0; i < agent->loadout->decision_count; i++) {
    const whim_option *rival = &scores->options[i];
    if (i == agent->current || rival->rank != scores->held.rank) continue;
    ahead += rival->score > scores->held.score;
  }
  return ahead < agent->settings->method.top;
}

int32_t whim_select_decision(const whim_agent *agent, const whim_option *options, int32_t leader,
                             whim_host *host) {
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
