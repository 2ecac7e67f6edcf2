local backend = require "spec.support.backend"
local random_package = require "spec.support.random_package"
local saves = require "spec.support.saves"
local whim = require "whim"
local widths = require "spec.support.widths"

local WIDTHS = widths.ALL
local METHODS = {
  "best",
  "best",
  "first",
  "odds",
  { "weighted", cutoff = 0.6 },
  { "weighted", top = 2 },
  { "best", ties = "first" },
}
local OUTCOMES = { "running", "running", "running", true, false }

local function noting(word)
  return function(agent, target, run)
    local log = run.world.logs[run.world.writer]
    log[agent.id] = ("%s %s:%s:%s"):format(
      log[agent.id] or "",
      word,
      target and target.id or "",
      run.status or ""
    )
    return word == "act" and OUTCOMES[run.rng:random(#OUTCOMES)]
  end
end

-- The brains' twin of each package also notes every start, which is what a crowd calls a change.
local function twin_of(definition)
  for _, decision in ipairs(definition.decisions) do
    local on_start = decision.on_start
    function decision.on_start(agent, target, run)
      run.world.has_started = true
      if on_start then on_start(agent, target, run) end
    end
  end
  return whim.package(definition)
end

local function make_packages(rng, with_actions, with_functions, count)
  local packages, twins = {}, {}
  for i = 1, count or rng:random(3) do
    local definition =
      random_package.definition(rng, { name = "p" .. i, functions = with_functions, noise = true })
    for _, decision in ipairs(with_actions and definition.decisions or {}) do
      if rng:chance(0.7) then
        decision.on_start, decision.action, decision.on_stop = noting "start", noting "act", noting "stop"
      end
    end
    packages[i] = whim.package(definition)
    twins[i] = twin_of(definition)
  end
  return packages, twins
end

local Game = {}
Game.__index = Game

-- One crowd for each vector width, and a brain for each unit.
function Game.new(seed, size, settings)
  local rng = whim.rng(seed)
  local agents, world = random_package.scene(rng, size)
  local game =
    setmetatable({ seed = seed, rng = rng, agents = agents, world = world, settings = settings }, Game)
  game.packages, game.twins = make_packages(rng, settings.actions, seed % 2 == 0, settings.grants)
  game.select, game.momentum = METHODS[seed % #METHODS + 1], rng:chance(0.3) and 0.5 or nil
  game.units, game.brains, game.joined, game.standing, game.now = {}, {}, 0, {}, 0
  game.crowds, world.logs = {}, { brains = {} }
  for i, width in ipairs(WIDTHS) do
    game.crowds[i], world.logs[width] = game:new_crowd(), {}
  end
  -- The rest are only targets, until they join.
  for i = 1, math.ceil(size * 0.8) do
    game.units[i] = agents[i]
  end
  return game
end

function Game:new_crowd()
  return whim.crowd {
    capacity = #self.agents,
    packages = self.packages,
    world = self.world,
    seed = self.seed,
    select = self.select,
    momentum = self.momentum,
  }
end

function Game:each_crowd(work)
  for i, crowd in ipairs(self.crowds) do
    widths.use(WIDTHS[i])
    self.world.writer = WIDTHS[i]
    work(crowd, i)
  end
  self.world.writer = "brains"
end

function Game:gather()
  for _, unit in ipairs(self.units) do
    if not self.brains[unit] then
      self.joined = self.joined + 1
      self.brains[unit] = whim.brain {
        agent = unit,
        world = self.world,
        packages = self.twins,
        interval = 1e9,
        rng = whim.rng(self.seed):split(self.joined),
        select = self.select,
        momentum = self.momentum,
      }
      for _, order in ipairs(self.standing) do
        order(self.brains[unit])
      end
    end
  end
  self:each_crowd(function(crowd)
    crowd:gather(self.units)
  end)
end

function Game:turn_over()
  local rng, units = self.rng, self.units
  local newcomer = self.agents[rng:random(#self.agents)]
  if not self.brains[newcomer] then table.insert(units, rng:random(#units + 1), newcomer) end
  if rng:chance(0.4) and #units > 2 then
    local dead = table.remove(units, rng:random(#units))
    self.world.writer = "brains"
    if self.brains[dead] then self.brains[dead]:finish(self.now, "interrupted") end
    self.brains[dead] = nil
  end
  if rng:chance(0.2) then rng:shuffle(units) end
end

function Game:think(label)
  local now, units, expected, changed = self.now, self.units, {}, {}
  self.world.writer = "brains"
  for row, unit in ipairs(units) do
    local brain = self.brains[unit]
    local had_choice = brain:current() ~= nil
    self.world.has_started = false
    expected[row] = { brain:think(now) }
    changed[row] = self.world.has_started or had_choice and not expected[row][1]
    self.choices, self.changes =
      self.choices + (expected[row][1] and 1 or 0), self.changes + (changed[row] and 1 or 0)
  end
  local odd, even = {}, {}
  for row = #units, 1, -1 do
    table.insert(row % 2 == 1 and odd or even, row)
  end
  local split = self.rng:chance(0.3) and self.rng:random(#units)
  self:each_crowd(function(crowd, width)
    local listed = {}
    for _, range in
      ipairs(
        self.settings.grants and { { odd }, { even } } or split and { { split + 1 }, { 1, split } } or { {} }
      )
    do
      crowd:think(now, range[1], range[2])
      for _, row in ipairs(crowd:changed()) do
        listed[row] = true
      end
    end
    for row, want in ipairs(expected) do
      local name, target, score = crowd:choice(row)
      if
        name ~= want[1]
        or target ~= want[2]
        or score ~= want[3]
        or changed[row] ~= (listed[row] or false)
      then
        local message = "%s, %s, row %d: the brain has %s at %.17g, changed %s; the crowd %s at %.17g"
        error(
          message:format(
            label,
            WIDTHS[width],
            row,
            tostring(want[1]),
            want[3] or 0,
            tostring(changed[row]),
            tostring(name),
            score or 0
          )
        )
      end
    end
  end)
end

-- Within its interval, a brain's update runs the action without thinking again.
function Game:act(label)
  for _, unit in ipairs(self.units) do
    local brain = self.brains[unit]
    if brain:current() then brain:update(self.now) end
  end
  self:each_crowd(function(crowd, width)
    crowd:dispatch(self.now)
    assert.same(self.world.logs.brains, self.world.logs[WIDTHS[width]], label)
    self.world.logs[WIDTHS[width]] = {}
  end)
  self.world.logs.brains = {}
end

-- Tells one row, or all, the same thing in brains and crowds.
function Game:tell(row, to_brain, to_crowd)
  for _, unit in ipairs(row and { self.units[row] } or self.units) do
    to_brain(self.brains[unit])
  end
  if not row then table.insert(self.standing, to_brain) end
  self:each_crowd(to_crowd)
end

function Game:give_orders()
  local rng, now = self.rng, self.now
  for _ = 1, rng:random(0, 3) do
    local row, status = rng:random(#self.units), rng:chance(0.5)
    self:tell(row, function(brain)
      brain:finish(now, status)
    end, function(crowd)
      crowd:finish(row, now, status)
    end)
  end
  -- Nothing hears it, but it brings the unit up to date between thinks.
  local listener = rng:random(#self.units)
  self:tell(listener, function(brain)
    brain:emit "noise"
  end, function(crowd)
    crowd:emit(listener, "noise")
  end)
  local row = rng:chance(0.7) and rng:random(#self.units) or nil
  if rng:chance(0.25) then
    local rule = random_package.priority(rng, self.agents)
    -- A unit that joins later gets what is left of a duration, which no new brain can.
    rule.duration = row and rule.duration
    self:tell(row, function(brain)
      brain:add_priority(rule)
    end, function(crowd)
      crowd:add_priority(rule, row)
    end)
  elseif rng:chance(0.15) then
    local package, on = self.twins[rng:random(#self.twins)], rng:chance(0.5)
    self:tell(row, function(brain)
      brain[on and "add_package" or "remove_package"](brain, package)
    end, function(crowd)
      crowd:enable(row, package.name, on)
    end)
  end
end

-- Most rows come to differ: in their packages, in the order of those, and in their priorities.
function Game:grant()
  local rng = self.rng
  for _ = 1, 4 do
    local rows, package = {}, self.twins[rng:random(#self.twins)]
    for row = 1, #self.units do
      rows[#rows + 1] = rng:chance(0.3) and row or nil
    end
    local kind, rule = rng:random(5), random_package.priority(rng, self.agents)
    local options = { source = rng:chance(0.5) and rng:random(2) or nil }
    options.duration = kind <= 2 and rng:chance(0.4) and rng:random(0, 4) or nil
    for _, row in ipairs(rows) do
      local brain = self.brains[self.units[row]]
      if kind <= 2 then brain:add_package(package, options) end
      if kind == 3 or kind == 4 then brain:remove_package(package, options.source) end
      if kind == 5 then brain:add_priority(rule) end
    end
    self:each_crowd(function(crowd)
      if kind < 5 then crowd:enable(rows, package.name, kind <= 2, options) end
      if kind == 5 then crowd:add_priority(rule, rows) end
    end)
  end
end

function Game:save_and_restore()
  local by_id = { [-1] = self.world.landmarks[1], [-2] = self.world.landmarks[2] }
  for id, agent in ipairs(self.agents) do
    by_id[id] = agent
  end
  self:each_crowd(function(crowd, i)
    self.crowds[i] = self:new_crowd():restore(saves.through_json(crowd:save()), {
      find = function(id)
        return by_id[id]
      end,
    })
  end)
end

function Game:check_explanation(label)
  local row = self.rng:random(#self.units)
  local expected = tostring(self.brains[self.units[row]]:explain(self.now))
  local actual = tostring(self.crowds[#self.crowds]:explain(row, self.now))
  assert.equal(expected, (actual:gsub("crowd:", "brain:")), label)
end

local function play(first_seed, seeds, size, ticks, settings)
  local choices, changes = 0, 0
  for seed = first_seed, first_seed + seeds - 1 do
    local game = Game.new(seed, size, settings)
    game.choices, game.changes = 0, 0
    for tick = 1, ticks do
      local label = ("seed %d, tick %d"):format(seed, tick)
      game:gather()
      if tick % 8 == 0 then game:check_explanation(label) end
      game:think(label)
      if settings.actions then game:act(label) end
      if settings.orders then game:give_orders() end
      if settings.grants then game:grant() end
      if settings.saves and tick % 7 == 0 then game:save_and_restore() end
      game:turn_over()
      random_package.stir(game.rng, game.agents, game.world)
      game.now = game.now + (game.rng:chance(0.03) and -7 or game.rng:random(0, 3) / 2)
    end
    choices, changes = choices + game.choices, changes + game.changes
  end
  -- Packages that never choose, or never hold a choice, would prove nothing.
  assert.is_true(choices > seeds * size * ticks * 0.3)
  assert.is_true(changes > choices * 0.1 and changes < choices * 0.9)
end

describe("on random packages, as units die, join and move, each row is its brain to the bit", function()
  local scale = math.ceil((tonumber(os.getenv "WHIM_SEEDS") or 1) / 20)

  teardown(function()
    widths.use(widths.USUAL)
  end)

  it("when they only think", function()
    play(1, backend.rounds(14, 7) * scale, 24, 16, {})
  end)

  it("with endings, priorities and packages for one row or for all", function()
    play(1e6, backend.rounds(14, 7) * scale, 16, 24, { orders = true })
  end)

  it("with actions, which start, draw and stop alike", function()
    play(2e6, backend.rounds(10, 4) * scale, 12, 20, { orders = true, actions = true })
  end)

  it("through saves", function()
    play(3e6, backend.rounds(7, 3) * scale, 12, 24, { orders = true, saves = true })
  end)

  it("with grants from several sources, some of them timed, and lists of rows", function()
    play(5e6, backend.rounds(7, 2) * scale, 16, 10, { orders = true, grants = 4, saves = true })
  end)

  it("in many blocks", function()
    play(4e6, scale, backend.rounds(700, 50), 5, { orders = true })
  end)

  it("over a long run", function()
    play(7e6, scale, 12, backend.rounds(300, 100), { orders = true })
  end)
end)
