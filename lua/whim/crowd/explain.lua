-- Explains one row's think, or reads its `retry`, from the columns as they are.
local Row = require "whim.agent.row"
local core = require "whim.backend"
local explain = require "whim.explain"
local faults = require "whim.crowd.faults"
local guard = require "whim.agent.guard"
local loadouts = require "whim.plan.loadout"
local merge = require "whim.support.merge"
local sources = require "whim.crowd.sources"

local columns = {}

local function rehearse(crowd, row, copy, only_retry, has_begun)
  if not has_begun then sources.read(crowd, false, row, row) end
  local group = crowd._groups:build(copy._loadout)
  local traced = core.crowd_explain(
    crowd._core,
    row,
    group,
    copy._row,
    copy._rng._core,
    copy._key or nil,
    copy._now,
    only_retry,
    copy
  )
  for _, record in ipairs(traced.faults or {}) do
    faults.reword(crowd, record)
  end
  return traced
end

local function trace(crowd, row, copy, only_retry, has_begun)
  local held = crowd._groups:hold(copy._loadout)
  local ok, outcome = pcall(rehearse, crowd, row, copy, only_retry, has_begun)
  crowd._groups:let_go(held)
  if not ok then error(outcome, 0) end
  return outcome
end

-- In a crowd that is filled by hand, a target is its row.
local function number_targets(explanation, rows)
  for _, option in ipairs(explanation.options) do
    if type(option.target) == "string" then option.target = rows[option.target] or option.target end
  end
  if type(explanation.target) == "string" then
    explanation.target = rows[explanation.target] or explanation.target
  end
end

---@param crowd whim.Crowd
---@param row integer
---@param member whim.Member
---@param now number
---@return whim.Explanation
function columns.row(crowd, row, member, now)
  local rows
  local explanation = explain.agent(member, now, function(copy)
    local traced = trace(crowd, row, copy)
    local _, target = core.crowd_choice(crowd._core, row)
    rows = traced.rows
    -- That of an order may be in no list.
    if type(copy._target) == "string" then rows[copy._target] = rows[copy._target] or target end
    return traced
  end)
  number_targets(explanation, rows)
  return explanation
end

--- The trace of a row's think, once the crowd's has begun; and the copy of its agent that had it.
---@param crowd whim.Crowd
---@param row integer
---@param member whim.Member
---@return whim.Trace
---@return whim.Agent
function columns.rehearse(crowd, row, member)
  local copy = explain.copy(member, crowd._now)
  return trace(crowd, row, copy, false, true), copy
end

--- The `retry` of a row's current option, where that is an input.
---@param crowd whim.Crowd
---@param row integer
---@param member whim.Member
---@return number
function columns.retry(crowd, row, member)
  local copy = setmetatable(merge(member), Row)
  copy:_write(member._loadout, member:_read())
  local traced = trace(crowd, row, copy, true)
  if traced.faults then
    guard.report_later(member, (loadouts.word_fault(member._loadout, traced.faults[1])))
  end
  return core.trace_numbers(traced.numbers)[1]
end

return columns
