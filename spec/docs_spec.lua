-- Runs every Lua sample in the README and the docs. A page's samples run in order, as one script.
-- A ```text block straight after a sample is what it must print. A sample whose first line is a
-- comment holding a file's name is not run, but saved where the page's other samples can load it.
local pages = require "spec.support.pages"
local shell = require "spec.support.shell"

local MARK = "<<sample>>\n"

local function read_page(path)
  local page = { files = {}, script = {}, outputs = {} }
  for _, sample in ipairs(pages.samples(shell.read(path))) do
    if sample.file then
      page.files[sample.file] = sample.code
    else
      page.script[#page.script + 1] = ("io.write(%q)\n%s"):format(MARK, sample.code)
      page.outputs[#page.script] = sample.output
    end
  end
  return page
end

describe("the samples in", function()
  it("the README are found", function()
    assert.equal("README.md", pages.paths()[1])
    assert.is_true(#read_page("README.md").script > 0)
  end)

  for _, path in ipairs(pages.paths()) do
    local page = read_page(path)
    if #page.script > 0 then
      it(path .. " run, and print what it shows", function()
        page.files["page.lua"] = table.concat(page.script)
        shell.with_files(page.files, function(folder)
          local output, status = shell.run(("cd %s && %s page.lua"):format(folder, shell.lua))
          assert.equal(0, status, output)
          local index = 0
          for printed in (output .. MARK):sub(#MARK + 1):gmatch("(.-)" .. MARK) do
            index = index + 1
            assert.equal(page.outputs[index] or "", printed)
          end
          assert.equal(#page.script, index)
        end)
      end)
    end
  end
end)
