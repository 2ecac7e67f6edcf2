-- Arithmetic on 32-bit words that is the same on every Lua.
local words = {}

function words.xor(a, b)
  local result = 0
  for place = 0, 31 do
    result = result + (math.floor(a / 2 ^ place) + math.floor(b / 2 ^ place)) % 2 * 2 ^ place
  end
  return result
end

function words.times(a, b)
  return (a * math.floor(b / 65536) % 65536 * 65536 + a * (b % 65536)) % 2 ^ 32
end

return words
