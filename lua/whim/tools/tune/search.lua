-- Turns the knobs of a model until its contests are won.
--
-- It first looks for one, two or three knobs that do it alone. Failing that it turns them all, one at a time, to
-- lower a cost: the steps that they have been turned, plus a loss for each lead that is short of some *room*.
-- Paying for steps leaves most knobs where they were, and paying for their squares too keeps the rest close. Room is
-- what makes the result hold in situations that nobody marked, and it is halved until every contest is won.
local knobs = require "whim.tools.tune.knobs"
local order = require "whim.support.order"

---@class whim.TuningSearch
---@field model whim.TuningModel
---@field rng whim.Rng
---@field stakes number[] what each contest's loss is multiplied by; 0 once it is given up
---@field room number
---@field spring number the share of a knob's cost that goes by the square of its steps
---@field forfeit number what a lost contest costs, beside its loss
local Search = {}
Search.__index = Search

local FEW, FEW_ROOM, FORFEIT = 3, 0.025, 100
local FIRST_ROOM, SPRING, ROUNDS, SWEEPS = 0.1, 0.5, 8, 12
-- Of two cases that contradict each other, the one that passes today is kept.
local PASSING_STAKE = 1.2
-- Turns that are tried from afar, since a score of 0 has no slope to follow.
local LEAPS = { 1, 2, 3, 4.5, 6, 8, 11, 14, 16, 24 }
-- What a round number may cost more than the best one.
local ROUNDING = 0.15

local abs = math.abs

-- A knob's cost, with that of the contests which it reaches.
local function cost(self, knob)
  local contests, leads, stakes, room = knob.mind.contests, self.model.leads, self.stakes, self.room
  local steps = abs(knobs.turn(knob))
  local sum, last = steps + self.spring * (steps * steps - steps), nil
  for i = 1, #contests do
    local c = contests[i]
    if leads[c] < room and c ~= last then
      local short = 1 - leads[c] / room
      -- Straight beyond a tie, so that one hopeless case cannot drag all the others along.
      sum, last = sum + stakes[c] * (short < 1 and short * short or 2 * short - 1 + self.forfeit), c
    end
  end
  return sum
end

-- Leaves a knob at the cheapest of some values, or where it is. Returns what that saves.
local function try(self, knob, values)
  local before, best_value = cost(self, knob), knob.holder[knob.slot]
  local best = before
  for _, value in ipairs(values) do
    local found = self.model:set(knob, value) and cost(self, knob)
    if found and found < best then
      best, best_value = found, value
    end
  end
  self.model:set(knob, best_value)
  return before - best
end

-- A stride that helps is doubled for the next time, and one that does not is halved. None steps over the start.
local function nudge(self, knob)
  local turn, stride = knobs.turn(knob), knob.stride
  local function at(to)
    return knobs.value(knob, to * turn < 0 and 0 or to)
  end
  local saved = try(self, knob, { at(turn + stride), at(turn - stride) })
  knob.stride = saved > 0 and math.min(2 * stride, 2) or math.max(stride / 2, self.room / 8)
  return saved
end

local function leaps(knob)
  local values = { knob.start }
  for _, turn in ipairs(LEAPS) do
    values[#values + 1], values[#values + 2] = knobs.value(knob, turn), knobs.value(knob, -turn)
  end
  return values
end

--- The cases that have a lost contest which has not been given up, in order.
---@return integer[]
function Search:losing()
  local losing, leads = {}, self.model.leads
  for c, lead in ipairs(leads) do
    local case = lead <= 0 and self.stakes[c] > 0 and self.model.contests[c].case
    if case and losing[#losing] ~= case then losing[#losing + 1] = case end
  end
  return losing
end

local function values_of(self)
  local values = {}
  for i, knob in ipairs(self.model.knobs) do
    values[i] = knob.holder[knob.slot]
  end
  return values
end

-- To those values, or to the start. It takes two passes, as one end of a range may be in the other's way.
local function restore(self, values)
  for _ = 1, 2 do
    for i, knob in ipairs(self.model.knobs) do
      knob.stride = 0.5
      self.model:set(knob, values and values[i] or knob.start)
    end
  end
end

-- Finds the best place for one knob, and returns what that saves.
local function settle(self, knob)
  local saved = try(self, knob, leaps(knob))
  knob.stride = 1
  for _ = 1, 8 do
    saved = saved + nudge(self, knob)
    knob.stride = math.min(knob.stride, 0.5)
  end
  return saved
end

local function turn_few(self)
  local model, chosen = self.model, {}
  self.room, self.spring, self.forfeit = FEW_ROOM, 0, FORFEIT
  while self:losing()[1] and #chosen < FEW do
    local best, most, best_value = nil, 0, nil
    for _, knob in ipairs(model.knobs) do
      local value = knob.holder[knob.slot]
      local saved = settle(self, knob)
      if saved > most then
        best, most, best_value = knob, saved, knob.holder[knob.slot]
      end
      model:set(knob, value)
    end
    if not best then break end
    model:set(best, best_value --[[@as number]])
    chosen[#chosen + 1] = best
    for _, knob in ipairs(chosen) do
      settle(self, knob)
    end
  end
  return not self:losing()[1]
end

local function turn_all(self)
  local minds, lost, is_stuck = self.model.minds, #self:losing(), false
  self.room, self.spring, self.forfeit = 2 * FIRST_ROOM, SPRING, 0
  for _ = 1, ROUNDS do
    self.room = self.room / 2
    for sweep = 1, SWEEPS do
      for _, mind in ipairs(self.rng:shuffle(minds)) do
        for _, knob in ipairs(mind.knobs) do
          if sweep == 1 and is_stuck then try(self, knob, leaps(knob)) end
          nudge(self, knob)
        end
      end
    end
    local left = #self:losing()
    if left == 0 then return true end
    lost, is_stuck = left, left >= lost
  end
  return false
end

local function turn(self)
  restore(self)
  if turn_few(self) then return true end
  restore(self)
  return turn_all(self)
end

-- Takes the roundest value that loses no contest and costs little more. The roundest of all is the start.
local function round_off(self, knob)
  local model, value = self.model, knob.holder[knob.slot]
  local most = cost(self, knob) + ROUNDING
  for _, values in ipairs(knobs.roundings(knob)) do
    if model:set(knob, values[1]) then try(self, knob, { values[2] }) end
    if knob.holder[knob.slot] ~= value and cost(self, knob) <= most or values[1] == value then return end
    model:set(knob, value)
  end
end

-- Sets the stakes of some cases' contests.
local function stake(self, cases, amount)
  for c, contest in ipairs(self.model.contests) do
    if cases[contest.case] then self.stakes[c] = amount end
  end
end

-- The cases that have a lost contest, given up or not, as a set.
local function unmet(model)
  local cases = {}
  for c, lead in ipairs(model.leads) do
    if lead <= 0 then cases[model.contests[c].case] = true end
  end
  return cases
end

--- For each case that is not met but could be by one more knob: the knob that fails the fewest others, and those.
---@return table<integer, { knob: whim.Knob, broken: integer[] }>
function Search:remedies()
  local model, remedies, before = self.model, {}, unmet(self.model)
  for _, knob in ipairs(next(before) and model.knobs or {}) do
    local value = knob.holder[knob.slot]
    for _, other in ipairs(leaps(knob)) do
      model:set(knob, other)
      local after, broken = unmet(model), {}
      for _, case in ipairs(self:losing()) do
        broken[#broken + 1] = not before[case] and case or nil
      end
      for case in pairs(before) do
        if not (after[case] or remedies[case] and #remedies[case].broken <= #broken) then
          remedies[case] = { knob = knob, broken = broken }
        end
      end
    end
    model:set(knob, value)
  end
  return remedies
end

-- Cases that cannot be met pull at the knobs in vain, and take others down with them. So it starts again without
-- all that were lost (or, if it has gained nothing, that were at the start), and then takes back each that one more
-- knob can meet.
local function give_up(self, unmet_at_start)
  local values, lost = values_of(self), unmet(self.model)
  if #order.keys(lost) >= #order.keys(unmet_at_start) then
    values, lost = nil, unmet_at_start
  end
  stake(self, lost, 0)
  if not turn(self) then restore(self, values) end
  self.room, self.forfeit = math.min(self.room, FEW_ROOM), FORFEIT
  local remedies = self:remedies()
  for _, case in ipairs((order.keys(remedies))) do
    local knob = remedies[case].knob
    local value = knob.holder[knob.slot]
    stake(self, { [case] = true }, 1)
    if self:losing()[1] then settle(self, knob) end
    if self:losing()[1] then
      stake(self, { [case] = true }, 0)
      self.model:set(knob, value)
    end
  end
end

--- Leaves the model's knobs at round values that win as many contests as it can.
---@param model whim.TuningModel
---@param rng whim.Rng
---@return whim.TuningSearch
function Search.run(model, rng)
  local self = setmetatable({ model = model, rng = rng, stakes = {} }, Search)
  for c, lead in ipairs(model.leads) do
    self.stakes[c] = lead > 0 and PASSING_STAKE or 1
  end
  local unmet_at_start = unmet(model)
  if not turn(self) then give_up(self, unmet_at_start) end
  self.forfeit = FORFEIT
  for _, knob in ipairs(model.knobs) do
    round_off(self, knob)
  end
  return self
end

--- The cases that would fail without a knob's change or, if there is none, that would have less room.
---@param knob whim.Knob
---@return integer[]
function Search:askers(knob)
  local model, value, leads = self.model, knob.holder[knob.slot], {}
  for c, lead in ipairs(model.leads) do
    leads[c] = lead
  end
  -- A range's end may have no way back on its own, and then goes halfway.
  local _ = model:set(knob, knob.start) or model:set(knob, (knob.start + value) / 2)
  local failing, cramped = {}, {}
  for c, contest in ipairs(model.contests) do
    local lead = model.leads[c]
    local list = leads[c] > 0 and lead < leads[c] and (lead <= 0 and failing or lead < self.room and cramped)
    if list and list[#list] ~= contest.case then list[#list + 1] = contest.case end
  end
  model:set(knob, value)
  return failing[1] and failing or cramped
end

return Search
