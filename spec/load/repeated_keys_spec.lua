-- Random tables, written with all that could hide a repeated key or look like one. The writer knows which have one.
local whim = require "whim"

local NAMES = { "a", "b", "c", "d", "e", "f", "g", "end_", "iffy" }

local LANGUAGES = {
  json = {
    file = '{ "name": "p", "params": { "all": %s } }',
    keys = { '"%s":', '"%s" :', '"%s" /* : */\n:' },
    gaps = { "", " ", "\n", ' // "a": 1, }\n', ' /* { "a": */ ' },
    values = {
      "1",
      "true",
      '"}"',
      '"{"',
      '"a\\": 1, \\"a\\":"',
      '"\\\\"',
      '"//"',
      '"it\'s"',
      "[[1], [2]]",
      '["a", "a"]',
    },
  },
  lua = {
    file = "local a, b = 1, 2; a = b; a = b\nreturn { name = 'p', params = { all = %s } }",
    keys = { "%s =", "%s=", '["%s"] =', "[ '%s' ]=" },
    gaps = { "", " ", "\n", " -- a = 1, }\n", " --[==[ { ]] a = ]==] ", " --[[\n' ]]" },
    values = {
      '"}"',
      "'{'",
      '"\\", a = 1, a = \\""',
      '"\\\\"',
      "[[}, a = 1]]",
      "[=[ ]] { ]=]",
      "1 - -1",
      "a == b",
      "a <= b or a ~= b",
      "math.max(a, b)",
      "function() local a, b = 1, 2; a = b; a = b end",
      "function(t) if a then for a = 1, 2 do t[a] = b end end repeat a, b = b, a until a end",
    },
  },
}

local function write_table(rng, language, depth)
  local function pick(list)
    return list[rng:random(#list)]
  end
  local entries, seen, repeats = {}, {}, false
  for i = 1, rng:random(3) do
    local name, value, inner = pick(NAMES), pick(language.values), false
    if depth < 4 and rng:random(3) == 1 then
      value, inner = write_table(rng, language, depth + 1)
    end
    entries[i] = pick(language.gaps)
      .. pick(language.keys):format(name)
      .. " "
      .. value
      .. pick(language.gaps)
    repeats = repeats or inner or seen[name] == true
    seen[name] = true
  end
  return "{" .. table.concat(entries, ",") .. pick { "}", "}", ",}" }, repeats
end

describe("a repeated key", function()
  for format, language in pairs(LANGUAGES) do
    it("is refused in " .. format .. ", and nothing else is taken for one", function()
      local refused = 0
      for seed = 1, 600 do
        local written, repeats = write_table(whim.rng(seed), language, 1)
        local ok, message = pcall(whim.load_string, language.file:format(written), { format = format })
        assert.equal(repeats, not ok, written)
        if not ok then assert.matches("is given twice", message) end
        refused = refused + (ok and 0 or 1)
      end
      assert.is_true(refused > 100 and refused < 500)
    end)
  end

  it("is refused wherever in a long table the two are, and is no repeat in the next table", function()
    local function load_with(repeated)
      local entries = {}
      for i = 1, 12 do
        entries[i] = ('"key %d": 0'):format(i)
      end
      local first = table.concat(entries, ", ")
      entries[13] = repeated and entries[repeated]
      local file = '{ "name": "p", "params": { "a": { %s }, "b": { %s } } }'
      return pcall(whim.load_string, file:format(first, table.concat(entries, ", ")))
    end
    assert.is_true((load_with(nil)))
    for repeated = 1, 12 do
      assert.matches(('"key %d" is given twice'):format(repeated), select(2, load_with(repeated)))
    end
  end)

  it("is refused however it is spelled, and however deep it lies", function()
    for _, written in ipairs {
      'return { name = "p", params = { "a", [1] = "b" } }',
      'return { name = "p", params = { f = function() return { a = 1, a = 2 } end } }',
      'return { name = "p", params = ' .. ("{"):rep(100) .. "a = 1, a = 2" .. ("}"):rep(100) .. " }",
      '{ "name": "p", "params": { "a": 1, "\\u0061": 2 } }',
      '{ "name": "p", "params": { "a": '
        .. ("["):rep(100)
        .. '{ "a": 1, "a": 2 }'
        .. ("]"):rep(100)
        .. " } }",
    } do
      assert.matches("is given twice", select(2, pcall(whim.load_string, written)))
    end
  end)
end)
