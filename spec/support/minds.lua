-- One agent, as a brain or as the one unit of a crowd, so that a spec can hold both to the same rule.
local saves = require "spec.support.saves"
local whim = require "whim"

local minds = {}

local function as_brain(options)
  local brain = whim.brain(options)
  local mind = { whole = brain }
  function mind.update(now)
    local name, target = brain:update(now)
    return name, target
  end
  function mind.brain()
    return brain
  end
  return mind
end

local function as_crowd(options)
  local agent, member = options.agent, nil
  local on = {
    reach = function(brain)
      member = brain
    end,
  }
  table.insert(options.packages, whim.package { name = "reach", on = on })
  options.agent, options.capacity = nil, 1
  local crowd = whim.crowd(options)
  crowd:gather { agent }
  local mind = { whole = crowd }
  function mind.update(now)
    crowd:gather { agent }
    crowd:think(now)
    local name, target = crowd:choice(1)
    crowd:dispatch(now)
    return name, target
  end
  function mind.brain()
    crowd:emit(1, "reach")
    return member
  end
  return mind
end

--- Describes `body(new)` twice. `new(decisions, options)` gives a mind with `update(now)`, `brain()`,
--- `save()` and `restore(data, packages, objects)`.
function minds.each(describe, subject, body)
  for _, kind in ipairs { "brain", "crowd" } do
    local function new(decisions, options)
      options = options or {}
      local agent = options.agent or { id = "self" }
      options.agent, options.seed = agent, 1
      options.packages = { whim.package { name = "test", decisions = decisions } }
      local mind = (kind == "brain" and as_brain or as_crowd)(options)
      function mind.save()
        return saves.through_json(mind.whole:save())
      end
      function mind.restore(data, packages, objects)
        local function find(id)
          return id == agent.id and agent or objects and objects[id]
        end
        return select(2, mind.whole:restore(data, { packages = packages, find = find }))
      end
      return mind
    end
    describe(("%s, in a %s,"):format(subject, kind), function()
      body(new, kind)
    end)
  end
end

return minds
