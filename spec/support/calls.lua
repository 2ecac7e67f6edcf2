-- A right call of each public function and method, for the tests that then spoil it.
--
-- "whim.map" names a function, and "map:at" a method of the scene's `map`. `arguments(scene)` gives the
-- rest. A call that `plays` runs the game's callbacks, and one that `draws` uses a generator many times.
local scene = require "spec.support.scene"
local whim = require "whim"

local define, unpack = scene.define, table.unpack or unpack

local calls = {}

local function pack(...)
  return { n = select("#", ...), ... }
end

-- Stands for the scene's object of that name, in the arguments given to `add`.
local Reference = {}
local S = setmetatable({}, {
  __index = function(_, name)
    return setmetatable({ name = name }, Reference)
  end,
})

-- Stands for what a function of the scene returns.
local function from(make)
  return setmetatable({ make = make }, Reference)
end

local function resolve(s, value)
  if getmetatable(value) == Reference then return value.make and value.make(s) or s[value.name] end
  if type(value) ~= "table" then return value end
  local result = {}
  for key, each in pairs(value) do
    result[key] = resolve(s, each)
  end
  return result
end

local function add(name, ...)
  local call = { name = name, arguments = pack(...) }
  call.receiver, call.method = name:match "^(.+):(.+)$"
  calls[#calls + 1] = call
  return call
end

--- The function to call, and its arguments in a list with `n`.
function calls.prepare(call, s)
  local arguments = resolve(s, call.arguments)
  if call.method then
    return s[call.receiver][call.method], pack(s[call.receiver], unpack(arguments, 1, arguments.n))
  end
  local callee = { whim = whim }
  for key in call.name:gmatch "[^.]+" do
    callee = callee[key]
  end
  return callee, arguments
end

add("whim.package", from(define.guard))
add(
  "whim.patch",
  S.tavern,
  { drink = { weight = 3 }, sing = { considerations = { { input = "now" } } } },
  { params = { price = 2 } }
)
add(
  "whim.patch",
  S.guard,
  { patrol = false, attack = { considerations = { near = { curve = "inverse" }, [2] = false } } }
)
add(
  "whim.reload",
  S.guard,
  from(function(s)
    return s.brain and whim.patch(s.guard, { attack = false })
  end)
)
add("whim.package", {
  name = "guard",
  when = "world.night",
  decisions = {
    {
      name = "attack",
      targets = "world.foes",
      replace = true,
      min_score = 0.1,
      action = S.tree,
      commit = true,
    },
    {
      name = "flee",
      rank = 1,
      momentum = 1,
      momentum_fade = 2,
      compensate = false,
      params = { far = 2 },
      considerations = {
        { input = "random()", add = -0.5, curve = math.sqrt },
        { input = "since", range = { 0, 9 } },
      },
    },
  },
  priorities = { { name = "feud", decision = "attack", target = "imp", cut = 0 } },
})
add("whim.patch", S.guard, {
  attack = {
    cooldown = 1,
    retry = false,
    considerations = { [2] = { curve = { midpoint = 0.4 } }, far = { input = "fit" } },
  },
}, {
  name = "elite",
  inputs = { fit = "1 - hurt" },
  on = { alarm = false },
  priorities = { { tag = "combat", cut = "small" } },
})
add("whim.test", S.tavern, { { should = "drink", current = "drink", since = { drink = 2 } } })
add(
  "whim.test",
  { S.tavern },
  { { should = "drink", captured = { tavern = { drink = { options = { {} } } } } } }
)
add(
  "whim.tune",
  S.tavern,
  { { should = "drink" } },
  { only = { "drink" }, keep = {}, seed = 2, pause = os.clock }
)
add("whim.check", from(define.tavern))
add("whim.check", { S.tavern }, { ignore = {} })
add("whim.brain", {
  agent = S.agent,
  packages = { S.tavern },
  rng = S.rng,
  select = { "weighted", cutoff = 0.5, top = 2 },
  interval = 1,
  momentum = 0.1,
}).draws =
  true
add("whim.brain", from(define.brain))
add(
  "whim.tripwire",
  { name = "door", x = 1, z = 1, radius = 2, plane = "xz", package = S.tavern, params = { price = 2 } }
)
add("wire:check", S.brain, 1, 1)
add("wire:check", S.veteran, S.agent)

local first_foe = from(function(s)
  return s.foes[1]
end)
add("whim.index", { plane = "xy" })
add("index:update", { { x = 1, y = 2 }, { x = 3, y = 4, z = 5 } })
add("index:add", { x = 1, y = 2 })
add("index:move", first_foe)
add("index:remove", first_foe)
add("index:nearest", S.agent, 2, 50, {})
add("index:within", S.agent, 50)
add "index:size"

for _, brain in ipairs { "brain", "veteran" } do
  add(brain .. ":think", S.now).plays = true
  add(brain .. ":update", S.now).plays = true
  for _, method in ipairs { "think", "update" } do
    add(
      brain .. ":" .. method,
      from(function(s)
        s[brain].agent.health = -10 -- so that it changes its mind
        return s.now
      end)
    ).plays =
      true
  end
  add(brain .. ":finish", S.now, "failure").plays = true
  add(brain .. ":stop", S.now).plays = true
  add(brain .. ":wake")
  add(
    brain .. ":force",
    S.now,
    "attack",
    from(function(s)
      return s.foes[3]
    end)
  ).plays =
    true
  add(brain .. ":emit", "alarm", 1).plays = true
  add(brain .. ":remove_package", "guard").plays = true
  add(brain .. ":add_package", S.tavern, { source = "song", duration = 3, params = { price = 2 } })
  add(brain .. ":add_priority", { tag = "combat", cut = "large", when = "agent.ammo > 1", duration = 3 })
end
add "brain:current"
add(
  "roamer:think",
  from(function(s)
    s.roamer.agent.merry = true
    return s.now
  end)
).plays =
  true
add("roamer:update", S.now).plays = true
add("veteran:remove_package", "tavern", "song")
add("veteran:add_priority", { name = "grudge", decision = "attack", target = S.agent, boost = 2 })
add("veteran:add_package", S.tavern, { params = { seats = { S.agent, { x = 1 / 3 } } } })
add("veteran:add_priority", { target = { x = 1, y = 2 }, cut = 0.5 })
add("veteran:remove_priority", "grudge")
add("veteran:explain", S.now, { top = 2 })
add("brain:why_not", S.now, "flee")
add("veteran:capture", S.now)
add("veteran:save", {})

add("whim.crowd", from(define.crowd))
add(
  "whim.crowd",
  { capacity = 3, packages = { S.tavern }, rng = S.rng, select = "weighted", momentum = 0.1, on_error = type }
).draws =
  true
add("crowd:gather", S.units).plays = true
add(
  "crowd:gather",
  from(function(s)
    s.agent.health = -10
    return { s.foes[2], s.agent, s.foes[3], s.units[2] }
  end)
).plays =
  true
add("crowd:dispatch", S.now).plays = true
add("crowd:enable", { 1, 2 }, S.tavern, true)
add("crowd:enable", 2, "tavern", true, { source = "song", duration = 3 })
add("crowd:force", 2, S.now, "flee").plays = true
add("herd:force", 2, S.now, "follow", 4).plays = true
add("crowd:enable", nil, "guard", false)
add("crowd:add_priority", { tag = "combat", cut = "large", when = "agent.gold > 1", duration = 3 })
add("crowd:add_priority", { decision = "attack", target = S.agent, boost = 2 }, { 2, 3 })
add("crowd:remove_priority", "grudge", 1)
add("crowd:emit", 1, "alarm", 1).plays = true
for _, crowd in ipairs { "crowd", "herd" } do
  add(crowd .. ":think", S.now, 1, 3).plays = true
  add(crowd .. ":think", 9).plays = true
  add(crowd .. ":think", S.now, { 3, 1 }).plays = true
  add(crowd .. ":checksum")
  add(crowd .. ":finish", 1, S.now, "failure").plays = true
  add(crowd .. ":explain", 1, S.now, { top = 2 })
  add(crowd .. ":choice", 1)
  add(crowd .. ":reset", 1)
  add(crowd .. ":changed")
end
add "crowd:size"
add "crowd:columns"
add("herd:column", "x")
add("herd:link", "friends", 2, { 1, 3 })
add("herd:resize", 9)
add("herd:resize", 3)
add("herd:swap", 1, 2)
add "herd:snapshot"
add("herd:snapshot", S.snapshot)
add("herd:rewind", S.snapshot)
add("column:get", 1)
add("column:set", 2, 8)
add("column:fill", { 5, 6, 7, 8, 9 })
add("member:finish", S.now, "failure").plays = true
add("member:force", S.now, "flee").plays = true
add("member:add_package", S.tavern, { source = "song", duration = 3 })
add("member:remove_package", "keeper").plays = true
add("member:add_priority", { name = "bored", decision = "keep", cut = 0 })
add("member:remove_priority", "bored")
add("member:emit", "alarm").plays = true
add("member:explain", S.now, { top = 2 })
add "member:current"
add("member:why_not", S.now, "flee")

add("whim.curve", { "logistic", midpoint = 0.3, steepness = -12, invert = true, low = 0.1, high = 0.9 })
add("whim.curve", { kind = "piecewise", points = { { 0, 0, { "bell", width = 0.2 } }, { 5, 1 } } })
add("whim.curve", { "iaus", type = "normal", slope = 1, exponent = 1, x_shift = 0, y_shift = 0 })
add("whim.curve", { "piecewise", points = { { 0, 1, math.sqrt }, { 1, 0, "step" }, { 2, 1 } } })
add("whim.curve", { "sine", periods = 2, phase = 0.25 })
add("whim.curve", { "logit", scale = 8 })
add("whim.curve", math.sqrt)
add("curve:__call", 0.5)
add("curve:map", { 0.1, 0.5, 0.9 }, {})

add("whim.seed", "world")
add("whim.use_compiled", { whim = require("whim").version, name = "code.lua", chunks = {} })
add("whim.rng", 7)
add "whim.rng"
add("rng:random", 1, 6)
add("rng:chance", 0.5)
add("rng:normal", 1, 2)
add("rng:bounded_normal", 1, 2)
add("rng:scatter", 2)
add("rng:shuffle", { 1, 2, 3 })
add("rng:sample", { 1, 2, 3 }, 2).draws = true
add("rng:split", "key")
add("rng:pick", { sword = 3, bow = 1 }, { "best", ties = "first" })
add("rng:pick", { 3, 5, 7 }, "odds")
add("whim.weighted", from(define.weighted), { "weighted", cutoff = 0.1, top = 2 })
for _, loot in ipairs { "weighted", "plain_weighted" } do
  add(loot .. ":pick", S.rng, S.context)
  add(loot .. ":pick_many", 5, S.rng, S.context).draws = true
  add(loot .. ":take", 2, S.rng, S.context).draws = true
  add(loot .. ":set", "sword", "agent.gold")
  add(loot .. ":set", "bow", 2)
  add(loot .. ":chance", "bow", S.context)
  add(loot .. ":chances", S.context)
end
add("whim.loot", from(define.loot))
add("loot:roll", S.rng, S.context).draws = true
add("loot:expected", S.context)
for _, name in ipairs { "chance", "crit", "integer", "float", "normal", "bag" } do
  add("whim.filter." .. name, scene.FILTERS[name])
  add(name .. ":next").draws = true
end
add("whim.filter.integer", { max = 3, rng = S.rng, rules = { rawequal, own = rawequal } })
add("chance:next", 0.6)
add("crit:next", 0.6)
add(
  "whim.noise",
  { kind = "perlin", rng = S.rng, frequency = 0.1, octaves = 3, lacunarity = 2, persistence = 0.5 }
).draws =
  true
add("whim.noise", { "simplex", seed = 1, period = { 8, 6.5 } })
add("noise:at", 1, 2, 3)
add("noise:fill", S.map)
add("whim.drift", { period = 5, min = 0, max = 9 }).draws = true
add("drift:at", S.now)
add("whim.walk", { seed = 1, start = 3, sd = 2, step = 0.5 })
add("walk:at", 9)
add("walk:pin", 2, 5)
add(
  "whim.carve",
  { width = 9, height = 7, coverage = 0.4, center_bias = 0.1, straight_bias = 0.5, cell = 2, x = 1, y = 1 }
).draws =
  true

add("whim.map", { width = 9, height = 3, cell = 2, x = -1, y = 1, outside = 1, plane = "xz" })
add("whim.map", { text = "ab\nba", legend = { a = 1, b = 2 } })
add("whim.map", { like = S.map })
add("whim.template", { radius = 3, curve = { "power", exponent = 4, invert = true } })
add("whim.recipe", "soft(a) * k + near", { a = S.map, k = 2, soft = S.curve, near = S.template })
add("map:set", 1, 1, 5)
add("map:center", 1, 2)
add("map:locate", S.agent)
add("map:set_walls", S.map)
add("map:stamp", S.template, 3, 3, 2)
add("map:stamp_all", S.template, S.foes, { strength = "threat" })
add("map:flood", S.template, 3, 3, 2)
add("map:shine", S.template, 3, 3, 2, { facing = { x = 1, y = 1 }, angle = 90 })
add(
  "map:shine",
  from(function()
    return whim.template { radius = 70 }
  end),
  S.agent
)
add("map:distances", S.foes)
add(
  "map:distances",
  S.foes,
  { cost = from(function(s)
    return whim.map({ like = s.walls }):invert()
  end), limit = 9, flee = 1.2 }
)
add("map:scale", 0.5)
add("map:add", S.walls, 2)
add("map:multiply", S.walls)
add("map:spread", { decay = 0.2, keep = 0.5 })
add("map:step", 3, 3, "down")
add("map:sees", S.agent, { x = 9, y = 3 })
add("map:sees", 1, 1, 9, 3)
add("map:to_array", {})
add(
  "map:from_array",
  from(function(s)
    return s.walls:to_array()
  end)
)
add("map:to_text", { ramp = ".:#", low = 0, high = 1, wall = "X", marks = { { x = 1, y = 1 } } })
add("map:from_text", ("1234567890.\n"):rep(5))
for _, method in ipairs { "clear", "normalize", "invert", "blur", "best" } do
  add("map:" .. method)
end
for _, layer in ipairs { "map", "recipe" } do
  add(layer .. ":at", 2, 2)
  add(layer .. ":best", 2, 2, 3)
  add(layer .. ":worst", { x = 2, y = 2 }, 3)
  add(layer .. ":top", 3, 2, 2, { radius = 4, spacing = 2 })
  add(layer .. ":regions", 0.2, 2, 2, 4)
end
add("recipe:into", S.map, 2, 2, 4)

add "whim.claims"
add("claims:count", S.agent, "melee")
add(
  "claims:holders",
  from(function(s)
    return s.foes[1]
  end)
)
add("hunters:think", S.now).plays = true
add("whim.memory", { span = 3 })
add("memory:note", S.agent, S.now, { x = 1, y = 2 })
add("memory:note", "noise", 9, S.agent)
add("memory:forget", "noise")
add("memory:recall", S.now)

add("whim.tree.random", from(define.random))
add("whim.tree.check", from(define.random))
add("whim.tree.sequence", { name = "both", reactive = true, shuffle = true, S.leaf, S.tree })
add("whim.tree.selector", { S.leaf, S.tree })
add(
  "whim.tree.action",
  { name = "go", action = "go", on_start = "go", on_stop = "go", on_resume = "go", params = {} }
)
add("whim.tree.condition", "agent.ammo > 0")
add("whim.tree.guard", "world.night", S.leaf)
add("whim.tree.timeout", "params.far", S.leaf)
add("whim.tree.invert", S.leaf)
add("whim.tree.loop", 2, S.leaf)
add("whim.tree.wait", { min = 1, max = "params.far" })
add("whim.tree.parallel", { need = 1, S.leaf, S.tree })
add("whim.tree.retry", 2, S.leaf)
add("whim.tree.cooldown", 3, S.leaf)
add("whim.tree.always", "success", S.leaf)
add("whim.tree.finally", S.leaf, "go")
add("whim.tree.with", { target = "job.foe", params = { far = 2 }, S.leaf })
add(
  "whim.tree.pick",
  { targets = "{ agent }", when = "job.go", considerations = { { input = "0.5" } }, S.leaf }
)
add("whim.tree.set", { foe = "target", count = 1 })
add("whim.tree.utility", { package = S.tavern, select = "first", interval = 1 })
add(
  "tree:start",
  { agent = S.agent, world = S.world, params = {}, actions = S.actions, claims = S.claims, seed = 2 }
)
add("tree:chances", "search", S.context)
add("run:tick", S.now).plays = true
add("run:interrupt").plays = true
add("run:chances", "search")

add("whim.resources", from(define.resources))
add(
  "resources:start",
  { agent = S.agent, actions = S.actions, goals = { total = { troops = 0.7, farm = 0.3 } } }
)
add("planner:value", "troops")
add("planner:goal", "total", "farm")
add("planner:set_goals", { total = { troops = 1, farm = 3 } })
add "planner:choose"
add("planner:act").plays = true
add "planner:explain"

add("whim.load", "spec/fixtures/mods/weighted.json", { name = "loot", format = "json" })
add(
  "whim.load_string",
  '{ "kind": "patch", "package": "tavern", "decisions": { "drink": { "weight": 2, } } } // cheap',
  { packages = { S.tavern } }
)
add(
  "whim.load_string",
  '{ "kind": "tree", "root": { "kind": "invert", "child": { "kind": "wait", "time": 1 } } }'
)
add("whim.load_string", 'return { name = "nap", decisions = { { name = "doze", action = function() end } } }')
add(
  "whim.load_string",
  'return whim.package { name = "nap", decisions = { { name = "doze", when = function() end } } }',
  { sandbox = { instructions = 1e6, memory = 1e7 } }
).c_only =
  true

-- The scene's objects that have `save` and `restore`, each with a call that moves it on.
local SAVED = {
  { "rng", "random" },
  { "chance", "next" },
  { "crit", "next" },
  { "integer", "next" },
  { "float", "next" },
  { "normal", "next" },
  { "bag", "next" },
  { "walk", "pin", 7, 1 },
  { "map", "blur" },
  { "memory", "forget", "noise" },
  { "run", "tick", 1 },
  { "planner", "set_goals", { total = { troops = 0.1, farm = 3 } } },
  { "brain", "finish", 0.25 },
  { "veteran", "update", 0.25 },
  { "crowd", "finish", 2, 0.25 },
  { "herd", "finish", 1, 0.25 },
}

local TAKE_OPTIONS = { run = true, brain = true, veteran = true, crowd = true, herd = true }

for _, saved in ipairs(SAVED) do
  local name, object = saved[1], scene.new()[saved[1]]
  object[saved[2]](object, saved[3], saved[4])
  local data = object:save()
  if name ~= "veteran" then add(name .. ":save") end
  add(name .. ":restore", data, TAKE_OPTIONS[name] and S.restoring or name == "memory" and from(function(s)
    return { find = s.restoring.find }
  end) or nil)
end

return calls
