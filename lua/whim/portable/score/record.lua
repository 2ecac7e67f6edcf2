-- The records of a think (csrc/core/score/record.h), and the record of a fault.
local host = require "whim.portable.score.host"

local record = { FAULT = 0, RESPONSE = 1, RULE = 2, OPTION = 3 }

---@param machine whim.portable.Machine
---@param fields any[]
function record.add(machine, fields)
  local think = machine.think
  think.records = think.records or {}
  table.insert(think.records, fields)
end

--- The number in the loadout of the i-th term of a section.
---@param machine whim.portable.Machine
---@param section table
---@param i integer
---@return integer
function record.number(machine, section, i)
  return machine.think.loadout.terms_before[machine.part] + section.before + i
end

local function operand_with_nan(machine, node, target)
  for i = 1, node.arithmetic and 4 or 0 do
    local value = machine.value[node[i]](target)
    if type(value) == "number" and value ~= value then return machine.nodes[node[i]] end
  end
end

---@param machine whim.portable.Machine
---@param term integer
---@param target integer
---@param fault table
function record.fault(machine, term, target, fault)
  local culprit, found, owner = machine.nodes[fault.culprit], fault.raised, nil
  if fault.problem < host.RAISED then
    repeat
      local source = operand_with_nan(machine, culprit, target)
      culprit = source or culprit
    until not source
    found = machine.value[culprit.id](target)
    if culprit.op == "FIELD" then owner = machine.value[culprit[1]](target) end
  end
  record.add(
    machine,
    { record.FAULT, term, culprit.list and target or 0, fault.problem, culprit.id, found, owner }
  )
end

--- Records a fault if there is one, and unless its term was also the last to have one.
---@param machine whim.portable.Machine
---@param section table
---@param i integer the term's place in the section
---@param target integer
---@param fault? table|false
function record.report(machine, section, i, target, fault)
  if not fault then return end
  local term, think = record.number(machine, section, i), machine.think
  if term ~= think.last_faulty_term or think.thorough then record.fault(machine, term, target, fault) end
  think.last_faulty_term = term
end

return record
