local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

local COUNTER = [[
local whim = require "whim"
return {
  ticks = 3,
  setup = function(options) return { options = options, word = require "beside", draw = whim.random:random(1000000) } end,
  step = function(state, tick) state.last = tick; if tick == 7 then return false end end,
  summary = function(state) print(state.word, state.options.seed, state.options.ticks, state.last, state.draw) end,
}]]

local function play(source, words)
  local output, status
  shell.with_files({ ["scenario.lua"] = source, ["beside.lua"] = "return 'hello'" }, function(folder)
    output, status = shell.whim("run " .. folder .. (words or ""))
    output = output:gsub(folder:gsub("%p", "%%%0"), "HERE")
  end)
  return output, status
end

local function first_draw(seed)
  return require("whim").rng(seed):random(1000000)
end

describe("whim run", function()
  it("plays a folder or a file, with its neighbours on the path and seed 1", function()
    for _, ending in ipairs { "", "/", "/scenario.lua" } do
      assert.same({ "hello\t1\t3\t3\t" .. first_draw(1) .. "\n", 0 }, { play(COUNTER, ending) })
    end
  end)

  it("takes ticks and a seed, and stops when step returns false", function()
    assert.equal("hello\t-4\t50\t7\t" .. first_draw(-4) .. "\n", (play(COUNTER, " --ticks 50 --seed -4")))
    assert.equal("hello\tfox\t0\tnil\t" .. first_draw "fox" .. "\n", (play(COUNTER, " --ticks=0 --seed=fox")))
  end)

  it("says what is wrong with a scenario, with status 1", function()
    for source, message in pairs {
      [""] = "whim run: HERE/scenario.lua: the file is empty",
      ["local x"] = "whim run: HERE/scenario.lua: a scenario ends with",
      ["return {"] = "whim run: HERE/scenario.lua:1:",
      ["return {}"] = "whim run: HERE/scenario.lua: setup is missing",
      ["return { setup = print, stpe = print }"] = 'did you mean "step"?',
      ["return { setup = print, ticks = 1.5 }"] = "ticks must be a whole number",
      ["return { setup = print, summary = 1 }"] = "summary must be a function",
    } do
      local output, status = play(source)
      expect.mentions(output, message)
      assert.equal(1, status)
    end
    expect.mentions(shell.whim "run no/such/place", "no/such/place: cannot read the file", "No such file")
    expect.mentions(shell.whim "run docs", "docs has no scenario.lua")
  end)

  it("gives the tick and the user's calls when a step raises, with escapes made harmless", function()
    local output, status = play [[
      local function bite() error("ow\27[2J") end
      return { setup = function() end, step = function(_, tick) if tick == 2 then bite() end end }]]
    assert.equal(1, status)
    expect.mentions(output, "at tick 2: HERE/scenario.lua:1: ow\\027[2J", "at HERE/scenario.lua:2")
    assert.is_nil(output:find "whim/tools")
  end)
end)
