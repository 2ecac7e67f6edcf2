-- Says each constant once. A string, a key or a function of Lua's library that is written often is kept in a local.
local names = require "tools.strip.names"
local syntax = require "tools.strip.syntax"
local write = require "tools.strip.write"

local constants = {}

-- Lua 5.1 allows a function 60 upvalues, and the frame has some of its own.
local UPVALUES = 56
-- A name takes longer to parse than a literal, and the more so the more there are. So there are few, and each use of one
-- is charged some bytes: more sharing would make whim.lua 2% smaller, and 4% slower to load.
local LOCALS, COST = 120, 5
local IS_FIXED =
  syntax.set [[require type ipairs pairs next setmetatable getmetatable rawget rawset rawequal select
  error pcall tostring tonumber math string table]]

--- Puts the value of `local A = 1` where it is used, if that is shorter. Lua 5.1 would confuse the two zeros.
function constants.inline(root)
  local values = {}
  syntax.survey(root)
  syntax.walk(root, function(node)
    local list = node.tag == "local" and #node[1] == #node[2] and node[1] or {}
    for i = #list, 1, -1 do
      local variable, text = node[2][i].variable, list[i].tag == "literal" and list[i].text
      if
        text
        and not variable.is_assigned
        and tonumber(text) ~= 0
        and (variable.uses - 1) * (#text - 1) < 5
      then
        values[variable] = table.remove(list, i).text
        table.remove(node[2], i)
      end
    end
    syntax.keep(node, function(child)
      return child.tag ~= "local" or #child[2] > 0
    end)
    return values[node.variable] and { tag = "literal", text = values[node.variable] }
  end)
end

-- The text of what a node stands for, if a local could hold it, and how much longer that is than it is written here.
local function constant_of(node, parent, is_hot)
  local global = (node.tag == "index" and node[2].tag == "key" and node[1] or node).variable
  if global then return IS_FIXED[global.global] and write(node), 0 end
  if is_hot then return nil end
  if node.tag == "literal" then return tonumber(node.text) ~= 0 and write(node), 0 end
  if node.tag == "key" and parent.tag ~= "method" then
    return '"' .. node.text .. '"', parent.tag == "pair" and 4 or 3
  end
end

local function find_uses(modules)
  local found, list = {}, {}
  local function visit(node, owner, is_hot)
    if node.tag == "method" and node[1].tag == "literal" then -- ("%d"):format(1) is string.format("%d", 1)
      node.tag, node[1], node[2] =
        "call", { tag = "index", syntax.name { global = "string" }, node[2] }, node[1]
    end
    for i, child in ipairs(node) do
      local text, longer = constant_of(child, node, is_hot and owner.parent)
      if text then
        if not found[text] then
          found[text], list[#list + 1] =
            { text = text, bytes = 0, cost = (child.tag == "literal" or child.tag == "key") and COST or 1 },
            text
        end
        table.insert(found[text], { parent = node, at = i, owner = owner })
        found[text].bytes = found[text].bytes + #text - longer
      else
        visit(child, child.tag == "function" and child or owner, is_hot)
      end
    end
  end
  for _, module in ipairs(modules) do
    syntax.survey(module.tree)
    visit(module.tree, module.tree, module.is_hot)
  end
  for i, text in ipairs(list) do
    list[i] = found[text]
    list[i].gain = list[i].bytes - list[i].cost * #list[i] - #text - 4
  end
  table.sort(list, function(a, b)
    return a.gain > b.gain or a.gain == b.gain and a.text < b.text
  end)
  return list
end

local function has_room(owner, variable)
  if not owner or owner.upvalues[variable] then return true end
  local count = 0
  for _ in pairs(owner.upvalues) do
    count = count + 1
  end
  return count < UPVALUES and has_room(owner.parent, variable)
end

--- Returns the locals that the frame must declare, each with its `name`, and its value as `text`.
function constants.share(modules)
  local shared = {}
  for _, uses in ipairs(find_uses(modules)) do
    if uses.gain <= 0 or #shared == LOCALS then break end
    local variable = { text = uses.text, count = #uses }
    shared[#shared + 1] = variable
    for _, use in ipairs(uses) do
      local owner = has_room(use.owner, variable) and use.owner
      if owner then use.parent[use.at] = syntax.name(variable) end
      while owner do
        owner.upvalues[variable], owner = true, owner.parent
      end
    end
  end
  table.sort(shared, function(a, b)
    return a.count > b.count or a.count == b.count and a.text < b.text
  end)
  for i, variable in ipairs(shared) do
    variable.name = names.short(i <= 30 and 53 - i or 52 + i) -- from "Z" down, as modules start from "a"
  end
  return shared
end

return constants
