-- `rng:pick`: one draw from weights that are not kept.
local core = require "whim.backend"
local limits = require "whim.support.limits"
local methods = require "whim.chance.method"
local order = require "whim.support.order"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local PLACE = "rng:pick"
local WEIGHT = { min = 0 }

local huge, next, rawget, type = math.huge, next, rawget, type

local function is_weight(value)
  return type(value) == "number" and value >= 0 and value < huge
end

local function is_array_of_weights(weights)
  local count = 0
  for _ in next, weights do
    count = count + 1
    if not is_weight(rawget(weights, count)) then return false end
  end
  return count <= limits.weighted_items
end

local function keys_and_weights(map)
  local keys, stray = order.keys(map)
  if stray ~= nil then
    validate.fail(PLACE, "a key must be a string or a number, not %s (use whim.weighted)", text.show(stray))
  end
  if #keys > limits.weighted_items then
    validate.fail(PLACE, "there are more weights than the limit of %d", limits.weighted_items)
  end
  local weights = {}
  for i, key in ipairs(keys) do
    weights[i] = map[key]
    if not is_weight(weights[i]) then
      validate.number(PLACE, "the weight of entry " .. text.show(key), weights[i], WEIGHT)
    end
  end
  return keys, weights
end

--- The index or key of one weight; nil if none is above 0.
---@param rng whim.Rng
---@param weights table<integer|string, number>
---@param spec? whim.MethodSpec
---@return any
return function(rng, weights, spec, extra)
  if text.kind(rng) ~= "rng" then validate.fail(PLACE, "call it with a colon, as %s(...)", PLACE) end
  if extra ~= nil then validate.no_more(PLACE, extra) end
  if type(weights) ~= "table" or text.kind(weights) then
    validate.refuse(PLACE, "the weights", "a table such as { 3, 1 } or { sword = 3, bow = 1 }", weights)
  end
  local method, keys = methods.parse(PLACE, spec, "weighted"), nil
  if not is_array_of_weights(weights) then
    keys, weights = keys_and_weights(weights)
  end
  local index = core.pick(rng._core, weights, method.kind, method.ties_first, method.cutoff, method.top)
  return keys and keys[index] or index
end
