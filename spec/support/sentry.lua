-- A small game whose brain has every kind of state, for the specs of saves. Its actions keep none.
local whim = require "whim"

local sentry = {}

local function outcome(agent, _, run)
  local roll = run.rng:random(20)
  if roll == 1 then error("stumbled", 0) end
  agent.log[#agent.log + 1] = tostring(run.params.price)
  return roll < 5 and "failure" or roll < 8 and "success" or "running"
end

sentry.GUARD = whim.package {
  name = "guard",
  decisions = {
    { name = "patrol", weight = 0.3, momentum = 0.4, momentum_fade = 1, action = outcome, retry = 0.5 },
    { name = "muse", weight = 0.6, commit = 0.35, considerations = { { input = "random() + elapsed / 9" } } },
    {
      name = "rest",
      cooldown = 0.7,
      action = outcome,
      considerations = { { input = "since", range = { 0, 3 } } },
    },
    {
      name = "strike",
      tags = { "combat" },
      targets = "world.foes",
      retry = 0.9,
      action = outcome,
      considerations = { { input = "target.threat" } },
    },
    {
      name = "hide",
      targets = function()
        return { { x = 1, y = 0.1 }, { x = 2, y = 1 / 3 } }
      end,
      id = "target.x + target.y",
      retry = 0.4,
      action = outcome,
      considerations = { { input = "target.y + random() / 2" } },
    },
  },
  priorities = { { decision = "muse", boost = "small", duration = 2 } },
}

--- The same without random(), whose luck a save does not hold.
sentry.STEADY_GUARD = whim.patch(sentry.GUARD, {
  muse = { considerations = { { input = "now % 0.7 + elapsed / 9" } } },
  hide = { considerations = { { input = "target.y + (now * target.x) % 0.5" } } },
})

sentry.TAVERN = whim.package {
  name = "tavern",
  params = { price = 1 },
  decisions = { { name = "drink", weight = 0.8, cooldown = 1, action = outcome } },
}

--- The game's objects, a brain, and the options that `restore` needs.
function sentry.new(seed, select, guard)
  local things =
    { door = { id = "door" }, [7] = { id = 7, threat = 0.7 }, ogre = { id = "ogre", threat = 0.6 } }
  local game = { things = things, agent = { log = {} }, world = { foes = { things[7], things.ogre } } }
  game.brain = whim.brain {
    agent = game.agent,
    world = game.world,
    packages = { guard or sentry.GUARD },
    seed = seed,
    select = select,
    interval = 0.15,
    on_error = function() end,
  }
  game.options = {
    packages = { sentry.TAVERN },
    find = function(id)
      return things[id]
    end,
  }
  return game
end

local EVENTS = {
  function(brain, things)
    brain:add_package(sentry.TAVERN, { source = things.door, duration = 1.3, params = { price = "dear" } })
  end,
  function(brain, things)
    brain:add_package(sentry.TAVERN, { source = "song", params = { seats = { things[7] }, tip = 0.1 } })
  end,
  function(brain)
    brain:remove_package("tavern", "song")
  end,
  function(brain, things)
    brain:add_priority { target = things.ogre, boost = 1.7, duration = 0.8 }
  end,
  function(brain)
    brain:add_priority { name = "calm", tag = "combat", cut = 1 / 3, when = "now % 2 < 1", duration = 3 }
  end,
  function(brain)
    brain:add_priority { decision = "hide", target = { x = 1, y = 0.1 }, boost = 3, duration = 0.6 }
  end,
  function(brain, things, now)
    brain:force(now, "strike", things[7])
  end,
  function(brain, _, now)
    brain:finish(now)
  end,
}

--- Plays some ticks, whose events depend on `script` alone. Returns a line for each.
function sentry.play(game, script, first, last)
  local lines = {}
  for tick = first, last do
    local now = tick / 10
    local name, target, status = game.brain:update(now)
    local event = EVENTS[whim.rng(script):split(tick):random(4 * #EVENTS)]
    if event then event(game.brain, game.things, now) end
    local words = { name or "-", target and (target.id or target.x) or "-", status or "-" }
    lines[#lines + 1] = table.concat(words, " "):gsub("%.0", "")
      .. " "
      .. (table.remove(game.agent.log) or "-")
  end
  return lines
end

return sentry
