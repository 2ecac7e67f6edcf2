// What a designer should look at: agents that flicker, decisions never chosen, and gaps in the recording.

const MOST_FLAGS = 50;

function flag(kind, badge, onclick, ...words) {
  return make("li", null, make(onclick ? "button.flag" : "div.flag", { onclick }, make(`span.mark.${kind}`, null, badge), make("span", null, words)));
}

function flickerFlag(subject) {
  const { count, tick, between: [first, second] } = subject.flicker, width = Math.min(state.to - state.from, 120);
  const visit = () => {
    showTicks(tick - width / 2, width);
    update({ subject, tick });
  };
  return flag("warn", "flickers", visit, make("b", null, subject.name), ` turned straight back ${counted(count, "time")}, `,
    "as between ", make("b", null, first), " and ", make("b", null, second), ".");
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

const flickering = subjects.filter(({ flicker }) => flicker).sort((a, b) => b.flicker.count - a.flicker.count);

fill(byId("flag-list"),
  limited(subjects.filter(({ fault }) => fault).map(faultFlag), "agents had errors"),
  limited(recording.never.map(neverFlag), "decisions were never chosen"),
  limited(flickering.map(flickerFlag), "agents flicker"),
  recording.notes.map((note) => flag("plain", "note", undefined, note)));

if (!byId("flag-list").firstChild) {
  const words = agents.some(({ kind }) => kind === "brain") ? "No agent flickers, and every decision was chosen at least once." : "Nothing stands out.";
  fill(byId("flag-list"), flag("boost", "all clear", undefined, words));
}
