-- whim: game AI for Lua. This table is the whole public interface; every other module is private.
require "whim.support.host" -- first, as it refuses a Lua that the rest would fail or hang in
local Source = require "whim.load.source"
local core = require "whim.backend"
local precompiled = require "whim.support.precompiled"
local streams = require "whim.chance.streams"
local validate = require "whim.support.validate"

---@class whim
local whim = {
  version = "0.1.0",
  ---@type "c"|"portable"
  backend = core.portable and "portable" or "c",

  brain = require "whim.brain",
  claims = require("whim.agent.claims")._new,
  crowd = require "whim.crowd",
  curve = require "whim.curve",
  package = require "whim.define",
  tripwire = require "whim.tripwire",

  resources = require("whim.resources")._define,
  tree = require "whim.tree",

  index = require "whim.spatial.index",
  map = require "whim.map",
  recipe = require "whim.map.recipe",
  template = require("whim.map.template")._new,

  memory = require "whim.spatial.memory",

  carve = require "whim.map.carve",
  drift = require "whim.chance.drift",
  filter = require "whim.chance.filter",
  loot = require("whim.chance.loot")._define,
  noise = require "whim.chance.noise",
  --- The default generator. It differs from launch to launch until `whim.seed` is called.
  random = streams.default,
  rng = streams.rng,
  walk = require "whim.chance.walk",
  weighted = require "whim.chance.weighted",

  patch = require "whim.patch",
  reload = require "whim.reload",
}

validate.module = whim

--- Seeds `whim.random`, and so everything made afterwards without a seed of its own.
---@param seed number|string
function whim.seed(seed, extra)
  if seed ~= whim then validate.no_more("whim.seed", extra) end -- after a colon, the seed is what is wrong
  streams.default:_seed("whim.seed", "the seed", seed)
end

--- Reads a package, weighted table, loot, tree, resource tree or cases from a Lua or JSON file.
---@param path string
---@param options? whim.LoadOptions
---@return any
function whim.load(path, options)
  return (Source.from_file(whim, path, options):build())
end

--- As `whim.load`, from the text of a file.
---@param content string
---@param options? whim.LoadOptions
---@return any
function whim.load_string(content, options)
  return (Source.from_text(whim, content, options):build())
end

--- Takes what `whim compile` wrote, for a host that has no `load`. Call it before the first think.
---@param compiled table what that file returns
function whim.use_compiled(compiled, extra)
  validate.no_more("whim.use_compiled", extra)
  precompiled.add(compiled, whim.version)
end

-- The tools are loaded when first used, so a game that ships without them pays nothing.

--- Every error in a package's definition or, if there is none, whatever is legal but looks wrong.
---@param packages whim.Package|whim.PackageDefinition|table[] one, or a list that a brain holds together
---@param options? whim.CheckOptions
---@return string[] messages empty if all is well
---@return whim.Problem[] problems
function whim.check(packages, options)
  return require "whim.tools.check"(packages, options)
end

--- Whether a brain that holds the packages chooses as the cases say. In a spec: `assert(whim.test(...))`.
---@param packages whim.Package|whim.Package[]
---@param cases whim.Cases|whim.Case[] what `whim.load` read, or a list
---@return boolean ok
---@return string report
---@return whim.CaseResult[] results
function whim.test(packages, cases, extra)
  validate.no_more("whim.test", extra)
  return require("whim.tools.cases").test(packages, cases)
end

--- The smallest change to weights, ranges and curves that it can find to meet the cases. The result prints as a report.
---@param packages whim.Package|whim.Package[]
---@param cases whim.Cases|whim.Case[]
---@param options? whim.TuneOptions
---@return whim.Tuning
function whim.tune(packages, cases, options, extra)
  validate.no_more("whim.tune", extra)
  return require "whim.tools.tune"(packages, cases, options)
end

--- Records brains, trees, resource trees and maps, for the inspector.
---@param options? whim.RecorderOptions
---@return whim.Recorder
function whim.recorder(options)
  return (require("whim.tools.recorder")._new(options))
end

--- Tests that this build, in this host, plays the same game as every other. The report prints as a table.
---@return boolean ok
---@return whim.SelfcheckReport report
function whim.selfcheck()
  return require "whim.selfcheck"()
end

return whim
