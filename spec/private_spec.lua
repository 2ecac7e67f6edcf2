-- Specs use public names, so that the inside is free to change. These files alone may require more.
local shell = require "spec.support.shell"

local SAFETY = "whim.core must be safe with arguments that no public call passes"

local ALLOWED = {
  ["bench/portable_bench.lua"] = "it picks the back end within one process",
  ["brain/core_spec.lua"] = SAFETY,
  ["browser/explained.lua"] = "it writes JSON with every digit, which cjson cannot",
  ["browser/growing.lua"] = "no public call writes only what is new in a recording",
  ["browser/truths.lua"] = "it starts a scenario as the command does, and writes JSON with every digit",
  ["carve_spec.lua"] = SAFETY,
  ["crowd/core_spec.lua"] = SAFETY,
  ["curve_spec.lua"] = "no public call gives the formulas that the inspector uses",
  ["elementary_spec.lua"] = "no public call isolates exp, log, pow and sin",
  ["filter/rate_spec.lua"] = "no public call gives the constant of a crit filter",
  ["filter/save_spec.lua"] = "no public call isolates how a save writes a number",
  ["fuzz/embedding/contract.lua"] = SAFETY,
  ["fuzz/embedding/scripts.lua"] = SAFETY,
  ["fuzz/plans.lua"] = SAFETY,
  ["fuzz/targets/core.lua"] = SAFETY,
  ["fuzz/targets/embedding.lua"] = SAFETY,
  ["layers_spec.lua"] = "its subject is the modules themselves",
  ["limits_spec.lua"] = "it holds the manual to the table of limits",
  ["load/limits_spec.lua"] = "it lowers a limit that is slow to reach",
  ["map/core_spec.lua"] = SAFETY,
  ["map/distances_spec.lua"] = "no public call gives the shades that the inspector draws",
  ["noise_spec.lua"] = SAFETY,
  ["platforms/sources_spec.lua"] = "it loads each back end alone, on a made-up LuaJIT",
  ["portable/generated_spec.lua"] = "it holds the C core beside the portable back end",
  ["portable/same_bits_spec.lua"] = "it compares the two back ends' kernels",
  ["portable/single_file_spec.lua"] = "it hands whim.lua the C module, as a host does",
  ["recipe/queries_spec.lua"] = SAFETY,
  ["run.lua"] = "it hands whim.lua the C module, as a host does",
  ["selfcheck_spec.lua"] = "it spoils one bit of the core, and checks the hash's own arithmetic",
  ["support/widths.lua"] = "no public call changes the vector width",
  ["tools/bounds_spec.lua"] = "no public call isolates the interval arithmetic of whim.check",
  ["walk_spec.lua"] = SAFETY,
  ["weighted/weighted_spec.lua"] = SAFETY,
}

local function private_module(source)
  return source:match "require[%s,(]*[\"'](whim%.[%w_.]+)"
end

describe("the specs", function()
  it("require a private module only where there is a reason", function()
    local problems, unused = {}, {}
    for path in pairs(ALLOWED) do
      unused[path] = true
    end
    for path in shell.run("cd spec && find * -name '*.lua' ! -name private_spec.lua"):gmatch "[^\n]+" do
      local module = private_module(shell.read("spec/" .. path))
      if module and not ALLOWED[path] then problems[#problems + 1] = path .. " requires " .. module end
      if module then unused[path] = nil end
    end
    assert.same({}, problems)
    assert.same({}, unused, "these need no longer be listed")
  end)

  it("would be caught if they did", function()
    for _, source in ipairs { 'require "whim.a.b"', "require('whim.a.b').c", 'pcall(require, "whim.a.b")' } do
      assert.equal("whim.a.b", private_module(source))
    end
    assert.is_nil(private_module 'require "whim", require "spec.support.shell"')
  end)
end)
