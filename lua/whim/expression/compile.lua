-- Turns an input into nodes of a graph.
local parser = require "whim.expression.parser"

--- Where an input is used. Named inputs are compiled once for each site.
---@class whim.Site
---@field graph whim.Graph
---@field target integer a node; 0 where there is no target
---@field params integer a node
---@field package_params? integer the node that named functions get
---@field decision? integer from 0, for `elapsed` and `since`
---@field named? table<whim.Source, integer>

local BINARY = {
  ["+"] = "ADD",
  ["-"] = "SUBTRACT",
  ["*"] = "MULTIPLY",
  ["/"] = "DIVIDE",
  ["%"] = "MODULO",
  ["^"] = "POWER",
  ["<"] = "LESS",
  ["<="] = "AT_MOST",
  ["=="] = "EQUAL",
  ["and"] = "AND",
  ["or"] = "OR",
}
local MIRRORED = { [">"] = "LESS", [">="] = "AT_MOST" }
local UNARY = { ["-"] = "NEGATE", ["not"] = "NOT", ["#"] = "LENGTH" }
local ROOTS = { agent = "AGENT", world = "WORLD", now = "NOW" }

local function coordinate(graph, owner, tree, key)
  return graph:label(graph:field(owner, key), parser.written(tree) .. "." .. key)
end

local function distance(graph, tree, a, b)
  local first, second = tree[1], tree[2]
  -- With the shared point first, a flat world never looks for the z of a target.
  if graph.varies[a] and not graph.varies[b] then
    a, b, first, second = b, a, second, first
  end
  local function difference(key)
    local from, to = coordinate(graph, a, first, key), coordinate(graph, b, second, key)
    return graph:label(graph:node("SUBTRACT", 0, from, to), tree)
  end
  local dx, dy = difference "x", difference "y"
  local from, to = graph:node("TRY", 0, graph:field(a, "z")), graph:node("TRY", 0, graph:field(b, "z"))
  return graph:node("DISTANCE", 0, dx, dy, graph:label(graph:node("GAP", 0, from, to), tree))
end

local function sample(graph, tree, map, x, y)
  local grid = graph:node("MAP", 0, graph:field(map, "_core"))
  if y then return graph:node("SAMPLE", 0, grid, x, y, y) end
  local function along(key)
    return coordinate(graph, x, tree[2], key)
  end
  return graph:node("SAMPLE", 0, grid, along "x", along "y", along "z")
end

local function call(site, input, tree, operands)
  local graph, name, a = site.graph, tree.name, operands[1]
  if name == "random" then return graph:node("RANDOM", input.luck[tree], site.target) end
  if name == "distance" then return distance(graph, tree, a, operands[2]) end
  if name == "sample" then return sample(graph, tree, a, operands[2], operands[3]) end
  if name == "clamp" then
    return graph:node("MIN", 0, graph:label(graph:node("MAX", 0, a, operands[2]), tree), operands[3])
  end
  if name == "min" or name == "max" then
    for i = math.min(2, #operands), #operands do
      a = graph:label(graph:node(name == "min" and "MIN" or "MAX", 0, a, operands[i]), tree)
    end
    return a
  end
  return graph:node(
    ({ abs = "ABS", sqrt = "SQRT", floor = "FLOOR", share = "SHARE" })[name],
    0,
    a,
    operands[2]
  )
end

local function operation(graph, tree, a, b)
  local operator = tree.operator
  if tree.kind == "unary" then
    if operator == "-" and tree[1].kind == "constant" then return graph:literal(-(tree[1].value + 0.0)) end
    return graph:node(UNARY[operator], 0, a)
  end
  if operator == "~=" then return graph:node("NOT", 0, graph:node("EQUAL", 0, a, b)) end
  if MIRRORED[operator] then return graph:node(MIRRORED[operator], 0, b, a) end
  return graph:node(BINARY[operator], 0, a, b)
end

local compile

local function named_input(site, name, input)
  if input.tree then return compile(site, input) end
  local graph = site.graph
  local params = input.arity >= 4 and site.package_params or 0
  if input.arity < 2 then return graph:node("CALL", graph:constant(input.fn)) end
  return graph:label(graph:node("NAMED_CALL", graph:constant(input.fn, input), site.target, params), name)
end

local function root(site, input, name)
  local graph, named = site.graph, input.scope.named[name]
  if named then
    site.named = site.named or {}
    site.named[named] = site.named[named] or named_input(site, name, named)
    return site.named[named]
  end
  if name == "elapsed" then return graph:node("ELAPSED", site.decision, site.target) end
  if name == "since" then return graph:node("SINCE", site.decision) end
  return name == "target" and site.target or name == "params" and site.params or graph:node(ROOTS[name])
end

local function compile_tree(site, input, tree)
  local graph, operands, kind = site.graph, {}, tree.kind
  for i, operand in ipairs(tree) do
    operands[i] = compile_tree(site, input, operand)
  end
  local id = kind == "constant" and graph:literal(tree.value)
    or kind == "name" and root(site, input, tree.name)
    or kind == "field" and graph:field(operands[1], tree.name)
    or kind == "call" and call(site, input, tree, operands)
    or operation(graph, tree, operands[1], operands[2])
  return graph:label(id, tree)
end

---@param site whim.Site
---@param input whim.Source
---@return integer node
function compile(site, input)
  if input.tree then return compile_tree(site, input, input.tree) end
  local target, params = input.arity >= 2 and site.target or 0, input.arity >= 4 and site.params or 0
  return site.graph:node("CALL", site.graph:constant(input.fn), target, params)
end

return compile
