-- Writes a brain down as plain data. Packages and decisions go by name.
local core = require "whim.backend"
local decision = require "whim.package.decision"
local format = require "whim.brain.format"
local ledger = require "whim.brain.ledger"
local merge = require "whim.support.merge"
local order = require "whim.support.order"
local packages = require "whim.package.class"
local references = require "whim.brain.references"
local saved = require "whim.support.saved"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local PLACE = "brain:save"

local function number(value)
  return value and saved.write_number(value)
end

-- A clock is left out unless something depends on it, so that brains which are alike save alike.
local function timed(clock, record)
  record.duration, record.since = number(clock.duration), clock.duration and number(clock.since)
  return record
end

local function named(uid, record)
  record.package, record.decision = decision.split_uid(uid)
  return record
end

local function map(list, write, id, extra)
  local written = {}
  for i, each in ipairs(list) do
    written[i] = write(each, id, extra)
  end
  return written
end

local function write_holding(holding, id)
  local grants, name = {}, holding.contents.name
  for i, grant in ipairs(holding.grants) do
    grants[i] = timed(grant, {
      source = references.write(PLACE, "the source of the package " .. text.quote(name), grant.source, id),
      params = references.write_params(
        PLACE,
        ("in the package %s, params"):format(text.quote(name)),
        grant.params,
        id
      ),
    })
  end
  local is_timed = ledger.is_timed(holding.contents) and ledger.is_timed(packages.latest(holding.contents))
  return { name = name, grants = grants, since = is_timed and number(holding.since) or nil }
end

local function name_of(contents)
  return contents.name
end

local function write_rule(added, id, holdings)
  local rule = added.rule
  local when = rule.when and (rule.when.fn or rule.when.tree.source)
  if type(when) == "function" and not (id and id(when)) then
    validate.fail(
      PLACE,
      "the when of an added priority is a function (write it as an expression, or give it an id)"
    )
  end
  local depth = references.copies_target(rule, holdings) and 1 or nil
  return timed(added, {
    name = rule.name,
    serial = not rule.name and added.key or nil,
    multiplier = number(rule.multiplier),
    tag = rule.tag,
    decision = rule.decision,
    target = references.write(PLACE, "the target of a priority", rule.target, id, depth),
    when = references.write(PLACE, "the when of a priority", when, id),
  })
end

local function write_ban(ban, id)
  local record = named(ban.uid, timed(ban, {}))
  record.key = references.write(PLACE, "a target that failed " .. text.quote(record.decision), ban.key, id)
  return record
end

local function write_current(brain, own, id)
  local entry = brain._entry
  if not entry.decision then return false end
  local _, started, rank, share, _, _, running = core.row_read(brain._row)
  local name = "the target of " .. text.quote(entry.name)
  return named(entry.decision.uid, {
    target = references.write(PLACE, name, brain._target or nil, id, entry.decision.id and 1),
    started = number(started),
    -- An order has no score, and leaves these as the option before it had them.
    rank = own.forced and 0 or number(rank),
    share = own.forced and 0 or number(share),
    running = running,
    forced = own.forced,
  })
end

local function write_endings(brain, own)
  local times, written = merge(own.ended), {}
  for _, entry in ipairs(brain._entry.link.entries) do
    local time = core.row_ended(brain._row, entry.index)
    times[entry.decision.uid] = time > -math.huge and time or nil
  end
  for i, uid in ipairs((order.keys(times))) do
    written[i] = named(uid, { time = number(times[uid]) })
  end
  return written
end

local function write_rests(own)
  return map(order.keys(own.rests or {}), function(uid)
    return named(uid, { thinks = own.rests[uid].thinks, left = own.rests[uid].left })
  end)
end

---@param brain whim.Brain
---@param options? { id?: function }
---@return table
return function(brain, options)
  options = options == nil and {} or validate.keys(PLACE, options, { "id" }, "the options")
  local id = validate.optional(PLACE, "id", options.id, "function")
  local own = brain._ledger or ledger.new(brain._entry.link.packages)
  local _, _, _, _, seed, finishes = core.row_read(brain._row)
  if own.queue then
    validate.fail(PLACE, "a callback's call to this brain is still waiting (save after the think or update)")
  end
  return format.seal("brain", {
    rng = brain._rng:save(),
    seed = seed,
    finishes = finishes,
    now = number(brain._now),
    thought = number(brain._thought),
    updated = number(brain._updated),
    current = write_current(brain, own, id),
    made_with = map(own.made_with, name_of),
    packages = map(own.holdings, write_holding, id),
    priorities = map(own.added, write_rule, id, own.holdings),
    serial = own.serial,
    retries = map(own.bans, write_ban, id),
    rests = write_rests(own),
    ended = write_endings(brain, own),
  })
end
