-- Reads Lua 5.1 that is known to compile into a syntax tree. A method's `self` becomes a parameter like any other.
local syntax = require "tools.strip.syntax"
local tokens = dofile "lua/whim/script/tokens.lua"

local ENDS_BLOCK = syntax.set "end else elseif until <end>"
local UNARY, CONSTANT = syntax.set "not - #", syntax.set "nil true false"

---@param source string
---@param globals table<string, tools.Variable> those met so far, by name
---@return table a function
return function(source, globals)
  local next_token, scope = tokens(source), setmetatable({}, { __index = globals })
  local kind, text, ahead_kind, ahead
  local block, expression

  local function take()
    local taken = text
    kind, text = ahead_kind, ahead
    ahead_kind, ahead = next_token()
    if not ahead_kind then ahead = "<end>" end
    return taken
  end

  local function accept(word)
    return text == word and take()
  end

  -- Passes on what came before the word.
  local function expect(word, node)
    if not accept(word) then error(("expected %s before %s %s"):format(word, text, ahead)) end
    return node
  end

  local function list_of(read, list)
    list = list or { tag = "list" }
    repeat
      list[#list + 1] = read()
    until not accept ","
    return list
  end

  local function new_name()
    return accept "..." and { tag = "..." } or syntax.name { written = take() }
  end

  local function bind(names)
    for _, name in ipairs(names) do
      if name.variable then scope[name.variable.written] = name.variable end
    end
  end

  local function old_name()
    if not scope[text] then globals[text] = { global = text } end
    return syntax.name(scope[take()])
  end

  local function key()
    return { tag = "key", text = take() }
  end

  local function scoped(names, is_repeat)
    local outer = scope
    scope = setmetatable({}, { __index = outer })
    bind(names or {})
    local inside, condition = block(), is_repeat and accept "until" and expression()
    scope = outer
    return inside, condition or nil
  end

  local function body(is_named, is_method)
    local parameters = expect("(", { tag = "list", is_method and syntax.name { written = "self" } or nil })
    if text ~= ")" then list_of(new_name, parameters) end
    return expect(
      "end",
      { tag = "function", is_named = is_named, expect(")", parameters), (scoped(parameters)) }
    )
  end

  local function constructor()
    local node = { tag = "table" }
    while not accept "}" do
      local index = accept "[" and expect("]", expression()) or kind == "word" and ahead == "=" and key()
      node[#node + 1] = index and { tag = "pair", expect("=", index), expression() } or expression()
      if not accept "," then accept ";" end
    end
    return node
  end

  local function arguments(node)
    if not accept "(" then
      node[#node + 1] = accept "{" and constructor() or { tag = "literal", text = take() }
    elseif not accept ")" then
      expect(")", list_of(expression, node))
    end
    return node
  end

  local function suffixed()
    local node = accept "(" and expect(")", expression())
    node = node and syntax.has_many_values(node) and { tag = "first", node } or node or old_name()
    while true do
      if accept "." then
        node = { tag = "index", node, key() }
      elseif accept "[" then
        node = expect("]", { tag = "index", node, expression() })
      elseif accept ":" then
        node = arguments { tag = "method", node, key() }
      elseif text == "(" or text == "{" or kind == "string" then
        node = arguments { tag = "call", node }
      else
        return node
      end
    end
  end

  function expression(limit)
    local node = UNARY[text] and { tag = "unary", text = take(), expression(syntax.UNARY) }
      or (kind == "number" or kind == "string" or CONSTANT[text]) and { tag = "literal", text = take() }
      or accept "..." and { tag = "..." }
      or accept "{" and constructor()
      or accept "function" and body()
      or suffixed()
    while syntax.BINDS[text] and syntax.BINDS[text][1] > (limit or 0) do
      local operator = take()
      node = { tag = "binary", text = operator, node, expression(syntax.BINDS[operator][2]) }
    end
    return node
  end

  local function statement()
    if accept "if" then
      local node = { tag = "if" }
      repeat
        node[#node + 1] = expect("then", expression())
        node[#node + 1] = scoped()
      until not accept "elseif"
      node[#node + 1] = accept "else" and scoped() or nil
      return expect("end", node)
    elseif accept "for" then
      local names, word = list_of(new_name), take()
      return expect(
        "end",
        { tag = "for", text = word, expect("do", list_of(expression)), names, (scoped(names)) }
      )
    elseif accept "while" then
      return expect("end", { tag = "while", expect("do", expression()), (scoped()) })
    elseif accept "do" then
      return expect("end", { tag = "do", (scoped()) })
    elseif accept "repeat" then
      return { tag = "repeat", scoped(nil, true) }
    elseif accept "function" then
      local place, is_method = old_name(), false
      while text == "." or text == ":" do
        is_method, place = take() == ":", { tag = "index", place, key() }
      end
      return {
        tag = "assign",
        { tag = "list", body(true, is_method) },
        { tag = "list", are_places = true, place },
      }
    elseif accept "local" then
      local is_function, names = accept "function", list_of(new_name)
      local values = accept "=" and list_of(expression) or { tag = "list" }
      bind(names)
      values[1] = is_function and body(true) or values[1]
      return { tag = "local", is_recursive = is_function, values, names }
    elseif accept "return" then
      return { tag = "return", (ENDS_BLOCK[text] or text == ";") and { tag = "list" } or list_of(expression) }
    elseif accept "break" then
      return { tag = "break" }
    end
    local places = list_of(suffixed, { tag = "list", are_places = true })
    return accept "=" and { tag = "assign", list_of(expression), places } or places[1]
  end

  function block()
    local node = { tag = "block" }
    while not ENDS_BLOCK[text] do
      node[#node + 1] = statement()
      accept ";"
    end
    return node
  end

  take()
  take()
  return { tag = "function", is_named = true, { tag = "list" }, block() }
end
