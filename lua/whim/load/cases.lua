-- What a case may hold, and how a list of them is read. Whether one fits some packages is for tools/cases to say.
local fields = require "whim.package.fields"
local path = require "whim.support.path"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

--- A situation, and what should or should not be chosen in it. It is written out, or it has `captured`.
---@class whim.Case
---@field name? string
---@field should? string|string[] one of these is chosen
---@field should_not? string|string[] none of these is
---@field target? integer the place in their list of the target that those speak of
---@field agent? table
---@field world? table
---@field params? table
---@field now? number
---@field current? string
---@field current_target? integer
---@field elapsed? number
---@field momentum? number
---@field since? table<string, number>
---@field captured? table<string, table<string, whim.CapturedDecision>> by package and decision
---@field held? "commit"|"force"
---@field error? string

---@alias whim.CapturedDecision { when?: string, start_when?: string, options: table[] }

--- Cases that have been read. Each has a `place`, and lists for its marks.
---@class whim.Cases
---@field _list table[]
---@field _document? whim.Document if they come from a file
local Cases = { __name = "whim.cases" }

local cases = {}

local READING = { attempt = fields.directly }
-- JSON has no infinity, which a map of distances gives.
local INFINITE = { inf = math.huge, ["-inf"] = -math.huge }

local function read_names(place, key, value)
  local names = {}
  for i, name in ipairs(type(value) == "table" and validate.list(place, key, value) or { value }) do
    names[i] = validate.name(place, key, name)
  end
  return names[1] and names or validate.blame(place, key, nil, "%s is empty (name a decision)", key)
end

local function read_table(place, key, value)
  return validate.optional(place, key, value, "table")
end

local function read_word(place, key, value, field)
  return validate.word(place, key, value, field.words)
end

-- A reader of a table by names, whose values `read` reads. With `what`, each value has a place of its own.
local function by_name(read, what)
  return function(place, key, map)
    local here, built = path.step(place, what and "" or ", " .. key, key), {}
    for _, name in ipairs(validate.map(place, key, map)) do
      validate.name(here, "a key of " .. key, name)
      built[name] = read(what and path.step(here, what .. text.quote(name), name) or here, name, map[name])
    end
    return built
  end
end

local function read_input(place, key, value)
  if INFINITE[value] or value == math.huge or value == -math.huge then return INFINITE[value] or value end
  return validate.number(place, key, value)
end

local function read_time(place, key, value)
  return validate.number(place, key, value, { min = 0 })
end

-- stylua: ignore
cases.OPTION = fields.new("an option", {
  { "target", "position", "its target's place in the list", whole = true, min = 1, read = validate.number },
  { "name", "text", "its target's, for people" },
  { "out", "name", "the status that ruled it out, whatever its score" },
  { "inputs", "readings", "what each consideration's input gave", default = {}, read = by_name(read_input) },
  { "weight", "number", "what its weight gave, if that is an input", min = 0 },
  { "rank", "number", "what its rank gave, if that is an input" },
  { "current", "boolean", "whether it was current" },
  { "momentum", "number", "what that added to its weight", min = 0, default = 0 },
  { "priority", "number", "the product of its priorities", min = 0, default = 1 },
})

local function read_options(place, key, list)
  local options, here = {}, path.under(place, key)
  for i, option in ipairs(validate.list(place, key, list)) do
    local own = path.step(here, list[2] and ", option " .. i or "", i)
    options[i] = fields.read(cases.OPTION, own, option, READING, { place = own })
  end
  if not options[1] then
    validate.refuse(place, key, 'a list of one or more, as in [{ "out": "new" }]', nil)
  end
  return options
end

-- stylua: ignore
cases.DECISION = fields.new("a captured decision", {
  { "when", "text", "its `when`, as it was written then" },
  { "start_when", "text", "its `start_when`, as it was written then" },
  { "options", "options", "one for each target", required = true, read = read_options },
})

local function read_decision(place, _, decision)
  return fields.read(cases.DECISION, place, decision, READING, { place = place })
end

local read_decisions = by_name(read_decision, ", decision ")

local function read_package(place, name, decisions)
  return read_decisions(place.parent, name, decisions)
end

-- stylua: ignore
cases.CASE = fields.new("a case", {
  { "name", "name", "for reports" },
  { "should", "names", "the decision that is to be chosen, or a list of which any will do", read = read_names },
  { "should_not", "names", "a decision that is not to be chosen, or a list of them", read = read_names },
  { "target", "position", "the place in their list of the target that those speak of",
    whole = true, min = 1, read = validate.number },
  { "agent", "params", "what expressions call `agent`", is_written = true, read = read_table },
  { "world", "params", "what expressions call `world`", is_written = true, read = read_table },
  { "params", "params", "as a grant would give them", is_written = true },
  { "now", "number", "the game's time", is_written = true, default = 0 },
  { "current", "name", "the decision that is current", is_written = true },
  { "current_target", "position", "its target's place in the list",
    is_written = true, whole = true, min = 1, default = 1, read = validate.number },
  { "elapsed", "number", "how long it has been current", is_written = true, min = 0, default = 0 },
  { "momentum", "number", "the brain's option of that name", is_written = true, min = 0, default = 0 },
  { "since", "times", "by decision, how long ago it ended", is_written = true, read = by_name(read_time) },
  { "captured", "captured", "what `brain:capture` saw, by package and decision", read = by_name(read_package, "") },
  { "held", "word", "what kept the captured choice", words = { "commit", "force" }, read = read_word },
  { "error", "text", "a fault in the captured think that ruled no option out" },
}, {
  ["expect expected want choice"] = 'write "should"',
  ["not never shouldnt must_not"] = 'write "should_not"',
  targets = 'they come from the "agent" or the "world", as in the game',
})

local function check(case)
  local place = case.place
  if not (case.should or case.should_not) then
    validate.fail(place, 'it asks for nothing (give "should" or "should_not" a decision\'s name)')
  end
  for _, wanted in ipairs(case.should or {}) do
    for _, name in ipairs(case.should_not or {}) do
      if name == wanted then
        local message = "it contradicts itself: %s is in both should and should_not (remove one)"
        validate.blame(place, "should_not", name, message, text.quote(name))
      end
    end
  end
  for _, field in ipairs(cases.CASE) do
    if case.captured and field.is_written and rawget(case, field[1]) ~= nil then
      validate.blame(place, field[1], nil, "a captured case reads no %s (remove it)", field[1])
    end
  end
  for _, key in ipairs { "current_target", "elapsed" } do
    if rawget(case, key) and not case.current then
      validate.blame(place, key, nil, '%s speaks of the current decision (name it in "current")', key)
    end
  end
  if case.captured and not next(case.captured) then
    validate.blame(place, "captured", nil, "captured is empty (capture a brain that holds a package)")
  end
  if case.error and not case.captured then
    validate.blame(place, "error", nil, "only a captured case has an error (remove it)")
  end
  if case.held and not case.captured then
    validate.blame(place, "held", nil, 'only a captured case is held (give "current" and "elapsed")')
  end
  return case
end

--- Reads a list of cases.
---@param list any
---@return whim.Cases
function cases.read(list)
  local place, read = path.step(nil, "", "cases", "cases"), {}
  for i, case in ipairs(validate.named_list("cases", "cases", list)) do
    local name = fields.name_of(case)
    local here = path.step(place, "case " .. i .. (name and " " .. text.quote(name) or ""), i)
    read[i] = check(fields.read(cases.CASE, here, case, READING, { place = here }))
  end
  if not read[1] then
    validate.fail("cases", 'there are none (write one as { "agent": { "health": 10 }, "should": "flee" })')
  end
  return setmetatable({ _list = read }, Cases)
end

--- Reads what a file of the kind "cases" holds.
---@param kind string
---@param definition table
---@return whim.Cases
function cases.build(kind, definition)
  return cases.read(validate.keys(kind, definition, { "kind", "cases" }, "a file of cases").cases)
end

return cases
