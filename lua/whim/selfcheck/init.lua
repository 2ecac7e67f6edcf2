-- Plays a fixed scene at each vector width, and compares its hashes with the recorded ones.
local core = require "whim.backend"
local digest = require "whim.selfcheck.digest"
local recorded = require "whim.selfcheck.recorded"
local text = require "whim.support.text"
local whim = require "whim"

---@class whim.SelfcheckPart
---@field name string
---@field hash string the first that differs, if any does; "error" if the part raised
---@field expected string
---@field differs string[] the vector widths at which it is not as recorded
---@field error? string

---@class whim.SelfcheckReport
---@field ok boolean
---@field hash string of all the parts
---@field expected string
---@field version string whim's
---@field lua string
---@field backend "c"|"portable"
---@field widths string[] those that were tried
---@field parts whim.SelfcheckPart[]
local Report = { __name = "whim.selfcheck" }

function Report:__tostring()
  local rows = {}
  for i, part in ipairs(self.parts) do
    local verdict = ("DIFFERS from %s at %s"):format(part.expected, table.concat(part.differs, ", "))
    rows[i] = { part.name, part.hash, part.differs[1] and verdict or "ok", part.error }
  end
  return ("whim %s (%s, %s back end): %s\n%s\n%s"):format(
    self.version,
    self.lua,
    self.backend,
    table.concat(self.widths, ", "),
    text.columns(rows),
    self.ok and self.hash .. " is the recorded hash"
      or ("%s is NOT the recorded hash, %s: this build plays a different game"):format(
        self.hash,
        self.expected
      )
  )
end

-- Players' processors differ, so each width up to the one in use is tried. That one is last, and stays.
local function widths_to_try()
  local in_use, available = core.simd()
  local widths = {}
  repeat
    widths[#widths + 1] = available[#widths + 1]
  until widths[#widths] == in_use
  return widths
end

local function check_part(entry, widths)
  local play = require("whim.selfcheck." .. entry.module)[entry.name]
  local part = { name = entry.name, hash = entry.hash, expected = entry.hash, differs = {} }
  for _, width in ipairs(widths) do
    core.simd(width)
    local ran, result = pcall(digest, play)
    if result ~= entry.hash then
      if not part.differs[1] then
        part.hash, part.error = ran and result or "error", not ran and tostring(result) or nil
      end
      part.differs[#part.differs + 1] = width
    end
  end
  return part
end

local function total(parts, field)
  return digest(function(note)
    for _, part in ipairs(parts) do
      note(part[field])
    end
  end)
end

---@return boolean ok
---@return whim.SelfcheckReport report
return function()
  local widths, parts, ok, jit = widths_to_try(), {}, true, rawget(_G, "jit")
  for i, entry in ipairs(recorded) do
    parts[i] = check_part(entry, widths)
    ok = ok and not parts[i].differs[1]
  end
  local report = {
    ok = ok,
    hash = total(parts, "hash"),
    expected = total(parts, "expected"),
    version = whim.version,
    lua = jit and jit.version or _VERSION or "Lua",
    backend = whim.backend,
    widths = widths,
    parts = parts,
  }
  return ok, setmetatable(report, Report)
end
