-- The syntax tree of Lua 5.1. A node has a tag, and its children in the order in which they run.
--
--   literal, key (text)   name (variable)   ...       index: object, key or expression
--   call: callee, arguments                           method: object, key, arguments
--   unary, binary (text): operands                    first: what parentheses cut to one value
--   table: expressions and pairs                      pair: key or expression, value
--   function (is_named): list of parameters, block    list, block: any number
--   local (is_recursive): values, names               assign: values, places
--   if: condition, block, and so on, else's block     for (text): values, names, block
--   while: condition, block    repeat: block, condition    do: block    return: values    break
local syntax = {}

function syntax.set(words)
  local members = {}
  for word in words:gmatch "%S+" do
    members[word] = true
  end
  return members
end

--- How tightly each binary operator holds its left operand and its right.
syntax.BINDS, syntax.UNARY = { [".."] = { 5, 4 }, ["^"] = { 10, 9 } }, 8
for level, operators in pairs { "or", "and", "== ~= < <= > >=", [6] = "+ -", [7] = "* / %" } do
  for operator in operators:gmatch "%S+" do
    syntax.BINDS[operator] = { level, level }
  end
end

function syntax.has_many_values(node)
  return node.tag == "call" or node.tag == "method" or node.tag == "..."
end

function syntax.name(variable)
  return { tag = "name", variable = variable }
end

--- `local variable = value`.
function syntax.declaration(variable, value)
  return { tag = "local", { tag = "list", value }, { tag = "list", syntax.name(variable) } }
end

--- What is in a literal that is a string with no escapes.
function syntax.string_of(node)
  return node.tag == "literal" and node.text:match '^"([^\\]*)"$'
end

--- Visits each node after its children. What `visit` returns takes the node's place.
function syntax.walk(node, visit, parent)
  for i = 1, #node do
    node[i] = syntax.walk(node[i], visit, node)
  end
  return visit(node, parent) or node
end

--- Keeps the children that pass a test.
function syntax.keep(node, test)
  local count = 0
  for i = 1, #node do
    local child = node[i]
    node[i] = nil
    if test(child) then
      node[count + 1], count = child, count + 1
    end
  end
end

---@class tools.Variable
---@field global? string its name, if it is one
---@field owner table the function that declares it
---@field uses integer
---@field first integer when it is declared, by a clock that counts names
---@field last integer when it is last named
---@field dead integer when its value is no longer needed: after any loop that may come back to it
---@field loop? table the innermost loop of its owner that it is declared in
---@field is_assigned? boolean after its declaration
---@field is_captured? boolean by an inner function

local IS_LOOP = syntax.set "for while repeat"

--- Fills in the variables that a function and those in it declare, and lists them. Each function gets the set of its
--- `upvalues`, and its `parent`.
---@return tools.Variable[]
function syntax.survey(root)
  local variables, clock, owner, loop = {}, 0, nil, nil
  local function declare(names)
    for _, name in ipairs(names) do
      local variable = name.variable or {}
      variable.owner, variable.loop, variable.uses = owner, loop, 0
      variable.first, variable.last, variable.dead = clock + 1, clock + 1, clock + 1
      variable.is_assigned, variable.is_captured, variables[#variables + 1] = nil, nil, name.variable
    end
    clock = clock + 1
  end
  local function use(variable)
    clock = clock + 1
    local inner, around = owner, loop
    while inner and inner ~= variable.owner do
      inner.upvalues[variable], variable.is_captured, inner = true, true, inner.parent
    end
    variable.uses, variable.last = (variable.uses or 0) + 1, clock
    variable.dead = variable.is_captured and math.huge or clock
    while around and around ~= variable.loop do
      around[variable], around = true, around.outer
    end
  end
  local function visit(node)
    local tag, outer_owner, outer_loop = node.tag, owner, loop
    if tag == "name" then return not node.variable.global and use(node.variable) end
    if tag == "function" then
      node.parent, node.upvalues, owner, loop = owner, {}, node, nil
    end
    local names = tag == "function" and 1 or (tag == "local" or tag == "for") and 2
    if node.is_recursive then declare(node[2]) end
    for i, child in ipairs(node) do
      if IS_LOOP[tag] and i == (names or 1) then loop = { outer = loop } end
      if i ~= names then
        visit(child)
      elseif not node.is_recursive then
        declare(child)
      end
    end
    for _, place in ipairs(tag == "assign" and node[2] or {}) do
      if place.variable then place.variable.is_assigned = true end
    end
    for variable in pairs(IS_LOOP[tag] and loop or {}) do
      if variable ~= "outer" then variable.dead = math.max(variable.dead, clock) end
    end
    owner, loop = outer_owner, outer_loop
  end
  visit(root)
  return variables
end

return syntax
