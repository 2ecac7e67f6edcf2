local arguments = require "whim.tools.arguments"
local files = require "whim.tools.files"
local json = require "whim.tools.json"
local loader = require "whim.tools.loader"
local merge = require "whim.support.merge"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"
local whim = require "whim"

-- By this a later run knows that it may replace the file.
local STAMP = { ["$comment"] = "Written by `whim tune`" }

-- A patch is for one package, so several take a file each. Returns their paths.
local function write_patches(patches, out, inputs)
  local paths, writers = {}, {}
  for i, patch in ipairs(patches) do
    paths[i] = patches[2] and out:gsub("%.json$", "") .. "." .. patch.package:gsub("[%p%s%c]", "_") .. ".json"
      or out
    writers[i] = files.output(paths[i], inputs)
  end
  for i, patch in ipairs(patches) do
    writers[i](json.lay_out(merge(patch, STAMP)) .. "\n")
  end
  return paths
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
    if out and out:lower():find "%.lua$" then arguments.misuse "--out takes a .json file" end
    if out then files.output(out, paths) end -- refused now, and not after the search
    local packages, cases = loader.with_cases(paths, options.trust)
    local result =
      whim.tune(packages, cases, { only = options.only, keep = options.keep, seed = options.seed })
    local patches = result.patches[1] and result.patches or { { kind = "patch", package = packages[1].name } }
    local written = out and write_patches(patches, out, paths) or {}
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
