-- Puts every function that a mod's source makes inside a call of the guard. A function can leave a
-- mod by any road (a definition, a field of the agent, a metamethod), and now takes its limits along.
-- No line moves.
local tokens = require "whim.script.tokens"

local NUMBERS = {
  "^[0-9.]+$",
  "^[0-9.]+[eE][+-]?[0-9]+$",
  "^0[xX][0-9a-fA-F.]+$",
  "^0[xX][0-9a-fA-F.]+[pP][+-]?[0-9]+$",
}

-- Luas disagree on where 1if or 1LL ends, and this must see the tokens that Lua does.
local function check_number(document, word, at)
  for _, pattern in ipairs(NUMBERS) do
    if word:find(pattern) then return end
  end
  document:fail(at, "%s is not a plain number, which the sandbox needs (is a space missing?)", word)
end

local function unused_name(content)
  local longest = 0
  for suffix in content:gmatch "whim_guard(_*)" do
    longest = math.max(longest, #suffix)
  end
  return "whim_guard" .. ("_"):rep(longest + 1)
end

-- Reads from after `function` to the bracket before its parameters. Returns that bracket's position,
-- the name as an assignment would have it, and whether it is a method.
local function read_name(next_token)
  local name, is_method = {}, false
  for _, word, at in next_token do
    if word == "(" then return at, table.concat(name), is_method end
    is_method = is_method or word == ":"
    name[#name + 1] = word == ":" and "." or word
  end
end

--- The source of a chunk that takes the guard, and returns the file as a guarded function.
---@param document whim.Document it has compiled, so its blocks are balanced
---@return string
return function(document)
  local content, guard = document.content, unused_name(document.content)
  local pieces, copied = { ("local %s = ...; return %s(function(...) "):format(guard, guard) }, 1
  local function replace(from, to, words)
    local breaks = content:sub(from, to - 1):gsub("[^\n]+", "")
    pieces[#pieces + 1], copied = content:sub(copied, from - 1) .. words .. breaks, to
  end

  local next_token, blocks = tokens(content), {}
  local previous, just_closed, wants_self
  for kind, word, at in next_token do
    if wants_self then replace(at, at, word == ")" and "self" or "self, ") end
    -- After a function, a bracket starts a statement; after a call, it would go on with the call.
    if just_closed and word == "(" then replace(at, at, ";") end
    just_closed, wants_self = false, false
    if kind == "number" then
      check_number(document, word, at)
    elseif word == "function" then
      local bracket, name, is_method = read_name(next_token)
      local declared = previous == "local" or previous == "global" and _VERSION >= "Lua 5.5"
      local head = name == "" and "" or (declared and "%s; %s = " or "%s = "):format(name, name)
      replace(at, bracket, head .. guard .. "(function")
      blocks[#blocks + 1], wants_self = "function", is_method
    elseif word == "if" or word == "do" then
      blocks[#blocks + 1] = word
    elseif word == "end" and table.remove(blocks) == "function" then
      replace(at, at + #word, "end)")
      just_closed = true
    end
    previous = word
  end
  return table.concat(pieces) .. content:sub(copied) .. "\nend)"
end
