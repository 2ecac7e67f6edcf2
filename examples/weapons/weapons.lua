-- A choice by adding. Each weapon starts from the designer's liking for it, its weight. Range, habit
-- and a little noise add to that, a `when` vetoes, and a rank overrules the lot.
local whim = require "whim"

-- Adds `bonus` at the best distance, and less towards the others.
local function suits(nearest, best, farthest, bonus)
  local points = { { nearest, 0 }, { best, 1 }, { farthest, 0 } }
  return { name = "range", input = "range", curve = { "piecewise", points = points }, add = bonus }
end

local weapon = {
  momentum = 1, -- the bonus for the one in hand
  considerations = { { name = "whim", input = "random()", add = 0.5 } },
}

return whim.package {
  name = "weapons",
  inputs = { range = "distance(agent, agent.enemy)" },
  decisions = {
    {
      name = "pistol",
      from = weapon,
      weight = 3,
      when = "agent.ammo.pistol > 0 and range <= 40",
      considerations = { suits(0, 10, 40, 4) },
    },
    {
      name = "sniper rifle",
      from = weapon,
      weight = 5,
      when = "agent.ammo.rifle > 0 and range >= 15",
      considerations = { suits(15, 80, 300, 3) },
    },
    {
      name = "grenade",
      from = weapon,
      weight = 2,
      when = "agent.ammo.grenade > 0 and not agent.indoors and range >= 8 and range <= 35",
      considerations = { suits(8, 22, 35, 7) },
    },
    {
      name = "knife",
      from = weapon,
      weight = 0.1,
      considerations = { { name = "at arm's length", input = "range <= 2", rank = 1 } },
    },
  },
}
