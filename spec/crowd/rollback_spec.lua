local backend = require "spec.support.backend"
local expect = require "spec.support.expect"
local random_package = require "spec.support.random_package"
local saves = require "spec.support.saves"
local whim = require "whim"

local SIZE, FRAMES, WINDOW = 9, 14, 4

-- One peer of a game in which all that happens in a frame follows from the seed and that frame's input.
local Peer = {}
Peer.__index = Peer

function Peer.new(seed)
  local rng, packages = whim.rng(seed), {}
  local agents, world = random_package.scene(rng, SIZE)
  for i = 1, 3 do
    local definition = random_package.definition(rng, { name = "p" .. i, noise = true })
    for _, decision in ipairs(definition.decisions) do
      local kind = decision.targets and rng:random(4)
      decision.claim = kind == 1 or kind == 2 and { name = "side", limit = 3, on = "agent.team" } or nil
    end
    packages[i] = whim.package(definition)
  end
  local peer =
    setmetatable({ seed = seed, agents = agents, world = world, packages = packages, units = {} }, Peer)
  peer.crowd, peer.claims = peer:new_crowd()
  return peer
end

function Peer:new_crowd()
  local claims, packages = whim.claims(), self.packages
  local crowd = whim.crowd {
    capacity = SIZE,
    packages = { packages[1] },
    optional = { packages[2], packages[3] },
    world = self.world,
    claims = claims,
    select = self.seed % 2 == 0 and "weighted" or "best",
    seed = self.seed,
  }
  return crowd, claims
end

function Peer:give_order(rng, now)
  local crowd, row, kind = self.crowd, rng:random(#self.units), rng:random(5)
  local rows = rng:chance(0.8) and row or nil
  local source, duration = rng:chance(0.5) and self.agents[rng:random(2)] or nil, rng:chance(0.5) and 2 or nil
  if kind == 1 then
    crowd:enable(rows, "p" .. rng:random(3), true, { source = source, duration = duration })
  end
  if kind == 2 then crowd:enable(rows, "p" .. rng:random(2, 3), false, { source = source }) end
  if kind == 3 then crowd:add_priority(random_package.priority(rng, self.agents), rows) end
  if kind == 4 then crowd:finish(row, now, rng:chance(0.3)) end
  if kind == 5 then pcall(crowd.force, crowd, row, now, "d1", self.agents[rng:random(SIZE)]) end
end

-- Returns all that the game can see of the frame.
function Peer:play(frame, input)
  local rng, seen = whim.rng(self.seed):split(frame):split(input), {}
  for _, agent in ipairs(self.agents) do
    for key, value in pairs(random_package.agent(rng:split(agent.id), agent.id, self.agents)) do
      agent[key] = value
    end
    agent.luck, agent.friends = nil, agent.enemies
  end
  self.units, self.world.night = rng:sample(self.agents, rng:random(SIZE - 1, SIZE)), rng:chance(0.3)
  self.crowd:gather(self.units)
  self.crowd:think(frame / 2)
  for _ = 1, 3 do
    self:give_order(rng, frame / 2)
  end
  for row, unit in ipairs(self.units) do
    local name, target, score = self.crowd:choice(row)
    seen[row] =
      { name, target and target.id, score, self.claims:count(unit), self.claims:count("red", "side") }
  end
  seen.checksum = self.crowd:checksum()
  return seen
end

function Peer:find()
  return function(id)
    return id < 0 and self.world.landmarks[-id] or self.agents[id]
  end
end

describe("a crowd that rolls back", function()
  local seeds = tonumber(os.getenv "WHIM_SEEDS") or backend.rounds(4, 1)

  it("plays as one that guessed no input wrong, and has its checksum", function()
    local checksums, count = {}, 0
    for seed = 1, seeds do
      local sure, late, rng, snapshot = Peer.new(seed), Peer.new(seed), whim.rng(seed), nil
      for frame = 1, FRAMES do
        local units = late.units
        snapshot = late.crowd:snapshot(snapshot)
        for guessed = frame, frame + rng:random(0, WINDOW - 1) - 1 do
          late:play(guessed, "a guess")
        end
        late.crowd:gather(units)
        late.crowd:rewind(snapshot)
        local seen = sure:play(frame, "the input")
        assert.same(seen, late:play(frame, "the input"), ("seed %d, frame %d"):format(seed, frame))
        count, checksums[seen.checksum] = count + (checksums[seen.checksum] and 0 or 1), true
      end
    end
    assert.equal(seeds * FRAMES, count)
  end)

  it("has the checksum of a late joiner, who has restored a save", function()
    for seed = 1, seeds do
      local host, joiner = Peer.new(seed), Peer.new(seed)
      for frame = 1, FRAMES / 2 do
        local seen = host:play(frame, "the input")
        assert.same(seen, joiner:play(frame, "the input"))
        joiner.crowd, joiner.claims = joiner:new_crowd()
        joiner.crowd:restore(saves.through_json(host.crowd:save()), { find = joiner:find() })
        assert.equal(seen.checksum, joiner.crowd:checksum(), ("seed %d, frame %d"):format(seed, frame))
      end
    end
  end)
end)

local function work()
  return whim.package {
    name = "work",
    decisions = {
      { name = "idle", weight = 0.1 },
      { name = "help", tags = { "kind" }, targets = "agent.friends", retry = 5, cooldown = 1 },
    },
  }
end

local EXTRA = whim.package { name = "extra", decisions = { { name = "nap", weight = 0.01 } } }

local function by_hand(package)
  local crowd = whim.crowd { capacity = 4, packages = { package or work() }, optional = { EXTRA }, seed = 1 }
  crowd:resize(3)
  crowd:link("friends", 1, { 2, 3 })
  crowd:think(0)
  return crowd
end

-- stylua: ignore
local CHANGES = {
  function() end,
  function(crowd) crowd:think(1) end,
  function(crowd) crowd:enable(1, EXTRA) end,
  function(crowd) crowd:enable(2, EXTRA) end,
  function(crowd) crowd:enable(nil, EXTRA) end,
  function(crowd) crowd:enable(1, EXTRA, true, { source = "a" }) end,
  function(crowd) crowd:enable(1, EXTRA, true, { source = "b" }) end,
  function(crowd) crowd:enable(1, EXTRA, true, { duration = 2 }) end,
  function(crowd) crowd:enable(1, "work", false) end,
  function(crowd) crowd:add_priority({ tag = "kind", boost = 2 }, 1) end,
  function(crowd) crowd:add_priority({ tag = "kind", boost = 3 }, 1) end,
  function(crowd) crowd:add_priority({ decision = "idle", boost = 2 }, 1) end,
  function(crowd) crowd:add_priority({ target = 2, boost = 2 }, 1) end,
  function(crowd) crowd:add_priority({ target = 3, boost = 2 }, 1) end,
  function(crowd) crowd:add_priority({ name = "a", target = 2, boost = 2 }, 1) end,
  function(crowd) crowd:add_priority({ name = "a", target = 3, boost = 2 }, 1) end,
  function(crowd) crowd:add_priority({ name = "b", target = 3, boost = 2 }, 1) end,
  function(crowd) crowd:add_priority({ name = "a", tag = "kind", boost = 2 }, 1) end,
  function(crowd) crowd:add_priority({ name = "a", decision = "idle", boost = 2 }, 1) end,
  function(crowd) crowd:add_priority({ name = "a", decision = "idle", when = "now > 1", boost = 2 }, 1) end,
  function(crowd) crowd:finish(1, 0) end,
  function(crowd) crowd:finish(1, 0, "failure") end,
  function(crowd) crowd:force(1, 0, "help", 2) end,
  function(crowd) crowd:force(1, 0, "help", 3) end,
  function(crowd) crowd:swap(2, 3) end,
  function(crowd) crowd:reset(3) end,
}

describe("a checksum", function()
  it("outlasts a gather that is refused", function()
    local crowd, units = whim.crowd { capacity = 3, packages = { work() } }, { {}, {}, {} }
    crowd:gather(units)
    for row = 1, 3 do
      crowd:force(row, 0, "help", units[row % 3 + 1])
    end
    local before = crowd:checksum()
    for _, unfit in ipairs { { units[1], units[1] }, { units[3], units[2], 5 } } do
      assert.is_false((pcall(crowd.gather, crowd, unfit)))
      assert.equal(before, crowd:checksum())
    end
  end)

  it(
    "does not depend on how the rows are split, where the first option wins and a later one is better",
    function()
      local function play(...)
        local crowd =
          whim.crowd { capacity = 8, packages = { EXTRA }, optional = { work() }, select = "first", seed = 1 }
        crowd:resize(8)
        crowd:link("friends", 1, {})
        for row = 1, 8 do
          crowd:enable(row, "work")
        end
        for _, rows in ipairs { ... } do
          crowd:think(0, rows)
        end
        return { crowd:checksum(), crowd:save() }
      end
      assert.same(play { 1, 2, 3, 4, 5, 6, 7, 8 }, play({ 1, 2 }, { 3, 4 }, { 5, 6 }, { 7, 8 }))
    end
  )

  it("takes no table for a row that it had before the crowd was filled by hand", function()
    local function play(is_gathered_first)
      local crowd, relic = by_hand(), {}
      crowd:resize(0)
      crowd:gather { is_gathered_first and relic or {} }
      crowd:add_priority { target = relic, boost = 2 }
      crowd:resize(0)
      crowd:resize(2)
      return crowd:checksum()
    end
    assert.equal(play(false), play(true))
  end)

  it("is a late joiner's, who never knew a decision that a reload has removed", function()
    local old, new = work(), whim.package { name = "work", decisions = { { name = "idle" } } }
    local host = by_hand(old)
    host:finish(1, 0, "failure")
    host:force(2, 0, "help", 3)
    whim.reload(old, new)
    local joiner = whim.crowd { capacity = 4, packages = { new }, optional = { EXTRA } }
    joiner:restore(host:save())
    for now = 1, 3 do
      assert.equal(host:checksum(), joiner:checksum())
      host:think(now)
      joiner:think(now)
    end
  end)

  it("outlasts a restore just after an action has raised", function()
    local package, unit =
      whim.package { name = "p", decisions = { { name = "a", action = error } } }, { id = 1 }
    local crowd = whim.crowd { capacity = 1, packages = { package }, on_error = function() end }
    crowd:gather { unit }
    crowd:think(0)
    crowd:dispatch(0)
    local before = crowd:checksum()
    crowd:restore(crowd:save(), {
      find = function()
        return unit
      end,
    })
    assert.equal(before, crowd:checksum())
  end)

  it("tells each change from every other, until a rewind undoes it", function()
    local crowd, seen = by_hand(), {}
    local snapshot, saved = crowd:snapshot(), crowd:save()
    for i, change in ipairs(CHANGES) do
      change(crowd)
      assert.is_nil(seen[crowd:checksum()], "change " .. i)
      seen[crowd:checksum()] = i
      crowd:rewind(snapshot)
      assert.equal(1, seen[crowd:checksum()])
      assert.same(saved, crowd:save())
    end
  end)
end)

describe("a rewind", function()
  local function is_refused(crowd, snapshot, words)
    local saved = crowd:save()
    expect.error(function()
      crowd:rewind(snapshot)
    end, words)
    assert.same(saved, crowd:save())
  end

  it("is refused for a snapshot of another crowd, size or set of packages, or for no snapshot", function()
    local package = work()
    local crowd = by_hand(package)
    local snapshot = crowd:snapshot()
    crowd:think(1)
    is_refused(crowd, by_hand(package):snapshot(), "crowd:rewind: the snapshot is of another crowd")
    is_refused(crowd, crowd:save(), "the snapshot must be what crowd:snapshot returned")
    crowd:resize(4)
    is_refused(crowd, snapshot, "the snapshot has 3 rows, but the crowd has 4 (resize it first)")
    crowd:resize(0)
    crowd:gather { { id = 1 }, { id = 2 }, { id = 3 } }
    is_refused(crowd, snapshot, "one was gathered and one filled by hand")
    snapshot = crowd:snapshot()
    whim.reload(package, work())
    is_refused(crowd, snapshot, "the snapshot is from before a reload")
  end)

  it("leaves each row's cells to its own unit, and keeps what is then set", function()
    local package = whim.package { name = "p", decisions = { { name = "a", weight = "agent.hp" } } }
    local crowd, ann, bo = whim.crowd { capacity = 2, packages = { package } }, { hp = 5 }, { hp = 7 }
    local hp = crowd:column "hp"
    crowd:gather { ann, bo }
    local snapshot = crowd:snapshot()
    crowd:gather { bo, ann }
    crowd:rewind(snapshot)
    assert.equal(5, hp:get(1))
    crowd:rewind(snapshot)
    hp:set(2, 9)
    crowd:think(0)
    assert.equal(9, select(3, crowd:choice(2)))
  end)

  it("brings back a unit that has left, and whoever aimed at it", function()
    local crowd = by_hand()
    crowd:force(1, 0, "help", 3)
    local snapshot = crowd:snapshot()
    crowd:resize(2)
    assert.is_nil(crowd:choice(1))
    crowd:resize(3)
    crowd:rewind(snapshot)
    assert.same({ "help", 3, 0 }, { crowd:choice(1) })
  end)

  it("brings back the claims of another line of play", function()
    local claims = whim.claims()
    local help = { name = "help", targets = "agent.friends", claim = true }
    local package = whim.package { name = "p", decisions = { help } }
    local crowd = whim.crowd { capacity = 3, packages = { package }, claims = claims }
    crowd:resize(3)
    crowd:link("friends", 1, {})
    crowd:think(0)
    local start, lines = crowd:snapshot(), {}
    for target = 2, 3 do
      crowd:rewind(start)
      crowd:force(1, 0, "help", target)
      lines[target] = crowd:snapshot()
    end
    for _, target in ipairs { 3, 2, 2, 3 } do
      crowd:rewind(lines[target])
      assert.same({ { 1 }, {} }, { claims:holders(target), claims:holders(5 - target) })
    end
  end)

  it("finds a priority that has since run out, for as many snapshots as the limit", function()
    local crowd = by_hand()
    crowd:add_priority({ target = 3, boost = 2, duration = 1 }, 1)
    local first, spare = crowd:snapshot(), nil
    local function play(frames)
      for now = 1, frames do
        crowd:think(now)
        spare = crowd:snapshot(spare)
      end
    end
    play(255)
    crowd:rewind(first)
    crowd:think(1)
    assert.same({ "help", 3, 2 }, { crowd:choice(1) })
    play(600)
    is_refused(crowd, first, "the snapshot is not among the last 256")
  end)

  it("brings back a priority's condition, which nothing reads while only a snapshot has it", function()
    local idle = whim.package { name = "p", decisions = { { name = "idle" } } }
    local crowd, units, snapshots, rules, calls =
      whim.crowd { capacity = 1, packages = { idle } }, { {} }, {}, {}, {}
    local function play(now)
      crowd:think(now)
      calls = {}
      crowd:gather(units)
      return { select(3, crowd:choice(1)), calls }
    end
    crowd:gather(units)
    for i = 1, 4 do
      local function when()
        calls[#calls + 1] = i
        return true
      end
      rules[i] = { name = "rally", boost = i + 1, when = when }
      crowd:add_priority(rules[i], 1)
      assert.same({ i + 1, { i } }, play(i))
      snapshots[i] = crowd:snapshot()
    end
    for _, i in ipairs { 2, 4, 1 } do
      crowd:rewind(snapshots[i])
      assert.same({ i + 1, { i } }, play(i))
    end
    crowd:add_priority(rules[3], 1)
    assert.same({ 4, { 3 } }, play(5))
  end)

  it("keeps what a restore has left for the next think to take in", function()
    local function version(name)
      return whim.package { name = "p", decisions = { { name = name, cooldown = 10 } } }
    end
    local package = version "cast"
    local crowd = whim.crowd { capacity = 1, packages = { package } }
    crowd:resize(1)
    crowd:think(0)
    crowd:finish(1, 0)
    local saved = crowd:save()
    whim.reload(package, version "rest")
    local restored = crowd:restore(saved):checksum()
    local snapshot, checksums = crowd:snapshot(), {}
    assert.equal(restored, crowd:checksum())
    for i = 1, 2 do
      crowd:think(1)
      checksums[i] = crowd:checksum()
      crowd:rewind(snapshot)
    end
    assert.equal(checksums[1], checksums[2])
  end)

  it("is refused, as a snapshot is, once actions have run", function()
    local crowd = whim.crowd { capacity = 1, packages = { work() } }
    crowd:gather { { id = 1 } }
    local snapshot = crowd:snapshot()
    crowd:dispatch(0)
    is_refused(crowd, snapshot, "crowd:rewind: the crowd has run actions")
    expect.error(function()
      crowd:snapshot()
    end, "crowd:snapshot: the crowd has run actions")
  end)
end)
