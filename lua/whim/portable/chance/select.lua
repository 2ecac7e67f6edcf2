-- Selection methods: how scores become the weights of a draw, and the draw (csrc/core/chance/select.c).

local selection = { WEIGHTED = 0, ODDS = 1, BEST = 2, FIRST = 3, HUGE = 1e280, TINY = 1e-280 }

local ODDS, BEST, FIRST = selection.ODDS, selection.BEST, selection.FIRST
local HUGE, TINY = selection.HUGE, selection.TINY

local function keep_only(weights, count, kept)
  for i = 1, count do
    weights[i] = i == kept and 1.0 or 0.0
  end
end

-- By bisection with ends that snap to weights, which allocates nothing.
local function nth_largest(weights, count, rank, high)
  local low = 0.0
  while low < high do
    local pivot, next_up, next_down, reaching = low + (high - low) / 2, high, low, 0
    if pivot <= low then pivot = high end
    for i = 1, count do
      local weight = weights[i]
      if weight >= pivot then
        reaching = reaching + 1
        if weight < next_up then next_up = weight end
      elseif weight > next_down then
        next_down = weight
      end
    end
    if reaching >= rank then
      low = next_up
    else
      high = next_down
    end
  end
  return low
end

local function keep_top(weights, count, top, largest)
  local least, places_left = nth_largest(weights, count, top, largest), top
  for i = 1, count do
    if weights[i] > least then places_left = places_left - 1 end
  end
  for i = 1, count do
    if weights[i] == least and places_left > 0 then
      places_left = places_left - 1
    elseif weights[i] <= least then
      weights[i] = 0.0
    end
  end
end

local function rescale(weights, count, largest)
  if largest >= TINY and largest <= HUGE then return end
  local scale = largest > 1 and 2 ^ -256 or 2 ^ 256
  for i = 1, count do
    weights[i] = weights[i] * scale
  end
end

local function turn_into_odds(weights, count, best)
  local rest = 0.0
  for i = 1, count do
    if i ~= best then rest = rest + weights[i] end
  end
  if rest / weights[best] < TINY then return keep_only(weights, count, best) end
  local total = rest + weights[best]
  for i = 1, count do
    weights[i] = weights[i] / (i == best and rest or total - weights[i])
  end
end

--- Turns scores, in place, into the weights of a draw.
---@param weights number[] floats
---@param count integer
function selection.apply(weights, count, kind, ties_first, cutoff, top)
  local best, largest = 0, 0.0
  for i = 1, count do
    if weights[i] > largest then
      best, largest = i, weights[i]
    end
  end
  if best == 0 then return end
  for i = 1, cutoff > 0 and count or 0 do
    if weights[i] / largest < cutoff then weights[i] = 0.0 end
  end
  if top > 0 and top < count then keep_top(weights, count, top, largest) end
  if kind == FIRST then
    local first = 1
    while first < best and weights[first] == 0 do
      first = first + 1
    end
    keep_only(weights, count, first)
  elseif kind ~= BEST then
    rescale(weights, count, largest)
    if kind == ODDS then turn_into_odds(weights, count, best) end
  elseif ties_first then
    keep_only(weights, count, best)
  else
    for i = 1, count do
      weights[i] = weights[i] == largest and 1.0 or 0.0
    end
  end
end

--- The sum of the weights, and how many are above 0.
---@param weights number[]
---@param count integer
---@return number
---@return integer
function selection.total(weights, count)
  local total, with_chance = 0.0, 0
  for i = 1, count do
    if weights[i] > 0 then
      total, with_chance = total + weights[i], with_chance + 1
    end
  end
  return total, with_chance
end

--- Where a roll from 0 up to the total lands, which is never on a weight of 0.
---@param weights number[]
---@param count integer
---@param roll number
---@return integer?
function selection.land(weights, count, roll)
  local reached, landed = 0.0, nil
  for i = 1, count do
    if weights[i] > 0 then
      landed, reached = i, reached + weights[i]
      if reached > roll then break end
    end
  end
  return landed
end

--- Fills `weights` with what a method makes of `scores`, and returns it.
function selection.shape(weights, scores, kind, ties_first, cutoff, top)
  for i = 1, #scores do
    weights[i] = scores[i] * 1.0
  end
  selection.apply(weights, #scores, kind, ties_first, cutoff, top)
  return weights
end

return selection
