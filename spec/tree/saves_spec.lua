local cjson = require "cjson"
local expect = require "spec.support.expect"
local scripted = require "spec.support.scripted"
local shell = require "spec.support.shell"
local whim = require "whim"

local T = whim.tree

local function through_json(data)
  return cjson.decode(cjson.encode(data))
end

local function fixture()
  return cjson.decode(shell.read "spec/fixtures/saves/tree-1.json")
end

local function search(action)
  return T.random {
    name = "search",
    { weight = 1000, action("left", true) },
    { weight = 1, action("right", true) },
    { name = "rest", weight = 1, T.loop(2, T.sequence { T.wait(1.5), action("wake", false) }) },
  }
end

local function random_tree(rng, depth)
  local function child()
    return random_tree(rng, depth - 1)
  end
  local kind = depth == 0 and rng:random(2) or rng:random(3, 9)
  if kind == 1 then return T.wait(rng:random()) end
  if kind == 2 then
    return T.action(function(log, _, run)
      log[#log + 1] = run.rng:random(100)
      return log[#log] < 70 and "running" or log[#log] < 80
    end)
  end
  if kind == 3 then return T.sequence { child(), child() } end
  if kind == 4 then return T.selector { child(), child() } end
  if kind == 5 then return T.timeout("now / 7", child()) end
  if kind == 6 then return T.loop(rng:chance(0.2) and "forever" or 2, T.invert(child())) end
  return T.random {
    fail_weight = 0.2,
    { weight = 1, child() },
    { weight = 2, child() },
    { weight = 3, child() },
  }
end

describe("a saved run", function()
  it("opens a version 1 save", function()
    local log, action = scripted()
    local run = search(action):start():restore(fixture())
    assert.equal("running", run:tick(11.4))
    assert.same({}, log)
    assert.equal("running", run:tick(11.5))
    assert.equal("success", run:tick(12))
    assert.same({ "wake", "right" }, log)
  end)

  it("goes on as the original does, from any tick of any tree", function()
    local cases = whim.rng "trees"
    for round = 1, 60 do
      local tree, expected, actual = random_tree(cases, 4), {}, {}
      local original, copy =
        tree:start { agent = expected, seed = round }, tree:start { agent = actual, seed = round }
      for tick = 1, 30 do
        copy = tree:start({ agent = actual }):restore(through_json(copy:save()))
        local now = (tick % 20) / 3
        table.insert(expected, original:tick(now))
        table.insert(actual, copy:tick(now))
      end
      assert.equal(table.concat(expected, " "), table.concat(actual, " "))
      assert.same(through_json(original:save()), through_json(copy:save()))
    end
  end)

  it("starts an action in progress again, and runs no callback to restore", function()
    local log = {}
    local function note(word)
      return function(_, _, run)
        run.calls = (run.calls or 0) + 1
        log[#log + 1] = word .. run.calls
        return "running"
      end
    end
    local run = T.action({ note "act", on_start = note "start", on_stop = note "stop" }):start()
    run:tick(1)
    run:restore(run:save()):tick(2)
    assert.same({ "start1", "act2", "start1", "act2" }, log)
  end)

  it("starts a fresh visit if the tree has changed, with the saved generator", function()
    local log, action = scripted()
    local run = T.random({ name = "search", { weight = 1, action("new", true) } }):start():restore(fixture())
    assert.same(fixture().rng, run:save().rng)
    assert.equal("success", run:tick(11))
    assert.same({ "new" }, log)
  end)

  it("refuses a damaged save, and stays as it was", function()
    local run = search(select(2, scripted())):start { seed = 1 }
    local before = run:save()
    for _, case in ipairs {
      { nil, "version", 2, "upgrade whim" },
      { nil, "whim", "map", 'a save of "map"' },
      { nil, "rng", {}, "save" },
      { nil, "now", "soon", "damaged" },
      { nil, "status", "asleep", "damaged" },
      { nil, "path", nil, "damaged" },
      { nil, "brains", { 3 }, "damaged" },
      { 1, "position", 4, "damaged" },
      { 1, "position", 0, "damaged" },
      { 1, "dropped", { 0.5 }, "damaged" },
      { 4, "limit", -1, "damaged" },
      { 4, "node", nil, "damaged" },
    } do
      local data = fixture()
      local part = data.path[case[1]] or data
      part[case[2]] = case[3]
      expect.error(function()
        run:restore(data)
      end, case[4])
      assert.same(before, run:save())
    end
  end)
end)
