-- `make test-saves` sets WHIM_RESUME_WITH to the command that starts another Lua.
local cjson = require "cjson"
local describe_village = require "spec.saves.describe"
local example = require "spec.support.village"
local shell = require "spec.support.shell"
local whim = require "whim"

local OTHER_LUA = os.getenv "WHIM_RESUME_WITH"
local LAST = 170

describe("a village that is saved at random ticks", function()
  for seed = 1, OTHER_LUA and 3 or 1 do
    it(("ends the same in a fresh process (seed %d)"):format(seed), function()
      -- One while the tavern fills, one as the first raid comes, and others at any time.
      local rng, saved = whim.rng(seed), {}
      local ticks = { [rng:random(50, 64)] = true, [rng:random(125, 140)] = true }
      for _ = 1, OTHER_LUA and 6 or 1 do
        ticks[rng:random(LAST - 1)] = true
      end
      local ending = describe_village(example.play(example.new(seed), LAST, function(world)
        if ticks[world.now] then saved[#saved + 1] = example.save.write(world) end
      end))
      shell.with_files({ ["saves.json"] = cjson.encode(saved) }, function(folder)
        local command = "%s spec/saves/resume.lua %s/saves.json %d"
        local output, status = shell.run(command:format(OTHER_LUA or shell.lua, folder, LAST))
        assert.equal(0, status, output:sub(-2000))
        local count = 0
        for line in output:gmatch "[^\n]+" do
          count = count + 1
          assert(line == ending, ("the save of tick %d ends otherwise"):format(saved[count].now))
        end
        assert.equal(#saved, count)
      end)
    end)
  end
end)
