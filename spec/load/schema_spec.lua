-- Holds docs/whim.schema.json to the loader, on fixtures that use every key and on spoiled copies.
local cjson = require "cjson"
local json = require "spec.support.json"
local schema = require "spec.support.schema"
local shell = require "spec.support.shell"
local values = require "spec.support.values"
local whim = require "whim"

local SCHEMA = cjson.decode(shell.read "docs/whim.schema.json")
local OPTIONS = { packages = { whim.load "spec/fixtures/mods/package.json" } }
local ABSENT = {}
local FOR_NUMBERS, FOR_OTHERS = { ABSENT, -1, 0, "agent.x" }, { ABSENT, false, "agent.x" }

-- Faults that a schema cannot see, since they lie between two values or inside an expression.
local BEYOND_A_SCHEMA = {
  "both ends are",
  "low above its high",
  "from names no decision",
  "add targets",
  "unknown name",
  "unknown child",
  "unknown root",
  "to remove",
  "is not loaded",
  "speaks of the current decision",
  "only a captured case",
  "captured is empty",
  -- A patch's entry is a change or a new thing, by what the package has.
  'package "veteran", decision "sing"',
  'package "veteran", decision "attack", consideration 3: slope',
}

local function compare(definition, label)
  local loads, problem = pcall(whim.load_string, cjson.encode(definition), OPTIONS)
  if schema.accepts(SCHEMA, definition) == loads then return end
  for _, fragment in ipairs(loads and {} or BEYOND_A_SCHEMA) do
    if problem:find(fragment, 1, true) then return end
  end
  error(("%s: only the %s"):format(label, loads and "schema refuses it" or "loader refuses it: " .. problem))
end

describe("the JSON Schema", function()
  for _, name in ipairs(json.FIXTURES) do
    it("agrees with the loader on " .. name .. ".json, whatever is changed, removed or added", function()
      local definition = json.fixture(name)
      assert.is_true(schema.accepts(SCHEMA, definition))
      whim.load_string(cjson.encode(definition), OPTIONS)
      json.each(definition, function(holder, key, path)
        local value = holder[key]
        -- These considerations differ only in the settings of their curves.
        if
          path:find "^decisions%.2%.considerations%.[2-9]" and (not path:find "curve%." or key == "kind")
        then
          return
        end
        for _, replacement in ipairs(type(value) == "number" and FOR_NUMBERS or FOR_OTHERS) do
          holder[key] = replacement
          if replacement == ABSENT then holder[key] = nil end
          if replacement ~= ABSENT or type(key) == "string" then
            compare(definition, path .. " = " .. values.show(holder[key]))
          end
        end
        holder[key] = value
        if type(value) == "table" and value[1] == nil then
          value.stray = 1
          compare(definition, path .. ".stray")
          value.stray = nil
        end
      end)
    end)
  end

  it("agrees with the loader on the manual's samples", function()
    local options = {
      packages = {
        whim.package {
          name = "guard",
          decisions = { { name = "flee", considerations = { { input = "1", curve = "logistic" } } } },
        },
      },
    }
    local count = 0
    local manual = shell.read "docs/mods.md" .. shell.read "docs/chance.md" .. shell.read "docs/trees.md"
    for sample in manual:gmatch "```json\n(.-)```" do
      whim.load_string(sample, options)
      assert.is_true(schema.accepts(SCHEMA, cjson.decode(sample)), sample)
      count = count + 1
    end
    assert.is_true(count >= 4)
  end)

  it("is, like the annotations, what `make schema` writes", function()
    local count = 0
    for path, content in pairs(dofile "tools/schema.lua") do
      assert(shell.read(path) == content, path .. " is stale (run make schema)")
      count = count + 1
    end
    assert.equal(2, count)
  end)
end)
