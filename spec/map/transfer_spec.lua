local expect = require "spec.support.expect"
local maps = require "spec.support.maps"
local saves = require "spec.support.saves"
local whim = require "whim"

describe("a map's cells", function()
  it("go to an array row by row, and into one that is given", function()
    local map = whim.map({ width = 3, height = 2 }):set(2, 0, 5):set(0, 1, 7)
    local out = { 1, 1, 1, 1, 1, 1, 1, 1 }
    assert.equal(out, map:to_array(out))
    assert.same({ 0, 0, 5, 7, 0, 0 }, out)
  end)

  it("come from text, however it is indented or its lines end", function()
    for _, source in ipairs { "#.\n.7", "\n  #.\n\t.7 \n  ", "\239\187\191#.\r\n.7\r\n", { "#.", ".7" } } do
      maps.same({ 1, 0, 0, 7 }, whim.map { text = source }, "new")
      maps.same({ 1, 0, 0, 7 }, whim.map({ width = 2, height = 2 }):from_text(source), "from_text")
    end
    maps.same(
      { 0, 2, -1, 0 },
      whim.map { text = " ♣\n~ ", legend = { [" "] = 0, ["♣"] = 2, ["~"] = -1 } },
      "legend"
    )
  end)

  it("stay as they are when the text is wrong", function()
    local map = whim.map { text = "12\n34" }
    for _, case in ipairs {
      { "..\n.", "row 2 has 1 cells and row 1 has 2" },
      { "..\n.\27", 'row 2, column 2: "\\027" is not in the legend' },
      { "...", "the text is 3 by 1 cells, and this map is 2 by 2" },
      { "\n", "the text is empty" },
      { 5, "a string or a list of lines" },
      { "..\n..", "write one character", { wall = 1 } },
      { "..\n..", "must be a finite number", { ["."] = true } },
    } do
      expect.error(function()
        map:from_text(case[1], case[3])
      end, "map:from_text", case[2])
    end
    maps.same({ 1, 2, 3, 4 }, map, "unchanged")
    expect.error(function()
      whim.map { text = "..", width = 3 }
    end, "the text is 2 by 1 cells, not 3 by 1")
  end)

  it("are drawn as text, with walls and marks", function()
    local map = whim.map { text = "036\n981" }
    assert.equal(".36\n981", map:to_text())
    assert.equal("░░▒\n▓▓░", map:to_text { ramp = "░▒▓", low = 4, high = 8 })
    map:set_walls(whim.map { text = "...\n##." })
    assert.equal(
      "@36\nWWk",
      map:to_text { wall = "W", marks = { { x = 0, y = 0 }, { x = 2, y = 1, mark = "k" }, { x = 9, y = 9 } } }
    )
    assert.equal("..", whim.map({ text = "55" }):scale(0.1):to_text())
    assert.equal(
      "?1",
      whim.recipe("a / a", { a = whim.map { text = "05" } }):into(whim.map { text = ".." }):to_text()
    )
    expect.error(function()
      map:to_text { ramp = "\27[" }
    end, "printable")
    expect.error(function()
      map:to_text { marks = { { x = 0, y = 0, mark = "ab" } } }
    end, "mark 1", "one printable")
  end)
end)

describe("a map's save", function()
  it("keeps every bit through JSON, infinity and NaN too", function()
    local rng = whim.rng "saves"
    for _, size in ipairs(maps.SIZES) do
      local grid, count = { width = size[1], height = size[2] }, size[1] * size[2]
      local layers =
        { a = maps.make(grid, maps.values(rng, count)), b = maps.make(grid, maps.values(rng, count, 3)) }
      for _, source in ipairs { "a", "b", "a * 1e-40", "floor(a + 1) / b" } do
        local map = whim.recipe(source, layers):into(whim.map(grid))
        local copy = whim.map(grid):invert():restore(saves.through_json(map:save()))
        maps.same(map:to_array(), copy, source)
      end
    end
  end)

  it("is small where cells repeat", function()
    assert.equal(12, #whim.map({ width = 512, height = 512 }):save().cells)
  end)

  it("of version 1 still loads, and is what save writes", function()
    local map = whim.map({ width = 3, height = 2 }):restore(saves.fixture "map-1")
    maps.same({ 1, -2.5, 0, 0, 0, maps.float(0.1) }, map, "fixture")
    assert.same(saves.fixture "map-2", map:save())
    assert.same(map:to_array(), whim.map({ like = map }):restore(saves.fixture "map-2"):to_array())
  end)

  it("that is damaged, or of another size, changes nothing", function()
    local map = whim.map { text = "123\n456" }
    local cells = saves.fixture("map-1").cells
    for _, damaged in ipairs {
      "",
      cells:sub(7),
      cells:sub(2),
      cells .. "AAAAAA",
      "!" .. cells:sub(2),
      "EAAAAG",
      "AAAAAA______",
      5,
    } do
      local data = saves.fixture "map-1"
      data.cells = damaged
      expect.error(function()
        map:restore(data)
      end, "the save is damaged")
    end
    expect.error(function()
      map:restore(whim.map({ width = 2, height = 3 }):save())
    end, "size (2 by 3 against 3 by 2)")
    expect.error(function()
      map:restore(whim.rng(1):save())
    end, 'a save of "rng"')
    maps.same({ 1, 2, 3, 4, 5, 6 }, map, "unchanged")
  end)
end)
