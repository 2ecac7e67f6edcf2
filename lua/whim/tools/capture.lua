-- Records a scenario that knows nothing of recorders: every brain, tree run and planner that it
-- makes, some units of its crowds, and the maps in its state.
local Resources = require "whim.resources"
local Subject = require "whim.tools.recorder.subject"
local Tree = require "whim.tree.class"
local core = require "whim.backend"
local guard = require "whim.agent.guard"
local order = require "whim.support.order"
local text = require "whim.support.text"
local whim = require "whim"

---@class whim.Capture
---@field recorder whim.Recorder
---@field _wanted? table<string, boolean> false once an agent of that name is found
---@field _others table<string, boolean> the names of the agents that were not wanted
---@field _fresh table[] made since the last tick
---@field _brains table<whim.Rng, whim.Brain>
---@field _crowds whim.Crowd[]
---@field _joined table<whim.Crowd, number> how many units had joined each at the last tick
---@field _agents integer
---@field _maps table<whim.Map, boolean>
---@field _state any
local Capture = {}
Capture.__index = Capture

local MOST_AGENTS, MOST_MAPS, LONGEST_CRASH = 500, 12, 1000
local UNITS_OF_A_CROWD = 20
local MAP_DEPTH, LARGEST_SEARCHED, SEARCH_TICKS = 3, 64, 32

local function intercept(self, owner, key)
  local make = owner[key]
  owner[key] = function(...)
    local object = make(...)
    local brain = text.kind(object) == "tree run" and self._brains[object._rng]
    -- A tree that is a brain's action is recorded with that brain.
    if brain and guard.is_busy(brain) then return object end
    if text.kind(object) == "brain" then self._brains[object._rng] = object end
    self._fresh[#self._fresh + 1] = object
    if self._state ~= nil then self.recorder:watch(object) end
    return object
  end
end

--- Call it before the scenario is loaded. It changes whim's constructors for the rest of the process.
---@param names? string[] the only agents to record
---@return whim.Capture
function Capture.new(names)
  local self = setmetatable(
    { _fresh = {}, _others = {}, _brains = setmetatable({}, { __mode = "v" }), _agents = 0, _maps = {} },
    Capture
  )
  for _, name in ipairs(names or {}) do
    self._wanted = self._wanted or {}
    self._wanted[name] = true
  end
  local make_crowd = whim.crowd
  self._crowds, self._joined = {}, {}
  function whim.crowd(...) ---@diagnostic disable-line: duplicate-set-field
    table.insert(self._crowds, (make_crowd(...)))
    return self._crowds[#self._crowds]
  end
  intercept(self, whim, "brain")
  intercept(self, Tree, "start")
  intercept(self, Resources, "start")
  return self
end

-- An agent may get its name after its brain, so this waits for the end of the step.
local function sift(self)
  for _, object in ipairs(self._fresh) do
    local name = Subject.name_of(object._context and object._context.agent or object.agent)
    local is_wanted = not self._wanted or self._wanted[name] ~= nil
    if name and is_wanted and self._wanted then self._wanted[name] = false end
    if name and not is_wanted then self._others[name] = true end
    self._agents = self._agents + (is_wanted and 1 or 0)
    if is_wanted and self._agents <= MOST_AGENTS then
      self.recorder:watch(object)
    else
      self.recorder:unwatch(object)
    end
  end
  self._fresh = {}
end

-- The units that are wanted, or else the first few.
local function find_units(self, crowd)
  for row = 1, math.min(crowd:size(), self._wanted and math.huge or UNITS_OF_A_CROWD) do
    local unit = core.crowd_agent(crowd._core, row)
    local name = type(unit) == "string" and unit:match "^<whim (.*)>$" or Subject.name_of(unit)
    if not self._wanted or self._wanted[name] ~= nil then self.recorder:watch(crowd, row) end
    if name and self._wanted and self._wanted[name] then self._wanted[name] = false end
    if name and self._wanted and self._wanted[name] == nil then self._others[name] = true end
  end
end

local function is_searchable(value)
  if type(value) ~= "table" or text.kind(value) then return false end
  local count = 0
  for _ in next, value do
    count = count + 1
    if count > LARGEST_SEARCHED then return false end
  end
  return true
end

-- Nearest first, so that a map is known by its shortest name.
local function find_maps(self)
  local queue, seen = { { value = self._state, depth = 0 } }, {}
  for _, item in ipairs(queue) do
    local value = item.value
    if text.kind(value) == "map" and not self._maps[value] and #self._maps < MOST_MAPS then
      self._maps[value], self._maps[#self._maps + 1] = true, value
      self.recorder:watch(value, item.name or "map")
    elseif item.depth < MAP_DEPTH and not seen[value] and is_searchable(value) then
      seen[value] = true
      for _, key in ipairs((order.keys(value))) do
        local name = type(key) == "string" and key ~= "" and key or ("%s %s"):format(item.name or "map", key)
        local inner = rawget(value, key)
        if type(inner) == "table" then
          queue[#queue + 1] = { value = inner, name = name, depth = item.depth + 1 }
        end
      end
    end
  end
end

---@param state any what the scenario's setup returned
---@param options whim.RecorderOptions
function Capture:start(state, options)
  self.recorder, self._state = whim.recorder(options), state or false
  sift(self)
  for _, crowd in ipairs(self._crowds) do
    find_units(self, crowd)
  end
end

---@param tick integer that has just been stepped
function Capture:end_tick(tick)
  sift(self)
  if tick % SEARCH_TICKS == 1 then find_maps(self) end
  self.recorder:tick()
  for _, crowd in ipairs(self._crowds) do
    local joined = select(3, core.crowd_state(crowd._core))
    if tick % SEARCH_TICKS == 1 or joined ~= self._joined[crowd] then find_units(self, crowd) end
    self._joined[crowd] = joined
  end
end

--- Notes in the page, and returns, a sentence for each agent or agents left out.
---@param crash? string the error that ended the run
---@return string[]
function Capture:take_stock(crash)
  local notes = {}
  self.recorder._archive.notes = notes
  self.recorder._archive.crash = crash and crash:sub(1, LONGEST_CRASH)
  if self._agents > MOST_AGENTS then
    notes[1] = ("Only the first %d of %d agents were recorded. Name others with --watch."):format(
      MOST_AGENTS,
      self._agents
    )
  end
  for _, name in ipairs(text.names(self._wanted or {})) do
    if self._wanted[name] then
      local nearest = text.nearest(name, text.names(self._others))
      local question = nearest and (" Did you mean %s?"):format(text.quote(nearest)) or ""
      notes[#notes + 1] = ("No agent is named %s.%s"):format(text.quote(name), question)
    end
  end
  return notes
end

return Capture
