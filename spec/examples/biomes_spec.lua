local fit = require "spec.support.fit"
local shell = require "spec.support.shell"
local whim = require "whim"

local path = package.path
package.path = "examples/biomes/?.lua;" .. path
local layers, new_chunk = require "layers", require "chunk"
package.path, package.loaded.layers, package.loaded.chunk = path, nil, nil

local WARMTH = { freezing = 1, cold = 2, temperate = 3, warm = 4 }

describe("the biomes example", function()
  it("makes chunks that are pieces of one world, in any order, near the origin and far from it", function()
    for _, corner in ipairs { -12, 3e7 } do
      local whole = new_chunk(1, corner, corner, 24)
      for _, place in
        ipairs(whim.rng(corner):shuffle { { 0, 0 }, { 12, 0 }, { 0, 12 }, { 12, 12 }, { 5, 7 } })
      do
        for row, cells in ipairs(new_chunk(1, corner + place[1], corner + place[2], 12)) do
          for column, cell in ipairs(cells) do
            assert.same(whole[place[2] + row][place[1] + column], cell)
          end
        end
      end
    end
  end)

  it("keeps touching climates within one step, so that warm never touches freezing", function()
    local borders = {}
    for seed = 1, 6 do
      local rows = new_chunk(seed, -32, -32, 64)
      for y = 2, 63 do
        for x = 1, 63 do
          local here = WARMTH[rows[y][x].climate]
          for _, cell in ipairs { rows[y + 1][x], rows[y - 1][x + 1], rows[y][x + 1], rows[y + 1][x + 1] } do
            local there = WARMTH[cell.climate]
            if here and there and here < there then borders[here .. there] = true end
            if here and there and here > there then borders[there .. here] = true end
          end
        end
      end
    end
    assert.same({ ["12"] = true, ["23"] = true, ["34"] = true }, borders)
  end)

  it("draws warm biomes as desert 50, savanna 33, plains 17", function()
    local biomes = layers.biomes(whim.rng(1), function()
      return "warm"
    end)
    local index, x = { desert = 1, savanna = 2, plains = 3 }, 0
    local function draw()
      x = x + 1
      return index[biomes(x, 0).biome]
    end
    fit.counts({ 0.5, 0.33, 0.17 }, 3000, draw, function()
      return x % 8 == 0 and draw() and 1 or draw()
    end)
  end)

  it("fills its window one chunk a tick, and then stops", function()
    for ticks, missing in pairs { [3] = 7, [99] = 0 } do
      local output, status = shell.whim("run examples/biomes --ticks " .. ticks)
      assert.equal(0, status, output)
      assert.equal(missing * 16 * 16, select(2, output:match("^(.*)\n%. desert"):gsub("%?", "")))
    end
  end)
end)
