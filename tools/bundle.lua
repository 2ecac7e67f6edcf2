-- Gathers whim's Lua sources for the single-file builds. Run from the top of a checkout.
local bundle = {}

local function read(path)
  local file = assert(io.open(path, "rb"))
  local content = file:read "*a"
  file:close()
  return (content:gsub("\r\n", "\n")) -- as git may check files out on Windows
end

bundle.read = read

--- The paths of the files with an extension, in a folder and all below it, sorted.
function bundle.files(folder, extension)
  local command = package.config:find "^\\" and 'dir /b /s "%s\\*.%s"' or "find %s -name '*.%s'"
  local paths, listing =
    {}, assert(io.popen(command:format(folder:gsub("/", package.config:sub(1, 1)), extension)))
  for line in listing:lines() do
    paths[#paths + 1] = line:gsub("\\", "/"):match(".*(" .. folder .. "/.*%." .. extension .. ")$")
  end
  listing:close()
  table.sort(paths)
  return paths
end

--- Each module as { name =, path =, source = }, sorted by name, less those whose names match one of `left_out`.
function bundle.modules(left_out)
  local modules = {}
  for _, path in ipairs(bundle.files("lua/whim", "lua")) do
    local name, wanted = path:match("^lua/(.*)%.lua$"):gsub("/init$", ""):gsub("/", "."), true
    for _, pattern in ipairs(left_out or {}) do
      wanted = wanted and not name:find(pattern)
    end
    if wanted then modules[#modules + 1] = { name = name, path = path, source = read(path) } end
  end
  return modules
end

function bundle.needs_no_files(name)
  local tool = name:match "^whim%.tools%.(.*)"
  return not tool or tool:find "^check" and tool ~= "check.file" or tool:find "^cases" or tool:find "^tune"
end

return bundle
