-- Copies a definition that has been checked, so that later edits to the original reach nothing.
-- Functions, whim's own objects, and the game's objects in params and rules are shared.
local consideration = require "whim.package.consideration"
local decision = require "whim.package.decision"
local merge = require "whim.support.merge"
local priority = require "whim.package.priority"
local text = require "whim.support.text"

local function pick(original, keys)
  local copy = {}
  for _, key in ipairs(keys) do
    copy[key] = original[key]
  end
  return copy
end

local function copy_data(value, copies)
  if type(value) ~= "table" or text.kind(value) then return value end
  if not copies[value] then
    copies[value] = {}
    for key, each in pairs(value) do
      copies[value][key] = copy_data(each, copies)
    end
  end
  return copies[value]
end

local function copy_each(list, copy, copies)
  if not list then return nil end
  local result = {}
  for i, each in ipairs(list) do
    result[i] = copy(each, copies)
  end
  return result
end

local function copy_consideration(original, copies)
  return copy_data(pick(original, consideration.KEYS), copies)
end

local function copy_decision(original, copies)
  if type(original) ~= "table" or copies[original] then return copies[original] or original end
  local copy = pick(original, decision.KEYS)
  copies[original] = copy
  copy.from = copy_decision(copy.from, copies)
  copy.considerations = copy_each(copy.considerations, copy_consideration, copies)
  copy.tags, copy.params = copy_data(copy.tags, copies), copy.params and merge(copy.params)
  return copy
end

local function copy_rule(original)
  return pick(original, priority.KEYS)
end

---@param definition whim.PackageDefinition
---@param keys string[]
---@return whim.PackageDefinition
return function(definition, keys)
  local copy, copies = pick(definition, keys), {}
  copy.decisions = copy_each(copy.decisions, copy_decision, copies)
  copy.priorities = copy_each(copy.priorities, copy_rule, copies)
  for _, key in ipairs { "inputs", "params", "on" } do
    copy[key] = copy[key] and merge(copy[key])
  end
  return copy
end
