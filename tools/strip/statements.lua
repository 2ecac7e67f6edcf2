-- Says the same with fewer keywords. Nothing here changes what runs, or in which order.
local syntax = require "tools.strip.syntax"

local statements = {}

local OPPOSITE = { ["=="] = "~=", ["~="] = "==", ["and"] = "or", ["or"] = "and" }

-- A condition that holds when this one does not, and how many more `not`s it has.
local function negation(node)
  if node.tag == "unary" and node.text == "not" then return node[1], -1 end
  local opposite = node.tag == "binary" and OPPOSITE[node.text]
  if opposite == "==" or opposite == "~=" then
    return { tag = "binary", text = opposite, node[1], node[2] }, 0
  end
  if opposite then
    local left, in_left = negation(node[1])
    local right, in_right = negation(node[2])
    if in_left + in_right <= 1 then
      return { tag = "binary", text = opposite, left, right }, in_left + in_right
    end
  end
  return { tag = "unary", text = "not", node }, 1
end

-- The one statement of an `if` that has no other.
local function only_statement(node)
  return node.tag == "if" and #node == 2 and #node[2] == 1 and node[2][1] or {}
end

-- At the end of a function, `if a then return end b()` is `if not a then b() end`.
local function drop_early_returns(block)
  for i = #block - 1, 1, -1 do
    local only = only_statement(block[i])
    if only.tag == "return" and #only[1] == 0 then
      local rest = { tag = "block" }
      while block[i + 1] do
        rest[#rest + 1] = table.remove(block, i + 1)
      end
      block[i] = { tag = "if", (negation(block[i][1])), rest }
    end
  end
end

--- Does that, and turns `if a then b() end` into `local _ = a and b()`, whose `local` then goes.
function statements.shorten(root)
  syntax.walk(root, function(node)
    if node.tag == "function" then drop_early_returns(node[2]) end
    local only = only_statement(node)
    if only.tag == "call" or only.tag == "method" then
      local opposite, more = negation(node[1])
      local is_or = more < 0 or more == 0 and node[1].text == "or"
      return syntax.declaration(
        {},
        { tag = "binary", text = is_or and "or" or "and", is_or and opposite or node[1], only }
      )
    end
  end)
end

-- whim asks how many parameters a function input has, so only a function with a name may gain one.
local function is_open(owner)
  return owner.is_named and (owner[1][#owner[1]] or {}).tag ~= "..."
end

-- A parameter whose value is no longer needed; or else a new one, if there may be.
local function slot_for(variable)
  for _, parameter in ipairs(variable.owner[1]) do
    local slot = parameter.variable
    if slot and slot.dead < variable.first then
      slot.dead = variable.dead
      return slot
    end
  end
  if is_open(variable.owner) then
    table.insert(variable.owner[1], syntax.name(variable))
    return variable
  end
end

--- Turns `local a = 1` into `a = 1`, where `a` is a parameter. One that a closure keeps in a loop must be made afresh.
function statements.drop_locals(root)
  local slots = {}
  local function may_drop(node)
    for _, name in ipairs(node[2]) do
      if name.variable.is_captured and name.variable.loop then return false end
    end
    return #node[1] > 0 and (#node[2] == 1 or is_open(node[2][1].variable.owner))
  end
  local function visit(node)
    for _, name in ipairs(node.tag == "local" and may_drop(node) and node[2] or {}) do
      slots[name.variable] = slot_for(name.variable)
      if slots[name.variable] then
        node.tag, node.is_recursive = "assign", nil
      end
    end
    if node.tag == "name" then node.variable = slots[node.variable] or node.variable end
    for _, child in ipairs(node) do
      visit(child)
    end
  end
  syntax.survey(root)
  visit(root)
end

--- `local a = 1 local function b() end` becomes `local a, b = 1, function() end`, if `b` needs neither.
function statements.join_locals(root)
  syntax.walk(root, function(block)
    local open, declared
    syntax.keep(block.tag == "block" and block or {}, function(node)
      if node.tag ~= "local" then
        open = nil
        return true
      end
      local needs_open, needs_itself = false, false
      syntax.walk(node[1], function(inner)
        needs_open = needs_open or open and declared[inner.variable]
        needs_itself = needs_itself or inner.variable == node[2][1].variable
      end)
      local joins = open and not needs_open and not needs_itself and #node[1] > 0
      if joins then
        open.is_recursive = nil
        for side = 1, 2 do
          for _, part in ipairs(node[side]) do
            table.insert(open[side], part)
          end
        end
      else
        open, declared = node, {}
      end
      for _, name in ipairs(node[2]) do
        declared[name.variable] = true
      end
      if needs_itself or #node[1] ~= #node[2] then open = nil end
      return not joins
    end)
  end)
end

return statements
