-- Which numbers of a decision may be tuned, and on what scale. A knob is turned in steps, of which one is a change
-- that a designer would call moderate; so changes to a weight, a range and a curve can be compared.
local core = require "whim.backend"
local inputs = require "whim.tools.cases.inputs"
local kinds = require "whim.curve.kinds"
local merge = require "whim.support.merge"

--- It stands for `holder[slot]`.
---@class whim.Knob
---@field holder table
---@field slot string|integer
---@field key string what reports call it
---@field part? whim.TunedPart its consideration
---@field start number
---@field step number a share of `start` if `is_ratio`, and otherwise an amount
---@field is_ratio? boolean
---@field least number
---@field most number
---@field stride number the search's, in steps
---@field mind whim.TunedDecision

--- The numbers of a consideration, as they are now.
---@class whim.TunedPart
---@field index integer
---@field add? number
---@field range? number[]
---@field width? number of that, at the start
---@field curve? table as a user would write it
---@field built whim.Curve
---@field inputs number[] for each option: the input if there is a `range`, and otherwise x
---@field ys number[]
---@field consideration whim.Consideration

local knobs = {}

local RATIO_STEP, SHIFT_STEP = 0.25, 0.06
local LARGEST, MOST_DIGITS = 1e100, 7
-- These keys are sizes, which keep their sign. The others are places along x or y.
local RATIOS = {
  exponent = true,
  steepness = true,
  scale = true,
  width = true,
  periods = true,
  half_life = true,
  slope = true,
}

local function add(mind, part, key, holder, slot, knob)
  knob.mind, knob.part, knob.key, knob.holder, knob.slot = mind, part, key, holder, slot
  knob.start, knob.stride = holder[slot], 0
  knob.least, knob.most =
    math.min(knob.least or -LARGEST, knob.start), math.max(knob.most or LARGEST, knob.start)
  if knob.step > 0 and not (knob.is_ratio and knob.start == 0) then table.insert(mind.knobs, knob) end
end

local function ratio()
  return { step = RATIO_STEP, is_ratio = true }
end

local function add_points(mind, part, points)
  local width = points[#points][1] - points[1][1]
  for i, point in ipairs(points) do
    -- Each point keeps to its half of the gaps beside it, so that none passes another.
    local before, after = (points[i - 1] or { -math.huge })[1], (points[i + 1] or { math.huge })[1]
    local x = { step = SHIFT_STEP * width, least = (before + point[1]) / 2, most = (after + point[1]) / 2 }
    if part.consideration.range then
      x.least, x.most = math.max(x.least, 0), math.min(x.most, 1)
    end
    if before < point[1] and point[1] < after then add(mind, part, ("point %d, x"):format(i), point, 1, x) end
    add(mind, part, ("point %d, y"):format(i), point, 2, { step = SHIFT_STEP, least = 0, most = 1 })
  end
end

local function add_curve(mind, part, spec)
  local curve = part.curve
  if spec.points then
    curve.points = {}
    for i, point in ipairs(spec.points) do
      curve.points[i] = { point[1], point[2], point[3] }
    end
    add_points(mind, part, curve.points)
  end
  -- A plain line is moved by its range.
  local is_plain = spec.kind == "linear" and math.abs(spec.slope) == 1 and part.range
  for _, key in ipairs(is_plain and {} or kinds[spec.kind].keys) do
    local name = key[1]
    if key.slider then
      add(mind, part, name, curve, name, RATIOS[name] and ratio() or { step = SHIFT_STEP })
    end
  end
  if spec.low ~= 0 then add(mind, part, "low", curve, "low", { step = SHIFT_STEP, least = 0, most = 1 }) end
  if spec.high ~= 1 then
    add(mind, part, "high", curve, "high", { step = SHIFT_STEP, least = 0, most = 1 })
  end
end

--- Gives a decision its `knobs`, and the `weight` and `parts` that they turn.
---@param mind whim.TunedDecision
---@param is_free boolean whether it may change at all
function knobs.attach(mind, is_free)
  local decision, weight = mind.decision, mind.decision.weight
  mind.knobs, mind.parts = {}, {}
  if type(weight) == "number" then mind.weight = weight end
  if is_free and mind.weight then add(mind, nil, "weight", mind, "weight", ratio()) end
  for index, each in ipairs(decision.considerations) do
    local part, spec =
      { index = index, consideration = each, add = each.add, built = each.curve, inputs = {}, ys = {} },
      each.curve._spec
    mind.parts[#mind.parts + 1] = not each.rank and part or nil
    if is_free and not each.rank then
      if each.add then add(mind, part, "add", part, "add", ratio()) end
      part.range = spec and each.range and inputs.range(each) and { inputs.range(each) } or nil
      part.width = part.range and part.range[2] - part.range[1]
      for slot = 1, part.range and 2 or 0 do
        local step = SHIFT_STEP * math.abs(part.width)
        add(mind, part, slot == 1 and "range start" or "range end", part.range, slot, { step = step })
      end
      if spec then
        part.curve = merge(spec)
        add_curve(mind, part, spec)
      end
    end
  end
end

--- A knob's value at so many steps from its start.
---@param knob whim.Knob
---@param turn number
---@return number
function knobs.value(knob, turn)
  if turn == 0 then return knob.start end
  local value = knob.is_ratio and knob.start * core.exp(knob.step * turn) or knob.start + knob.step * turn
  return math.max(knob.least, math.min(value, knob.most))
end

--- How many steps a knob is from its start.
---@param knob whim.Knob
---@return number
function knobs.turn(knob)
  local value = knob.holder[knob.slot]
  return (knob.is_ratio and core.log(value / knob.start) or value - knob.start) / knob.step
end

-- The number nearest to the decimal one, which a product would miss.
local function decimal(digits, exponent)
  return tonumber(("%.0fe%d"):format(digits, exponent)) + 0.0
end

--- Pairs of values to take in place of a knob's, the roundest first. The nearer one leads each pair.
---@param knob whim.Knob
---@return number[][]
function knobs.roundings(knob)
  local value, found = knob.holder[knob.slot], { { knob.start } }
  local first = math.floor(core.log(knob.is_ratio and math.abs(value) or 10 * knob.step) / core.log(10))
  for exponent = first, first - MOST_DIGITS + 1, -1 do
    for _, unit in ipairs { 10, 5 } do
      local units = value / decimal(unit, exponent - 1)
      local near = math.floor(units + 0.5)
      local far = near + (units < near and -1 or 1)
      found[#found + 1] = { decimal(near * unit, exponent - 1), decimal(far * unit, exponent - 1) }
    end
  end
  return found
end

--- Adds a knob's value to its decision's entry in a patch, and returns that.
---@param knob whim.Knob
---@param change table
---@return table
function knobs.write(knob, change)
  local part = knob.part
  if not part then return merge(change, { weight = knob.mind.weight }) end
  change.considerations = change.considerations or {}
  local name = tostring(inputs.patch_key(knob.mind.decision, part.index))
  local own = change.considerations[name] or {}
  change.considerations[name] = own
  if knob.holder == part then
    own.add = part.add
  elseif knob.holder == part.range then
    own.range = part.range
  else
    local key = knob.holder == part.curve and knob.slot or "points"
    own.curve = merge(own.curve, { [key] = part.curve[key] })
  end
  return change
end

return knobs
