-- what_if.lua SEED FOLDER: plays the medley with no recorder. Before each think, a copy of the brain thinks with
-- FOLDER's patch.lua. Prints as JSON what the copies chose, and what `whim.test` makes of FOLDER's marks.json.
package.path = arg[0]:match "^(.*)what_if" .. "?.lua;" .. package.path
local cjson = require "cjson"
local scenario = require "medley"
local whim = require "whim"

local state, folder = scenario.setup { seed = tonumber(arg[1]) }, arg[2]
local packages, patched, choices = {}, { whim = whim }, {}
for i, options in ipairs(state.options) do
  packages[i], patched["p" .. i], choices[i] = options.packages[1], options.packages[1], {}
end
assert(loadfile(folder .. "/patch.lua", "t", patched))()

local function find(id)
  return state.agents[id] or state.world.landmarks[-id]
end

function state.before_think(i, tick)
  local options = state.options[i]
  options.packages = { patched["p" .. i] }
  local copy = whim.brain(options)
  local name, target = copy:restore(state.brains[i]:save(), { find = find }):think(tick)
  choices[i][tick] = (name or "nothing") .. (target and " " .. target.id or "")
end

for tick = 1, scenario.ticks do
  scenario.step(state, tick)
end

-- Every package has a "d1", so each case is tried with its own.
local results = {}
for i, case in ipairs(cjson.decode(assert(io.open(folder .. "/marks.json")):read "*a").cases) do
  results[i] = select(3, whim.test(packages[tonumber(next(case.captured):sub(2))], { case }))[1]
end
print(cjson.encode { choices = choices, results = results })
