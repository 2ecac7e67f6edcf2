-- Keeps the fuzzers and the allocation host in step with the interface. `make fuzz` does the fuzzing.
local backend = require "spec.support.backend"
local calls = require "spec.support.calls"
local expect = require "spec.support.expect"
local judge = require "spec.fuzz.judge"
local scene = require "spec.support.scene"
local shell = require "spec.support.shell"
local values = require "spec.support.values"
local whim = require "whim"

local unpack = table.unpack or unpack

describe("the list of calls", function()
  it("holds only right ones", function()
    for _, call in ipairs(calls) do
      if backend.is_c or not call.c_only then
        local callee, arguments = calls.prepare(call, scene.new())
        local ok, message = pcall(callee, unpack(arguments, 1, arguments.n))
        assert(ok, call.name .. ": " .. tostring(message))
      end
    end
  end)

  it("has every function of whim but the tools, and every method of what it calls", function()
    local s, listed = scene.new(), { [whim.recorder] = true, [whim.selfcheck] = true }
    local holders = { whim = whim, filter = whim.filter, tree = whim.tree }
    for _, call in ipairs(calls) do
      listed[calls.prepare(call, s)] = true
      -- A crowd's member hands its calls on to a brain.
      if call.receiver and call.receiver ~= "member" then holders[call.name] = s[call.receiver] end
    end
    for owner, holder in pairs(holders) do
      for _, name in ipairs(values.keys(owner:find ":" and getmetatable(holder) or holder, "string")) do
        local is_public = type(holder[name]) == "function" and name:sub(1, 1) ~= "_"
        assert(
          not is_public or listed[holder[name]],
          ("add %s, beside %s, to spec/support/calls.lua"):format(name, owner)
        )
      end
    end
  end)
end)

describe("the judge of errors", function()
  it("passes whim's own words, and finds Lua's", function()
    assert.is_false((judge.call(whim.map, 7)))
    local ok, problem = pcall(judge.call, string.rep)
    assert.is_false(ok)
    expect.mentions(problem.find, "not worded by whim")
    problem = select(2, pcall(judge.call, error, "lua/whim/map/init.lua:3: attempt to index nil", 0))
    expect.mentions(problem.find, "not worded by whim")
  end)
end)

it("the fuzzer of whim.h has every function of it but those that load whim", function()
  local module, count = shell.run "cat spec/c/whim_h.c", 0
  for name in shell.run("cat csrc/whim.h"):gmatch "\nWHIM_API [^(]-(whim_[%l_]+)%(" do
    assert(name == "whim_open" or module:find(name .. "(", 1, true), name .. " is not in spec/c/whim_h.c")
    count = count + 1
  end
  assert.is_true(count > 30)
end)

-- The other two targets rewire whim.core, and so each needs a process of its own.
for _, name in ipairs { "api", "expressions", "files", "saves" } do
  it("the fuzzer of " .. name .. " finds nothing in its first cases", function()
    local target, accepted = require("spec.fuzz.targets." .. name), judge.accepted
    for case = 1, backend.rounds(20, 5) * (name == "files" and 10 or 1) do
      math.randomseed(case)
      local ok, problem = pcall(target)
      assert(ok, type(problem) == "table" and problem.find or problem)
    end
    assert.is_true(judge.accepted > accepted)
  end)
end
