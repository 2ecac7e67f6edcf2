-- Naive references for draws by weight, and generators whose next value is known.
local whim = require "whim"

local chances = {}

--- The chance of each weight under a method given as a table, by the definitions in the manual.
function chances.of(weights, method)
  local best, kept, total = 0, {}, 0
  for _, weight in ipairs(weights) do
    best = math.max(best, weight)
  end
  for i, weight in ipairs(weights) do
    local ahead = 0
    for j, other in ipairs(weights) do
      if other > weight or (other == weight and j < i) then ahead = ahead + 1 end
    end
    local dropped = weight == 0 or weight / best < (method.cutoff or 0) or ahead >= (method.top or math.huge)
    if method[1] == "best" and (weight < best or (method.ties == "first" and ahead > 0)) then
      dropped = true
    end
    kept[i] = dropped and 0 or weight
    total = total + kept[i]
  end
  local sum = 0
  for i, weight in ipairs(kept) do
    if method[1] == "odds" and weight < total then kept[i] = weight / (total - weight) end
    sum = sum + kept[i]
  end
  for i, weight in ipairs(kept) do
    kept[i] = sum > 0 and weight / sum or 0
  end
  return kept
end

--- The index that a uniform value lands on, among chances that sum to 1.
function chances.landing(shares, uniform)
  local reached = 0
  for i, share in ipairs(shares) do
    reached = reached + share
    if uniform < reached then return i end
  end
end

--- Up to `most` whole weights, with many zeros and ties, and a method for them.
function chances.random_case(rng, most)
  local weights = {}
  for i = 1, rng:random(most) do
    weights[i] = rng:chance(0.3) and 0 or rng:random(rng:chance(0.5) and 4 or 1000)
  end
  local method = { ({ "weighted", "odds", "best" })[rng:random(3)] }
  method.cutoff = rng:chance(0.3) and rng:random(0, 10) / 10 or nil
  method.top = rng:chance(0.3) and rng:random(most) or nil
  method.ties = method[1] == "best" and rng:chance(0.5) and "first" or nil
  return weights, method
end

local WORD = 2 ^ 32

local function divide(word, divisor)
  while word % divisor ~= 0 do
    word = word + WORD
  end
  return word / divisor
end

-- The second word of the state from which xoshiro128** gives `output`.
local function unscramble(output)
  local rotated = divide(output, 9)
  return divide(math.floor(rotated / 128) + rotated % 128 * 2 ^ 25, 5)
end

--- A generator whose next value is `uniform`, rounded down to 53 bits.
function chances.rigged(uniform)
  local bits = math.floor(uniform * 2 ^ 53)
  local high, low = unscramble(math.floor(bits / 2 ^ 26) * 32), unscramble(bits % 2 ^ 26 * 64)
  -- The next second word is the exclusive or of the first three.
  local state = { low, high, high, 1 }
  local rng = whim.rng(1)
  local save = { whim = "rng", version = 1, state = state, origin = state }
  assert(rng:restore(save):random() == bits / 2 ^ 53)
  return rng:restore(save)
end

chances.LARGEST_UNIFORM = 1 - 2 ^ -53

return chances
