-- What can be done knowing all the modules: their imports become parameters, what none of them uses goes, and the
-- keys that only they can see get short names.
local names = require "tools.strip.names"
local syntax = require "tools.strip.syntax"

local modules = {}

local NONE, UNDERSCORED = {}, "^_%l[%l_]+$"

-- `local a = b`, as its variable and its value.
local function declared(node)
  if node.tag == "local" and #node[1] == 1 and #node[2] == 1 then return node[2][1].variable, node[1][1] end
end

--- Marks each `require "name"` of a module that is there with that `module`.
function modules.find_imports(all)
  local by_name = {}
  for _, module in ipairs(all) do
    by_name[module.name] = module
  end
  for _, module in ipairs(all) do
    syntax.walk(module.tree, function(node)
      local is_require = node.tag == "call" and #node == 2 and (node[1].variable or {}).global == "require"
      node.module = is_require and by_name[syntax.string_of(node[2])] or nil
      if node.module then node[2].text = "0" end
      local variable, value = declared(node)
      if variable then variable.module = value.module end
    end)
  end
end

-- Most modules are `local M = {}`, some `function M.name`, and `return M`. While such a table is only ever
-- followed by a dot, here and wherever it is imported, its keys are as private as locals. Gives their nodes.
local function find_exports(all)
  local exports = {}
  for _, module in ipairs(all) do
    local block = module.tree[2]
    local result = #block > 0 and block[#block].tag == "return" and block[#block][1][1] or {}
    for _, node in ipairs(block) do
      local variable, value = declared(node)
      if
        variable
        and variable == result.variable
        and value.tag == "table"
        and #value == 0
        and not module.is_entry
      then
        variable.module, exports[module], result.is_harmless = module, {}, true
      end
    end
  end
  local function visit(node)
    if (declared(node) or NONE).module then return end
    for _, child in ipairs(node) do
      local module = child.module or child.variable and child.variable.module
      if module and exports[module] and node.tag == "index" and node[2].tag == "key" then
        table.insert(exports[module], node[2])
      elseif module and not child.is_harmless then
        exports[module] = nil
      end
      visit(child)
    end
  end
  for _, module in ipairs(all) do
    visit(module.tree)
  end
  return exports
end

-- The words that may name a key in a way that no renaming would follow.
local function find_named(all)
  local is_named = {}
  for _, module in ipairs(all) do
    syntax.walk(module.tree, function(node, parent)
      local is_set = node.tag == "pair" and node[1] or node.tag == "index" and parent.are_places and node[2]
      if module.writes_data and is_set and is_set.tag == "key" and not is_set.text:find "^_" then
        is_named[is_set.text] = true
      end
      local whole = syntax.string_of(node)
      if whole and not whole:find(UNDERSCORED) then is_named[whole] = true end
      for word in
        (node.tag == "literal" and node.text or ""):gmatch(
          module.writes_code and "[%w_]+" or "[%w_]%.([%w_]+)"
        )
      do
        is_named[word] = true
      end
    end)
  end
  return is_named
end

-- The nodes that name a key and may all be renamed together, in lists. Those of a module's table are each a list.
local function find_groups(all, is_private)
  local groups, is_export, taken = {}, {}, {}
  for _, keys in pairs(find_exports(all)) do
    groups[#groups + 1] = keys
    for _, key in ipairs(keys) do
      is_export[key] = true
    end
  end
  local plain, underscored = { taken = taken }, { taken = taken, prefix = "_" }
  for _, module in ipairs(all) do
    syntax.walk(module.tree, function(node)
      local text = not is_export[node] and (node.tag == "key" and node.text or syntax.string_of(node))
      if text and is_private(text) then
        table.insert(text:find "^_" and underscored or plain, node)
      elseif text then
        taken[text] = true
      end
    end)
  end
  groups[#groups + 1], groups[#groups + 2] = plain, underscored
  return groups
end

local IS_INERT = syntax.set "function literal"

-- Drops the definitions of a module that nothing uses. Returns whether there were any.
local function drop_unused(module, is_alone)
  local block = module.tree[2]
  local before = #block
  syntax.survey(module.tree)
  syntax.keep(block, function(node)
    local value = (node.tag == "local" or node.tag == "assign")
      and #node[2] == 1
      and #node[1] == 1
      and node[1][1]
    if not (value and (IS_INERT[value.tag] or value.module)) then return true end
    return not (node.tag == "local" and node[2][1].variable.uses == 0 or is_alone[node[2][1][2]])
  end)
  return #block < before
end

--- Drops what no call can reach, and shortens the keys that are private: those of a module's table, those that
--- start with one underscore, and those that `keys` says are.
---@param all tools.Module[]
---@param keys tools.Keys
function modules.trim(all, keys)
  local is_named = find_named(all)
  local groups
  local function is_private(text)
    return (keys.private[text] or text:find(UNDERSCORED)) and not (is_named[text] or keys.outside[text])
  end
  repeat
    local is_alone, has_dropped = {}, false
    groups = find_groups(all, is_private)
    for _, group in ipairs(groups) do
      local first = {}
      for _, key in ipairs(group) do
        local text = syntax.string_of(key) or key.text
        first[text] = first[text] or key
        is_alone[first[text]] = first[text] == key
      end
    end
    for _, module in ipairs(all) do
      has_dropped = drop_unused(module, is_alone) or has_dropped
    end
  until not has_dropped
  for _, group in ipairs(groups) do
    names.rename(group)
  end
end

--- Numbers the modules, the most imported first. Each gets its `imports`, and as its `arguments` those that it starts with.
function modules.link(all)
  local calls, ranked = {}, {}
  for i, module in ipairs(all) do
    module.imports, module.arguments, module.users, ranked[i] = {}, {}, 0, module
  end
  for _, module in ipairs(all) do
    syntax.walk(module.tree, function(node)
      if not node.module then return end
      node.module.users, calls[#calls + 1] = node.module.users + 1, node
      table.insert(module.imports, node.module)
    end)
    local is_start = true
    syntax.keep(module.tree[2], function(node)
      local variable, value = declared(node)
      is_start = is_start and variable and (value.module or value.tag == "index" and value[1].module)
      if not (is_start and value.module) then return true end
      table.insert(module.tree[1], syntax.name(variable))
      table.insert(module.arguments, value.module)
    end)
  end
  table.sort(ranked, function(a, b)
    return a.users > b.users or a.users == b.users and a.name < b.name
  end)
  for i, module in ipairs(ranked) do
    module.index = i
  end
  for _, call in ipairs(calls) do
    call[2].text = tostring(call.module.index)
  end
end

return modules
