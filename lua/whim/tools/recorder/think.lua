-- Keeps the trace of a think, and later writes it as an entry of a track:
--
--   method:cutoff:top:whether ties go to the first, what held the choice, rank:share
--   then a group for each decision: its definition, how many targets are left out:how many of those had scores,
--   and for each option:
--     target:position:its holders[:whether it is seen:x:y], marks:out:detail:rank:momentum:priority[:rule:multiplier...],
--     score[:weight:rank], input[:x[:y]]...
--
-- The rank in the first group is that of a commitment in force, and the share that of a running option when it
-- began. The weight and rank after a score are there if either is an input, and are those before any consideration.
-- The page works out x and y itself, unless an end of the range is an input, or the curve a function.
local Subject = require "whim.tools.recorder.subject"
local Track = require "whim.tools.recorder.track"
local describe = require "whim.tools.recorder.decision"
local inputs = require "whim.tools.cases.inputs"
local limits = require "whim.support.limits"
local loadouts = require "whim.plan.loadout"
local order = require "whim.support.order"
local reasons = require "whim.explain.reasons"
local traces = require "whim.explain.trace"

local thinks = {}

local NONE, exact, number = Track.NONE, Track.exact, Track.number
local MOST_TARGETS, NOTHING = 16, {}
-- About the memory of a trace's own table, and for each of its aims, faults and notes, and a new setup's decisions.
local TABLE_BYTES = 200

-- Most targets are free, and to look for copies of each would cost as much as the think.
local function holders_of(archive, brain, claim, target)
  local claims = brain._options.claims
  local held = claims._held[claim.name or ""]
  if not (held and held[target]) or claims:_others(brain, target, claim.name) == 0 then return nil end
  local names = {}
  for _, agent in ipairs(claims:holders(target, claim.name)) do
    if not rawequal(agent, brain.agent) then
      names[#names + 1] = Subject.name_of(agent, archive.name) or "another"
    end
  end
  return table.concat(names, ", ")
end

local function sight_of(archive, brain, decision, target)
  local params = loadouts.params(brain._loadout, decision.owner, decision)
  local context =
    { agent = brain.agent, target = target, world = brain.world, params = params, now = brain._now }
  local sight = describe.sight(decision) --[[@as whim.Input]]
  local ok, is_seen = pcall(sight.evaluate, sight, context, false)
  local x, y = Subject.position_of(archive, target)
  return ok and (is_seen and ":1" or ":0") .. (x and (":%s:%s"):format(number(x), number(y)) or "") or nil
end

-- What is asked about each target: who holds it, once for each name of a claim, and whether it is seen.
local function questions_of(setup)
  local questions, asked = {}, {}
  local function add(key, ask, about)
    questions[#questions + 1], asked[key] =
      not asked[key] and { key = key, ask = ask, about = about } or nil, true
  end
  for _, decision in ipairs(setup.decisions) do
    local claim, sight = decision.claim, describe.sight(decision)
    if claim and not claim.on then add("claim " .. (claim.name or ""), holders_of, claim) end
    if sight then add(sight, sight_of, decision) end
  end
  return questions
end

-- The answers, by a question's key and then by a place in the trace's values. Returns how many there are.
local function note_targets(archive, trace, brain)
  local values, count = trace.values, 0
  for _, question in ipairs(trace.setup.questions) do
    local ask, about = question.ask, question.about
    for place = 1, #values do
      local answer = values[place] and ask(archive, brain, about, values[place])
      if answer then
        trace[question.key] = trace[question.key] or {}
        trace[question.key][place], count = answer, count + 1
      end
    end
  end
  return count
end

--- Puts names in place of a trace's targets, which may move or go. Returns about how much memory it holds.
---@param archive whim.Archive
---@param trace table a whim.Trace that is complete
---@param brain whim.Agent
---@param has_own_setup boolean
---@return integer
function thinks.detach(archive, trace, brain, has_own_setup)
  local values, names, numbers, setup = trace.values, archive.target_names, trace.numbers, trace.setup
  if has_own_setup then setup.questions = questions_of(setup) end
  local tables = 1
    + (setup.questions[1] and note_targets(archive, trace, brain) or 0)
    + #setup.aims
    + (trace.faults and #trace.faults or 0)
    + (has_own_setup and #setup.decisions or 0)
  for i = 1, #values do
    local value = values[i]
    values[i] = names[value] or value and Subject.target_name(archive, value)
  end
  local bytes = type(numbers) == "string" and #numbers or Track.array_bytes(#numbers)
  return bytes + Track.array_bytes(#values) + TABLE_BYTES * tables
end

local function reading(consideration, seen)
  local input = exact(seen.input)
  if not consideration.curve._code then return ("%s:%s:%s"):format(input, exact(seen.x), exact(seen.y)) end
  return consideration.from and not inputs.range(consideration) and input .. ":" .. exact(seen.x) or input
end

-- What rules it out whatever its score.
local function out_of(option)
  if not reasons.SCORED[option.status] then return option.status end
  -- An order overrules whatever that is.
  if option._veto then return option._veto.kind end
  if option.error or not (option._place and option.weight and option.rank) then return "unscored" end
  for i = 1, #option._decision.considerations do
    if not (option.considerations[i] and option.considerations[i].y) then return "unscored" end
  end
end

local function write_score(option, out)
  local score, decision = number(option.score, "%.6g"), option._decision
  if out or not (type(decision.weight) == "table" or option._first_rank) then return score end
  return ("%s:%s:%s"):format(score, exact(option.weight), exact(option._first_rank or decision.rank))
end

local function write_target(option, trace)
  if option.target == nil then return NONE end
  local decision, place = option._decision, option._target_place
  local holders = decision.claim and not decision.claim.on and trace["claim " .. (decision.claim.name or "")]
  holders = holders and holders[place]
  return ("%s:%d:%s%s"):format(
    Subject.target_token(option.target, option._position),
    option._position,
    holders and Track.word(holders) or "",
    (trace[describe.sight(decision)] or NOTHING)[place] or ""
  )
end

local function add_option(group, option, trace)
  local out = out_of(option)
  local detail = out and (option.error or option._veto and option._veto.written)
  local terms = {
    (option.status == "chosen" and "w" or "") .. (option.current and "c" or ""),
    out or "",
    detail and Track.word(detail) or "",
    exact(option.rank or 0),
    exact(option.momentum),
    exact(option.priority),
  }
  for _, rule in ipairs(option.priorities) do
    terms[#terms + 1] = Track.word(rule.name) .. ":" .. number(rule.multiplier)
  end
  group[#group + 1] = write_target(option, trace)
  group[#group + 1] = table.concat(terms, ":")
  group[#group + 1] = write_score(option, out)
  for i, consideration in ipairs(option._decision.considerations) do
    group[#group + 1] = out and NONE or reading(consideration, option.considerations[i])
  end
end

-- Those that have scores come first, since only they can win with other numbers.
local function is_worthier(a, b)
  local is_scored = reasons.SCORED[a.status]
  if is_scored ~= reasons.SCORED[b.status] then return is_scored or false end
  return reasons.is_better(a, b)
end

local function write_decision(id, options, trace)
  local group, left_out, omitted, scored = { ("%d"):format(id), NONE }, {}, 0, 0
  for i, option in ipairs(options[MOST_TARGETS + 1] and order.sorted(options, is_worthier) or NOTHING) do
    if i > MOST_TARGETS and not (option.current or option.status == "chosen") then
      left_out[option], omitted, scored =
        true, omitted + 1, scored + (reasons.SCORED[option.status] and 1 or 0)
    end
  end
  for _, option in ipairs(options) do
    if not left_out[option] then add_option(group, option, trace) end
  end
  group[2] = ("%d:%d"):format(omitted, scored)
  return group
end

local function write_stray_error(think, faults)
  local errors = {}
  for i, fault in ipairs(faults) do
    errors[i] = fault.message
  end
  local stray = reasons.stray_error(think.options, errors)
  return stray and Track.word(stray)
end

local function write_head(think, method, faults)
  local has_passed = not think.commit or think.now - think.started >= think.commit - limits.time_tolerance
  local rank, share = has_passed and "" or exact(think.start_rank), think.start_share
  return {
    ("%s:%s:%d:%d"):format(method.name, exact(method.cutoff), method.top, method.ties_first and 1 or 0),
    think.held or NONE,
    rank .. ":" .. (share < 0 and "" or exact(share)),
    faults and write_stray_error(think, faults) or nil,
  }
end

local function best_of(options)
  local best = options[1]
  for i = 2, #options do
    if reasons.is_better(options[i], best) then best = options[i] end
  end
  return best
end

-- One that a live page has patched points to the game's own, from which the page's changes count.
local function define(archive, decision)
  local original = archive.originals[decision.owner]
  return archive:define(decision, function()
    local described = describe.decision(decision)
    described.original = original and define(archive, original.by_name[decision.name]) or nil
    archive.packages[decision.owner] = true
    return described
  end)
end

---@param subject whim.Subject
---@param trace whim.Trace that is detached
---@param tick integer
---@return whim.TokenGroups? nil if the recording has no room for its decisions
function thinks.encode(subject, trace, tick)
  local archive, think, lists = subject.archive, traces.read(trace), {}
  local entry = { write_head(think, trace.setup.method, trace.faults) }
  for _, option in ipairs(think.options) do
    lists[option._decision] = lists[option._decision] or {}
    table.insert(lists[option._decision], option)
  end
  for i, decision in ipairs(trace.setup.decisions) do
    local id, options = define(archive, decision), lists[decision]
    if not id then return nil end
    entry[i + 1] = write_decision(id, options, trace)
    archive:label(decision.name)
    archive.unchosen:offer(id, best_of(options), think, subject, tick)
  end
  return entry
end

return thinks
