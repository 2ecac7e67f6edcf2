// The page of a running game (live/init.lua). It follows, pauses and steps the game, and keeps the game's numbers
// the same as the changes made here. Changes and news take turns, so that no news is older than the last change.

const live = {
  revision: undefined, // of the game's numbers, when the page's last agreed with them
  agreed: tuning.version, // the page's version then
  seen: tuning.version, // and at the last request, so that a drag is sent when it rests
  lost: [], // the edits that a reload by the game has dropped
  notice: "",
  report: "",
  isTuning: false,
  isGone: false,
};

const withPlainMaps = (_, value) => (value instanceof Map ? Object.fromEntries(value) : value);

async function ask(name, request = {}) {
  const body = JSON.stringify(request, withPlainMaps);
  const response = await fetch(`/${name}${location.search}`, { method: "POST", body });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** One package's patch, as edits. */
function editsOf(owner, decisions) {
  const leaves = (value, path) => (typeof value !== "object" || (Array.isArray(value) && value.length > 0) ? [{ path, value }] :
    Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, /^\d+$/.test(key) ? Number(key) : key])));
  return Object.entries(decisions).flatMap(([name, change]) => leaves(change, []).map((edit) => ({ id: idOf({ package: owner, name }), ...edit })));
}

function addEdits(edits) {
  const isReplaced = ({ id, path }) => edits.some((edit) => edit.id === id && !differs(edit.path, path));
  tuning.replace([...tuning.edits.filter((edit) => !isReplaced(edit)), ...edits]);
}

/** Takes the game's numbers, if the game or another page has changed them. */
function adopt({ revision, patches, reloaded }) {
  if (revision === live.revision) return;
  if (reloaded !== undefined && live.revision !== undefined) {
    live.lost = tuning.edits.filter(({ id }) => !Object.hasOwn(patches, JSON.parse(id)[0]));
    live.notice = `The game has reloaded ${reloaded}, so your changes to it are off.`;
  }
  tuning.replace(Object.entries(patches).flatMap(([owner, decisions]) => editsOf(owner, decisions)));
  Object.assign(live, { revision, agreed: tuning.version });
}

async function sendEdits() {
  const { version } = tuning;
  try {
    const { revision } = await ask("change", { revision: live.revision, patches: nestEdits(tuning.edits) });
    Object.assign(live, { revision, agreed: version, notice: "", lost: [] });
  } catch (error) {
    Object.assign(live, { revision: NaN, agreed: version, notice: `The game refused that change: ${error.message}` });
  }
}

const isFollowing = () => state.tick >= recording.last;

async function fetchNews() {
  const { subject } = state, fetched = subject?.fetched ?? 0, { last, definitions } = recording;
  const waits = live.revision !== undefined && (!subject || fetched === last);
  const news = await ask("news", { tick: last, definitions: definitions.length, picked: subject?.id ?? 0, fetched, waits });
  const follows = isFollowing(), isStill = news.last === last && waits && !differs(news.game, recording.game);
  if (subject) subject.fetched = news.last;
  adopt(news.game);
  if (isStill) return;
  absorb(news);
  state.subject ??= agents[0];
  if (follows) state.tick = recording.last;
  if (follows && state.zoom) state.zoom[0] = recording.last;
  update();
}

async function keepUp() {
  for (;;) {
    const { seen } = live;
    live.seen = tuning.version;
    if (tuning.version !== live.agreed && tuning.version === seen) await sendEdits();
    await fetchNews();
  }
}

function give(order) {
  if (byId("step").disabled) return;
  ask(order).catch(() => {}); // the news will fail too
  if (order !== "pause") update({ tick: recording.last });
}

const togglePause = () => give(recording.game.is_paused ? "resume" : "pause");

async function tuneFromMarks() {
  if (live.isTuning || live.isGone || marks.list.length === 0) return;
  Object.assign(live, { isTuning: true, report: "Tuning…" });
  update();
  try {
    const { report, patches } = await ask("tune", { cases: markedCases() });
    addEdits(patches.flatMap((patch) => editsOf(patch.package, patch.decisions)));
    live.report = report;
  } catch (error) {
    live.report = `It could not be tuned: ${error.message}`;
  }
  live.isTuning = false;
  update();
}

/** A file for each package, as `whim tune` writes them. */
function keepPatch() {
  for (const [owner, decisions] of nestEdits(tuning.edits)) {
    download(`${owner}.patch.json`, `${JSON.stringify({ kind: "patch", package: owner, decisions }, withPlainMaps, 2)}\n`);
  }
}

function liveButton(id, key, words, onclick) {
  KEYS[key.toLowerCase()] = onclick;
  return make("button", { id, onclick, "aria-keyshortcuts": key }, make("kbd", { "aria-hidden": "true" }, key), make("span", null, words));
}

byId("summary").after(make("div", { id: "game", role: "group", "aria-label": "The game" },
  make("span", { id: "status", role: "status" }),
  liveButton("pause", "P", "Pause", togglePause),
  liveButton("step", ".", "Step", () => give("step")),
  liveButton("follow", "F", "Follow", () => update({ tick: recording.last - Number(isFollowing()) }))));
byId("download").after(liveButton("tune", "U", "Tune", tuneFromMarks));
byId("mark-list").after(make("pre", { id: "report", role: "status" }));
byId("copy").after(liveButton("keep", "W", "Keep patch", keepPatch));
byId("copy").classList.remove("primary");
["tune", "keep"].forEach((id) => byId(id).classList.add("primary"));
byId("patch").before(make("p", { id: "notice", role: "alert" }, make("span"),
  make("button", { id: "again", onclick: () => addEdits(live.lost) }, "Put them back")));

function setText(element, words) {
  if (element.textContent !== words) element.textContent = words;
}

painters.push(() => {
  const { can_pause, is_paused, has_ended } = recording.game, isOver = live.isGone || has_ended;
  const status = live.isGone ? "disconnected" : has_ended ? "ended" : is_paused ? "paused" : "live";
  setText(byId("status"), status);
  byId("status").className = `mark ${status === "live" ? "boost" : live.isGone ? "cut" : "warn"}`;
  setText(byId("pause").lastChild, is_paused ? "Resume" : "Pause");
  for (const button of ["pause", "step"].map(byId)) {
    button.disabled = isOver || !can_pause;
    button.title = can_pause ? "" : "For this, the game must step only if recorder:serve() gives true";
  }
  byId("follow").ariaPressed = isFollowing();
  byId("tune").disabled = live.isGone;
  setText(byId("report"), live.report);
  setText(byId("notice").firstChild, live.notice);
  byId("notice").hidden = !live.notice;
  byId("again").hidden = live.lost.length === 0;
});

const firstPlace = new URLSearchParams(location.hash.slice(1));

// The game has the changes, and not this browser.
tuning.replace([]);
fetchNews()
  .then(() => update({ subject: agents.find(({ name }) => name === firstPlace.get("agent")) ?? state.subject }))
  .then(keepUp)
  .catch((error) => {
    Object.assign(live, { isGone: true, notice: `The game no longer answers (${error.message}). Your marks and changes can still be downloaded.` });
    update();
  });
