local arguments = require "whim.tools.arguments"
local digest = require "whim.selfcheck.digest"
local files = require "whim.tools.files"
local json = require "whim.tools.json"
local loader = require "whim.tools.loader"
local merge = require "whim.support.merge"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"
local whim = require "whim"

local STAMP = "Written by `whim tune`, checksum "

-- Puts into the stamp a checksum of the rest, by which a later run knows that nobody has edited the file.
local function sign(content)
  local blank = content:gsub(STAMP .. "%x*", STAMP, 1)
  local checksum = digest(function(note)
    note((blank:gsub("\r", ""))) -- version control may change the ends of lines
  end)
  return (blank:gsub(STAMP, STAMP .. checksum, 1))
end

local function open_patch(path, inputs)
  return files.output(path, inputs, function(content)
    local is_stamped = content:find(STAMP) ~= nil
    if is_stamped and sign(content) ~= content then
      local message =
        "cannot write %s: it has been edited since whim tune wrote it (choose another name, or remove it)"
      error(message:format(text.plain(path)), 0)
    end
    return is_stamped
  end)
end

-- A patch is for one package, so several take a file each. Those that do not change get one too, lest the
-- numbers of an earlier run stay in it.
local function name_files(out, packages)
  local paths, taken = {}, {}
  for i, each in ipairs(packages) do
    local name = each.name:gsub("[%p%s%c]", "_")
    name = taken[name:lower()] and name .. "." .. i or name
    paths[i], taken[name:lower()] =
      packages[2] and out:gsub("%.json$", "") .. "." .. name .. ".json" or out, true
  end
  return paths
end

local function write_patch(write, name, patches)
  local found = { kind = "patch", package = name }
  for _, patch in ipairs(patches) do
    found = patch.package == name and patch or found
  end
  write(sign(json.lay_out(merge(found, { ["$comment"] = STAMP })) .. "\n"))
end

---@type whim.Command
return {
  summary = "find the smallest change of numbers that meets a file of cases",
  operands = "PACKAGE... CASES",
  least = 2,
  description = [[
Changes weights, ranges and curves, as few and as little as it can, until the packages choose as the
cases say. It prints each change, and why any case cannot be met. Your own files are never changed.

  whim tune guard.lua cases.json --out tuned.json
  whim test guard.lua tuned.json cases.json]],
  options = {
    { name = "out", value = "FILE", help = "write the changes as a JSON patch file" },
    {
      name = "only",
      value = "DECISIONS",
      help = "change only these, as in flee,hide",
      read = arguments.list(),
    },
    { name = "keep", value = "DECISIONS", help = "leave these as they are", read = arguments.list() },
    arguments.SEED,
    arguments.TRUST,
    arguments.JSON,
  },
  run = function(paths, options)
    local out = options.out
    if out and (out == "-" or out:lower():find "%.lua$") then arguments.misuse "--out takes a .json file" end
    local packages, cases = loader.with_cases(paths, options.trust)
    local written, writers = out and name_files(out, packages) or {}, {}
    for i, path in ipairs(written) do
      writers[i] = open_patch(path, paths) -- refused now, and not after the search
    end
    local result =
      whim.tune(packages, cases, { only = options.only, keep = options.keep, seed = options.seed })
    for i, write in ipairs(writers) do
      write_patch(write, packages[i].name, result.patches)
    end
    if options.json then
      terminal.print(
        json.encode { ok = result.ok, changes = result.changes, unmet = result.unmet, files = written }
      )
    else
      terminal.print(tostring(result) .. (out and "\nwrote " .. text.plain(table.concat(written, " ")) or ""))
    end
    return result.ok and 0 or 1
  end,
}
