-- The sanitized build is what gives this file its teeth.
local backend = require "spec.support.backend"
local core = require "whim.backend"
local maps = require "spec.support.maps"
local whim = require "whim"

local NUMBERS = { 0, 1, -1, 2.5, 7, 40, -3e9, 1e300, 1e-300, math.huge, -math.huge, 0 / 0 }

-- The arguments of each function, a letter each.
local SIGNATURES = {
  "map_at mnn",
  "map_set mnnn",
  "map_set_walls mm",
  "map_scale mn",
  "map_add mmn",
  "map_multiply mm",
  "map_normalize m",
  "map_blur m",
  "map_spread mnn",
  "map_step mnnn",
  "map_stamp msnnn",
  "map_stamp_all mstnkk",
  "map_flood mcnnnn",
  "map_shine msnnn",
  "map_shine msnnnnnn",
  "map_distances mmtnkkn",
  "sees mnnnn",
  "map_read mt",
  "map_write mt",
  "map_unpack mk",
  "shape nt",
  "query_best rnnnn",
  "query_top rnnnnn",
  "query_regions rnnnn",
  "query_at rnnn",
  "query_into rnnnm",
}

describe("the core's maps and recipes", function()
  backend.c_only(it)("answer or raise, whatever they are given", function()
    local rng, pools = whim.rng "core", { n = NUMBERS, m = {}, r = {}, k = { "x", "AAAAAA" } }
    pools.s = { core.shape(0, { 1 }), core.shape(2, { 1, 1, 1, 1, 0, 1 }) }
    pools.c = { whim.curve("inverse")._core }
    pools.t = { {}, NUMBERS, { { x = 1 }, { x = -1e300 } } }
    local function any(kind)
      if kind == "n" and rng:chance(0.6) then return rng:random(0, 9) end
      local pool = pools[kind]
      return pool[rng:random(#pool)]
    end
    for i, cell in ipairs { 1, 1, 0.5, 0, -1, 0 / 0, 1e-300 } do
      pools.m[i] = core.map(i == 3 and 1 or 9, 70, cell, 0, i > 4 and any "n" or 0, any "n")
      pools.r[i] = pools.m[i]
    end
    while #pools.r < 40 do
      local code = { -1 }
      for i = 2, rng:random(8) do
        code[i] = rng:chance(0.5) and -rng:random(6) or rng:random(0, 22)
      end
      pools.r[#pools.r + 1] = core.recipe(code, { any "m", any "m", any "s", any "c", any "n" })
    end
    local answered = {}
    maps.each_width(function()
      for _ = 1, 2500 do
        local name, letters = SIGNATURES[rng:random(#SIGNATURES)]:match "(%S+) (%S+)"
        local a = {}
        for i = 1, #letters do
          local at = rng:random(6)
          a[i] = any(rng:chance(0.05) and ("nmrsct"):sub(at, at) or letters:sub(i, i))
        end
        answered[name] = pcall(core[name], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]) or answered[name]
      end
    end)
    for _, signature in ipairs(SIGNATURES) do
      assert.is_true(answered[signature:match "%S+"], signature)
    end
  end)

  it("have shortcuts that answer plain calls as the checked methods do, and pass on the rest", function()
    if not core.map_shortcut then return end
    local map = whim.map { text = "1234\n5678\n9.19", plane = "xz", outside = 7 }
    local recipe = whim.recipe("-a", { a = map })
    local cores = { [map] = map._core, [recipe] = recipe._core }
    local function passed_on(...)
      return "passed on", select("#", ...), ...
    end
    local at, best = core.map_shortcut("at", cores, passed_on), core.map_shortcut("best", cores, passed_on)
    local worst = core.map_shortcut("worst", cores, passed_on)
    local position = setmetatable({ y = 0 }, { __index = { x = 1.5, z = 1.5 } })
    assert.same({ 6, 6, 7 }, { at(map, 1, 1), at(map, position), at(map, -1, 1) })
    assert.same({ 0.5, 2.5, 9 }, { best(map, 1, 1) })
    assert.same({ 3.5, 2.5, 9 }, { best(map, 3, 0, nil) })
    assert.same({ 0.5, 2.5, -9 }, { worst(recipe) })
    assert.same({ 2.5, 1.5, 7 }, { best(map, position, 1) })
    assert.same({ 2.5, 1.5, -7 }, { worst(recipe, 1.5, 1.5, 1) })
    assert.equal(1, select("#", best(map, -9, 0, 1)))
    assert.is_nil(best(map, -9, 0, 1))
    for _, method in ipairs { at, best, worst } do
      assert.same({ "passed on", 0 }, { method() })
      assert.same({ "passed on", 2, 1, 1 }, { method(1, 1) })
      for _, wrong in ipairs { {}, { 1 }, { "1", 1 }, { 1, math.huge }, { { x = 1, y = 1 } }, { true, 1 } } do
        assert.same({ "passed on", 3, map, wrong[1], wrong[2] }, { method(map, wrong[1], wrong[2]) })
      end
      assert.same({ "passed on", 2, map, 1 }, { method(map, 1) })
    end
    assert.equal("passed on", (at(recipe, 1, 1)))
    local centred = whim.recipe("a * near", { a = map, near = whim.template { radius = 1 } })
    cores[centred] = centred._core
    assert.equal("passed on", (best(centred)))
    for _, radius in ipairs { -1, 0 / 0, "1", false } do
      assert.equal("passed on", (best(map, 1, 1, radius)))
      assert.equal("passed on", (best(recipe, position, radius)))
    end
  end)

  backend.c_only(it)("refuse code that is malformed", function()
    local sources = { whim.map({ text = "1" })._core, whim.curve("linear")._core }
    local ADD = core.recipe_operations.ADD
    for _, code in ipairs { {}, { ADD }, { -1, -1 }, { -3 }, { -2 }, { -1, -2, ADD }, { -1, 99 }, { 0 / 0 } } do
      assert.is_nil(core.recipe(code, sources))
    end
  end)
end)
