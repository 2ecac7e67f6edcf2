// One decision opened up: the sum behind its score, its curves, and the controls that tune them.
// It is built once for a decision and then refreshed, so that a slider survives being dragged.

const PLOT = { left: 7, top: 7, width: 126, height: 66, samples: 126 };

// A number that is typed may go past the ends of its slider, but not past its limits.
const LIMITS = { weight: [0, Infinity], low: [0, 1], high: [0, 1] };

class Editor {
  constructor(decision) {
    this.decision = decision;
    this.refreshers = [];
    this.element = make("div.editor", null,
      make("h3", null, swatch(decision.name), decision.name, make("span.quiet", null, `in ${decision.package}`)),
      decision.description && make("p.quiet", null, decision.description),
      this.live("div.targets", (option) => targetChips(option)),
      this.live("div.sum", (option) => describeSum(option)),
      this.live("dl.keys", (option) => describeKeys(option)),
      typeof decision.weight === "number" && this.control("weight", ["weight"], [0, Math.max(decision.weight * 3, 2)]),
      decision.considerations.map((_, i) => this.card(i)),
      decision.named.length > 0 && make("details", null, make("summary", null, "named inputs"),
        make("dl.keys", null, decision.named.map(([name, written]) => keyRow(name, written)))));
    // Otherwise the next think could take a control away from under the hand.
    this.element.addEventListener("focusin", () => {
      pause();
      update({ decision });
    });
  }

  refresh(option) {
    this.refreshers.forEach((refresh) => refresh(option));
  }

  live(tag, content) {
    const element = make(tag);
    this.refreshers.push((option) => fill(element, content(option)));
    return element;
  }

  control(name, path, [least, most], accepts = () => true) {
    const original = valueAt(this.decision, path), [floor, ceiling] = LIMITS[name] ?? [-Infinity, Infinity];
    const set = (value) => {
      if (!Number.isFinite(value) || value < floor || value > ceiling || !accepts(value)) return;
      tuning.set(this.decision, path, value);
      update({ decision: this.decision });
    };
    const step = 10 ** Math.floor(Math.log10((most - least) / 100));
    const oninput = (event) => set(event.target.valueAsNumber);
    const inputs = [
      make("input", { type: "range", min: Math.min(least, original), max: Math.max(most, original), step, "aria-label": name, oninput }),
      make("input", { type: "number", step: "any", name, "aria-label": name, oninput, onblur: () => update() }),
    ];
    const undo = make("button.undo", { title: `Back to ${original}`, onclick: () => set(original) }, "↺");
    const element = make("div.control", null, make("span", null, name), inputs, undo);
    this.refreshers.push(({ tuned }) => {
      const value = valueAt(tuned, path);
      inputs.filter((input) => input !== document.activeElement).forEach((input) => (input.value = value));
      element.classList.toggle("changed", value !== original);
    });
    return element;
  }

  curveControls(consideration, path) {
    const { curve, range, add } = consideration, controls = [];
    if (add !== undefined) controls.push(this.control("add", [...path, "add"], [-3, 3].map((k) => k * (Math.abs(add) || 1))));
    if (!curve) return controls;
    const key = ({ name, slider = [0, 1], above = -Infinity }) =>
      this.control(name, [...path, "curve", name], slider, (value) => value > above);
    const end = (name, i) => {
      const width = Math.abs(range[1] - range[0]), other = () => valueAt(tuning.of(this.decision), path).range[1 - i];
      return this.control(name, [...path, "range", i], [range[i] - width, range[i] + width], (value) => value !== other());
    };
    const rest = [
      range && [end("range from", 0), end("range to", 1)],
      curve.points?.map(([x], i) => this.control(`y at ${brief(x)}`, [...path, "curve", "points", i, 1], [0, 1])),
      [{ name: "low" }, { name: "high" }].map(key),
    ];
    const own = CURVES[curve.kind].keys.filter(({ slider }) => slider);
    return [controls, own.map(key), make("details", null, make("summary", null, "more"), rest)];
  }

  card(i) {
    const consideration = this.decision.considerations[i], { name, input } = consideration;
    return make("div.consideration", { style: `--colour: ${colourOf(this.decision.name)}` },
      this.live("div.plot", (option) => plot(option.tuned.considerations[i], consideration, option.readings[i])),
      make("div.facts", null,
        make("div.name", null, make("b", null, name), this.live("span.badge", (option) => describeEffect(option, i))),
        input !== name && make("code", null, input ?? "a Lua function"),
        this.live("div.reading", (option) => describeReading(option.readings[i], consideration)),
        this.curveControls(consideration, ["considerations", i])));
  }
}

function plot(tuned, original, reading) {
  const [from, to] = tuned.domain;
  const across = (share) => (PLOT.left + share * PLOT.width).toFixed(1);
  const down = (y) => (PLOT.top + (1 - y) * PLOT.height).toFixed(1);
  const line = ({ curve, samples }) => {
    const ys = samples ?? Array.from({ length: PLOT.samples + 1 }, (_, i) => curveAt(curve, from + ((to - from) * i) / PLOT.samples));
    return `M${ys.map((y, i) => `${across(i / (ys.length - 1))} ${down(y)}`).join("L")}`;
  };
  const x = reading && across(clampUnit((reading.x - from) / (to - from))), y = reading && down(reading.y);
  const ends = (tuned.range ?? tuned.ends ?? tuned.domain).map((end) => (typeof end === "number" ? brief(end) : end));
  return [
    make("svg", { viewBox: "0 0 140 80" },
      make("path.frame", { d: `M${across(0)} ${down(0)}H${across(1)}V${down(1)}H${across(0)}Z` }),
      make("path.area", { d: `${line(tuned)}V${down(0)}H${across(0)}Z` }),
      differs(tuned.curve, original.curve) && make("path.before", { d: line(original) }),
      make("path.curve", { d: line(tuned) }),
      reading && [make("path.guide", { d: `M${x} ${down(0)}V${y}H${across(0)}` }), make("circle", { cx: x, cy: y, r: 4 })]),
    make("div.ends", null, ends.map((end) => make("span", null, end))),
  ];
}

function describeReading(reading, { curve }) {
  const shape = curve ? `${curve.invert ? "inverted " : ""}${curve.kind}` : "function";
  if (!reading) return make("span.quiet", null, `${shape}, not read`);
  return [make("b.input", null, brief(reading.input)), make("span.quiet", null, ` → ${shape} → `), make("b.y", null, fixed(reading.y))];
}

function describeEffect(option, i) {
  if (option.out) return undefined;
  const { add, rank } = option.tuned.considerations[i], { y, factor } = rescore(option.recorded, option.tuned).readings[i];
  if (add !== undefined) return `${add < 0 ? "−" : "+"} ${fixed(Math.abs(add * y))}`;
  if (rank !== undefined) return y >= 0.5 ? `rank ${rank}` : `not rank ${rank}`;
  return `× ${fixed(factor)}`;
}

const keyRow = (key, written, answer, kind = "quiet") =>
  [make("dt", null, key), make("dd", null, make("code", null, written), answer && make(`span.mark.${kind}`, null, answer))];

// What an option is asked, in order. One that is out has passed those before its own.
const TESTS = ["when", "claimed", "start_when", "retry", ""];

/** A decision's conditions and other inputs, each with what it gave for one option. */
function describeKeys({ decision, out, detail, current, holders, sight, inputs }) {
  const hasPassed = (test) => TESTS.indexOf(out) > TESTS.indexOf(test);
  const condition = (key) => {
    if (out === key) return [detail && detail !== decision[key] ? `${detail} is false` : "false", "cut"];
    if (key === "start_when" && current) return ["not asked once started"];
    return hasPassed(key) ? ["true", "boost"] : [];
  };
  const claim = out === "claimed" ? [`held by ${holders || "others"}`, "cut"] : hasPassed("claimed") ? [holders ? `has room, beside ${holders}` : "has room", "boost"] : [];
  return [
    decision.targets && keyRow("targets", decision.targets),
    ["when", "start_when"].map((key) => decision[key] && keyRow(key, decision[key], ...condition(key))),
    decision.claim && keyRow("claim", decision.claim, ...claim),
    sight && keyRow("sight", decision.sight, ...(sight.isClear ? ["clear", "boost"] : ["blocked", "cut"])),
    ["weight", "rank"].map((key) => typeof decision[key] === "string" && keyRow(key, decision[key], !out && brief(inputs[key]))),
  ];
}

function targetChips({ siblings, omitted, target, recorded }) {
  if (target === undefined) return undefined;
  const chips = siblings.map((sibling) => make("button.chip", {
    "aria-pressed": String(sibling.recorded === recorded),
    "data-key": `target ${sibling.position}`,
    onclick: () => update({ decision: sibling.decision, target: sibling.position }),
  }, sibling.target, make("span.quiet", null, sibling.out ? sibling.out.replace("_", " ") : fixed(sibling.score))));
  return [chips, omitted > 0 && make("span.quiet", null, `and ${omitted} lower`)];
}

function describeSum(option) {
  const { tuned, momentum, rules, out } = option;
  if (out) return make("span.reason", null, `Ruled out: ${out === "error" ? option.detail : reasonOf(option)}`);
  const term = (value, name, kind = "") => make(`span.term${kind}`, { title: name }, make("b", null, value), make("small", null, name));
  const { readings } = rescore(option.recorded, tuned);
  const base = [term(brief(amountOf(option, tuned, "weight")), "weight")], factors = [];
  if (momentum) base.push("+", term(brief(momentum), "momentum", ".boost"));
  tuned.considerations.forEach(({ name, add, rank }, i) => {
    if (add !== undefined) base.push(add < 0 ? "−" : "+", term(fixed(Math.abs(add * readings[i].y)), name));
    else if (rank === undefined) factors.push("×", term(fixed(readings[i].factor), name));
  });
  rules.forEach(({ name, multiplier }) => factors.push("×", term(brief(multiplier), name, multiplier < 1 ? ".cut" : ".boost")));
  const bracketed = base.length > 1 && factors.length > 0 ? ["(", base, ")"] : base;
  return [bracketed, factors, "=", term(fixed(option.score), "score", ".total")].flat(2)
    .map((part) => (typeof part === "string" ? make("span.sign", null, part) : part));
}
