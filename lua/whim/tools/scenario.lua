-- Loads a scenario, and calls its functions.
local Source = require "whim.load.source"
local files = require "whim.tools.files"
local loader = require "whim.tools.loader"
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

local TICKS = { default = 100, whole = true, min = 0, max = scenario.MOST_TICKS }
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

--- Calls one of a scenario's functions. An error says at what stage, and in which of the user's calls.
---@param stage string
---@param work function
---@param state? any
---@param tick? integer
---@return any
function scenario.call(stage, work, state, tick)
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
    local message = "a scenario ends with `return { setup = ..., step = ... }`, but this returns %s"
    validate.fail(place, message, definition == nil and "nothing" or text.show(definition))
  end
  validate.keys(place, definition, KEYS, "a scenario")
  if type(definition.setup) ~= "function" then
    validate.refuse(place, "setup", "a function", definition.setup)
  end
  validate.optional(place, "step", definition.step, "function")
  validate.optional(place, "summary", definition.summary, "function")
  validate.number(place, "ticks", definition.ticks, TICKS)
end

--- Loads a scenario, and sets it up.
---@param file string
---@param seed number|string
---@param ticks? integer in place of the scenario's
---@return whim.Scenario
---@return any state
---@return integer ticks how many steps to take
function scenario.start(file, seed, ticks)
  local chunk, problem = script.compile(Source.document(file), _G)
  if not chunk then error(problem, 0) end
  loader.enter(file)
  -- Before loading too, for generators that are made at the top of a file.
  whim.seed(seed)
  local definition = scenario.call("while loading", chunk)
  scenario.check(text.plain(file), definition)
  ticks = math.floor(ticks or definition.ticks or TICKS.default)
  whim.seed(seed)
  local options = { seed = seed, ticks = ticks, folder = files.folder(file) }
  return definition, scenario.call("in setup", definition.setup, options), definition.step and ticks or 0
end

return scenario
