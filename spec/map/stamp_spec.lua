local expect = require "spec.support.expect"
local maps = require "spec.support.maps"
local whim = require "whim"

local f = maps.float

describe("a stamp", function()
  it("at a corner falls off as 1 - d/R, the same way along both sides, and does not wrap", function()
    local template, diagonal = whim.template { radius = 2 }, 1 - math.sqrt(2) / 2
    local tall = whim.map({ width = 3, height = 7 }):stamp(template, 0, 0)
    local wide = whim.map({ width = 7, height = 3 }):stamp(template, 0, 0)
    local corner = { { 1, 0.5 }, { 0.5, diagonal } }
    for _, x, y in maps.cells(tall) do
      expect.near((corner[x + 1] or {})[y + 1] or 0, tall:at(x, y), 1e-7)
      assert.equal(tall:at(x, y), wide:at(y, x))
    end
  end)

  it("centred off the map still reaches onto it", function()
    local map, template = whim.map { width = 3, height = 1 }, whim.template { radius = 4 }
    maps.same({ 0.5, 0.25, 0 }, map:stamp(template, -2, 0):stamp(template, 1e300, -1e300), "off")
  end)

  it("of radius 0 is one cell, and one larger than the map covers it", function()
    local map = whim.map { width = 3, height = 1 }
    for _, method in ipairs { "stamp", "flood" } do
      maps.same({ 0, 2, 0 }, map[method](map:clear(), whim.template { radius = 0 }, 1, 0, 2), method)
      maps.same(
        { 1, 0.99, 0.98 },
        map[method](map:clear(), whim.template { radius = 100 }, 0, 0),
        method,
        1e-7
      )
    end
    maps.same({ 1, 1, 1 }, map:clear():flood(whim.template { radius = 1e300 }, 0, 0), "endless")
  end)

  it("agrees with plain loops at every offset, edge and vector width, singly and all at once", function()
    local rng = whim.rng "stamps"
    for _, size in ipairs(maps.SIZES) do
      local grid = { width = size[1], height = size[2], cell = 0.5, x = -3, y = 2 }
      local radius, before = rng:random(1, 24) / 4, maps.values(rng, size[1] * size[2])
      local units, expected = {}, {}
      for column = -4, size[1] + 4 do
        local row = rng:random(-4, size[2] + 4)
        units[#units + 1] =
          { x = column / 2 - 2.9, y = row / 2 + 2.4, power = f(rng:random() - 0.5), column, row }
      end
      for i, column, row in maps.cells(grid) do
        expected[i] = before[i]
        for _, unit in ipairs(units) do
          local distance = math.sqrt((column - unit[1]) ^ 2 + (row - unit[2]) ^ 2) / 2
          expected[i] = f(expected[i] + f(f(math.max(1 - distance / radius, 0)) * unit.power))
        end
      end
      local template = whim.template { radius = radius }
      maps.each_width(function()
        maps.same(expected, maps.make(grid, before):stamp_all(template, units, { strength = "power" }), "all")
        local map = maps.make(grid, before)
        for _, unit in ipairs(units) do
          map:stamp(template, unit, unit.power)
        end
        maps.same(expected, map, "singly")
      end)
    end
  end)

  it("reads units through __index, even one that uses maps meanwhile", function()
    local map, other, dot = whim.map { text = "..." }, whim.map { text = "..." }, whim.template { radius = 0 }
    local unit = setmetatable({}, {
      __index = function(_, key)
        other:stamp_all(dot, { { x = 1, y = 0 } }):blur()
        return key == "x" and 2 or 0
      end,
    })
    maps.same({ 3, 0, 3 }, map:stamp_all(dot, { { x = 0, y = 0 }, unit }, { strength = 3 }), "index")
  end)
end)

describe("a template", function()
  local function profile(options, method)
    local map = whim.map { width = 10, height = 1 }
    return map[method or "stamp"](map, whim.template(options), 0, 0)
  end

  it("comes ready-made for proximity, threat and a ring", function()
    local near, threat = {}, {}
    for d = 0, 9 do
      near[d + 1], threat[d + 1] = math.max(1 - d / 8, 0), math.max(1 - (d / 8) ^ 4, 0)
    end
    maps.same(near, profile { "proximity", radius = 8 }, "proximity")
    maps.same(threat, profile { kind = "threat", radius = 8 }, "threat", 1e-7)
    maps.same({ 0, 0, 0, 0, 0, 0.5, 1, 0.5, 0, 0 }, profile { "ring", radius = 8 }, "ring")
    maps.same({ 0, 0, 0, 0, 0, 0, 0, 1, 0, 0 }, profile { "ring", radius = 8, inner = 6 }, "thin ring")
  end)

  it("takes a Lua function as its curve", function()
    local options = {
      radius = 10,
      curve = function(x)
        return x <= 0.3 and 1 or 0.25
      end,
    }
    local expected = { 1, 1, 1, 1, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25 }
    maps.same(expected, profile(options), "stamp")
    maps.same(expected, profile(options, "flood"), "flood")
  end)

  it("reaches its radius although cells do not divide it exactly", function()
    local disc = whim.template { radius = 0.3, curve = { "linear", slope = 0, offset = 1 } }
    local map = whim.map { width = 5, height = 1, cell = 0.1 }
    maps.same({ 1, 1, 1, 1, 0 }, map:stamp(disc, 0, 0), "stamp")
    maps.same({ 2, 2, 2, 2, 0 }, map:flood(disc, 0, 0), "flood")
  end)

  it("is exactly 0 at its radius, although the division is a hair over", function()
    local map = whim.map { width = 9, height = 1, cell = 0.3 }
    assert.is_true(2.1 / 0.3 > 7)
    assert.equal(0, map:stamp(whim.template { radius = 2.1 }, 0, 0):to_array()[8])
  end)

  it("refuses what is wrong", function()
    for _, case in ipairs {
      { { radius = -1 }, "radius must be a number of at least 0" },
      { { radius = math.huge }, "not infinity" },
      { { "rign", radius = 3 }, 'did you mean "ring"?' },
      { { "ring", radius = 3, inner = 3 }, "must be below its radius" },
      { { "threat", radius = 3, curve = "linear" }, 'unknown key "curve" for a threat template' },
      { { radius = 9, curve = { "piecewise", points = { { 0, 1 }, { 9, 0 } } } }, "divide each distance" },
    } do
      expect.error(function()
        whim.template(case[1])
      end, "whim.template", case[2])
    end
  end)
end)
