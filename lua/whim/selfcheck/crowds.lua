-- The scene's crowds.
local EXPRESSIONS = require "whim.selfcheck.expressions"
local camp = require "whim.selfcheck.camp"
local whim = require "whim"

local parts = {}

local function play(note, crowd, people, now)
  crowd:gather(people)
  crowd:think(now)
  note(crowd:changed())
  for row = 1, #people do
    camp.note(note, crowd:choice(row))
  end
  crowd:dispatch(now)
end

-- A crowd shows only its winners' scores, so each expression is the one consideration of a crowd.
local function score_expressions(note, people, rng)
  for _, person in ipairs(people) do
    person.name, person.x, person.z = rng:pick { Mab = 1, Tam = 1 }, rng:normal(), rng:normal()
  end
  for _, source in ipairs(EXPRESSIONS) do
    local consideration = { input = ("(%s) %% 1"):format(source), curve = { "linear", low = 0.1 } }
    local decision = { name = "eye", targets = "agent.rivals", considerations = { consideration } }
    local package = whim.package { name = "watch", decisions = { decision } }
    play(note, whim.crowd { capacity = #people, packages = { package }, seed = 1 }, people, 0)
  end
end

function parts.crowds(note)
  local rng, package = whim.rng "crowds", camp.package()
  local people = camp.people(rng)
  local function find(id)
    return people[id]
  end
  for _, method in ipairs { "best", { "weighted", cutoff = 0.6 } } do
    local options = { capacity = #people, packages = { package }, select = method, seed = 1 }
    local crowd, copy = whim.crowd(options), whim.crowd(options)
    for tick = 1, 3 do
      camp.stir(people, rng)
      play(note, crowd, people, tick * 0.4)
      crowd:add_priority({ tag = "careful", boost = 1.3, duration = 0.9 }, tick)
      crowd:add_priority { target = people[tick], cut = 0.7 }
    end
    copy:restore(crowd:save(), { find = find })
    play(note, copy, people, 1.6)
  end
  score_expressions(note, people, rng)
end

-- Checksums, which must be the same on every machine, of a crowd that differs by row and rolls back.
function parts.rollback(note)
  local rng, package = whim.rng "rollback", camp.package()
  local people, aura =
    camp.people(rng), whim.package { name = "aura", decisions = { { name = "cheer", weight = 0.4 } } }
  local crowd = whim.crowd { capacity = #people, packages = { package }, optional = { aura }, seed = 1 }
  crowd:gather(people)
  local snapshot = crowd:snapshot()
  for tick = 1, 4 do
    if tick == 3 then crowd:rewind(snapshot) end
    crowd:enable({ tick, 5 }, aura, true, { source = tick % 2 == 0 and "drum" or -0.1, duration = 0.7 })
    crowd:add_priority({ target = people[tick], boost = 1.3, duration = 0.9 }, 2)
    crowd:think(tick * 0.4)
    crowd:finish(tick, tick * 0.4, "failure")
    note(crowd:checksum())
  end
end

-- Decisions whose numbers are inputs, in a crowd and in a brain.
function parts.amounts(note)
  local function on_stop(_, _, run)
    note(run.status, run.reason)
  end
  local function action(agent)
    return agent.health > 0.3 and "running" or "failure"
  end
  -- stylua: ignore
  local package = whim.package { name = "amounts", decisions = {
    { name = "chase", targets = "agent.rivals", start_when = "target.health > 0.4", action = action, on_stop = on_stop,
      weight = "3 / (1 + distance(agent, target))", commit = "target.x / 11", retry = "random() + target.y / 7" },
    { name = "rest", weight = "agent.health * 1.7", rank = "floor(agent.x / 5) - 1", cooldown = "random() * agent.y / 9",
      on_stop = on_stop },
  } }
  local rng = whim.rng "amounts"
  local people = camp.people(rng)
  local crowd = whim.crowd { capacity = #people, packages = { package }, seed = 1 }
  local brain =
    whim.brain { agent = people[1], packages = { package }, seed = 1, interval = 0.7, stagger = true }
  for tick = 1, 5 do
    camp.stir(people, rng)
    play(note, crowd, people, tick * 0.4)
    camp.note(note, brain:update(tick * 0.4))
  end
end

-- Searches, loops and claims, in a crowd and in brains.
function parts.searches(note)
  -- stylua: ignore
  local package = whim.package { name = "searches", params = { 0.3, 0.7 }, decisions = {
    { name = "chase", targets = "nearest(world, agent, 3, 6, it.health < agent.health)", claim = true, momentum = 0.1,
      considerations = { { input = "facing(agent, agent, target)", range = { -1, 1 } } } },
    { name = "hide", considerations = {
      { input = "sum(within(world, agent, 3), it.health * params[it.id % 2 + 1])", range = { 0, 3 } },
      { input = "least(agent.rivals, distance(it, agent))", range = { 9, 0 } } } },
  } }
  local rng = whim.rng "searches"
  local people, index = camp.people(rng), whim.index()
  local crowd = whim.crowd {
    capacity = #people,
    packages = { package },
    world = people,
    claims = whim.claims(),
    seed = 1,
  }
  local brain =
    whim.brain { agent = people[1], packages = { package }, world = index, claims = whim.claims(), seed = 1 }
  for tick = 1, 3 do
    camp.stir(people, rng)
    index:update(people)
    play(note, crowd, people, tick)
    camp.note(note, brain:think(tick))
  end
end

return parts
