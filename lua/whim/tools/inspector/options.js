// A brain's think: who won and why, and every decision ranked.

const REASONS = {
  when: "its when is false",
  claimed: "claimed by others",
  start_when: "its start_when is false",
  cooldown: "cooling down",
  retry: "failed lately",
  no_targets: "no targets",
  asleep: "its package is asleep",
  replaced: "replaced by a later package",
  error: "an input failed",
  unscored: "not scored",
};

/** Why an option is no candidate, if it is none. */
function reasonOf(option) {
  if (option.out === "claimed" && option.holders) return `claimed by ${option.holders}`;
  if (["when", "start_when"].includes(option.out) && option.detail) return `${option.detail} is false`;
  if (option.out) return REASONS[option.out];
  if (isCandidate(option)) return undefined;
  if (option.score > 0) return `under its min_score of ${brief(option.tuned.min_score)}`;
  if (option.priority === 0) return "forbidden by a priority";
  const veto = option.tuned.considerations.find(({ add, rank }, i) =>
    add === undefined && rank === undefined && option.readings[i].y === 0);
  return veto ? `${veto.name} is 0` : "scores 0";
}

function explainWin(think, { leaders, winner, isKept, doubt, possible }) {
  if (think.held === "error") return "An error stopped this think before it chose.";
  if (doubt) return doubt;
  if (!winner) return "Every option scores 0 or is ruled out.";
  if (think.held === "force") return "It was forced, so the scores do not count.";
  const rival = leaders.find((option) => isCandidate(option) && option.decision !== winner.decision);
  if (!rival) return "No other decision is a candidate.";
  const theirs = `${rival.decision.name}’s ${fixed(rival.score)}`, { name } = think.method;
  const isAhead = compareOptions(winner, rival) <= 0;
  if (!isAhead && isKept && think.commitRank !== undefined) return `It is committed, so ${theirs} must wait.`;
  if (winner.rank > rival.rank) return `Its rank of ${brief(winner.rank)} puts it above ${theirs}.`;
  if (name === "first") return "It is the first decision that is in the running.";
  if (name !== "best" && isKept) return `It goes on, from a ${name} draw.`;
  if (name !== "best") return `A ${name} draw, in which it has a chance of ${percent(winner.chance ?? Number(possible.includes(winner)))}.`;
  if (winner.score === rival.score) return `It ties with ${theirs}, and ${isKept ? "is current" : winner.chance ? "a draw decides" : "comes first"}.`;
  const needsMomentum = winner.momentum > 0 && (winner.score * (winner.base - winner.momentum)) / winner.base < rival.score;
  return `It scores ${fixed(winner.score)} against ${theirs}${needsMomentum ? ", thanks to its momentum" : ""}.`;
}

function verdict(think, judgement) {
  const { winner, chosen, isTuned, doubt } = judgement;
  const upset = Boolean(doubt) || (isTuned && winner?.recorded !== chosen?.recorded);
  const verb = doubt ? "" : upset ? `would ${winner?.chance ? "likeliest " : ""}choose ` : chosen?.current ? "keeps to " : "chooses ";
  const name = winner ? [swatch(winner.decision.name), optionName(winner.decision.name, winner.target)] : make("b", null, doubt ? "cannot tell" : "nothing");
  const before = chosen?.decision === winner?.decision ? chosen?.target : chosen?.decision.name;
  // It has one line, so that the controls below stay put while one is dragged.
  const why = `${upset && !doubt ? `In the recording it was ${before ?? "nothing"}. ` : ""}${explainWin(think, judgement)}`;
  return make(`div.verdict${upset ? ".upset" : ""}`, null,
    make("p.headline", null, make("span.quiet", null, verb), make("span", { id: "winner" }, name)),
    make("p.why", { title: why }, why));
}

function optionRow(option, { leaders, winner }, highest, opened) {
  const { decision, siblings, rules, momentum } = option, reason = reasonOf(option);
  const isOutranked = !reason && option.rank < leaders[0].rank;
  const hasRanks = leaders.some((each) => isCandidate(each) && each.rank !== leaders[0].rank);
  const others = siblings.length - 1 + option.omitted;
  const marks = [
    (hasRanks || typeof decision.rank === "string") && !reason && make("span.mark", null, `rank ${brief(option.rank)}`),
    momentum > 0 && make("span.mark.boost", { title: "momentum" }, `+${brief(momentum)}`),
    rules.map(({ name, multiplier }) => make(`span.mark.${multiplier < 1 ? "cut" : "boost"}`, { title: name }, `×${brief(multiplier)}`)),
    option.chance !== undefined && make("span.mark", { title: "its chance in the draw" }, percent(option.chance)),
  ];
  const bar = (score, tag) => make(tag, { style: `width: ${(100 * score) / highest}%; --colour: ${colourOf(decision.name)}` });
  const classes = [decision === winner?.decision && ".winner", (reason || isOutranked) && ".out", option.tuned !== decision && ".tuned"];
  return make(`button.option${classes.filter(Boolean).join("")}`, {
    "aria-pressed": String(decision === opened),
    "data-key": idOf(decision),
    onclick: () => update({ decision, target: undefined }),
  },
  make("span.who", { title: `${decision.name}, in ${decision.package}` }, swatch(decision.name),
    optionName(decision.name, option.target),
    leaders.some((each) => each.decision !== decision && each.decision.name === decision.name) && make("span.more", null, ` in ${decision.package}`),
    others > 0 && make("span.more", null, ` +${others}`)),
  make("span.meter", null,
    reason ? make("span.reason", { title: reason }, reason) : [
      make("span.track", null, bar(option.score, "i.fill"), option.tuned !== decision && bar(option.recorded.score, "i.was")),
      marks,
    ]),
  make("span.score", null, option.out ? "–" : fixed(option.score)));
}

const thinkPanel = { top: make("div.think"), editor: undefined, shown: undefined };

/** Elements that last from one paint to the next. */
function showThink(subject, think) {
  const judgement = judge(think, tuning), { leaders, winner, chosen } = judgement;
  const rows = leaders.map((leader) => (leader.decision === winner?.decision ? winner : leader));
  const row = rows.find(({ decision }) => idOf(decision) === idOf(state.decision)) ?? winner ?? rows[0];
  const picked = row?.siblings.find(({ position }) => position && position === state.target && idOf(row.decision) === idOf(state.decision));
  const highest = Math.max(1e-300, ...rows.map(({ score, recorded }) => Math.max(score, recorded.score)));
  const list = make("div.options", null, rows.map((option) => optionRow(option, judgement, highest, row.decision)));
  const scrolled = thinkPanel.top.querySelector(".options")?.scrollTop;
  thinkPanel.shown = { subject, think, rows, row, picked, chosen, isUpset: winner !== chosen };
  fill(thinkPanel.top, verdict(think, judgement), list, markButtons(thinkPanel.shown));
  list.scrollTop = scrolled;
  if (!row) return [thinkPanel.top];
  const original = originalOf(row.decision);
  if (state.decision && thinkPanel.editor?.decision !== original) list.children[rows.indexOf(row)].scrollIntoView({ block: "nearest" });
  if (thinkPanel.editor?.decision !== original) thinkPanel.editor = new Editor(original);
  thinkPanel.editor.refresh(picked ?? row);
  return [thinkPanel.top, thinkPanel.editor.element];
}

function openNextDecision(direction) {
  const { rows = [], row } = thinkPanel.shown ?? {};
  update({ decision: rows[rows.indexOf(row) + direction]?.decision ?? row?.decision, target: undefined });
}

/** After the last target, none is picked. */
function pickNextTarget() {
  const { row, picked } = thinkPanel.shown ?? {};
  if (row) update({ decision: row.decision, target: row.siblings[row.siblings.indexOf(picked) + 1]?.position });
}
