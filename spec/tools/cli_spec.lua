local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

describe("the whim command", function()
  it("gives its version", function()
    local output, status = shell.whim "--version"
    assert.equal(0, status)
    expect.mentions(output, "whim " .. require("whim").version .. " (")
  end)

  it("has help for every command that it lists", function()
    local overview, status = shell.whim "--help"
    assert.equal(0, status)
    expect.mentions(overview, "\n  run ")
    for name in overview:gmatch "\n  (%l+) " do
      local help, help_status = shell.whim(name .. " --help")
      assert.equal(0, help_status)
      expect.mentions(help, "Usage: whim " .. name, "Options:")
    end
    assert.equal(shell.whim "run -h", (shell.whim "help run"))
  end)

  it("answers wrong usage with the fix and status 2", function()
    for words, message in pairs {
      [""] = "Commands:",
      ["rnu"] = 'unknown command "rnu" (did you mean "run"?)',
      ["run"] = "SCENARIO is missing",
      ["run a b"] = '"b" is one argument too many',
      ["run a --tikcs 3"] = 'did you mean "--ticks"?',
      ["run a --ticks"] = "--ticks needs a value",
      ["run a --ticks --seed 1"] = "--ticks needs a value",
      ["run a --ticks 1.5"] = "--ticks must be a whole number from 0",
      ["run a --ticks nan"] = "--ticks must be a whole number from 0",
      ["run a --seed 1 --seed 2"] = "--seed is given twice",
    } do
      local output, status = shell.whim(words)
      expect.mentions(output, message)
      assert.equal(2, status, words)
    end
  end)

  it("colours only when asked or on a terminal, and never under NO_COLOR", function()
    local command = shell.lua .. " lua/bin/whim nonsense"
    assert.is_nil(shell.run("FORCE_COLOR= " .. command):find "\27")
    assert.truthy(shell.run("NO_COLOR= FORCE_COLOR=1 " .. command):find "\27%[")
    assert.is_nil(shell.run("NO_COLOR=1 FORCE_COLOR=1 " .. command):find "\27")
  end)
end)
