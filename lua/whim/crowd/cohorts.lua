-- Turns a settled brain into what the core thinks with. Units whose brains are alike share a
-- cohort, and cohorts that differ only in their priorities share a program.
local core = require "whim.backend"
local layout = require "whim.crowd.layout"
local read_link = require "whim.crowd.program"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Program
---@field key string
---@field link whim.Link
---@field params table[]
---@field core userdata
---@field used table<whim.ColumnDefinition, boolean>
---@field users integer

---@class whim.Cohort
---@field key string
---@field index integer
---@field program whim.Program
---@field users integer

--- All of one crowd's.
---@class whim.Cohorts
---@field core userdata
---@field layout whim.Layout
---@field programs table<string, whim.Program>
---@field by_key table<string, whim.Cohort>
---@field list (whim.Cohort|false)[] the first is that of units with nothing of their own
---@field free integer[]
---@field decisions whim.Decision[] the latest of each id
---@field id_of table<string, integer> by uid
---@field ids table<whim.Link, integer[]>
local Cohorts = {}
Cohorts.__index = Cohorts

local NONE = {}
local numbers, last_number = setmetatable({}, { __mode = "k" }), 0

local function key_of(value)
  if type(value) == "string" then return #value .. ":" .. value end
  if type(value) == "number" then return ("%.17g"):format(value) .. tostring(value) end
  if not numbers[value] then
    last_number = last_number + 1
    numbers[value] = "@" .. last_number
  end
  return numbers[value]
end

---@param crowd_core userdata
---@return whim.Cohorts
function Cohorts.new(crowd_core)
  return setmetatable({
    core = crowd_core,
    layout = layout.new(),
    programs = {},
    by_key = {},
    list = {},
    free = {},
    decisions = {},
    id_of = {},
    ids = setmetatable({}, { __mode = "k" }),
  }, Cohorts)
end

--- Raises unless a crowd can run the package.
---@param place string
---@param contents whim.Contents
function Cohorts.check(place, contents)
  for _, decision in ipairs(contents.decisions) do
    for _, each in ipairs(decision.considerations) do
      if not each.curve._code then
        local message =
          "%s: a crowd cannot call a curve that is a function (use a %s curve, or do it in the input)"
        validate.fail(place, message, tostring(each.place), text.quote "piecewise")
      end
    end
  end
end

--- The crowd's id for each of a link's decisions.
---@param link whim.Link
---@return integer[]
function Cohorts:ids_of(link)
  local ids = self.ids[link]
  if ids then return ids end
  ids = {}
  for i, entry in ipairs(link.entries) do
    local uid = entry.decision.uid
    ids[i] = self.id_of[uid] or #self.decisions + 1
    self.decisions[ids[i]] = link.stale and self.decisions[ids[i]] or entry.decision
    self.id_of[uid] = ids[i]
  end
  self.ids[link] = ids
  return ids
end

function Cohorts:write_layout()
  local columns = self.layout
  if not columns.changed then return end
  core.crowd_layout(self.core, columns.list, self.helpers[1], self.helpers[2])
  columns.changed = false
end

--- The program for a settled brain. It is owed a `release_program`.
---@param brain whim.Brain
---@return whim.Program
function Cohorts:take_program(brain)
  local link = brain._entry.link
  local key = key_of(link)
  for i, slot in ipairs(link.slots) do
    if slot.rule then key = key .. " " .. key_of(brain._params[i]) end
  end
  local program = self.programs[key]
  if not program then
    for _, contents in ipairs(link.packages) do
      Cohorts.check("whim.crowd", contents)
    end
    layout.prune(self.layout)
    local reading = read_link(self.layout, link, brain._params)
    self.helpers, self.ids[link] = link.source.constants, nil
    self:write_layout()
    local ids, columns, edges, places = self:ids_of(link), reading.columns, reading.edges, reading.places
    local made = core.crowd_program(self.core, link.plan, ids, columns, edges, places, link.source)
    program = { key = key, link = link, params = brain._params, core = made, used = reading.used, users = 0 }
    for column in pairs(reading.used) do
      column.users = column.users + 1
    end
    self.programs[key] = program
  end
  program.users = program.users + 1
  return program
end

---@param program whim.Program
function Cohorts:release_program(program)
  program.users = program.users - 1
  if program.users > 0 then return end
  self.programs[program.key] = nil
  for column in pairs(program.used) do
    column.users = column.users - 1
  end
  layout.prune(self.layout)
end

-- Also returns a text that is the same for brains that are alike.
local function read_priorities(brain)
  local priorities, marks, parts = {}, {}, {}
  for index in ipairs(brain._entry.link.entries) do
    priorities[index] = core.row_prioritize(brain._row, index)
    if priorities[index] ~= 1 then parts[#parts + 1] = index .. "=" .. key_of(priorities[index]) end
    for key, priority in pairs((brain._marks or NONE)[index] or NONE) do
      marks[#marks + 1], marks[#marks + 2], marks[#marks + 3] = index, key, priority
      parts[#parts + 1] = ("%d %s=%s"):format(index, key_of(key), key_of(priority))
    end
  end
  table.sort(parts)
  return priorities, marks, table.concat(parts, ",")
end

--- A cohort for the core to use at once, and not to keep.
---@param brain whim.Brain
---@param program whim.Program
---@return userdata
function Cohorts:build(brain, program)
  local priorities, marks = read_priorities(brain)
  return core.crowd_cohort(self.core, program.core, priorities, marks)
end

local function install(self, brain, program, index, key)
  core.crowd_install(self.core, index, self:build(brain, program))
  self.list[index] = { key = key, index = index, program = program, users = 0 }
  return self.list[index]
end

--- Makes the first cohort that of a settled brain.
---@param brain whim.Brain
function Cohorts:set_common(brain)
  local old = self.list[1]
  install(self, brain, self:take_program(brain), 1)
  if old then self:release_program(old.program) end
end

--- The cohort for a settled brain. It is owed a `release`.
---@param brain whim.Brain
---@return whim.Cohort
function Cohorts:take(brain)
  local program = self:take_program(brain)
  local key = program.key .. "|" .. select(3, read_priorities(brain))
  local cohort = self.by_key[key]
  if cohort then
    self:release_program(program)
  else
    cohort = install(self, brain, program, table.remove(self.free) or #self.list + 1, key)
    self.by_key[key] = cohort
  end
  cohort.users = cohort.users + 1
  return cohort
end

---@param cohort? whim.Cohort|false
function Cohorts:release(cohort)
  if not cohort then return end
  cohort.users = cohort.users - 1
  if cohort.users > 0 then return end
  core.crowd_install(self.core, cohort.index, nil)
  self.list[cohort.index], self.by_key[cohort.key] = false, nil
  table.insert(self.free, cohort.index)
  self:release_program(cohort.program)
end

return Cohorts
