-- whim.check must never call dead a decision that some input makes win.
local bounds = require "whim.tools.check.bounds"
local kinds = require "whim.curve.kinds"
local packages = require "whim.package.class"
local whim = require "whim"

local KINDS = require("whim.support.text").names(kinds)
local VALUES = { -1e9, -2, -1, 0, 0.25, 0.5, 0.75, 1, 2, 1e9 }
-- stylua: ignore
local SHAPES = {
  "(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s / %s)", "min(%s, %s)", "max(%s, %s, 0.2)", "clamp(%s, %s, 0.6)", "(-(%s))",
  "abs(%s)", "floor(%s)", "ceil(%s)",
  "sqrt(%s)", "(%s < %s and 0.3 or 0.8)", "(agent.on and %s)", "(agent.off or %s)", "share(%s, %s)", "(%s > %s)",
}

local function one_of(rng, choices)
  return choices[rng:random(#choices)]
end

local function sometimes(rng, chance, choices)
  if rng:chance(chance) then return one_of(rng, choices) end
end

local function expression(rng, depth)
  if depth == 0 or rng:chance(0.3) then
    return one_of(rng, {
      "agent.a",
      "agent.b",
      "0.3",
      "1",
      "-0.5",
      "random()",
      "clamp(agent.a, 0.1, 0.4)",
      "params.p",
      "named",
    })
  end
  return one_of(rng, SHAPES):format(expression(rng, depth - 1), expression(rng, depth - 1))
end

local function curve(rng)
  local spec = { one_of(rng, KINDS), invert = rng:chance(0.3) }
  spec.low, spec.high = sometimes(rng, 0.5, { 0.2, 0.5, 0.9 }), sometimes(rng, 0.4, { 0.1, 0.5 })
  for _, key in ipairs(kinds[spec[1]].keys) do
    local number = key.above and rng:random() * 4 + 0.01
      or (rng:random() - 0.3) * one_of(rng, { 1, 1, 3, 20 })
    spec[key[1]] = key.words and one_of(rng, key.words) or number
  end
  if spec.points then
    spec.points = {}
    for i, x in ipairs { 0, 0.3, 0.3, rng:random() * 0.7 + 0.3 } do
      spec.points[i] = { x, rng:random() * 1.4 - 0.2, sometimes(rng, 0.3, { "sine", "bell" }) }
    end
  end
  return spec
end

local function decision(rng, name)
  local considerations = {}
  for i = 1, rng:random(0, 2) do
    local role = rng:random(5)
    considerations[i] = {
      input = expression(rng, 2),
      curve = curve(rng),
      range = sometimes(rng, 0.4, { { 2, -1 }, { 0, 4 }, { "agent.b", 3 } }),
      add = role == 1 and one_of(rng, { -0.4, 0.5 }) or nil,
      rank = role == 2 and 1 or nil,
    }
  end
  return {
    name = name,
    considerations = considerations,
    weight = one_of(rng, { 0, 0.2, 0.4, 0.5, 0.6, 1, 1, 2 }),
    rank = sometimes(rng, 0.1, { -1, 1 }),
    min_score = sometimes(rng, 0.2, { 0.3, 0.5, 1 }),
    when = sometimes(rng, 0.15, { "agent.on", "true", "agent.on and nil" }),
    targets = sometimes(rng, 0.1, { "agent.foes" }),
    compensate = rng:chance(0.7),
    replace = rng:chance(0.1),
    momentum = sometimes(rng, 0.3, { 1 }),
    commit = sometimes(rng, 0.1, { 2 }),
    cooldown = sometimes(rng, 0.1, { 2 }),
    retry = sometimes(rng, 0.1, { 2 }),
  }
end

local function package(rng, name)
  local definition = {
    name = name,
    decisions = {},
    priorities = {},
    params = { p = 0.5 },
    inputs = { named = "min(agent.b, 0.7)" },
  }
  definition.when = sometimes(rng, 0.2, { "agent.a < 1" })
  for i = 1, rng:random(2, 4) do
    definition.decisions[i] = decision(rng, "d" .. i)
  end
  for i = 1, rng:random(0, 2) do
    local rule = {
      decision = "d" .. rng:random(3),
      when = sometimes(rng, 0.5, { "agent.on" }),
      duration = sometimes(rng, 0.2, { 9 }),
    }
    rule[i == 1 and "boost" or "cut"] = i == 1 and 3 or one_of(rng, { 0, 0.25 })
    definition.priorities[i] = rule
  end
  return whim.package(definition)
end

local function stir(rng, agent)
  agent.a, agent.b = sometimes(rng, 0.5, VALUES) or rng:random(), sometimes(rng, 0.5, VALUES) or rng:random()
  agent.on, agent.off, agent.foes =
    rng:chance(0.5), sometimes(rng, 0.5, VALUES), rng:chance(0.5) and { 1, 2 } or {}
end

describe("the bounds behind whim.check", function()
  it("hold every value of a curve over any stretch, and are tight for most", function()
    local rng, tight = whim.rng "curves", 0
    for _ = 1, 1000 do
      local shape, a, b = whim.curve(curve(rng)), rng:random(), rng:random()
      local from, to = rng:chance(0.3) and 0 or math.min(a, b), math.max(a, b)
      local low, high = bounds.curve(shape, from, to)
      local least, most = 1, 0
      for i = 0, 100 do
        local y = shape(math.min(from + (to - from) * i / 100, to))
        least, most = math.min(least, y), math.max(most, y)
      end
      assert(low <= least + 1e-8 and most <= high + 1e-8)
      tight = tight + (high - low < most - least + 0.02 and 1 or 0)
    end
    assert.is_true(tight > 800)
  end)

  it("hold every y of a consideration, and never call dead a decision that wins", function()
    local called_dead, wins, seeds = 0, 0, tonumber(os.getenv "WHIM_SEEDS") or 150
    for seed = 1, seeds do
      local rng, dead, agent = whim.rng(seed), {}, {}
      local held = { package(rng, "p1"), rng:chance(0.3) and package(rng, "p2") or nil }
      local select = one_of(rng, { "best", "best", "best", "weighted", "first" })
      for _, message in ipairs((whim.check(held, { select = select }))) do
        local owner, name = message:match '^package "(%w+)", decision "(%w+)": it can never win'
        if owner then
          dead[owner .. name], called_dead = message, called_dead + 1
        end
      end
      local brain = whim.brain { agent = agent, select = select, seed = seed, on_error = function() end }
      local limits = {}
      for _, each in ipairs(held) do
        brain:add_package(each, { params = { p = one_of(rng, VALUES) } })
        for _, read in ipairs(packages.contents(each).decisions) do
          for _, consideration in ipairs(read.considerations) do
            limits[consideration] = { bounds.consideration(consideration) }
          end
        end
      end
      for now = 1, 40 do
        stir(rng, agent)
        local explanation = brain:explain(now)
        for _, option in ipairs(explanation.options) do
          for i, seen in ipairs(option.considerations) do
            local limit = limits[option._decision.considerations[i]]
            assert(not seen.y or seen.y >= limit[1] - 1e-8 and seen.y <= limit[2] + 1e-8, seen.name)
          end
          -- An input that fails is an error of its own, and takes its decision out.
          if option.status == "chosen" and #explanation.errors == 0 then
            assert(not dead[option.package .. option.decision], dead[option.package .. option.decision])
            wins = wins + 1
          end
        end
        if #explanation.errors == 0 then brain:think(now) end
        if rng:chance(0.3) then brain:finish(now, rng:chance(0.5)) end
      end
    end
    assert.is_true(called_dead > 100 * seeds / 150 and wins > 2000 * seeds / 150)
  end)
end)
