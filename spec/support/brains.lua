-- Small brains, for specs.
local whim = require "whim"

local brains = {}

--- A brain that holds one package, named "test". `definition` is a package's, or just its decisions.
function brains.new(definition, options)
  options = options or {}
  local package = definition[1] and { decisions = definition } or definition
  package.name = package.name or "test"
  options.packages = { whim.package(package) }
  options.agent = options.agent or {}
  options.seed = options.seed or not options.rng and 1 or nil
  return whim.brain(options)
end

--- A decision whose score is the agent's field of the same name.
function brains.by_field(name, keys)
  local decision = keys or {}
  decision.name, decision.considerations = name, { { input = "agent." .. name } }
  return decision
end

--- A decision whose score is the `worth` of each of the agent's `things`.
function brains.by_worth(name, keys)
  local decision = keys or {}
  decision.name, decision.targets, decision.considerations =
    name, "agent.things", { { input = "target.worth" } }
  return decision
end

--- Makes a decision add its starts and stops to `log`, as "start eat a" and "stop eat a interrupted".
function brains.logged(log, decision)
  local function label(target)
    return decision.name .. (target and " " .. target.name or "")
  end
  function decision.on_start(_, target)
    log[#log + 1] = "start " .. label(target)
  end
  function decision.on_stop(_, target, run)
    log[#log + 1] = "stop " .. label(target) .. " " .. run.status
  end
  return decision
end

--- What a brain chooses at each of these times, joined by spaces, with "-" for nothing.
function brains.choices(brain, ...)
  local names = {}
  for i, now in ipairs { ... } do
    names[i] = brain:think(now) or "-"
  end
  return table.concat(names, " ")
end

function brains.score(brain, now)
  return (select(3, brain:think(now or 0)))
end

return brains
