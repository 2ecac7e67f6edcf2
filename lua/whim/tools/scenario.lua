-- Loads a scenario and plays it.
local Source = require "whim.load.source"
local files = require "whim.tools.files"
local script = require "whim.script"
local text = require "whim.support.text"
local validate = require "whim.support.validate"
local whim = require "whim"

---@class whim.Scenario
---@field ticks? integer
---@field setup fun(options: { seed: number|string, ticks: integer, folder: string }): any
---@field step? fun(state: any, tick: integer): boolean?
---@field summary? fun(state: any)

local scenario = {}

scenario.MOST_TICKS = 1000000000

local DEFAULT_TICKS = 100
local KEYS = { "ticks", "setup", "step", "summary" }

local own_folder = debug.getinfo(1, "S").source:match "^(.*)tools[/\\]scenario%.lua$" or "\0"

-- The user's own calls, innermost first: whim's frames would only bury them.
local function with_trace(problem)
  local lines = { tostring(problem) }
  for level = 2, 200 do
    local frame = debug.getinfo(level, "Sln")
    if not frame then break end
    local own = frame.source:sub(1, #own_folder) == own_folder
    if own and frame.source:find "tools[/\\]scenario%.lua$" then break end
    if not own and frame.currentline > 0 and #lines <= 10 then
      local name = frame.name and " in " .. frame.name or ""
      lines[#lines + 1] = ("  at %s:%d%s"):format(frame.short_src, frame.currentline, name)
    end
  end
  return table.concat(lines, "\n")
end

local function call(stage, work, state, tick)
  local ok, result = xpcall(function()
    return work(state, tick)
  end, with_trace)
  if not ok then error(("%s%s: %s"):format(stage, tick and " " .. tick or "", result), 0) end
  return result
end

--- Raises unless this is what a scenario should return.
---@param place string
---@param definition any
function scenario.check(place, definition)
  if text.kind(definition) == "package" then
    validate.fail(place, "this is a package, not a scenario (try it with `whim explain` or `whim plot`)")
  elseif type(definition) ~= "table" or text.kind(definition) then
    local returned = definition == nil and "nothing" or text.show(definition)
    validate.fail(
      place,
      "a scenario ends with `return { setup = ..., step = ... }`, but this returns %s",
      returned
    )
  end
  validate.keys(place, definition, KEYS, "a scenario")
  if type(definition.setup) ~= "function" then
    validate.refuse(place, "setup", "a function", definition.setup)
  end
  validate.optional(place, "step", definition.step, "function")
  validate.optional(place, "summary", definition.summary, "function")
  validate.number(
    place,
    "ticks",
    definition.ticks,
    { default = 0, whole = true, min = 0, max = scenario.MOST_TICKS }
  )
end

--- A scenario that has been set up.
---@class whim.Game
---@field state any
---@field ticks integer how many steps to take
---@field step fun(tick: integer): boolean whether to go on
---@field summary fun()

--- Loads a scenario, and sets it up.
---@param file string
---@param seed number|string
---@param ticks? integer in place of the scenario's
---@return whim.Game
function scenario.start(file, seed, ticks)
  local folder = files.folder(file)
  local chunk, problem = script.compile(Source.document(file), _G)
  if not chunk then error(problem, 0) end
  files.search_first(folder)
  -- Before loading too, for generators that are made at the top of a file.
  whim.seed(seed)
  local definition = call("while loading", chunk)
  scenario.check(text.plain(file), definition)
  ticks = math.floor(ticks or definition.ticks or DEFAULT_TICKS)
  whim.seed(seed)
  local state = call("in setup", definition.setup, { seed = seed, ticks = ticks, folder = folder })
  return {
    state = state,
    ticks = definition.step and ticks or 0,
    step = function(tick)
      return call("at tick", definition.step, state, tick) ~= false
    end,
    summary = function()
      if definition.summary then call("in summary", definition.summary, state) end
    end,
  }
end

return scenario
