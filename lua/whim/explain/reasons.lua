-- Gives each explained option its status, and the reason for it in words.
local merge = require "whim.support.merge"
local priority = require "whim.package.priority"
local source = require "whim.expression.source"
local text = require "whim.support.text"

---@alias whim.OptionStatus
---| "chosen"
---| "outscored" another option of its rank won, by score, tie, order or draw
---| "outranked"
---| "waiting" a commitment or an order keeps the current option
---| "zero" it scores 0
---| "min_score"
---| "when"
---| "start_when"
---| "claimed" others hold all the claims that its limit allows
---| "no_targets"
---| "cooldown"
---| "retry" it failed or raised, and sits out
---| "asleep" its package's `when` is false
---| "replaced"
---| "error"

local reasons = {}

--- The statuses of options that could have been chosen.
reasons.COMPETING = { chosen = true, outscored = true, outranked = true, waiting = true }
--- Those of options that nothing but their score may have ruled out.
reasons.SCORED = merge(reasons.COMPETING, { zero = true, min_score = true })

local function exclusion(option)
  local decision = option._decision
  return option._is_cooling and "cooldown"
    or option.error and "error"
    or option._veto and option._veto.kind
    or decision.targets and option._position == 0 and "no_targets"
    or (option._retry or option._penalty) and "retry"
    or option.score <= 0 and "zero"
    or option.score < decision.min_score and "min_score"
end

local function loss(option, chosen, held)
  if not chosen then return "outscored" end
  if held == "force" then return "waiting" end
  local is_ahead = option.rank > chosen.rank or option.rank == chosen.rank and option.score > chosen.score
  return held and is_ahead and "waiting" or option.rank < chosen.rank and "outranked" or "outscored"
end

---@param option whim.ExplainedOption
---@param think whim.TracedThink
---@return whim.OptionStatus
function reasons.status(option, think)
  return option == think.chosen and "chosen" or exclusion(option) or loss(option, think.chosen, think.held)
end

--- The order in which options are shown.
---@param a whim.ExplainedOption
---@param b whim.ExplainedOption
---@return boolean
function reasons.is_better(a, b)
  local a_competes, b_competes = reasons.COMPETING[a.status] or false, reasons.COMPETING[b.status] or false
  if a_competes ~= b_competes then return a_competes end
  if a_competes and a.rank ~= b.rank then return (a.rank or -math.huge) > (b.rank or -math.huge) end
  if a.score ~= b.score then return a.score > b.score end
  return a.status == "chosen" and b.status ~= "chosen"
end

---@param consideration whim.Consideration
---@param index integer
---@return string
function reasons.consideration_name(consideration, index)
  return consideration.name or source.written(consideration.input) or "consideration " .. index
end

local function short(number)
  return text.number(number, "%.4g")
end

local function time_left(left)
  return left == math.huge and "for good" or "for another " .. short(left)
end

-- What holds its score down, as clauses that each start with "; ".
local function handicaps(option)
  local clauses, least, name = {}, { y = 1 }, nil
  if type(option._decision.weight) == "table" then clauses[1] = "; its weight is " .. short(option.weight) end
  for _, rule in ipairs(option.priorities) do
    local clause = ("; a cut (%s) multiplies it by %s"):format(text.plain(rule.name), short(rule.multiplier))
    clauses[#clauses + 1] = rule.multiplier < 1 and clause or nil
  end
  for i, each in ipairs(option.considerations) do
    local written = option._decision.considerations[i]
    if each.y and each.y < least.y and not (written.add or written.rank) then
      least, name = each, reasons.consideration_name(written, i)
    end
  end
  local clause = "; its weakest consideration is %s, which gives %s for an input of %s"
  clauses[#clauses + 1] = name and clause:format(text.quote(name), short(least.y), short(least.input))
  return table.concat(clauses)
end

local function its_when(option)
  local key, written = option.status == "start_when" and "start_when" or "when", option._veto.written
  return "its " .. key .. (written and " " .. text.quote(written) or "")
end

local function winner(option, think)
  local chosen = think.chosen
  return option._decision == chosen._decision and "another of its targets" or text.quote(chosen.decision)
end

-- For each status, a format and its arguments.
---@type table<whim.OptionStatus, fun(option: whim.ExplainedOption, think: whim.TracedThink): string, ...>
local WORDS = {}

function WORDS.chosen(option, think)
  return think.held == "force" and "it was forced" or "it scores %s", short(option.score)
end

function WORDS.outscored(option, think)
  local chosen, score = think.chosen, short(option.score)
  -- But for an error, only an input that changes as it is read leaves a live option with no winner.
  if not chosen then
    return think.held == "error" and "an error stopped the think" or "its inputs keep changing"
  end
  local other = winner(option, think)
  if option.score == chosen.score then return "it ties at %s with %s, which was taken", score, other end
  if option.score > chosen.score then
    return "it scores %s, but the selection method took %s", score, other
  end
  local momentum = chosen.momentum > 0 and (" (with a momentum of %s)"):format(short(chosen.momentum)) or ""
  local gap, best = short(chosen.score - option.score), short(chosen.score) .. momentum
  return "it scores %s and loses by %s to %s at %s%s", score, gap, other, best, handicaps(option)
end

function WORDS.outranked(option, think)
  return "its rank of %s is below the %s of %s",
    short(option.rank),
    short(think.chosen.rank),
    winner(option, think)
end

function WORDS.waiting(option, think)
  if think.held == "force" then return "%s was forced, and has not ended", winner(option, think) end
  local left = think.commit - (think.now - think.started)
  return "the brain is committed to %s %s",
    winner(option, think),
    left < math.huge and time_left(left) or "until it ends"
end

function WORDS.zero(option)
  return "it scores 0%s", handicaps(option)
end

function WORDS.min_score(option)
  local least = short(option._decision.min_score)
  return "it scores %s, under its min_score of %s%s", short(option.score), least, handicaps(option)
end

function WORDS.when(option)
  return "%s is false", its_when(option)
end

WORDS.start_when = WORDS.when

function WORDS.claimed(option)
  local name = option._veto.written
  return "it is claimed by others%s", name and (", up to the limit of %s"):format(text.quote(name)) or ""
end

function WORDS.no_targets()
  return "it has no targets"
end

function WORDS.cooldown(option, think)
  return "it is on cooldown %s", time_left(option._ended + option._cooldown - think.now)
end

function WORDS.retry(option, think)
  local retry, left = option._retry, option._penalty
  if retry then
    return "it failed, and waits to retry %s", time_left(retry.since + retry.duration - think.now)
  end
  return "its action raised an error, and it sits out %d more think%s", left, left > 1 and "s" or ""
end

function WORDS.asleep(option)
  return "its package sleeps: %s is false", its_when(option)
end

function WORDS.replaced(option)
  return "it is replaced by the package %s", text.quote(option._veto.written)
end

function WORDS.error(option)
  return "an input failed: %s", option.error
end

--- An option's status, as a clause.
---@param option whim.ExplainedOption
---@param think whim.TracedThink
---@return string
function reasons.reason(option, think)
  return string.format(WORDS[option.status](option, think))
end

--- Why a rule reaches none of the decisions, and the word that it may have meant. Nil if it reaches one.
---@param rule whim.Rule
---@param decisions whim.Decision[]
---@return string? reason
---@return string? nearest
function reasons.unmatched(rule, decisions)
  local tags, names = {}, {}
  for _, decision in ipairs(decisions) do
    if priority.reaches(rule, decision) then return nil end
    names[decision.name] = true
    for tag in pairs(decision.tags) do
      tags[tag] = true
    end
  end
  local missing, nearest = "none has all that it asks for", nil
  if rule.tag and not tags[rule.tag] then
    missing, nearest = "none has the tag " .. text.quote(rule.tag), text.nearest(rule.tag, text.names(tags))
  elseif rule.decision and not names[rule.decision] then
    missing, nearest =
      "none is named " .. text.quote(rule.decision), text.nearest(rule.decision, text.names(names))
  end
  return "it matches no decision: " .. missing, nearest
end

--- The option that speaks for all those of a decision, if it has any.
---@param options whim.ExplainedOption[] best first
---@param name string
---@return whim.ExplainedOption?
function reasons.best(options, name)
  local best
  for _, option in ipairs(options) do
    if option.decision == name and (not best or option.status == "chosen" or best.status == "replaced") then
      best = option
    end
  end
  return best
end

--- In place of `why_not`, for a decision that the brain does not hold.
---@param name string
---@param held string[] the names of those that it does
---@return string
function reasons.not_held(name, held)
  local hint = text.hint(name, held, "is its package not granted just now?")
  return ("%s is not chosen: the brain holds no such decision%s."):format(text.quote(name), hint)
end

--- The same, for a target that it does not list.
---@param name string
---@param decision whim.Decision
---@return string
function reasons.not_listed(name, decision)
  local reason = decision.targets and "that is not among its targets" or "it takes no target"
  return ("%s is not chosen for that target: %s."):format(text.quote(name), reason)
end

---@param name string
---@param best? whim.ExplainedOption the one to speak of
---@return string
function reasons.why_not(name, best)
  if not best then return ("%s is not chosen: its package has run out."):format(text.quote(name)) end
  return ("%s is %s: %s."):format(
    text.quote(name),
    best.status == "chosen" and "chosen" or "not chosen",
    best.reason
  )
end

--- The first of a think's errors that rules no option out, as in a priority's `when`.
---@param options whim.ExplainedOption[]
---@param errors string[]
---@return string?
function reasons.stray_error(options, errors)
  local is_shown = {}
  for _, option in ipairs(options) do
    is_shown[option.error or false] = true
  end
  for _, message in ipairs(errors) do
    if not is_shown[message] then return message end
  end
end

return reasons
