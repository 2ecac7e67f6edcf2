// Marks, from the page to `whim test`.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { inspect, pick, text } = require("./inspect");
const { folder, inCheckout, record, whim } = require("./workshop");

const SETTLER = inCheckout("examples/colony/settler.json"), CASES = path.join(folder, "cases.json");
let page;

const colony = () => (page ??= record("examples/colony", "--ticks", "40", "--watch", "settler 1,settler 2"));

async function download(browser, work) {
  fs.rmSync(CASES, { force: true });
  await browser.download(folder, work);
  return JSON.parse(fs.readFileSync(CASES, "utf8")).cases;
}

inspect("marks that are made with the mouse outlast a reload, and are cases that whim test takes", colony, async (browser) => {
  await pick("settler 2", 1);
  await browser.click(".marking button", { words: "this was right" });
  await browser.click(".option", { words: "idle" });
  await browser.click(".marking button", { words: "should not" });
  await browser.type("#tick", 30);
  await browser.click(".marking button", { words: "should idle" });
  const listed = await browser.texts(".entry");
  assert.match(listed.join("\n"), /^settler 2, tick 1: \w+ → .* was right\nsettler 2, tick 1: should not idle\nsettler 2, tick 30: should idle$/);
  await browser.reload();
  assert.deepEqual(await browser.texts(".entry"), listed);
  assert.equal((await download(browser, () => browser.click("#download"))).length, 3);
  assert.throws(() => whim("test", SETTLER, CASES), ({ status, stdout }) => status === 1 && /tick 30/.test(stdout) && !/tick 1\b/.test(stdout));
  await browser.click(".entry", { words: "tick 1:" });
  assert.deepEqual([await text("h2.name"), await browser.run(() => state.tick)], ["settler 2", 1]);
  await browser.click("#mark-list li:last-child .remove");
  await browser.reload();
  assert.equal((await download(browser, () => browser.click("#download"))).length, 2);
  whim("test", SETTLER, CASES);
});

inspect("the keyboard alone will do", colony, async (browser) => {
  const type = async (keys) => {
    for (const key of keys) await browser.press(key);
  };
  await type(["/", ..."r 2", "Enter", "r", "j", "n", "ArrowRight", "k", "t", "t", "n"]);
  const [right, decision, target] = await download(browser, () => browser.press("d"));
  assert.deepEqual([right.name, decision.name, target.name], ["settler 2, tick 1", "settler 2, tick 1 (2)", "settler 2, tick 2"]);
  assert.deepEqual([decision.target, target.should_not], [undefined, right.should]);
  assert.ok(right.target > 0 && target.target > 0 && decision.should_not !== right.should);
  whim("test", SETTLER, CASES);
  for (let i = 0; i < 99 && !(await browser.run(() => document.activeElement.matches(".remove"))); i++) await browser.press("Tab");
  await type(["Enter", " "]);
  assert.match(await text(".entry"), /^settler 2, tick 2: should not [^\n]+$/);
});

inspect("a mark replaces one that it contradicts, and the same again takes it back", colony, async (browser) => {
  await browser.click(".option", { words: "idle" });
  for (const [key, expected] of [["r", /was right$/], ["s", /^[^\n]*should idle$/], ["n", /^[^\n]*should not idle$/], ["n", /^$/]]) {
    await browser.press(key);
    assert.match(await text(".entry"), expected);
  }
});

inspect("a mark on a think whose priority failed says so", () => record("spec/browser/misruled.lua"), async (browser) => {
  for (const tick of [1, 3]) {
    await pick("Nod", tick);
    await browser.click(".marking button", { words: "this was right" });
  }
  const [faulty, sound] = await download(browser, () => browser.click("#download"));
  assert.match(faulty.error, /agent\.debt/);
  assert.equal(sound.error, undefined);
});
