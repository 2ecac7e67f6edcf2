local backend = require "spec.support.backend"
local expect = require "spec.support.expect"
local shell = require "spec.support.shell"
local whim = require "whim"

local IDLE = { name = "idle", weight = 0.2 }

local function check(decisions, priorities, options)
  return (whim.check({ name = "p", decisions = decisions, priorities = priorities }, options))
end

local function only(messages, ...)
  assert.equal(1, #messages, table.concat(messages, "\n"))
  expect.mentions(messages[1], ...)
end

local function judged(input, curve, range)
  return { { input = input, curve = curve, range = range } }
end

describe("whim.check", function()
  it("is loaded only when called, as the recorder is", function()
    local script =
      'require "whim" for name in pairs(package.loaded) do assert(not name:find "tools", name) end'
    assert.same({ "", 0 }, { shell.script(script) })
  end)

  it("finds nothing in a sound package, built or not", function()
    local definition =
      { name = "p", decisions = { IDLE, { name = "eat", considerations = judged "agent.hunger" } } }
    assert.same({ {}, {} }, { whim.check(definition) })
    assert.same({ {}, {} }, { whim.check(whim.package(definition)) })
  end)

  it("lists every error once, and blames nothing for another's", function()
    local messages, problems = whim.check {
      name = "p",
      colour = 1,
      inputs = { broken = "agent.x +", user = "broken * 2" },
      decisions = {
        {
          name = "flee",
          wieght = 2,
          cooldown = -1,
          considerations = { { input = "user", curve = "bel", range = { 1, 1 } }, { input = "target.x" } },
        },
        { weight = "3" },
        { name = "flee" },
        {
          name = "heir",
          from = { considerations = judged "agent.x" },
          considerations = { { input = "agent.x", ad = 1 } },
        },
        7,
      },
      priorities = { { tag = 3, boost = "huge" }, { tag = "x" } },
    }
    local wanted = {
      'unknown key "colour"',
      'input "broken": expected a value',
      'unknown key "wieght"',
      "cooldown must be",
      'consideration 1: unknown curve "bel"',
      "consideration 1: the range is empty",
      "consideration 2, input: target cannot be used",
      "decision 2: name is missing",
      "decision 2: weight must be",
      "duplicate name: decisions 1 and 3",
      'decision "heir", consideration 2: unknown key "ad"',
      "decision 5: a decision must be a table",
      'priority 1: unknown boost "huge"',
      "priority 1: tag must be",
      "priority 2: give either boost or cut",
    }
    local all = table.concat(messages, "\n")
    for _, fragment in ipairs(wanted) do
      expect.mentions(all, fragment)
    end
    assert.equal(#wanted, #messages, all)
    assert.same({ kind = "error", message = messages[1], index = 1 }, problems[1])
  end)

  it("gives an error, and does not raise, whatever is put wherever", function()
    local function definition()
      local consideration =
        { name = "c", input = "need", range = { 0, 2 }, curve = { "bell", width = 0.2 }, add = 1 }
      local decision =
        { name = "d", from = "idle", when = "agent.x", tags = { "t" }, considerations = { consideration } }
      local rule = { tag = "t", boost = 2 }
      local root = {
        name = "p",
        inputs = { need = "agent.y" },
        decisions = { { name = "idle" }, decision },
        priorities = { rule },
      }
      return {
        root,
        root.inputs,
        root.decisions,
        decision,
        decision.considerations,
        consideration,
        consideration.curve,
        rule,
      }
    end
    for position, part in ipairs(definition()) do
      for key in pairs(part) do
        for _, junk in ipairs { false, -1, "", "?", {}, { {} }, { [true] = 1 }, print, whim.rng(1) } do
          local parts = definition()
          parts[position][key] = junk
          local _, problems = whim.check(parts[1])
          assert.equal(pcall(whim.package, parts[1]), not problems[1] or problems[1].kind ~= "error")
        end
      end
    end
    only(whim.check(), "must be a table")
    only(whim.check { decisions = { IDLE } }, "name is missing")
  end)

  it("says why a decision can never win", function()
    for reason, decision in pairs {
      ["its weight is 0"] = { weight = 0 },
      ["its when is always false"] = { when = "agent.x and false" },
      ["it scores at most 0.5, under its min_score of 0.6"] = {
        min_score = 0.6,
        considerations = judged("agent.x", { "bell", high = 0.5 }),
      },
      ['it scores at most 0.15, and "idle" at least 0.2'] = {
        weight = 0.1,
        momentum = 5,
        considerations = { { input = "agent.x", add = 0.05 } },
      },
      ['it scores at most 0.1, and "idle" at least 0.2'] = {
        considerations = judged("agent.x > 1", nil, { 0, 10 }),
      },
      ['"idle" always has a score, and a higher rank'] = { rank = -1, weight = 100 },
    } do
      decision.name = "d"
      only(check { IDLE, decision }, 'package "p", decision "d": it can never win: ' .. reason)
    end
    only(check({ IDLE, { name = "d" } }, { { decision = "d", cut = 0 } }), "priority 1 always forbids it")
  end)

  it("spares a decision that a priority, a rank, a tie, a rival's absence or a draw can let win", function()
    local weak = { name = "weak", weight = 0.15 }
    only(check { IDLE, weak }, "never win")
    assert.same({}, check({ IDLE, weak }, { { decision = "weak", boost = "large", when = "world.night" } }))
    assert.same({}, check({ IDLE, weak }, { { decision = "idle", cut = "large", when = "world.night" } }))
    assert.same(
      {},
      check { IDLE, { name = "weak", weight = 0.1, considerations = { { input = "agent.x", rank = 1 } } } }
    )
    assert.same({}, check { IDLE, { name = "twin", weight = 0.2 } })
    assert.same({}, check { { name = "idle", cooldown = 1 }, weak })
    assert.same({}, check({ IDLE, weak }, nil, { select = "weighted" }))
    local lazy = { name = "lazy", decisions = { { name = "idle", replace = true, when = "agent.x" } } }
    assert.same({}, (whim.check { { name = "p", decisions = { IDLE, weak } }, lazy }))
  end)

  it("finds a consideration that is constant", function()
    local function constant(...)
      return check({ IDLE, { name = "d", considerations = judged(...) } }, nil, { ignore = { "dead" } })
    end
    only(
      constant("agent.health", { "logistic", midpoint = 30 }, { 0, 100 }),
      "consideration 1: it always gives 0 (check its curve"
    )
    only(constant "1 / 4", "it always gives 0.25 (its input never changes)")
    only(constant("clamp(agent.x, 0, 1)", nil, { -10, -5 }), "it always gives 1 (check its range")
    assert.same({}, constant("params.x", "sine"))
    assert.same({}, constant("agent.x", math.sqrt))
  end)

  it("finds a priority that matches nothing among the packages given", function()
    local base = { name = "base", decisions = { { name = "hide", tags = { "defensive" } } } }
    local function mood(rule)
      return { name = "mood", priorities = { rule } }
    end
    only(
      whim.check { base, mood { tag = "defensve", boost = 2 } },
      'package "mood", priority 1',
      'did you mean "defensive"?'
    )
    only(whim.check { base, mood { decision = "dance", boost = 2 } }, 'none is named "dance"')
    only(
      whim.check { base, mood { decision = "hide", when = "target.big", boost = 2 } },
      "none has all that it asks for"
    )
    assert.same({}, (whim.check { base, mood { tag = "defensive", boost = 2 } }))
    assert.same({}, (whim.check(mood { tag = "defensive", boost = 2 })))
  end)

  it("finds packages with no fallback, unless they show that they go on top of another", function()
    local eat = { name = "eat", considerations = judged "agent.hunger" }
    only(check { eat }, 'package "p": no decision is sure to have a score')
    assert.same(
      {},
      check { { name = "eat", considerations = judged("agent.hunger", { "linear", low = 0.1 }) } }
    )
    assert.same(
      {},
      (whim.check { { name = "p", decisions = { eat } }, { name = "base", decisions = { IDLE } } })
    )
    assert.same({}, (whim.check { name = "inn", when = "world.open", decisions = { eat } }))
    assert.same({}, check { { name = "flee", rank = 1, when = "agent.hurt" } })
  end)

  it("takes a rank that is an input by its bounds", function()
    local function flee(rank)
      return check { { name = "flee", rank = rank, when = "agent.hurt" } }
    end
    assert.same({}, flee "1 + abs(agent.fear)")
    only(flee "agent.fear", "no decision is sure to have a score")
    only(flee(tonumber), "no decision is sure to have a score")
  end)

  it("refuses options that it does not know", function()
    expect.error(function()
      check({ IDLE }, nil, { ignore = { "deadd" } })
    end, 'did you mean "dead"?')
  end)
end)

describe("the whim check command", function()
  local function run(files, words)
    local output, status
    shell.with_files(files, function(folder)
      output, status = shell.whim("check " .. words:gsub("@", folder .. "/"))
      output = output:gsub(folder:gsub("%p", "%%%0") .. "/", "")
    end)
    return output, status
  end

  local function beginnings(output)
    local list = {}
    for beginning in output:gmatch "([^\n ]+ %l+):[^\n]*" do
      list[#list + 1] = beginning
    end
    return list
  end

  local FILES = {
    ["a.lua"] = 'local whim = require "whim"\nreturn whim.package { name = "a", decisions = {\n'
      .. '{ name = "x", wieght = 1 },\n{ name = "y",\ncooldown = -1 } } }',
    ["b.json"] = '{ "name": "b", "decisions": [\n{ "name": "x", "rank": "high" },\n{ "name": "y", "tgas": [] } ] }',
    ["c.lua"] = 'print "noise" return { name = "c", decisions = {\n{ name = "\27[2J" },\n{ name = "weak", weight = 0.5 } } }',
    ["d.lua"] = "return {\n{",
    ["e.lua"] = 'local T = require("whim").tree\nreturn T.random { { weight = -1, T.wait(1) }, { weight = "", T.wait(1) } }',
    ["scenario.lua"] = 'return { setup = function(o) return require("whim").load(o.folder .. "/c.lua") end }',
    ["user.lua"] = 'local whim = require "whim"\nreturn { whim.package(require "c") }',
    ["empty.lua"] = "local x = 1",
  }

  it("gives the line of a fault in a tree", function()
    for node, words in pairs {
      ['"kind": "parallel", "children": [{ "kind": "wait", "time": 1 }],\n"need": 2'] = "need is 2",
      ['"kind": "wait", "max": 1,\n"min": 2'] = "min is 2",
      ['"kind": "set", "values": { "a": 1,\n"b": "jbo.a" }'] = 'did you mean "job"',
      ['"kind": "pick", "targets": "world", "child": { "kind": "wait", "time": 1 },\n"when": "1 +"'] = "when",
    } do
      local output, status =
        run({ ["t.json"] = '{ "kind": "tree",\n"root": { ' .. node .. " } }" }, "@t.json")
      assert.same({ { "t.json:3: error" }, 1 }, { beginnings(output), status })
      expect.mentions(output, words)
    end
  end)

  it("refuses the scenarios that whim run does", function()
    for name, case in pairs {
      ["play.lua"] = { "return { setup = print, stepp = print }", 'did you mean "step"?' },
      ["scenario.lua"] = { "return { setpu = print }", 'did you mean "setup"?' },
    } do
      local output, status = run({ [name] = case[1] }, "@" .. name)
      assert.same({ { name .. ": error" }, 1 }, { beginnings(output), status })
      expect.mentions(output, case[2])
    end
  end)

  it("says what to do with a folder that has no scenario", function()
    local output, status = run({}, "@")
    expect.mentions(output, "has no scenario.lua (name its files, as in whim check *.lua *.json)")
    assert.equal(1, status)
  end)

  it("gives every problem of every file, by file and line", function()
    local output, status = run(FILES, "@a.lua @b.json @d.lua @none.lua @empty.lua @c.lua")
    assert.same({
      "a.lua:3: error",
      "a.lua:5: error",
      "b.json:2: error",
      "b.json:3: error",
      "d.lua:2: error",
      "none.lua: error",
      "empty.lua: error",
      "c.lua:3: warning",
    }, beginnings(output))
    assert.equal(1, status)
    assert.is_nil(output:find "\27")
    expect.mentions(run(FILES, "@e.lua"), "branch 1: weight must be", "branch 2: weight is empty")
  end)

  it("checks the packages that a scenario loads or a module makes", function()
    assert.same({ "c.lua:3: warning" }, beginnings((run(FILES, "@ --trust"))))
    expect.mentions(run(FILES, "@user.lua --trust"), "never win")
  end)

  it("writes JSON, and takes --ignore and --select", function()
    local problem = require("cjson").decode((run(FILES, "@c.lua --json")))[1]
    assert.same(
      { "c.lua", 3, "warning", "dead" },
      { problem.file, problem.line, problem.severity, problem.kind }
    )
    assert.same({ "[]\n", 0 }, { run(FILES, "@c.lua --json --ignore constant,dead") })
    assert.same({ "", 0 }, { run(FILES, "@c.lua --select odds") })
    assert.equal(2, select(2, run(FILES, "@c.lua --ignore dead,ded")))
  end)

  it("is silent on every example, and on each of the village's packages alone", function()
    local paths = shell.run "ls examples/*/scenario.lua examples/village/packages/*"
    expect.mentions(paths, "tactics", "tavern")
    for path in paths:gmatch "[^\n]+" do
      local needs_sandbox = path:find "modding"
      local command = (path:find "scenario" and "check --trust " or "check ") .. path
      if backend.is_c or not needs_sandbox then assert.same({ "", 0 }, { shell.whim(command) }) end
    end
  end)
end)
