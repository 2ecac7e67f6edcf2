-- The command loses no file, reports every failed write, and reads files as editors save them.
local expect = require "spec.support.expect"
local shell = require "spec.support.shell"
local whim = require "whim"

local PACKAGE =
  '{ "name": "p", "decisions": [\n{ "name": "a", "considerations": [{ "input": "agent.x" }] }] }\n'
local SCENARIO = 'return {\nticks = 1, setup = function() end, summary = function() print "done" end }\n'
local FILES = {
  ["a.lua"] = 'return { name = "a" }',
  ["b.json"] = PACKAGE,
  ["s.lua"] = SCENARIO,
  ["plain"] = PACKAGE .. " ",
  ["old.svg"] = "old picture",
  ["old.html"] = "old page",
  ["level.tmx"] = "<?xml version='1.0'?><map/>",
  ["compiled.lua"] = "-- Written by `whim compile`.",
}

-- Calls `work(run, folder)`, where `run(line)` is a shell with `whim`, and @ stands for the folder.
local function in_folder(files, work)
  shell.with_files(files, function(folder)
    work(function(line)
      return shell.run(
        ('whim() { %s lua/bin/whim "$@"; }; %s'):format(shell.lua, (line:gsub("@/", folder .. "/")))
      )
    end, folder)
  end)
end

local function expect_untouched(folder, extra)
  local count = extra or 0
  for name, content in pairs(FILES) do
    assert.equal(content, shell.read(folder .. "/" .. name))
    count = count + 1
  end
  assert.equal(count, select(2, shell.run("ls -A " .. folder):gsub("\n", "")))
end

describe("the command's output", function()
  it("never takes the place of a source file, and is refused before any work", function()
    in_folder(FILES, function(run, folder)
      run "ln -s b.json @/soft.svg; ln @/s.lua @/hard.html"
      for _, line in ipairs {
        "whim plot --svg @/a.lua @/b.json",
        "whim plot --svg @/plain @/b.json",
        "whim plot @/b.json --svg @/./b.json",
        "whim plot @/b.json --svg @/soft.svg",
        "whim run @/s.lua --html @/s.lua",
        "whim run @/s.lua --html @/hard.html",
        "whim run @/s.lua --html @/level.tmx",
        "whim run @/s.lua --html @/old.svg",
        "whim plot bell --svg @/level.tmx",
        "whim plot bell --svg @/old.html",
        "whim plot bell --svg @/compiled.lua",
        "whim compile @/b.json --out @/level.tmx",
        "whim compile @/b.json --out @/old.html",
      } do
        local output, status = run(line)
        assert.matches("^whim %l+: cannot write [^\n]*: it is a source file[^\n]*\n$", output)
        assert.equal(1, status)
      end
      assert.matches("^whim run: cannot write [^\n]*\n$", (run "whim run @/s.lua --html @/none/page.html"))
      local recorder = whim.recorder()
      recorder:tick()
      expect.error(function()
        recorder:write(folder .. "/a.lua")
      end, "it is a source file")
      expect_untouched(folder, 2)
    end)
  end)

  it("replaces an old one whole, or not at all", function()
    in_folder(FILES, function(run, folder)
      local lines = { "whim plot bell --svg @/old.svg", "whim run @/s.lua --html @/old.html" }
      for _, line in ipairs { lines[1], lines[2], "whim plot bell --svg @/new.svg" } do
        local output, status = run("trap '' XFSZ; ulimit -f 1; " .. line)
        expect.mentions(output, "cannot write")
        assert.equal(1, status)
      end
      expect_untouched(folder)
      assert.same({ "done\n", 0 }, { run(table.concat(lines, " && ")) })
      assert.equal(run "whim plot bell --svg -", shell.read(folder .. "/old.svg"))
      assert.matches("</html>%s*$", shell.read(folder .. "/old.html"))
    end)
  end)

  it("does not hide the game's error when the page cannot be written", function()
    in_folder(
      { ["s.lua"] = 'return { ticks = 1, setup = function() end, step = function() error "boom" end }' },
      function(run)
        assert.matches(
          "boom.*cannot write",
          (run "trap '' XFSZ; ulimit -f 1; whim run @/s.lua --html @/page.html")
        )
      end
    )
  end)

  it("is the same for a loot table under any name that whim.load takes", function()
    local loot = '{ "kind": "loot", "pools": [{ "entries": [["gold", 1]] }] }'
    in_folder({ ["a.json"] = loot, ["b.jsonc"] = loot, ["C.JSON"] = loot }, function(run)
      for _, name in ipairs { "a.json", "b.jsonc", "C.JSON" } do
        local output, status = run("whim roll @/" .. name)
        expect.mentions(output, "gold")
        assert.equal(0, status)
      end
    end)
  end)

  it("gives status 1 when standard output cannot be written", function()
    in_folder(FILES, function(run)
      for _, words in ipairs { "--version", "plot bell", "roll 1 2", "run @/s.lua", "check --json @/b.json" } do
        local output, status = run("trap '' XFSZ; ulimit -f 0; whim " .. words .. " > @/out")
        expect.mentions(output, "cannot write to standard output")
        assert.equal(1, status)
      end
    end)
  end)
end)

describe("the command", function()
  local CLEAN =
    { ["p.json"] = PACKAGE, ["agent.json"] = '{\n"x": 0.5 }\n', ["s.lua"] = "#!/bin/lua\n" .. SCENARIO }
  local LINES = { "whim explain @/b.json --agent=@@/agent.json", "whim run @/s.lua", "whim plot @/p.json" }

  local function outputs(change)
    local files, list = { ["b.json"] = PACKAGE }, {}
    for name, content in pairs(CLEAN) do
      files[name] = change(content)
    end
    in_folder(files, function(run)
      for i, line in ipairs(LINES) do
        list[i] = { run(line) }
      end
    end)
    return list
  end

  it("reads every file with CRLF and a byte-order mark", function()
    local clean = outputs(tostring)
    assert.same({ 0, 0, 0 }, { clean[1][2], clean[2][2], clean[3][2] })
    assert.same(
      clean,
      outputs(function(content)
        return "\239\187\191" .. content:gsub("\n", "\r\n")
      end)
    )
  end)

  it("says to save a UTF-16 file as UTF-8", function()
    local answers = outputs(function(content)
      return "\255\254" .. content:gsub(".", function(letter)
        return letter .. "\0"
      end)
    end)
    for _, answer in ipairs(answers) do
      expect.mentions(answer[1], "save the file as UTF-8")
      assert.equal(1, answer[2])
    end
  end)

  it("refuses what would have no effect", function()
    in_folder(
      { ["b.json"] = PACKAGE, ["map.lua"] = "return whim.map { width = 1, height = 1 }" },
      function(run)
        for words, message in pairs {
          ["--version now"] = '"now" is one argument too many',
          ["plot power exponent=2 exponent=3"] = "exponent is given twice",
          ["plot bell --ascii --json"] = "--ascii is for the terminal",
          ["plot @/map.lua --decision a"] = "--decision is for a package",
          ["check @/b.json --ignore ,"] = "--ignore must be",
          ["explain @/b.json --agent 5"] = "--agent",
          ["explain @/b.json --agent [1]"] = "--agent",
        } do
          local output, status = run("whim " .. words)
          expect.mentions(output, message)
          assert.equal(2, status, words)
        end
      end
    )
  end)
end)
