// What a designer should look at: errors, agents that flicker, decisions never chosen, and gaps in the recording.

const MOST_FLAGS = 50;

function flag(kind, badge, onclick, ...words) {
  return make("li", null, make(onclick ? "button.flag" : "div.flag", { onclick }, make(`span.mark.${kind}`, null, badge), make("span", null, words)));
}

/** One flag for all who flicker between the same two decisions, the worst first. */
function flickerFlag([subject, ...others]) {
  const { count, tick, between: [first, second] } = subject.flicker;
  const visit = () => {
    const width = Math.min(state.to - state.from, 120);
    showTicks(tick - width / 2, width);
    update({ subject, tick });
  };
  const pair = first === second ? ["the targets of ", make("b", null, first)] : [make("b", null, first), " and ", make("b", null, second)];
  const company = others.length > 0 && `, and so ${others.length > 1 ? "do" : "does"} ${counted(others.length, "other")}`;
  return flag("warn", "flickers", visit, make("b", null, subject.name), ` turns back ${counted(count, "time")}, lately between `,
    pair, company, ".");
}

function neverFlag({ definition, subject: index, tick, share, reason }) {
  const decision = recording.definitions[definition - 1], subject = subjects.get(index);
  const visit = subject && (() => {
    update({ subject, tick });
    update({ decision });
  });
  const how = share > 0 ? `At its closest it had ${percent(share)} of the winning score.` : `At best, ${reason}.`;
  return flag("cut", "never chosen", visit, make("b", null, decision.name), ` in ${decision.package}. ${how}`,
    recording.game && " That is among the agents that you have picked.");
}

/** One for each of a subject's different errors. */
function faultFlags(subject) {
  const unended = { tick: recording.last + 1, messages: subject.unended ? [subject.unended] : [] }, ticks = new Map();
  for (const { tick, messages } of [...subject.faults.all(), unended]) {
    for (const message of messages) ticks.set(message, { tick: ticks.get(message)?.tick ?? tick, end: tick });
  }
  return [...ticks].map(([message, span]) => flag("cut", "error", () => update({ subject, tick: span.tick }),
    make("b", null, subject.name), make("span.quiet", null, `, ${ticksOf(span)}`), `: ${message}`));
}

function limited(flags, noun) {
  const rest = flags.length - MOST_FLAGS;
  return [flags.slice(0, MOST_FLAGS), rest > 0 && flag("plain", "and", undefined, `${rest} more ${noun}.`)];
}

whenAbsorbed(() => {
  const flickering = new Map(), list = byId("flag-list");
  for (const subject of agents.filter(({ flicker }) => flicker).sort((a, b) => b.flicker.count - a.flicker.count)) {
    const pair = JSON.stringify([...subject.flicker.between].sort());
    flickering.set(pair, [...(flickering.get(pair) ?? []), subject]);
  }
  fill(list,
    recording.crash !== undefined && flag("cut", "crashed", () => update({ tick: recording.last }), recording.crash),
    limited(agents.flatMap(faultFlags), "errors"),
    recording.notes.map((note) => flag("plain", "note", undefined, note)),
    limited(recording.never.map(neverFlag), "decisions were never chosen"),
    limited([...flickering.values()].map(flickerFlag), "kinds of flicker"));
  list.querySelectorAll("button").forEach((button, i) => (button.dataset.key = `flag ${i}`));
  const words = agents.some(({ kind }) => kind === "brain") ? "No errors, no agent flickers, and every decision was chosen at least once." : "Nothing stands out.";
  if (!list.firstChild) fill(list, flag("boost", "all clear", undefined, words));
});
