// A heat map with the agents on it. Rows run down the page, as they do in a map's text.

const TRAIL_TICKS = 40, MARGIN = 10, REACH = 12;
const WALL_LEVEL = recording.levels.length - 1, TOP_LEVEL = WALL_LEVEL - 1;

const world = { toScreen: undefined, toWorld: undefined, dots: [], cells: undefined, picture: make("canvas") };

function worldBounds() {
  const { map } = state;
  if (map) return [map.x, map.y, map.x + map.width * map.cell, map.y + map.height * map.cell];
  const [left, top, right, bottom] = recording.bounds;
  const padding = Math.max(right - left, bottom - top) * 0.06 || 1;
  return [left - padding, top - padding, right + padding, bottom + padding];
}

/** Red, green, blue and opacity, so that weak cells fade into the theme's ground. */
function heatColour(strength) {
  const ramp = recording.ramps[strength < 0 ? "falling" : "rising"], along = Math.abs(strength) * (ramp.length - 1);
  const stop = Math.max(Math.min(Math.floor(along), ramp.length - 2), 1), mix = Math.max(along - stop, 0);
  return [...ramp[stop].map((from, i) => from + (ramp[stop + 1][i] - from) * mix), 255 * Math.min(along, 1)];
}

function paintHeat(pen, map) {
  const cells = map.cells.at(state.tick) ?? map.cells.after(state.tick);
  if (!cells) return;
  if (cells !== world.cells) {
    const image = new ImageData(map.columns, map.rows);
    const palette = Array.from({ length: WALL_LEVEL }, (_, level) =>
      heatColour(cells.low < 0 ? (2 * level) / TOP_LEVEL - 1 : level / TOP_LEVEL));
    palette.push([...recording.ramps.wall, 255]);
    cells.levels.forEach((level, i) => image.data.set(palette[level], i * 4));
    Object.assign(world.picture, { width: map.columns, height: map.rows }).getContext("2d").putImageData(image, 0, 0);
    world.cells = cells;
  }
  const side = map.step * map.cell;
  const [left, top] = world.toScreen(map.x, map.y);
  const [right, bottom] = world.toScreen(map.x + map.columns * side, map.y + map.rows * side);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(world.picture, left, top, right - left, bottom - top);
  const stops = (cells.low < 0 ? [-1, -0.5, 0, 0.5, 1] : [0, 0.25, 0.5, 0.75, 1])
    .map(heatColour).map(([r, g, b, a]) => `rgb(${r} ${g} ${b} / ${a / 255})`);
  fill(byId("scale"), brief(cells.low), make("i.ramp", { style: `background: linear-gradient(90deg, ${stops})` }), brief(cells.high));
}

function paintLabel(pen, words, x, y, width) {
  const shown = shorten(pen, words, 120), half = pen.measureText(shown).width / 2;
  const centre = Math.max(half + 2, Math.min(x, width - half - 2));
  Object.assign(pen, { textAlign: "center", lineWidth: 3, lineJoin: "round", strokeStyle: themed("card"), fillStyle: themed("ink") });
  pen.strokeText(shown, centre, y);
  pen.fillText(shown, centre, y);
}

function paintTrailAndTarget(pen, { subject, place, span, x, y }) {
  Object.assign(pen, { strokeStyle: themed("ink"), lineWidth: 1.25, globalAlpha: 0.35 });
  pen.beginPath();
  for (let tick = state.tick; tick > state.tick - TRAIL_TICKS; tick--) {
    const past = subject.places.at(tick);
    if (Number.isFinite(past?.x)) pen.lineTo(...world.toScreen(past.x, past.y));
  }
  pen.stroke();
  pen.globalAlpha = 1;
  const [targetX, targetY] = world.toScreen(place.targetX, place.targetY);
  if (!Number.isFinite(targetX) || span?.target === undefined) return;
  pen.setLineDash([3, 3]);
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(targetX, targetY);
  pen.stroke();
  pen.setLineDash([]);
  pen.strokeRect(targetX - 4, targetY - 4, 8, 8);
}

/** A line to each target that its think asked `sees` about: solid if it did, and red dots if a wall was between. */
function paintSight(pen, { subject, x, y }) {
  const think = subject.kind === "brain" && subject.thinkAt(state.tick);
  for (const { sight } of think?.tick === state.tick ? think.decisions.flat() : []) {
    if (!sight) continue;
    Object.assign(pen, { strokeStyle: themed(sight.isClear ? "good" : "bad"), lineWidth: 2 });
    pen.setLineDash(sight.isClear ? [] : [2, 3]);
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(...world.toScreen(sight.x, sight.y));
    pen.stroke();
  }
  pen.setLineDash([]);
}

function paintAgents(pen, width) {
  world.dots = agents.flatMap((subject) => {
    const place = subject.places.at(state.tick);
    if (!Number.isFinite(place?.x)) return [];
    const [x, y] = world.toScreen(place.x, place.y);
    return { subject, place, x, y, span: subject.spans.at(state.tick) };
  });
  const selected = world.dots.find(({ subject }) => subject === state.subject);
  const [ink, card, quiet] = ["ink", "card", "quiet"].map(themed), radius = world.dots.length > 60 ? 3 : 4.5;
  if (selected) paintSight(pen, selected);
  if (selected) paintTrailAndTarget(pen, selected);
  for (const dot of [...world.dots, selected].filter(Boolean)) {
    const label = dot.span?.label;
    pen.globalAlpha = state.highlight === undefined || state.highlight === label ? 1 : 0.2;
    pen.fillStyle = label === undefined ? quiet : colourOf(label);
    pen.strokeStyle = dot === selected ? ink : card;
    pen.lineWidth = dot === selected ? 2 : 1;
    pen.beginPath();
    pen.arc(dot.x, dot.y, dot === selected ? 6 : radius, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }
  pen.globalAlpha = 1;
  if (selected) {
    const [targetX, targetY] = world.toScreen(selected.place.targetX, selected.place.targetY), isTargetAbove = targetY < selected.y - 4;
    if (selected.span?.target !== undefined && Number.isFinite(targetX)) paintLabel(pen, selected.span.target, targetX, targetY + (isTargetAbove ? -13 : 15), width);
    paintLabel(pen, selected.subject.name, selected.x, selected.y + (isTargetAbove || selected.y < 22 ? 16 : -15), width);
  }
}

function paintWorld() {
  if (byId("overview").classList.contains("no-world")) return;
  const { pen, width, height } = prepare(byId("ground")), [left, top, right, bottom] = worldBounds();
  const scale = Math.min((width - 2 * MARGIN) / (right - left), (height - MARGIN) / (bottom - top));
  const originX = (width - (right - left) * scale) / 2, originY = (height - MARGIN - (bottom - top) * scale) / 2;
  world.toScreen = (x, y) => [originX + (x - left) * scale, originY + (y - top) * scale];
  world.toWorld = (x, y) => [left + (x - originX) / scale, top + (y - originY) / scale];
  pen.save();
  pen.beginPath();
  pen.roundRect(originX, originY, (right - left) * scale, (bottom - top) * scale, 4);
  pen.clip();
  pen.fillStyle = themed("ground");
  pen.fill();
  if (state.map) paintHeat(pen, state.map);
  pen.restore();
  paintAgents(pen, width);
}

function nearestDot({ offsetX, offsetY }) {
  const away = ({ x, y }) => Math.hypot(x - offsetX, y - offsetY);
  return world.dots.filter((dot) => away(dot) < REACH).sort((a, b) => away(a) - away(b))[0];
}

function describeCell({ offsetX, offsetY }) {
  const { map } = state, { cells } = world, [x, y] = world.toWorld(offsetX, offsetY);
  if (!map || !cells) return undefined;
  const [column, row] = [x - map.x, y - map.y].map((along) => Math.floor(along / (map.cell * map.step)));
  if (column < 0 || column >= map.columns || row < 0 || row >= map.rows) return undefined;
  const level = cells.levels[row * map.columns + column];
  const value = cells.low + ((cells.high - cells.low) * level) / TOP_LEVEL;
  return [make("b", null, level === WALL_LEVEL ? "wall" : `about ${Number(value.toPrecision(2))}`),
    make("div.quiet", null, `${map.name} at ${brief(x)}, ${brief(y)}, tick ${cells.tick}`)];
}

painters.push(paintWorld);

whenAbsorbed(() => {
  const layers = byId("layers");
  byId("overview").classList.toggle("no-world", maps.length === 0 && agents.every(({ places }) => places.isEmpty));
  layers.append(...maps.slice(layers.length).map((map) => make("option", null, map.name)));
  layers.hidden = maps.length === 0;
});

byId("layers").onchange = ({ target }) => update({ map: maps[target.selectedIndex] });

Object.assign(byId("ground"), {
  onpointerleave: hideTip,
  onpointerdown: (event) => update({ subject: nearestDot(event)?.subject ?? state.subject }),
  onpointermove(event) {
    const dot = nearestDot(event);
    if (!dot) return showTip(event, describeCell(event));
    return showTip(event, dot.subject.name, dot.span?.label !== undefined && [": ", optionName(dot.span.label, dot.span.target)]);
  },
});
