-- whim.brain: checks the options, and builds the brain.
local Brain = require "whim.brain.class"
local core = require "whim.backend"
local grants = require "whim.brain.grants"
local ledger = require "whim.brain.ledger"
local link = require "whim.brain.link"
local method = require "whim.chance.method"
local opening = require "whim.brain.opening"
local packages = require "whim.package.class"
local settle = require "whim.brain.settle"
local streams = require "whim.chance.streams"
local validate = require "whim.support.validate"

---@class whim.BrainOptions
---@field agent? any what expressions call `agent`
---@field world? any what expressions call `world`
---@field packages? whim.Package[]
---@field seed? number|string
---@field rng? whim.Rng in place of `seed`
---@field select? whim.MethodSpec "best" unless given
---@field interval? number how often `update` thinks while something is current
---@field actions? table<string, whim.Callback|whim.Tree> for decisions that give their action by name
---@field on_error? fun(message: string) takes errors in inputs and callbacks, which then do not raise
---@field momentum? number for decisions that give none

local PLACE = "whim.brain"
local KEYS =
  { "agent", "world", "packages", "seed", "rng", "select", "interval", "actions", "on_error", "momentum" }
local ZERO_OR_MORE = { min = 0, default = 0 }
local NEVER = -math.huge
local PLAIN = { interval = 0 }
local EMPTY_LINK = link.get({}, {})

local function read_settings(options)
  local settings = {
    interval = validate.number(PLACE, "interval", options.interval, ZERO_OR_MORE),
    actions = validate.optional(PLACE, "actions", options.actions, "table"),
    on_error = validate.optional(PLACE, "on_error", options.on_error, "function"),
    method = options.select ~= nil and method.parse(PLACE .. ", select", options.select, "best", true) or nil,
  }
  local is_plain = settings.interval == 0 and not (settings.actions or settings.on_error or settings.method)
  return is_plain and PLAIN or settings
end

-- Also returns whether the link alone can stand for the ledger.
local function read_packages(list, actions)
  local own, timeless = ledger.new {}, true
  for i, package in ipairs(list) do
    local contents = packages.check(PLACE, ("packages[%d]"):format(i), package)
    grants.enter(PLACE, own, actions, contents, {})
    own.made_with[i] = contents
    timeless = timeless and not ledger.is_timed(contents)
  end
  own.dirty, own.unclocked = true, true
  return own, timeless
end

--- Makes the mind of one agent.
---@param options whim.BrainOptions
---@return whim.Brain
return function(options)
  validate.keys(PLACE, options, KEYS)
  local settings = read_settings(options)
  local how = settings.method or method.parse(PLACE, nil, "best")
  local momentum = validate.number(PLACE, "momentum", options.momentum, ZERO_OR_MORE)
  local list = validate.list(PLACE, "packages", options.packages)
  local known = opening.find(list)
  local start, own, timeless = known or EMPTY_LINK, nil, true
  for _, contents in ipairs(start.packages) do
    grants.check_names(settings.actions, contents)
  end
  if not known then
    own, timeless = read_packages(list, settings.actions)
  end
  local rng = streams.from_options(PLACE, options)
  local seed, tolerant = rng:random(0, 2 ^ 32 - 1), settings.on_error ~= nil
  local brain = setmetatable({
    agent = options.agent,
    world = options.world,
    _options = settings,
    _rng = rng,
    _row = core.row(start.plan, seed, momentum, tolerant, how.kind, how.ties_first, how.cutoff, how.top),
    _params = start.params,
    _ledger = own or false,
    _entry = start.idle,
    _target = false,
    _key = false,
    _activity = false,
    _busy = false,
    _now = NEVER,
    _thought = NEVER,
    _updated = NEVER,
    _due = NEVER,
  }, Brain)
  if known then
    opening.apply(known, brain._row)
    return brain
  end
  settle.apply(brain)
  if timeless then
    brain._ledger = false
    opening.remember(brain)
  end
  return brain
end
