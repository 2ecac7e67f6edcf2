// The page shows what happened, and nothing that did not.
"use strict";
const assert = require("node:assert/strict");
const { inspect, pick, text } = require("./inspect");
const { ask, inCheckout, record, recordLua } = require("./workshop");

const truths = (example) => ask("truths.lua", inCheckout("examples"), example);

/** For each of `places`, the text of what matches each selector when the page is at that agent and tick. */
const tour = (browser, places, ...selectors) => browser.run((stops, wanted) => stops.map(({ name, tick }) => {
  update({ subject: agents.find((agent) => agent.name === name) ?? agents[0], tick });
  paintAll();
  return wanted.map((selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent.trim()));
}), places, selectors);

inspect("each purchase shows the path that was bought, and has a pin on the timeline", () => record("examples/rts"), async (browser) => {
  const bought = truths("rts"), shown = await tour(browser, bought, ".headline", ".plan .node.active b");
  assert.ok(bought.length > 200);
  assert.deepEqual(shown.map(([[headline], way]) => [headline, way.at(-1)]), bought.map(({ leaf }) => [`spends on ${leaf}`, leaf]));
  const pinned = await browser.run(() => agents.flatMap(({ name, purchases }) => purchases.all().map(({ tick, labels }) => ({ name, tick, leaf: labels[0] }))));
  assert.deepEqual(pinned.sort((a, b) => a.tick - b.tick), bought);
  const [first, second] = bought.filter(({ name, tick }) => name === "rusher" && tick > 100);
  await pick("rusher", first.tick + 1);
  const colours = await browser.run((ticks) => ticks.map((tick) =>
    byId("rows").getContext("2d").getImageData(timeline.xOf(tick + 0.5), 3, 1, 1).data.join()), [second.tick, (first.tick + second.tick) / 2]);
  assert.notEqual(colours[0], colours[1]);
  await browser.press("ArrowRight", { shift: true });
  assert.equal(await browser.run(() => state.tick), second.tick);
});

inspect("a selector's chances are those of run:chances() at every tick", () => record("examples/horde"), async (browser) => {
  const chances = truths("horde"), shown = await tour(browser, chances.map((_, i) => ({ tick: i + 1 })), ".tree .score", ".tree .mark.boost");
  assert.deepEqual(shown.map(([scores]) => scores), chances.map((row) => row.map((chance) => (chance ? `${Number((chance * 100).toFixed(1))}%` : ""))));
  const draws = shown.filter(([, drawn]) => drawn.length > 0).length;
  assert.ok(draws > 3 && draws < 40, "a draw is shown when it is made, and not afterwards");
});

inspect("sight and claims are those of the game", () => record("examples/stealth"), async (browser) => {
  const places = truths("stealth").flatMap((guards, i) => guards.map((guard) => ({ ...guard, tick: i + 1 })));
  const shown = await browser.run((stops) => stops.map(({ name, tick }) => {
    update({ subject: agents.find((agent) => agent.name === name), tick });
    update({ decision: recording.definitions.find((each) => each.name === "chase") });
    paintAll();
    const words = (selector) => document.querySelector(selector)?.textContent ?? "";
    const sight = words(".keys").match(/target\)(clear|blocked)/)?.[1];
    return { name, tick, holds: words(".holds") === "It holds the thief as attack.", ...(sight && { sees: sight === "clear" }) };
  }), places);
  assert.deepEqual(shown, places);
  assert.deepEqual([true, false].map((sees) => places.some((place) => place.sees === sees && place.holds === sees)), [true, true]);
  await pick("the thief", 84);
  assert.equal(await browser.run(() => world.dots.length), 4, "the thief has left");
});

const FAULTS = `
  local function brain(name, decision, on_error)
    decision.name = "work"
    local package = whim.package { name = name, decisions = { decision, { name = "rest", weight = 0.1 } } }
    return whim.brain { agent = { name = name }, packages = { package }, on_error = on_error }
  end
  local function ignore() end
  local function fail(agent) error(agent.name .. " tripped", 0) end
  local function reading(input) return { name = "work", considerations = { { input = input } } } end
  local shop = whim.resources { root = "all", nodes = { all = { "farm" }, farm = { value = 0, action = fail } } }
  return { ticks = 4, setup = function()
    return {
      { brain("inputs", reading "now < 3 and agent.first + 1 or agent.second + 1", ignore), "update" },
      { brain("action", { action = fail }), "update" },
      { brain("hook", { on_start = fail }, ignore), "update" },
      { brain("subtree", { action = T.wait "agent.delay" }, ignore), "update" },
      { brain("table", { action = function() error {} end }), "update" },
      { T.random { { weight = "agent.mood", T.wait(9) } }:start { agent = { name = "weight" } }, "tick" },
      { T.sequence { T.wait(1), T.action(fail) }:start { agent = { name = "leaf" } }, "tick" },
      { shop:start { agent = { name = "shop" } }, "act" },
    }
  end, step = function(all, tick)
    for _, each in ipairs(all) do
      if each[2] == "act" then pcall(each[1].act, each[1]) else pcall(each[1][each[2]], each[1], tick) end
    end
  end }`;

inspect("every error is flagged, though the game goes on", () => recordLua("faults", FAULTS), async (browser) => {
  const flags = await browser.texts(".flag");
  for (const expected of [/^errorinputs, ticks 1 to 2.*agent.first is nil/, /^errorinputs, ticks 3 to 4.*agent.second is nil/, /action tripped/,
    /hook tripped/, /^errorsubtree.*agent.delay/, /^errortable.*raised a table/, /^errorweight.*agent.mood/, /leaf, ticks 2 to 4: leaf tripped/, /shop tripped/]) {
    assert.equal(flags.filter((words) => expected.test(words)).length, 1, `${expected} in ${flags.join("\n")}`);
  }
  await browser.click(".flag", { words: "leaf tripped" });
  assert.deepEqual([await text(".headline"), await text(".fault")], ["is stopped by an error", "leaf tripped"]);
  await pick("shop", 2);
  assert.doesNotMatch(await text("#details"), /farm/);
  await pick("weight", 2);
  assert.doesNotMatch(await text("#details"), /runs|drawn/);
});

const crashing = (step, summary) => `
  local package = whim.package { name = "p", decisions = { { name = "work", considerations = { { input = "agent.zeal" } } } } }
  return { ticks = 4, summary = ${summary},
    setup = function() return whim.brain { agent = { name = "Ada", zeal = 1 }, packages = { package } } end,
    step = function(brain, tick) if tick == 3 then ${step} end brain:think(tick) end }`;

for (const [where, source, message] of [
  ["its own code", crashing('error "boom"', "nil"), /^crashedat tick 3: .*boom/],
  ["its summary", crashing("", 'function() error "boom" end'), /^crashedin summary: .*boom/],
  ["a think", crashing("brain.agent.zeal = nil", "nil"), /^crashedat tick 3: .*agent.zeal is nil/],
]) {
  inspect(`a run that crashed in ${where} says so`, () => recordLua("crash", source, 1), async (browser) => {
    assert.match(await text("#flag-list"), message);
    assert.doesNotMatch(await text("#flag-list"), /all clear/);
    await browser.click(".flag");
    if (where === "a think") assert.deepEqual([await text("#winner"), await text(".marking")], ["nothing", ""]);
  });
}

/** A scenario of one brain, of `agent` and `decisions`. `step` runs before each update. */
const lone = (name, { agent = "{}", decisions, options = "", step = "", ticks = 3 }) => () => recordLua(name, `
  local agent = ${agent}
  local p = whim.package { name = "p", decisions = { ${decisions} } }
  agent.name = "Ada"
  return { ticks = ${ticks},
    setup = function() return whim.brain { agent = agent, packages = { p }, ${options} } end,
    step = function(brain, tick) ${step} brain:update(tick) end }`);

inspect("two targets of one name stay two", lone("orcs", {
  agent: '{ foes = { { name = "orc", threat = 0.75 }, { name = "orc", threat = 0.25 } } }',
  decisions: '{ name = "hit", targets = "agent.foes", considerations = { { input = "target.threat" } } }',
  step: "if tick == 3 then agent.foes[2].threat = 1 end",
}), async (browser) => {
  assert.deepEqual(await browser.texts(".targets .chip"), ["orc #10.750", "orc #20.250"]);
  await browser.click(".targets .chip", { words: "#2" });
  assert.equal(await text(".reading .input"), "0.25");
  assert.equal(await text(".span"), "ticks 1 to 2; then it was outscored");
  await browser.press("ArrowRight", { shift: true });
  assert.equal(await text("#winner"), "hit → orc #2");
});

inspect("so do agents, and decisions of two packages", () => recordLua("twins", `
  local function package(name, weight) return whim.package { name = name, decisions = { { name = "nap", weight = weight } } } end
  return { ticks = 2, step = function(brains, tick) for _, brain in ipairs(brains) do brain:think(tick) end end, setup = function()
    local brains, packages = {}, { package("cat", 0.5), package("dog", 0.25) }
    for i, name in ipairs { "Ada", "Ada", "Ada (2)", "Ada" } do brains[i] = whim.brain { agent = { name = name }, packages = packages } end
    return brains
  end }`), async (browser) => {
  assert.deepEqual(await browser.run(() => agents.map(({ name }) => name)), ["Ada", "Ada (2)", "Ada (2) (2)", "Ada (3)"]);
  assert.deepEqual(await browser.texts(".option .who"), ["nap in cat", "nap in dog"]);
  assert.deepEqual(await browser.run(() => [...chart.samples[0].values.values()]), [0.5, 0.25]);
});

const crowded = (count) => lone("crowded", {
  agent: `{ foes = (function() local list = {} for i = 1, ${count} do list[i] = { id = i } end return list end)() }`,
  decisions: '{ name = "hit", targets = "agent.foes", considerations = { { input = "target.id", range = { 0, 100 } } } }, { name = "rest", weight = 0.01 }',
});

inspect("a what-if finds the worst of 16 targets", crowded(16), async (browser) => {
  await browser.type('.editor input[name="offset"]', 0.5);
  await browser.type('.editor input[name="slope"]', -1);
  assert.equal(await text(".headline"), "would choose hit → 1");
});

inspect("and of more, says that it cannot tell, unless only a weight has changed", crowded(17), async (browser) => {
  await browser.type('.editor input[name="weight"]', 0.01);
  assert.equal(await text(".headline"), "would choose rest");
  await browser.type('.editor input[name="slope"]', -1);
  assert.match(await text(".verdict"), /^cannot tell.*1 of hit’s targets/);
  assert.match(await text("#effect"), /cannot tell for 100%/);
});

inspect("a score that is just at the cutoff has a chance, as in the brain", lone("cutoff", {
  decisions: '{ name = "big", weight = 100 }, { name = "small", weight = 7 }',
  options: 'select = { "weighted", cutoff = 0.07 }',
  step: "brain:finish(tick)",
  ticks: 200,
}), async (browser) => {
  assert.deepEqual(await browser.run(() => [...new Set(agents[0].spans.all().map(({ label }) => label))].sort()), ["big", "small"]);
  assert.deepEqual(await browser.texts(".option .mark"), ["93.5%", "6.5%"]);
  await browser.click(".option", { words: "small" });
  await browser.type('.editor input[name="weight"]', 6.999);
  assert.deepEqual(await browser.texts(".option .mark"), []);
});

inspect("a patch that is copied after a reload has each key once, and undoes none of the reload", lone("reload", {
  agent: "{ need = 0.5 }",
  decisions: '{ name = "eat", considerations = { { name = "kind", input = "agent.need", curve = "logistic" } } }',
  step: 'if tick == 2 then whim.reload(p, whim.patch(p, { eat = { weight = 2, considerations = { kind = { curve = { steepness = 3 } } } } })) end',
}), async (browser) => {
  await browser.type('.editor input[name="weight"]', 3);
  await browser.type('.editor input[name="midpoint"]', 0.4);
  await browser.press("End");
  assert.equal(await text(".span"), "ticks 1 to 3");
  await browser.type('.editor input[name="weight"]', 4);
  assert.equal(await text("#patch-text"), "p = whim.patch(p, {\n  eat = { considerations = { kind = { curve = { midpoint = 0.4 } } }, weight = 4 },\n})");
  assert.equal(await text(".option .score"), (4 / (1 + Math.exp(-3 * 0.1))).toFixed(3));
});

inspect("conditions show whether they held, and inputs what they gave", lone("keys", {
  agent: "{ awake = true, mana = 5, greed = 3, fear = 2 }",
  decisions: '{ name = "cast", when = "agent.awake and agent.greed > 0", start_when = "agent.mana >= 5", weight = "agent.greed", rank = "agent.fear" }',
  step: "agent.mana, agent.awake = tick == 1 and 5 or 0, tick ~= 3",
  ticks: 4,
}), async (browser) => {
  const shown = await tour(browser, [1, 2, 3, 4].map((tick) => ({ tick })), ".keys .mark", ".before");
  assert.deepEqual(shown, [
    [["true", "true", "3", "2"], []],
    [["true", "not asked once started", "3", "2"], []],
    [["agent.awake is false", "not asked once started"], ["Before this, cast was vetoed."]],
    [["true", "false"], []],
  ]);
});

inspect("each stretch says how it ended", lone("reasons", {
  agent: "{ foes = { { id = 1 } } }",
  decisions: '{ name = "hit", targets = "agent.foes" }, { name = "rest", weight = 0.5 }, { name = "flee", rank = 1, when = "agent.afraid" }',
  step: `if tick == 2 then agent.foes = {} elseif tick == 3 then agent.afraid = true
    elseif tick == 4 then brain:force(tick, "rest") elseif tick == 5 then brain:finish(tick, "failure")
    elseif tick == 6 then brain:stop(tick) agent.afraid = false elseif tick == 7 then brain:remove_package "p" end`,
  ticks: 7,
}), async (browser) => {
  const shown = await tour(browser, [2, 3, 4, 5, 6, 7].map((tick) => ({ tick })), ".before");
  assert.deepEqual(shown.flat(2).map((words) => words.replace("Before this, ", "")), [
    "hit → 1 lost its target.", "rest was outranked.", "flee gave way to an order.", "rest failed.", "flee was stopped.", "rest lost its package.",
  ]);
});

inspect("an option that is claimed names its holders", () => recordLua("berry", `
  local p = whim.package { name = "p", decisions = { { name = "eat", targets = "world", claim = { limit = 2 } } } }
  return { ticks = 1, step = function(brains, tick) for _, brain in ipairs(brains) do brain:think(tick) end end, setup = function()
    local brains, claims, berries = {}, whim.claims(), { { name = "berry" } }
    for i, name in ipairs { "Ada", "Bram", "Cy" } do
      brains[i] = whim.brain { agent = { name = name }, world = berries, packages = { p }, claims = claims }
    end
    return brains
  end }`), async () => {
  assert.equal(await text("#claim-list li"), "berryAdaBram");
  await pick("Cy", 1);
  assert.deepEqual([await text(".option .reason"), await text(".keys .mark")], ["claimed by Ada, Bram", "held by Ada, Bram"]);
});

inspect("a tree shows how far each node has got", lone("nodes", {
  agent: '{ piles = { { name = "north" } } }',
  decisions: `{ name = "work", action = T.sequence {
    T.set { load = 3 },
    T.cooldown(9, T.condition "true"),
    T.parallel { T.condition "true", T.pick { targets = "agent.piles", claim = true, T.loop(3, T.wait(2)) } } } }`,
  options: "claims = whim.claims()",
  ticks: 4,
}), async (browser) => {
  await browser.press("End");
  assert.deepEqual(await browser.texts(".tree .mark"), ["cooling down", "succeeded", "→ north", "round 2 of 3", "until 5"]);
  assert.deepEqual([await text(".tree .why"), await text(".holds")], ["job.load = 3", "It holds north."]);
});

inspect("an agent that has left leaves the map, though its target moves on", () => recordLua("leavers", `
  local prey = { x = 0, y = 0 }
  local p = whim.package { name = "p", decisions = { { name = "hunt", targets = "world" } } }
  local shop = whim.resources { root = "all", nodes = { all = { "farm" }, farm = { value = 0 } } }
  local function at(name) return { name = name, x = 1, y = #name } end
  return { ticks = 12, setup = function()
    return {
      brain = whim.brain { agent = at "brain", world = { prey }, packages = { p } },
      walker = whim.brain { agent = at "walker", world = { prey }, packages = { p } },
      run = T.wait(99):start { agent = at "tree" },
      shop = shop:start { agent = at "planner" },
    }
  end, step = function(all, tick)
    prey.x, all.walker.agent.x = tick, tick
    if tick <= 3 then all.brain:think(tick) all.walker:think(tick) all.run:tick(tick) all.shop:act() end
  end }`), async (browser) => {
  for (const [tick, names] of [[3, ["brain", "walker", "tree", "planner"]], [4, ["walker"]], [12, ["walker"]]]) {
    await browser.type("#tick", tick);
    assert.deepEqual(await browser.run(() => world.dots.map(({ subject }) => subject.name)), names);
  }
});
