-- What an action can say of itself.
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@alias whim.Status "success"|"failure"|"running"|"blocked"|"interrupted"|"timeout"|"authority_mismatch"

local status = {}

status.NAMES = { "success", "failure", "running", "blocked", "interrupted", "timeout", "authority_mismatch" }

--- The status that each valid result of an action stands for.
---@type table<any, whim.Status>
status.OF = { [true] = "success", [false] = "failure" }
for _, name in ipairs(status.NAMES) do
  status.OF[name] = name
end

--- The status that a caller says a decision ended with: "success" unless given.
---@param place string
---@param given any
---@return whim.Status
function status.ending(place, given)
  local outcome = status.OF[given == nil or given] or validate.word(place, "status", given, status.NAMES)
  if outcome == "running" then
    validate.fail(place, '"running" is no ending (pass "success" or "failure")')
  end
  return outcome
end

--- Says what is wrong with a result that is no status.
---@param result any
---@return string
function status.complaint(result)
  return ('the action returned %s; return "running" to go on, true for success or false for failure%s'):format(
    result == nil and "nothing" or text.show(result),
    text.hint(result, status.NAMES, "")
  )
end

return status
