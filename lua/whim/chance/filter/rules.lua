-- The patterns that a rerolled filter rejects.
--
-- A rule is `function(mark, marks)`, true to reject. `marks` are those of the values given out, the
-- newest first. A mark is a whole number's offset from `min`, or any other value's percentile.
local limits = require "whim.support.limits"
local order = require "whim.support.order"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@alias whim.FilterRule fun(value: number, recent: number[]): any
---@alias whim.NamedRule { name: string, rejects: whim.FilterRule, off: boolean? }

local rules = {}

--- "Recent" is this many values and the new one.
rules.MEMORY = 9

-- The share of a bell curve that lies within 1 and 2 standard deviations of its mean, halved.
local ONE_SD, TWO_SD = 0.3413447460685429, 0.4772498680518208

local abs, max, min = math.abs, math.max, math.min

local function repeats(mark, marks)
  return mark == marks[1]
end

local function near_repeats(mark, marks)
  return mark == marks[2]
end

local function counting(mark, marks)
  if not marks[3] then return false end
  local step = mark - marks[1]
  return (step == 1 or step == -1) and marks[1] - marks[2] == step and marks[2] - marks[3] == step
end

local function lopsided(middle)
  return function(mark, marks)
    local side, count = mark - middle, 1
    for i = 1, #marks do
      if (marks[i] - middle) * side > 0 then count = count + 1 end
    end
    return count >= 8
  end
end

local function repeated_pair(mark, marks)
  for i = 1, #marks - 1 do
    if marks[i] == mark and marks[i + 1] == marks[1] then return true end
  end
  return false
end

local function frequent(most)
  return function(mark, marks)
    local count = 1
    for i = 1, #marks do
      if marks[i] == mark then count = count + 1 end
    end
    return count > most
  end
end

local function close_two(mark, marks)
  return marks[1] and abs(mark - marks[1]) < 0.02
end

local function close_three(mark, marks)
  return marks[2] and max(mark, marks[1], marks[2]) - min(mark, marks[1], marks[2]) < 0.1
end

local function trend(mark, marks)
  local a, b, c, d = marks[1], marks[2], marks[3], marks[4]
  return d and ((mark > a and a > b and b > c and c > d) or (mark < a and a < b and b < c and c < d))
end

local function one_side(mark, marks)
  if not marks[3] then return false end
  return min(mark, marks[1], marks[2], marks[3]) > 0.5 or max(mark, marks[1], marks[2], marks[3]) < 0.5
end

local function wide(length, distance)
  return function(mark, marks)
    if abs(mark - 0.5) <= distance or #marks < length - 1 then return false end
    for i = 1, length - 1 do
      if abs(marks[i] - 0.5) <= distance then return false end
    end
    return true
  end
end

--- The rules for a range of `count` whole numbers.
---@param count number
---@return whim.NamedRule[]
function rules.integer(count)
  return {
    { name = "repeats", rejects = repeats, off = count < 3 },
    { name = "near_repeats", rejects = near_repeats, off = count < 6 },
    { name = "counting", rejects = counting },
    { name = "lopsided", rejects = lopsided((count - 1) / 2) },
    { name = "pairs", rejects = repeated_pair, off = count < 6 },
    { name = "frequent", rejects = frequent(math.ceil(10 / count) + 1) },
  }
end

---@type whim.NamedRule[]
rules.FLOAT = {
  { name = "close_two", rejects = close_two },
  { name = "close_three", rejects = close_three },
  { name = "trend", rejects = trend },
  { name = "lopsided", rejects = lopsided(0.5) },
}

---@type whim.NamedRule[]
rules.NORMAL = {
  rules.FLOAT[1],
  rules.FLOAT[2],
  rules.FLOAT[3],
  rules.FLOAT[4],
  { name = "one_side", rejects = one_side },
  { name = "wide_four", rejects = wide(4, ONE_SD) },
  { name = "wide_two", rejects = wide(2, TWO_SD) },
}

local function own_rules(place, named, switches)
  local names, is_named, own = {}, {}, {}
  for i, rule in ipairs(named) do
    names[i], is_named[rule.name] = rule.name, true
  end
  local keys, stray = order.keys(switches)
  if stray ~= nil then validate.refuse(place, "a rule's name", "a string", stray) end
  for _, key in ipairs(keys) do
    local setting = switches[key]
    if type(setting) == "function" then
      own[#own + 1] = setting
    elseif is_named[key] then
      if type(setting) ~= "boolean" then
        validate.refuse(place, "rules." .. key, "true, false or a function", setting)
      end
    elseif type(key) == "number" then
      validate.fail(
        place,
        "%s in rules has no key; write name = true, false or a function",
        text.show(setting)
      )
    else
      validate.fail(
        place,
        "unknown rule %s%s; a rule of your own is a function",
        text.quote(key),
        text.hint(key, names)
      )
    end
  end
  if #own > limits.filter_rules then
    validate.fail(
      place,
      "rules has more functions than the limit of %d (join some with `or`)",
      limits.filter_rules
    )
  end
  return own
end

--- The rules in force, given the `rules` of a definition.
---@param place string
---@param named whim.NamedRule[]
---@param switches any
---@return whim.FilterRule[] built_in which see marks
---@return whim.FilterRule[] own the user's, which see values
function rules.choose(place, named, switches)
  switches = validate.optional(place, "rules", switches, "table") or {}
  local own, built_in = own_rules(place, named, switches), {}
  for _, rule in ipairs(named) do
    local setting = switches[rule.name]
    if setting == true or (setting == nil and not rule.off) then built_in[#built_in + 1] = rule.rejects end
  end
  return built_in, own
end

return rules
