-- What a decision's `claim` may hold.
local fields = require "whim.package.fields"
local path = require "whim.support.path"
local source = require "whim.expression.source"
local validate = require "whim.support.validate"

---@class whim.Claim
---@field place whim.Path
---@field name? string
---@field limit number|whim.Source
---@field on? whim.Source
---@field has_on boolean even if `whim check` has gone on past an error in it

local claim = {}

local NONE = {}

local function read_limit(place, key, value, field, reading)
  if type(value) == "string" or type(value) == "function" then
    return fields.READERS.input(place, key, value, field, reading)
  end
  return fields.READERS.time(place, key, value, field)
end

local function read_on(place, key, value, field, reading)
  local on = fields.READERS.input(place, key, value, field, reading)
  source.forbid(on, { "elapsed", "since", "random" }, "what is held must hold still")
  return on
end

-- stylua: ignore
claim.FIELDS = fields.new("a claim", {
  { "name", "name", "only claims of one name count against each other; those with none share one" },
  { "limit", "amount", "the option is out while this many others hold it", min = 0, default = 1, read = read_limit },
  { "on", "input", "what to hold, in place of the target", read = read_on },
}, { ["max count slots"] = 'write "limit"' })

---@type whim.FieldReader
function claim.read(place, key, value, _, reading)
  if value == false then return false end
  if value ~= true and type(value) ~= "table" then
    validate.refuse(place, key, 'true, or a table such as { name = "melee", limit = 2 }', value)
  end
  local here = path.key(place, key)
  local built = { place = here, has_on = value ~= true and value.on ~= nil }
  return fields.read(claim.FIELDS, here, value == true and NONE or value, reading, built)
end

return claim
