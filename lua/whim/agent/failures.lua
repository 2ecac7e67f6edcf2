-- What sits out after it has gone wrong: an option that failed waits for its `retry`, and a decision
-- whose action raised pays a penalty of a few thinks.
local holdings = require "whim.agent.holdings"
local limits = require "whim.support.limits"
local targets = require "whim.agent.targets"

local failures = {}

local NONE = {}
local WORTH_A_RETRY = { failure = true, blocked = true, timeout = true, authority_mismatch = true }
failures.WORTH_A_RETRY = WORTH_A_RETRY

--- Those of an agent's retries of a decision whose targets are gone, once there are many. Without this, an
--- agent that fails at one passing target after another would remember them all.
---@param agent whim.Agent
---@param decision whim.Decision
---@param retries whim.DecisionNote[]
---@return table<whim.DecisionNote, boolean>
function failures.find_gone(agent, decision, retries)
  local is_listed = decision.targets
    and #retries >= limits.pending_retries
    and targets.listed(agent, decision)
  if not is_listed then return NONE end
  local gone = {}
  for _, retry in ipairs(retries) do
    local is_its = retry.decision == decision.name and retry.package == decision.owner.name
    gone[retry] = is_its and retry.key ~= nil and not is_listed(retry.key) or nil
  end
  return gone
end

local function is_among(retry, gone)
  return gone[retry]
end

--- Has an option sit out, in an agent that keeps its own holdings.
---@param agent whim.Agent
---@param decision whim.Decision
---@param key any
---@param now number
---@param duration number
function failures.add_retry(agent, decision, key, now, duration)
  local own = holdings.of(agent)
  holdings.remove_if(own.retries, is_among, failures.find_gone(agent, decision, own.retries))
  local retry = { package = decision.owner.name, decision = decision.name, since = now, duration = duration }
  retry.key, own.dirty = key, true
  holdings.note_due(retry, own, now)
  table.insert(own.retries, retry)
end

local function begin_retry(agent, decision, now)
  local duration = decision.retry --[[@as number]]
  if type(duration) == "table" then duration = agent:_read_time(decision, "retry") or 0 end
  if duration ~= 0 then agent:_add_retry(decision, decision.targets and agent._key or nil, now, duration) end
end

local function add_penalty(agent, decision)
  local own = holdings.of(agent)
  local last = own.penalties[decision.uid]
  local thinks = last and math.min(2 * last.thinks, limits.resting_thinks) or 1
  own.penalties[decision.uid] =
    { package = decision.owner.name, decision = decision.name, thinks = thinks, left = thinks }
  own.dirty, own.penalized = true, true
end

--- Notes how the current option has ended.
---@param agent whim.Agent
---@param now number
---@param ending whim.Status
---@param raised? boolean whether one of its callbacks did
function failures.note(agent, now, ending, raised)
  local decision = agent._decision --[[@as whim.Decision]]
  if WORTH_A_RETRY[ending] and decision.retry ~= 0 then begin_retry(agent, decision, now) end
  local penalty = agent._holdings and agent._holdings.penalties[decision.uid]
  if raised then
    add_penalty(agent, decision)
  elseif penalty then
    -- An order can run a decision that is still sitting out.
    local own = holdings.of(agent)
    own.dirty, own.penalties[decision.uid] = own.dirty or penalty.left > 0, nil
  end
end

--- Counts a think against each decision that is sitting out.
---@param own whim.Holdings
function failures.count_think(own)
  own.penalized = false
  for _, penalty in pairs(own.penalties) do
    own.dirty = own.dirty or penalty.left == 1
    penalty.left = math.max(penalty.left - 1, 0)
    own.penalized = own.penalized or penalty.left > 0
  end
end

return failures
