-- Makes modules short, for whim.lua. Comments and spaces go, and names that nothing outside can see are
-- shortened. No statement is added, dropped or reordered, and every string stays as it is.
local parse = dofile "tools/parse.lua"

local LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

-- "a" to "Z", then "aA" and on. With a capital second, none is a keyword or one of Lua's globals.
local function short_name(n)
  if n <= #LETTERS then return LETTERS:sub(n, n) end
  local first, second = math.floor((n - #LETTERS - 1) / 26) + 1, (n - #LETTERS - 1) % 26 + 27
  return LETTERS:sub(first, first) .. LETTERS:sub(second, second)
end

-- Tokens of one text get one name that is not `taken`, and the commonest the shortest.
local function rename(tokens, taken)
  local counts, texts, names = {}, {}, {}
  for _, token in ipairs(tokens) do
    if not counts[token.text] then texts[#texts + 1] = token.text end
    counts[token.text] = (counts[token.text] or 0) + 1
  end
  table.sort(texts, function(a, b)
    return counts[a] > counts[b] or counts[a] == counts[b] and a < b
  end)
  local n = 0
  for _, text in ipairs(texts) do
    repeat
      n = n + 1
    until not taken[short_name(n)]
    names[text] = short_name(n)
  end
  for _, token in ipairs(tokens) do
    token.text = names[token.text]
  end
end

local function text_at(module, at)
  return module.tokens[at] and module.tokens[at].text
end

-- Notes each `require "name"` and `require("name")` of a module that is there.
local function find_imports(module, by_name)
  module.imports = {}
  for at, token in ipairs(module.tokens) do
    if token.kind == "global" and token.text == "require" then
      local last = text_at(module, at + 1) == "(" and text_at(module, at + 3) == ")" and at + 3 or at + 1
      local imported = by_name[text_at(module, last == at + 1 and last or at + 2):match '^"(.*)"$']
      if imported then table.insert(module.imports, { module = imported, first = at, last = last }) end
    end
  end
end

-- No table of this folder's own making reaches the game or a save, and no key of one is put together as it runs. So
-- a key that it sets is private, unless another folder has it too, or some string does.
local CLOSED_FOLDER = "^whim%.portable%.score%."

local function rename_private_keys(modules)
  local is_public, is_set, keys, private, taken = {}, {}, {}, {}, {}
  for _, module in ipairs(modules) do
    for at, token in ipairs(module.tokens) do
      if token.kind == "string" then
        for word in token.text:gmatch "[%w_]+" do
          is_public[word] = true
        end
      elseif token.kind == "field" then
        local is_of_global = text_at(module, at - 1) == "." and module.tokens[at - 2].kind == "global"
        if is_of_global or not (module.name:find(CLOSED_FOLDER) and token.text:find "^%l..") then
          is_public[token.text] = true
        end
        is_set[token.text] = is_set[token.text] or text_at(module, at + 1) == "="
        keys[#keys + 1], taken[token.text] = token, true
      end
    end
  end
  for _, token in ipairs(keys) do
    if is_set[token.text] and not is_public[token.text] then private[#private + 1] = token end
  end
  rename(private, taken)
end

-- Most modules are `local M = {}`, some `function M.name`, and `return M`. While such a table is only ever
-- followed by a dot, here and wherever it is imported, its keys are as private as locals.
local function rename_exports(modules)
  local function note(owner, module, at)
    if owner.exports and text_at(module, at + 1) == "." then
      table.insert(owner.exports, module.tokens[at + 2])
    else
      owner.exports = nil
    end
  end
  for _, module in ipairs(modules) do
    local last = #module.tokens
    local variable = text_at(module, last - 1) == "return" and module.tokens[last].variable
    local is_empty = variable
      and text_at(module, variable.first - 1) == "local"
      and text_at(module, variable.first + 2) .. text_at(module, variable.first + 3) == "{}"
    module.exports = is_empty and not module.is_entry and {} or nil
    for i = 1, module.exports and #variable.uses - 1 or 0 do
      note(module, module, variable.uses[i])
    end
  end
  for _, module in ipairs(modules) do
    for _, import in ipairs(module.imports) do
      local statement = (module.tokens[import.first - 3] or {}).declares
      local is_whole = statement and statement.last == import.last
      for _, at in ipairs(is_whole and statement.names[1].variable.uses or { import.last }) do
        note(import.module, module, at)
      end
    end
  end
  for _, module in ipairs(modules) do
    rename(module.exports or {}, {})
  end
end

-- `local a = 1 local function b() end` becomes `local a, b = 1, function() end`, if `b` needs neither.
local function join_locals(tokens)
  local open = {} -- by the token that would continue it
  for at, token in ipairs(tokens) do
    local own, group, needed = token.declares, open[at], math.huge
    for _, name in ipairs(own and own.names or {}) do
      needed = math.min(needed, name.variable.uses[1] or needed)
    end
    if own and own.values > 0 and needed > own.last then
      if group and group.needed > own.last then
        if not group.equals then -- it starts with `local function`
          group.equals = { text = "=function" }
          tokens[group.first + 1].text, tokens[group.first + 2].after = "", { group.equals }
        end
        local is_function = tokens[at + 1].text == "function"
        for i = at, at + 2 * #own.names do
          tokens[i].is_dropped = i > at
        end
        token.text = is_function and ",function" or ","
        for _, name in ipairs(own.names) do
          group.equals.before = group.equals.before or {}
          table.insert(group.equals.before, { text = "," })
          table.insert(group.equals.before, { variable = name.variable })
          name.variable.first = group.first
        end
      else
        local equals = tokens[at + 1].text ~= "function" and tokens[at + 2 * #own.names]
        group = { first = at, needed = needed, equals = equals }
      end
      group.needed = math.min(group.needed, needed)
      open[own.last + 1] = own.values == #own.names and group or nil
    end
  end
end

-- Two locals share a name unless their spans of text overlap. The most used choose first.
local function name_locals(module, taken)
  local spans = {}
  for i, variable in ipairs(module.variables) do
    variable.order, variable.last = i, variable.uses[#variable.uses] or variable.declared
  end
  table.sort(module.variables, function(a, b)
    return #a.uses > #b.uses or #a.uses == #b.uses and a.order < b.order
  end)
  local function is_free(name, variable)
    for _, other in ipairs(spans[name] or {}) do
      if other.first <= variable.last and variable.first <= other.last then return false end
    end
    return not taken[name]
  end
  for _, variable in ipairs(module.variables) do
    local n = 1
    while not is_free(short_name(n), variable) do
      n = n + 1
    end
    variable.name = short_name(n)
    spans[variable.name] = spans[variable.name] or {}
    table.insert(spans[variable.name], variable)
  end
end

local function write(tokens, pieces)
  for i, token in ipairs(tokens) do
    local text = token.variable and token.variable.name or token.text
    if token.kind == "number" then text = text:gsub("^0(%.%d)", "%1"):gsub("^(%d+%.)0$", "%1") end
    local is_last_comma = text == "," and tokens[i + 1] and tokens[i + 1].text == "}"
    if token.before then write(token.before, pieces) end
    if text ~= "" and not token.is_dropped and not is_last_comma then
      local last = pieces[#pieces] or ""
      local would_join = last:find "[%w_]$" and text:find "^[%w_]"
        or last:find "^%.?%d" and text:find "^[%w_.]"
        or last == ".." and text:find "^%."
        or (last == "-" or last == ".." or last == "[") and text:sub(1, 1) == last:sub(1, 1)
      pieces[#pieces + 1] = would_join and " " or nil
      pieces[#pieces + 1] = text
    end
    if token.after then write(token.after, pieces) end
  end
  return pieces
end

--- Gives each module its `code`, and its `imports`. There `require "name"` has the module's place in the list.
---@param modules { name: string, source: string, is_entry?: boolean }[] an entry may be required by any means
---@param globals table<string, string> the short names that these globals have outside the modules
return function(modules, globals)
  local by_name = {}
  for i, module in ipairs(modules) do
    module.tokens, module.variables = parse(module.source)
    module.index, by_name[module.name] = i, module
  end
  for _, module in ipairs(modules) do
    find_imports(module, by_name)
  end
  rename_private_keys(modules)
  rename_exports(modules)
  for _, module in ipairs(modules) do
    local taken = {}
    for _, import in ipairs(module.imports) do
      for at = import.first + 1, import.last do
        module.tokens[at].text = at == import.last and ("(%d)"):format(import.module.index) or ""
      end
    end
    for _, token in ipairs(module.tokens) do
      if token.kind == "global" then
        token.text = globals[token.text] or token.text
        taken[token.text] = true
      end
    end
    join_locals(module.tokens)
    name_locals(module, taken)
    module.code = table.concat(write(module.tokens, {}))
  end
end
