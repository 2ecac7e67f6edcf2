-- Runs one target on case after case. A case is a seed of math.random, so the same Lua can replay it.
-- Arguments: the target, seconds of processor time, the first case, and a file that names the case in hand.
local name, seconds, first, notes = arg[1], tonumber(arg[2]), tonumber(arg[3]), assert(io.open(arg[4], "w"))

local SECONDS_FOR_A_CASE = 10

local judge = require "spec.fuzz.judge"
local target = require("spec.fuzz.targets." .. name)

local started, hung

local function watch()
  if os.clock() - started < SECONDS_FOR_A_CASE then return end
  hung = hung or debug.traceback "a hang"
  error(hung, 0)
end

local function explain(problem)
  return type(problem) == "table" and problem.find or debug.traceback(tostring(problem))
end

local function try(case)
  -- A sanitizer or a loop in C leaves no chance to say this afterwards.
  notes:seek "set"
  notes:write(("%-12d\n"):format(case))
  notes:flush()
  math.randomseed(case)
  judge.history, started, hung = {}, os.clock(), nil
  debug.sethook(watch, "", 1000000)
  local ok, find = xpcall(target, explain)
  debug.sethook()
  return hung or not ok and find
end

local case, finds, seen = first, 0, {}
repeat
  local find = try(case)
  if find then
    local gist = find:match "lua/whim/[%w_/]+%.lua:%d+" or find:sub(1, 50):gsub("%d+", "")
    if not seen[gist] then
      local steps =
        table.concat(judge.history, "\n  ", math.max(1, #judge.history - (seconds > 0 and 0 or 99)))
      print(
        ("%s, case %d: %s\n  %s"):format(
          name,
          case,
          find:sub(1, 1500),
          steps:sub(-(seconds > 0 and 400 or 1e5))
        )
      )
      io.stdout:flush()
    end
    finds, seen[gist] = finds + 1, true
  end
  case = case + 1
until os.clock() >= seconds

local summary = "%s: cases %d to %d in %.0f s; %d calls accepted, %d refused; %d finds"
print(summary:format(name, first, case - 1, os.clock(), judge.accepted, judge.refused, finds))
os.exit(finds == 0 and 0 or 1)
