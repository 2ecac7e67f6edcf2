"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { inspect, pick, text } = require("./inspect");
const { ask, folder, inCheckout, record, whim } = require("./workshop");

const VILLAGE = inCheckout("examples/village");
const SCORED = ["chosen", "outscored", "outranked", "waiting", "zero", "min_score"];
let villagePage;

const village = () => (villagePage ??= record("examples/village", "--ticks", "150"));
const near = (shown, exact, label) => assert.ok(Math.abs(Number(shown) - exact) < 0.00051, `${label}: ${shown} for ${exact}`);

async function assertShows(browser, { name, choice, options }) {
  assert.equal(await text("#winner b"), choice);
  const [names, scores] = [await browser.texts(".option .who b"), await browser.texts(".option .score")];
  const scored = options.filter(({ status }, i) =>
    SCORED.includes(status) && !options.slice(0, i).some((other) => other.decision === options[i].decision && SCORED.includes(other.status)));
  assert.deepEqual(names.filter((_, i) => scores[i] !== "–").sort(), scored.map(({ decision }) => decision).sort());
  scored.forEach(({ decision, score }, i) => {
    if (score > 0) assert.equal(names[i], decision);
    near(scores[names.findIndex((each, row) => each === decision && scores[row] !== "–")], score, `${name}, ${decision}`);
  });
}

inspect("an agent and a tick show the scores and curves that explain gives", village, async (browser) => {
  for (const tick of [20, 58, 134]) {
    for (const villager of ask("explained.lua", VILLAGE, tick).filter((_, i) => i % 12 === 0)) {
      await pick(villager.name, tick);
      await assertShows(browser, villager);
      await browser.click(".option", { words: "eat" });
      const [{ x, y }] = villager.options.find(({ decision }) => decision === "eat").considerations;
      near(await text(".reading .y"), y, "y");
      const dot = await browser.run(() => {
        const [frame, { cx, cy }] = [document.querySelector(".plot .frame").getBBox(), document.querySelector(".plot circle")];
        return [(cx.baseVal.value - frame.x) / frame.width, 1 - (cy.baseVal.value - frame.y) / frame.height];
      });
      assert.ok(Math.hypot(dot[0] - x, dot[1] - y) < 0.002, "the dot is at the input");
    }
  }
});

inspect("a new weight changes the winner, and the patch does the same in the game", village, async (browser) => {
  const [before] = ask("explained.lua", VILLAGE, 20);
  await pick(before.name, 20);
  assert.notEqual(before.choice, "potter");
  await browser.click(".option", { words: "potter" });
  await browser.type('.editor input[name="weight"]', 5);
  assert.equal(await text("#winner b"), "potter");
  assert.match(await text(".think .verdict"), new RegExp(`would choose .*In the recording it was ${before.choice}`));
  await browser.click(".option", { words: "eat" });
  await browser.type('.editor input[name="midpoint"]', 0.2);
  await browser.click(".consideration summary");
  await browser.type('.editor input[name="range to"]', 150);
  await assertShows(browser, ask("explained.lua", VILLAGE, 20, await text("#patch-text"))[0]);
  await browser.click("#copy");
  assert.equal(await text("#copy"), "Copied");
  await browser.click("#reset");
  await assertShows(browser, before);
});

inspect("the timeline, the keys and the map pick agents and ticks", village, async (browser) => {
  const place = () => browser.run(() => [agents.indexOf(state.subject), state.tick]);
  const point = await browser.run(() => ({ x: timeline.xOf(134.5), y: timeline.rowHeight * 2.5 }));
  await browser.click("#rows", point);
  assert.deepEqual(await place(), [2, 134]);
  await browser.press("ArrowDown");
  await browser.press("ArrowLeft");
  assert.deepEqual(await place(), [3, 133]);
  assert.ok(Number((await text("#scale")).slice(1)) > 0, "the raiders show on the heat map");
  const dot = await browser.run(() => {
    const [{ x, y, subject }] = world.dots.toSorted((a, b) => a.x - b.x);
    return { x, y, name: subject.name };
  });
  await browser.click("#ground", dot);
  assert.equal(await text("h2.name"), dot.name);
});

inspect("no canvas is stretched when its box changes, and painting comes to rest", village, async (browser) => {
  const stretched = async () => {
    for (let i = 0; i < 3; i++) await browser.settle();
    return browser.run(() => [...document.querySelectorAll("canvas")]
      .filter(({ width, height, clientWidth, clientHeight }) => width !== clientWidth || height !== clientHeight).map(({ id }) => id));
  };
  assert.deepEqual(await stretched(), []);
  await browser.run(() => void (byId("world").style.height = "200px"));
  assert.deepEqual(await stretched(), []);
  await browser.run(() => {
    window.paints = 0;
    painters.push(() => window.paints++);
  });
  await stretched();
  assert.equal(await browser.run(() => window.paints), 0);
});

inspect("a reload of the page keeps the tuning and the zoom", village, async (browser) => {
  const view = async () => [await browser.run(() => [state.from, state.to]), await text("#patch-text")];
  await browser.click(".option", { words: "eat" });
  await browser.type('.editor input[name="midpoint"]', 0.2);
  await browser.press("+");
  await browser.press("+");
  const before = await view();
  assert.deepEqual([before[0][1] - before[0][0], /midpoint = 0.2/.test(before[1])], [150 / 4, true]);
  await browser.reload();
  assert.deepEqual(await view(), before);
  await browser.click("#reset");
  await browser.reload();
  assert.equal(await text("#patch-text"), "");
});

inspect("no click or key is lost during playback", village, async (browser) => {
  const opened = () => text(".editor h3"), isPlaying = () => browser.run(() => Boolean(playing));
  await browser.click("#play");
  // A hand holds a button for several frames. This has each of them painted, as in a long recording.
  await browser.run(() => void painters.push(() => playing && update()));
  // The rows move as their scores do, so what counts is the one that was under the pointer.
  await browser.run(() => addEventListener("pointerdown", ({ target }) => (window.pressed = target.closest(".option")?.querySelector("b").textContent)));
  for (const words of ["eat", "potter", "eat"]) {
    await browser.run(() => update({ decision: undefined }));
    await browser.click(".option", { words, frames: 6 });
    const [pressed, picked] = await browser.run(() => [window.pressed, state.decision?.name]);
    assert.ok(pressed && pressed === picked, `${pressed} was pressed, and ${picked} picked`);
  }
  await browser.run(() => update({ decision: recording.definitions.find(({ name }) => name === "eat") }));
  await browser.run(() => [...document.querySelectorAll(".option")].find((row) => row.textContent.includes("potter")).focus());
  await browser.settle();
  await browser.press(" ", { frames: 6 });
  assert.match(await opened(), /^potter/);
  assert.match(await browser.run(() => document.activeElement.textContent), /^potter/);
  await browser.click(".marking button", { words: "should not", frames: 6 });
  assert.match(await text("#mark-list"), /should not potter/);
  assert.equal(await isPlaying(), true);
  await browser.press(" ");
  assert.equal(await isPlaying(), false);
  await browser.press(" ");
  await browser.type('.editor input[name="weight"]', 5);
  assert.match(await text("#patch-text"), /potter = { weight = 5 }/);
});

inspect("a recording that comes in pieces reads as the whole does", () => ask("growing.lua", inCheckout("examples"), folder).start, async (browser) => {
  const read = () => browser.run(() => [...subjects.values()].sort((a, b) => a.id - b.id).map((subject) =>
    Array.from({ length: recording.last }, (_, i) => JSON.stringify([subject.name, subject.spanAt(i + 1), Object.values(subject.tracks).map((track) => track.at(i + 1))],
      (key, value) => (key === "decision" ? value.name : value)))));
  for (const news of JSON.parse(fs.readFileSync(path.join(folder, "news.json"), "utf8"))) {
    await browser.run((each) => {
      absorb(each);
      update({ tick: recording.last });
    }, news);
  }
  await browser.settle();
  const grown = [await text("#summary, #legend, #details, #claims"), await browser.run(() => state.to), await read()];
  assert.match(grown[0], /5 agents.*ticks 1 to 84/);
  await browser.open(path.join(folder, "whole.html"));
  await browser.press("End");
  assert.deepEqual(grown, [await text("#summary, #legend, #details, #claims"), 85, await read()]);
});

inspect("a Random Selector shows its branches", () => record("examples/horde"), async (browser) => {
  assert.deepEqual((await browser.texts(".tree .score")).filter(Boolean), ["50%", "30%", "20%"]);
  assert.match(await text(".tree"), /brute actiondisabled/);
});

inspect("a resource tree shows its shares against its goals", () => record("examples/rts"), async (browser) => {
  assert.deepEqual((await browser.texts(".plan .share")).slice(0, 3), ["0% of 85%", "0% of 0%", "100% of 15%"]);
});

inspect("an agent that has chosen nothing yet shows why", () => record("spec/browser/stumble.lua"), async () => {
  await pick("Nod", 1);
  assert.match(await text("#details"), /agent\.fatigue is nil/);
  assert.match(await text(".verdict"), /nothing.*An error stopped this think/s);
  await pick("Nod", 3);
  assert.equal(await text("#winner b"), "rest");
});

inspect("names stay text, and come back whole in the patch", () => record("spec/browser/hostile.lua"), async (browser) => {
  const evil = (word) => `${word}</script><img src=x onerror="window.broken=1">'"\\\x1b[2J,;|:%41`;
  await browser.type('.editor input[name="weight"]', 3);
  const shown = await browser.run(() => document.querySelector("main").textContent);
  for (const word of ["agent", "package", "decision", "description", "target", "consideration", "rule", "unused", "branch", "map"]) {
    assert.ok(shown.includes(evil(word)), word);
  }
  const patch = (await text("#patch-text")).replace(/^\w+ = whim.patch\(\w+, /, "return (");
  fs.writeFileSync(path.join(folder, "patch.lua"),
    `return { setup = function() io.write((next((function() ${patch} end)()))) end }`);
  assert.equal(whim("run", "patch.lua"), evil("decision"));
  await browser.press("ArrowDown");
  assert.ok((await text(".plan")).includes(evil("leaf")));
  assert.deepEqual(await browser.run(() => [document.images.length, window.broken ?? null]), [0, null]);
});

function plotted() {
  const name = "</text><a>\"'&\x1b";
  fs.writeFileSync(path.join(folder, "p.json"), JSON.stringify({ name, decisions: [{ name, considerations: [{ input: "agent.x" }] }] }));
  whim("plot", "p.json", "--svg", "p.svg");
  return path.join(folder, "p.svg");
}

inspect("names stay text in SVG", plotted, async (browser) => {
  assert.deepEqual(await browser.texts(".title, a, parsererror"), ["</text><a>\"'&\\027: 1"]);
});

inspect("200 agents over 5,000 ticks fit in 10 MB, and a click does not read them all", () => record("spec/browser/town.lua"), async (browser, file) => {
  const { size } = fs.statSync(file);
  assert.ok(size < 10e6, `${size} bytes`);
  assert.deepEqual(await browser.run(() => [agents.length, recording.first, recording.last]), [200, 1, 5000]);
  await pick("agent 200", 4999);
  assert.match(await text(".verdict"), /ease|idle/);
  await browser.click("button.nearest");
  assert.equal((await browser.texts(".option")).length, 5);
  const { decoded, ...times } = await browser.run(() => {
    const slowest = (act) => Math.round(Math.max(...Array.from({ length: 20 }, (_, i) => {
      const start = performance.now();
      act(i);
      paintAll();
      return performance.now() - start;
    })));
    const hasDecoded = ({ thinks, changes }) => thinks.cache.size + changes.cache.size > 0;
    const decoded = agents.filter(hasDecoded).length;
    update({ filter: "" });
    return {
      decoded,
      open: Math.round(performance.getEntriesByType("navigation")[0].duration),
      scrub: slowest((i) => update({ tick: 250 * i })),
      pick: slowest((i) => update({ subject: agents[10 * i] })),
      tune: slowest((i) => tuning.set(recording.definitions[0], ["weight"], i / 10)),
    };
  });
  assert.equal(decoded, 2);
  console.log(`${size} bytes; the slowest of each, in ms: ${JSON.stringify(times)}`);
});
