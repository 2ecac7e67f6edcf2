-- Each case runs in a process with caps on its time and memory, far below what reading it all would take.
local expect = require "spec.support.expect"
local shell = require "spec.support.shell"

-- The address sanitizer reserves terabytes, and macOS has no cap on memory.
local CAPS = os.getenv "LD_PRELOAD" and "ulimit -t 20" or "ulimit -t 5; ulimit -v 200000 2>/dev/null"

local function refused(work, message)
  local script = ('local whim = require "whim"; local load = whim.load_string; print(pcall(function() %s end))'):format(
    work
  )
  local output, status = shell.run(("%s; %s -e %s"):format(CAPS, shell.lua, shell.quote(script)))
  assert.equal(0, status, output)
  expect.mentions(output, "false\t", message)
  assert.is_true(#output < 2000)
end

local function loading(before, repeated, times, after)
  return ("load(%q .. (%q):rep(%d) .. %q)"):format(before, repeated, times, after)
end

local function nested(before, opening, middle, closing, times, after)
  return ("load(%q .. (%q):rep(%d) .. %q .. (%q):rep(%d) .. %q)"):format(
    before,
    opening,
    times,
    middle,
    closing,
    times,
    after
  )
end

local DECISION = '{"name":"p","decisions":[{"name":"a",'

describe("input past a limit is refused at once:", function()
  for label, case in pairs {
    ["text"] = { loading("{", " ", 2 ^ 23, "}"), "limit of 8388608 bytes" },
    ["decisions in JSON"] = { loading('{"name":"p","decisions":[', "{},", 1e5, "]}"), "limit of 4096" },
    ["decisions in Lua"] = { loading("return {name='p',decisions={", "{},", 6e4, "}}"), "limit of 4096" },
    ["decisions made by a loop"] = {
      loading("local d = {} for i = 1, 1e5 do d[i] = d end", "", 0, " return { name = 'p', decisions = d }"),
      "limit of 4096",
    },
    ["priorities"] = { loading('{"name":"p","priorities":[', "{},", 1e5, "]}"), "limit of 4096" },
    ["considerations"] = { loading(DECISION .. '"considerations":[', "{},", 1e5, "]}]}"), "limit of 256" },
    ["brackets"] = { loading('{"params":', "[", 1e6, ""), "nested deeper than the limit" },
    ["an expression's length"] = { loading(DECISION .. '"when":"1', "+1", 1e6, '"}]}'), "4096" },
    ["an expression's depth"] = { nested(DECISION .. '"when":"', "(", "1", ")", 2000, '"}]}'), "limit of 64" },
    ["inheritance"] = { nested(DECISION, '"from":{', "", "}", 200, "}]}"), "limit of 64" },
    ["inheritance in a circle"] = { loading(DECISION, "", 0, '"from":"a"}]}'), "limit of 64" },
    ["a tree's depth"] = {
      nested('{"kind":"tree","root":', '{"kind":"invert","child":', "{}", "}", 200, "}"),
      "limit of 64",
    },
    ["branches"] = {
      loading(
        '{"kind":"tree","root":{"kind":"random","children":[',
        '{"kind":"wait","time":1,"weight":1},',
        65,
        "]}}"
      ),
      "64",
    },
    ["nested loot"] = {
      nested("", '{"kind":"weighted","entries":[[', '"a"', ",1]]}", 70, ""),
      "limit of 64",
    },
    ["a map's side"] = { "whim.map { width = 1e9, height = 1 }", "16384" },
    ["a map's cells"] = { "whim.map { width = 16384, height = 16384 }", "67108864" },
    ["targets"] = {
      [[local agent = { foes = {} }
        for i = 1, 65537 do agent.foes[i] = agent end
        local package = whim.package { name = "p", decisions = { { name = "a", targets = "agent.foes" } } }
        whim.brain({ agent = agent, packages = { package } }):think(0)]],
      "65536",
    },
  } do
    it(label, function()
      refused(case[1], case[2])
    end)
  end

  it("tables, under a limit that is lowered to be quick", function()
    local lowered = 'require("whim.support.limits").file_tables = 1000; '
    refused(lowered .. loading('{"params":{"a":[', "[],", 2e6, "]}}"), "more tables than the limit of 1000")
    refused(lowered .. loading("return {params={", "{},", 6e4, "}}"), "more tables than the limit of 1000")
  end)

  it("a file of a gigabyte", function()
    shell.with_files({}, function(folder)
      local file = assert(io.open(folder .. "/huge.json", "wb"))
      file:seek("set", 2 ^ 30)
      file:write "}"
      file:close()
      refused(("whim.load(%q)"):format(folder .. "/huge.json"), "limit of 8388608 bytes")
    end)
  end)
end)
