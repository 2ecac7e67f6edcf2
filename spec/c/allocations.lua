-- Makes each public call again and again, with each of its allocations failing in turn.
--
-- Only a memory error may come out, perhaps after the place that whim puts before a callback's error. Then
-- the scene must go on as it would have without the call, or as it would have after it. A call that plays
-- may stop between two callbacks, and a crowd's between two units. There it is enough that making the call
-- again leads to where it should have.
local wanted = ...

local calls = require "spec.support.calls"
local probe = require "spec.support.probe"
local scene = require "spec.support.scene"
local values = require "spec.support.values"
local whim = require "whim"

local starve, unpack = rawget(_G, "starve"), table.unpack or unpack

local MEMORY = "not enough memory"
-- After one failure Lua collects and asks again, except in 5.1. So there are two ways to fail once.
local FAILURES = _VERSION == "Lua 5.1" and { 1, math.huge } or { 1, 2, math.huge }

local made = setmetatable({}, { __mode = "k" })

local CROWDS = { crowd = true, herd = true, column = true, member = true }

local function is_in_steps(call)
  return call.plays or CROWDS[call.receiver]
end

local function set_up(call)
  local s = scene.new()
  local callee, arguments = calls.prepare(call, s)
  return { scene = s, callee = callee, arguments = arguments }
end

local function make_call(trial)
  return trial.callee(unpack(trial.arguments, 1, trial.arguments.n))
end

local function check_stops(object)
  local agent = values.kind(object) == "brain" and object.agent
  if not agent then return end
  object:finish(99)
  assert(agent.starts == agent.stops, "a start and a stop do not pair")
end

-- All that the scene's objects hold, and do next.
local function future(call, trial, is_done)
  local s, seen = trial.scene, { call.draws and "" or probe.state(whim.random) }
  for _, name in ipairs(values.keys(s)) do
    local object = s[name]
    if values.kind(object) then made[object] = true end
    local may_change = name == call.receiver or scene.CHANGING[name]
    if call.draws and (name == "rng" or values.kind(object) == "filter") then
      local twin = scene.new()[name]:restore(object:save())
      assert(probe.use(twin, s) == probe.use(object, s), "goes on differently from its own save")
    elseif may_change then
      seen[#seen + 1] = (is_in_steps(call) and "" or probe.state(object, s)) .. probe.use(object, s)
      if call.plays and is_done then check_stops(object) end
    end
  end
  return table.concat(seen, "\n")
end

local function futures(call)
  local allowed = {}
  for times = is_in_steps(call) and 1 or 0, is_in_steps(call) and 2 or 1 do
    local trial = set_up(call)
    for _ = 1, times do
      make_call(trial)
    end
    allowed[#allowed + 1] = future(call, trial)
  end
  return allowed[1], allowed[2]
end

local function outcome(result)
  return values.kind(result) == "explanation" and tostring(result) or probe.write(result)
end

-- Returns whether the call got as far as that allocation.
local function try(call, expected, first, count)
  local trial = set_up(call)
  local starved, ok, result =
    starve(first, count, trial.callee, unpack(trial.arguments, 1, trial.arguments.n))
  local reported = rawget(trial.scene, "messages") and trial.scene.messages[1]
  local said = ok and outcome(result) or result
  assert(ok or said:sub(-#MEMORY) == MEMORY, "raised " .. said)
  assert(not reported or reported:sub(-#MEMORY) == MEMORY, "reported " .. tostring(reported))
  local is_done = ok and not reported and not said:find(MEMORY, 1, true)
  assert(not is_done or said == expected.result, "returned " .. said)
  if is_in_steps(call) and not is_done then make_call(trial) end
  local next = future(call, trial, is_done)
  if is_in_steps(call) then
    -- An action that raises has failed, and sits out for a while.
    local in_callback = reported or not ok and said ~= MEMORY
    assert(next == expected[1] or not is_done and (next == expected[2] or in_callback), "went astray")
  else
    assert(next == expected[2] or not is_done and next == expected[1], "was left half done")
  end
  return starved
end

local function check(call)
  local expected, most = { futures(call) }, 0
  expected.result = outcome((make_call(set_up(call))))
  for _, count in ipairs(FAILURES) do
    local first = 0
    repeat
      first = first + 1
      local ok, starved = pcall(try, call, expected, first, count)
      if not ok then
        return first, ("%s, when %s fail from number %d: %s"):format(call.name, count, first, starved)
      end
    until not starved
    most = math.max(most, first - 1)
  end
  return most
end

local function check_opening()
  local open, first =
    package.loadlib(package.cpath:match("^[^;]*"):gsub("%?", "whim/core"), "luaopen_whim_core"), 0
  repeat
    first = first + 1
    local starved, ok, result = starve(first, math.huge, open)
    assert(ok and result.interface_version or result == MEMORY, result)
  until not starved
  return first - 1
end

local tried, allocations, failed = 0, check_opening(), 0
for _, call in ipairs(calls) do
  if call.name:find(wanted) and (whim.backend == "c" or not call.c_only) then
    local count, problem = check(call)
    for _ = 1, 4 do
      collectgarbage()
    end
    if next(made) then
      problem = problem or ("%s: %s is never collected"):format(call.name, values.show((next(made))))
      made = setmetatable({}, getmetatable(made))
    end
    if problem then print(problem:sub(1, 400)) end
    io.stdout:flush()
    tried, allocations, failed = tried + 1, allocations + count, failed + (problem and 1 or 0)
  end
end

print(("%d calls, %d allocations, %.0f s; %d calls failed"):format(tried, allocations, os.clock(), failed))
assert(tried > 0 and failed == 0, "FAILED")
