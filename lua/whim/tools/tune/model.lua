-- What the search works on: the cases' options in columns, so that turning one knob scores one decision again.
-- It only guides the search. Whether a case is met is always asked of a real brain.
--
-- A case becomes *contests*, in each of which the best wanted score must beat the best unwanted one. Options of
-- the wanted rank meet in one. An unwanted option of a higher rank has its own, in which it must stay under its
-- `min_score`. A contest's *lead* is (wanted - unwanted) / (wanted + unwanted), and it is won above 0.
local build_curve = require "whim.curve.build"
local cases = require "whim.tools.cases"
local compensation = require "whim.support.compensation"
local core = require "whim.backend"
local knobs = require "whim.tools.tune.knobs"
local reasons = require "whim.explain.reasons"

--- A decision's numbers as they are now, and an entry in each list for each of its options that is in a contest.
---@class whim.TunedDecision
---@field decision whim.Decision
---@field weight? number
---@field parts whim.TunedPart[]
---@field knobs whim.Knob[]
---@field contests integer[] rising
---@field is_wanted boolean[]
---@field least number[] under which its score counts as 0
---@field bases number[] its momentum, and its weight if that is an input
---@field priorities number[]
---@field scores number[]

---@class whim.Contest
---@field case integer
---@field wanted number the least that the wanted side has
---@field unwanted number

---@class whim.TuningModel
---@field minds whim.TunedDecision[]
---@field mind_of table<whim.Decision, whim.TunedDecision>
---@field knobs whim.Knob[]
---@field contests whim.Contest[]
---@field leads number[] of each contest, always up to date
---@field focus? whim.TunedDecision the one that `wanted` and `unwanted` leave out
---@field wanted number[]
---@field unwanted number[]
---@field pause fun()
---@field work integer since the last pause
local Model = {}
Model.__index = Model

-- Stands for any score above 0.
local TINY = 1e-300
-- A range may shrink to this share of its width, and never turns round.
local NARROWEST = 0.02
-- Options that are scored between pauses.
local SLICE = 2000

---@param given whim.Contents[]
---@param is_free fun(decision: whim.Decision): boolean
---@param pause fun()
---@return whim.TuningModel
function Model.new(given, is_free, pause)
  local self = {
    minds = {},
    mind_of = {},
    knobs = {},
    contests = {},
    leads = {},
    wanted = {},
    unwanted = {},
    pause = pause,
    work = 0,
  }
  for _, contents in ipairs(given) do
    for _, decision in ipairs(contents.decisions) do
      local mind = {
        decision = decision,
        contests = {},
        is_wanted = {},
        least = {},
        bases = {},
        priorities = {},
        scores = {},
      }
      knobs.attach(mind, is_free(decision))
      self.minds[#self.minds + 1], self.mind_of[decision] = mind, mind
    end
  end
  return setmetatable(self, Model)
end

local function add_contest(self, case, wanted, unwanted)
  table.insert(self.contests, { case = case, wanted = wanted, unwanted = unwanted })
end

-- Into the last contest.
local function enter(self, option, is_wanted, least)
  local mind = self.mind_of[option._decision]
  local i = #mind.contests + 1
  mind.contests[i], mind.is_wanted[i], mind.least[i] = #self.contests, is_wanted, least
  mind.bases[i], mind.priorities[i] = option.momentum + (mind.weight and 0 or option.weight), option.priority
  for _, part in ipairs(mind.parts) do
    local seen = option.considerations[part.index]
    part.inputs[i], part.ys[i] = part.range and seen.input or seen.x, seen.y
  end
end

-- The wanted option to back: of those that have a score, if any has, the best.
local function favourite(case, options)
  local best
  for _, option in ipairs(options) do
    if
      cases.allows(case, option)
      and (not best or not reasons.COMPETING[best.status] and option.rank > best.rank)
    then
      best = option
    end
  end
  return best
end

--- Adds the contests of a case. It has none if no score matters to it.
---@param index integer
---@param verdict whim.Verdict
---@return "fixed"|"rank"|"score" obstacle what would be in its way, if it is not met
function Model:add(index, verdict)
  local case, explanation, options = verdict.case, assert(verdict.explanation), {}
  for _, option in ipairs(explanation.held and {} or explanation.options) do
    options[#options + 1] = reasons.SCORED[option.status] and option.score and option or nil
  end
  local best = favourite(case, options)
  if case.should and not best then return "fixed" end
  local rank, bar = best and best.rank or -math.huge, best and best._decision.min_score or 0
  if best then add_contest(self, index, 0, math.max(bar, TINY)) end
  for _, option in ipairs(options) do
    local is_wanted, least = cases.allows(case, option), option._decision.min_score
    -- The contest itself holds a wanted score to `bar`, and so shows how far short it falls.
    if option.rank == rank then enter(self, option, is_wanted, is_wanted and least <= bar and 0 or least) end
  end
  for _, option in ipairs(options) do
    if option.rank > rank and not cases.allows(case, option) then
      add_contest(self, index, math.max(option._decision.min_score, TINY), 0)
      enter(self, option, false, 0)
    end
  end
  local first = options[1]
  return not first and "fixed"
    or first.rank > rank and reasons.COMPETING[first.status] and best and "rank"
    or "score"
end

local function respond(part)
  local xs, ys = part.inputs, part.ys
  if part.range then
    local from, width = part.range[1], part.range[2] - part.range[1]
    for i = 1, #xs do
      local x = (xs[i] - from) / width
      ys[i] = x > 0 and (x < 1 and x or 1) or 0
    end
    xs = ys
  end
  core.curve_map(part.built._core, xs, ys)
end

local function score(mind)
  local scores, bases, priorities, weight = mind.scores, mind.bases, mind.priorities, mind.weight or 0
  local makeup = compensation.makeup(mind.decision)
  for i = 1, #bases do
    scores[i] = (bases[i] + weight) * priorities[i]
  end
  for _, part in ipairs(mind.parts) do
    local ys, add = part.ys, part.add
    for i = 1, add and #ys or 0 do
      scores[i] = scores[i] + add * ys[i] * priorities[i]
    end
  end
  for _, part in ipairs(mind.parts) do
    local ys = part.ys
    for i = 1, part.add and 0 or #ys do
      local y = ys[i]
      scores[i] = scores[i] * (y + (1 - y) * makeup * y)
    end
  end
end

local function spend(self, work)
  self.work = self.work + work
  if self.work < SLICE then return end
  self.work = 0
  self.pause()
end

-- Finds the best of both sides in each contest, without one decision.
local function focus(self, left_out)
  local wanted, unwanted = self.wanted, self.unwanted
  for c, contest in ipairs(self.contests) do
    wanted[c], unwanted[c] = contest.wanted, contest.unwanted
  end
  for _, mind in ipairs(self.minds) do
    local contests, scores, is_wanted, least = mind.contests, mind.scores, mind.is_wanted, mind.least
    for i = 1, mind == left_out and 0 or #contests do
      local side, c, own = is_wanted[i] and wanted or unwanted, contests[i], scores[i]
      if own > side[c] and own >= least[i] then side[c] = own end
    end
    spend(self, #contests / 4)
  end
  self.focus = left_out
end

local function update_leads(self, mind)
  if self.focus ~= mind then focus(self, mind) end
  local contests, scores, is_wanted, least = mind.contests, mind.scores, mind.is_wanted, mind.least
  local leads, best_wanted, best_unwanted = self.leads, self.wanted, self.unwanted
  local last, wanted, unwanted
  for i = 1, #contests do
    local c, own = contests[i], scores[i]
    if c ~= last then
      last, wanted, unwanted = c, best_wanted[c], best_unwanted[c]
    end
    if is_wanted[i] then
      if own > wanted and own >= least[i] then wanted = own end
    elseif own > unwanted and own >= least[i] then
      unwanted = own
    end
    leads[c] = (wanted - unwanted) / (wanted + unwanted)
  end
end

--- Call it once all the cases are added. Until then it has no knobs and no leads.
function Model:seal()
  for _, mind in ipairs(self.minds) do
    score(mind)
    for _, knob in ipairs(mind.contests[1] and mind.knobs or {}) do
      table.insert(self.knobs, knob)
    end
  end
  focus(self, nil)
  for c = 1, #self.contests do
    self.leads[c] = (self.wanted[c] - self.unwanted[c]) / (self.wanted[c] + self.unwanted[c])
  end
end

--- Gives a knob a value, and brings the leads up to date. Returns false, and does nothing, if it cannot have that.
---@param knob whim.Knob
---@param value number
---@return boolean
function Model:set(knob, value)
  local part, holder, old = knob.part, knob.holder, knob.holder[knob.slot]
  if value == old then return true end
  if value < knob.least or value > knob.most or knob.is_ratio and value * knob.start <= 0 then
    return false
  end
  holder[knob.slot] = value
  if part and holder == part.range and (holder[2] - holder[1]) / part.width < NARROWEST then
    holder[knob.slot] = old
    return false
  end
  if part and holder ~= part then
    if holder ~= part.range then part.built = build_curve("whim.tune", part.curve) end
    respond(part)
  end
  score(knob.mind)
  update_leads(self, knob.mind)
  spend(self, #knob.mind.contests + 20)
  return true
end

return Model
