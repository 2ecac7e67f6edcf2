-- `make test-saves` sets WHIM_RESUME_WITH to the command that starts another Lua with its own C core.
local cjson = require "cjson"
local describe_village = require "spec.saves.describe"
local example = require "spec.support.village"
local shell = require "spec.support.shell"
local whim = require "whim"

local RESUME_WITH = os.getenv "WHIM_RESUME_WITH"
local LAST = 160

-- Any other Lua on this machine will do, since the portable back end needs no build.
local function another_lua()
  for _, name in ipairs(_VERSION == "Lua 5.1" and { "lua5.4", "lua5.3" } or { "luajit", "lua5.1" }) do
    local command = "WHIM_BACKEND=portable LUA_CPATH=';;' " .. name
    if select(2, shell.run(command .. [[ -e 'require "cjson"']])) == 0 then return command end
  end
end

-- One save while the tavern fills, one in the first raid, and others at any time.
local function play(seed)
  local rng, saved = whim.rng(seed), {}
  local ticks = { [rng:random(50, 64)] = true, [rng:random(125, 140)] = true }
  for _ = 1, RESUME_WITH and 6 or 1 do
    ticks[rng:random(LAST - 1)] = true
  end
  local world = example.play(example.new(seed), LAST, function(world)
    if ticks[world.now] then saved[#saved + 1] = example.save.write(world) end
  end)
  return saved, describe_village(world)
end

local function ends_alike(lua, saved, ending)
  shell.with_files({ ["saves.json"] = cjson.encode(saved) }, function(folder)
    local output, status = shell.run(("%s spec/saves/resume.lua %s/saves.json %d"):format(lua, folder, LAST))
    assert.equal(0, status, output:sub(-2000))
    local count = 0
    for line in output:gmatch "[^\n]+" do
      count = count + 1
      assert(line == ending, ("the save of tick %d ends otherwise"):format(saved[count].now))
    end
    assert.equal(#saved, count)
  end)
end

for seed = 1, RESUME_WITH and 3 or 1 do
  describe(("a village of seed %d that is saved at random ticks"):format(seed), function()
    local saved, ending
    setup(function()
      saved, ending = play(seed)
    end)

    it("ends the same in a fresh process", function()
      ends_alike(RESUME_WITH or shell.lua, saved, ending)
    end)

    local other = not RESUME_WITH and another_lua()
    if other then
      it("ends the same on another Lua", function()
        ends_alike(other, saved, ending)
      end)
    end
  end)
end
