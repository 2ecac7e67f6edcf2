-- All that a think does with the game's own values (csrc/bind/host.c). Whatever can run the game's
-- code is protected, and a failure comes back as nil and a fault.
local host = {
  RAISED = 0,
  NEEDS_NUMBER = 1,
  NEEDS_INPUT = 2,
  NEEDS_FIELDS = 3,
  NEEDS_LENGTH = 4,
  NEEDS_MAP = 5,
  NEEDS_LIST = 6,
  NEEDS_ID = 7,
  EMPTY_RANGE = 8,
  TOO_MANY_TARGETS = 9,
  GAP_IN_LIST = 10,
}

local getmetatable, pcall, rawequal, rawget, type = getmetatable, pcall, rawequal, rawget, type

local INDEX, LENGTH, EQUAL = 1, 2, 3
local LOAD_OF_A_THINK, MOST_LOAD = 100, 8192

--- The types that have no fields.
local PLAIN = { ["nil"] = true, boolean = true, number = true, string = true }
host.PLAIN = PLAIN

--- Returns nil and a fault: the one given, if there is one.
---@param fault? table|false
---@param problem integer
---@param culprit integer a node
function host.refuse(fault, problem, culprit)
  return nil, fault or { problem = problem, culprit = culprit }
end

local running = coroutine and coroutine.running
local can_yield = coroutine and rawget(coroutine, "isyieldable")
  or running and function()
    local thread, is_main = running()
    return thread and not is_main
  end

-- An input that yielded would leave its think half done. No yield gets out of a call from `gsub`.
local pending, first, second, third, fourth, outcome
local function run_pending()
  local callee, a, b, c, d = pending, first, second, third, fourth
  pending, first, second, third, fourth = nil, nil, nil, nil, nil
  outcome = callee(a, b, c, d)
end

local function pcall_without_yield(callee, a, b, c, d)
  pending, first, second, third, fourth = callee, a, b, c, d
  local ok, result = pcall(string.gsub, "", "", run_pending)
  if ok then
    result, outcome = outcome, nil
  end
  return ok, result
end

local stack_load = 0

---@param machine whim.portable.Machine
---@param culprit integer the node to blame
---@param callee function
local function call(machine, culprit, callee, a, b, c, d)
  local row, outer_load = machine.row, stack_load
  local was_busy, load, ok, result = row.busy, outer_load + LOAD_OF_A_THINK + row.plan.depth, false, nil
  if load > MOST_LOAD then
    result = "inputs that think other brains are nested too deeply"
  else
    row.busy, stack_load = true, load
    ok, result = (can_yield and can_yield() and pcall_without_yield or pcall)(callee, a, b, c, d)
    row.busy, stack_load = was_busy, outer_load
  end
  if ok then return result end
  return nil, { problem = host.RAISED, culprit = culprit, raised = result }
end
host.call = call

--- `owner` is of no plain type.
function host.field(machine, culprit, owner, key)
  if type(owner) == "table" then
    local value = rawget(owner, key)
    if value or value == false or getmetatable(owner) == nil then return value end
  end
  return call(machine, culprit, machine.constants[INDEX], owner, key)
end

function host.length(machine, culprit, of)
  local kind = type(of)
  if kind == "string" or kind == "table" and getmetatable(of) == nil then return #of end
  return call(machine, culprit, machine.constants[LENGTH], of)
end

function host.equal(machine, culprit, a, b)
  local kind = type(a)
  if kind == "number" and type(b) == kind then return a * 1.0 == b * 1.0 end
  if PLAIN[kind] or rawequal(a, b) or PLAIN[type(b)] or (kind == "table") ~= (type(b) == "table") then
    return rawequal(a, b)
  end
  if getmetatable(a) == nil and getmetatable(b) == nil then return false end
  return call(machine, culprit, machine.constants[EQUAL], a, b)
end

return host
