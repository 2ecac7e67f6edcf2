-- whim.recorder: watches brains, trees, planners and maps, and writes the inspector's page.
local Archive = require "whim.tools.recorder.archive"
local BrainSubject = require "whim.tools.recorder.brain"
local MapSubject = require "whim.tools.recorder.map"
local PlannerSubject = require "whim.tools.recorder.planner"
local TreeSubject = require "whim.tools.recorder.tree"
local UnitSubject = require "whim.tools.recorder.crowd"
local fields = require "whim.support.fields"
local files = require "whim.tools.files"
local inspector = require "whim.tools.inspector"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.RecorderOptions
---@field title? string
---@field ticks? integer how many of the latest to keep; 2,000 unless given
---@field bytes? integer the most that the page may take; 8,000,000 unless given
---@field name? fun(object: any): string|number|nil of an agent or a target; its `name` or `id` unless given
---@field position? fun(object: any): number?, number? its `x` and `y` unless given

---@class whim.Recorder
---@field _title string
---@field _archive whim.Archive
---@field _live whim.Live|false
local Recorder = { __name = "whim.recorder" }
Recorder.__index = Recorder

local KEYS = { "title", "ticks", "bytes", "name", "position" }
fields.guard(Recorder, "recorder", KEYS)
local TICKS = { whole = true, min = 1, max = 1e9, default = 2000 }
local BYTES = { whole = true, min = 200000, max = 2.5e8, default = 8000000 }
local PORT = { whole = true, min = 0, max = 65535, default = 0 }
local SUBJECTS = {
  brain = BrainSubject,
  ["tree run"] = TreeSubject,
  ["resources planner"] = PlannerSubject,
  map = MapSubject,
}

---@param options? whim.RecorderOptions
---@return whim.Recorder
function Recorder._new(options)
  local place = "whim.recorder"
  local given = validate.keys(place, options == nil and {} or options, KEYS)
  return setmetatable({
    _title = (validate.optional(place, "title", given.title, "string") or "recording"):sub(1, 200),
    _live = false,
    _archive = Archive.new({
      ticks = validate.number(place, "ticks", given.ticks, TICKS),
      bytes = validate.number(place, "bytes", given.bytes, BYTES) - inspector.OWN_BYTES,
      name = validate.optional(place, "name", given.name, "function"),
      position = validate.optional(place, "position", given.position, "function"),
    }, SUBJECTS),
  }, Recorder)
end

local function watch_all(place, archive, class, objects, name)
  for _, object in ipairs(objects) do
    if not archive.watched[object] and class.is_watched(object) then
      validate.fail(place, "another recorder is watching this (call its unwatch or stop first)")
    end
  end
  for _, object in ipairs(objects) do
    if not archive.watched[object] then archive:add(class, object, name) end
  end
end

--- Starts to record a brain, a run of a tree, a resource tree's planner, a map, or some units of a crowd.
---@generic T
---@param object T
---@param name? string|integer|integer[] its agent's unless given; for a crowd, the rows
---@return T object
function Recorder:watch(object, name)
  local place = "recorder:watch"
  validate.self(place, self, Recorder)
  local class = SUBJECTS[text.kind(object)]
  if text.kind(object) == "crowd" then
    if name == nil then
      validate.fail(place, "say which rows of the crowd, as in recorder:watch(crowd, { 1, 2 })")
    end
    watch_all(place, self._archive, UnitSubject, UnitSubject.members(place, object, name))
    return object
  end
  if not class then
    validate.refuse(
      place,
      "the object",
      "a brain, a crowd, a map, or what a tree's or resource tree's start returned",
      object
    )
  end
  if name ~= nil then validate.name(place, "the name", name) end
  watch_all(place, self._archive, class, { object }, name)
  return object
end

--- Stops recording one thing, such as the brain of an agent that has died. Its past stays.
---@param object any
---@return boolean was_watched
function Recorder:unwatch(object)
  validate.self("recorder:unwatch", self, Recorder)
  local any = self._archive:release(object)
  for _, member in ipairs(text.kind(object) == "crowd" and object._roster or {}) do
    any = self._archive:release(member) or any
  end
  return any
end

--- Stops recording everything. It stops serving too, and takes back what the live page has changed.
function Recorder:stop()
  validate.self("recorder:stop", self, Recorder)
  for _, subject in ipairs(self._archive.subjects) do
    self._archive:release(subject.object)
  end
  if self._live then self._live:close() end
  self._live = false
end

--- Ends a tick. Call it once in each step of the game, after the agents have thought.
function Recorder:tick()
  validate.self("recorder:tick", self, Recorder)
  self._archive:end_tick()
  if self._live then self._live:end_tick() end
end

--- Shows the inspector on the running game. The first call prints its address, and none waits for the page.
--- For the page to pause the game, call it in each frame: `if recorder:serve() then step(); recorder:tick() end`.
---@param port? integer for the first call; any that is free unless given
---@return boolean should_step false while the page has the game paused
---@return string address
function Recorder:serve(port)
  validate.self("recorder:serve", self, Recorder)
  port = validate.number("recorder:serve", "the port", port, PORT)
  if not self._live then
    self._live = require("whim.tools.live").new(self._archive, self._title, math.floor(port))
    print("whim: the inspector is at " .. self._live.server.address)
    io.stdout:flush()
  end
  return self._live:serve(), self._live.server.address
end

--- The inspector, as one page of HTML. Recording can go on afterwards.
---@return string
function Recorder:html()
  validate.self("recorder:html", self, Recorder)
  if self._archive.tick == 1 then
    validate.fail("recorder:html", "no tick has ended yet (call recorder:tick() after each step of the game)")
  end
  return inspector.page(self._title, self._archive:export())
end

---@param path string
function Recorder:write(path)
  validate.self("recorder:write", self, Recorder)
  files.output(validate.name("recorder:write", "the path", path), {}, files.is_page)(self:html())
end

return Recorder
