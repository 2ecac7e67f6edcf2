-- The people, and their packages, for the parts of the scene that decide.
local curves = require "whim.selfcheck.curves"
local whim = require "whim"

local camp = {}

local PEOPLE, RIVALS = 21, 11

local function work(agent)
  agent.effort = agent.effort + 1
  return agent.effort % 3 ~= 0 and "running" or agent.effort % 2 == 0
end

local function loot(_, target)
  return target.id / 3
end

--- A decision for each curve, and one for each rule of choosing.
---@return whim.Package
function camp.package()
  local decisions = {
    {
      name = "flee",
      tags = { "careful" },
      commit = 0.7,
      cooldown = 1.3,
      considerations = {
        { input = "1 - agent.health", curve = "smoothstep" },
        { input = "agent.health < 0.1", rank = 1 },
      },
    },
    {
      name = "rest",
      weight = 0.3,
      momentum = 0.4,
      momentum_fade = 1.1,
      considerations = { { input = "since", range = { 0, 3 } }, { input = "random()", add = 0.3 } },
    },
  }
  decisions[3] = {
    name = "rob",
    targets = "agent.rivals",
    considerations = {
      { input = "loot", range = { 0, 7 } },
      { input = "(target.x * 0.3 + target.y) / (agent.y + 9.1)", curve = "quadratic" },
    },
  }
  for i, curve in ipairs(curves) do
    decisions[#decisions + 1] = {
      name = ("duel %d"):format(i),
      targets = "agent.rivals",
      when = "target.health > 0.1",
      cooldown = 0.9,
      retry = 0.5,
      momentum = 0.07,
      compensate = i % 2 == 0,
      action = work,
      considerations = {
        { input = "distance(agent, target)", range = { "params.far", 0.3 }, curve = curve },
        { input = "edge", curve = curves[#curves + 1 - i] },
        { input = "agent.health * 0.7 + elapsed * 0.1" },
      },
    }
  end
  return whim.package {
    name = "camp",
    params = { far = 17.3 },
    inputs = { edge = "share(agent.health, target.health)", loot = loot },
    decisions = decisions,
    priorities = { { tag = "careful", boost = "small", when = "agent.x > 5" } },
  }
end

--- Moves and hurts everyone.
---@param people table[]
---@param rng whim.Rng
function camp.stir(people, rng)
  for _, person in ipairs(people) do
    person.x, person.y, person.health = rng:random() * 13, rng:random() * 13, rng:random()
  end
end

--- Neither they nor their rivals fill a whole number of vectors.
---@param rng whim.Rng
---@return table[]
function camp.people(rng)
  local people = {}
  for id = 1, PEOPLE do
    people[id] = { id = id, effort = id }
  end
  for _, person in ipairs(people) do
    person.rivals = rng:sample(people, RIVALS)
  end
  camp.stir(people, rng)
  return people
end

--- Notes a choice.
---@param note fun(...: any)
---@param name? string
---@param target? table
---@param result? number|string
function camp.note(note, name, target, result)
  note(name, target and target.id, result)
end

return camp
