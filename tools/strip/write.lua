-- Writes a syntax tree on one line, with no space or parenthesis that Lua does not need.
local syntax = require "tools.strip.syntax"

local IS_PREFIX = syntax.set "name index call method first"

local pieces, write

local function put(text)
  local last = pieces[#pieces] or ""
  local would_join = last:find("^[%w_]", -1) and text:find "^[%w_]"
    or last:find "^%.?%d" and text:find "^[%w_.]"
    or last == ".." and text:find "^%."
    or (last == "-" or last == "[") and text:sub(1, 1) == last
  pieces[#pieces + 1] = would_join and " " or nil
  pieces[#pieces + 1] = text
end

-- Writes words and nodes, and passes over what is false.
local function say(...)
  for _, part in ipairs { ... } do
    if type(part) == "string" then
      put(part)
    elseif part then
      write[part.tag](part)
    end
  end
end

local function enclosed(node, is_needed)
  say(is_needed and "(", node, is_needed and ")")
end

local function list(node, from)
  for i = from or 1, #node do
    local is_cut_anyway = node[i].tag == "first" and i < #node
    say(i > (from or 1) and ",", is_cut_anyway and node[i][1] or node[i])
  end
end

local function arguments(node, from)
  local only = #node == from and node[from]
  if only and (only.tag == "table" or only.tag == "literal" and only.text:find "^[\"']") then
    return say(only)
  end
  put "("
  list(node, from)
  put ")"
end

local function holds(node, side)
  return node.tag == "binary" and syntax.BINDS[node.text][side]
    or node.tag == "unary" and syntax.UNARY
    or math.huge
end

local function subscript(key, dot)
  if key.tag == "key" then return say(dot, key.text) end
  say("[", key, "]")
end

-- stylua: ignore
write = {
  list = list,
  ["..."] = function() put "..." end,
  ["break"] = function() put "break" end,
  ["do"] = function(node) say("do", node[1], "end") end,
  ["for"] = function(node) say("for", node[2], node.text, node[1], "do", node[3], "end") end,
  ["function"] = function(node) say("function", "(", node[1], ")", node[2], "end") end,
  ["repeat"] = function(node) say("repeat", node[1], "until", node[2]) end,
  ["return"] = function(node) say("return", node[1]) end,
  ["while"] = function(node) say("while", node[1], "do", node[2], "end") end,
  assign = function(node) say(node[2], "=", node[1]) end,
  first = function(node) enclosed(node[1], true) end,
  name = function(node) put(node.variable.name or node.variable.global) end,
}

function write.literal(node)
  put((node.text:gsub("^0(%.%d)", "%1"):gsub("^(%d+%.)0$", "%1")))
end

function write.index(node)
  enclosed(node[1], not IS_PREFIX[node[1].tag])
  subscript(node[2], ".")
end

function write.call(node)
  enclosed(node[1], not IS_PREFIX[node[1].tag])
  arguments(node, 2)
end

function write.method(node)
  enclosed(node[1], not IS_PREFIX[node[1].tag])
  say(":", node[2].text)
  arguments(node, 3)
end

function write.unary(node)
  put(node.text)
  enclosed(node[1], holds(node[1], 1) < syntax.UNARY)
end

function write.binary(node)
  local left, right = node[1], node[2]
  local regroups = (node.text == "and" or node.text == "or") and right.text == node.text
  enclosed(left, holds(left, 2) < holds(node, 1))
  put(node.text)
  enclosed(right, right.tag == "binary" and holds(right, 1) <= holds(node, 2) and not regroups)
end

function write.table(node)
  put "{"
  list(node)
  put "}"
end

function write.pair(node)
  subscript(node[1], false)
  say("=", node[2])
end

write["local"] = function(node)
  if node.is_recursive then
    return say("local", "function", node[2], "(", node[1][1][1], ")", node[1][1][2], "end")
  end
  say("local", node[2], node[1][1] and "=" or false, node[1])
end

write["if"] = function(node)
  for i = 1, #node - 1, 2 do
    say(i == 1 and "if" or "elseif", node[i], "then", node[i + 1])
  end
  if #node % 2 == 1 then say("else", node[#node]) end
  put "end"
end

function write.block(node)
  for i, statement in ipairs(node) do
    local start = #pieces + 1
    say(statement)
    if i > 1 and pieces[start] == "(" then pieces[start] = ";(" end -- or it would call what came before
  end
end

---@return string
return function(node)
  pieces = {}
  say(node)
  return table.concat(pieces)
end
