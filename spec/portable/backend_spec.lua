local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

local function backend(forced, cpath)
  local script = ("%s io.write(require('whim').backend)"):format(
    cpath and ("package.cpath = %q"):format(cpath) or ""
  )
  return shell.run(("WHIM_BACKEND=%s %s -e %s"):format(forced, shell.lua, shell.quote(script)))
end

describe("the back end", function()
  it("is C where that is installed, and portable elsewhere", function()
    assert.equal("c", (backend ""))
    assert.equal("portable", (backend("", "")))
  end)

  it("can be forced", function()
    assert.equal("c", (backend "c"))
    assert.equal("portable", (backend "portable"))
    expect.mentions((backend("c", "")), "its C core did not load")
    expect.mentions((backend "lua"), 'WHIM_BACKEND must be "c" or "portable"')
  end)

  it("is an error if the C core is there but broken", function()
    shell.with_files({ ["core.so"] = "not a library" }, function(folder)
      local cpath = folder .. "/core.so"
      expect.mentions((backend("", cpath)), "its C core did not load", cpath)
      expect.mentions(
        (backend("", cpath)),
        "did not load in " .. (jit and "LuaJIT" or _VERSION),
        "luarocks --lua-version " .. _VERSION:sub(5) .. " make"
      )
      assert.equal("portable", (backend("portable", cpath)))
    end)
  end)
end)
