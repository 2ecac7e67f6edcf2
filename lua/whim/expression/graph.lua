-- Builds the node graph of a plan (csrc/core/score/plan.h). Equal nodes are made once, so a field or a
-- response that many decisions share is worked out once a think.
local access = require "whim.support.access"
local core = require "whim.backend"
local identity = require "whim.support.identity"

--- What messages say about nodes.
---@class whim.Labels
---@field written table<integer, string|whim.Syntax>
---@field field table<integer, string> the key that a node reads
---@field signatures? table<any, any> those of its nodes, and what keeps them taken while the plan lasts

---@class whim.Graph
---@field nodes number[]
---@field numbers number[]
---@field constants any[]
---@field varies table<integer, boolean>
---@field reordered table<integer, boolean> the TARGETs whose lists change their order
---@field labels whim.Labels
---@field private count integer
---@field private known table<string, integer>
---@field private known_numbers table<string, integer>
---@field private known_constants table<any, integer>
local Graph = {}
Graph.__index = Graph

--- The back end's code for each operation of csrc/core/score/operations.h.
---@type table<string, integer>
Graph.OPS = core.operations

---@return whim.Graph
function Graph.new()
  return setmetatable({
    nodes = {},
    numbers = {},
    constants = { access.index, access.length, access.equal, identity.same, access.claimed },
    varies = {},
    reordered = {},
    labels = { written = { [0] = "nil" }, field = {} },
    count = 0,
    known = {},
    known_numbers = {},
    known_constants = {},
  }, Graph)
end

--- Absent operands are node 0, which is nil.
---@param op string
---@param data? integer
---@return integer
function Graph:node(op, data, a, b, c, d)
  data, a, b, c, d = data or 0, a or 0, b or 0, c or 0, d or 0
  local key = ("%s %d %d %d %d %d"):format(op, data, a, b, c, d)
  local id = self.known[key]
  if id then return id end
  id = self.count + 1
  local nodes, at, varies = self.nodes, self.count * 6, self.varies
  nodes[at + 1], nodes[at + 2] = Graph.OPS[op], data
  nodes[at + 3], nodes[at + 4], nodes[at + 5], nodes[at + 6] = a, b, c, d
  varies[id] = op == "TARGET" or varies[a] or varies[b] or varies[c] or varies[d]
  self.count, self.known[key] = id, id
  return id
end

--- Says how a node was written, unless that is known already.
---@param id integer
---@param written string|whim.Syntax
---@return integer id
function Graph:label(id, written)
  self.labels.written[id] = self.labels.written[id] or written
  return id
end

--- Where `values` start in the plan's numbers, from 0.
---@param values number[]
---@return integer
function Graph:place_numbers(values)
  local parts, known = {}, self.known_numbers
  for i, value in ipairs(values) do
    parts[i] = ("%.17g"):format(value)
  end
  local key = table.concat(parts, " ")
  if not known[key] then
    known[key] = #self.numbers
    for _, value in ipairs(values) do
      self.numbers[#self.numbers + 1] = value
    end
  end
  return known[key]
end

--- A value's place among the constants. Those with the same `key` share one.
---@param value any
---@param key? any the value itself unless given
---@return integer
function Graph:constant(value, key)
  key = key or value
  if not self.known_constants[key] then
    self.constants[#self.constants + 1] = value
    self.known_constants[key] = #self.constants
  end
  return self.known_constants[key]
end

---@param value nil|boolean|number|string
---@return integer
function Graph:literal(value)
  if type(value) == "number" then return self:node("NUMBER", self:place_numbers { value }) end
  if type(value) == "string" then return self:node("CONSTANT", self:constant(value)) end
  return value == nil and 0 or self:node(value and "TRUE" or "FALSE")
end

---@param owner integer
---@param key string
---@return integer
function Graph:field(owner, key)
  local id = self:node("FIELD", self:constant(key), owner)
  self.labels.field[id] = key
  return id
end

--- `it`, in a loop over a list.
---@param list integer
---@return integer
function Graph:item(list)
  return self:label(self:node("ITEM", 0, list), "it")
end

local function set_of(names)
  local set = {}
  for name in names:gmatch "%S+" do
    set[Graph.OPS[name]] = true
  end
  return set
end

local OF_ITS_PLAN = set_of "TARGET GIVEN PARAMS ELAPSED SINCE RANDOM CALL NAMED_CALL"
local OF_A_CONSTANT = set_of "CONSTANT FIELD VALUES APPLY"

local signatures, signature_count = setmetatable({}, { __mode = "v" }), 0

-- The number of a string or a function, for as long as some plan has asked for it.
local function intern(known, key)
  local signature = signatures[key]
  if not signature then
    signature_count = signature_count % 2147483647 + 1
    signature = { signature_count }
    signatures[key] = signature
  end
  known[signature] = true
  return signature[1]
end

local function sign(self, known, words, operands)
  for _, id in ipairs(operands) do
    if not known[id] then
      local nodes, at = self.nodes, 6 * id - 5
      local op, data, own =
        nodes[at], nodes[at + 1], { nodes[at + 2], nodes[at + 3], nodes[at + 4], nodes[at + 5] }
      local value = op == Graph.OPS.NUMBER and self.numbers[data + 1]
        or OF_A_CONSTANT[op] and intern(known, self.constants[data])
        or 0
      known[id] = OF_ITS_PLAN[op] and 0 or sign(self, known, ("%s %.17g"):format(op, value), own)
    end
    if known[id] == 0 then return 0 end
    words = words .. " " .. known[id]
  end
  return intern(known, words)
end

--- A number that is the same for equal loops in any plan, so that a think can run just one of them. It is 0 for
--- one that reads what belongs to its own package or option.
---@param op string
---@param operands integer[]
---@return integer
function Graph:signature(op, operands)
  self.labels.signatures = self.labels.signatures or { [0] = -1 }
  return sign(self, self.labels.signatures, "loop " .. op, operands)
end

--- A node's operation, as a code, and its first three operands.
---@param id integer
---@return any op
---@return integer a
---@return integer b
---@return integer c
function Graph:read(id)
  local nodes, at = self.nodes, 6 * id - 5
  return nodes[at], nodes[at + 2], nodes[at + 3], nodes[at + 4]
end

--- A row for `core.evaluate`, which asks a plan for one node.
---@param plan userdata
---@return userdata
function Graph.row(plan)
  return core.row(core.loadout({ plan }, {}, {}), 0, 0, false, 0, false, 0, 0)
end

---@param terms number[]
---@param decisions number[]
---@return userdata plan
function Graph:plan(terms, decisions)
  return core.plan(self.nodes, self.numbers, self.constants, terms, decisions)
end

return Graph
