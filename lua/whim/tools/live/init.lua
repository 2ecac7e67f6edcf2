-- What a live page can ask of the game (inspector/live.js): the news, a pause, other numbers, and a tuning.
local Changes = require "whim.tools.live.changes"
local Server = require "whim.tools.live.server"
local heat = require "whim.tools.plot.heat"
local host = require "whim.support.host"
local inspector = require "whim.tools.inspector"
local json = require "whim.tools.json"
local merge = require "whim.support.merge"
local tune = require "whim.tools.tune"
local validate = require "whim.support.validate"

---@class whim.Live
---@field server whim.Server
---@field has_ended? boolean whether the game has
---@field _archive whim.Archive
---@field _changes whim.Changes
---@field _last_tick number that the game should take; infinity unless it is paused
---@field _asked integer the tick in which the game last asked whether to
local Live = {}
Live.__index = Live

local PLACE, COUNT = "the request", { whole = true, min = 0, max = 2 ^ 53 }
-- A page that has been silent for this long is taken to be closed, and its pause ends.
local SILENT_SECONDS = 5
-- The page has no timer, which a browser would slow down in a hidden tab. Its news are held back instead.
local NEWS_SECONDS = 0.1

local function count(request, key)
  return math.floor(validate.number(PLACE, key, request[key], COUNT))
end

local function describe_game(self)
  local changes, can_pause = self._changes, self._asked >= self._archive.tick - 1
  return {
    tick = self._archive.tick - 1,
    can_pause = can_pause,
    is_paused = can_pause and self._last_tick < math.huge,
    has_ended = self.has_ended,
    revision = changes.revision,
    patches = merge(changes.patches),
    reloaded = changes.reloaded,
  }
end

-- Each takes a request, and gives its answer.
local POSTS = {}

function POSTS.news(self, request, pause)
  local archive, due = self._archive, self.server.clock() + NEWS_SECONDS
  local received =
    { tick = count(request, "tick"), definitions = count(request, "definitions"), pause = pause }
  received.thinks = { [count(request, "picked")] = count(request, "fetched") }
  archive.picked = next(received.thinks)
  while request.waits and self.server.clock() < due do
    coroutine.yield()
  end
  local news = archive:export(received)
  news.game = describe_game(self)
  return news
end

function POSTS.pause(self)
  self._last_tick = self._archive.tick - 1
end

function POSTS.step(self)
  self._last_tick = self._last_tick < math.huge and self._last_tick + 1 or self._archive.tick
end

function POSTS.resume(self)
  self._last_tick = math.huge
end

function POSTS.change(self, request)
  if count(request, "revision") ~= self._changes.revision then
    error("the game or another page has changed the numbers meanwhile", 0)
  end
  if type(request.patches) ~= "table" then validate.refuse(PLACE, "patches", "a table", request.patches) end
  self._changes:replace(request.patches)
end

-- It changes nothing. The page adds the result to its own changes.
function POSTS.tune(self, request, pause)
  local given, seen = {}, {}
  for _, contents in ipairs(self._changes:in_force()) do
    given[#given + 1], seen[contents.name] = not seen[contents.name] and contents.package or nil, true
  end
  -- A written case would run the game's functions on whatever it was sent.
  for _, case in ipairs(validate.list(PLACE, "cases", request.cases)) do
    if type(case) ~= "table" or not case.captured then
      validate.fail(PLACE, "each case must be a captured one")
    end
  end
  local result = tune(given, request.cases, { pause = pause })
  return { ok = result.ok, report = tostring(result), patches = result.patches }
end

---@param archive whim.Archive
---@param title string
---@param port integer
---@return whim.Live
function Live.new(archive, title, port)
  local self = { _archive = archive, _changes = Changes.new(archive), _last_tick = math.huge, _asked = 0 }
  local blank = { first = 1, last = 0, subjects = {}, definitions = {}, labels = {}, never = {}, notes = {} }
  blank = merge(blank, { bounds = {}, levels = archive.classes.map.LEVELS, ramps = heat.RAMPS, game = {} })
  local page, routes = inspector.page(title, blank, true), {}
  routes["GET /"] = function()
    return page
  end
  for name, post in pairs(POSTS) do
    routes["POST /" .. name] = function(body, pause)
      return json.encode(post(self, json.decode(body, pause), pause) or describe_game(self), pause)
    end
  end
  self.server = Server.new(port, routes)
  archive.picked = 0
  -- With LuaJIT's own limits, this code would keep pushing the game's out, to be compiled again.
  host.raise_jit_limits()
  return setmetatable(self, Live)
end

local function take_turn(self)
  self._changes:follow_game()
  self.server:turn()
  if self.server.clock() > self.server.heard + SILENT_SECONDS then self._last_tick = math.huge end
end

---@return boolean should_step
function Live:serve()
  self._asked = self._archive.tick
  take_turn(self)
  return self._archive.tick <= self._last_tick
end

--- A game that does not ask in each frame is served all the same.
function Live:end_tick()
  if self._asked < self._archive.tick - 1 then take_turn(self) end
end

function Live:close()
  self.server:close()
  self._changes:replace {}
end

return Live
