-- Records a resource tree's planner, which tells it of each search. An entry is:
--
--   leaf, outcome
--   then a group for each step: name, value, and name, state, goal, share, value for each child
--
-- An entry of `purchases` is the labels of the leaves that were bought in a tick.
local Subject = require "whim.tools.recorder.subject"
local Track = require "whim.tools.recorder.track"
local explain = require "whim.resources.explain"

---@class whim.PlannerSubject: whim.Subject
---@field plan? { leaf?: string, outcome?: string, steps: table[] } of the call that matters most in this tick
---@field bought? string[] labels
---@field doing? string
local PlannerSubject = Subject.class "planner"

local number, optional = Track.number, Track.optional

-- What it bought matters more than what it then saved for, and that more than what it would do next.
local WORTH = { done = 2, saving = 1, passed = 1 }

function PlannerSubject.is_watched(planner)
  return planner._watcher ~= nil
end

function PlannerSubject:attach(planner)
  planner._watcher, self.agent, self.tracks.purchases = self, planner._context.agent, Track.new()
  self:catch(planner, "act")
  self:catch(planner, "choose")
end

function PlannerSubject.detach(_, planner)
  planner._watcher, planner.act, planner.choose = nil, nil, nil
end

--- Called by the planner, while the search still has the values from before any action.
---@param scratch whim.ResourceSearch
---@param length? integer of its path
---@param outcome? "done"|"saving"|"passed" nil for `choose`
function PlannerSubject:searched(scratch, length, outcome)
  local leaf = length and scratch.path[length].name
  if outcome == "done" then
    self.bought = self.bought or {}
    table.insert(self.bought, self.archive:label(leaf))
  end
  if (WORTH[outcome] or 0) < (self.plan and WORTH[self.plan.outcome] or 0) then return end
  local ok, steps = pcall(explain.steps, scratch, length)
  self.plan = { leaf = leaf, outcome = outcome, steps = ok and steps or {} }
end

local function encode(plan)
  local entry = { { optional(plan.leaf), optional(plan.outcome) } }
  for i, step in ipairs(plan.steps) do
    local group = { optional(step.name), number(step.value) }
    for _, row in ipairs(step.children) do
      local size = #group
      group[size + 1], group[size + 2], group[size + 3] =
        optional(row.name), row.state, number(row.goal, "%.4g")
      group[size + 4], group[size + 5] = number(row.share, "%.4g"), number(row.value)
    end
    entry[i + 1] = group
  end
  return entry
end

function PlannerSubject:sample(tick)
  local plan = self.plan
  if plan or self.faults then self:note_activity(tick) end
  if self.object and not (plan or self.faults) then return end
  local leaf = plan and plan.leaf
  local track = plan and self:track_for(leaf ~= self.doing or self.bought ~= nil)
  if track then track:add(tick, encode(plan)) end
  if self.bought then self.tracks.purchases:add(tick, { self.bought }) end
  if leaf ~= self.doing then self:begin_span(tick, leaf) end
  self.plan, self.bought, self.doing = nil, nil, leaf
end

return PlannerSubject
