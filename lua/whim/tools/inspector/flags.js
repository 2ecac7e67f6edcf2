// What a designer should look at: agents that flicker, decisions never chosen, and gaps in the recording.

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
  const decision = recording.definitions[definition - 1], subject = subjects.find(({ id }) => id === index);
  const visit = subject && (() => {
    update({ subject, tick });
    update({ decision });
  });
  const how = share > 0 ? `At its closest it had ${percent(share)} of the winning score.` : `At best, ${reason}.`;
  return flag("cut", "never chosen", visit, make("b", null, decision.name), ` in ${decision.package}. ${how}`);
}

function faultFlag(subject) {
  const { tick, message } = subject.fault;
  return flag("cut", "error", () => update({ subject, tick }), make("b", null, subject.name), `: ${message}`);
}

function limited(flags, noun) {
  const rest = flags.length - MOST_FLAGS;
  return [flags.slice(0, MOST_FLAGS), rest > 0 && flag("plain", "and", undefined, `${rest} more ${noun}.`)];
}

const flickering = new Map();
for (const subject of subjects.filter(({ flicker }) => flicker).sort((a, b) => b.flicker.count - a.flicker.count)) {
  const pair = JSON.stringify([...subject.flicker.between].sort());
  flickering.set(pair, [...(flickering.get(pair) ?? []), subject]);
}

fill(byId("flag-list"),
  recording.notes.map((note) => flag("plain", "note", undefined, note)),
  limited(subjects.filter(({ fault }) => fault).map(faultFlag), "agents had errors"),
  limited(recording.never.map(neverFlag), "decisions were never chosen"),
  limited([...flickering.values()].map(flickerFlag), "kinds of flicker"));

if (!byId("flag-list").firstChild) {
  const words = agents.some(({ kind }) => kind === "brain") ? "No agent flickers, and every decision was chosen at least once." : "Nothing stands out.";
  fill(byId("flag-list"), flag("boost", "all clear", undefined, words));
}
