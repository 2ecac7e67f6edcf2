-- Finds the decisions that no agent ever chose, and the think in which each came closest.
local Subject = require "whim.tools.recorder.subject"
local reasons = require "whim.explain.reasons"

---@class whim.Unchosen
---@field _order string[] uids, as they were first seen
---@field _closest table<string, table> by uid
---@field _chosen table<string, boolean>
local Unchosen = {}
Unchosen.__index = Unchosen

---@return whim.Unchosen
function Unchosen.new()
  return setmetatable({ _order = {}, _closest = {}, _chosen = {} }, Unchosen)
end

---@param decision? whim.Decision
function Unchosen:choose(decision)
  if decision then self._chosen[decision.uid] = true end
end

-- Above 0 only where scores alone decided.
local function closeness(option, chosen)
  if option.status == "outscored" and chosen and chosen.score > 0 then return option.score / chosen.score end
  return reasons.COMPETING[option.status] and 0 or reasons.SCORED[option.status] and -1 or -2
end

---@param definition integer
---@param option whim.ExplainedOption the best of its decision
---@param think whim.TracedThink
---@param subject whim.Subject
---@param tick integer
function Unchosen:offer(definition, option, think, subject, tick)
  local uid, archive = option._decision.uid, subject.archive
  if self._chosen[uid] then return end
  local closest, share = self._closest[uid], closeness(option, think.chosen)
  if not closest then self._order[#self._order + 1] = uid end
  if closest and share <= closest.share and closest.tick >= archive.budget.first then return end
  self._closest[uid] = {
    definition = definition,
    subject = subject.id,
    tick = tick,
    share = share,
    reason = Subject.fact(reasons.reason(option, think)),
  }
end

---@param first integer the oldest tick that the page can show
---@return table[]
function Unchosen:export(first)
  local list = {}
  for _, uid in ipairs(self._order) do
    if not self._chosen[uid] and self._closest[uid].tick >= first then
      list[#list + 1] = self._closest[uid]
    end
  end
  return list
end

return Unchosen
