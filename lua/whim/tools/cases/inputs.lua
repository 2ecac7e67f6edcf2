-- What a captured case calls a decision's inputs. It goes by what was written, so that a value is never taken
-- for that of an input which has been edited since.
local plans = require "whim.plan"
local source = require "whim.expression.source"
local text = require "whim.support.text"

local inputs = {}

local FUNCTION = "a Lua function"

local function constant(input)
  local tree = input and input.tree
  return tree and tree.kind == "constant" and type(tree.value) == "number" and tree.value or nil
end

--- The ends of a consideration's range, if both are plain numbers.
---@param consideration whim.Consideration
---@return number?
---@return number?
function inputs.range(consideration)
  local from, to = constant(consideration.from), constant(consideration.to)
  if from and to then return from + 0.0, to + 0.0 end
end

local function end_of(input)
  local number = constant(input)
  return number and text.number(number) or source.written(input) or FUNCTION
end

--- For each consideration, its key. Where an end of the range is an input, what is kept is x.
---@param decision whim.Decision
---@return { key: string, is_x: boolean }[]
function inputs.keys(decision)
  local keys, taken = {}, {}
  for i, each in ipairs(decision.considerations) do
    local key = source.written(each.input) or each.name or "consideration " .. i
    local is_x = each.from ~= nil and not inputs.range(each)
    if is_x then key = ("%s from %s to %s"):format(key, end_of(each.from), end_of(each.to)) end
    if taken[key] and (is_x or each.input.fn or each.input.uses.random) then key = key .. " #" .. i end
    keys[i], taken[key] = { key = key, is_x = is_x }, true
  end
  return keys
end

--- How a patch names a consideration: by its name, if no other has that, or else by its position.
---@param decision whim.Decision
---@param index integer
---@return string|integer
function inputs.patch_key(decision, index)
  local name = decision.considerations[index].name
  for i, each in ipairs(decision.considerations) do
    if each.name == name and i ~= index then return index end
  end
  return name or index
end

--- A decision's `when` or `start_when` as one text, or nil if it has none.
---@param conditions whim.Source[]
---@return string?
function inputs.conditions(conditions)
  local all = {}
  for i, condition in ipairs(conditions) do
    all[i] = source.written(condition) or FUNCTION
  end
  return #all > 1 and "(" .. table.concat(all, ") and (") .. ")" or all[1]
end

--- The positions of a decision's considerations, in the order in which they count. It fixes a score's last bits.
---@param decision whim.Decision
---@return integer[]
function inputs.order(decision)
  local indexes = {}
  for _, term in ipairs(plans.of(decision.owner).terms) do
    local each = term.index and decision.considerations[term.index]
    if each and each.place == term.place then indexes[#indexes + 1] = term.index end
  end
  return indexes
end

return inputs
