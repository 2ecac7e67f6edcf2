local Naive = require "spec.support.naive_brain"
local expect = require "spec.support.expect"
local random_package = require "spec.support.random_package"
local whim = require "whim"
local widths = require "spec.support.widths"

local TICKS = 25

local function explained_choice(explanation)
  for _, option in ipairs(explanation.options) do
    if option.status == "chosen" then return option end
  end
end

-- Plays one random scene. Returns how many thinks had a choice, and how many changed it.
local function play(seed, select, share)
  local rng = whim.rng(seed)
  local agents, world = random_package.scene(rng, seed % 5 == 0 and 45 or 6)
  local definitions, packages = {}, {}
  for i = 1, rng:random(3) do
    definitions[i] = random_package.definition(rng, { name = "p" .. i, functions = seed % 2 == 0 })
    packages[i] = whim.package(definitions[i])
  end
  local momentum = rng:chance(0.3) and 0.5 or nil
  local naive = Naive.new(agents[1], world, definitions, momentum)
  local brain = whim.brain {
    agent = agents[1],
    world = world,
    packages = packages,
    seed = seed,
    select = select,
    momentum = momentum,
  }
  local now, choices, changes = 0, 0, 0
  for tick = 1, TICKS do
    local label = ("seed %d, tick %d"):format(seed, tick)
    local candidates = naive:candidates(now, share)
    local foretold = explained_choice(brain:explain(now))
    local name, target, score = brain:think(now)
    local chosen
    for _, option in ipairs(candidates) do
      local same = option.decision.name == name and option.target == target
      if same and option.package == foretold.package then chosen = option end
    end
    if #candidates > 0 or name then
      assert(chosen, ("%s: %s is not among the %d candidates"):format(label, tostring(name), #candidates))
      expect.near(chosen.score, score, 1e-12, label)
      assert(foretold.decision == name and foretold.score == score, label .. ": explain differs from think")
      choices = choices + 1
      if not naive:is_current(chosen.decision, target) then changes = changes + 1 end
    end
    naive:adopt(chosen)
    if rng:chance(0.15) then
      local status = rng:chance(0.5) and "success" or "failure"
      brain:finish(now, status)
      naive:finish(status)
    end
    if rng:chance(0.15) then
      local rule = random_package.priority(rng, agents)
      brain:add_priority(rule)
      naive:add_priority(rule)
    end
    random_package.stir(rng, agents, world)
    now = now + rng:random(0, 3) / 2
  end
  return choices, changes
end

describe("on random packages, a brain and its explanation agree with a naive scorer", function()
  local function check(first, count, select, share)
    local choices, changes = 0, 0
    for seed = first, first + count - 1 do
      local more_choices, more_changes = play(seed, select, share)
      choices, changes = choices + more_choices, changes + more_changes
    end
    -- A generator whose packages never choose, or never hold a choice, would prove nothing.
    assert.is_true(choices > count * TICKS * 0.6)
    assert.is_true(changes > choices * 0.2 and changes < choices * 0.8)
  end

  it("when it takes the best", function()
    check(1, tonumber(os.getenv "WHIM_SEEDS") or 60, "best", 1)
  end)

  it("at every vector width", function()
    widths.each(function(_, index)
      check(3e6 + 100 * index, 15, "best", 1)
    end)
  end)

  it("when it draws among those above a cutoff", function()
    check(1e6, 30, { "weighted", cutoff = 0.6 }, 0.6)
  end)

  it("when it draws among all", function()
    check(2e6, 15, "odds", 0)
  end)
end)
