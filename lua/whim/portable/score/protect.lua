-- Runs a think so that nothing that its inputs do leaves the row busy, or the C stack too deep.

local LOAD_OF_A_THINK, MOST_LOAD = 100, 8192

local gsub, pcall = string.gsub, pcall

local running = coroutine and coroutine.running
local can_yield = coroutine and coroutine.isyieldable -- luacheck: ignore 143
  or running
    and function()
      local thread, is_main = running()
      return thread and not is_main
    end

-- An input that yielded would leave its think half done. No yield gets out of a call from `gsub`.
local pending_work, pending_think
local function run_pending()
  local work, think = pending_work, pending_think
  pending_work, pending_think = nil, nil
  work(think)
end

local function refuse_to_call()
  return false, "inputs that think other brains are nested too deeply"
end

local stack_load = 0

--- Calls `work(think)`. An error that gets out, such as a lack of memory, costs only its evaluators.
---@param work fun(think: whim.portable.Think)
---@param think whim.portable.Think
return function(work, think)
  local row, outer_load = think.row, stack_load
  local was_busy, load = row.busy, outer_load + LOAD_OF_A_THINK + think.loadout.depth
  local ok, problem
  think.pcall = load > MOST_LOAD and refuse_to_call or pcall
  if can_yield and can_yield() then
    row.busy, stack_load, pending_work, pending_think = true, load, work, think
    ok, problem = pcall(gsub, "", "", run_pending)
  else
    row.busy, stack_load = true, load
    ok, problem = pcall(work, think)
  end
  row.busy, stack_load = was_busy, outer_load
  if not ok then error(problem, 0) end
end
