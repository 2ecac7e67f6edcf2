local arguments = require "whim.tools.arguments"
local json = require "whim.tools.json"
local loader = require "whim.tools.loader"
local terminal = require "whim.tools.terminal"
local whim = require "whim"

---@type whim.Command
return {
  summary = "check that packages choose as a file of cases says",
  operands = "PACKAGE... CASES",
  least = 2,
  description = [[
Has a brain that holds the packages think in each case, and says why wherever it chooses otherwise.
A patch comes after its package, and the cases come last.

  whim test guard.lua cases.json
  whim test guard.lua timid.json cases.json]],
  options = { arguments.TRUST, arguments.JSON },
  run = function(paths, options)
    local ok, report, results = whim.test(loader.with_cases(paths, options.trust))
    terminal.print(options.json and json.encode(results) or report)
    return ok and 0 or 1
  end,
}
