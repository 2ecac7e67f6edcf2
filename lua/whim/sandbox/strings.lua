-- The string functions that can run long inside one instruction. Each pays for its worst case first.
local core = require "whim.backend"
local native = require "whim.sandbox.native"

local strings = {}

local find, gsub, type = string.find, string.gsub, type
local spend = core.sandbox_spend

-- Steps of the matcher, and bytes compared, that take as long as one instruction.
local STEPS, BYTES = 8, 64
-- Lua 5.1 recurses in C for each item of a pattern, with no limit of its own.
local LONGEST_PATTERN = 256

local function length(value)
  return type(value) == "string" and #value or 32
end

local function count(words, pattern)
  return select(2, gsub(words, pattern, ""))
end

-- Each of k items that match a varying length can end anywhere, in order: C(n + k, k) ways.
local function pay_for_pattern(subject, pattern, may_anchor)
  if type(pattern) ~= "string" then return end
  if #pattern > LONGEST_PATTERN then
    error(("the pattern is longer than the sandbox's limit of %d bytes"):format(LONGEST_PATTERN), 0)
  end
  -- %b and %1 scan the subject too, and %b takes two characters that may hide another item.
  local items = count(gsub(pattern, "%%.", ""), "[*+?-]") + 2 * count(pattern, "%%[b1-9]")
  if not (may_anchor and find(pattern, "^%^")) then items = items + 1 end
  local ways, size = 1.0, length(subject)
  for k = 1, items do
    ways = ways * (size + k) / k
  end
  spend(ways * #pattern / STEPS)
end

function strings.find(subject, pattern, start, plain)
  if plain or type(pattern) == "string" and not find(pattern, "[%^$*+?.(%[%%-]") then
    spend(length(subject) / BYTES * length(pattern))
  else
    pay_for_pattern(subject, pattern, true)
  end
  return native(find, subject, pattern, start, plain)
end

for name, may_anchor in pairs { match = true, gsub = true, gmatch = false } do
  local work = string[name]
  strings[name] = function(subject, pattern, ...)
    pay_for_pattern(subject, pattern, may_anchor)
    -- A replacement such as "%1%1%1" can take time and yet make nothing.
    if name == "gsub" then spend(length(subject) / STEPS * (type((...)) == "string" and #(...) or 1)) end
    return native(work, subject, pattern, ...)
  end
end

-- Repeating nothing takes time but no memory.
function strings.rep(piece, times, separator)
  if piece == "" then spend(math.abs(tonumber(times) or 0) / STEPS) end
  return native(string.rep, piece, times, separator)
end

return strings
