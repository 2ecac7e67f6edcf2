-- Builds the nodes of the functions that are more than a formula. Each builder takes the graph, the call as
-- it was written, and the nodes of its arguments.
local access = require "whim.support.access"
local identity = require "whim.support.identity"
local parser = require "whim.expression.parser"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@alias whim.Builder fun(graph: whim.Graph, tree: whim.Syntax, operands: integer[]): integer

local builders = {}

local function coordinate(graph, owner, written, key)
  return graph:label(
    graph:field(owner, key),
    (type(written) == "string" and written or parser.written(written)) .. "." .. key
  )
end

local function group(graph, first, owner, written, data)
  local function along(key)
    return coordinate(graph, owner, written, key)
  end
  return graph:node("GROUP", data, first, along "x", along "y", along "z")
end

-- The x, y and z of a - b. That of z is 0 unless both have one.
local function differences(graph, tree, a, first, b, second)
  local function difference(key)
    local from, to = coordinate(graph, a, first, key), coordinate(graph, b, second, key)
    return graph:label(graph:node("SUBTRACT", 0, from, to), tree)
  end
  local dx, dy = difference "x", difference "y"
  local from, to = graph:node("TRY", 0, graph:field(a, "z")), graph:node("TRY", 0, graph:field(b, "z"))
  return dx, dy, graph:label(graph:node("GAP", 0, from, to), tree)
end

---@type whim.Builder
function builders.distance(graph, tree, operands)
  -- With the shared point first, a flat world never looks for the z of a target.
  local a, b = 1, 2
  if graph.varies[operands[1]] and not graph.varies[operands[2]] then
    a, b = b, a
  end
  return graph:node("DISTANCE", 0, differences(graph, tree, operands[a], tree[a], operands[b], tree[b]))
end

---@type whim.Builder
function builders.facing(graph, tree, operands)
  local function op(name, a, b, c)
    return graph:label(graph:node(name, 0, a, b, c), tree)
  end
  local direction = operands[1]
  local x, y = coordinate(graph, direction, tree[1], "x"), coordinate(graph, direction, tree[1], "y")
  local z = op("GAP", op("TRY", graph:field(direction, "z")), graph:literal(0))
  local dx, dy, dz = differences(graph, tree, operands[3], tree[3], operands[2], tree[2])
  local dot = op("ADD", op("ADD", op("MULTIPLY", x, dx), op("MULTIPLY", y, dy)), op("MULTIPLY", z, dz))
  local cosine = op("COSINE", dot, op("DISTANCE", x, y, z), op("DISTANCE", dx, dy, dz))
  return op("MIN", op("MAX", cosine, graph:literal(-1)), graph:literal(1)) -- rounding can pass either
end

local function cells(graph, map)
  return graph:node("MAP", 0, graph:field(map, "_core"))
end

---@type whim.Builder
function builders.sample(graph, tree, operands)
  local grid, x, y = cells(graph, operands[1]), operands[2], operands[3]
  if y then return graph:node("SAMPLE", 0, grid, x, y, y) end
  local function along(key)
    return coordinate(graph, x, tree[2], key)
  end
  return graph:node("SAMPLE", 0, grid, along "x", along "y", along "z")
end

---@type whim.Builder
function builders.sees(graph, tree, operands)
  local grid, a, b = cells(graph, operands[1]), operands[2], operands[3]
  return graph:node("SEES", 0, grid, group(graph, a, a, tree[2]), group(graph, b, b, tree[3]))
end

---@type whim.Builder
function builders.values(graph, _, operands)
  return graph:node("VALUES", graph:constant(access.values), operands[1])
end

local function recall(memory, now)
  memory = validate.open(memory)
  if text.kind(memory) == "memory" then return memory:_recall(now) end
  return memory == false and {}
    or error("recall needs a whim.memory, not " .. text.show(memory) .. " (write false for none)", 0)
end

---@type whim.Builder
function builders.recall(graph, _, operands)
  return graph:node("APPLY", graph:constant(recall), operands[1], graph:node "NOW")
end

-- Cubing permutes the numbers below this prime, and their products are exact in doubles.
local PRIME = 67108859.0

local function luck_by_id(by_position, shared, target)
  local id = identity.key(getmetatable(target) == identity.Record and target.thing or target)
  if type(id) == "number" then id = ("%.17g"):format(id) end
  if type(id) ~= "string" then return by_position end
  local hash = math.floor(shared * PRIME)
  for i = 1, #id + 1 do
    hash = (hash + (id:byte(i) or 256)) % PRIME
    hash = hash * hash % PRIME * hash % PRIME
  end
  return hash / PRIME
end

--- Where targets change places, luck that went by the place would pass from one to another.
---@param graph whim.Graph
---@param place integer a hash of where the call stands
---@param target integer
---@return integer
function builders.random(graph, place, target)
  local node = graph:node("RANDOM", place, target)
  if not graph.reordered[target] then return node end
  return graph:node("APPLY", graph:constant(luck_by_id), node, graph:node("RANDOM", place), target)
end

---@type whim.Builder
function builders.claimed(graph, _, operands)
  return graph:node("CLAIMED", 0, operands[1], operands[2])
end

--- For a function of the game's.
---@param fn function
---@return whim.Builder
function builders.apply(fn)
  return function(graph, _, operands)
    -- A last operand of 0 is none, so a `nil` that is written there needs a node of its own.
    local given = { operands[1], operands[2], operands[3], operands[4] }
    if given[#given] == 0 then given[#given] = graph:node "TRY" end
    return graph:node("APPLY", graph:constant(fn), given[1], given[2], given[3], given[4])
  end
end

--- For a loop over a list. One with no body counts every item.
---@param op string
---@return whim.Builder
function builders.fold(op)
  return function(graph, _, operands)
    local list, body = operands[1], operands[2] or graph:literal(true)
    return graph:node(op, graph:signature(op, { list, body }), list, body)
  end
end

local function locate(index, from)
  return validate.open(index):_locate(from)
end

local function search(graph, tree, source, from, n, radius, test)
  local limits = graph:node("GROUP", 0, n, radius)
  test = test or graph:literal(true)
  local signature = graph:signature("NEAREST", { source, from, limits, test })
  local body = group(graph, test, graph:item(source), "it", signature)
  return graph:node(
    "NEAREST",
    graph:constant(locate),
    source,
    group(graph, from, from, tree[2]),
    limits,
    body
  )
end

---@type whim.Builder
function builders.nearest(graph, tree, operands)
  return search(graph, tree, operands[1], operands[2], operands[3], operands[4], operands[5])
end

---@type whim.Builder
function builders.within(graph, tree, operands)
  return search(graph, tree, operands[1], operands[2], 0, operands[3], operands[4])
end

return builders
