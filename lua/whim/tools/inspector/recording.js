// Turns the recording's tracks into objects. The modules in recorder/ say what each token is.

const recording = { definitions: [], version: 0 };

const NONE = "-";
const optional = (token) => (token === NONE ? undefined : readWord(token.slice(1)));
const optionalNumber = (token) => (token ? readNumber(token) : undefined);

/** What a decision goes by in every version of its package. */
const idOf = (decision) => decision && JSON.stringify([decision.package, decision.name]);

/** The game's own version of a decision that a live page has patched. */
const originalOf = (decision) => recording.definitions[decision.original - 1] ?? decision;

function readReading(token, consideration) {
  if (token === NONE) return undefined;
  const [input, x = scaleInput(consideration, input), y = curveAt(consideration.curve, x)] =
    token.split(":").map(readNumber);
  return { input, x, y };
}

function readTarget(token) {
  const [name, position, holders, seen, x, y] = token.split(":");
  return {
    target: optional(name),
    position: Number(position) || undefined,
    holders: holders && readWord(holders),
    sight: seen && { isClear: seen === "1", x: Number(x), y: Number(y) },
  };
}

function readOptions([id, leftOut, ...tokens]) {
  const decision = recording.definitions[id - 1], options = [], [omitted, omittedScored] = leftOut.split(":").map(Number);
  for (let at = 0; at < tokens.length; at += 3 + decision.considerations.length) {
    const [marks, out, detail, rank, momentum, priority, ...rules] = tokens[at + 1].split(":");
    const [score, weight, firstRank] = tokens[at + 2].split(":").map(readNumber);
    options.push({
      ...readTarget(tokens[at]),
      decision,
      omitted,
      omittedScored,
      chosen: marks.includes("w"),
      current: marks.includes("c"),
      out,
      detail: readWord(detail),
      rank: readNumber(rank),
      momentum: readNumber(momentum),
      priority: readNumber(priority),
      rules: rules.flatMap((name, i) => (i % 2 ? [] : { name: readWord(name), multiplier: readNumber(rules[i + 1]) })),
      score,
      inputs: { weight, rank: firstRank },
      readings: decision.considerations.map((each, i) => readReading(tokens[at + 3 + i], each)),
    });
  }
  const namesakes = options.filter((option) => options.some((other) => other !== option && other.target === option.target));
  namesakes.filter(({ position }) => position).forEach((option) => (option.target += ` #${option.position}`));
  return options;
}

function readThink([[method, held, start, error], ...decisions]) {
  const [name, cutoff, top, tiesFirst] = method.split(":"), [commitRank, startShare] = start.split(":").map(optionalNumber);
  return {
    method: { name, cutoff: Number(cutoff), top: Number(top), tiesFirst: tiesFirst === "1" },
    held: held === NONE ? undefined : held,
    error: error && optional(error),
    commitRank,
    startShare,
    decisions: decisions.map(readOptions),
  };
}

function readVisit([[status, definition, ...steps], [cooling], job, ...selectors]) {
  const readBranch = (token) => {
    const [state, weight, chance, drawState, drawChance] = token.split(":");
    return { state, weight: optionalNumber(weight), chance: Number(chance), drawState, drawChance: optionalNumber(drawChance) };
  };
  return {
    status,
    tree: recording.definitions[definition - 1],
    steps: new Map(steps.map((token) => token.split(":"))),
    cooling: [...cooling.slice(1)].map((flag) => flag === "1"),
    job: job[0] === NONE ? [] : job.map((token) => token.split(":").map(optional)),
    selectors: selectors.map((group) => (group[0] === NONE ? undefined : group.map(readBranch))),
  };
}

function readPlan([[leaf, outcome], ...steps]) {
  const readChild = (tokens, at) => ({
    name: optional(tokens[at]),
    state: tokens[at + 1],
    goal: Number(tokens[at + 2]),
    share: Number(tokens[at + 3]),
    value: readNumber(tokens[at + 4]),
  });
  return {
    leaf: optional(leaf),
    outcome: optional(outcome),
    steps: steps.map(([name, value, ...tokens]) => ({
      name: optional(name),
      value: readNumber(value),
      children: Array.from({ length: tokens.length / 5 }, (_, i) => readChild(tokens, i * 5)),
    })),
  };
}

function readCells([[low, high], ...rows]) {
  const expand = (row) => row.replace(/(.)\((\d+)\)/g, (_, level, count) => level.repeat(count));
  const levels = Uint8Array.from(expand(rows.flat().join("")), (level) => recording.levels.indexOf(level));
  return { low: readNumber(low), high: readNumber(high), levels };
}

const readSpan = ([[label, target, marks, ending]]) => ({
  label: recording.labels[label - 1] ?? (label.startsWith("'") ? optional(label) : undefined),
  target: optional(target),
  flickers: marks === "f",
  lastEnding: ending === NONE ? undefined : ending,
});

const readHolds = ([[, ...tokens]]) => ({
  claims: tokens.map((token) => token.split(":")).map(([id, thing, name]) => ({ id, thing: optional(thing), name: optional(name) })),
});

const readPlace = ([[x, y, targetX, targetY]]) =>
  ({ x: Number(x), y: Number(y), targetX: Number(targetX), targetY: Number(targetY) });

const DETAIL_READERS = { brain: readThink, tree: readVisit, planner: readPlan };

/** A brain, a run of a behaviour tree, a planner or a map. */
class Subject {
  constructor(kind) {
    this.tracks = {
      spans: new Track(readSpan),
      changes: new Track(DETAIL_READERS[kind]),
      thinks: new Track(DETAIL_READERS[kind]),
      places: new Track(readPlace),
      holds: new Track(readHolds),
      faults: new Track(([messages]) => ({ messages: messages.map(optional) })),
      purchases: new Track(([labels]) => ({ labels: labels.map((label) => recording.labels[label - 1]) })),
      cells: new Track(readCells),
    };
  }

  /** Its tracks grow, and its other facts are replaced. */
  append(data) {
    Object.assign(this, { left: undefined, flicker: undefined, unended: undefined }, data, this.tracks);
    for (const [kind, track] of Object.entries(this.tracks)) track.append(data[kind], recording.first);
    this.spans.closing = this.places.closing = this.left && { tick: this.left };
  }

  /** What it was doing at a tick, from `tick` to `end`, and how that ended. */
  spanAt(tick) {
    const span = this.spans.at(tick), next = this.spans.after(tick);
    return span && { ...span, end: (next?.tick ?? recording.last + 1) - 1, ending: next?.lastEnding };
  }

  /** The think behind what it was doing at a tick. If that was thinned out, another of the same span. */
  thinkAt(tick) {
    const span = this.spanAt(tick) ?? { tick: 0, end: tick }; // it has chosen nothing yet
    const within = (think) => think && think.tick >= span.tick && think.tick <= span.end;
    const [change, routine] = [this.changes.at(tick), this.thinks.at(tick)];
    return [routine?.tick > change?.tick || !change ? routine : change, this.thinks.after(tick)].find(within);
  }

  /** The closest think that was kept, of whatever span. */
  thinkNear(tick) {
    return [this.changes, this.thinks].flatMap((track) => [track.at(tick), track.after(tick)]).filter(Boolean)
      .sort((a, b) => Math.abs(a.tick - tick) - Math.abs(b.tick - tick))[0];
  }
}

// A tree that a brain runs as an action is a subject, but is shown with that brain, and is not among the agents.
const subjects = new Map(), agents = [], maps = [];
const clock = new Track(([[now]]) => ({ now: readNumber(now) }));

/** Takes in what recorder/archive.lua exports: a whole recording, or what is new since the last. */
function absorb({ definitions, subjects: arrivals, clock: times, ...facts }) {
  Object.assign(recording, { crash: undefined }, facts, { definitions: [...recording.definitions, ...definitions] });
  recording.version++;
  clock.append(times, recording.first);
  for (const data of arrivals) {
    if (!subjects.has(data.id)) {
      subjects.set(data.id, new Subject(data.kind));
      if (data.parent === undefined) (data.kind === "map" ? maps : agents).push(subjects.get(data.id));
    }
    subjects.get(data.id).append(data);
  }
}

absorb(JSON.parse(document.getElementById("recording").textContent));
