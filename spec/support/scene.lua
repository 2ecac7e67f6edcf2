-- One of each of whim's objects, each made when it is first asked for, and always the same.
local whim = require "whim"

local T = whim.tree

local scene = {}

local function keep_going()
  return "running"
end

local function succeed()
  return true
end

-- The callbacks allocate nothing, so that whatever runs out of memory is whim's.
local function count_start(agent)
  agent.starts = agent.starts + 1
end

local function count_stop(agent)
  agent.stops = agent.stops + 1
end

local function threat_of(_, target)
  return target.threat
end

local function unit(id, x, y)
  return {
    id = id,
    x = x,
    y = y,
    threat = x / 10,
    health = 10 * y,
    ammo = 3,
    gold = 90,
    starts = 0,
    stops = 0,
  }
end

--- Arguments of constructors, new each time. Each takes the scene.
local define = {}
scene.define = define

function define.guard()
  local fighting = { tags = { "combat" }, action = keep_going, on_start = count_start, on_stop = count_stop }
  return {
    name = "guard",
    params = { far = 30 },
    inputs = { hurt = "1 - agent.health / 100" },
    on = { alarm = "go" },
    decisions = {
      { name = "patrol", weight = 0.2, action = "go", cooldown = 2 },
      {
        name = "attack",
        from = fighting,
        targets = "world.foes",
        id = "target.id",
        when = "agent.ammo > 0",
        momentum = 0.1,
        retry = 2,
        considerations = {
          { name = "near", input = "distance(agent, target)", range = { "params.far", 0 } },
          { input = threat_of, curve = { "logistic", midpoint = 0.3 } },
        },
      },
      { name = "flee", from = fighting, commit = 2, considerations = { { input = "hurt - 0.5", rank = 1 } } },
    },
    priorities = { { tag = "combat", boost = "small", when = "world.night", duration = 5 } },
  }
end

function define.tavern()
  return {
    name = "tavern",
    params = { price = 1 },
    decisions = { { name = "drink", weight = 4, cooldown = 1 } },
  }
end

function define.brain(s)
  return { agent = s.agent, world = s.world, packages = { s.guard }, actions = s.actions, seed = 1 }
end

function define.random(s)
  return {
    name = "search",
    fail_weight = 0.01,
    { name = "look", weight = "agent.ammo", T.sequence { T.condition "agent.ammo", s.leaf } },
    { name = "idle", weight = 1, enabled = true, T.timeout(9, T.loop(3, T.utility(s.tavern))) },
  }
end

function define.resources()
  return {
    root = "total",
    nodes = {
      total = { "troops", { "farm", weight = 0.5 } },
      troops = {
        value = "agent.ammo * 50",
        when = "agent.ammo",
        afford = "agent.gold > 50",
        action = succeed,
      },
      farm = { value = 100, action = "go" },
    },
  }
end

function define.weighted()
  return {
    { "sword", 3 },
    { whim.weighted { ruby = 1 }, 2 },
    { item = "bow", weight = "agent.ammo", when = true },
  }
end

function define.loot()
  return {
    { whim.weighted(define.weighted()), rolls = { 1, 3 }, when = "agent.ammo > 0", unique = true },
    { entries = { { "gold", 3, count = { 1, "agent.ammo" } }, { false, 1 } }, method = "odds", rolls = 1.5 },
  }
end

local make = {}

function make.agent()
  return unit("agent", 1, 7)
end

function make.foes()
  return { unit("imp", 3, 2), unit("ogre", 6, 5), unit("wolf", 4, 9) }
end

function make.world(s)
  return { night = true, foes = s.foes }
end

function make.context(s)
  return { agent = s.agent, world = s.world, params = { far = 9 } }
end

function make.actions()
  return { go = succeed }
end

function make.restoring(s)
  local known = {}
  for _, each in ipairs { s.agent, s.units[2], s.foes[1], s.foes[2], s.foes[3] } do
    known[each.id] = each
  end
  return {
    packages = { s.tavern },
    find = function(id)
      return known[id]
    end,
  }
end

function make.guard()
  return whim.package(define.guard())
end

function make.tavern()
  return whim.package(define.tavern())
end

function make.brain(s)
  local brain = whim.brain(define.brain(s))
  brain:update(0)
  return brain
end

-- One with every kind of state, which takes its errors through on_error.
function make.veteran(s)
  local options, messages = define.brain(s), s.messages
  options.agent, options.interval, options.select = unit("veteran", 2, 8), 0.5, { "best", ties = "first" }
  function options.on_error(message)
    messages[1] = message
  end
  local brain = whim.brain(options)
  brain:add_package(s.tavern, { source = s.foes[1], duration = 1, params = { price = 2 } })
  brain:add_priority { name = "grudge", target = s.foes[1], boost = 9, duration = 4 }
  brain:add_priority { decision = "patrol", cut = 0.5 }
  brain:update(-0.5)
  brain:finish(-0.5, "failure")
  brain:update(0)
  return brain
end

-- One whose action is a tree, and whose targets outgrow the stack.
function make.roamer(s)
  local spots = {}
  for i = 1, 450 do
    spots[i] = s.foes[i % 3 + 1]
  end
  local decisions = {
    { name = "sing", when = "agent.merry", weight = 2 },
    {
      name = "roam",
      when = "now > 0",
      targets = "agent.spots",
      action = T.sequence { s.leaf },
      considerations = { { input = "target.threat" } },
    },
  }
  local options = define.brain(s)
  options.agent, options.packages =
    unit("roamer", 1, 1), { whim.package { name = "roaming", decisions = decisions } }
  options.agent.spots = spots
  local brain = whim.brain(options)
  brain:think(0)
  return brain
end

function define.crowd(s)
  return {
    capacity = 12,
    packages = { s.guard },
    optional = { s.tavern },
    world = s.world,
    actions = s.actions,
    seed = 1,
  }
end

function make.units(s)
  return { s.agent, unit("second", 5, 1), s.foes[1] }
end

function make.crowd(s)
  local crowd = whim.crowd(define.crowd(s))
  crowd:gather(s.units)
  crowd:enable(3, "tavern")
  crowd:add_priority({ name = "grudge", target = s.foes[1], boost = 9, duration = 4 }, 1)
  crowd:think(0)
  crowd:dispatch(0)
  return crowd
end

-- What an action in a crowd gets for a brain.
function make.member(s)
  local member
  local function keep(_, _, run)
    member = run.brain
    return "running"
  end
  local options = define.crowd(s)
  options.packages[2] =
    whim.package { name = "keeper", decisions = { { name = "keep", weight = 9, action = keep } } }
  s.crowd = whim.crowd(options)
  s.crowd:gather(s.units)
  s.crowd:think(0)
  s.crowd:dispatch(0)
  return member
end

function define.herding()
  local near = { input = "target.x - agent.x", range = { 9, -9 } }
  return {
    name = "herding",
    decisions = { { name = "follow", targets = "agent.friends", considerations = { near } } },
  }
end

-- A crowd that is filled by hand.
function make.herd()
  local herd = whim.crowd { capacity = 12, packages = { whim.package(define.herding()) }, seed = 1 }
  herd:resize(4)
  herd:column("x"):fill { 1, 2, 3, 4 }
  herd:link("friends", 1, { 2, 3 })
  herd:think(0)
  return herd
end

function make.snapshot(s)
  local snapshot = s.herd:snapshot()
  s.herd:finish(1, 0)
  return snapshot
end

function make.column(s)
  return s.herd:column "x"
end

function make.messages()
  return { false }
end

function make.wire(s)
  return whim.tripwire { name = "door", x = 1, y = 1, radius = 2, package = s.tavern }
end

function make.index(s)
  return whim.index():update(s.foes)
end

function make.curve()
  return whim.curve { "piecewise", points = { { 0, 0, "smoothstep" }, { 1, 1 } } }
end

function make.rng()
  return whim.rng(5)
end

function make.weighted()
  return whim.weighted(define.weighted())
end

function make.loot()
  return whim.loot(define.loot())
end

function make.plain_weighted()
  return whim.weighted({ sword = 3, bow = 1, axe = 2 }, { "odds", top = 2 })
end

scene.FILTERS = {
  chance = { chance = 0.3, seed = 1 },
  crit = { chance = 0.3, seed = 1 },
  integer = { min = 1, max = 9, seed = 1, rules = { pairs = false } },
  float = { min = 0, max = 2, seed = 1 },
  normal = { mean = 1, sd = 2, seed = 1 },
  bag = { items = { "a", "b", "c" }, seed = 1 },
}

for name, options in pairs(scene.FILTERS) do
  make[name] = function()
    return whim.filter[name](options)
  end
end

function make.noise()
  return whim.noise { kind = "simplex", seed = 1, octaves = 2 }
end

function make.drift()
  return whim.drift { seed = 1, period = 5 }
end

function make.walk()
  local walk = whim.walk { seed = 1 }
  walk:pin(4, 2)
  return walk
end

function make.template()
  return whim.template { radius = 3 }
end

function make.walls()
  return whim.map { text = { "....#......", "....#...#..", "...........", ".##........", "..........." } }
end

function make.map(s)
  return whim.map({ like = s.walls }):set_walls(s.walls):flood(whim.template { radius = 4 }, 2, 2)
end

function make.recipe(s)
  return whim.recipe("normalize(a - b / 2) * near", { a = s.map, b = s.walls, near = s.template })
end

function make.claims(s)
  local claims = whim.claims()
  whim
    .brain({ agent = s.agent, world = s.world, packages = { s.hunter }, claims = claims, seed = 1 })
    :think(0)
  return claims
end

function make.hunter()
  local targets = "nearest(world.foes, agent, 1, 99, params[it.id] == nil and sum(world.foes, it.x) ~= 0.5)"
  return whim.package {
    name = "hunter",
    decisions = { { name = "hunt", targets = targets, claim = { limit = 2 } } },
  }
end

function make.hunters(s)
  local crowd =
    whim.crowd { capacity = 9, world = s.world, packages = { s.hunter }, claims = s.claims, seed = 1 }
  crowd:gather(s.foes)
  return crowd
end

function make.memory(s)
  local memory = whim.memory { span = 5 }
  memory:note(s.foes[1], 0)
  memory:note("noise", 0.1, { x = 1, z = 2 })
  return memory
end

function make.leaf()
  return T.action { name = "stare", action = keep_going, on_start = count_start, on_stop = count_stop }
end

function make.tree(s)
  return T.random(define.random(s))
end

function make.run(s)
  local run = s.tree:start { agent = unit("runner", 1, 1), seed = 1 }
  run:tick(0)
  return run
end

function make.resources()
  return whim.resources(define.resources())
end

function make.planner(s)
  return s.resources:start { agent = s.agent, actions = s.actions }
end

--- Those that a call may change without being a method of theirs.
scene.CHANGING = { brain = true, veteran = true, crowd = true, herd = true, rng = true, map = true }

local Scene = {}

function Scene:__index(name)
  self[name] = assert(assert(make[name], name)(self), "an odd package kept the scene from making that")
  return self[name]
end

function scene.new()
  whim.seed(1)
  return setmetatable({ now = 1 }, Scene)
end

return scene
