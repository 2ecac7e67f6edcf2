-- Explains one row's think, from the columns as they are.
local core = require "whim.backend"
local explain = require "whim.explain"
local faults = require "whim.crowd.faults"
local sources = require "whim.crowd.sources"

local function trace(crowd, row, copy)
  sources.read(crowd, false)
  local group = crowd._groups:build(copy._loadout)
  local traced =
    core.crowd_explain(crowd._core, row, group, copy._row, copy._rng._core, copy._key or nil, copy._now)
  for _, record in ipairs(traced.faults or {}) do
    faults.reword(crowd, record)
  end
  return traced
end

-- In a crowd that is filled by hand, a target is its row.
local function number_targets(crowd, explanation)
  local count, _, _, _, gathered = core.crowd_state(crowd._core)
  local rows = {}
  for _, option in ipairs(gathered and {} or explanation.options) do
    local serial = type(option.target) == "string"
      and tonumber(option.target:match "^<whim unit (%d+)>$" or "")
    if serial then rows[serial] = option.target end
  end
  for row = 1, next(rows) and count or 0 do
    local unit = rows[core.crowd_unit(crowd._core, row)]
    if unit then rows[unit] = row end
  end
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
return function(crowd, row, member, now)
  local explanation = explain.agent(member, now, function(copy)
    local held = crowd._groups:hold(copy._loadout)
    local ok, outcome = pcall(trace, crowd, row, copy)
    crowd._groups:let_go(held)
    if not ok then error(outcome, 0) end
    return outcome
  end)
  number_targets(crowd, explanation)
  return explanation
end
