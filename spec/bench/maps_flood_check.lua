-- Holds `flood` to the shortest lengths in the .scen files of Moving AI's grid benchmarks, which
-- are the arguments. Each lies beside its map, as NAME.map.scen beside NAME.map.
local shell = require "spec.support.shell"
local whim = require "whim"

-- The files give lengths to this many cells.
local TOLERANCE = 0.001
local LEGEND = { ["."] = 0, G = 0, S = 0, ["@"] = 1, O = 1, T = 1, W = 1 }
local PROBLEM = "(%d+)%s+(%d+)%s+(%d+)%s+(%d+)%s+([%d.]+)%s*$"

local function check(path)
  local walls = whim.map { text = shell.read(path:match "(.*)%.scen$"):match "\nmap%s+(.*)", legend = LEGEND }
  local map = whim.map({ like = walls }):set_walls(walls)
  local count, wrong, worst = 0, 0, 0
  for line in shell.read(path):gmatch "\n([^\n]*%S)" do
    local x, y, goal_x, goal_y, length = line:match(PROBLEM)
    local radius = 2 * length + 2
    map:clear():flood(whim.template { radius = radius }, tonumber(x), tonumber(y))
    local gap = math.abs((1 - map:at(tonumber(goal_x), tonumber(goal_y))) * radius - length)
    count, worst, wrong = count + 1, math.max(worst, gap), wrong + (gap <= TOLERANCE and 0 or 1)
  end
  print(("%s: %d lengths, %d wrong, largest gap %.5f"):format(path, count, wrong, worst))
  return count > 0 and wrong == 0
end

local passed = #arg > 0
if not passed then io.stderr:write "no .scen files: run make check-flood MAPS=folder\n" end
for _, path in ipairs(arg) do
  passed = check(path) and passed
end
os.exit(passed and 0 or 1)
