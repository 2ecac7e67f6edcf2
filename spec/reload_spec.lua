local expect = require "spec.support.expect"
local shell = require "spec.support.shell"
local whim = require "whim"

local FOES = { { id = 1 }, { id = 2 } }

local function guard(decisions, params)
  return whim.package { name = "guard", decisions = decisions, params = params }
end

local function only(name)
  return guard { { name = name } }
end

local function holding(package)
  return whim.brain { agent = { foes = FOES }, packages = { package } }
end

describe("whim.reload", function()
  it("moves every brain at its next think, however it got the package", function()
    local old = only "patrol"
    local wire = whim.tripwire { name = "gate", x = 0, y = 0, radius = 1, package = old }
    local born, granted, tripped = holding(old), whim.brain {}, whim.brain {}
    granted:add_package(old)
    born:think(0)
    granted:think(0)
    local new = only "sing"
    assert.equal(new, whim.reload(old, new))
    assert.equal("patrol", (born:current()))
    wire:check(tripped, 0, 0)
    for _, brain in ipairs { born, granted, tripped, holding(old) } do
      assert.equal("sing", (brain:think(1)))
    end
  end)

  it("starts the clock of a package's first timed priority, whatever else the brain has been told", function()
    local old = only "patrol"
    local plain, told, restored = holding(old), holding(old), holding(old)
    told:remove_package "none"
    plain:think(0)
    told:think(0)
    local priorities = { { boost = 2, duration = 5 } }
    whim.reload(
      old,
      whim.package { name = "guard", decisions = { { name = "patrol" } }, priorities = priorities }
    )
    restored:restore(told:save())
    for _, brain in ipairs { plain, told, restored } do
      assert.same({ "patrol", nil, 2 }, { brain:think(10) })
      assert.same({ "patrol", nil, 1 }, { brain:think(15) })
    end
  end)

  it("reaches a tree's utility node", function()
    local old = only "patrol"
    local run = whim.tree.utility(old):start {}
    assert.equal("running", run:tick(0))
    whim.reload(old, guard {})
    assert.equal("failure", run:tick(1))
  end)

  for name, targets in pairs { ["with targets"] = "agent.foes", ["without targets"] = false } do
    it("keeps and explains a current option whose cooldown it lengthens, " .. name, function()
      local function version(cooldown)
        return guard {
          { name = "idle", weight = 0.5 },
          { name = "hunt", targets = targets or nil, cooldown = cooldown },
        }
      end
      local old = version(1)
      local brain, crowd = holding(old), whim.crowd { capacity = 1, packages = { old } }
      crowd:gather { brain.agent }
      brain:think(0)
      crowd:think(0)
      brain:finish(0)
      crowd:finish(1, 0)
      brain:think(1)
      crowd:think(1)
      whim.reload(old, version(10))
      for _, explanation in ipairs { brain:explain(2), crowd:explain(1, 2) } do
        local statuses = {}
        for i, option in ipairs(explanation.options) do
          statuses[i] = option.decision .. " " .. option.status
        end
        assert.same({ "hunt chosen", "idle outscored", targets and "hunt cooldown" or nil }, statuses)
        assert.same({ "hunt", targets and FOES[1] or nil }, { explanation.choice, explanation.target })
      end
      crowd:think(2)
      assert.same({ "hunt", "hunt" }, { (brain:think(2)), (crowd:choice(1)) })
    end)
  end

  it("keeps cooldowns, the commitment, its target and priorities by name", function()
    local shout, hunt =
      { name = "shout", weight = 3, cooldown = 10 }, { name = "hunt", targets = "agent.foes", commit = 5 }
    local old = guard { shout, hunt }
    local brain = holding(old)
    brain:think(0)
    brain:finish(0)
    brain:add_priority { target = FOES[2], boost = 1.5 }
    brain:think(1)
    whim.reload(old, guard { { name = "dance", weight = 2 }, hunt, shout })
    assert.same({ "hunt", FOES[2], 1.5 }, { brain:think(5.9) })
    assert.same({ "dance", "dance", "shout" }, { brain:think(6), brain:think(9.9), (brain:think(10)) })
  end)

  it("keeps a grant's params and its clock", function()
    local decisions = { { name = "drink", considerations = { { input = "params.a * params.b" } } } }
    local old, brain = guard(decisions, { a = 1, b = 1 }), whim.brain {}
    brain:add_package(old, { duration = 5, params = { a = 0.5 } })
    brain:think(0)
    whim.reload(old, guard(decisions, { a = 1, b = 0.5 }))
    assert.equal(0.25, select(3, brain:think(4.9)))
    assert.is_nil((brain:think(5)))
  end)

  it("runs the new action with the same run, and the stop that goes with the start", function()
    local log = {}
    local function version(number)
      local function note(what)
        return function(_, _, run)
          run.calls = (run.calls or 0) + 1
          log[#log + 1] = ("%s %d, call %d"):format(what, number, run.calls)
          return "running"
        end
      end
      return guard { { name = "dig", on_start = note "start", action = note "act", on_stop = note "stop" } }
    end
    local old = version(1)
    local brain = holding(old)
    brain:update(0)
    whim.reload(old, version(2))
    brain:update(1)
    whim.reload(old, only "rest")
    assert.equal("rest", (brain:update(2)))
    assert.same({ "start 1, call 1", "act 1, call 2", "act 2, call 3", "stop 1, call 4" }, log)
  end)

  it("copes with a current decision that gains or loses its targets", function()
    local old = only "hunt"
    local brain = holding(old)
    brain:think(0)
    whim.reload(old, guard { { name = "hunt", targets = "agent.foes", commit = 9 } })
    assert.same({ "hunt", FOES[1], 1 }, { brain:think(1) })
    whim.reload(old, only "hunt")
    assert.same({ "hunt", nil, 1 }, { brain:think(2) })
  end)

  it("takes any version as the old one, and can go back", function()
    local a, b, c = only "a", only "b", only "c"
    local brain, asleep = holding(a), holding(a)
    for _, step in ipairs { { a, b, "b" }, { a, c, "c" }, { b, a, "a" }, { a, a, "a" }, { c, b, "b" } } do
      whim.reload(step[1], step[2])
      assert.equal(step[3], (brain:think(0)))
    end
    assert.equal("b", (asleep:think(0)))
  end)

  it("can be called by an action", function()
    local old
    old = guard {
      {
        name = "edit",
        action = function()
          return whim.reload(old, only "done") and "running"
        end,
      },
    }
    local brain = holding(old)
    assert.same({ "edit", "done" }, { brain:update(0), (brain:update(1)) })
  end)

  it("leaves the old package running when the new file is broken", function()
    local files = {
      ["syntax.lua"] = "return whim.package {",
      ["raises.lua"] = "error 'no'",
      ["half.json"] = '{ "name": "guard", "decisions": [',
      ["empty.json"] = "",
      ["slip.json"] = '{ "name": "guard", "decisions": [{ "name": "a", "wieght": 1 }] }',
      ["renamed.json"] = '{ "name": "watch" }',
      ["loot.json"] = '{ "kind": "weighted", "entries": { "a": 1 } }',
    }
    local old = only "patrol"
    local brain = holding(old)
    shell.with_files(files, function(folder)
      for name in pairs(files) do
        local blamed = (name == "renamed.json" or name == "loot.json") and "whim.reload" or name
        expect.error(function()
          whim.reload(old, whim.load(folder .. "/" .. name))
        end, blamed)
        assert.equal("patrol", (brain:think(0)))
      end
    end)
  end)

  it("lets go of the versions between the first, which a game keeps, and the latest", function()
    local first, between = only "first", setmetatable({}, { __mode = "k" })
    local latest = first
    for i = 1, 9 do
      between[latest] = i > 1 or nil
      latest = whim.reload(latest, only("version " .. i))
    end
    collectgarbage()
    assert.is_nil(next(between))
    assert.equal("version 9", (holding(first):think(0)))
  end)

  it("leaves a brain thinking if the new package takes it past the limit of decisions", function()
    local many = {}
    for i = 1, 4095 do
      many[i] = { name = "d" .. i, weight = 0.5 }
    end
    local old, brain = only "patrol", holding(whim.package { name = "many", decisions = many })
    brain:add_package(old)
    brain:think(0)
    whim.reload(old, guard { { name = "a" }, { name = "b", weight = 2 } })
    assert.equal("b", (brain:think(1)))
  end)
end)
