// What the designer says that an agent should have done, kept as the cases of `whim test`.

const capturedNumber = (number) => (Number.isFinite(number) ? number : number > 0 ? "inf" : "-inf");

function captureOption({ decision, position, target, out, readings, inputs, current, momentum, priority }) {
  const option = { target: position, name: target, current: current || undefined };
  if (out) return { ...option, out };
  const amount = (key) => (typeof decision[key] === "string" ? inputs[key] : undefined);
  const values = decision.considerations.map(({ captured }, i) => [captured.key, capturedNumber(readings[i][captured.is_x ? "x" : "input"])]);
  return {
    ...option,
    inputs: values.length > 0 ? Object.fromEntries(values) : undefined,
    weight: amount("weight"),
    rank: amount("rank"),
    momentum: momentum || undefined,
    priority: priority === 1 ? undefined : priority,
  };
}

/** A think as `brain:capture` gives it. */
function captureThink({ decisions, held, error }) {
  const captured = Object.create(null);
  for (const options of decisions) {
    const { package: owner, name, when, start_when } = options[0].decision;
    (captured[owner] ??= Object.create(null))[name] = { when, start_when, options: options.map(captureOption) };
  }
  return { held, error, captured };
}

/** Each holds its whole case, and so outlasts the recording that it came from. */
const marks = { list: storage.read("marks") ?? [], version: 0 };

function setMarks(list) {
  Object.assign(marks, { list, version: marks.version + 1 });
  storage.write("marks", list.length > 0 && list);
  update();
}

/** `kind` is "should", "should not" or "right". The same again takes the mark back. */
function mark(kind, shown = thinkPanel.shown) {
  if (!shown?.row || shown.think.held === "error") return;
  const fresh = markOf(kind, shown), { should, should_not } = fresh.case;
  // A think has one answer, and no option is both wanted and ruled out.
  const contradicts = ({ case: other }) => (should && other.should) || [other.should_not, should_not].some(Array.isArray) ||
    ((other.should ?? other.should_not) === (should ?? should_not) && (other.target === fresh.case.target || !(should ? other : fresh.case).target));
  const others = marks.list.filter((each) => !(isSameThink(each, fresh) && contradicts(each)));
  setMarks(isMarked(fresh) ? marks.list.filter((each) => !isSameMark(each, fresh)) : [...others, fresh]);
}

function markOf(kind, { subject, think, rows, row, picked, chosen }) {
  const option = kind === "right" ? chosen : row, target = kind === "right" ? chosen : picked, name = option?.decision.name;
  const answer = !option ? { should_not: [...new Set(rows.map(({ decision }) => decision.name))] } :
    { [kind === "should not" ? "should_not" : "should"]: name, target: target?.position };
  const words = !option ? "nothing" : target?.position ? `${name} → ${target.target}` : name;
  return {
    agent: subject.name,
    tick: think.tick,
    kind,
    words,
    case: { name: `${subject.name}, tick ${think.tick}`, ...answer, ...captureThink(think) },
  };
}

// Another run may have another think at the same tick.
const isSameThink = (a, b) => a.case.name === b.case.name && !differs(a.case.captured, b.case.captured);
const isSameMark = (a, b) => a.kind === b.kind && a.words === b.words && isSameThink(a, b);
const isMarked = (fresh) => marks.list.some((each) => isSameMark(each, fresh));

const MARK_KEYS = { should: "S", "should not": "N", right: "R" };
const markWords = ({ kind, words }) => (kind === "right" ? [make("b", null, words), " was right"] : [`${kind} `, make("b", null, words)]);

function markButtons(shown) {
  if (!shown.row || shown.think.held === "error") return undefined;
  return make("div.marking", { role: "group", "aria-label": "Mark this think" }, Object.entries(MARK_KEYS).map(([kind, key]) => {
    const fresh = markOf(kind, shown);
    return make("button", { "data-key": kind, "aria-pressed": String(isMarked(fresh)), "aria-keyshortcuts": key, title: fresh.words, onclick: () => mark(kind, shown) },
      make("kbd", { "aria-hidden": "true" }, key), kind === "right" ? `${shown.isUpset ? "the recording" : "this"} was right` : markWords(fresh));
  }));
}

/** Each has a name of its own. */
function markedCases() {
  const counts = new Map();
  return marks.list.map(({ case: each }) => {
    const count = counts.set(each.name, (counts.get(each.name) ?? 0) + 1).get(each.name);
    return { ...each, name: count > 1 ? `${each.name} (${count})` : each.name };
  });
}

/** The text of a cases file, with a case on each line. */
function casesFile() {
  const lines = markedCases().map((each) => `  ${JSON.stringify(each)}`);
  return `{ "kind": "cases", "cases": [\n${lines.join(",\n")}\n] }\n`;
}

function markRow(each, i) {
  const visit = () => update({ subject: agents.find(({ name }) => name === each.agent) ?? state.subject, tick: each.tick });
  const remove = () => setMarks(marks.list.filter((other) => other !== each));
  return make("li", null,
    make("button.entry", { "data-key": `mark ${i}`, onclick: visit }, make("span.quiet", null, `${each.case.name}: `), markWords(each)),
    make("button.remove", { "data-key": `remove ${i}`, "aria-label": `Remove the mark on ${each.case.name}`, title: "Remove", onclick: remove }, "×"));
}

let listedMarks;

painters.push(() => {
  if (listedMarks === marks.version) return;
  const list = byId("mark-list"), hasGrown = marks.list.length > list.children.length;
  listedMarks = marks.version;
  byId("marks").hidden = marks.list.length === 0;
  byId("mark-count").textContent = `${marks.list.length}${storage.works ? "" : ", which this browser will not keep: download them"}`;
  fill(list, marks.list.map(markRow));
  if (hasGrown) list.scrollTop = list.scrollHeight;
});

// Another tab has the same page open.
addEventListener("storage", ({ key }) => key === `${storage.prefix}marks` && setMarks(storage.read("marks") ?? []));

function download(name, json) {
  const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const downloadCases = () => marks.list.length > 0 && download("cases.json", casesFile());

byId("download").onclick = downloadCases;
