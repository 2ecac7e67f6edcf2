-- What a squad knows: three maps that are drawn once a tick, and the recipes that all its units ask.
local field = require "field"
local whim = require "whim"

local squad = { BOW_RANGE = 6, BLAST_RADIUS = 2, SPELL_RANGE = 9 }

local function flat(radius)
  return whim.template { radius = radius, curve = { "step", threshold = 0 } }
end

local presence = whim.template { "proximity", radius = 50 }
local arrows = whim.template { "threat", radius = squad.BOW_RANGE + 2 }
local blast = flat(squad.BLAST_RADIUS)

function squad.new(name)
  return {
    name = name,
    units = {},
    influence = field.new_map(),
    threat = field.new_map(),
    caught = field.new_map(), -- how many of its units a fireball would catch in each cell
  }
end

function squad.face(ours, theirs)
  ours.enemy = theirs
  ours.cover = whim.recipe("shelter * nearby * (1.1 - normalize(danger))", {
    shelter = field.shelter,
    danger = theirs.threat,
    nearby = whim.template { radius = 9 },
  })
  -- Where both sides are strong, and neither is much the stronger.
  ours.front = whim.recipe("min(ours, theirs) - abs(ours - theirs)", {
    ours = ours.influence,
    theirs = theirs.influence,
  })
  ours.fireball = whim.recipe("(foes - 2 * friends) * in_range", {
    foes = theirs.caught,
    friends = ours.caught,
    in_range = flat(squad.SPELL_RANGE),
  })
end

function squad.draw(self)
  self.influence:clear()
  self.threat:clear()
  for _, unit in ipairs(self.units) do
    self.influence:flood(presence, unit, 1 / #self.units)
    self.threat:flood(arrows, unit)
  end
  self.caught:clear():stamp_all(blast, self.units)
end

-- The whole squad shares these, so they are found once.
function squad.find_posts(self)
  self.posts = self.front:top(4, { spacing = 3 })
end

return squad
