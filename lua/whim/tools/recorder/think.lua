-- Writes an explanation as an entry of a track:
--
--   method:cutoff:top, what holds the choice
--   then a group for each decision: its definition, how many targets are left out, and for each option:
--     target, marks:out:rank:momentum:priority[:rule:multiplier...], score, input[:x[:y]]...
--
-- The page works out x and y itself, unless it cannot or the input's rounding would mislead it.
local Track = require "whim.tools.recorder.track"
local describe = require "whim.tools.recorder.decision"
local loadouts = require "whim.plan.loadout"

local NONE, number = Track.NONE, Track.number
local MOST_TARGETS, CLOSE = 4, 1e-5
local SCORED =
  { chosen = true, outscored = true, outranked = true, waiting = true, zero = true, min_score = true }

local function reading(consideration, seen)
  local input = number(seen.input, "%.6g")
  local from, to = describe.range(consideration)
  local rounded, curve = tonumber(input), consideration.curve
  if curve._code and rounded == seen.input and (from or not consideration.from) then return input end
  if curve._code and rounded and from then
    local x = math.max(0, math.min((rounded - from) / (to - from), 1))
    if math.abs(curve(x) - seen.y) <= CLOSE * seen.y then return input end
  end
  return input .. ":" .. number(seen.x, "%.6g") .. ":" .. number(seen.y, "%.6g")
end

local function out_of(option)
  if not SCORED[option.status] then return option.error or option.status end
  for i = 1, #option._decision.considerations do
    if not (option.considerations[i] and option.considerations[i].y) then return "unscored" end
  end
end

local function add_option(group, subject, option)
  local out = out_of(option)
  local terms = {
    (option.status == "chosen" and "w" or "") .. (option.current and "c" or ""),
    Track.word(out or ""),
    number(option.rank, "%.15g"),
    number(option.momentum),
    number(option.priority, "%.6g"),
  }
  for _, rule in ipairs(option.priorities) do
    terms[#terms + 1] = Track.word(rule.name) .. ":" .. number(rule.multiplier)
  end
  group[#group + 1] = subject:target_token(option.target, option._position)
  group[#group + 1] = table.concat(terms, ":")
  group[#group + 1] = number(option.score, "%.6g")
  for i, consideration in ipairs(option._decision.considerations) do
    group[#group + 1] = out and NONE or reading(consideration, option.considerations[i])
  end
end

local function by_decision(options)
  local lists, chosen = {}, nil
  for _, option in ipairs(options) do
    local list = lists[option._decision] or { omitted = 0 }
    lists[option._decision] = list
    if option.status == "chosen" then chosen = option end
    if #list < MOST_TARGETS or option.current or option == chosen then
      list[#list + 1] = option
    else
      list.omitted = list.omitted + 1
    end
  end
  return lists, chosen
end

local function heading(brain, explanation)
  local method, held = brain._options.select, explanation.held
  local start_rank = brain:_read().rank
  return {
    ("%s:%s:%d"):format(method.name, number(method.cutoff), method.top),
    held == "force" and "forced" or held and number(start_rank, "%.15g") or NONE,
  }
end

---@param subject whim.Subject
---@param brain whim.Brain
---@param explanation whim.Explanation
---@return string[][]? entry nil if the recording has no room for its decisions
return function(subject, brain, explanation)
  local archive, entry = subject.archive, { heading(brain, explanation) }
  local lists, chosen = by_decision(explanation.options)
  for i, each in ipairs(loadouts.decisions(brain._loadout)) do
    local id, options = archive:define(each, describe.decision, each.owner), lists[each]
    if not (id and options) then return nil end
    local group = { ("%d"):format(id), ("%d"):format(options.omitted) }
    for _, option in ipairs(options) do
      add_option(group, subject, option)
    end
    entry[i + 1] = group
    archive:label(each.name)
    archive.unchosen:offer(id, options[1], chosen, subject)
  end
  return entry
end
