// Every agent's decisions over time, and the selected agent's scores. Only rows in sight are drawn,
// at most once for each pixel, so the cost does not grow with the recording.

const NAME_WIDTH = 116, RIGHT_MARGIN = 14, CHART_SAMPLES = 400;
const CHART_TITLES = { brain: "scores of", planner: "shares of", tree: "chances in" };

const timeline = {
  rows: agents,
  rowHeight: 22,
  width: 1,
  xOf(tick) {
    return NAME_WIDTH + ((tick - state.from) / (state.to - state.from)) * this.width;
  },
  tickOf(x) {
    return state.from + ((x - NAME_WIDTH) / this.width) * (state.to - state.from);
  },
  rowOf(y) {
    return this.rows[Math.floor((y + byId("scroller").scrollTop) / this.rowHeight)];
  },
};

function paintCursor(pen, height) {
  if (state.tick + 1 <= state.from || state.tick >= state.to) return;
  pen.fillStyle = themed("ink");
  pen.fillRect(Math.round(timeline.xOf(state.tick + 0.5)) - 0.75, 0, 1.5, height);
}

function paintAxis() {
  const { pen, height } = prepare(byId("axis"));
  const rough = Math.max((state.to - state.from) / (timeline.width / 70), 1);
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((n) => n >= rough);
  const cursor = timeline.xOf(state.tick + 0.5), pill = pen.measureText(state.tick).width + 14;
  pen.textAlign = "center";
  pen.fillStyle = themed("quiet");
  for (let tick = Math.ceil(state.from / step) * step; tick < state.to; tick += step) {
    const x = timeline.xOf(tick + 0.5);
    if (Math.abs(x - cursor) > pill) pen.fillText(tick, x, 10);
    pen.fillRect(Math.round(x), height - 4, 1, 4);
  }
  if (state.tick + 1 <= state.from || state.tick >= state.to) return;
  const centre = Math.min(cursor, NAME_WIDTH + timeline.width + RIGHT_MARGIN - pill / 2);
  pen.fillStyle = themed("ink");
  pen.beginPath();
  pen.roundRect(centre - pill / 2, 1, pill, 17, 5);
  pen.rect(Math.round(cursor) - 0.75, 18, 1.5, height);
  pen.fill();
  pen.fillStyle = themed("card");
  pen.fillText(state.tick, centre, 10);
}

function paintSpans(pen, subject, top, height, warning) {
  const right = NAME_WIDTH + timeline.width;
  for (let x = NAME_WIDTH; x < right; ) {
    const tick = Math.floor(timeline.tickOf(x + 0.5));
    const span = subject.spans.at(tick), next = subject.spans.after(tick);
    const end = Math.max(x + 1, Math.min(next ? Math.round(timeline.xOf(next.tick)) : right, right));
    if (span?.label !== undefined) {
      pen.globalAlpha = state.highlight === undefined || state.highlight === span.label ? 1 : 0.14;
      pen.fillStyle = colourOf(span.label);
      pen.fillRect(x, top, end - x - (end - x > 5 ? 1 : 0), height);
      if (end - x > 26 && end - x > pen.measureText(span.label).width + 9) {
        pen.fillStyle = "#fff";
        pen.fillText(span.label, x + 4, top + height / 2 + 0.5);
      }
      pen.globalAlpha = 1;
      pen.fillStyle = warning;
      if (span.flickers) pen.fillRect(x, top + height, Math.max(end - x, 2), 2);
    }
    x = end;
  }
}

/** A pin over the row for each entry of a track, and at most one in three pixels. */
function paintPins(pen, track, top, colourOfEntry) {
  pen.strokeStyle = themed("card");
  for (let entry = track.after(Math.floor(state.from) - 1); entry?.tick < state.to; ) {
    const x = Math.max(timeline.xOf(entry.tick + 0.5), NAME_WIDTH);
    pen.fillStyle = colourOfEntry(entry);
    pen.beginPath();
    pen.moveTo(x - 3.5, top);
    pen.lineTo(x + 3.5, top);
    pen.lineTo(x, top + 8);
    pen.closePath();
    pen.stroke();
    pen.fill();
    entry = track.after(Math.max(entry.tick, Math.floor(timeline.tickOf(x + 3)) - 1));
  }
}

function paintRows() {
  const scroller = byId("scroller"), { rows, rowHeight } = timeline;
  const { pen, width, height } = prepare(byId("rows"));
  const [ink, quiet, selection, warning] = ["ink", "quiet", "selection", "warning"].map(themed);
  const fonts = { name: `12px ${themed("font")}`, label: `500 10.5px ${themed("font")}` };
  for (let i = Math.floor(scroller.scrollTop / rowHeight); i < rows.length; i++) {
    const subject = rows[i], top = i * rowHeight - scroller.scrollTop, isSelected = subject === state.subject;
    if (top > height) break;
    pen.fillStyle = selection;
    if (isSelected) pen.fillRect(0, top, width, rowHeight);
    pen.font = isSelected ? `600 ${fonts.name}` : fonts.name;
    pen.fillStyle = isSelected ? ink : quiet;
    pen.fillText(shorten(pen, subject.name, NAME_WIDTH - 32), 14, top + rowHeight / 2);
    pen.fillStyle = warning;
    if (subject.flicker) pen.fillText("▲", NAME_WIDTH - 16, top + rowHeight / 2);
    pen.font = fonts.label;
    const inset = subject.purchases.isEmpty ? 2 : 10;
    paintSpans(pen, subject, top + inset, rowHeight - 2 - inset, warning);
    if (!subject.purchases.isEmpty) paintPins(pen, subject.purchases, top + 1, ({ labels }) => colourOf(labels.at(-1)));
    if (!subject.faults.isEmpty) paintPins(pen, subject.faults, top + 1, () => themed("bad"));
  }
  paintCursor(pen, height);
}

const firstSelector = (node) => (node.kind === "random" && node.number === 1 ? node : node.children?.map(firstSelector).find(Boolean));

// A line of the chart is a label, and what tells it from others of that label.
const lineOf = (label, owner) => JSON.stringify([label, owner]);

/** For evenly spaced ticks in sight: each line's value, and who wins if the tuning changes that. */
function sampleChart(subject) {
  const step = Math.max((state.to - state.from) / CHART_SAMPLES, 1), samples = [];
  for (let at = Math.floor(state.from); at < state.to; at += step) {
    const tick = Math.floor(at), isThinned = tick <= recording.thinned_until && subject.spans.at(tick)?.label !== undefined;
    const think = subject.thinkAt(tick) ?? (isThinned && subject.thinkNear(tick));
    const sample = { from: tick, to: Math.floor(at + step), values: new Map() };
    if (think && subject.kind === "planner") {
      think.steps[0]?.children.forEach(({ name, share }) => sample.values.set(lineOf(name), share));
    } else if (think && subject.kind === "tree") {
      const names = [...(firstSelector(think.tree)?.branches ?? []), "direct failure"];
      think.selectors[0]?.forEach(({ chance }, i) => sample.values.set(lineOf(names[i], i), chance));
    } else if (think) {
      const { leaders, isTuned, favourite, doubt } = judge(think, tuning);
      const before = isTuned && judge(think, UNTUNED).favourite;
      leaders.filter(({ out }) => !out).forEach(({ decision, score }) => sample.values.set(lineOf(decision.name, decision.package), score));
      sample.isThink = true;
      sample.doubt = doubt;
      sample.upsets = isTuned && !doubt && favourite?.recorded !== before?.recorded;
      sample.winner = favourite?.decision.name;
    }
    samples.push(sample);
  }
  return samples;
}

const chart = { key: [], samples: [] };

function paintChartLines(pen, top, bottom) {
  const { samples } = chart;
  const highest = Math.max(0, ...samples.map(({ values }) => Math.max(0, ...values.values()))) || 1;
  pen.fillStyle = themed("line");
  [top, bottom].forEach((y) => pen.fillRect(NAME_WIDTH, y, timeline.width, 1));
  pen.fillStyle = themed("quiet");
  pen.textAlign = "right";
  pen.fillText(Number(highest.toPrecision(2)), NAME_WIDTH - 6, top);
  pen.fillText("0", NAME_WIDTH - 6, bottom);
  pen.textAlign = "left";
  pen.save();
  pen.beginPath();
  pen.rect(NAME_WIDTH, 0, timeline.width, bottom + 2);
  pen.clip();
  pen.lineJoin = "round";
  const focus = state.highlight ?? state.decision?.name, named = [];
  for (const line of new Set(samples.flatMap(({ values }) => [...values.keys()]))) {
    const [name] = JSON.parse(line);
    pen.beginPath();
    samples.forEach(({ from, to, values }, i) => {
      if (!values.has(line)) return;
      const x = timeline.xOf((from + to) / 2), y = bottom - (values.get(line) / highest) * (bottom - top);
      if (!samples[i - 1]?.values.has(line)) pen.moveTo(x - 1, y);
      pen.lineTo(x, y);
    });
    pen.strokeStyle = colourOf(name);
    pen.lineWidth = name === focus ? 2.25 : 1.5;
    pen.globalAlpha = focus === undefined || name === focus ? 1 : 0.4;
    pen.stroke();
    const last = samples.at(-1).values.get(line);
    if (state.subject.kind !== "planner" || last === undefined) continue;
    Object.assign(pen, { fillStyle: colourOf(name), textAlign: "right" });
    let y = Math.max(bottom - (last / highest) * (bottom - top) - 9, 6);
    while (named.some((other) => Math.abs(other - y) < 11)) y += 3;
    named.push(y);
    pen.fillText(name, NAME_WIDTH + timeline.width, y);
  }
  pen.restore();
}

function paintChart() {
  const canvas = byId("chart"), { subject } = state;
  canvas.hidden = !subject || (subject.kind === "tree" && !subject.thinkNear(state.tick)?.selectors.length);
  byId("effect").textContent = "";
  if (canvas.hidden) return;
  const key = [subject, state.from, state.to, tuning.version, recording.version];
  if (key.some((part, i) => part !== chart.key[i])) Object.assign(chart, { key, samples: sampleChart(subject) });
  const { pen, height } = prepare(canvas), isTuned = tuning.edits.length > 0 && subject.kind === "brain";
  const bottom = height - (isTuned ? 26 : 12);
  paintChartLines(pen, 12, bottom);
  pen.fillStyle = themed("quiet");
  pen.fillText(CHART_TITLES[subject.kind], 14, bottom / 2 - 1);
  if (isTuned) pen.fillText("would win", 14, height - 12);
  pen.fillStyle = themed("ink");
  pen.fillText(shorten(pen, subject.name, NAME_WIDTH - 32), 14, bottom / 2 + 13);
  const upsets = chart.samples.filter((sample) => sample.upsets), doubts = chart.samples.filter((sample) => sample.doubt);
  for (const { from, to, winner, doubt } of [...upsets, ...doubts]) {
    const left = Math.max(Math.floor(timeline.xOf(from)), NAME_WIDTH);
    pen.fillStyle = winner === undefined ? themed(doubt ? "quiet" : "line") : colourOf(winner);
    pen.fillRect(left, height - (doubt ? 13 : 18), Math.ceil(timeline.xOf(Math.min(to, state.to))) - left, doubt ? 2 : 12);
  }
  const thinks = chart.samples.filter((sample) => sample.isThink).length;
  const unknown = doubts.length > 0 ? `; cannot tell for ${percent(doubts.length / thinks)}` : "";
  if (thinks) byId("effect").textContent = `They turn ${percent(upsets.length / thinks)} of ${subject.name}’s thinks${unknown}.`;
  paintCursor(pen, height);
}

let revealed;

painters.push(() => {
  const scroller = byId("scroller"), wanted = state.filter.toLowerCase();
  timeline.rows = agents.filter(({ name }) => name.toLowerCase().includes(wanted));
  timeline.width = Math.max(scroller.clientWidth - NAME_WIDTH - RIGHT_MARGIN, 1);
  paintChart();
  timeline.rowHeight = Math.max(18, Math.min(34, Math.floor(scroller.clientHeight / timeline.rows.length) || 0));
  byId("extent").style.height = `${Math.max(timeline.rows.length * timeline.rowHeight, scroller.clientHeight)}px`;
  byId("rows").style.height = `${scroller.clientHeight}px`;
  const top = timeline.rows.indexOf(state.subject) * timeline.rowHeight;
  if (revealed !== state.subject && top >= 0) {
    scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, top), top + timeline.rowHeight - scroller.clientHeight);
  }
  revealed = state.subject;
  paintAxis();
  paintRows();
  for (const chip of byId("legend").children) chip.ariaPressed = chip.textContent === state.highlight;
});

function zoom(factor, around = state.tick + 0.5) {
  const before = state.to - state.from, count = Math.max(before * factor, 10);
  showTicks(around - ((around - state.from) * count) / before, count);
  update();
}

function scrub(event) {
  if (event.offsetX >= NAME_WIDTH || event.type === "pointermove") {
    update({ tick: Math.floor(Math.max(state.from, Math.min(timeline.tickOf(event.offsetX), state.to - 0.01))) });
  }
}

function describeSpan(event) {
  const subject = timeline.rowOf(event.offsetY);
  const span = event.offsetX >= NAME_WIDTH && subject?.spanAt(Math.floor(timeline.tickOf(event.offsetX)));
  if (!span || span.label === undefined) return showTip(event, subject?.name);
  return showTip(event, swatch(span.label), optionName(span.label, span.target),
    make("div.quiet", null, `${subject.name}, ${ticksOf(span)}`, span.ending && `; it ${endingOf(span.ending)}`));
}

for (const canvas of ["axis", "rows", "chart"].map(byId)) {
  canvas.onpointerdown = (event) => {
    if (canvas.id === "rows") update({ subject: timeline.rowOf(event.offsetY) ?? state.subject });
    if (event.offsetX >= NAME_WIDTH) canvas.setPointerCapture(event.pointerId);
    scrub(event);
    hideTip();
  };
  canvas.onpointermove = (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) scrub(event);
    else if (canvas.id === "rows") describeSpan(event);
  };
  canvas.onpointerleave = hideTip;
  canvas.addEventListener("wheel", (event) => {
    const across = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
    if (event.shiftKey || Math.abs(across) > Math.abs(event.deltaY)) {
      showTicks(timeline.tickOf(NAME_WIDTH + across), state.to - state.from);
      update();
    } else if (event.ctrlKey || event.metaKey || canvas.id !== "rows") {
      zoom(Math.exp(event.deltaY / 250), timeline.tickOf(event.offsetX));
    } else {
      return;
    }
    event.preventDefault();
  }, { passive: false });
}

byId("scroller").onscroll = () => update();
byId("filter").oninput = (event) => update({ filter: event.target.value });
byId("zoom-in").onclick = () => zoom(0.5);
byId("zoom-out").onclick = () => zoom(2);

whenAbsorbed(() => fill(byId("legend"), recording.labels.map((label) => make("button.chip", {
  title: "Show only this",
  "data-key": `label ${label}`,
  onclick: () => update({ highlight: state.highlight === label ? undefined : label }),
}, swatch(label), label))));
