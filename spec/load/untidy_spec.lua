local expect = require "spec.support.expect"
local json = require "spec.support.json"
local shell = require "spec.support.shell"
local whim = require "whim"

local NAME = "flé 逃🏃"
local FILES = {
  json = [[
{
  "name": "p",
  "decisions": [
    { "name": "flé 逃🏃", "weight": 2.5,
      "considerations": [{ "input": "0.75 * 0.5", "range": [0, 1.5] }] }
  ]
}
]],
  lua = [[
return whim.package {
  name = "p", -- a note
  decisions = {
    { name = "flé 逃🏃", weight = 2.5,
      considerations = { { input = "0.75 * 0.5", range = { 0, 1.5 } } } },
  },
}
]],
}
local SCORE = 2.5 * 0.75 * 0.5 / 1.5

local function utf16(content, unit)
  return (
    content:gsub("[\128-\255]", "?"):gsub(".", function(letter)
      return unit[1] .. letter .. unit[2]
    end)
  )
end

local function replace(content, old, new)
  local first, last = content:find(old, 1, true)
  return content:sub(1, first - 1) .. new .. content:sub(last + 1)
end

local function forms_of(content)
  return {
    clean = content,
    ["a byte-order mark"] = "\239\187\191" .. content,
    CRLF = content:gsub("\n", "\r\n"),
    CR = content:gsub("\n", "\r"),
  }
end

local function is_right(content, label)
  local name, _, score = whim.brain({ packages = { whim.load_string(content) } }):think(0)
  assert.same({ NAME, SCORE }, { name, score }, label)
end

local function refusal(content, options)
  local ok, message = pcall(whim.load_string, content, options or { name = "f" })
  assert(not ok, content)
  return message
end

describe("an untidy file", function()
  for format, content in pairs(FILES) do
    it(
      "of " .. format .. " gives the same package, and the same lines in errors, however it is saved",
      function()
        for label, form in pairs(forms_of(content)) do
          is_right(form, label)
        end
        for _, form in pairs(forms_of(replace(content, "range", "rnage"))) do
          expect.mentions(refusal(form), "f:5: ", NAME, 'did you mean "range"')
        end
      end
    )

    it("of " .. format .. " in UTF-16 or UTF-32 is refused, with what to do", function()
      for _, form in ipairs {
        "\255\254" .. utf16(content, { "", "\0" }),
        "\254\255" .. utf16(content, { "\0", "" }),
        utf16(content, { "", "\0" }),
        utf16(content, { "\0\0\0", "" }),
      } do
        expect.mentions(refusal(form), "f:1: ", "save the file as UTF-8")
      end
    end)
  end

  it("may have comments, trailing commas, nulls, escapes, a $schema or a #! line", function()
    for _, change in ipairs {
      {
        '"name": "p",',
        '/* "name": 1, */ "name" /**/ : "p", // it\'s "p" },\n"description": "a // b /* ,}",',
      },
      { "1.5] }] }", "1.5,], },], }," },
      { '"weight"', '"cooldown": null, "targets": null, "weight"' },
      { '"name": "p"', '"$schema": "whim.schema.json", "kind": null, "name": "p", "priorities": [null]' },
      { NAME, "fl\\u00e9 \\u9003\\ud83c\\udfc3" },
      { "2.5", "25E-1" },
    } do
      is_right(replace(FILES.json, change[1], change[2]), change[2])
    end
    is_right("#!/usr/bin/env lua\n" .. FILES.lua)
  end)

  it("gives the same package in a host whose locale has a decimal comma", function()
    local script = ([[
      local function switch() return os.setlocale("comma", "numeric") or os.setlocale "de_DE.UTF-8" end
      local whim, cjson = require "whim", require "cjson"
      whim.load_string(%q)
      if not switch() then return print "no locale" end
      for _, case in ipairs { { %q }, { %q }, { %q, { sandbox = whim.backend == "c" } } } do
        local brain = whim.brain { packages = { whim.load_string(case[1], case[2]) } }
        brain:add_priority { boost = 1.5, when = "now < 0.25" }
        brain:think(0.1)
        local codec = cjson.new()
        io.write(("%%d "):format(select(3, brain:restore(codec.decode(codec.encode(brain:save()))):think(0.2)) * 16))
      end]]):format(FILES.json, FILES.json, FILES.lua, FILES.lua)
    local source = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    shell.with_files({ source = source, ["script.lua"] = script }, function(folder)
      shell.run(("cd %s && localedef -c -i ./source ./comma"):format(folder))
      local output = shell.run(("LOCPATH=%s %s %s/script.lua"):format(folder, shell.lua, folder))
      if output == "no locale\n" then
        return pending "this machine has no such locale, and cannot make one"
      end
      assert.equal(("%d "):format(SCORE * 1.5 * 16):rep(3), output)
    end)
  end)
end)

describe("an ambiguous file is refused with its line and the cause:", function()
  for _, case in ipairs {
    { "json", '"weight": 2.5', '"weight": 1,\n"weight": 2.5', 5, '"weight" is given twice, first on line 4' },
    { "json", '"weight": 2.5', '"weight": 1, "\\u0077eight": null', 4, '"weight" is given twice' },
    { "lua", "weight = 2.5", 'weight = 1,\n["weight"] = 2.5', 5, '"weight" is given twice, first on line 4' },
    { "json", '"weight"', '"Weight"', 4, 'did you mean "weight"' },
    { "lua", "weight", "WEIGHT", 4, 'did you mean "weight"' },
    { "json", '"name": "p"', '"name": "p", "Kind": "tree"', 2, 'unknown key "Kind"' },
    { "json", '"range"', '"curve": { "Kind": "bell" }, "range"', 5, 'meant to be "kind"' },
    { "json", "2.5", '"2.5"', 4, "remove the quotes" },
    { "lua", "2.5", '"2.5"', 4, "remove the quotes" },
    { "json", "2.5", '"2,5"', 4, "write 2.5, with a decimal point and no quotes" },
    { "lua", "2.5", '"2,5"', 4, "write 2.5, with a decimal point and no quotes" },
    { "json", "2.5", "2,5", 4, "2,5 has a decimal comma (write 2.5)" },
    { "lua", "2.5", "2,5", 4, "if 2,5 has a decimal comma, write 2.5" },
    { "json", "1.5", '"1,5"', 5, "decimal comma, write 1.5" },
    { "json", "1.5", "1,5", 5, "range must have two ends" },
    { "json", "0.75", "0,75", 5, "if 0,75 has a decimal comma, write 0.75" },
    { "json", "2.5", ".5", 4, "is not a JSON number" },
    { "json", "2.5", "0x10", 4, "is not a JSON number" },
    { "json", "2.5", "NaN", 4, "expected a value" },
    { "json", '"weight":', '"weight" =', 4, "colon after a key" },
    { "json", '"p",', '"p", # a note', 2, "comments start with //" },
    { "json", '"p"', '"p', 2, "no closing quote" },
    { "json", '"p"', '"p\nq"', 2, "no closing quote" },
    { "json", "2.5", "1e999", 4, "weight must be a number" },
    { "json", "2.5", "True", 4, "did you mean true" },
    { "json", "[0, 1.5]", "[null, 1.5]", 5, "null leaves a gap" },
    { "json", '"p"', "'p'", 2, "double quotes" },
    { "json", '"p"', "“p”", 2, "typographic quote" },
    { "json", '"p"', '"C:\\mods"', 2, "not a valid escape" },
    { "json", '"p",', '"p"', 3, "expected a comma" },
    { "json", '"p",', '"p", /* to do', 2, "no closing */" },
    { "json", "é", "\233", 4, "not UTF-8" },
    { "lua", "é", "\233", 4, "not UTF-8" },
    { "json", "逃", "\233\128", 4, "not UTF-8" },
    { "json", "🏃", "\240\159\143", 4, "not UTF-8" },
    { "json", "é", "\193\169", 4, "not UTF-8" },
    { "json", "é", "\169", 4, "not UTF-8" },
    { "lua", '"p",', '"p"', 3, "'}' expected" },
    { "lua", "2.5", "nothing.here", 4, "nothing" },
  } do
    it(("%s %s"):format(case[1], (case[3]:gsub("[^ -~]", "?"))), function()
      expect.mentions(refusal(replace(FILES[case[1]], case[2], case[3])), ("f:%d: "):format(case[4]), case[5])
    end)
  end

  it("one that is cut short anywhere", function()
    for _, content in ipairs { FILES.json, "\239\187\191" .. FILES.json } do
      for length = 0, #content - 4 do
        assert.matches("^f%.json:[0-9:]* [^/]*$", refusal(content:sub(1, length), { name = "f.json" }))
      end
    end
  end)

  it("any wrong value in any kind of JSON file", function()
    local options, count = { name = "f", packages = { whim.load "spec/fixtures/mods/package.json" } }, 0
    for _, name in ipairs(json.FIXTURES) do
      local definition = json.fixture(name)
      json.each(definition, function(holder, key, path)
        local value = holder[key]
        holder[key] = "0,5"
        local content, lines = json.write(definition)
        holder[key] = value
        local ok, message = pcall(whim.load_string, content, options)
        -- "0,5" will do as a name, but then what refers to the old name is at fault.
        if ok or key == "name" then return end
        assert(message:find(("^f:%d: "):format(lines[holder][key])), path .. ": " .. message)
        count = count + 1
      end)
    end
    assert.is_true(count > 200)
  end)
end)
