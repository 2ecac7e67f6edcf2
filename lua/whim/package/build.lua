-- What a package may hold, and how one is built.
local check_size = require "whim.package.size"
local decision = require "whim.package.decision"
local fields = require "whim.package.fields"
local functions = require "whim.package.functions"
local packages = require "whim.package.class"
local path = require "whim.support.path"
local priority = require "whim.package.priority"
local read_inputs = require "whim.package.inputs"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local build = {}

local NONE = {}

local function read_handlers(place, key, handlers)
  local copy, here = {}, path.key(place, key)
  for _, event in ipairs(validate.map(place, key, handlers)) do
    local handler = handlers[validate.name(here, "an event's name", event)]
    copy[event] = validate.callback(
      path.under(here, event),
      text.quote(event),
      handler,
      "a function(brain, data) or a name"
    )
  end
  return copy
end

local function read_when(place, key, value, field, reading)
  local when = fields.READERS.condition(place, key, value, field, reading)
  source.forbid(when, { "target", "elapsed", "since" }, "it belongs to one decision")
  return (source.identify(when, reading.package_name, key))
end

-- stylua: ignore
build.FIELDS = fields.new("a package", {
  { "name", "name", "a brain holds one package of each name; saves and reloads go by it", required = true },
  { "description", "text", "for people" },
  { "params", "params", "settings that inputs read as `params.far`, and actions as `run.params.far`" },
  { "functions", "functions", "the game's own, which its expressions may call; a file lists their names",
    read = functions.read },
  { "inputs", "inputs", "names that its expressions may use", read = read_inputs },
  { "when", "condition", "the package sleeps while this is false", read = read_when },
  { "decisions", "decisions", "a list of what can be chosen", default = NONE, read = decision.read_list },
  { "priorities", "priorities", "boosts and cuts, which reach every package that the brain holds",
    read = priority.read_list },
  { "on", "handlers", "what `brain:emit` calls, by event name", default = NONE, read = read_handlers },
}, {
  ["events handlers"] = 'handlers go in "on"',
  actions = 'decisions go in "decisions", and named actions are given to whim.brain',
  considerations = 'they belong to one of the "decisions"',
})

---@param definition whim.PackageDefinition
---@param read_tree whim.TreeReader
---@param attempt? function see whim.PackageReading
---@param holder? whim.Where where the definition is, if it is inside another
---@return whim.Package
function build.package(definition, read_tree, attempt, holder)
  if text.kind(definition) == "package" then
    return definition --[[@as whim.Package]]
  end
  local name = fields.name_of(definition)
  local words = name and "package " .. text.quote(name) or "whim.package"
  local place = holder and path.step(holder, ": " .. words, "package") or path.step(nil, words, nil, name)
  local reading = {
    scope = source.scope { "now", "elapsed", "since", "random" },
    attempt = attempt or fields.directly,
    read_tree = read_tree,
    package_name = name or "",
  }
  local contents =
    fields.read(build.FIELDS, place, definition, reading, { place = place, scope = reading.scope })
  contents.params, contents.rules = contents.params or {}, contents.priorities or NONE
  check_size(tostring(place), { contents })
  return packages.wrap(contents)
end

return build
