-- Files and fresh processes, for specs.
local shell = {}

local first = 0
while arg[first - 1] do
  first = first - 1
end

function shell.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

-- A sanitizer is for Lua alone: it would report the leaks of sed and cc.
local preload = os.getenv "LD_PRELOAD"

--- The interpreter that runs the specs.
shell.lua = (preload and "env LD_PRELOAD=" .. shell.quote(preload) .. " " or "") .. shell.quote(arg[first])

--- Returns what a command printed, errors included, and its exit status.
function shell.run(command)
  local pipe = assert(io.popen("unset LD_PRELOAD; (" .. command .. ') 2>&1; exec echo "exit $?"'))
  local output, status = pipe:read("*a"):match "^(.*)exit (%d+)\n$"
  pipe:close()
  return output, tonumber(status)
end

--- Runs the `whim` command.
function shell.whim(arguments)
  return shell.run(shell.lua .. " lua/bin/whim " .. arguments)
end

--- Runs Lua source in a fresh process.
function shell.script(source)
  return shell.run(shell.lua .. " -e " .. shell.quote(source))
end

function shell.read(path)
  local file = assert(io.open(path, "rb"))
  local content = file:read "*a"
  file:close()
  return content
end

--- Calls `work(folder)` with `files`, a table of name to content, in a temporary folder.
function shell.with_files(files, work)
  local folder = shell.run("mktemp -d"):match "[^\n]+"
  for name, content in pairs(files) do
    local file = assert(io.open(folder .. "/" .. name, "wb"))
    file:write(content)
    file:close()
  end
  local ok, problem = pcall(work, folder)
  shell.run("rm -r " .. shell.quote(folder))
  if not ok then error(problem, 0) end
end

return shell
