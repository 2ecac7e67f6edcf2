-- The scene's crowds.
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
    end
    copy:restore(crowd:save(), { find = find })
    play(note, copy, people, 1.6)
  end
end

return parts
