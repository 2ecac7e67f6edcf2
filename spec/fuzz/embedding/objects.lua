-- Moves that take objects and release them. Only its handle keeps each alive, and Lua uses a twin alike.
local contract = require "spec.fuzz.embedding.contract"
local h = require "whim_h"
local spoil = require "spec.fuzz.spoil"
local whim = require "whim"

local call, check, mostly, odd_integer = contract.call, contract.check, contract.mostly, contract.odd_integer
local pick, random = spoil.pick, math.random

local WIDTH, HEIGHT, ENTRIES, LARGEST_FLOAT = 9, 5, 3, 3.4028234663852886e38
local PLACE = 4 -- of the object, among the arguments of h.take
local ODD_PLACES = { 0, 1, PLACE + 1, 1e6, 2 ^ 31 - 1, -PLACE - 1, -999, h.REGISTRY, h.REGISTRY - 9, -2 ^ 31 }

local MAKERS = {
  map = function()
    return whim.map { width = WIDTH, height = HEIGHT, cell = 2, x = -4, outside = 3 }
  end,
  template = function()
    return whim.template { radius = 5 }
  end,
  weighted = function()
    return whim.weighted { { 0, 3 }, { 1, 0 }, { 2, 6 } }
  end,
  recipe = function()
    local map = whim.map { text = "1.32\n.9.4\n5..9", cell = 2 }
    map:set_walls(whim.map { text = "....\n.#..\n....", cell = 2 })
    return whim.recipe("a * near", { a = map, near = whim.template { radius = 5 } })
  end,
  rng = function()
    return whim.rng(7)
  end,
}
local KINDS = { "map", "template", "weighted", "recipe", "rng" }

local function release(game, handle)
  repeat
    local status = call(game, {}, "release", handle)
  until status ~= "ARGUMENT"
end

--- The handle for an object of some kind, and its twin. It is taken when first needed.
local function taken(game, kind)
  local map = kind == "template" and taken(game, "map") or nil
  while not game.handles[kind] do
    game.handles[kind] = select(3, call(game, {}, "take", kind, pick { PLACE, -1 }, map, MAKERS[kind]()))
    game.twins[kind] = MAKERS[kind]()
  end
  return game.handles[kind], game.twins[kind]
end

local function is_finite(number)
  return math.abs(number) < math.huge
end

local moves = {}

function moves.take_wrongly(game)
  local kind, other = pick(KINDS), pick(KINDS)
  local map, place, value = taken(game, "map"), PLACE, MAKERS[other]()
  local way = random(4)
  if way == 1 then
    place = pick(ODD_PLACES)
  elseif way == 2 then
    kind, value = pick { kind, "crowd" }, random(2) == 1 and { _core = spoil.junk() } or spoil.junk()
  elseif way == 3 then
    kind, value = "weighted", whim.weighted { { "a", "agent.luck" } }
  elseif kind == other then
    kind, map, value = "template", nil, MAKERS.template()
  end
  local _, _, handle = call(game, { ARGUMENT = true }, "take", kind, place, map, value)
  check(game, not handle, "a take that fails gives NULL")
end

function moves.take_again(game)
  local _, _, handle = call(game, {}, "take", "crowd", PLACE, nil, game.crowd)
  check(game, not handle or handle == game.handle, "one crowd has one handle")
  release(game, handle)
end

function moves.release(game)
  local kind = pick(KINDS)
  local handle = game.handles[kind]
  release(game, handle)
  game.handles[kind] = nil
  if handle then call(game, { LUA = true }, "release", handle) end
end

function moves.stamp(game)
  local map, twin = taken(game, "map")
  local shape, template = taken(game, "template")
  local x, y = mostly(random(-9, 20), spoil.number), mostly(random(-5, 15), spoil.number)
  local strength = mostly(random(-2, 2), spoil.number)
  local is_right = is_finite(x) and is_finite(y) and math.abs(strength) <= LARGEST_FLOAT
  map, shape = mostly(map, nil), mostly(shape, nil)
  if
    call(game, { ARGUMENT = not (is_right and map and shape) }, "add_stamp", map, shape, x, y, strength)
    == "OK"
  then
    twin:stamp(template, x, y, strength)
  end
end

function moves.sample(game)
  local map, twin = taken(game, "map")
  local column, row = random(0, WIDTH - 1), random(0, HEIGHT - 1)
  if random(8) == 1 then
    h.clear(map)
    twin:clear()
  end
  h.write_cell(map, column, row, 0.5)
  twin:set(2 * column - 3, 2 * row + 1, 0.5)
  local x, y = mostly(random(-6, 16), spoil.number), mostly(random(-2, 12), spoil.number)
  local value, wanted = h.sample(map, x, y), is_finite(x) and is_finite(y) and twin:at(x, y) or 3
  check(game, value == wanted or value ~= value and wanted ~= wanted, "C and Lua read one cell")
end

local function any_point()
  return mostly(random(-6, 16), spoil.number), mostly(random(-2, 12), spoil.number)
end

-- Where Lua refuses a number, C finds nothing.
local function is_place(place, ok, x, y, value)
  return place[1] == (ok and x or nil) and place[2] == y and place[3] == value
end

function moves.ask(game)
  local map, twin = taken(game, "map")
  local recipe, twin_recipe = taken(game, "recipe")
  local x, y = any_point()
  local radius, way = mostly(pick { 0, 3, math.huge }, spoil.number), pick { "up", "down" }
  local best, step = { h.best(recipe, x, y, radius) }, { h.step(map, x, y, way == "down") }
  check(game, is_place(best, pcall(twin_recipe.best, twin_recipe, x, y, radius)), "C and Lua find one best")
  check(game, is_place(step, pcall(twin.step, twin, x, y, way)), "C and Lua take one step")
  local to_x, to_y = any_point()
  local ok, sees = pcall(twin.sees, twin, x, y, to_x, to_y)
  check(game, h.sees(map, x, y, to_x, to_y) == (ok and sees), "C and Lua see alike")
end

function moves.draw(game)
  local rng, twin = taken(game, "rng")
  local a, b = odd_integer(0), odd_integer(6)
  check(game, h.random(rng) == twin:random(), "C and Lua draw one number")
  check(game, h.random_between(rng, a, b) == twin:random(math.min(a, b), math.max(a, b)), "and one integer")
  check(game, h.random_normal(rng, 1, 2) == twin:normal(1, 2), "and one normal number")
end

function moves.pick(game)
  local weighted, twin = taken(game, "weighted")
  local rng, twin_rng = taken(game, "rng")
  local entry, weight = mostly(random(0, ENTRIES - 1), odd_integer), mostly(random(0, 1), spoil.number)
  local handle = mostly(weighted, nil)
  local is_right = handle and entry >= 0 and entry < ENTRIES and weight >= 0 and is_finite(weight)
  if call(game, { ARGUMENT = not is_right }, "set_weight", handle, entry, weight) == "OK" then
    twin:set(entry, weight)
  end
  for _ = 1, 8 do
    check(game, h.pick(weighted, rng) == (twin:pick(twin_rng) or -1), "C and Lua pick one entry")
  end
end

return moves
