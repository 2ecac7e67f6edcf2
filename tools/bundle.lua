-- Gathers whim's Lua sources for the single-file builds. Run from the top of a checkout.
local bundle = {}

local function read(path)
  local file = assert(io.open(path, "rb"))
  local content = file:read "*a"
  file:close()
  return content
end

bundle.read = read

--- Each module as { name =, path =, source = }, sorted by name, less those whose names match one of `left_out`.
function bundle.modules(left_out)
  local modules, paths = {}, assert(io.popen "find lua/whim -name '*.lua' | LC_ALL=C sort")
  for path in paths:lines() do
    local name, wanted = path:match("^lua/(.*)%.lua$"):gsub("/init$", ""):gsub("/", "."), true
    for _, pattern in ipairs(left_out or {}) do
      wanted = wanted and not name:find(pattern)
    end
    if wanted then modules[#modules + 1] = { name = name, path = path, source = read(path) } end
  end
  paths:close()
  return modules
end

function bundle.needs_no_files(name)
  local tool = name:match "^whim%.tools%.(.*)"
  return not tool or tool:find "^check" and tool ~= "check.file"
end

--- The text of whim.lua: the frame, with a function for each module in place of its marker.
function bundle.single_file()
  local parts = {}
  for _, module in ipairs(bundle.modules()) do
    local code = ("\n" .. module.source):gsub("\n *%-%-%-@[^\n]*", "")
    local wrapped = ("modules[%q] = function(...)%send\n"):format(module.name, code)
    parts[#parts + 1] = bundle.needs_no_files(module.name) and wrapped or nil
  end
  local fillings = {
    LICENSE = "-- " .. read("LICENSE"):gsub("\n$", ""):gsub("\n", "\n-- "):gsub(" \n", "\n"),
    MODULES = table.concat(parts, "\n"),
  }
  return (read("tools/frame.lua"):gsub("%-%- @(%u+)", fillings))
end

return bundle
