-- Turns loadouts into groups, which a crowd's core thinks with (csrc/core/crowd/crowd.h). Each plan in use has
-- one program, which gives its nodes their columns.
local access = require "whim.support.access"
local core = require "whim.backend"
local layout = require "whim.crowd.layout"
local loadouts = require "whim.plan.loadout"
local marks = require "whim.support.marks"
local read_plan = require "whim.crowd.program"

---@class whim.Program
---@field core userdata
---@field used table<whim.ColumnDefinition, boolean>
---@field words table[] as in a whim.Reading
---@field users integer

--- All of one crowd's.
---@class whim.Groups
---@field core userdata
---@field layout whim.Layout
---@field programs table<whim.Plan, whim.Program>
---@field decisions (whim.Decision|false)[] the latest of each id
---@field id_of table<string, integer> by uid
local Groups = {}
Groups.__index = Groups

local NONE = {}

---@param crowd_core userdata
---@param linked table<string, boolean>
---@return whim.Groups
function Groups.new(crowd_core, linked)
  local groups = { core = crowd_core, layout = layout.new(linked), programs = {}, decisions = {}, id_of = {} }
  return setmetatable(groups, Groups)
end

function Groups:write_layout()
  local columns = self.layout
  if not columns.changed then return end
  core.crowd_layout(self.core, columns.list, access.index, access.length)
  columns.changed = false
end

local function make_program(self, plan)
  layout.prune(self.layout)
  local reading = read_plan(self.layout, plan)
  self:write_layout()
  local made =
    core.crowd_program(self.core, plan.core, reading.columns, reading.edges, reading.places, reading.source)
  for column in pairs(reading.used) do
    column.users = column.users + 1
  end
  return { core = made, used = reading.used, words = reading.words, users = 0 }
end

---@param plans whim.Plan[] that `hold` returned
function Groups:let_go(plans)
  for _, plan in ipairs(plans) do
    self.programs[plan].users = self.programs[plan].users - 1
  end
  for plan, program in pairs(self.programs) do
    for column in pairs(program.users == 0 and program.used or NONE) do
      column.users = column.users - 1
    end
    self.programs[plan] = program.users > 0 and program or nil
  end
  layout.prune(self.layout)
end

--- Keeps a program, and so its columns, for each plan of a loadout. Returns those, for `let_go`.
---@param loadout whim.Loadout
---@return whim.Plan[]
function Groups:hold(loadout)
  local plans = {}
  for part, plan in ipairs(loadout.plans) do
    self.programs[plan], plans[part] = self.programs[plan] or make_program(self, plan), plan
  end
  for _, plan in ipairs(plans) do
    self.programs[plan].users = self.programs[plan].users + 1
  end
  return plans
end

--- Gives an id to each decision of the crowd's catalogue that has none. One that is reloaded keeps its own.
---@param loadout whim.Loadout
---@param leaving table<string, any> the names of packages whose ids are free again
---@param modifiers table<string, whim.Modifier> by name
function Groups:number(loadout, leaving, modifiers)
  for id, decision in ipairs(self.decisions) do
    if decision and leaving[decision.owner.name] then
      -- So that no unit remembers when it ended.
      core.crowd_id(self.core, id, modifiers[decision.owner.name].number, "")
      self.decisions[id], self.id_of[decision.uid] = false, nil
    end
  end
  local free = 1
  for _, decision in ipairs(loadouts.decisions(loadout)) do
    while self.decisions[free] do
      free = free + 1
    end
    local id = self.id_of[decision.uid] or free
    if id == free then core.crowd_id(self.core, id, modifiers[decision.owner.name].number, decision.uid) end
    self.decisions[id], self.id_of[decision.uid] = decision, id
  end
end

--- A group, for the core to use or install at once.
---@param loadout whim.Loadout whose plans are held, and that has its draft
---@return userdata
function Groups:build(loadout)
  local programs, ids = {}, {}
  for part, plan in ipairs(loadout.plans) do
    programs[part] = self.programs[plan].core
  end
  for index, decision in ipairs(loadouts.decisions(loadout)) do
    ids[index] = self.id_of[decision.uid]
  end
  return core.crowd_group(
    self.core,
    loadout.core,
    programs,
    ids,
    marks.list(loadout.marks, loadout.draft.slots)
  )
end

return Groups
