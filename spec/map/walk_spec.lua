local maps = require "spec.support.maps"
local whim = require "whim"

describe("walking:", function()
  it("flood agrees with a plain search", function()
    local rng = whim.rng "floods"
    for _, size in ipairs(maps.SIZES) do
      for _, share in ipairs { 0, 0.15, 0.35 } do
        local grid, count = { width = size[1], height = size[2], cell = 2, x = 10 }, size[1] * size[2]
        local walls, before, radius =
          maps.walls(rng, count, share), maps.values(rng, count), rng:random(1, 40)
        local column, row, expected = rng:random(size[1]), rng:random(size[2]), {}
        local distances = maps.distances(grid, walls, (row - 1) * size[1] + column)
        for i = 1, count do
          local share_of_radius = (distances[i] or math.huge) * 2 / radius
          expected[i] = before[i] + (share_of_radius <= 1 and 3 * (1 - share_of_radius / 2) or 0)
        end
        local map = maps.make(grid, before, share > 0 and walls or nil)
        local x, y = map:center(column, row)
        map:flood(whim.template { radius = radius, curve = { "inverse", low = 0.5 } }, x, y, 3)
        maps.same(expected, map, "flood", 1e-6)
      end
    end
  end)

  it("flood cuts no corner, and adds nothing from a wall or from off the map", function()
    local walls = whim.map { text = ".#\n#." }
    local map, template = whim.map({ like = walls }):set_walls(walls), whim.template { radius = 9 }
    maps.same({ 1, 0, 0, 0 }, map:flood(template, 0, 0):flood(template, 1, 0):flood(template, -1, 0), "flood")
  end)

  it("step takes the best walkable neighbour, a straight one on a tie, or none", function()
    local rng, grid = whim.rng "steps", { width = 9, height = 7 }
    local values, walls = maps.values(rng, 63, 5), maps.walls(rng, 63, 0.25)
    local map = maps.make(grid, values, walls)
    for direction, sign in pairs { up = 1, down = -1 } do
      for index, column, row in maps.cells(grid) do
        local best = index
        for _, move in ipairs(maps.moves(grid, walls, column, row)) do
          if sign * values[move[1]] > sign * values[best] then best = move[1] end
        end
        local expected = { (best - 1) % 9 + 0.5, math.floor((best - 1) / 9) + 0.5, values[best] }
        assert.same(best == index and {} or expected, { map:step(column, row, direction) })
      end
    end
    assert.is_nil(map:step(-1, 0))
  end)

  it("steps up a flood arrive at its source", function()
    local walls = whim.map { text = { "..#..", "..#..", "....." } }
    local scent = whim.map({ like = walls }):set_walls(walls):flood(whim.template { radius = 20 }, 4, 0)
    local x, y, steps = 0.5, 0.5, 0
    while scent:step(x, y) do
      steps, x, y = steps + 1, scent:step(x, y)
    end
    assert.same({ 4.5, 0.5, 6 }, { x, y, steps })
  end)
end)

describe("a window of a map too large for the cache", function()
  it("floods and answers as it does on a small one, at its first cell and its last", function()
    local reach = whim.template { radius = 5 }
    local function play(side, x, y, toward)
      local walls = whim.map({ width = side, height = side, x = x, y = y }):set(1.5 * toward, 0.5 * toward, 1)
      local map = whim.map({ like = walls }):set_walls(walls):flood(reach, 0.5 * toward, 0.5 * toward)
      return { map:regions(0.01, 0, 0, 9), map:best(4.5 * toward, 0.5 * toward, 2) }
    end
    assert.same(play(9, 0, 0, 1), play(800, 0, 0, 1))
    assert.same(play(9, -9, -9, -1), play(800, -800, -800, -1))
  end)
end)
