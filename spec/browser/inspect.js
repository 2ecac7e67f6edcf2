// One browser for a file of tests, and what they all do with it.
"use strict";
const assert = require("node:assert/strict");
const { after, test } = require("node:test");
const Browser = require("./browser");

const launching = Browser.launch();

after(async () => (await launching).close());

/** A test that opens `page()`, with nothing kept from an earlier one. `work` gets the browser and the file. */
function inspect(title, page, work) {
  test(title, { timeout: 600000 }, async () => {
    const browser = await launching, file = page();
    browser.errors = [];
    await browser.open(file);
    try {
      await work(browser, file);
    } finally {
      await browser.run(() => localStorage.clear());
    }
    assert.deepEqual(browser.errors, []);
    assert.equal(browser.requests.length, 1, "the page asks for nothing but itself");
  });
}

/** The same for a game that is running, which `start` gives. `work` gets the browser and the game. */
function inspectLive(title, start, work) {
  test(title, { timeout: 600000 }, async () => {
    const browser = await launching, game = await start();
    browser.errors = [];
    try {
      await browser.open(game.address);
      await browser.until(() => thinkPanel.shown);
      await work(browser, game);
      assert.deepEqual(browser.errors.filter((error) => !error.startsWith("Failed to load resource")), []);
      assert.deepEqual([...new Set(browser.requests.map((url) => new URL(url).origin))], [new URL(game.address).origin]);
    } finally {
      await game.stop();
    }
  });
}

const text = async (selector) => (await (await launching).texts(selector)).join("\n");

/** Goes to the first agent whose name holds `name`, and a tick. */
async function pick(name, tick) {
  const browser = await launching;
  await browser.type("#filter", name);
  await browser.click("#rows", { x: 30, y: 8 });
  await browser.type("#tick", tick);
  assert.equal(await text("h2.name"), name);
}

module.exports = { inspect, inspectLive, pick, text };
