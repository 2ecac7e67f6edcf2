// The page of a running game.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { inspectLive, text } = require("./inspect");
const { folder, inCheckout, runLive, whim } = require("./workshop");

const SETTLER = inCheckout("examples/colony/settler.json");

const hasStatus = (wanted) => byId("status").textContent === wanted;
const isAgreed = () => live.agreed === tuning.version && !live.isTuning;

async function step(browser) {
  const before = await browser.run(() => recording.last);
  await browser.press(".");
  await browser.until((tick) => recording.last > tick && state.subject.fetched === recording.last, before);
  assert.equal(await browser.run(() => state.tick), before + 1);
}

async function pauseGame(browser) {
  await browser.press("p");
  await browser.until(hasStatus, "paused");
}

inspectLive("the whole loop, by keyboard: mark, tune, see the colony change, keep the patch, and pass whim test",
  () => runLive(inCheckout("examples/colony"), "--rate", "30"), async (browser) => {
    const idlers = () => agents.filter((each) => each.spanAt(recording.last)?.label === "idle").length;
    await browser.until(() => recording.last > 3);
    await pauseGame(browser);
    const before = await browser.run(idlers);
    for (const key of ["/", ..."r 2", "Enter", "Home"]) await browser.press(key);
    await browser.until(() => thinkPanel.shown?.think.tick === 1 && state.subject.name === "settler 2");
    for (let i = 0; i < 5 && !(await text(".marking")).includes("should idle"); i++) await browser.press("j");
    await browser.press("s");
    await browser.download(folder, () => browser.press("d"));
    assert.throws(() => whim("test", SETTLER, "cases.json"), { status: 1 });
    await browser.press("u");
    await browser.until(isAgreed);
    assert.match(await text("#report"), /1 of 1 case met, and 0 before$/);
    assert.equal(await text("#winner"), "idle");
    await browser.press("p");
    await browser.until(`() => (${idlers})() > ${before + 20}`);
    await browser.download(folder, () => browser.press("w"));
    assert.match(whim("test", SETTLER, "settler.patch.json", "cases.json"), /1 case: 1 passed/);
    await browser.click("#reset");
    await browser.until(`() => (${idlers})() <= ${before + 10}`);
  });

// It reloads its package when it finds the file "reload", and fails when it finds "crash".
const SENTRY = `local whim = require "whim"
local function sentry(weight)
  return whim.package { name = "sentry", decisions = {
    { name = "<b>watch</b>", weight = weight },
    { name = "flee", considerations = { { input = "agent.fear", curve = { "logistic", midpoint = 0.7 } } } } } }
end
local own = sentry(0.5)
local brain, crowd = whim.brain { agent = { name = "<img src=x>", fear = 0.5 }, packages = { own } }
return {
  setup = function()
    crowd = whim.crowd { capacity = 1, packages = { own } }
    crowd:gather { { name = "unit", fear = 0.5 } }
  end,
  step = function(_, tick)
    if os.remove "reload" then own = whim.reload(own, sentry(0.4)) end
    if os.remove "crash" then error "<i>boom</i>" end
    brain:think(tick)
    crowd:think(tick)
  end,
}`;

function sentry() {
  fs.writeFileSync(path.join(folder, "sentry.lua"), SENTRY);
  return runLive("sentry.lua", "--rate", "30");
}

const allDo = (label) => agents.length === 2 && agents.every((each) => each.spanAt(recording.last)?.label === label);

inspectLive("a slider outlasts the reloads that it causes, and going back restores the game", sentry, async (browser) => {
  await browser.click(".option", { words: "flee" });
  await browser.run(() => document.querySelector('[type="range"][aria-label="midpoint"]').focus());
  await browser.press("Home");
  await browser.until(allDo, "flee");
  await browser.until(() => thinkPanel.shown?.row.decision.original);
  assert.equal(await browser.run(() => document.activeElement.ariaLabel), "midpoint");
  assert.equal(await text(".verdict .headline").then((words) => /would/.test(words)), false);
  await browser.reload();
  await browser.until(() => thinkPanel.shown?.row.decision.original);
  assert.match(await text("#patch-text"), /\[1\] = { curve = { midpoint = 0 } }/);
  await browser.type('.editor input[name="midpoint"]', 0.7);
  await browser.until(allDo, "<b>watch</b>");
  assert.deepEqual(await browser.run(() => [recording.game.patches, byId("patch").hidden]), [[], true]);
  assert.equal(await browser.run(() => document.querySelectorAll("img").length), 0);
});

inspectLive("it follows only at the last tick, and steps a paused game", sentry, async (browser) => {
  await browser.until(() => recording.last > 5 && isFollowing());
  await browser.press("f");
  const held = await browser.run(() => state.tick);
  await browser.until((tick) => recording.last > tick + 5, held);
  assert.equal(await browser.run(() => state.tick), held);
  await pauseGame(browser);
  await step(browser);
  await step(browser);
});

inspectLive("it tells of the game's own reload, its crash and its end", sentry, async (browser, game) => {
  await browser.click(".option", { words: "flee" });
  await browser.type('.editor input[name="midpoint"]', 0.2);
  await browser.until(allDo, "flee");
  fs.writeFileSync(path.join(folder, "reload"), "");
  await browser.until(allDo, "<b>watch</b>");
  assert.match(await text("#notice"), /The game has reloaded sentry, so your changes to it are off/);
  await browser.click("#again");
  await browser.until(allDo, "flee");
  await browser.until(() => thinkPanel.shown?.rows.some(({ score }) => score === 0.4));
  fs.writeFileSync(path.join(folder, "crash"), "");
  await browser.until(hasStatus, "ended");
  assert.match(await text("#flag-list"), /crashed.*<i>boom<\/i>/);
  const { status, errors } = await game.stop();
  assert.match(errors, /boom/);
  assert.equal(status, 1);
  await browser.until(hasStatus, "disconnected");
  await browser.download(folder, () => browser.press("w"));
  assert.equal(JSON.parse(fs.readFileSync(path.join(folder, "sentry.patch.json"))).decisions.flee.considerations[1].curve.midpoint, 0.2);
});
