-- Filling a crowd's columns and lists by hand.
local access = require "whim.support.access"
local catalogue = require "whim.crowd.catalogue"
local core = require "whim.backend"
local fields = require "whim.support.fields"
local layout = require "whim.crowd.layout"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local rows = require "whim.crowd.rows"
local sources = require "whim.crowd.sources"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

--- It goes by its name, and so outlives a reload.
---@class whim.Column
---@field name string
---@field _crowd whim.Crowd
local Column = { __name = "whim.column" }
Column.__index = Column
fields.guard(Column, "column", { "name" })

-- Two packages may each have a function of the same name, so a name can stand for several.
local function find(place, crowd, name, is_list)
  catalogue.refresh(crowd)
  sources.catch_up(crowd)
  local values, lists = layout.named(crowd._groups.layout)
  local known = is_list and lists or values
  if known[name] then return known[name] end
  validate.name(place, "the name", name)
  local hint = text.hint((name:gsub("^agent%.", ""):gsub("^target%.", "")), text.names(known))
  validate.fail(place, "the packages read no %s %s%s", is_list and "list" or "column", text.quote(name), hint)
end

local function refuse_bound(place, name)
  validate.fail(place, "%s is bound to the game's own memory (write it there)", text.quote(name))
end

local function write(place, self, first, values, count)
  for _, column in ipairs(find(place, self._crowd, self.name)) do
    if not core.crowd_set(self._crowd._core, column.id, first, values, count) then
      refuse_bound(place, self.name)
    end
  end
end

--- The length of a list that the core is to read raw.
---@param place string
---@param name string
---@param list any
---@param wanted? string
---@return integer
function Column._count(place, name, list, wanted)
  if type(list) ~= "table" then validate.refuse(place, name, wanted or "a list", list) end
  local ok, count = try(access.length, list)
  if ok and type(count) == "number" and access.is_list(list, count) then return count end
  local message = "%s must be a plain list from 1 up, with no gap and no other key (copy them into one)"
  validate.fail(place, message, name)
  return 0
end

---@param place string
---@param crowd whim.Crowd
---@param name string
---@return whim.Column
function Column._new(place, crowd, name)
  find(place, crowd, name)
  return fields.show({ _crowd = crowd }, Column, merge(Column, { name = name }))
end

--- Nil if it has not been set; true for a table of which only the fields were gathered.
---@param row integer
---@return any
function Column:get(row)
  validate.self("column:get", self, Column)
  local crowd = self._crowd
  return (
    core.crowd_get(
      crowd._core,
      find("column:get", crowd, self.name)[1].id,
      rows.check("column:get", crowd, row, self.name)
    )
  )
end

---@param row integer
---@param value any
function Column:set(row, value)
  validate.self("column:set", self, Column)
  write("column:set", self, rows.check("column:set", self._crowd, row, self.name), value)
end

--- Sets the rows from 1 on. A crowd that is filled by hand grows to fit.
---@param values any[]
function Column:fill(values)
  local place = "column:fill"
  validate.self(place, self, Column)
  local crowd, count = self._crowd, Column._count(place, "the values", values)
  find(place, crowd, self.name)
  if count > crowd:size() then
    rows.resize(("%s, column %s"):format(place, text.quote(self.name)), crowd, count)
  end
  write(place, self, 1, values, count)
end

local function refuse_list(row, name, message, ...)
  local owner = row > 0 and ("row %d, "):format(row) or ""
  validate.fail("crowd:link", "%scolumn %s: %s", owner, text.quote(name), message:format(...))
end

---@param crowd whim.Crowd
---@param name string
---@param row integer
---@param targets integer[]
function Column._link(crowd, name, row, targets)
  local place = "crowd:link"
  local lists = find(place, crowd, name, true)
  local count = rows.by_hand(place, crowd)
  if not lists[1].is_common then
    row = rows.check(place, crowd, row, name)
  elseif targets == nil then
    row, targets = 0, row --[[@as any]]
  else
    validate.fail(place, "%s is the same for every row (leave the row out)", text.quote(name))
  end
  if Column._count(place, "the targets", targets, "a list of rows") > limits.targets then
    refuse_list(row, name, "more targets than the limit of %d (list only the near ones)", limits.targets)
  end
  for i = 1, #targets do
    local target = targets[i]
    if type(target) ~= "number" or not (target >= 1 and target <= count and target % 1 == 0) then
      refuse_list(row, name, "target %d is %s, but the crowd's rows are 1 to %d", i, text.show(target), count)
    end
  end
  for _, list in ipairs(lists) do
    if not core.crowd_link(crowd._core, list.id, row, targets) then refuse_bound(place, name) end
  end
end

return Column
