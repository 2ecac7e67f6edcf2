-- Stands in for the game: survivors who walk a level, look around, and shoot what is sent at them.
local Level = {}
Level.__index = Level

local SITES = { "street", "alley", "roof" }

function Level.new(length, rng)
  return setmetatable(
    { length = length, rng = rng, progress = 0, stress = 0, threat = 0, watched = {} },
    Level
  )
end

function Level:step(tick)
  self.progress = tick / self.length
  self.stress = self.threat > 0 and math.min(1, self.stress + 0.05) or math.max(0, self.stress - 0.01)
  self.threat = math.max(0, self.threat - 2)
  if tick % 10 == 1 then
    for _, site in ipairs(SITES) do
      self.watched[site] = self.rng:chance(0.35)
    end
  end
end

--- Nothing may appear in plain sight.
function Level:spawn(site, threat)
  if self.watched[site] then return false end
  self.threat = self.threat + threat
  return true
end

return Level
