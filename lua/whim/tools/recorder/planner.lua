-- Records a resource tree's planner, by giving it an `act` and a `choose` of its own. An entry is:
--
--   leaf, outcome
--   then a group for each step: name, value, and name, state, goal, share, value for each child
local Planner = require "whim.resources.planner"
local Subject = require "whim.tools.recorder.subject"
local Track = require "whim.tools.recorder.track"

---@class whim.PlannerSubject: whim.Subject
---@field plan? { leaf?: string, outcome?: string, steps: table[] } of this tick's last call
---@field doing? string
local PlannerSubject = Subject.class "planner"

local number, optional = Track.number, Track.optional

function PlannerSubject.is_watched(planner)
  return rawget(planner, "act") ~= nil
end

function PlannerSubject:attach(planner)
  self.agent = planner._context.agent
  for _, method in ipairs { "act", "choose" } do
    planner[method] = function(receiver)
      if receiver ~= planner then return Planner[method](receiver) end
      local ok, explanation = pcall(Planner.explain, planner)
      if not ok then self:note_fault(explanation) end
      local leaf, outcome = Planner[method](planner)
      -- What it did matters more than what it would do next.
      if ok and (method == "act" or not (self.plan and self.plan.outcome)) then
        self.plan = { leaf = leaf, outcome = method == "act" and outcome or nil, steps = explanation.steps }
      end
      return leaf, outcome
    end
  end
end

function PlannerSubject.detach(_, planner)
  planner.act, planner.choose = nil, nil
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
  if not plan then return self.object or self:begin_span(tick, nil) end
  local track = self:track_for(plan.leaf ~= self.doing or plan.outcome == "done")
  if track then track:add(tick, encode(plan)) end
  self:begin_span(tick, plan.leaf)
  self.plan, self.doing = nil, plan.leaf
end

return PlannerSubject
