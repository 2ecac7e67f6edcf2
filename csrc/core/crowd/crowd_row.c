/* Thinking and explaining for one row, through the scalar executor. */
#include "crowd_host.h"

static whim_aim aim_of(const whim_column_host *host, whim_scorer *scorer,
                       const whim_choice *choice) {
  if (choice->decision == WHIM_NONE) return whim_no_aim();
  const whim_decision *decision = whim_enter_decision(&scorer->e, choice->decision);
  if (!decision->list) return whim_no_aim();
  whim_value target = whim_evaluate(&scorer->e, decision->list, choice->option.target);
  whim_value key = whim_target_key(scorer, decision, choice->option.target);
  return whim_aim_of(host, target, key);
}

void whim_crowd_think_alone(const whim_crowd *crowd, const whim_group *group, int32_t row,
                            whim_caller *caller) {
  int32_t index = crowd->unit_of[row], count = group->loadout->decision_count;
  whim_unit *unit = &crowd->units[index];
  whim_column_host host;
  whim_open_column_host(&host, crowd, group, row, caller);
  int32_t lengths = group->loadout->has_times ? count : 0;
  double *ended = whim_take(&host.base, (size_t)(count + lengths) * sizeof *ended);
  whim_agent agent = {group->loadout, &crowd->settings, &unit->state, ended,
                      whim_current_in(crowd, group, row)};
  for (int32_t i = 0; i < count; i++) ended[i] = crowd->ids[group->ids[i]].ended[index];
  for (int32_t i = 0; i < lengths; i++) {
    const double *length = whim_unit_length(crowd, group->ids[i], row);
    ended[count + i] = length ? *length : NAN;
  }
  whim_rng rng = unit->rng;
  host.rng = &rng;
  host.key = unit->key;
  whim_scorer scorer;
  whim_scorer_start(&scorer, agent, &host.base, crowd->now, false);
  whim_scores scores = whim_score_row(&scorer);
  whim_choice choice = whim_choose(&agent, &scores, &host.base);
  if (lengths && choice.changed)
    whim_keep_times(&agent, &choice, whim_read_times(&scorer, &choice));
  whim_aim aim = aim_of(&host, &scorer, &choice);
  if (WHIM_UNLIKELY(host.needs_lua && !caller->lua)) {
    whim_make_wait(crowd, unit, caller);
    return;
  }
  unit->rng = rng;
  unit->will_wait = host.needs_lua;
  whim_crowd_adopt(crowd, group, row, &choice, aim);
  for (int32_t i = 0; i < lengths; i++) {
    double *length = whim_unit_length(crowd, group->ids[i], row);
    if (length) *length = ended[count + i];
  }
  if (host.faulted) unit->faulted_at = crowd->thinks;
}

void whim_crowd_explain(const whim_crowd *crowd, const whim_group *group, int32_t row,
                        whim_rehearsal *rehearsal, whim_caller *caller) {
  whim_column_host host;
  whim_open_column_host(&host, crowd, group, row, caller);
  host.rng = &rehearsal->rng;
  host.key = rehearsal->key;
  whim_scorer scorer;
  whim_scorer_start(&scorer, rehearsal->agent, &host.base, rehearsal->now, true);
  if (rehearsal->only_retry) {
    double retry = whim_read_retry(&scorer, whim_current_row(&host));
    memset(&rehearsal->trace, 0, sizeof rehearsal->trace);
    whim_append(&host.base, &rehearsal->trace.numbers, &retry, sizeof retry);
    return;
  }
  host.muted = true; /* each fault is recorded later, beside its option */
  whim_scores scores = whim_score_row(&scorer);
  whim_choice choice = whim_choose(&rehearsal->agent, &scores, &host.base);
  host.muted = false;
  rehearsal->trace = whim_trace_think(&scorer, &scores, &choice);
  const whim_value *values = (const whim_value *)rehearsal->trace.values.items;
  size_t count = rehearsal->trace.values.size / sizeof *values;
  rehearsal->values = whim_take(&host.base, count * sizeof(whim_aim));
  for (size_t i = 0; i < count; i++)
    rehearsal->values[i] = whim_aim_of(&host, values[i], values[i]);
}
