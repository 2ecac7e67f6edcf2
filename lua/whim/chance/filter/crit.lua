-- The arithmetic of `filter.crit`.
--
-- If the n-th try since a hit succeeds with chance C n, the mean number of tries for a hit is
-- 1 + (1 - C) + (1 - C)(1 - 2C) + ..., and the rate is true when that is 1 / p.

local crit = {}

local ROOT = math.sqrt(1.5707963267948966) -- of pi / 2

-- Below this chance the series is good to 12 digits, and the sum has too many terms to add up.
local RARE = 0.01

-- The sum is Ramanujan's Q(1 / C), which has an asymptotic series in r = sqrt(C).
local function from_series(p)
  local r = 0.0
  for _ = 1, 8 do
    local rest = -1 / 3 + r * (ROOT / 12 + r * (-4 / 135 + r * ROOT / 288))
    r = p * ROOT / (1 - p * rest)
  end
  return r * r
end

local function mean_tries(c)
  local sum, slope, term, term_slope, n = 0.0, 0.0, 1.0, 0.0, 1.0
  while term > 1e-18 do
    local miss = 1.0 - n * c
    sum = sum + term
    slope = slope + term_slope
    term_slope = term_slope * miss - n * term
    term = term * miss
    n = n + 1.0
  end
  return sum, slope
end

--- The C for a long-run rate of `p`.
---@param p number from 0 to 1
---@return number
function crit.constant(p)
  if p >= 2 / 3 then return 2 - 1 / p end
  local c = from_series(p)
  -- Newton's method. The series starts it within a few parts in a hundred.
  for _ = 1, p < RARE and 0 or 8 do
    local tries, slope = mean_tries(c)
    local correction = (tries - 1 / p) / slope
    c = c - correction
    if math.abs(correction) < 1e-13 * c then break end
  end
  return c
end

local RARE_CONSTANT = from_series(RARE)

-- The chance whose waits are counted in place of those of `p`, and its C. Rare chances all have waits of one
-- shape, stretched by 1 / p, so no count is long.
local function counted(p, c)
  if p < RARE then return RARE, RARE_CONSTANT end
  return p, c
end

--- The misses that are as long a wait under a new chance as `misses` was under the old. In the long run a
--- share p (1 - C)...(1 - m C) of all tries come after m misses, and this keeps the quantile among them.
---@param misses number with a random fraction added, so that quantiles are spread evenly
---@param old number
---@param old_c number
---@param new number
---@param new_c number
---@return number
function crit.convert(misses, old, old_c, new, new_c)
  local share, c = counted(old, old_c)
  local left, quantile, n = misses * (old / share), 0, 0
  while left > 0 and share > 1e-18 do
    quantile, left, n = quantile + share * (left < 1 and left or 1), left - 1, n + 1
    share = share * (1 - n * c)
  end
  share, c = counted(new, new_c)
  local stretch = math.min(share / new, 1e300)
  n = 0
  while quantile >= share and share * (1 - (n + 1) * c) > 1e-18 do
    quantile, n = quantile - share, n + 1
    share = share * (1 - n * c)
  end
  return math.floor((n + math.min(quantile / share, 0.999999)) * stretch)
end

return crit
