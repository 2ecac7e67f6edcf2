-- whim.crowd: checks the options, and builds the crowd.
local Cohorts = require "whim.crowd.cohorts"
local Crowd = require "whim.crowd.class"
local Member = require "whim.crowd.member_class"
local core = require "whim.backend"
local grants = require "whim.brain.grants"
local ledger = require "whim.brain.ledger"
local limits = require "whim.support.limits"
local method = require "whim.chance.method"
local new_brain = require "whim.brain"
local packages = require "whim.package.class"
local settle = require "whim.brain.settle"
local streams = require "whim.chance.streams"
local upkeep = require "whim.crowd.upkeep"
local validate = require "whim.support.validate"

---@class whim.CrowdOptions
---@field capacity integer the most rows that it can have
---@field packages? whim.Package[] what every unit starts with
---@field optional? whim.Package[] what `enable` can give it later
---@field world? any
---@field seed? number|string
---@field rng? whim.Rng in place of `seed`
---@field select? whim.MethodSpec "best" unless given
---@field momentum? number for decisions that give none
---@field actions? table<string, whim.Action|table> for decisions that give their action by name
---@field on_error? fun(message: string) takes errors in inputs and callbacks, which then do not raise

local PLACE = "whim.crowd"
local KEYS =
  { "capacity", "packages", "optional", "world", "seed", "rng", "select", "momentum", "actions", "on_error" }
local CAPACITY = { whole = true, min = 1, max = limits.crowd_rows }
local ZERO_OR_MORE = { min = 0, default = 0 }
local NEVER = -math.huge

local function brain_with(options, keys)
  local brain =
    new_brain { actions = options.actions, on_error = options.on_error, select = options.select, seed = 0 }
  local own = ledger.of(brain)
  own.made_with = {}
  for _, key in ipairs(keys) do
    for i, package in ipairs(validate.list(PLACE, key, options[key])) do
      local contents = packages.check(PLACE, ("%s[%d]"):format(key, i), package)
      grants.enter(PLACE, own, options.actions, contents, {})
      table.insert(own.made_with, contents)
    end
  end
  ledger.touch(brain)
  settle.apply(brain)
  return brain
end

--- Makes many minds with the same packages, which think together.
---@param options whim.CrowdOptions
---@return whim.Crowd
return function(options)
  validate.keys(PLACE, options, KEYS)
  local capacity = validate.number(PLACE, "capacity", options.capacity, CAPACITY)
  local how = method.parse(PLACE .. ", select", options.select, "best", true)
  local momentum = validate.number(PLACE, "momentum", options.momentum, ZERO_OR_MORE)
  validate.optional(PLACE, "actions", options.actions, "table")
  validate.optional(PLACE, "on_error", options.on_error, "function")
  local catalogue, common =
    brain_with(options, { "packages", "optional" }), brain_with(options, { "packages" })
  local rng = streams.private(PLACE, options)
  local made = core.crowd(capacity, rng._core, momentum, how.kind, how.ties_first, how.cutoff, how.top)
  local crowd = setmetatable({
    capacity = capacity,
    world = options.world,
    _core = made,
    _rng = rng,
    _cohorts = Cohorts.new(made),
    _common = common,
    _unsettled = false,
    _catalogue = catalogue,
    _member_class = Member,
    _members = {},
    _roster = {},
    _watched = {},
    _departed = {},
    _departures = 0,
    _welcomed = 0,
    _acting = false,
    _now = NEVER,
    _updated = NEVER,
    _first = 1,
    _last = 0,
  }, Crowd)
  upkeep.settle_catalogue(crowd)
  crowd._cohorts:set_common(common)
  return crowd
end
