local backend = require "spec.support.backend"
local expect = require "spec.support.expect"
local harness = require "spec.bench.harness"
local maps = require "spec.support.maps"
local saves = require "spec.support.saves"
local whim = require "whim"

local SEEDS, huge = tonumber(os.getenv "WHIM_SEEDS") or 1, math.huge

local function behind(walls)
  return whim.map({ like = walls }):set_walls(walls)
end

-- Dijkstra's search as the books give it. `found` has the starting values, and gets the rest.
local function dijkstra(grid, walls, costs, found)
  local settled = {}
  while true do
    local nearest
    for index, distance in pairs(found) do
      if not settled[index] and (not nearest or distance < found[nearest]) then nearest = index end
    end
    if not nearest then return found end
    settled[nearest] = true
    local column, row = (nearest - 1) % grid.width, math.floor((nearest - 1) / grid.width)
    for _, move in ipairs(maps.moves(grid, walls, column, row)) do
      local price = move[2] * grid.cell * (costs and (costs[nearest] + costs[move[1]]) / 2 or 1)
      found[move[1]] = math.min(found[move[1]] or huge, found[nearest] + price)
    end
  end
end

local function expected_field(grid, walls, costs, starts, options)
  local found, out_of_reach = dijkstra(grid, walls, costs, starts), {}
  for i = 1, #walls do
    if (found[i] or huge) > (options.limit or huge) then found[i] = nil end
    out_of_reach[i] = found[i] and 0 or 1
    if options.flee and found[i] then found[i] = found[i] * -options.flee end
  end
  return options.flee and dijkstra(grid, out_of_reach, costs, found) or found
end

-- Steps down to the end. Returns the cells on the way as "x,y", and the last.
local function descend(map, x, y)
  local way = {}
  while map:step(x, y, "down") do
    x, y = map:step(x, y, "down")
    way[#way + 1] = ("%d,%d"):format(math.floor(x), math.floor(y))
  end
  return " " .. table.concat(way, " ") .. " ", x, y
end

describe("distances", function()
  it("agrees with Dijkstra's search, with and without costs, a limit and fleeing", function()
    local rng = whim.rng "distances"
    for round = 0, 36 * SEEDS - 1 do
      local size = ({ { 1, 1 }, { 2, 9 }, { 17, 4 }, { 11, 9 }, { 9, 12 } })[round % 5 + 1]
      local grid, count = { width = size[1], height = size[2], cell = 0.5, x = -3 }, size[1] * size[2]
      local share = round % 7 < 2 and 0 or rng:random() * 0.3
      local walls, dearest = maps.walls(rng, count, share), ({ false, 4, 5000 })[round % 3 + 1]
      local map, costs, goals, starts =
        maps.make(grid, maps.values(rng, count), walls), dearest and {}, {}, {}
      for i = 1, dearest and count or 0 do
        costs[i] = rng:chance(0.3) and 0.25 or rng:random(dearest)
      end
      for i = 1, rng:random(3) do
        local column, row = rng:random(size[1]), rng:random(size[2])
        local index, x, y = (row - 1) * size[1] + column, map:center(column, row)
        goals[i], starts[index] = { x = x, y = y }, walls[index] == 0 and 0 or nil
      end
      local options = { cost = costs and maps.make(grid, costs) or nil, flee = round % 4 > 1 and 1.2 or nil }
      options.limit = round % 2 == 1 and rng:random() * 3 * (dearest or 1) or nil
      local expected = expected_field(grid, walls, costs, starts, options)
      for i, value in ipairs(map:distances(goals, options):to_array()) do
        local tolerance = expected[i] and 1e-6 * (1 + math.abs(expected[i])) or 0
        expect.near(expected[i] or huge, value, tolerance, ("round %d, cell %d"):format(round, i))
      end
    end
  end)

  it("is the same among a few walls as with costs of 1", function()
    local rng = whim.rng "few walls"
    for round = 1, backend.rounds(40, 3) * SEEDS do
      local walls, goals = whim.map { width = rng:random(20, 70), height = rng:random(20, 70) }, {}
      for _ = 1, rng:random(0, 12) do
        local x, y, across, down = rng:random(0, 69), rng:random(0, 69), rng:random(-1, 1), rng:random(-1, 1)
        for i = 0, rng:random(0, 30) do
          walls:set((x + i * across) % walls.width, (y + i * down) % walls.height, 1)
        end
      end
      for i = 1, rng:random(4) do
        goals[i] = { x = rng:random(0, walls.width - 1), y = rng:random(0, walls.height - 1) }
      end
      local options =
        { limit = round % 2 == 0 and rng:random() * 50 or nil, flee = round % 5 == 0 and 1.2 or nil }
      local plain = table.concat(behind(walls):distances(goals, options):to_array(), " ")
      options.cost = whim.map({ like = walls }):invert()
      assert(
        plain == table.concat(behind(walls):distances(goals, options):to_array(), " "),
        "round " .. round
      )
    end
  end)

  backend.c_only(it)("measures a corridor that winds for 300,000 cells", function()
    local lines, wall = {}, ("#"):rep(999)
    for i = 1, 599 do
      lines[i] = i % 2 == 1 and ("."):rep(1000) or i % 4 == 2 and wall .. "." or "." .. wall
    end
    local map = behind(whim.map { text = lines }):distances { { x = 0, y = 0 } }
    assert.same({ 1001, 299 * 1001 + 999 }, { map:at(999, 2), map:at(0, 598) })
  end)

  it("is 5 midway between goals 10 apart, and includes its limit", function()
    local map, goals = whim.map { width = 11, height = 1 }, { { x = 0, y = 0 }, { x = 10, y = 0 } }
    assert.same({ 0, 1, 2, 3, 4, 5, 4, 3, 2, 1, 0 }, map:distances(goals):to_array())
    local fine = whim.map({ width = 5, height = 1, cell = 0.1 }):distances(goals, { limit = 0.3 })
    maps.same({ 0, 0.1, 0.2, 0.3, huge }, fine, "a limit", 1e-7)
    for _, cell in ipairs(map:distances({}, { flee = 1.2 }):to_array()) do
      assert.equal(huge, cell)
    end
  end)

  local function crossing(river_cost, bridge)
    local cost = whim.map({ width = 9, height = 21 }):invert()
    for row = 0, 20 do
      cost:set(4, row, row == bridge and 1 or river_cost)
    end
    local way, x, y =
      descend(whim.map({ like = cost }):distances({ { x = 8, y = 0 } }, { cost = cost }), 3, 0)
    assert.same({ 8.5, 0.5 }, { x, y })
    return tonumber(way:match " 4,(%d+) ")
  end

  it("leads over a bridge 1 cell off, and through the river if the bridge is 20 off", function()
    assert.equal(1, crossing(5, 1))
    assert.equal(0, crossing(5, 20))
  end)

  it("leads round a cell that is lower, but dearer to enter", function()
    assert.equal(20, crossing(50, 20))
  end)

  it("keeps a slope behind a cost that dwarfs the others", function()
    local cost = whim.map { text = "..!......", legend = { ["."] = 1, ["!"] = 1e30 } }
    local map = whim.map({ like = cost }):distances({ { x = 0, y = 0 } }, { cost = cost })
    assert.equal(0.5, (select(2, descend(map, 8, 0))))
  end)

  it("with flee, leads past a threat and out of the door, not into a corner", function()
    local walls = whim.map {
      text = {
        ".......#" .. ("."):rep(40),
        ".......#" .. ("."):rep(40),
        "........" .. ("."):rep(40),
        ".......#" .. ("."):rep(40),
        ".......#" .. ("."):rep(40),
      },
    }
    local threats = { { x = 5, y = 4 } }
    assert.is_true(select(2, descend(behind(walls):distances(threats):scale(-1), 3, 2)) < 7)
    assert.is_true(select(2, descend(behind(walls):distances(threats, { flee = 1.2 }), 3, 2)) > 8)
  end)

  it("refuses what is wrong, changes nothing then, and makes no garbage", function()
    local walls, goals = whim.map { text = "..#" }, { { x = 0, y = 0 } }
    local map = behind(walls):from_array { 7, 8, 9 }
    for fragment, arguments in pairs {
      ["is a pair of braces missing?"] = { goals[1] },
      ["goal 2: y must be a finite number"] = { { goals[1], { x = 0, y = 0 / 0 } } },
      ["the cost at 1.5, 0.5 is 0"] = { goals, { cost = whim.map { text = "1.." } } },
      ["differ in size"] = { goals, { cost = whim.map { text = "1" } } },
      ["cost is the map that would be overwritten"] = { goals, { cost = map } },
      ["limit must be a number of at least 0"] = { goals, { limit = -1 } },
      ["flee must be a number above 0"] = { goals, { flee = -1.2 } },
    } do
      expect.error(function()
        map:distances(arguments[1], arguments[2])
      end, "map:distances", fragment)
    end
    maps.same({ 7, 8, 9 }, map, "refused")
    local options = { cost = whim.map { text = "12." }, flee = 1.2 }
    local function work()
      map:distances(goals, options)
    end
    assert.equal(0, harness.allocated(work))
  end)
end)

describe("the infinite cells of a distance field", function()
  local function field()
    return behind(whim.map { text = "...#." }):distances { { x = 0, y = 0 } }
  end

  it("are passed over by normalize, and stay as they are", function()
    maps.each_width(function(width)
      maps.same({ 0, 0.5, 1, huge, huge }, field():normalize(), width)
      maps.same(
        { 0, huge, huge, huge, huge },
        field():distances({ { x = 0, y = 0 } }, { limit = 0 }):normalize(),
        width
      )
      assert.same({ 0.5, 0.5, 1 }, { whim.recipe("1 - normalize(d)", { d = field() }):best() })
    end)
  end)

  it("are never chosen", function()
    maps.each_width(function()
      local map = field()
      assert.same({ 2.5, 0.5, 2 }, { map:best() })
      assert.equal(3, #map:top(5))
      assert.same({ 2, 3 }, { map:regions(1)[1].cells, map:regions(1)[1].total })
      assert.equal(1, #map:regions(1))
      assert.same({ 2.5, 0.5, -2 }, { whim.recipe("-d", { d = map }):worst() })
      assert.is_nil((map:worst(4.5, 0.5, 0)))
      assert.is_nil((whim.recipe("-d", { d = map }):best(4.5, 0.5, 0)))
      assert.equal(3, #whim.recipe("-d", { d = map }):top(5))
    end)
  end)

  it("are like the map's edge to blur and spread", function()
    maps.each_width(function(width)
      for _, change in ipairs { "blur", "spread" } do
        local whole, part = whim.map { width = 40, height = 5 }, whim.map { width = 19, height = 3 }
        local cells, expected = {}, {}
        for i = 0, 199 do
          local is_inside = i % 40 < 19 and i < 120
          cells[i + 1] = is_inside and i % 7 or huge
          part:set(i % 40, math.floor(i / 40), i % 7)
        end
        part[change](part)
        for i = 0, 199 do
          expected[i + 1] = cells[i + 1] < huge and part:at(i % 40, math.floor(i / 40)) or huge
        end
        maps.same(expected, whole[change](whole:from_array(cells)), width)
      end
    end)
  end)

  it("never spread in a blur, whichever row one is in", function()
    maps.each_width(function(width)
      for row = 0, 8 do
        local cells = {}
        for i = 1, 27 do
          cells[i] = i == 3 * row + 2 and huge or 5
        end
        maps.same(cells, whim.map({ width = 3, height = 9 }):from_array(cells):blur(), width)
      end
    end)
  end)

  it("give 0 when they are multiplied by 0", function()
    maps.each_width(function(width)
      local mask = whim.map { text = "11010" }
      maps.same({ 0, 0, 0, 0, 0 }, field():scale(0), width)
      maps.same({ 0, 1, 0, huge, 0 }, field():multiply(mask), width)
      maps.same({ 1, 1, 0, 1, 0 }, mask:add(field(), 0), width)
      maps.same({ 0, 1, 0, huge, 0 }, mask:multiply(field()), width)
    end)
  end)

  it("go through arrays, saves, text and the recorder", function()
    local map = field()
    maps.same({ 0, 1, 2, huge, huge }, behind(map):from_array(map:to_array()), "an array")
    maps.same({ 0, 1, 2, huge, huge }, behind(map):restore(saves.through_json(map:save())), "a save")
    assert.equal("012#9", map:to_text { ramp = "0123456789" })
    local heat = require("whim.tools.plot.heat").grid(map, 9, 9)
    assert.same({ 0, 40, 80, 81, 81 }, heat.levels)
  end)

  it("are as far as can be, in an input", function()
    local near = { input = "sample(world.field, target)", range = { 4, 0 } }
    local package = whim.package {
      name = "p",
      decisions = { { name = "go", targets = "world.spots", considerations = { near } } },
    }
    local world = { field = field(), spots = { { x = 4, y = 0 }, { x = 2, y = 0 } } }
    assert.same(
      { "go", world.spots[2], 0.5 },
      { whim.brain({ world = world, packages = { package } }):think(0) }
    )
  end)
end)
