-- Compensation, which keeps many considerations from dragging a score down (csrc/core/score/threshold.h).
local compensation = {}

--- How much of each factor's loss a decision makes up for: 1 - 1/n for n factors, or 0 without compensation.
---@param decision { compensate: boolean, considerations: { add?: number, rank?: number }[] }
---@return number
function compensation.makeup(decision)
  local count = 0
  for _, each in ipairs(decision.considerations) do
    count = count + ((each.add or each.rank) and 0 or 1)
  end
  return decision.compensate and count > 0 and 1 - 1 / count or 0
end

--- What a consideration's y multiplies the score by.
---@param y number
---@param makeup number
---@return number
function compensation.factor(y, makeup)
  return y + (1.0 - y) * makeup * y
end

return compensation
