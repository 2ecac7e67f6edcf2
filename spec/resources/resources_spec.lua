local expect = require "spec.support.expect"
local whim = require "whim"

local function start(nodes, goals, agent)
  return whim.resources({ root = "total", nodes = nodes }):start { goals = { total = goals }, agent = agent }
end

local function returning(result)
  return function()
    return result
  end
end

-- Nodes named by numbers, whose children have greater numbers, and a personality for them.
local function random_case(rng, tried)
  local nodes, goals, count = {}, {}, rng:random(4, 14)
  for i = 1, count do
    local name, node = "n" .. i, { when = rng:chance(0.9) }
    if i <= count / 2 then
      goals[name] = {}
      for _, j in ipairs(rng:shuffle { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14 }) do
        if j > i and j <= count and (#node == 0 or rng:chance(0.6)) then
          node[#node + 1] = { "n" .. j, weight = rng:random(0, 4) / 2 }
          goals[name]["n" .. j] = rng:random(0, 3)
        end
      end
    else
      local works = rng:chance(0.3)
      node.value, node.afford = rng:random(0, 3), rng:chance(0.9)
      node.action = function()
        tried[#tried + 1] = name
        return works
      end
    end
    nodes[name] = node
  end
  return nodes, goals
end

local function naive_value(nodes, name)
  local value = nodes[name].value or 0
  for _, edge in ipairs(nodes[name]) do
    value = value + edge.weight * naive_value(nodes, edge[1])
  end
  return value
end

-- Needs are compared over a common denominator, where these small numbers are exact.
local function naive_act(nodes, goals, name, failed)
  local node = nodes[name]
  if not node.when or failed[name] then return nil end
  if node.value then
    if not node.afford then return name, "saving" end
    if node.action() then return name, "done" end
    failed[name] = true
    return nil
  end
  local total, goal_sum, ranked = naive_value(nodes, name), 0, {}
  for _, edge in ipairs(node) do
    goal_sum = goal_sum + goals[name][edge[1]]
  end
  for i, edge in ipairs(node) do
    local goal = goals[name][edge[1]]
    local need = total > 0 and goal * total - edge.weight * naive_value(nodes, edge[1]) * goal_sum or goal
    if goal > 0 then ranked[#ranked + 1] = { name = edge[1], need = need, position = i } end
  end
  table.sort(ranked, function(a, b)
    return a.need > b.need or (a.need == b.need and a.position < b.position)
  end)
  for _, child in ipairs(ranked) do
    local leaf, outcome = naive_act(nodes, goals, child.name, failed)
    if leaf then return leaf, outcome end
  end
end

describe("a resource tree", function()
  it("goes to the child that is furthest below its goal", function()
    local nodes = { total = { "troops", "economy" }, troops = { value = 1000 }, economy = { value = 100 } }
    local ai = start(nodes, { troops = 0.7, economy = 0.3 })
    assert.same({ "economy", { "total", "economy" } }, { ai:choose() })
    assert.same({ "economy", "done" }, { ai:act() })
    local rows = ai:explain().steps[1].children
    expect.near(10 / 11, rows[1].share)
    expect.near(0.3 - 1 / 11, rows[2].difference)
    assert.equal("troops", (ai:set_goals({ total = { troops = 19, economy = 1 } }):choose()))
    expect.near(0.95, ai:goal("total", "troops"))
    assert.equal(0.5, ai:set_goals():goal("total", "troops"))
    assert.equal(0.5, ai:set_goals({ total = { troops = 1e308, economy = 1e308 } }):goal("total", "troops"))
  end)

  it("counts a node under each of its parents, by the edge's weight", function()
    local ai = start {
      total = { "military", "buildings" },
      military = { { "tower", weight = 0.7 } },
      buildings = { { "tower", weight = 0.5 } },
      tower = { value = 100 },
    }
    for name, value in pairs { military = 70, buildings = 50, total = 120, tower = 100 } do
      expect.near(value, ai:value(name))
    end
  end)

  it("saves up for the dear leaf, so that spending settles at the goals", function()
    local agent, nodes = { gold = 0, cheap = 0, dear = 0 }, { total = { "cheap", "dear" } }
    for name, cost in pairs { cheap = 50, dear = 200 } do
      local function buy(player)
        player.gold, player[name] = player.gold - cost, player[name] + cost
        return true
      end
      nodes[name] = { value = "agent." .. name, afford = "agent.gold >= " .. cost, action = buy }
    end
    local ai = start(nodes, { cheap = 0.3, dear = 0.6 }, agent)
    assert.same({ "dear", "saving" }, { ai:act() })
    for _ = 1, 3000 do
      agent.gold = agent.gold + 10
      ai:act()
    end
    expect.near(10000, agent.cheap, 200)
    expect.near(20000, agent.dear, 200)
  end)

  it("values each node of a deep diamond once a call", function()
    local visits = 0
    local function visit()
      visits = visits + 1
      return true
    end
    local nodes = { total = { "a1", "b1", when = visit } }
    for level = 1, 20 do
      local node = { "a" .. level + 1, "b" .. level + 1, when = visit }
      if level == 20 then node = { value = visit, when = visit, action = returning(false) } end
      nodes["a" .. level], nodes["b" .. level] = node, node
    end
    local ai = start(nodes)
    assert.equal(2 ^ 20, ai:value "total")
    assert.equal(2, visits)
    visits = 0
    assert.is_nil(ai:act())
    assert.equal(41 + 2, visits) -- each node's `when`, and each leaf's value
  end)

  it("takes the first on a tie, even one that rounding blurs, and never a goal of 0", function()
    local nodes = { total = { "a", "b" }, a = { value = 100 }, b = { value = 200 } }
    assert.equal("a", (start(nodes, { a = 0.3, b = 0.6 }):choose()))
    assert.equal("a", (start(nodes, { a = 0.1, b = 0.2 }):choose()))
    nodes.total = { "b", "a" }
    assert.equal("b", (start(nodes, { a = 0.3, b = 0.6 }):choose()))
    assert.equal("b", (start(nodes, { a = 0.1, b = 0.2 }):choose()))
    nodes.a.when = false
    assert.is_nil(start(nodes, { a = 1 }):choose())
    assert.is_nil(start(nodes, { a = 0, b = 0 }):act())
  end)

  it("tries leaves in the order of a naive search", function()
    local cases = whim.rng "graphs"
    for _ = 1, 400 do
      local tried = {}
      local nodes, goals = random_case(cases, tried)
      local expected = { naive_act(nodes, goals, "n1", {}) }
      local expected_tries, count = table.concat(tried, " "), #tried
      assert.same(expected, { whim.resources({ root = "n1", nodes = nodes }):start({ goals = goals }):act() })
      assert.equal(expected_tries, table.concat(tried, " ", count + 1))
    end
  end)

  it("lets an action ask its planner anything, or raise", function()
    local ai, raises = nil, true
    local function meddle()
      assert.equal("a", ai:explain().choice)
      ai:set_goals { total = { c = 1 } }
      assert.equal("c", (ai:choose()))
      ai:set_goals()
      assert(not raises, "planned")
      return false
    end
    ai = start {
      total = { "c", "a", "b" },
      a = { value = 1, action = meddle },
      b = { value = 2 },
      c = { value = 3 },
    }
    expect.error(function()
      ai:act()
    end, "planned")
    raises = false
    assert.same({ "b", "done" }, { ai:act() })
  end)

  it("values a hundred leaves of every kind, and names the one that goes wrong", function()
    local nodes, agent = { total = {} }, {}
    for i = 1, 100 do
      local name = "n" .. i
      local function read()
        return agent[name]
      end
      local kinds = { "agent." .. name, read, "agent." .. name .. " * params.one", ("%d"):format(i) }
      nodes.total[i], nodes[name], agent[name] = name, { value = kinds[i % 4 + 1] }, i
    end
    local ai = whim.resources({ root = "total", nodes = nodes }):start { agent = agent, params = { one = 1 } }
    assert.equal(5050, ai:value "total")
    assert.equal(98, ai:value "n98")
    for _, wrong in ipairs { -1, 0 / 0, math.huge, "many" } do
      agent.n64 = wrong
      expect.error(function()
        ai:act()
      end, 'node "n64"')
    end
  end)

  it("explains each step without acting", function()
    local ai = start({
      total = { "troops", "economy", "art" },
      troops = { "infantry", { "tower", weight = 0.5 } },
      infantry = { value = 150, afford = false, action = error },
      tower = { value = 100, when = false },
      economy = { value = 600 },
      art = { value = 0 },
    }, { troops = 3, economy = 1 })
    assert.equal(
      [[
node        value  share   goal  difference
total         800
  troops      200  25.0%  75.0%      +50.0%  chosen
  economy     600  75.0%  25.0%      -50.0%
  art           0   0.0%   0.0%       +0.0%  never
troops        200
  infantry    150  75.0%  50.0%      -25.0%  chosen
  tower        50  25.0%  50.0%      +25.0%  passed over
saving for infantry]],
      tostring(ai:explain())
    )
    expect.mentions(tostring(ai:set_goals({ total = { art = 0 } }):explain()), "economy", "no leaf can act")
    assert.equal("total", start({ total = { value = 1 } }):explain().choice)
  end)

  it("is built from plain data, with actions by name", function()
    local tree = whim.load_string([[{ "kind": "resources", "root": "total", "nodes": {
        "total": ["farm", { "name": "army", "weight": 2 }],
        "army": { "children": [{ "kind": "pikes" }], "when": "world.war" },
        "farm": { "value": "params.farms", "action": "order" },
        "pikes": { "value": "target.pikes", "action": "order" } } }]])
    local function order(agent, target, run)
      agent.ordered = { run.node, target.pikes, run.world.war, run.params.farms }
      return "running"
    end
    local options = { agent = {}, target = { pikes = 2 }, world = { war = true }, params = { farms = 5 } }
    expect.error(function()
      tree:start(options)
    end, 'unknown action "order"')
    options.actions = { order = order }
    assert.same({ "pikes", "done" }, { tree:start(options):act() })
    assert.same({ "pikes", 2, true, 5 }, options.agent.ordered)
  end)

  it("names the node that is wrong", function()
    local leaf = { value = 1 }
    for _, case in ipairs {
      { { total = { "a" }, a = { "b" }, b = { "c" }, c = { "a" } }, 'node "a"', '"a" > "b" > "c" > "a"' },
      { { total = leaf, a = { "a" } }, 'node "a"', '"a" > "a"' },
      {
        { total = { "towre" }, tower = leaf },
        'node "total"',
        'unknown child "towre" (did you mean "tower"?)',
      },
      { { total = { "a", "a" }, a = leaf }, 'node "total"', "listed twice" },
      { { total = { { "a", weight = -1 } }, a = leaf }, 'node "total"', 'the weight of "a" must be' },
      { { total = { { "a", name = "a" } }, a = leaf }, 'node "total"', "two names" },
      { { total = { "a", value = 1 }, a = leaf }, 'node "total"', 'cannot have "value"' },
      { { total = { "a", children = { "a" } }, a = leaf }, 'node "total"', "not both" },
      { { total = { children = {} } }, 'node "total"', "at least one child" },
      { { total = { value = -1 } }, 'node "total"', "value must be a number of at least 0" },
      { { total = { value = 1, aford = true } }, 'node "total"', 'did you mean "afford"?' },
      { { total = { value = 1, action = 3 } }, 'node "total"', "action must be a function" },
      { { total = {} }, 'node "total"', "needs a value" },
      { { total = "a" }, 'node "total"', "a node must be" },
      { { totla = leaf }, "whim.resources", 'unknown root "total"' },
      { { leaf }, "whim.resources", "name = node" },
      { { total = { value = returning(-3) } }, 'node "total"', "value came out as -3" },
      { { total = { { "a", weight = 9 } }, a = { value = 1e308 } }, 'node "total"', "infinity" },
      { { total = { value = 1, action = returning "ok" } }, 'node "total"', 'the action returned "ok"' },
      { { total = { value = 1, action = returning(nil) } }, 'node "total"', "the action returned nothing" },
    } do
      expect.error(function()
        local ai = start(case[1])
        ai:value "total"
        ai:act()
      end, case[2], case[3])
    end
  end)

  it("reports a loop of any length whole, and refuses a chain past the limit", function()
    local nodes = { total = { "n1" } }
    for i = 1, 300 do
      nodes["n" .. i] = { "n" .. i % 300 + 1 }
    end
    expect.error(function()
      start(nodes)
    end, '"n1" > "n2" > "n3"', '"n150"', '"n300" > "n1"')
    nodes.n300 = { value = 1 }
    expect.error(function()
      start(nodes)
    end, "limit of 64")
  end)

  it("refuses wrong goals, and keeps the old ones", function()
    local ai = start(
      { total = { "army", "b" }, army = { "c" }, b = { value = 1 }, c = { value = 1 } },
      { b = 1 }
    )
    for _, case in ipairs {
      { { total = { army = 1, c = 1 } }, '"c" is not a child of "total"' },
      { { amry = {} }, 'unknown node "amry" (did you mean "army"?)' },
      { { b = { c = 1 } }, '"b" is a leaf' },
      { { total = { army = -1 } }, 'the goal of "army" under "total" must be a number of at least 0' },
      { { total = 0.7 }, 'the goals of "total" must be a table' },
      { "rusher", "goals must be a table" },
    } do
      expect.error(function()
        ai:set_goals(case[1])
      end, case[2])
      assert.equal(1, ai:goal("total", "b"))
    end
  end)
end)
