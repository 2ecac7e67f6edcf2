-- The records of a think (csrc/core/score/record.h), and the record of a fault.
local host = require "whim.portable.score.host"

local record = { FAULT = 0, RESPONSE = 1, RULE = 2, OPTION = 3 }

---@param evaluator whim.portable.Evaluator
---@param fields any[]
function record.add(evaluator, fields)
  local think = evaluator.think
  think.records = think.records or {}
  table.insert(think.records, fields)
end

--- The number in the loadout of the i-th term of a section.
---@param evaluator whim.portable.Evaluator
---@param section table
---@param i integer
---@return integer
function record.number(evaluator, section, i)
  return evaluator.think.loadout.terms_before[evaluator.part] + section.before + i
end

local function operand_with_nan(evaluator, node, target)
  for i = 1, node.arithmetic and 4 or 0 do
    local value = evaluator.value[node[i]](target)
    if type(value) == "number" and value ~= value then return evaluator.nodes[node[i]] end
  end
end

---@param evaluator whim.portable.Evaluator
---@param term integer
---@param target integer
---@param fault table
function record.fault(evaluator, term, target, fault)
  local culprit, found, owner = evaluator.nodes[fault.culprit], fault.raised, nil
  if fault.problem < host.RAISED then
    repeat
      local source = operand_with_nan(evaluator, culprit, target)
      culprit = source or culprit
    until not source
    found = evaluator.value[culprit.id](target)
    if culprit.op == "FIELD" then owner = evaluator.value[culprit[1]](target) end
  end
  record.add(
    evaluator,
    { record.FAULT, term, culprit.list and target or 0, fault.problem, culprit.id, found, owner }
  )
end

--- Records a fault if there is one, and unless its term was also the last to have one.
---@param evaluator whim.portable.Evaluator
---@param section table
---@param i integer the term's place in the section
---@param target integer
---@param fault? table|false
function record.report(evaluator, section, i, target, fault)
  if not fault then return end
  local term, think = record.number(evaluator, section, i), evaluator.think
  if term ~= think.last_faulty_term or think.thorough then record.fault(evaluator, term, target, fault) end
  think.last_faulty_term = term
end

return record
