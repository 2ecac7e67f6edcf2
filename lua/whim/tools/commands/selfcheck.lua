local arguments = require "whim.tools.arguments"
local json = require "whim.tools.json"
local whim = require "whim"

---@type whim.Command
return {
  summary = "test that this build plays the same game as every other",
  operands = "",
  least = 0,
  most = 0,
  description = [[
Plays a fixed scene at each vector width that this processor has, and compares a hash of each part
with the recorded one. The exit status is 1 if any differs.]],
  options = { arguments.JSON },
  run = function(_, options)
    local ok, report = whim.selfcheck()
    print(options.json and json.encode(report) or tostring(report))
    return ok and 0 or 1
  end,
}
