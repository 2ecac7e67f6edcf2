-- Runs examples/love in LÖVE, in a window under Xvfb. `make test-hosts` runs this.
-- It leaves a screenshot in build/hosts/love/pasture.png.
local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

describe("examples/love", function()
  it("has sheep that graze and drink, flee the wolf, and show their scores under the mouse", function()
    local output, status = shell.run [[
      set -e; home=$PWD/build/hosts/love; rm -rf "$home"; mkdir -p "$home"
      cp -R build/dist/pasture "$home/game"
      mv "$home/game/main.lua" "$home/game/game.lua"
      cp spec/hosts/love_probe.lua "$home/game/main.lua"
      env -u WHIM_BACKEND -u LUA_PATH -u LUA_CPATH XDG_DATA_HOME="$home" \
        xvfb-run -a -s "-screen 0 1280x720x24" timeout 100 love "$home/game"
      mv "$home/love/whim-pasture/pasture.png" "$home"]]
    assert.equal(0, status, output)
    expect.mentions(output, "backend portable, in a wall 0,", "selfcheck true")
    expect.mentions(
      output,
      "peace sheep graze",
      "peace sheep drink",
      "peace dog herd",
      "hunt sheep flee",
      "hunt dog chase"
    )
    assert.is_nil(output:find "peace sheep flee" or output:find "peace dog chase", output)
    assert.is_true(tonumber(output:match "wolf met (%d+)") > 0)
    expect.mentions(
      output:match "shown: [^\n]*",
      output:match "pointed at (%a+)" .. " the sheep|flee|   wolf is near"
    )
  end)
end)
