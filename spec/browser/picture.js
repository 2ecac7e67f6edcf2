// Takes docs/inspector.png: a villager during the first raid, with a curve being tuned.
"use strict";
const Browser = require("./browser");
const { inCheckout, record } = require("./workshop");

(async () => {
  const page = record("examples/village");
  const browser = await Browser.launch();
  await browser.resize({ width: 1440, height: 860 });
  await browser.open(page);
  await browser.run(() => update({ subject: agents.find(({ name }) => name === "Kit"), tick: 133 }));
  await browser.settle();
  await browser.click(".option", { words: "eat" });
  await browser.type('.editor input[name="midpoint"]', 0.35);
  await browser.screenshot(inCheckout("docs/inspector.png"));
  await browser.close();
})();
