-- The Lua samples in the README and the docs.
local shell = require "spec.support.shell"

local pages = {}

function pages.paths()
  local paths = {}
  for path in shell.run("find README.md docs -name '*.md' | sort"):gmatch "[^\n]+" do
    paths[#paths + 1] = path
  end
  return paths
end

--- Each sample's `code` and `position`, the `file` that its first line names, and the `output` shown after it.
function pages.samples(source)
  local samples = {}
  for position, code, after in source:gmatch "```lua\n()(.-)```()" do
    samples[#samples + 1] = {
      code = code,
      position = position,
      file = code:match "^%-%- ([%w_]+%.lua)\n",
      output = source:match("^%s*```text\n(.-)```", after),
    }
  end
  return samples
end

return pages
