-- Gives short names to locals, and to the keys that nothing outside whim.lua can see.
local syntax = require "tools.strip.syntax"

local names = {}

local LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

--- "a" to "Z", then "aA" and on. With a capital second, none is a keyword or one of Lua's globals.
function names.short(n)
  if n <= #LETTERS then return LETTERS:sub(n, n) end
  local first, second = math.floor((n - #LETTERS - 1) / 26) + 1, (n - #LETTERS - 1) % 26 + 27
  return LETTERS:sub(first, first) .. LETTERS:sub(second, second)
end

--- Keys and strings of one text get one name that is not `taken`, and the commonest the shortest.
---@param group { [integer]: table, taken?: table<string, true>, prefix?: string }
function names.rename(group)
  local counts, texts, short, n = {}, {}, {}, 0
  for _, node in ipairs(group) do
    local text = syntax.string_of(node) or node.text
    if not counts[text] then texts[#texts + 1] = text end
    counts[text] = (counts[text] or 0) + 1
  end
  table.sort(texts, function(a, b)
    return counts[a] > counts[b] or counts[a] == counts[b] and a < b
  end)
  for _, text in ipairs(texts) do
    repeat
      n = n + 1
      short[text] = (group.prefix or "") .. names.short(n)
    until not (group.taken and group.taken[short[text]])
  end
  for _, node in ipairs(group) do
    node.text = node.tag == "key" and short[node.text] or ("%q"):format(short[syntax.string_of(node)])
  end
end

--- Two locals share a name unless their spans overlap, or it is that of something outside. The most used choose first.
function names.locals(root)
  local spans, variables = {}, syntax.survey(root)
  for outer in pairs(root.upvalues) do
    spans[outer.name] = { { first = 0, last = outer.last } }
  end
  for i, variable in ipairs(variables) do
    variable.order = i
  end
  table.sort(variables, function(a, b)
    return a.uses > b.uses or a.uses == b.uses and a.order < b.order
  end)
  local function is_free(name, variable)
    for _, other in ipairs(spans[name] or {}) do
      if other.first <= variable.last and variable.first <= other.last then return false end
    end
    return true
  end
  for _, variable in ipairs(variables) do
    local n = 1
    while not is_free(names.short(n), variable) do
      n = n + 1
    end
    variable.name = names.short(n)
    spans[variable.name] = spans[variable.name] or {}
    table.insert(spans[variable.name], variable)
  end
end

return names
