local Graph = require "whim.expression.graph"
local arguments = require "whim.tools.arguments"
local core = require "whim.backend"
local evaluators = require "whim.portable.score.evaluate"
local files = require "whim.tools.files"
local generate = require "whim.portable.score.generate"
local loader = require "whim.tools.loader"
local merge = require "whim.support.merge"
local order = require "whim.support.order"
local packages = require "whim.package.class"
local plans = require "whim.plan"
local portable_curve = require "whim.portable.curve"
local portable_plan = require "whim.portable.score.plan"
local text = require "whim.support.text"
local whim = require "whim"

local FILE = [[
-- Written by `whim compile`. Pass what it returns to whim.use_compiled, before the first think.
return { whim = %q, name = %q, chunks = {
%s} }
]]

-- The operations whose closures call generated code for their operands.
local ASKS =
  { TARGET = 1, GROUP = 4, COUNT = 2, ANY = 2, SUM = 2, LEAST = 2, MOST = 2, NEAREST = 1, KEEP = 2 }

local function names_of(codes)
  local names = {}
  for name, code in pairs(codes) do
    names[code] = name
  end
  return names
end

-- The C core has its own codes for operations and curves.
local function as_portable(flat, numbers, ...)
  local operations, shapes, own_flat, own_numbers =
    names_of(core.operations), names_of(core.curve_shapes), merge(flat), merge(numbers)
  for at = 1, #flat, 6 do
    own_flat[at] = operations[flat[at]] or flat[at]
    local start = own_flat[at] == "RESPONSE" and flat[at + 1]
    if start then own_numbers[start + 1] = portable_curve.curve_shapes[shapes[numbers[start + 1]]] end
    -- The source does not depend on a curve's points, which have codes too.
    if start and shapes[numbers[start + 1]] == "PIECEWISE" then own_numbers[start + 5] = 0 end
  end
  return portable_plan.plan(own_flat, own_numbers, ...)
end

-- Asks for all the code that a think may ask for.
local function add_sources(sources, evaluator)
  local plan, code = evaluator.plan, generate.code(evaluator, sources)
  local function ask(functions, which)
    return functions[which]
  end
  for id, node in ipairs(plan.nodes) do
    if node.uses == 0 then ask(code.nodes, id) end
    if node.op == "NEAREST" then ask(code.searches, node) end
    for i = 1, ASKS[node.op] or 0 do
      ask(code.nodes, node[i])
    end
  end
  for _, id in ipairs(plan.terms) do
    ask(code.nodes, id)
  end
  for _, decision in ipairs(plan.decisions) do
    ask(code.products, decision)
    if decision.keeps then ask(code.alone, decision) end
  end
  local first = 1
  while plan.decisions[first] do
    first = code.scans[first] --[[@as integer?]] or first + 1
  end
end

-- Every plan that the files make, those in their trees too.
local function plans_in(paths, trust)
  local found, loaded, make = {}, {}, Graph.plan
  function Graph:plan(terms, decisions)
    found[#found + 1] = as_portable(self.nodes, self.numbers, self.constants, terms, decisions)
    return make(self, terms, decisions)
  end
  for _, path in ipairs(paths) do
    loader.build(loaded, loader.read(path, trust, loaded))
  end
  for _, each in ipairs(loaded) do
    if text.kind(each) == "package" then plans.of(packages.contents(each)) end
  end
  Graph.plan = make
  return found
end

local function is_compiled(content)
  return content:find "^%-%- Written by `whim compile`"
end

---@type whim.Command
return {
  summary = "write the code of packages ahead of time, for a host with no load",
  operands = "PACKAGE...",
  least = 1,
  description = [[
Writes the Lua that the portable back end generates for these packages, patches and trees. A host that
has no `load` passes the file to whim.use_compiled, and still loads the packages themselves.]],
  options = { { name = "out", value = "FILE", help = "the Lua file to write" }, arguments.TRUST },
  run = function(paths, options)
    if not options.out then arguments.misuse "--out is missing" end
    local write, sources, chunks = files.output(options.out, paths, is_compiled), {}, {}
    for _, plan in ipairs(plans_in(paths, options.trust)) do
      local evaluator = evaluators.build(plan)
      add_sources(sources, evaluator)
      evaluator.has_declined = true
      add_sources(sources, evaluator)
    end
    for i, source in ipairs((order.keys(sources))) do
      chunks[i] = ("[ [=[%s]=] ] = function(...)\n%s\nend,\n"):format(source, source)
    end
    write(FILE:format(whim.version, options.out:match "[^/\\]*$", table.concat(chunks)))
  end,
}
