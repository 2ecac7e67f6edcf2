// Holds the page's what-if, its patch and its marks to real brains, on random packages. WHIM_SEEDS takes more of them.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { inspect } = require("./inspect");
const { ask, folder, record } = require("./workshop");

/** In the page: changes a third of the numbers that have controls, to round values as often as not. */
function tuneAtRandom(seed) {
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const between = (least, most) => least + (most - least) * (random() < 0.5 ? Math.ceil(random() * 4) / 4 : random());
  for (const decision of recording.definitions) {
    const change = (place, value) => random() < 1 / 3 && tuning.set(decision, place, value);
    if (typeof decision.weight === "number") change(["weight"], random() < 0.1 ? 0 : between(0, 2));
    decision.considerations.forEach(({ add, range, curve }, i) => {
      if (random() < 0.5) return;
      const at = (...keys) => ["considerations", i, ...keys];
      if (add !== undefined) change(at("add"), between(-1, 2));
      if (range) change(at("range", 0), range[0] + (range[1] - range[0]) * between(-1, 0.5));
      if (!curve) return;
      for (const { name, slider } of CURVES[curve.kind].keys) if (slider) change(at("curve", name), between(...slider));
      curve.points?.forEach((_, point) => change(at("curve", "points", point, 1), between(0, 1)));
      if (random() < 0.3) change(at("curve", "low"), between(0, 0.5));
    });
  }
  return tuning.patch();
}

/** In the page: every think's what-if. It marks as right each choice that the best score made, with no tie. */
function judgeAll() {
  const kinds = new Set(), list = [];
  const named = ({ decision, target }) => (target === undefined ? decision.name : `${decision.name} ${target}`);
  const thinks = agents.flatMap((subject) => Array.from({ length: recording.last }, (_, i) => {
    const think = subject.thinkAt(i + 1), { possible, doubt, isTuned, options } = judge(think, tuning), plain = judge(think, UNTUNED);
    options.forEach(({ decision }) => decision.considerations.forEach(({ curve }) => kinds.add(curve?.type ? `iaus ${curve.type}` : curve?.kind)));
    const isClose = plain.options.some((each) => each !== plain.chosen && Math.abs(each.score / plain.chosen?.score - 1) < 1e-9 && !plain.isKept);
    if (think.method.name === "best" && !isClose && i % 2) {
      list.push(markOf("right", { subject, think, rows: plain.leaders, chosen: plain.chosen }));
    }
    update({ subject, tick: i + 1 });
    if (i % 9 === 0) paintAll();
    return {
      brain: Number(subject.name),
      tick: think.tick,
      doubt,
      isTuned,
      hasOmitted: options.some(({ omittedScored }) => omittedScored > 0),
      possible: possible.length > 0 ? possible.map(named) : ["nothing"],
      likeliest: possible[0]?.chance,
      chosen: plain.chosen ? named(plain.chosen) : "nothing",
      isExplained: (plain.favourite ? plain.possible.includes(plain.chosen) : !plain.chosen) || /last digits/.test(doubtOf(think, UNTUNED, plain)),
      worst: Math.max(0, ...plain.options.filter(({ out }) => !out)
        .map(({ recorded, decision }) => Math.abs(rescore(recorded, decision).score - recorded.score) / (1e-9 + recorded.score))),
    };
  }));
  marks.list = list;
  return { thinks, kinds: kinds.size, cases: casesFile() };
}

for (let seed = 1; seed <= Number(process.env.WHIM_SEEDS ?? 3); seed++) {
  inspect(`a what-if is the tuned brain's choice, or says that it cannot tell (seed ${seed})`,
    () => record("spec/browser/medley.lua", "--seed", seed, "--megabytes", "30"), async (browser) => {
      fs.writeFileSync(path.join(folder, "patch.lua"), await browser.run(tuneAtRandom, seed * 7919));
      const { thinks, kinds, cases } = await browser.run(judgeAll);
      fs.writeFileSync(path.join(folder, "marks.json"), cases);
      const { choices, results } = ask("what_if.lua", seed, folder);
      const truth = ({ brain, tick }) => choices[brain - 1][tick - 1], told = thinks.filter(({ doubt }) => !doubt);
      assert.deepEqual(thinks.filter(({ isExplained, worst }) => !isExplained || worst > 1e-5), []);
      assert.deepEqual(told.filter((think) => !think.possible.includes(truth(think))).map((think) => ({ ...think, truth: truth(think) })), []);
      assert.deepEqual(results.filter(({ status }) => status !== "pass"), []);

      const draws = told.filter(({ likeliest }) => likeliest), sum = (term) => draws.reduce((total, think) => total + term(think), 0);
      const surplus = sum((think) => (truth(think) === think.possible[0]) - think.likeliest);
      assert.ok(Math.abs(surplus) < 4.5 * Math.sqrt(sum(({ likeliest }) => likeliest * (1 - likeliest))), "the likeliest wins as often as it says");

      const counts = {
        thinks: thinks.length,
        turned: told.filter(({ possible, chosen }) => !possible.includes(chosen)).length,
        draws: draws.length,
        toldWithTargetsLeftOut: told.filter(({ hasOmitted, isTuned }) => hasOmitted && isTuned).length,
        doubts: thinks.length - told.length,
        doubtsOfDigits: thinks.filter(({ doubt }) => /last digits/.test(doubt)).length,
        marks: results.length,
      };
      console.log(JSON.stringify(counts));
      assert.equal(kinds, 10 + 6 + 1);
      assert.ok(counts.turned > 30 && counts.marks > 100 && counts.doubtsOfDigits < counts.thinks / 50 && told.length > 0.8 * counts.thinks);
    });
}
