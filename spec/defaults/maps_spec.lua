-- Maps, noise and generators refuse what they do not understand, and lose nothing on the way to text or a save.
local expect = require "spec.support.expect"
local saves = require "spec.support.saves"
local whim = require "whim"

describe("an argument too many", function()
  local map, other = whim.map { text = "12\n34" }, whim.map { text = "00\n10" }
  local near, here, rng = whim.template { radius = 1 }, { x = 1, y = 1 }, whim.rng(1)
  local recipe, noise, loot = whim.recipe("a", { a = map }), whim.noise { seed = 1 }, whim.weighted { a = 1 }
  local walk, unpack = whim.walk { seed = 1 }, table.unpack or unpack -- luacheck: ignore
  local crowd = whim.crowd { capacity = 1, packages = { whim.package { name = "p" } }, seed = 1 }

  -- stylua: ignore
  local CALLS = {
    { noise, "at", 1, 2, 3 }, { noise, "at", here }, { noise, "fill", whim.map { like = map } },
    { whim.brain { seed = 1 }, "think", 0 }, { whim.brain { seed = 1 }, "update", 0 },
    { whim.brain { seed = 1 }, "finish", 0, true }, { whim.brain { seed = 1 }, "explain", 0, {} },
    { crowd, "gather", { {} } }, { crowd, "think", 0, 1, 1 }, { crowd, "dispatch", 0 }, { crowd, "changed" },
    { crowd, "enable", 1, "p", true, {} }, { crowd, "add_priority", { boost = 2 }, 1 }, { crowd, "finish", 1, 0, true },
    { whim.drift { seed = 1 }, "at", 1 }, { walk, "at", 1 }, { walk, "pin", 1, 2 },
    { rng, "random", 1, 2 }, { rng, "chance", 1 }, { rng, "normal", 0, 1 }, { rng, "bounded_normal", 0, 1 },
    { rng, "scatter", 1 }, { rng, "split", 1 }, { rng, "pick", { 1 }, "best" }, { rng, "shuffle", {} },
    { rng, "sample", { 1 }, 1 },
    { whim.filter.chance { chance = 1, seed = 1 }, "next", 1 }, { whim.filter.crit { chance = 1, seed = 1 }, "next", 1 },
    { whim.filter.float { seed = 1 }, "next" }, { whim.filter.bag { items = { 1 }, seed = 1 }, "next" },
    { loot, "pick", rng, {} }, { loot, "pick_many", 1, rng, {} }, { loot, "take", 1, rng, {} },
    { loot, "set", "a", 1 }, { loot, "chance", "a", {} }, { loot, "chances", {} },
    { map, "at", 1, 1, 0 }, { map, "at", here }, { map, "locate", 1, 1, 0 }, { map, "locate", here },
    { map, "center", 1, 1 }, { map, "set", 1, 1, 2 }, { map, "set", here, 2 }, { map, "step", here, "up" },
    { map, "stamp", near, 1, 1, 2 }, { map, "stamp", near, here, 2 }, { map, "flood", near, here, 2 },
    { map, "stamp_all", near, {}, {} }, { map, "scale", 1 }, { map, "add", other, 1 }, { map, "multiply", other },
    { map, "blur" }, { map, "invert" }, { map, "normalize" }, { map, "spread", {} }, { map, "clear" },
    { map, "best", 1, 1, 2 }, { map, "worst", here, 2 }, { map, "top", 1, here, {} }, { map, "regions", 1, 1, 1, 2 },
    { recipe, "at", 1, 1, 2 }, { recipe, "best", here, 2 }, { recipe, "into", map, 1, 1, 2 },
  }

  it("is refused by every call, which works without it", function()
    for _, call in ipairs(CALLS) do
      local object, name, arguments = call[1], call[2], { unpack(call, 3) }
      object[name](object, unpack(arguments))
      arguments[#arguments + 1] = 77
      expect.error(function()
        object[name](object, unpack(arguments))
      end, ":" .. name .. ": 77 is an argument too many")
    end
    expect.error(function()
      whim.rng(3, 4)
    end, "whim.rng: 4 is an argument too many")
  end)

  it("is not the value that best gives after x and y", function()
    local heights = whim.map { text = "12\n34" }
    assert.equal(3, heights:at(other:best()))
    assert.same({ 1, 2 }, { heights:locate(other:best()) })
  end)
end)

describe("a table that is no list", function()
  local function filled(count, key, value)
    local list = {}
    for i = 1, count do
      list[i] = { x = 0, y = 0 }
    end
    list[key] = value
    return list
  end

  it("is refused by shuffle, sample and stamp_all, which then change nothing", function()
    local rng, map, near, unit =
      whim.rng(1), whim.map { text = "0" }, whim.template { radius = 1 }, { x = 0, y = 0 }
    for _, list in ipairs {
      { [1] = unit, [2] = unit, [7] = unit },
      { ann = unit },
      filled(3, "boss", unit),
      filled(100, "boss", unit),
      filled(100, 0, unit),
      filled(100, 205, unit),
      filled(100, 99, nil),
      map,
    } do
      expect.error(function()
        rng:shuffle(list)
      end, "rng:shuffle", "the array")
      expect.error(function()
        rng:sample(list, 1)
      end, "rng:sample", "the array")
      expect.error(function()
        map:stamp_all(near, list)
      end, "map:stamp_all", "units")
    end
    expect.error(function()
      rng:shuffle(filled(100, 30, nil))
    end, "entry 30 of the array is nil")
    assert.same(whim.rng(1):save(), rng:save())
    assert.equal(0, map:at(0, 0))
  end)

  it("is refused by from_array", function()
    expect.error(function()
      whim.map({ text = "00" }):from_array { 1, 2, [7] = 3 }
    end, "map:from_array", "the array")
  end)

  it("is not one that was filled backwards", function()
    local list = {}
    for i = 50, 1, -1 do
      list[i] = i
    end
    assert.equal(50, #whim.rng(1):sample(list, 50))
  end)
end)

describe("a map of whole numbers from 0 to 9", function()
  it("comes back the same through to_text", function()
    for _, text in ipairs { "..#", "123", "###", "...", "777\n778", "0123456789" } do
      local map = whim.map { text = text }
      assert.same(map:to_array(), whim.map({ text = map:to_text() }):to_array())
    end
  end)

  it("counts along any ramp that has room, and is stretched over one that has not", function()
    assert.equal("###", whim.map({ text = "###" }):to_text { ramp = ".#" })
    assert.equal(".#", whim.map({ text = "38" }):to_text { ramp = ".#" })
    assert.equal(".59", whim.map({ text = "123" }):to_text { low = 1 })
  end)
end)

describe("a map's save", function()
  local function new(change)
    local options = { width = 3, height = 2, cell = 0.1, x = -1 / 3, y = 5 }
    for key, value in pairs(change) do
      options[key] = value
    end
    return whim.map(options)
  end

  it("is refused on another grid", function()
    local data = saves.through_json(new({}):from_array({ 1, 2, 3, 4, 5, 6 }):save())
    assert.equal(6, new({}):restore(data):to_array()[6])
    for _, case in ipairs {
      { { cell = 2 }, "cell (0.1 against 2)" },
      { { width = 2, height = 3 }, "size (3 by 2 against 2 by 3)" },
      { { x = 0 }, "corner" },
      { { y = 6 }, "corner" },
      { { plane = "xz" }, 'plane ("xy" against "xz")' },
    } do
      local map = new(case[1])
      expect.error(function()
        map:restore(data)
      end, "map:restore", "different grids", case[2])
      assert.equal(0, map:to_array()[6])
    end
  end)

  it("opens in version 1 on any grid of its size", function()
    assert.equal(1, new({}):restore(saves.fixture "map-1"):to_array()[1])
  end)
end)
