// Takes docs/inspector.png: a villager during the first raid, with a curve being tuned.
// Then docs/live.png: the running village, tuned from two marks.
"use strict";
const Browser = require("./browser");
const { inCheckout, record, runLive } = require("./workshop");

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
  const game = await runLive(inCheckout("examples/village"), "--rate", "20");
  try {
    await browser.resize({ width: 1500, height: 960 });
    await browser.open(game.address);
    await browser.until(() => recording.last > 160);
    for (const [name, tick, keys] of [["Kit", 133, "r"], ["Odo", 52, "jsu"]]) {
      await browser.run((wanted, at) => update({ subject: agents.find((each) => each.name === wanted), tick: at }), name, tick);
      await browser.until(() => state.subject.fetched >= state.tick);
      for (const key of keys) await browser.press(key);
    }
    await browser.until(() => !live.isTuning && live.agreed === tuning.version && recording.last > 280);
    await browser.click(".option", { words: "sleep" });
    await browser.screenshot(inCheckout("docs/live.png"));
  } finally {
    await game.stop();
  }
  await browser.close();
})();
