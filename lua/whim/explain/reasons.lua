-- Gives each explained option its status, and the reason for it in words.
local priority = require "whim.package.priority"
local text = require "whim.support.text"

---@alias whim.OptionStatus
---| "chosen"
---| "outscored" another option of its rank won, by score, tie, order or draw
---| "outranked"
---| "waiting" a commitment or an order keeps the current option
---| "zero" it scores 0
---| "min_score"
---| "when"
---| "no_targets"
---| "cooldown"
---| "retry" it failed or raised, and sits out
---| "asleep" its package's `when` is false
---| "replaced"
---| "error"

local reasons = {}

--- The statuses of options that could have been chosen.
reasons.COMPETING = { chosen = true, outscored = true, outranked = true, waiting = true }

local function short(number)
  return text.number(number, "%.4g")
end

local function set(option, status, reason, ...)
  option.status, option.reason = status, reason:format(...)
end

local function time_left(left)
  return left == math.huge and "for good" or "for another " .. short(left)
end

---@param option whim.ExplainedOption
---@param ended number
---@param now number
function reasons.cooldown(option, ended, now)
  set(option, "cooldown", "it is on cooldown %s", time_left(ended + option._decision.cooldown - now))
end

local function weakest(option)
  local found
  for _, each in ipairs(option.considerations) do
    local multiplies = each.y and each.y < 1 and not (each.add or each.rank)
    if multiplies and (not found or each.y < found.y) then found = each end
  end
  return found
end

-- What holds its score down, as clauses that each start with "; ".
local function handicaps(option)
  local clauses, least = {}, weakest(option)
  for _, rule in ipairs(option.priorities) do
    if rule.multiplier < 1 then
      clauses[#clauses + 1] = ("; a cut (%s) multiplies it by %s"):format(
        text.plain(rule.name),
        short(rule.multiplier)
      )
    end
  end
  if least then
    local clause = "; its weakest consideration is %s, which gives %s for an input of %s"
    clauses[#clauses + 1] = clause:format(text.quote(least.name), short(least.y), short(least.input))
  end
  return table.concat(clauses)
end

local function veto_reason(option, veto)
  if veto.kind == "replaced" then
    return set(option, "replaced", "it is replaced by the package %s", text.quote(veto.written))
  end
  option._condition = veto.condition
  local condition = veto.written and " " .. text.quote(veto.written) or ""
  if veto.kind == "asleep" then
    return set(option, "asleep", "its package sleeps: its when%s is false", condition)
  end
  set(option, "when", "its when%s is false", condition)
end

local function sits_out(option, penalty, retry, now)
  if retry then
    set(option, "retry", "it failed, and waits to retry %s", time_left(retry.since + retry.duration - now))
  elseif penalty and penalty.left > 0 then
    local reason = "its action raised an error, and it sits out %d more think%s"
    set(option, "retry", reason, penalty.left, penalty.left > 1 and "s" or "")
  end
  return option.status
end

--- Gives a status to an option that is out of the running, and leaves the others without.
---@param option whim.ExplainedOption
---@param veto? whim.Term
---@param penalty? whim.DecisionNote
---@param retry? whim.DecisionNote
---@param now number
function reasons.exclusion(option, veto, penalty, retry, now)
  local decision = option._decision
  if option.error then return set(option, "error", "an input failed: %s", option.error) end
  if veto then return veto_reason(option, veto) end
  if decision.targets and option._position == 0 then return set(option, "no_targets", "it has no targets") end
  if sits_out(option, penalty, retry, now) then return end
  if option.score <= 0 then return set(option, "zero", "it scores 0%s", handicaps(option)) end
  if option.score < decision.min_score then
    local reason = "it scores %s, under its min_score of %s%s"
    set(option, "min_score", reason, short(option.score), short(decision.min_score), handicaps(option))
  end
end

local function loss(option, chosen, held, elapsed)
  local winner = option._decision == chosen._decision and "another of its targets"
    or text.quote(chosen.decision)
  if held == "force" then return set(option, "waiting", "%s was forced, and has not ended", winner) end
  if held and (option.rank > chosen.rank or option.rank == chosen.rank and option.score > chosen.score) then
    local left = chosen._decision.commit - elapsed
    return set(
      option,
      "waiting",
      "the brain is committed to %s %s",
      winner,
      left < math.huge and time_left(left) or "until it ends"
    )
  end
  if option.rank < chosen.rank then
    return set(
      option,
      "outranked",
      "its rank of %s is below the %s of %s",
      short(option.rank),
      short(chosen.rank),
      winner
    )
  end
  if option.score >= chosen.score then
    local reason = option.score == chosen.score and "it ties at %s with %s, which was taken"
      or "it scores %s, but the selection method took %s"
    return set(option, "outscored", reason, short(option.score), winner)
  end
  local momentum = chosen.momentum > 0 and (" (with a momentum of %s)"):format(short(chosen.momentum)) or ""
  local scores = ("it scores %s and loses by %s"):format(
    short(option.score),
    short(chosen.score - option.score)
  )
  set(
    option,
    "outscored",
    "%s to %s at %s%s%s",
    scores,
    winner,
    short(chosen.score),
    momentum,
    handicaps(option)
  )
end

--- Gives a status to the chosen option, and to those that lost to it.
---@param options whim.ExplainedOption[]
---@param chosen? whim.ExplainedOption
---@param held? string
---@param elapsed number how long the current option has been
function reasons.contest(options, chosen, held, elapsed)
  if chosen then
    set(chosen, "chosen", held == "force" and "it was forced" or "it scores %s", short(chosen.score))
  end
  for _, option in ipairs(options) do
    if not option.status then
      -- Only an input that changes as it is read leaves a live option with no winner.
      if chosen then
        loss(option, chosen, held, elapsed)
      else
        set(option, "outscored", "its inputs keep changing")
      end
    end
  end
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

--- In place of `why_not`, for a decision that the brain does not hold.
---@param name string
---@param held string[] the names of those that it does
---@return string
function reasons.not_held(name, held)
  local hint = text.nearest(name, held) and text.hint(name, held) or " (is its package not granted just now?)"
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

return reasons
