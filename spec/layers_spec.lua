-- Imports point one way.
local bundle = dofile "tools/bundle.lua"
local shell = require "spec.support.shell"
local tokens = require "whim.script.tokens"

-- A part is a file or folder of lua/whim. It may import itself and the rows before its own, and no others.
local LAYERS = {
  "support core",
  "portable",
  "backend",
  "curve expression script",
  "chance package",
  "map plan reload resources spatial",
  "agent",
  "explain spatial",
  "brain",
  "crowd sandbox tree tripwire",
  "define",
  "patch",
  "load",
  "whim",
  "selfcheck",
  "tools",
}

-- Every import that waits for a call, and why. A name that ends in a dot is completed at run time.
local LATE = {
  ["whim > whim.selfcheck"] = "it uses whim as a game does, and few games call it",
  ["whim > whim.tools.cases"] = "a game may ship without the tools",
  ["whim > whim.tools.check"] = "a game may ship without the tools",
  ["whim > whim.tools.recorder"] = "a game may ship without the tools",
  ["whim > whim.tools.tune"] = "a game may ship without the tools",
  ["whim.backend > whim.core"] = "there may be no C module",
  ["whim.backend > whim.portable"] = "it is loaded only in place of the C module",
  ["whim.brain.class > whim.tools.cases.capture"] = "a game may ship without the tools",
  ["whim.load.json > cjson"] = "only JSON needs it",
  ["whim.selfcheck > whim.selfcheck."] = "the record names each part's module",
  ["whim.tools.cases > cjson"] = "only a list that holds a userdata may hold its null",
  ["whim.tools.cli > whim.tools.commands."] = "one command runs at a time",
  ["whim.tools.commands.run > whim.tools.capture"] = "only --html and --live need the recorder",
  ["whim.tools.live.server > socket"] = "only a live page needs it",
  ["whim.tools.recorder > whim.tools.live"] = "few recordings are served",
}

local ROW_OF = {}
for row, parts in ipairs(LAYERS) do
  for part in parts:gmatch "%S+" do
    ROW_OF[part] = row
  end
end

local function part_of(name)
  return name:match "^whim%.([%w_]+)" or name
end

local NESTING = { ["function"] = 1, ["if"] = 1, ["do"] = 1, ["end"] = -1 }

-- Finds `require "x"`, `require("x")` and `pcall(require, "x")`. One inside a block is late.
local function imports_of(source)
  local imports, depth, after_require = {}, 0, false
  for kind, word in tokens(source) do
    if after_require and kind == "string" then
      imports[#imports + 1] = { name = word:sub(2, -2), late = depth > 0 }
    end
    depth = depth + (NESTING[word] or 0)
    after_require = word == "require" or after_require and (word == "(" or word == ",")
  end
  return imports
end

local function find_cycles(name, eager, state, problems)
  if state[name] == "open" then problems[#problems + 1] = "a cycle leads back to " .. name end
  if state[name] then return end
  state[name] = "open"
  for _, imported in ipairs(eager[name] or {}) do
    find_cycles(imported, eager, state, problems)
  end
  state[name] = "done"
end

local function problems_of(modules, allowed)
  local problems, eager, used, state = {}, {}, {}, {}
  for _, module in ipairs(modules) do
    local from = part_of(module.name)
    if not ROW_OF[from] then problems[#problems + 1] = module.name .. " is in no layer" end
    eager[module.name] = {}
    for _, import in ipairs(imports_of(module.source)) do
      local edge, to = module.name .. " > " .. import.name, part_of(import.name)
      if import.late then
        used[edge] = true
        if not allowed[edge] then problems[#problems + 1] = edge .. " is late, with no reason listed" end
      else
        table.insert(eager[module.name], import.name)
        local is_lower = (ROW_OF[to] or math.huge) < (ROW_OF[from] or 0)
        if to ~= from and not is_lower then problems[#problems + 1] = edge .. " points the wrong way" end
      end
    end
  end
  for _, module in ipairs(modules) do
    find_cycles(module.name, eager, state, problems)
  end
  for edge in pairs(allowed) do
    if not used[edge] then problems[#problems + 1] = edge .. " is listed, but not there" end
  end
  return problems
end

describe("the Lua modules", function()
  it("import only lower layers, in no cycle, and late only for a listed reason", function()
    assert.same({}, problems_of(bundle.modules(), LATE))
  end)

  it("would be caught if they did not", function()
    local modules = {
      { name = "whim.map.a", source = 'local b = require "whim.map.b" -- require "whim.tools"' },
      { name = "whim.map.b", source = 'local a, b = require("whim.map.a"), require "whim.brain"' },
      { name = "whim.new", source = 'return function() return pcall(require, "whim") end' },
    }
    assert.same({
      "whim.map.b > whim.brain points the wrong way",
      "whim.new is in no layer",
      "whim.new > whim is late, with no reason listed",
      "a cycle leads back to whim.map.a",
      "a > b is listed, but not there",
    }, problems_of(modules, { ["a > b"] = "a reason" }))
  end)
end)

-- Includes from outside the folder, and variables that outlive a call and are not constant.
local function impurities(source)
  local found, code = {}, "\n" .. source:gsub("/%*.-%*/", "")
  for header in code:gmatch '#%s*include%s*["<]([^">\n]*)' do
    if header:find "bind/" or header:find "^lua" or header:find "^lauxlib" then found[#found + 1] = header end
  end
  for line in code:gmatch "[^\n]+" do
    local outlives = line:find "^%s*static%s" or line:find "^[%a_]" and not line:find "^typedef"
    local variable = outlives and line:match "^%s*([%w_%s*]+[%s*][%w_]+)%s*[=;%[,]"
    -- In `const char *name`, only what is pointed at is constant.
    if variable and not variable:match("[^*]*$"):find "%f[%w_]const%f[^%w_]" then
      found[#found + 1] = not variable:find "^struct [%w_]+$" and variable or nil
    end
  end
  return found
end

describe("csrc/core", function()
  it("includes no header of Lua or of the bindings, and has no mutable static", function()
    for path in shell.run("ls csrc/core/*/*.[ch]"):gmatch "[^\n]+" do
      assert.same({}, impurities(bundle.read(path)), path)
    end
  end)

  it("would be caught if it had", function()
    local source = table.concat({
      '#include <lua.h>\n#include "../bind/bind.h"\n#include <math.h>',
      "static const double table[2] = {1, 2};\nstatic int add(int a, int b) {\n  static int calls;\n}",
      "static const char *name;\ndouble total = 0;",
    }, "\n")
    assert.same(
      { "lua.h", "../bind/bind.h", "static int calls", "static const char *name", "double total" },
      impurities(source)
    )
  end)
end)
