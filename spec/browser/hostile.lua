-- Every name that the inspector shows holds markup, quotes and a terminal escape.
local whim = require "whim"

local T = whim.tree

local function evil(word)
  return word .. [[</script><img src=x onerror="window.broken=1">'"\]] .. "\27[2J,;|:%41"
end

local function succeed()
  return true
end

local tree = T.random { name = evil "selector", { name = evil "branch", weight = 1, T.wait(9) } }
local package = whim.package {
  name = evil "package",
  decisions = {
    { name = evil "unused", weight = 0.1 },
    {
      name = evil "decision",
      description = evil "description",
      targets = "agent.foes",
      considerations = { { name = evil "consideration", input = "agent.x" } },
      action = tree,
    },
  },
  priorities = { { name = evil "rule", boost = 2 } },
}
local resources = whim.resources {
  root = evil "root",
  nodes = { [evil "root"] = { evil "leaf" }, [evil "leaf"] = { value = 1, action = succeed } },
}

return {
  ticks = 3,
  setup = function()
    local agent = { name = evil "agent", x = 1, y = 1, foes = { { name = evil "target", x = 2, y = 2 } } }
    return {
      brain = whim.brain { agent = agent, packages = { package } },
      planner = resources:start { agent = { name = evil "planner" } },
      [evil "map"] = whim.map { width = 4, height = 4 },
    }
  end,
  step = function(state, tick)
    state.brain:update(tick)
    state.planner:act()
  end,
}
