-- What every filter has. Each kind adds `next`, `_state` and `_read_state`.
local fields = require "whim.support.fields"
local streams = require "whim.chance.streams"
local validate = require "whim.support.validate"

---@class whim.Filter
---@field _kind string as its saves name it
---@field _version integer of its saves
---@field _rng whim.Rng
---@field _state fun(self: whim.Filter): table what a save holds beside the generator
---@field _read_state fun(self: whim.Filter, place: string, data: table): table the fields to set
local Filter = {}

local OPTIONS = { "chance", "items", "min", "max", "mean", "sd", "rules", "seed", "rng" }

local function check_self(place, self)
  if type(self) ~= "table" or self.save ~= Filter.save then validate.self(place, self, Filter) end
end

--- Plain data that `restore` takes. It includes the generator.
---@return table
function Filter:save()
  check_self("filter:save", self)
  local data = self:_state()
  data.whim, data.version, data.rng = self._kind, self._version, self._rng:save()
  return data
end

--- Goes on from where `save` was called.
---@generic F
---@param self F
---@param data table
---@return F self
function Filter.restore(self, data)
  local place = "filter:restore"
  check_self(place, self)
  ---@cast self whim.Filter
  validate.save(place, data, self._kind, self._version)
  local state = self:_read_state(place, data)
  state._rng = streams.restore(place, self._rng, data)
  for name, value in pairs(state) do
    self[name] = value
  end
  return self
end

local class = {}

--- The metatable for a kind of filter.
---@param version integer of its saves
---@return table
function class.define(version)
  local Kind = { __name = "whim.filter", _version = version, save = Filter.save, restore = Filter.restore }
  Kind.__index = Kind
  fields.guard(Kind, "filter", OPTIONS)
  return Kind
end

--- Makes `state` a filter. It comes last, so that a refused definition takes nothing from `whim.random`.
---@param Kind table
---@param place string such as "whim.filter.bag"
---@param options table
---@param state table
---@return any
function class.new(Kind, place, options, state)
  state._kind = place:match "^whim%.(.*)"
  state._rng = streams.from_options(place, options)
  return setmetatable(state, Kind)
end

return class
