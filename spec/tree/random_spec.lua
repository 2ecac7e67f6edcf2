local chances = require "spec.support.chances"
local expect = require "spec.support.expect"
local scripted = require "spec.support.scripted"
local whim = require "whim"

local T = whim.tree
local YES, NO = T.condition(true), T.condition(false)

local function expect_rows(expected, rows)
  assert.equal(#expected, #rows)
  for i, row in ipairs(rows) do
    assert.equal(expected[i][1], row.name)
    expect.near(expected[i][2], row.chance, 1e-12)
    assert.equal(expected[i][3] or "ready", row.state)
  end
end

local function search(left, right, fail_weight)
  return T.random {
    name = "search",
    fail_weight = fail_weight,
    { name = "left", weight = 3, left },
    { name = "right", weight = 1, right },
  }
end

-- A seed whose first values fall in the given spans.
local function seed_for(...)
  for seed = 1, math.huge do
    local rng, fits = whim.rng(seed), true
    for _, span in ipairs { ... } do
      local value = rng:random()
      fits = fits and value >= span[1] and value < span[2]
    end
    if fits then return seed end
  end
end

describe("a Random Selector", function()
  it("gives the chances of its first pick", function()
    expect_rows({ { "left", 0.75 }, { "right", 0.25 } }, search(YES, YES):chances())
    expect_rows(
      { { "left", 0.375 }, { "right", 0.125 }, { "direct failure", 0.5 } },
      search(YES, YES, 4):chances()
    )
    for _, weight in ipairs { 1, 1e308, 5e-324 } do
      local even = T.random { { weight = weight, YES }, { weight = weight, T.wait { 1, name = "rest" } } }
      expect_rows({ { "branch 1", 0.5 }, { "rest", 0.5 } }, even:chances())
    end
  end)

  it("redraws when a child fails, runs the replacement at the next tick, and shows each next pick", function()
    local log, action = scripted()
    local tree = search(action("left", "running", false), action("right", "running", true), 4)
    local run = tree:start { seed = seed_for({ 0, 0.375 }, { 0, 0.2 }) }
    assert.equal("running", run:tick(1))
    expect_rows(
      { { "left", 0, "running" }, { "right", 0.2 }, { "direct failure", 0.8 } },
      run:chances "search"
    )
    assert.equal("running", run:tick(2))
    assert.same({ "left", "left" }, log)
    expect_rows(
      { { "left", 0, "dropped" }, { "right", 0.2, "drawn" }, { "direct failure", 0.8 } },
      run:chances()
    )
    assert.equal("running", run:tick(3))
    expect_rows(
      { { "left", 0, "dropped" }, { "right", 0, "running" }, { "direct failure", 1 } },
      run:chances()
    )
    assert.equal("success", run:tick(4))
    expect_rows({ { "left", 0.375 }, { "right", 0.125 }, { "direct failure", 0.5 } }, run:chances())
  end)

  it("shares 30,000 passes evenly between three equal children", function()
    local log, action = scripted()
    local definition, counts = {}, { a = 0, b = 0, c = 0 }
    for i, name in ipairs { "a", "b", "c" } do
      definition[i] = { weight = 1, action(name, true) }
    end
    local run = T.random(definition):start { seed = 1 }
    for now = 1, 30000 do
      run:tick(now)
      counts[log[now]] = counts[log[now]] + 1
    end
    for _, count in pairs(counts) do
      expect.near(10000, count, 400)
    end
  end)

  it(
    "matches the chance of every order of tries over 100,000 passes, with redraws and direct failure",
    function()
      local branches = { a = { 5, 0.25 }, b = { 3, 0 }, c = { 2, 0.5 } } -- a weight and a chance of success
      local expected, direct = {}, 2
      local function enumerate(tried, chance)
        local total = direct
        for name, branch in pairs(branches) do
          if not tried:find(name) then total = total + branch[1] end
        end
        expected[tried .. " failure"] = chance * direct / total
        for name, branch in pairs(branches) do
          if not tried:find(name) then
            expected[tried .. name .. " success"] = chance * branch[1] / total * branch[2]
            enumerate(tried .. name, chance * branch[1] / total * (1 - branch[2]))
          end
        end
      end
      enumerate("", 1)

      local tried, luck = "", whim.rng "luck"
      local definition = { fail_weight = direct, { weight = 0, YES }, { weight = 9, enabled = false, YES } }
      for _, name in ipairs { "a", "b", "c" } do
        local function attempt()
          tried = tried .. name
          return luck:random() < branches[name][2]
        end
        definition[#definition + 1] = { weight = branches[name][1], T.action(attempt) }
      end
      local run = T.random(definition):start { seed = 1 }
      expect.shares(expected, 100000, function()
        tried = ""
        local status
        repeat
          status = run:tick(0)
        until status ~= "running"
        return tried .. " " .. status
      end)
    end
  )

  it("moves its generator by one value a draw, and not otherwise", function()
    local _, action = scripted()
    local rng, twin = whim.rng(1), whim.rng(1)
    local slow = action("slow", "running", false, "running", false, true)
    local run = search(slow, slow):start { rng = rng }
    for _, step in ipairs {
      { "running", 1 },
      { "running", 1 },
      { "running", 0 },
      { "failure", 0 },
      { "success", 1 },
    } do
      assert.equal(step[1], run:tick(0))
      run:chances()
      if step[2] == 1 then twin:random() end
      assert.same(twin:save(), rng:save())
    end
  end)

  it("keeps two runs of one tree apart", function()
    local function mark(side)
      return T.action(function(agent)
        agent[#agent + 1] = side
        return true
      end)
    end
    local tree, alone, first, second = search(mark "l", mark "r"), {}, {}, {}
    local lone, a, b =
      tree:start { agent = alone, seed = 1 },
      tree:start { agent = first, seed = 1 },
      tree:start { agent = second, seed = 2 }
    for now = 1, 8000 do
      lone:tick(now)
    end
    local now = 0
    expect.shares({ ll = 9 / 16, lr = 3 / 16, rl = 3 / 16, rr = 1 / 16 }, 8000, function()
      now = now + 1
      a:tick(now)
      b:tick(now)
      return first[now] .. second[now]
    end)
    assert.equal(table.concat(alone), table.concat(first))
  end)

  it("passes every other status straight up, with no redraw", function()
    for _, status in ipairs { "blocked", "interrupted", "timeout", "authority_mismatch" } do
      local log, action = scripted()
      local rng, twin = whim.rng(1), whim.rng(1)
      assert.equal(status, search(action("a", status), action("b", status)):start({ rng = rng }):tick(0))
      twin:random()
      assert.equal(status == "interrupted" and 2 or 1, #log) -- one call, and its on_stop logs this status
      assert.same(twin:save(), rng:save())
    end
  end)

  it("reads weight and enabled at each draw", function()
    local log, action = scripted()
    local agent = { zeal = 0, armed = false }
    local run = T.random({
      { weight = "agent.zeal", action("charge", true) },
      { weight = 1, enabled = "agent.armed and now > 1", action("shoot", true) },
    }):start { agent = agent }
    assert.equal("failure", run:tick(1))
    agent.armed = true
    assert.equal("success", run:tick(2))
    agent.armed, agent.zeal = false, 2
    assert.equal("success", run:tick(3))
    assert.same({ "shoot", "charge" }, log)
    agent.zeal = -1
    expect.error(function()
      run:tick(4)
    end, "branch 1: weight came out as -1")
    agent.zeal = 1
    assert.equal("success", run:tick(5))
  end)

  it("never draws a weight of 0, at either end of the draw", function()
    local tree = T.random { fail_weight = 0, { weight = 0, NO }, { weight = 1, YES }, { weight = 0, NO } }
    for _, uniform in ipairs { 0, chances.LARGEST_UNIFORM } do
      assert.equal("success", tree:start({ rng = chances.rigged(uniform) }):tick(0))
    end
  end)

  it("keeps nested selectors' dropped branches and weights apart", function()
    local wide = T.random { { weight = 1, NO }, { weight = 1, NO }, { weight = 1, NO }, { weight = 1, NO } }
    local run = T.random({ { weight = 1, wide }, { weight = 1, wide } }):start { seed = 1 }
    for now = 1, 80 do
      assert.equal(now % 8 == 0 and "failure" or "running", run:tick(now))
    end
  end)

  it("prints its branches", function()
    local tree = T.random {
      fail_weight = 1,
      { name = "left", weight = 3, NO },
      { name = "right", weight = "agent.zeal", T.wait(1) },
      { name = "up", weight = 0, YES },
      { name = "down\27", weight = 2, enabled = false, YES },
    }
    local run = tree:start { agent = { zeal = 4 }, seed = seed_for({ 0, 0.375 }, { 0, 0.8 }) }
    expect.mentions(
      tostring(tree:chances { agent = { zeal = 4 } }),
      "right           yes           4   50.0%  ready"
    )
    run:tick(0)
    run:tick(0)
    assert.equal(
      [[
branch          enabled  weight  chance  state
left            yes           3       -  dropped
right           yes           -       -  running
up              yes           0   Never  ready
down\027        no            2   Never  ready
direct failure  yes           1  100.0%  ready]],
      tostring(run:chances())
    )
  end)

  it("is found by name inside a tree", function()
    local tree = T.sequence { search(YES, YES), T.random { name = "rest", { weight = 1, YES } } }
    expect_rows({ { "branch 1", 1 } }, tree:chances "rest")
    for _, case in ipairs { { "serach", 'did you mean "search"?' }, { nil, '"search" or "rest"' } } do
      expect.error(function()
        tree:start():chances(case[1])
      end, case[2])
    end
    expect.error(function()
      YES:chances()
    end, "no Random Selector")
  end)

  it("takes 64 branches and no more", function()
    local definition = {}
    for i = 1, 64 do
      definition[i] = { weight = 1, NO }
    end
    local run = T.random(definition):start()
    for now = 1, 64 do
      assert.equal(now < 64 and "running" or "failure", run:tick(now))
    end
    definition[65] = { weight = 1, NO }
    expect.error(function()
      T.random(definition)
    end, "65 branches, and the limit is 64")
  end)

  it("is refused for what T.check reports first", function()
    for _, case in ipairs {
      { { name = "s", { name = "l", YES } }, 'T.random "s", branch 1 "l": weight is missing' },
      { { { weight = " ", YES } }, "weight is empty" },
      { { { weight = -1, YES } }, "at least 0, not -1" },
      { { { weight = "-1", YES } }, "at least 0, not -1" },
      { { { weight = math.huge, YES } }, "not infinity" },
      { { { weight = 0 / 0, YES } }, "not NaN" },
      { { { weight = true, YES } }, "weight must be a number" },
      { { { weight = "lots", YES } }, "lots" },
      { { { weight = 0, YES }, { weight = "0", YES } }, "no weight is above 0" },
      { { fail_weight = -1, { weight = 1, YES } }, "fail_weight must be" },
      { { fail_weight = 1 }, "at least one branch" },
      { { YES }, "a table such as { weight = 1, node }" },
      { { [2] = { weight = 1, YES } }, "branch 1: a branch is missing" },
      { { { weight = 1, print } }, "wrap it as T.action(f)" },
    } do
      local message = expect.error(function()
        T.random(case[1])
      end, case[2])
      expect.mentions(message, T.check(case[1])[1])
    end
  end)
end)

describe("T.check", function()
  it("lists every problem, points at it, and leaves what was typed", function()
    local function typed()
      return {
        name = "search",
        fail_wieght = 1,
        { weight = "", YES },
        { weight = "3 +", enabled = 1, YES },
        { weight = -2, colour = "red", size = 2 },
      }
    end
    local definition = typed()
    local messages, places = T.check(definition)
    assert.same(typed(), definition)
    assert.same({
      { key = "fail_wieght", value = 1 },
      { branch = 1, key = "weight", value = "" },
      { branch = 2, key = "weight", value = "3 +" },
      { branch = 2, key = "enabled", value = 1 },
      { branch = 3, key = "colour", value = "red" },
      { branch = 3, key = "size", value = 2 },
      { branch = 3, key = "weight", value = -2 },
      { branch = 3, key = 1 },
      { value = definition },
    }, places)
    assert.equal(#places, #messages)
    expect.mentions(messages[1], 'did you mean "fail_weight"?')
    expect.mentions(messages[9], "no weight is above 0")
    assert.equal('T.random "search", branch 1: weight is empty; write a number or an expression', messages[2])
  end)

  it("finds nothing in a good definition, and never raises", function()
    assert.same({}, (T.check { { weight = "2.5", YES } }))
    for _, definition in ipairs {
      3,
      "x",
      YES,
      {},
      { 3 },
      { [true] = 1 },
      { name = {} },
      { [1e9] = 1 },
      { false },
    } do
      assert.is_true(#T.check(definition) > 0)
    end
    assert.equal(1, #T.check())
  end)
end)
