// The side panel, the clock and the keys.

const PLAY_SECONDS = 40, SLOWEST_TICKS_A_SECOND = 4;

function heading(subject, think) {
  const span = subject.spanAt(state.tick);
  const isExact = !think || think.tick === state.tick;
  const isThinned = Math.min(think?.tick, state.tick) <= recording.thinned_until;
  return make("div.bar", null, make("h2.name", null, subject.name),
    span?.label !== undefined && make("span.quiet.span", null, ticksOf(span), span.ending && `; then it ${endingOf(span.ending)}`),
    !isExact && make(`button.chip${isThinned ? ".stale" : ""}`, { "data-key": "nearest", onclick: () => update({ tick: think.tick }) },
      `${isThinned ? "nearest think kept" : think.tick > state.tick ? "next thought" : "last thought"}: tick ${think.tick}`));
}

function sectionsOf(subject, think) {
  if (subject.kind === "brain") return showThink(subject, think);
  return [subject.kind === "tree" ? showVisit(subject, think) : showPlan(subject, think)];
}

/** The errors of this tick, how what it did before ended, and what it holds. */
function circumstances(subject) {
  const span = subject.spanAt(state.tick), before = span?.tick === state.tick && span.lastEnding && subject.spans.at(span.tick - 1);
  return make("div.circumstances", null,
    subject.faults.exactlyAt(state.tick)?.messages.map((message) => make("p.fault", null, message)),
    before?.label !== undefined && make("p.before", null, "Before this, ", optionName(before.label, before.target), ` ${endingOf(span.lastEnding)}.`),
    showHolds(subject));
}

function describeGap(subject) {
  const span = subject.spanAt(state.tick);
  if (state.tick >= subject.left) return make("p.empty", null, `The game stopped calling it before tick ${subject.left}.`);
  if (span?.label === undefined) return make("p.empty", null, "It is doing nothing at this tick.");
  const nearest = subject.thinkNear(state.tick);
  const why = span.tick > recording.thinned_until ? "It did not think in this stretch." : recording.game ?
    (subject.fetched >= state.tick ? "No scores were kept in this stretch." : "Its scores have not come from the game.") :
    ["The thinks of this stretch were thinned out to fit. To keep them, record only this agent, as with ",
      make("code", null, `--watch "${subject.name}"`), "."];
  return make("div.verdict", null, make("p.headline", null, swatch(span.label), optionName(span.label, span.target)),
    make("p.why", null, why),
    nearest && make("button.nearest", { "data-key": "nearest", onclick: () => update({ tick: nearest.tick }) }, `Go to the nearest think kept, at tick ${nearest.tick}`));
}

function paintDetails() {
  const { subject, tick } = state, panel = byId("details");
  thinkPanel.shown = undefined;
  if (!subject) return fill(panel, make("p.empty", null, recording.game ? "No agent has done anything yet." : "No brain, behaviour tree or resource tree was recorded."));
  const think = subject.thinkAt(tick);
  const sections = [heading(subject, think), ...(think ? sectionsOf(subject, think) : [describeGap(subject)])];
  sections.splice(2, 0, circumstances(subject));
  for (const tree of subjects.values()) {
    if (tree.parent !== subject.id || tick >= subject.left || tree.spanAt(tick)?.label === undefined) continue;
    const visit = tree.thinkAt(tick);
    if (visit) sections.push(showVisit(tree, visit));
  }
  // An element that left the page, even to come straight back, would lose its focus.
  [...panel.children].filter((child) => !sections.includes(child)).forEach((child) => child.remove());
  sections.forEach((section, i) => panel.children[i] === section || panel.insertBefore(section, panel.children[i]));
  return panel;
}

function paintClock() {
  if (document.activeElement !== byId("tick")) byId("tick").value = state.tick;
  const now = clock.at(state.tick);
  byId("clock").textContent = now?.tick === state.tick && now.now !== state.tick ? `now ${now.now}` : "";
}

function jumpToChange(direction) {
  const { spans, purchases } = state.subject ?? {};
  const ticks = [spans, purchases].flatMap((track) => (direction > 0 ? track?.after(state.tick) : track?.at(state.tick - 1))?.tick ?? []);
  update({ tick: direction > 0 ? Math.min(recording.last, ...ticks) : Math.max(recording.first, ...ticks) });
}

let playing;

function togglePlay() {
  const playback = (playing = playing ? undefined : { time: performance.now(), owed: 0 });
  byId("play").ariaPressed = Boolean(playing);
  if (playing && state.tick === recording.last) update({ tick: recording.first });
  requestAnimationFrame(function advance(time) {
    if (!playback || playing !== playback) return;
    const speed = Math.max((state.to - state.from) / PLAY_SECONDS, SLOWEST_TICKS_A_SECOND);
    if (!isPressed) playback.owed += (Math.max(time - playback.time, 0) / 1000) * speed;
    playback.time = time;
    if (playback.owed >= 1) update({ tick: state.tick + Math.floor(playback.owed) });
    playback.owed %= 1;
    if (state.tick === recording.last) togglePlay();
    else requestAnimationFrame(advance);
  });
}

const pause = () => playing && togglePlay();

function moveSelection(direction) {
  update({ subject: timeline.rows[timeline.rows.indexOf(state.subject) + direction] ?? state.subject });
}

const KEYS = {
  ArrowLeft: (event) => (event.shiftKey ? jumpToChange(-1) : update({ tick: state.tick - 1 })),
  ArrowRight: (event) => (event.shiftKey ? jumpToChange(1) : update({ tick: state.tick + 1 })),
  ArrowUp: () => moveSelection(-1),
  ArrowDown: () => moveSelection(1),
  Home: () => update({ tick: recording.first }),
  End: () => update({ tick: recording.last }),
  " ": togglePlay,
  "+": () => zoom(0.5),
  "=": () => zoom(0.5),
  "-": () => zoom(2),
  j: () => openNextDecision(1),
  k: () => openNextDecision(-1),
  t: pickNextTarget,
  s: () => mark("should"),
  n: () => mark("should not"),
  r: () => mark("right"),
  d: downloadCases,
  "/": () => byId("filter").focus(),
};

/** Whether the element with the focus has a use for a key. */
function isTaken({ target, key }) {
  if (target.matches?.('[type="range"]')) return /^(Arrow|Home|End)/.test(key);
  return target.matches?.("input, select") || (key === " " && isButton(target));
}

addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "Escape" || (key === "Enter" && event.target.matches?.("input"))) event.target.blur?.();
  if (isTaken(event) || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  if (isPaintDue) paintAll(); // so that the key goes by what the last one did
  KEYS[key](event);
});

byId("previous").onclick = () => jumpToChange(-1);
byId("next").onclick = () => jumpToChange(1);
byId("play").onclick = togglePlay;
byId("tick").oninput = ({ target }) => Number.isFinite(target.valueAsNumber) && update({ tick: target.valueAsNumber });
byId("tick").onfocus = pause;
byId("tick").onblur = () => update();
byId("filter").addEventListener("keydown", ({ key }) => {
  if (key !== "Enter") return;
  paintAll();
  update({ subject: timeline.rows[0] ?? state.subject });
});

// The address holds the agent and the tick, so that a reload after a new run comes back to them.
function rememberPlace() {
  const place = new URLSearchParams({ agent: state.subject?.name ?? "", tick: state.tick });
  history.replaceState(null, "", `#${place}`);
}

function recallPlace() {
  const place = new URLSearchParams(location.hash.slice(1)), tick = parseInt(place.get("tick"), 10);
  const subject = agents.find(({ name }) => name === place.get("agent")) ?? state.subject;
  update({ subject, tick: Number.isFinite(tick) ? tick : subject?.spans.after(-1)?.tick ?? state.tick });
}

let rememberTimer;

// Browsers limit how often the address may change.
painters.push(paintDetails, paintClock, () => {
  rememberTimer ??= setTimeout(() => {
    rememberTimer = undefined;
    rememberPlace();
  }, 350);
});

whenAbsorbed(() => {
  byId("summary").textContent = [
    agents.length > 0 && counted(agents.length, "agent"),
    maps.length > 0 && counted(maps.length, "map"),
    `ticks ${recording.first} to ${recording.last}`,
  ].filter(Boolean).join(" · ");
  byId("overview").classList.toggle("no-agents", agents.length === 0);
  byId("overview").classList.toggle("few-agents", agents.length < 6);
});

addEventListener("hashchange", recallPlace);
// A canvas that is not painted again when its box changes is stretched.
const resizes = new ResizeObserver(() => update());
[byId("timeline"), ...document.querySelectorAll("canvas")].forEach((element) => resizes.observe(element));
matchMedia("(prefers-color-scheme: dark)").onchange = () => update();
recallPlace();
state.zoom = storage.read("zoom");
paintAll();
