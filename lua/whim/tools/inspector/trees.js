// A behaviour tree as an outline with its Random Selectors' chances, and a resource tree's shares.

function branchFacts({ state: word, weight, chance, drawState, drawChance }, colour) {
  const reason = word === "ready" ? "never" : word;
  return [
    make("span.meter", null,
      chance === 0 ? make("span.reason", null, reason) : make("span.track", null, make("i.fill", { style: `width: ${chance * 100}%; --colour: ${colour}` })),
      drawState === "dropped" && word !== "dropped" && make("span.mark.cut", null, "dropped"),
      drawState === "drawn" && make("span.mark.boost", null, `drawn at ${percent(drawChance)}`)),
    make("span.score", { title: `its chance in the next draw; weight ${weight ?? "not read"}` }, chance > 0 && percent(chance)),
  ];
}

/** How far a node in progress has got. */
function progressOf({ kind }, note) {
  if (kind === "wait" || kind === "timeout") return `until ${Number(readNumber(note).toPrecision(6))}`;
  if (kind === "loop" || kind === "retry") return `${kind === "loop" ? "round" : "try"} ${note}`;
  return kind !== "parallel" && `→ ${optional(note)}`;
}

/** `way` has the positions that lead to the node, as "1.3.2". */
function outline(node, visit, way, { branch, name = node.name, ending } = {}) {
  const depth = way.split(".").length - 1, isActive = [...visit.steps.keys()].some((step) => `${step}.`.startsWith(`${way}.`));
  const branches = node.kind === "random" ? visit.selectors[node.number - 1] : undefined, note = visit.steps.get(way);
  const isOut = !isActive && branch?.chance === 0, progress = note && progressOf(node, note);
  const row = make(`div.node${isActive ? ".active" : ""}${isOut ? ".out" : ""}`, null,
    make("span.who", { style: `padding-left: ${depth * 14}px` }, name !== undefined && make("b", null, `${name} `),
      make("span.quiet", null, node.kind),
      progress && make("span.mark.progress", null, progress),
      node.kind === "cooldown" && visit.cooling[node.number - 1] && make("span.mark.warn", null, "cooling down"),
      ending === "1" && make("span.mark.boost", null, "succeeded"), ending === "2" && make("span.mark.cut", null, "failed"),
      node.detail && make("code", { title: node.detail }, node.detail)),
    branch && branchFacts(branch, colours.get(name ?? node.kind) ?? themed("quiet")));
  const children = (node.children ?? []).map((child, i) =>
    outline(child, visit, `${way}.${i + 1}`, { branch: branches?.[i], name: node.branches?.[i], ending: node.kind === "parallel" && note?.[i] }));
  const failure = branches?.[node.branches.length];
  return [row, children, failure && outline({ kind: "direct failure" }, visit, `${way}.0`, { branch: failure })];
}

const VISIT_VERBS = { running: "runs ", interrupted: "is interrupted at ", error: "is stopped by an error" };

function showVisit(subject, visit) {
  const { label } = subject.spanAt(state.tick) ?? {}, isStale = subject.parent && visit.tick !== state.tick && visit.tick <= recording.thinned_until;
  // A branch may be over within its tick, and the timeline still names it.
  const hasDrawn = visit.status !== "error" && visit.selectors.flat().some((branch) => branch?.drawState === "drawn" && branch.state !== "running");
  const verb = hasDrawn ? "draws " : VISIT_VERBS[visit.status] ?? `ends in ${visit.status} at `;
  return make("div.tree", null,
    make("div.verdict", null,
      make("p.headline", null, make("span.quiet", null, verb),
        label !== undefined && [!subject.parent && swatch(label), make("b", null, label)]),
      isStale && make("p.why", null, `As it was at tick ${visit.tick}, the nearest that was kept.`),
      visit.job.length > 0 && make("p.why", null, visit.job.map(([key, value]) => `job.${key} = ${value}`).join(", "))),
    outline(visit.tree, visit, "1"));
}

function shareRow({ name, state: outcome, goal, share, value }) {
  const gap = (goal - share) * 100;
  const distance = Math.abs(gap) < 0.05 ? "on goal" : `${Math.abs(gap).toFixed(1)} ${gap > 0 ? "short" : "over"}`;
  return make(`div.node${outcome === "chosen" ? ".active" : outcome === "later" ? "" : ".out"}`, null,
    make("span.who", null, make("b", null, name), make("span.quiet", null, ` ${brief(value)}`)),
    make("span.meter", null, make("span.track", { title: `share ${percent(share)}, goal ${percent(goal)}` },
      make("i.fill", { style: `width: ${share * 100}%; --colour: ${colourOf(name)}` }),
      make("i.goal", { style: `left: ${goal * 100}%` }))),
    make("span.share", null, `${percent(share)} of ${percent(goal)}`),
    make("span.gap", null, outcome === "never" || outcome === "passed over" ? outcome : distance));
}

function showPlan(subject, { tick, leaf, outcome, steps }) {
  const verb = { saving: "saves up for ", done: "spends on " }[outcome] ?? "chooses ";
  const earlier = subject.purchases.exactlyAt(tick)?.labels.slice(0, -1) ?? [];
  const why = "At each step it takes the child whose share (the bar) is furthest short of its goal (the line), unless that passes.";
  return make("div.plan", null,
    make("div.verdict", null,
      make("p.headline", null, make("span.quiet", null, verb), leaf !== undefined && swatch(leaf), make("b", null, leaf ?? "nothing")),
      make("p.why", null, earlier.length > 0 && `Before that, in the same tick, it spent on ${earlier.join(", ")}. `, why)),
    steps.map(({ name, value, children }) =>
      [make("h3", null, name, make("span.quiet", null, `worth ${brief(value)}`)), children.map(shareRow)]));
}
