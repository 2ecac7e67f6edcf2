-- Tree actions that follow a script and write down what happens to them.
local T = require("whim").tree

--- Returns a log, and a function that makes a logged action. The action returns the given results in
--- turn, and then the last for ever.
return function()
  local log = {}
  local function action(name, ...)
    local results, calls = { ... }, 0
    return T.action {
      name = name,
      action = function()
        calls, log[#log + 1] = calls + 1, name
        return results[math.min(calls, #results)]
      end,
      on_stop = function(_, _, run)
        if run.status == "interrupted" then log[#log + 1] = name .. " interrupted" end
      end,
    }
  end
  return log, action
end
