-- In C too, includes and calls point one way. Calls are read from the objects that `make test` has built.
local shell = require "spec.support.shell"

local MOST_FILES = 25

-- `edges[a][b]` is true if a leads to b.
local function add_edge(edges, from, to)
  edges[from] = edges[from] or {}
  edges[from][to] = from ~= to or nil
end

local function reached_from(edges, node, seen)
  for to in pairs(edges[node] or {}) do
    if not seen[to] then
      seen[to] = true
      reached_from(edges, to, seen)
    end
  end
  return seen
end

-- Each set of nodes that all lead to one another, as their names in order.
local function circles_of(edges)
  local reached, seen, circles = {}, {}, {}
  for node in pairs(edges) do
    reached[node] = reached_from(edges, node, {})
  end
  for node, others in pairs(reached) do
    local members = {}
    for other in pairs(others) do
      members[#members + 1] = reached[other] and reached[other][node] and other or nil
    end
    table.sort(members)
    local circle = table.concat(members, " ")
    if #members > 0 and not seen[circle] then circles[#circles + 1] = circle end
    seen[circle] = true
  end
  table.sort(circles)
  return circles
end

local function folder_of(path)
  return path:match "^(.*)/"
end

-- Which C file uses a name of which, from the lines of `nm -A -g -P`.
local function calls_of(symbols)
  local owners, uses, calls = {}, {}, {}
  for object, name, kind in symbols:gmatch "build/(%S+)%.o: (%S+) (%a)" do
    local file = "csrc/" .. (object:find "^core" and "core/" or "") .. object:match "/(.*)" .. ".c"
    if kind == "U" then
      uses[#uses + 1] = { file, name }
    else
      owners[name] = file
    end
  end
  for _, use in ipairs(uses) do
    if owners[use[2]] then add_edge(calls, use[1], owners[use[2]]) end
  end
  return calls
end

-- Which folder includes or calls which, given the lines of `grep '#include "'`.
local function folders_of(includes, calls)
  local edges = {}
  for from, name in includes:gmatch '(%S+):#include "(.-)"' do
    local path, changes = folder_of(from) .. "/" .. name, 1
    while changes > 0 do
      path, changes = path:gsub("[%w_]+/%.%./", "", 1)
    end
    add_edge(edges, folder_of(from), folder_of(path))
  end
  for from, callees in pairs(calls) do
    for to in pairs(callees) do
      add_edge(edges, folder_of(from), folder_of(to))
    end
  end
  return edges
end

local function problems_of(symbols, includes)
  local calls, problems = calls_of(symbols), {}
  for _, edges in ipairs { calls, folders_of(includes, calls) } do
    for _, circle in ipairs(circles_of(edges)) do
      problems[#problems + 1] = "a circle: " .. circle
    end
  end
  return problems
end

describe("the C files", function()
  it("and their folders include and call one another in no circle", function()
    local objects = assert(os.getenv "WHIM_OBJECTS", "run this through make test")
    local symbols, includes = shell.run("nm -A -g -P " .. objects), shell.run "grep -r '^#include \"' csrc"
    assert.is_true(calls_of(symbols)["csrc/bind/curve.c"]["csrc/core/curve/curve.c"])
    assert.same({}, problems_of(symbols, includes))
  end)

  it("would be caught if they did", function()
    local symbols = [[
      build/core/a/one.o: one T 0 1
      build/core/a/one.o: two U
      build/core/a/two.o: two T 0 1
      build/core/a/two.o: one U
      build/core/a/two.o: three U
      build/core/a/two.o: memset U
      build/5.4/bind/three.o: three T 0 1]]
    assert.same({
      "a circle: csrc/core/a/one.c csrc/core/a/two.c",
      "a circle: csrc/bind csrc/core/a",
    }, problems_of(symbols, 'csrc/bind/three.c:#include "../core/a/one.h"'))
  end)
end)

describe("a source folder", function()
  it(("holds at most %d files"):format(MOST_FILES), function()
    local counts = {}
    for path in shell.run("find csrc lua tools -type f"):gmatch "[^\n]+" do
      local folder = folder_of(path)
      counts[folder] = (counts[folder] or 0) + 1
      assert(counts[folder] <= MOST_FILES, folder .. " has too many files")
    end
    assert.is_number(counts["lua/whim"])
  end)
end)
