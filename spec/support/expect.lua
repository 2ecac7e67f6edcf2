-- Assertions that the specs share.
local assert = require "luassert"

local expect = {}

--- Each of the fragments is in `message`, to the letter. Only the last ones may be nil.
function expect.mentions(message, ...)
  local fragments, last = { ... }, select("#", ...)
  while last > 1 and fragments[last] == nil do
    last = last - 1
  end
  for i = 1, math.max(last, 1) do
    local fragment = fragments[i]
    assert(
      type(fragment) == "string" and fragment ~= "",
      "a fragment that is missing or empty checks nothing"
    )
    assert(message:find(fragment, 1, true), ("expected to find\n  %s\nin\n  %s"):format(fragment, message))
  end
end

--- `work` raises an error that mentions each of the fragments. Returns the message.
function expect.error(work, ...)
  local ok, message = pcall(work)
  assert(not ok, "expected an error that mentions: " .. table.concat({ ... }, " | "))
  expect.mentions(tostring(message), ...)
  return message
end

--- Within `tolerance` (1e-9 unless given). Unlike assert.near, it fails on NaN and is cheap in loops.
function expect.near(expected, actual, tolerance, label)
  if
    expected == actual or (type(actual) == "number" and math.abs(expected - actual) <= (tolerance or 1e-9))
  then
    return
  end
  error(("%s: expected %.17g, got %s"):format(label or "near", expected, tostring(actual)), 2)
end

--- Over `count` calls, `draw` gives each key of `chances` at its rate, within 4.5 standard errors,
--- and nothing else.
function expect.shares(chances, count, draw)
  local seen = {}
  for _ = 1, count do
    local outcome = draw()
    if not chances[outcome] then error("drew " .. tostring(outcome), 2) end
    seen[outcome] = (seen[outcome] or 0) + 1
  end
  for outcome, chance in pairs(chances) do
    expect.near(
      chance,
      (seen[outcome] or 0) / count,
      4.5 * math.sqrt(chance * (1 - chance) / count),
      tostring(outcome)
    )
  end
end

return expect
