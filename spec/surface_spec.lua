-- What is released is released for ever, so a name is either in the manual or starts with _.
local bundle = dofile "tools/bundle.lua"
local pages = require "spec.support.pages"
local scene = require "spec.support.scene"
local values = require "spec.support.values"
local whim = require "whim"

local function members_of(object)
  local metatable, members = getmetatable(object), {}
  for _, holder in ipairs { metatable and metatable.__index or {}, object } do
    for name, member in pairs(holder) do
      members[name] = member
    end
  end
  return members
end

-- A function counts if the page calls it, and a field if it follows its owner: the bare word may be an option.
-- Results have no owner, and their fields may stand bare in code.
local function missing_from(page, object, owner)
  local members, missing = members_of(object), {}
  for _, name in ipairs(values.keys(members, "string")) do
    local word = name .. "%f[^%w_]"
    local found = name:find "^_" or page:find((owner and "%f[%w_]" .. owner .. "%." or "[`.]") .. word)
    if type(members[name]) == "function" then
      found = found or page:find(":" .. word) or page:find("`" .. name .. "%(")
    elseif not owner then
      found = found or page:find("[{,] " .. word .. "[ =]*[,}]")
    end
    missing[#missing + 1] = not found and name or nil
  end
  return missing
end

-- Each object, the pages that describe it, and what they call it.
local function objects()
  local s = scene.new()
  local explanation, planning = s.brain:explain(1), s.planner:explain()
  local listed = {
    { whim, "", "whim" },
    { whim.tree, "trees", "T" },
    { whim.filter, "chance", "whim.filter" },
    { s.guard, "packages", "package" },
    { s.veteran, "brains", "brain" },
    { s.member, "brains", "brain" },
    { s.wire, "brains", "wire" },
    { s.crowd, "crowds", "crowd" },
    { s.snapshot, "crowds", "snapshot" },
    { s.column, "crowds", "column" },
    { s.curve, "packages", "curve" },
    { s.rng, "chance", "rng" },
    { s.weighted, "chance", "loot" },
    { s.loot, "chance", "chest" },
    { s.noise, "chance", "noise" },
    { s.drift, "chance", "drift" },
    { s.walk, "chance", "walk" },
    { s.template, "maps", "template" },
    { s.map, "maps", "map" },
    { s.recipe, "maps", "recipe" },
    { s.memory, "world", "memory" },
    { s.index, "world", "index" },
    { s.claims, "world", "claims" },
    { s.tree, "trees", "tree" },
    { s.run, "trees", "run" },
    { s.resources, "trees", "economy" },
    { s.planner, "trees", "ai" },
    { whim.recorder(), "inspector", "recorder" },
    { whim.load "spec/fixtures/mods/cases.json", "tuning", "cases" },
    { whim.tune(s.tavern, { { should = "drink" } }), "tuning" },
    { explanation, "tuning" },
    { explanation.options[1], "tuning" },
    { planning, "trees" },
    { planning.steps[1].children[1], "trees" },
    { s.tree:chances(s.context)[1], "trees" },
  }
  for name in pairs(scene.FILTERS) do
    listed[#listed + 1] = { s[name], "chance", "filter" }
  end
  return listed
end

local function read_pages(pattern)
  local parts = {}
  for _, path in ipairs(pages.paths()) do
    parts[#parts + 1] = path:find(pattern) and not path:find "architecture" and bundle.read(path) or nil
  end
  return table.concat(parts, "\n")
end

describe("the manual", function()
  it("has every public name", function()
    local missing = {}
    for _, each in ipairs(objects()) do
      for _, name in ipairs(missing_from(read_pages(each[2]), each[1], each[3])) do
        missing[#missing + 1] = ("%s: %s.%s"):format(each[2], each[3] or "result", name)
      end
    end
    assert.equal("", table.concat(missing, ", "))
  end)

  it("would be caught if it had not", function()
    local object = setmetatable({ size = 1, _own = 2 }, { __index = { get = print, set = print } })
    assert.same({ "set", "size" }, missing_from("box:get(), box:set_all(), `size`", object, "box"))
  end)

  it("is held to every kind of object", function()
    -- A selfcheck's report takes seconds to make, and is left out.
    local seen = { selfcheck = true }
    for _, pair in ipairs(objects()) do
      seen[values.kind(pair[1]) or "table"] = true
    end
    local kinds = 0
    for _, module in ipairs(bundle.modules()) do
      for kind in module.source:gmatch '__name = "whim%.([^"]+)"' do
        assert.is_true(seen[kind], kind)
        kinds = kinds + 1
      end
    end
    assert.is_true(kinds > 15)
  end)
end)
