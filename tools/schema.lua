-- Writes docs/whim.schema.json and lua/whim/package/annotations.lua: `make schema`.
--
-- Keys come from the tables that whim itself reads by: the fields of packages, the kinds of curves and the
-- kinds of nodes. This file adds what each type of value looks like in JSON and in LuaCATS.
local curves = require "whim.curve.kinds"
local fields = require "whim.package.fields"
local json = require "whim.tools.json"
local limits = require "whim.support.limits"
local merge = require "whim.support.merge"
local nodes = require "whim.tree.nodes"
local text = require "whim.support.text"

require "whim.tree" -- which defines the kinds

local CASES = require "whim.load.cases"
local PACKAGE = require("whim.package.build").FIELDS
local DECISION = require("whim.package.decision").FIELDS
local CLAIM = require("whim.package.claim").FIELDS
local CONSIDERATION = require("whim.package.consideration").FIELDS
local PRIORITY = require("whim.package.priority").FIELDS

local function ref(name)
  return { ["$ref"] = "#/definitions/" .. name }
end

local function any_of(...)
  return { anyOf = { ... } }
end

local function list(items, least, most)
  return { type = "array", items = items, minItems = least, maxItems = most }
end

local function map(values)
  return { type = "object", additionalProperties = values }
end

local function object(properties, required)
  return { type = "object", additionalProperties = false, properties = properties, required = required }
end

local function number(rule)
  return { type = "number", minimum = rule.min, exclusiveMinimum = rule.above, maximum = rule.max }
end

-- Beside a $ref, other keywords are ignored.
local function described(schema, description, default)
  local is_plain = type(default) == "boolean" or type(default) == "number" and default < math.huge
  schema = merge(schema["$ref"] and { allOf = { schema } } or schema, { description = description })
  if is_plain then schema.default = default end
  return schema
end

local function if_kind(kind, schema)
  return { ["if"] = { required = { "kind" }, properties = { kind = { const = kind } } }, ["then"] = schema }
end

-- "name", ["name"], or an object whose kind is the name.
local function named(names, as_object)
  return any_of({ enum = names }, list({ enum = names }, 1, 1), as_object)
end

local STRING, BOOLEAN, NAME = { type = "string" }, { type = "boolean" }, { type = "string", minLength = 1 }
local EXPRESSION, SWITCH, AMOUNT = ref "expression", ref "switch", ref "amount"

local function or_false(schema)
  return any_of(schema, { const = false })
end

-- By a field's type: its LuaCATS type, its schema, and the schema of a patch's change where that differs.
-- stylua: ignore
local TYPES = {
  action = { "whim.Action|whim.Tree|string", any_of(NAME, ref "node") },
  amount = { "number|whim.InputSpec", function(field) return any_of(number(field), EXPRESSION) end },
  boolean = { "boolean", BOOLEAN },
  callback = { "whim.Hook|string", NAME },
  claim = { "boolean|whim.ClaimDefinition", any_of(BOOLEAN, ref "claim"), any_of(BOOLEAN, ref "claim_change") },
  commit = { "number|boolean|whim.InputSpec", function(field) return any_of(number(field), BOOLEAN, EXPRESSION) end },
  condition = { "whim.InputSpec|boolean", SWITCH },
  considerations = {
    "whim.ConsiderationDefinition[]", list(ref "consideration", nil, limits.considerations),
    any_of(map(or_false(ref "consideration_change")), list(or_false(ref "consideration_change"))),
  },
  curve = { "whim.CurveSpec", ref "curve", any_of(ref "curve", ref "curve_change") },
  decisions = {
    "whim.DecisionDefinition[]", list(ref "decision", nil, limits.decisions), map(or_false(ref "decision_change")),
  },
  from = { "whim.DecisionDefinition|string", any_of(NAME, ref "parent") },
  handlers = { "table<string, (fun(brain: whim.Brain, data: any))|string>", map(NAME), map(or_false(NAME)) },
  input = { "whim.InputSpec", EXPRESSION },
  functions = { "table<string, function>|string[]", { type = "array", items = NAME } },
  inputs = { "table<string, whim.InputSpec>", map(EXPRESSION), map(or_false(EXPRESSION)) },
  name = { "string", NAME },
  number = { "number", number },
  params = { "table", { type = "object" } },
  priorities = { "whim.PriorityDefinition[]", list(ref "priority", nil, limits.decisions) },
  range = { "(number|whim.InputSpec)[]", list(any_of({ type = "number" }, EXPRESSION), 2, 2) },
  strength = { "whim.Strength", function(field) return any_of({ enum = field.words }, number(field)) end },
  tags = { "string[]", list(NAME) },
  target = { "any", { ["not"] = { const = false } } },
  text = { "string", STRING },
  time = { "number", number },
  -- These are only in cases, whose annotations are not written here.
  captured = { nil, map(map(ref "captured_decision")) },
  names = { nil, any_of(NAME, list(NAME, 1)) },
  options = { nil, list(ref "captured_option", 1) },
  position = { nil, { type = "integer", minimum = 1 } },
  readings = { nil, map(any_of({ type = "number" }, { enum = { "inf", "-inf" } })) },
  times = { nil, map(number { min = 0 }) },
  word = { nil, function(field) return { enum = field.words } end },
}

local function type_of(field)
  return TYPES[field[2]]
    or error(("tools/schema.lua has no type %q, for the key %s"):format(field[2], field[1]))
end

local function schema_of(field)
  local schema = type_of(field)[2]
  return type(schema) == "function" and schema(field) or schema
end

local function definition(known, extra)
  local properties, required = merge(extra), {}
  for _, field in ipairs(known) do
    properties[field[1]] = described(schema_of(field), field[3], field.default)
    required[#required + 1] = field.required and field[1] or nil
  end
  return object(properties, required[1] and required)
end

local function change(known, extra, required)
  local properties = merge(extra)
  for _, field in ipairs(known) do
    local schema = type_of(field)[3] or schema_of(field)
    local can_go = not (field.required or field[2] == "decisions" or fields.TAKES_FALSE[field[2]])
    properties[field[1]] = described(can_go and or_false(schema) or schema, field[3])
  end
  return object(properties, required)
end

local function file_keys(kind, others)
  return merge({ ["$schema"] = STRING, ["$comment"] = STRING, kind = { const = kind } }, others)
end

local function add_packages(definitions)
  local parent = definition(DECISION)
  definitions.decision = { allOf = { ref "parent" }, required = parent.required }
  definitions.parent, parent.required = parent, nil
  definitions.package = definition(PACKAGE, file_keys "package")
  definitions.claim, definitions.claim_change = definition(CLAIM), change(CLAIM)
  definitions.consideration = definition(CONSIDERATION)
  definitions.priority =
    merge(definition(PRIORITY), any_of({ required = { "boost" } }, { required = { "cut" } }))
  local patched = described(NAME, "the name of the package to change")
  definitions.patch = change(PACKAGE, file_keys("patch", { package = patched }), { "kind", "package" })
  definitions.decision_change = change(DECISION)
  definitions.consideration_change = change(CONSIDERATION)
end

local function add_curves(definitions)
  local names, cases, every_key = text.names(curves), {}, { invert = true, low = true, high = true }
  local point = list({ { type = "number" }, { type = "number" }, ref "curve" }, 2, 3)
  definitions.invert = described(BOOLEAN, "gives 1 - y", false)
  definitions.bound = described(number { min = 0, max = 1 }, "y is rescaled to run from low to high")
  for i, name in ipairs(names) do
    local properties = { kind = true, invert = ref "invert", low = ref "bound", high = ref "bound" }
    for _, key in ipairs(curves[name].keys) do
      every_key[key[1]] = true
      properties[key[1]] = key.words and { enum = key.words }
        or key[1] == "points" and described(
          list(point, 2),
          "each is [x, y], or [x, y, the curve to the next]"
        )
        or described(number(key), nil, key.default)
    end
    cases[i] = if_kind(name, object(properties, properties.points and { "points" }))
  end
  definitions.curve = named(
    names,
    { type = "object", required = { "kind" }, properties = { kind = { enum = names } }, allOf = cases }
  )
  definitions.curve_change = object(every_key)
end

local function method(names)
  local keys = {
    kind = { enum = names },
    cutoff = described(number { min = 0, max = 1 }, "drops what is below this share of the best"),
    top = { description = "drops all but this many", type = "integer", minimum = 1 },
    ties = { enum = { "random", "first" } },
  }
  return named(names, object(keys, { "kind" }))
end

local ENDINGS = { true, false }
for _, name in ipairs(require("whim.support.status").NAMES) do
  ENDINGS[#ENDINGS + 1] = name ~= "running" and name or nil
end

-- By the types that tree/nodes.lua gives the keys of nodes.
local NODE_TYPES = {
  action = described(NAME, "a name in the actions"),
  amount = AMOUNT,
  boolean = BOOLEAN,
  count = any_of({ const = "forever" }, { type = "integer", minimum = 0 }, EXPRESSION),
  ending = { enum = ENDINGS },
  input = EXPRESSION,
  method = method { "weighted", "odds", "best", "first" },
  name = NAME,
  need = any_of({ enum = { "all", "any" } }, { type = "integer", minimum = 1 }),
  node = ref "node",
  package = ref "package",
  params = { type = "object" },
  seconds = number { min = 0 },
  span = AMOUNT,
  switch = SWITCH,
  values = merge(map(any_of({ type = "number" }, BOOLEAN, EXPRESSION)), { ["not"] = object {} }),
}

local function node_key(kind, key)
  local of_type = nodes.type_of(kind, key)
  if of_type == "decision" then return schema_of(DECISION.by_key[key]) end
  return NODE_TYPES[of_type] or error("tools/schema.lua has no type for a node's key " .. key)
end

local function add_trees(definitions)
  local cases, on_node, on_branch, on_any = {}, {}, {}, { kind = true }
  for _, key in ipairs(nodes.KINDS.random.list.KEYS) do
    on_node[key], on_branch[key], on_any[key] = false, node_key(nodes.KINDS.random, key), true
  end
  for i, name in ipairs(nodes.NAMES) do
    local kind, properties, required = nodes.KINDS[name], merge(on_any), {}
    for position, key in ipairs(kind.keys) do
      properties[key] = node_key(kind, key)
      required[#required + 1] = (position <= #kind and not kind.optional or key == "targets") and key or nil
    end
    if kind.list then
      properties.children = kind.list == true and list(ref "node", 1)
        or list(ref "branch", 1, limits.branches)
      required[#required + 1] = "children"
    end
    local schema = object(properties, required[1] and required)
    if name == "wait" then
      schema["if"], schema["else"] = { required = { "time" } }, { required = { "min", "max" } }
      schema["then"] = { properties = { min = false, max = false } }
    end
    cases[i] = if_kind(name, schema)
  end
  definitions.any_node =
    { type = "object", required = { "kind" }, properties = { kind = { enum = nodes.NAMES } }, allOf = cases }
  definitions.node = { allOf = { ref "any_node" }, properties = on_node }
  definitions.branch = { allOf = { ref "any_node" }, properties = on_branch, required = { "weight" } }
  definitions.tree = object(file_keys("tree", { root = ref "node" }), { "kind", "root" })
end

-- Only in loot may an item be loot, so loot has its own names for items and tables.
local function table_keys(definitions, prefix, item)
  definitions[prefix .. "item"] =
    described(item, "any value; false is no drop, and a weighted table is picked through")
  local entry = any_of(
    list({ ref(prefix .. "item"), AMOUNT }, 2, 2),
    object(
      { item = ref(prefix .. "item"), weight = AMOUNT, when = SWITCH, count = ref "quantity" },
      { "item", "weight" }
    )
  )
  local keys = { method = method { "weighted", "odds", "best" }, entries = any_of(list(entry), map(AMOUNT)) }
  definitions[prefix .. "weighted"] = object(file_keys("weighted", keys), { "kind", "entries" })
  return keys
end

local function if_item(kind, name)
  local item = if_kind(kind, ref(name))
  item["if"].type = "object"
  return item
end

local function add_weighted(definitions)
  local bound = any_of({ type = "integer", minimum = 0 }, EXPRESSION)
  definitions.quantity =
    described(any_of(AMOUNT, list(bound, 2, 2)), "a number, [low, high] or an expression")
  table_keys(definitions, "", if_item("weighted", "weighted"))
  local item = { allOf = { if_item("weighted", "loot_weighted"), if_item("loot", "loot") } }
  local pool = merge(table_keys(definitions, "loot_", item), {
    rolls = described(ref "quantity", "how often it is drawn from", 1),
    when = SWITCH,
    unique = described(BOOLEAN, "whether no item comes twice", false),
  })
  definitions.loot =
    object(file_keys("loot", { pools = list(object(pool, { "entries" })) }), { "kind", "pools" })
end

local function add_resources(definitions)
  local weight = described(number { min = 0 }, "the part of the child's value that counts here", 1)
  local share = merge(
    object { name = NAME, kind = NAME, weight = weight },
    any_of({ required = { "name" } }, { required = { "kind" } })
  )
  definitions.shares = list(any_of(NAME, list(NAME, 1, 1), share), 1)
  local leaf = {
    value = described(AMOUNT, "what has been spent on this leaf"),
    when = SWITCH,
    afford = described(SWITCH, "while this is false, it is saved for"),
    action = STRING,
  }
  local parent = object({ children = ref "shares", when = SWITCH }, { "children" })
  local keys = {
    root = described(NAME, "the name of the top node"),
    nodes = map(any_of(ref "shares", parent, object(leaf, { "value" }))),
  }
  definitions.resources = object(file_keys("resources", keys), { "kind", "root", "nodes" })
end

local function add_cases(definitions)
  definitions.captured_decision, definitions.captured_option =
    definition(CASES.DECISION), definition(CASES.OPTION)
  definitions.case =
    merge(definition(CASES.CASE), any_of({ required = { "should" } }, { required = { "should_not" } }))
  definitions.cases = object(file_keys("cases", { cases = list(ref "case", 1) }), { "kind", "cases" })
end

local function schema()
  local expression = { type = "string", minLength = 1, maxLength = limits.expression_bytes }
  local definitions = {
    expression = described(expression, "an expression, such as agent.health / agent.max_health"),
    switch = any_of(BOOLEAN, EXPRESSION),
    amount = any_of(number { min = 0 }, EXPRESSION),
  }
  for _, add in ipairs { add_packages, add_curves, add_trees, add_weighted, add_resources, add_cases } do
    add(definitions)
  end
  local kinds = { "package", "patch", "weighted", "loot", "tree", "resources", "cases" }
  local cases = { { ["if"] = { required = { "kind" } }, ["else"] = ref "package" } }
  for i, kind in ipairs(kinds) do
    cases[i + 1] = if_kind(kind, ref(kind))
  end
  local root = {
    ["$schema"] = "http://json-schema.org/draft-07/schema#",
    title = "A whim file",
    description = "A package, a patch, a weighted table, loot, a behaviour tree, a resource tree or cases.",
    type = "object",
    properties = { kind = { enum = kinds, default = "package" } },
    allOf = cases,
    definitions = definitions,
  }
  return json.lay_out(root) .. "\n"
end

local function annotations()
  local lines = { "-- Written by `make schema`, from the tables of fields in this folder." }
  local classes = {
    Package = PACKAGE,
    Decision = DECISION,
    Claim = CLAIM,
    Consideration = CONSIDERATION,
    Priority = PRIORITY,
  }
  for _, name in ipairs(text.names(classes)) do
    lines[#lines + 1] = ("\n---@class whim.%sDefinition"):format(name)
    for _, field in ipairs(classes[name]) do
      -- A table that is only inherited from needs no key at all.
      local mark = field.required and not classes[name].by_key.from and "" or "?"
      local default = described(STRING, nil, field.default).default
      local unless = default and ("; %s unless given"):format(text.show(default)) or ""
      lines[#lines + 1] = ("---@field %s%s %s %s%s"):format(
        field[1],
        mark,
        type_of(field)[1],
        field[3],
        unless
      )
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

local files = { ["docs/whim.schema.json"] = schema(), ["lua/whim/package/annotations.lua"] = annotations() }

for path, content in pairs(... == "write" and files or {}) do
  local file = assert(io.open(path, "wb"))
  assert(file:write(content))
  assert(file:close())
end

return files
