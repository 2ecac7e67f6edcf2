-- Brings an agent's loadout up to date with its holdings.
local Claims = require "whim.agent.claims"
local activity = require "whim.agent.activity"
local holdings = require "whim.agent.holdings"
local loadouts = require "whim.plan.loadout"
local packages = require "whim.package.class"
local targets = require "whim.agent.targets"

local refresh = {}

-- An agent with no holdings keeps no clock for a package, so a first timed priority starts one in every agent.
local function follow_reloads(agent)
  local own = agent._holdings
  if not (loadouts.is_stale(agent._loadout) or own and own.dirty and packages.reloads > 0) then return end
  own = holdings.of(agent)
  for _, holding in ipairs(own.packages) do
    local old = holding.contents
    if old.successor then
      own.dirty, own.due, holding.since = true, -math.huge, old.is_timed and holding.since or nil
      holding.contents = packages.latest(old)
      holdings.await_think(holding, own)
    end
  end
end

local function forbid(loadout, note)
  local _, index = loadouts.find(loadout, note.package, note.decision)
  if index then loadouts.multiply(loadout, index, note.key, 0) end
end

local function draft(own)
  local loadout = loadouts.draft(own.packages)
  for _, retry in ipairs(own.retries) do
    forbid(loadout, retry)
  end
  for uid, penalty in pairs(own.penalties) do
    if penalty.left > 0 then
      forbid(loadout, penalty)
    elseif not loadout.part_of[penalty.package] then
      own.penalties[uid] = nil
    end
  end
  return loadout
end

local function rebuild(agent, own)
  local loadout, rules = agent._loadout, own.appended or {}
  local extends = not own.dirty and loadout.draft
  -- If memory runs out on the way, the next call starts again.
  own.dirty, own.appended = true, false
  if not extends then
    -- The index is made again on demand, without the targets of priorities that have gone.
    loadout, rules, own.matching = draft(own), holdings.rules(own, agent._now), nil
  end
  loadouts.prioritize(loadout, rules, function(decision, rule)
    return targets.key(agent, decision, rule.target, loadout)
  end)
  local old = agent._decision
  local is_lost = old
    and type(old.cooldown) == "table"
    and not loadouts.find(loadout, old.owner.name, old.name)
  agent:_equip(loadouts.seal(loadout), old and is_lost and agent:_read_time(old, "cooldown") or nil)
  own.dirty = false
  if not agent._decision then activity.switch(agent, agent._now, "lost package") end
  if agent._options.claims and not Claims._suits(agent._ticket, agent._decision) then
    agent:_follow_claim()
  end
end

--- Drops what has run out, and stops the current option if its decision is gone.
---@param agent whim.Agent
function refresh.apply(agent)
  -- The stop may give or take something.
  for _ = 1, 2 do
    follow_reloads(agent)
    local own = agent._holdings
    if own and agent._now >= own.due then holdings.expire(own, agent._now) end
    if not (own and (own.dirty or own.appended)) then return end
    rebuild(agent, own)
  end
end

--- The same before a think, which starts the clocks that wait for one.
---@param agent whim.Agent
function refresh.for_think(agent)
  follow_reloads(agent)
  if agent._holdings then holdings.start_clocks(agent._holdings, agent._now) end
  refresh.apply(agent)
end

return refresh
