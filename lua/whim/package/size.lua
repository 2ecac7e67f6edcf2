-- Refuses packages that are too large for one agent.
local limits = require "whim.support.limits"
local priority = require "whim.package.priority"
local validate = require "whim.support.validate"

local function count_reached(rule, held)
  local count = 0
  for _, contents in ipairs(held) do
    for _, decision in ipairs(contents.decisions) do
      if priority.reaches(rule, decision) then count = count + 1 end
    end
  end
  return count
end

-- A priority with a condition is asked again for each decision that it reaches.
local function check_conditions(place, held)
  local count = 0
  for _, contents in ipairs(held) do
    for _, rule in ipairs(contents.rules) do
      if priority.is_conditional(rule) then count = count + count_reached(rule, held) end
      if count > limits.priority_matches then
        local message =
          "priorities with a when match decisions more often than the limit of %d (narrow them with tags)"
        validate.fail(place, message, limits.priority_matches)
      end
    end
  end
end

---@param place string
---@param held whim.Contents[] what one brain would hold, the newcomer last
return function(place, held)
  local decisions, rules = 0, 0
  for i = 1, #held do
    decisions, rules = decisions + #held[i].decisions, rules + #held[i].rules
  end
  if decisions > limits.decisions then
    local message = "%s would give the brain %d decisions, past the limit of %d (remove a package)"
    validate.fail(place, message, tostring(held[#held].place), decisions, limits.decisions)
  end
  if decisions * rules > limits.priority_matches then check_conditions(place, held) end
end
