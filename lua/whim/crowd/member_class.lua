-- What a crowd's callbacks get for a brain. It does all that a brain does, but think, update and save.
local Brain = require "whim.brain.class"
local core = require "whim.backend"
local explain = require "whim.brain.explain"
local explain_row = require "whim.crowd.explain"
local grants = require "whim.brain.grants"
local members = require "whim.crowd.members"
local packages = require "whim.package.class"
local rules = require "whim.brain.rules"
local status = require "whim.support.status"
local upkeep = require "whim.crowd.upkeep"
local validate = require "whim.support.validate"

---@type table<string, any>
local Member = { __name = "whim.crowd member", _stands_for = Brain }
Member.__index = Member

---@type table<string, any>
local inherited = Brain

---@return any
local function row_of(place, self)
  validate.self(place, self, Member)
  return core.crowd_row(self._crowd._core, self._seat, self._serial)
    or validate.fail(place, "this unit has left its crowd")
end

-- Methods that take the time move the clock of the whole crowd.
for _, name in ipairs { "finish", "force" } do
  local place = "brain:" .. name
  Member[name] = function(self, now, a, b)
    validate.self(place, self, Member)
    validate.number(place, "now", now)
    if name == "force" then
      grants.find_order(place, self._apart and self or self._crowd._common, a, b)
    else
      status.ending(place, a)
    end
    members.advance(self._crowd, now)
    -- An order has to find its decision among the packages that the crowd holds now.
    if name == "force" then members.set_apart(self) end
    members.use(self, inherited[name], now, a, b)
  end
end

---@return string? name
---@return any target
function Member:current()
  validate.self("brain:current", self, Member)
  return members.use(self, inherited.current)
end

---@param event string
---@param data? any
function Member:emit(event, data)
  validate.self("brain:emit", self, Member)
  validate.name("brain:emit", "the event", event)
  upkeep.settle_common(self._crowd, false)
  members.use(self, inherited.emit, event, data)
end

-- Arguments are checked first, since an instruction sets the unit apart for good.
local function instruct(self, work, a, b)
  return (members.use(self, members.instruct, work, a, b))
end

---@param rule whim.PriorityDefinition
---@return string|integer key
function Member:add_priority(rule)
  validate.self("brain:add_priority", self, Member)
  local read = rules.read(rule)
  upkeep.check_rule(self._crowd, read)
  return instruct(self, rules.enter, read)
end

---@param key string|integer
---@return boolean removed
function Member:remove_priority(key)
  validate.self("brain:remove_priority", self, Member)
  return instruct(self, rules.remove, rules.check_key("brain:remove_priority", key))
end

---@param package string|whim.Package
---@param source? any
---@return boolean removed
function Member:remove_package(package, source)
  validate.self("brain:remove_package", self, Member)
  return instruct(self, grants.remove, grants.name_of("brain:remove_package", package), source)
end

---@param package whim.Package
---@param options? whim.GrantOptions with no `params`
function Member:add_package(package, options)
  local place = "brain:add_package"
  validate.self(place, self, Member)
  if grants.read(place, options).params then
    validate.fail(place, "the units of a crowd share their params (put the value in a field of the unit)")
  end
  upkeep.catalogue(place, self._crowd, packages.check(place, "the package", package))
  instruct(self, Brain.add_package, package, options)
end

---@param now number
---@return whim.Explanation
function Member:explain(now)
  local place = "brain:explain"
  local row = row_of(place, self)
  return explain_row(place, self._crowd, row, validate.number(place, "now", now))
end

---@param now number
---@param name string
---@return string
function Member:why_not(now, name)
  local row = row_of("brain:why_not", self)
  grants.find_decision("brain:why_not", members.view(self._crowd, row), name)
  return explain.why_not(self:explain(now), name)
end

for name, instead in pairs { think = "think", update = "dispatch", save = "save", restore = "restore" } do
  Member[name] = function()
    validate.fail("brain:" .. name, "this brain is a unit of a crowd (call crowd:%s)", instead)
  end
end

return Member
