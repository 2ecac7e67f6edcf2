-- The scene's arithmetic: the host's own, then whim's functions, curves and expressions.
local CURVES = require "whim.selfcheck.curves"
local EXPRESSIONS = require "whim.selfcheck.expressions"
local Input = require "whim.expression.input"
local core = require "whim.backend"
local whim = require "whim"

local parts = {}

-- Part of whim is Lua, so the host's Lua must round each step to a double. The loop is long enough
-- for LuaJIT to compile it.
function parts.lua(note)
  local x, sum = 0.3, 0.0
  for i = 1, 500 do
    x = 3.9 * x - 3.9 * x * x
    sum = sum + math.sqrt(x) / i
  end
  -- Just over half of the last place. The x87 rounds twice, and loses it.
  note(math.floor(x) + 1 + 1.110494075168278e-16)
  note(x, sum, 0.1, 1.7976931348623157e308, 6.02214076e23, 4294967296 * 4096 + 1)
end

function parts.elementary(note)
  local rng = whim.rng "elementary"
  for _ = 1, 100 do
    local x, y = rng:random(), rng:random() - 0.5
    note(core.exp(y), core.exp(y * 1400), core.log(x), core.log(x * 1e200), core.sin_turns(y * 9))
    note(core.pow(x * 7, y * 9), core.pow(y, rng:random(-9, 9)))
  end
  for _, x in ipairs { 0, 1, -1, 0.25, 0.5, 709.7, 710, -708, 1.7e308, math.huge, -math.huge } do
    note(core.exp(x), core.log(x), core.sin_turns(x), core.pow(x, 0.5), core.pow(-2, x))
  end
end

function parts.curves(note)
  local rng, xs = whim.rng "curves", { -1, 0, 0.5, 1, 2 }
  for i = #xs + 1, 21 do
    xs[i] = rng:random()
  end
  for _, spec in ipairs(CURVES) do
    local curve = whim.curve(spec)
    note(curve:map(xs), curve(rng:random()))
  end
end

function parts.expressions(note)
  local rng = whim.rng "expressions"
  local function somebody()
    return { name = "Mab", id = rng:random(99), x = rng:normal(), y = rng:normal(), z = rng:normal() }
  end
  for _, source in ipairs(EXPRESSIONS) do
    local input = Input.new("whim.selfcheck", source)
    for _ = 1, 12 do
      note(input:evaluate({ agent = somebody(), target = somebody() }, true))
    end
  end
end

return parts
