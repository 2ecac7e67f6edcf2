-- A small crowd for the soak. Its units, grants, priorities and packages come and go.
local whim = require "whim"

local SIZE = 12

local rng, units, steps = whim.rng "horde", {}, 0

local function act(_, _, run)
  return run.rng:chance(0.6) and "running" or run.rng:chance(0.7)
end

local function obey(brain, order)
  order(brain)
end

-- Each has functions and params of its own, which the crowd must let go of with it.
local function new_grunt()
  local caution = rng:random()
  local function fear(agent)
    return (1 - agent.health) * caution
  end
  local function weakness(_, target, _, params)
    return (1 - target.health) * params.zeal
  end
  return whim.package {
    name = "grunt",
    params = { zeal = rng:random() },
    decisions = {
      { name = "idle", weight = 0.1 },
      {
        name = "flee",
        tags = { "timid" },
        cooldown = 2,
        action = act,
        considerations = { { input = fear } },
      },
      {
        name = "fight",
        targets = "agent.foes",
        retry = 3,
        action = act,
        considerations = { { input = weakness } },
      },
    },
    priorities = { { tag = "timid", boost = "small", duration = 4 } },
    on = { order = obey },
  }
end

-- A crowd keeps each package that a unit has ever been given, so these are few.
local quests = {}
for i = 1, 4 do
  quests[i] =
    whim.package { name = "quest " .. i, decisions = { { name = "errand", cooldown = i, action = act } } }
end

local grunt = new_grunt()
local crowd = whim.crowd { capacity = SIZE, packages = { grunt }, optional = { quests[1] }, seed = 1 }

local function find(id)
  for _, unit in ipairs(units) do
    if unit.id == id then return unit end
  end
end

local function grant_a_quest(row)
  crowd:emit(row, "order", function(brain)
    brain:add_package(quests[rng:random(#quests)], { source = "giver " .. steps, duration = 6 })
  end)
end

local function add_priorities(row)
  crowd:add_priority({ target = units[rng:random(SIZE)], boost = "small", duration = 8 }, row)
  crowd:add_priority(
    { name = "mood " .. steps, cut = "small", when = "now < " .. steps + 2, duration = 3 },
    row
  )
end

-- It has no id, so it has run out by the time of the next save.
local function add_a_function()
  local brave = rng:chance(0.5)
  local function when()
    return brave
  end
  crowd:add_priority { tag = "timid", cut = "small", when = when, duration = 2 }
end

local function switch_a_quest(row)
  crowd:enable(rng:chance(0.5) and row or nil, quests[1], rng:chance(0.5))
end

local function reload()
  grunt = whim.reload(grunt, new_grunt())
end

local function explain(row)
  assert(#tostring(crowd:explain(row, steps)) > 0)
end

local function save_and_restore()
  crowd:restore(crowd:save(), { find = find })
end

local EVENTS = {
  { every = 5, grant_a_quest },
  { every = 11, add_priorities },
  { every = 20, after = 10, add_a_function },
  { every = 13, switch_a_quest },
  { every = 37, reload },
  { every = 43, explain },
  { every = 100, save_and_restore },
}

local horde = {}

--- One frame, in which a newcomer takes somebody's place.
function horde.step()
  steps = steps + 1
  if units[1] then table.remove(units, rng:random(SIZE)) end
  for row = #units + 1, SIZE do
    units[row] = { id = ("%d.%d"):format(steps, row) }
  end
  for _, unit in ipairs(units) do
    unit.health, unit.foes = rng:random(), rng:sample(units, 2)
  end
  crowd:gather(units)
  crowd:think(steps)
  crowd:dispatch(steps)
  for _, event in ipairs(EVENTS) do
    if steps % event.every == (event.after or 0) then event[1](rng:random(SIZE)) end
  end
end

return horde
