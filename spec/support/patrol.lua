-- A small crowd that has some of everything that a save can hold.
local whim = require "whim"

local patrol = {}

local function rest(_, _, run)
  return run.rng:chance(0.7) and "running" or true
end

local GUARD = whim.package {
  name = "guard",
  decisions = {
    { name = "rest", weight = 0.6, cooldown = 2, action = rest },
    {
      name = "follow",
      targets = "agent.friends",
      retry = 4,
      momentum = 0.2,
      considerations = { { input = "random()" }, { input = "elapsed", range = { 6, -1 } } },
    },
  },
}

--- The same without random(), whose luck a save does not hold.
patrol.STEADY_GUARD = whim.patch(GUARD, {
  follow = { considerations = { { input = "(now * #target.id * 0.37) % 1" } } },
})

local TAVERN = whim.package { name = "tavern", decisions = { { name = "drink", weight = 0.5 } } }

function patrol.step(game, now)
  game.crowd:gather(game.units)
  game.crowd:think(now)
  game.crowd:dispatch(now)
  local choices = {}
  for row = 1, #game.units do
    local name, target, score = game.crowd:choice(row)
    choices[row] = ("%s %s %.17g"):format(name or "-", target and target.id or "-", score or 0)
  end
  return table.concat(choices, ", ")
end

function patrol.new(seed, guard)
  local units = { { id = "ann" }, { id = "bo" }, { id = "cy" } }
  local by_id = {}
  for i, unit in ipairs(units) do
    unit.friends = { units[i % 3 + 1], units[(i + 1) % 3 + 1] }
    by_id[unit.id] = unit
  end
  local crowd = whim.crowd {
    capacity = 4,
    packages = { guard or GUARD },
    optional = { TAVERN },
    seed = seed,
    select = "weighted",
  }
  local game = { crowd = crowd, units = units, by_id = by_id, options = {} }
  function game.options.find(id)
    return by_id[id]
  end
  patrol.step(game, 0.1)
  crowd:finish(1, 0.7)
  crowd:finish(2, 0.7, "failure")
  crowd:enable(2, "tavern")
  crowd:add_priority { decision = "follow", target = by_id.cy, boost = "large", duration = 5 }
  patrol.step(game, 1.3)
  return game
end

return patrol
