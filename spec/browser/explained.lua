-- explained.lua VILLAGE TICK [PATCH]: plays the village with no recorder, and prints as JSON what
-- `explain` gives each villager just before the think of that tick. PATCH takes effect for that alone.
local json = require "whim.tools.json"
local whim = require "whim"

local folder, last, patch = arg[1], tonumber(arg[2]), arg[3]
package.path = folder .. "/?.lua;" .. package.path
local scenario = require "scenario"
local world = scenario.setup { seed = 1, folder = folder }
for tick = 1, last - 1 do
  scenario.step(world, tick)
end

local function apply_patch()
  local variables = setmetatable({ whim = whim }, { __index = world.content })
  assert(load(patch, "patch", "t", variables))()
  variables.whim = nil
  for name, patched in pairs(variables) do
    whim.reload(world.content[name], patched)
  end
end

local explained = {}
for index, villager in ipairs(world.villagers) do
  local brain = world.brains[villager.id]
  local update = brain.update
  function brain.update(self, now)
    if patch and index == 1 then apply_patch() end
    local explanation, options = self:explain(now), {}
    for i, option in ipairs(explanation.options) do
      local considerations = option.considerations
      options[i] = {
        decision = option.decision,
        status = option.status,
        score = option.score,
        considerations = considerations,
      }
    end
    explained[index] = { name = villager.name, choice = explanation.choice, options = options }
    return update(self, now)
  end
end
scenario.step(world, last)
print(json.encode(explained))
