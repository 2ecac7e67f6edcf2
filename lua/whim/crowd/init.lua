-- whim.crowd: checks the options, and builds the crowd.
local Crowd = require "whim.crowd.class"
local KINDS = require "whim.support.holds"
local Groups = require "whim.crowd.groups"
local catalogue = require "whim.crowd.catalogue"
local core = require "whim.backend"
local fields = require "whim.support.fields"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local modifiers = require "whim.crowd.modifiers"
local packages = require "whim.package.class"
local settings = require "whim.agent.settings"
local streams = require "whim.chance.streams"
local validate = require "whim.support.validate"

---@class whim.CrowdOptions
---@field capacity integer the most rows that it can have
---@field packages? whim.Package[] what every unit starts with
---@field optional? whim.Package[] what `enable` can give it later
---@field world? any
---@field linked? string[] the lists in `world` that hold rows, as "world.units", for a crowd that is filled by hand
---@field seed? number|string
---@field rng? whim.Rng in place of `seed`
---@field select? whim.MethodSpec "best" unless given
---@field momentum? number for decisions that give none
---@field actions? table<string, whim.Action|table> for decisions that give their action by name
---@field claims? whim.Claims shared with any brains and crowds whose targets its units must leave alone
---@field on_error? fun(message: string) takes errors in inputs and callbacks, which then do not raise

local PLACE = "whim.crowd"
local KEYS = merge(Crowd._FIXED, { [#Crowd._FIXED + 1] = "world" })
local CAPACITY = { whole = true, min = 1, max = limits.crowd_rows }
local NEVER = -math.huge

local function add_packages(list, options, key)
  for i, package in ipairs(validate.list(PLACE, key, options[key])) do
    list[#list + 1] = packages.check(PLACE, ("%s[%d]"):format(key, i), package)
  end
  return list
end

local function read_linked(names)
  local linked = {}
  for _, name in ipairs(validate.list(PLACE, "linked", names)) do
    if type(name) ~= "string" or not name:find "^world%.[^.]+$" then
      validate.refuse(PLACE, "an entry of linked", 'a field of the world, such as "world.units"', name)
    end
    linked[name] = true
  end
  return linked
end

--- Makes many minds with the same packages, which think together.
---@param options whim.CrowdOptions
---@return whim.Crowd
return function(options)
  validate.keys(PLACE, options, KEYS)
  local capacity, own_options =
    validate.number(PLACE, "capacity", options.capacity, CAPACITY), settings.read(PLACE, options)
  local linked = read_linked(options.linked)
  local made_with, how = add_packages({}, options, "packages"), own_options.select
  local all, rng = add_packages(merge(made_with), options, "optional"), streams.private(PLACE, options)
  local made =
    core.crowd(capacity, rng._core, own_options.momentum, how.kind, how.ties_first, how.cutoff, how.top)
  local crowd = fields.show({
    world = options.world == nil and next(linked) and {} or options.world,
    _core = made,
    _rng = rng,
    _options = own_options,
    _groups = Groups.new(made, linked),
    _made_with = made_with,
    _modifiers = modifiers.new(),
    _catalogue = false,
    _is_torn = false,
    _residents = {},
    _members = {},
    _roster = {},
    _noted = {},
    _watchers = {},
    _departed = {},
    _departures = 0,
    _acting = false,
    _thinker = { _options = own_options },
    _holders = {},
    _claims_from = false,
    _spare_rng = rng:_copy(),
    _now = NEVER,
    _updated = NEVER,
    _first = 1,
    _last = 0,
  }, Crowd, merge(Crowd, { capacity = capacity }))
  for _, contents in ipairs(all) do
    crowd._residents[contents.name] = true
  end
  catalogue.add(PLACE, crowd, all)
  for _, contents in ipairs(made_with) do
    core.crowd_give(made, nil, KINDS.GRANT, crowd._modifiers.packages[contents.name].number)
  end
  return crowd
end
