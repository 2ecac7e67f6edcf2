-- Random queries in random worlds give what a brute-force search does, however the world is held.
local backend = require "spec.support.backend"
local whim = require "whim"

local KINDS = { "ore", "wood", "food" }

local function gap(a, b)
  local dx, dy, dz = a.x - b.x, a.y - b.y, a.z and b.z and a.z - b.z or 0
  return dx * dx + dy * dy + dz * dz
end

local function brute_force(things, from, n, radius, test)
  local found = {}
  for _, thing in ipairs(things) do
    if thing ~= from and math.sqrt(gap(from, thing)) <= radius and test(thing) then
      found[#found + 1] = thing
    end
  end
  table.sort(found, function(a, b)
    return gap(from, a) < gap(from, b) or gap(from, a) == gap(from, b) and a.row < b.row
  end)
  for i = #found, n + 1, -1 do
    found[i] = nil
  end
  return found
end

-- Whole coordinates on a small grid, so that ties are common.
local function new_things(rng)
  local things, side, has_z = {}, rng:random(2, 30), rng:random(3) == 1
  for row = 1, rng:random(1, 45) do
    things[row] =
      { row = row, x = rng:random(side), y = rng:random(side), z = has_z and rng:random(4) or nil }
    things[row].team, things[row].kind, things[row].worth =
      rng:random(3), KINDS[rng:random(3)], rng:random(50)
  end
  return things
end

local PARAMS = { wanted = { ore = true, food = true } }
local TESTS = {
  ["true"] = function()
    return true
  end,
  ["it.team ~= agent.team"] = function(it, agent)
    return it.team ~= agent.team
  end,
  ["params.wanted[it.kind] and it.worth > 20"] = function(it)
    return PARAMS.wanted[it.kind] and it.worth > 20
  end,
  ["count(within(world.all, it, 3)) < 2"] = function(it, _, things)
    return #brute_force(things, it, math.huge, 3, function()
      return true
    end) < 2
  end,
}
local WRITTEN = {}
for written in pairs(TESTS) do
  WRITTEN[#WRITTEN + 1] = written
end
table.sort(WRITTEN)

local function by_brains(package, things, source)
  local results, world = {}, { all = source }
  for row, thing in ipairs(things) do
    local _, target, score = whim.brain({ agent = thing, world = world, packages = { package } }):think(0)
    results[row] = { target and target.row, score }
  end
  return results
end

local function choices(crowd)
  local results = {}
  crowd:think(0)
  for row = 1, crowd:size() do
    local _, target, score = crowd:choice(row)
    results[row] = { type(target) == "table" and target.row or target, score }
  end
  return results
end

local function by_gathering(package, things, source)
  local crowd = whim.crowd { capacity = #things, packages = { package }, world = { all = source } }
  crowd:gather(things)
  return choices(crowd)
end

local function by_hand(package, things)
  local crowd, rows = whim.crowd { capacity = #things, packages = { package }, linked = { "world.all" } }, {}
  crowd:resize(#things)
  for row, thing in ipairs(things) do
    rows[row] = row
    for _, name in ipairs((crowd:columns())) do
      crowd:column(name):set(row, thing[name])
    end
  end
  crowd:link("world.all", rows)
  return choices(crowd)
end

describe("nearest and within", function()
  it("agree with a brute-force search, in lists, indexes and crowds", function()
    local with_targets = 0
    for seed = 1, tonumber(os.getenv "WHIM_SEEDS") or backend.rounds(40, 12) do
      local rng = whim.rng(seed)
      local things, written = new_things(rng), WRITTEN[rng:random(#WRITTEN)]
      local n, radius = rng:random(4) == 1 and math.huge or rng:random(1, 20), rng:random(0, 25)
      local query = n == math.huge and ("within(world.all, agent, %d, %s)"):format(radius, written)
        or ("nearest(world.all, agent, %d, %d, %s)"):format(n, radius, written)
      local considerations = {
        { input = "target.worth", range = { 0, 64 } },
        { input = ("sum(%s, it.row)"):format(query), range = { 0, 2048 } },
      }
      local decision = { name = "go", targets = query, compensate = false, considerations = considerations }
      local package, expected = whim.package { name = "p", params = PARAMS, decisions = { decision } }, {}
      for row, agent in ipairs(things) do
        local best, sum = nil, 0
        for _, thing in
          ipairs(brute_force(things, agent, n, radius, function(it)
            return TESTS[written](it, agent, things)
          end))
        do
          best, sum = (not best or thing.worth > best.worth) and thing or best, sum + thing.row
        end
        expected[row] = { best and best.row, best and best.worth / 64 * (sum / 2048) }
        with_targets = with_targets + (best and 1 or 0)
      end
      local index, label = whim.index():update(things), ("seed %d: %s"):format(seed, query)
      assert.same(expected, by_brains(package, things, things), label)
      assert.same(expected, by_brains(package, things, index), label)
      assert.same(expected, by_gathering(package, things, things), label)
      assert.same(expected, by_gathering(package, things, index), label)
      assert.same(expected, by_hand(package, things), label)
    end
    assert.is_true(with_targets > 50)
  end)

  -- A list is always searched whole, and an index only while another target has a chance.
  it("hold on to a target alike in a list and an index, among twins and faulty things", function()
    local switches = 0
    for seed = 1, tonumber(os.getenv "WHIM_SEEDS") or backend.rounds(25, 8) do
      local rng, things, agent = whim.rng(seed), {}, { x = 0, y = 0 }
      for i = 1, 45 do
        things[i] = { x = rng:random(-3, 3), y = rng:random(-3, 3), worth = rng:random(3), name = i }
        if seed % 2 == 0 then things[i].id = rng:random(30) end
      end
      local go = {
        name = "go",
        targets = ("nearest(world.all, agent, %d, %d, it.worth > 1)"):format(rng:random(4), rng:random(3, 9)),
        id = seed % 3 == 0 and "target.name" or nil,
        momentum = rng:random(0, 4) / 2,
        commit = rng:random(0, 1) * 5,
        min_score = rng:random(0, 1) / 4,
        considerations = {
          { input = "distance(agent, target)", range = { 9, 0 } },
          { input = "target.worth", range = { 0, 3 }, rank = seed % 5 == 0 and 1 or nil },
        },
      }
      local package = whim.package { name = "p", decisions = { { name = "idle", weight = 0.3 }, go } }
      local function brain_of(all)
        return whim.brain {
          agent = agent,
          world = { all = all },
          packages = { package },
          seed = 1,
          on_error = function() end,
        }
      end
      local listed, indexed, last = brain_of(things), brain_of(whim.index():update(things)), nil
      for now = 1, 30 do
        agent.x, agent.y = rng:random(-4, 4), rng:random(-4, 4)
        things[rng:random(#things)].worth = rng:chance(0.8) and rng:random(3) or nil
        local expected, actual = { listed:think(now) }, { indexed:think(now) }
        assert(expected[2] == actual[2] and expected[3] == actual[3], ("seed %d, at %d"):format(seed, now))
        switches, last = switches + (actual[2] ~= last and 1 or 0), actual[2]
      end
    end
    assert.is_true(switches > 40)
  end)
end)
