-- whim.lua, whole and with parts left out. `make test-dist` runs this.
local bundle = dofile "tools/bundle.lua"
local expect = require "spec.support.expect"
local hosts = require "spec.support.hosts"
local shell = require "spec.support.shell"
local single = dofile "tools/single.lua"

local function package_of(whim, decision)
  decision.name = "eat"
  return whim.package { name = "a", decisions = { decision } }
end

local function brain_of(whim, decision)
  local agent = { x = 0, y = 0, hunger = 0.5, food = { { id = 1, x = 3, y = 4, word = "pie" } } }
  return whim.brain { agent = agent, packages = { package_of(whim, decision or {}) } }
end

-- A use of each part, and what it gives.
-- stylua: ignore
local USES = {
  cases = { true, function(whim)
    local case = brain_of(whim):capture(0)
    case.should = "eat"
    return (whim.test(package_of(whim, {}), { case }))
  end },
  chance = { "gold", function(whim) return whim.loot({ { whim.weighted { { "gold", 1 } } } }):roll()[1].item end },
  check = { 1, function(whim) return #whim.check { name = "a", decisions = { { name = "b", wieght = 1 } } } end },
  crowds = { "eat", function(whim)
    local crowd = whim.crowd { capacity = 1, packages = { package_of(whim, { when = "agent.hungry" }) } }
    crowd:gather { { id = 1, hungry = true } }
    crowd:think(0)
    return (crowd:choice(1))
  end },
  explain = { "eat", function(whim) return brain_of(whim):why_not(0, "eat"):match "eat" end },
  load = { "b", function(whim) return whim.load_string('return whim.package { name = "b" }').name end },
  loops = { "eat", function(whim) return (brain_of(whim, { targets = "nearest(agent.food, agent, 1)" }):think(0)) end },
  maps = { 2, function(whim) return whim.map({ text = "12" }):at(1, 0) end },
  patch = { "a", function(whim) return whim.patch(package_of(whim, {}), { eat = { weight = 2 } }).name end },
  resources = { "table", function(whim) return type(whim.resources { root = "hut", nodes = { hut = { value = 1 } } }) end },
  saves = { "eat", function(whim)
    local brain = brain_of(whim)
    brain:think(0)
    return (brain_of(whim):restore(brain:save()):current())
  end },
  selfcheck = { true, function(whim) return (whim.selfcheck()) end },
  spatial = { 1, function(whim)
    local index = whim.index {}
    index:add { x = 1, y = 1 }
    return #index:nearest({ x = 0, y = 0 }, 1)
  end },
  trees = { "running", function(whim) return select(3, brain_of(whim, { action = whim.tree.wait(5) }):update(0)) end },
  tripwires = { true, function(whim)
    return whim.tripwire({ name = "w", x = 0, y = 0, radius = 1, package = whim.package { name = "b" } })
      :check(brain_of(whim), 0, 0)
  end },
}

local function whim_with(parts)
  return hosts.whim(hosts.stripped { load = load, _G = _G }, nil, single(parts))
end

describe("whim.lua", function()
  local alone = whim_with "brains"

  it("stays within the sizes that the manual gives", function()
    local whole, brains = shell.read("docs/hosts.md"):match "under (%d+) KB whole, and under (%d+) KB"
    assert.is_true(#single "" < whole * 1024, #single "" .. " bytes whole")
    assert.is_true(#single "brains" < brains * 1024, #single "brains" .. " bytes with brains alone")
  end)

  it("has brains that score, act, and take grants, claims and events, with no other part", function()
    local eaten, berry = 0, { x = 3, y = 4 }
    local package = package_of(alone, {
      targets = "world.food",
      claim = true,
      considerations = { { input = "distance(agent, target)", range = { 0, 20 } } },
      action = function()
        eaten = eaten + 1
        return "running"
      end,
    })
    local brain =
      alone.brain { agent = { x = 0, y = 0 }, world = { food = { berry } }, claims = alone.claims() }
    brain:add_package(package, { duration = 5 })
    brain:add_priority { decision = "eat", boost = 2 }
    brain:emit "noise"
    assert.same({ "eat", berry, 0.5 }, { brain:think(0) })
    brain:update(1)
    assert.is_nil((brain:update(6)))
    assert.equal(1, eaten)
  end)

  for part, use in pairs(USES) do
    it(("has the part %s when asked, and otherwise names it at the user's line"):format(part), function()
      assert.equal(use[1], use[2](whim_with(part)))
      local message = expect.error(function()
        use[2](alone)
      end, ('made without the part "%s"'):format(part))
      assert.matches("^spec/hosts/parts.lua:%d+: ", message)
    end)
  end

  it("draws from a list, and takes a random branch, without the part for chance", function()
    assert.equal(2, (whim_with("brains").rng(1):pick { 0, 1 }))
    local T = whim_with("trees").tree
    assert.equal("running", T.random({ { weight = 1, T.wait(1) } }):start({ seed = 1 }):tick(0))
  end)

  it("measures lists and strings with brains alone", function()
    assert.equal(
      "eat",
      (brain_of(whim_with "brains", { when = "#agent.food == 1 and #agent.food[1].word == 3" }):think(0))
    )
  end)

  it("tells a loaded file of a part that it lacks", function()
    expect.error(function()
      whim_with("load").load_string "return whim.tree.wait(1)"
    end, 'without the part "trees"')
  end)

  it("has a use here, and a row in the manual, for each part", function()
    local manual = shell.read "docs/hosts.md"
    for part in shell.read("tools/single.lua"):match("PARTS = (%b{})"):gmatch "(%w+) =" do
      assert.is_truthy(part == "brains" or USES[part], part)
      expect.mentions(manual, ("\n| `%s` |"):format(part))
    end
  end)

  it("shortens no key that the manual or an old save has", function()
    local public = shell.read "docs/whim.schema.json"
    for _, path in ipairs(bundle.files("spec/fixtures/saves", "json")) do
      public = public .. shell.read(path)
    end
    for _, path in ipairs(bundle.files("docs", "md")) do
      public = public .. (path:find "architecture" and "" or shell.read(path))
    end
    local keys = {}
    for _, pattern in ipairs { "[.:]([%w_]+)", "%f[%w_]([%w_]+) =", "`([%w_]+)`", '"([%w_]+)":' } do
      for key in public:gmatch(pattern) do
        keys[key] = true
      end
    end
    for key in shell.read("tools/private_keys.txt"):gsub("#[^\n]*", ""):gmatch "%S+" do
      assert.is_falsy(keys[key], key)
    end
  end)

  it("refuses a part that there is not", function()
    expect.error(function()
      single "brains tres"
    end, 'no part "tres"')
  end)
end)
