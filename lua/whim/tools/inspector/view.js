// What is selected, and the small tools that every panel draws with.

const byId = (id) => document.getElementById(id);

/** An element. Children that are strings become text, so no name is ever read as markup. */
function make(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const isDrawing = ["svg", "path", "circle", "text"].includes(name);
  const element = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key.startsWith("on")) element[key] = value;
    else if (value !== undefined && value !== false) element.setAttribute(key, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const state = {
  tick: recording.first,
  subject: agents[0],
  from: recording.first,
  to: recording.last + 1,
  zoom: undefined, // the first tick in sight, and how many
  decision: undefined, // whose considerations are open; the winner's unless one was picked
  target: undefined, // its position in that decision's list
  highlight: undefined, // a label picked in the legend
  map: maps[0],
  filter: "",
};

const painters = [];
let isPaintDue = false, isPressed = false;

/** Adds a painter of what changes only when the recording grows. Those run first. */
function whenAbsorbed(paint) {
  let version;
  painters.unshift(() => {
    if (version !== recording.version) paint();
    version = recording.version;
  });
}

// Panels are made afresh at each paint. So none is made between the press of a button and its release, and the
// focus passes to the new element with the same `data-key`.
function paintAll() {
  isPaintDue = false;
  if (isPressed) return;
  const focused = document.activeElement, key = focused?.dataset.key;
  painters.forEach((paint) => paint());
  if (key !== undefined && !focused.isConnected) document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

const isButton = (target) => Boolean(target.closest?.("button, summary"));

addEventListener("pointerdown", ({ target, button }) => (isPressed = button === 0 && isButton(target)), true);
addEventListener("keydown", ({ target, key }) => (isPressed ||= key === " " && isButton(target)), true);
for (const type of ["pointerup", "pointercancel", "keyup", "blur"]) {
  addEventListener(type, () => {
    if (isPressed) update(); // which paints in the next frame, after the click
    isPressed = false;
  });
}

// A button that is clicked takes no focus, or it would take the next Space too.
addEventListener("mousedown", (event) => {
  if (!isButton(event.target)) return;
  event.preventDefault();
  document.activeElement?.blur();
});

/** What outlasts a reload of the page. A browser may refuse to keep it. */
const storage = {
  prefix: `whim ${location.pathname} ${document.title} `,
  works: true,

  read(key) {
    try {
      return JSON.parse(localStorage.getItem(this.prefix + key)) ?? undefined;
    } catch {
      return undefined;
    }
  },

  write(key, value) {
    try {
      if (value) localStorage.setItem(this.prefix + key, JSON.stringify(value));
      else localStorage.removeItem(this.prefix + key);
      this.works = true;
    } catch {
      this.works = false;
    }
  },
};

function update(changes) {
  if (changes?.subject && changes.subject !== state.subject) state.decision = state.target = undefined;
  Object.assign(state, changes);
  state.tick = Math.max(recording.first, Math.min(recording.last, Math.round(state.tick)));
  if (changes?.tick !== undefined && (state.tick < state.from || state.tick >= state.to)) {
    showTicks(state.tick - (state.to - state.from) / 2, state.to - state.from);
  }
  if (!isPaintDue) requestAnimationFrame(paintAll);
  isPaintDue = true;
}

function showTicks(from, count) {
  const all = recording.last + 1 - recording.first;
  const shown = Math.min(Math.max(count, 10), all);
  state.from = Math.max(recording.first, Math.min(from, recording.last + 1 - shown));
  state.to = state.from + shown;
  state.zoom = shown < all ? [state.from, shown] : undefined;
  storage.write("zoom", state.zoom);
}

// With no zoom, the whole recording stays in sight as it grows.
whenAbsorbed(() => {
  state.subject ??= agents[0];
  state.map ??= maps[0];
  showTicks(...(state.zoom ?? [recording.first, Infinity]));
  state.tick = Math.max(state.tick, recording.first);
});

const PALETTE = [
  "#4c7fe0", "#f0973a", "#3fae7c", "#e25c63", "#9470d6", "#35b0c4", "#d9b632", "#e07bb4", "#8a9a3c", "#a9744f",
  "#7d8fb3", "#2c7f86", "#c2477f", "#86c46a", "#5a55b5", "#f2a08a",
];
const colours = new Map();

function colourOf(label) {
  const index = colours.size;
  if (!colours.has(label)) colours.set(label, PALETTE[index] ?? `hsl(${(index * 137.5) % 360} 45% 56%)`);
  return colours.get(label);
}
recording.labels.forEach(colourOf);

const swatch = (label) => make("i.swatch", { style: `background: ${colourOf(label)}` });
const themed = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

const fixed = (number) => (Math.abs(number) < 1e5 ? number.toFixed(3) : number.toExponential(2));
const brief = (number) => String(Number(number.toPrecision(4)));
const percent = (share) => `${Number((share * 100).toFixed(1))}%`;
const ticksOf = ({ tick, end }) => (tick === end ? `tick ${tick}` : `ticks ${tick} to ${end}`);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Sizes a canvas to its box, clears it, and gives its context in CSS pixels. */
function prepare(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${themed("font")}`;
  pen.textBaseline = "middle";
  return { pen, width, height };
}

function shorten(pen, words, width) {
  if (pen.measureText(words).width <= width) return words;
  const characters = [...words].slice(0, width / 3);
  while (characters.length && pen.measureText(`${characters.join("")}…`).width > width) characters.pop();
  return `${characters.join("")}…`;
}

function showTip(event, ...content) {
  const tip = fill(byId("tip"), content);
  tip.hidden = !tip.firstChild;
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
}

const hideTip = () => (byId("tip").hidden = true);

const ENDINGS = { success: "succeeded", failure: "failed", blocked: "was blocked", timeout: "timed out", forced: "gave way to an order" };

/** A status, or the `run.reason` of an interruption, as a clause. */
const endingOf = (word) => ENDINGS[word] ?? (word.startsWith("lost") ? word.replace(" ", " its ") : `was ${word}`);

const optionName = (label, target) =>
  [make("b", null, label), target !== undefined && make("span.target", null, ` → ${target}`)];
