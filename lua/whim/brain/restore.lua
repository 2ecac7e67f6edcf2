-- Reads what save.lua wrote into a copy of the brain, which takes its place only if all is well.
local activity = require "whim.brain.activity"
local core = require "whim.backend"
local decision = require "whim.package.decision"
local format = require "whim.brain.format"
local grants = require "whim.brain.grants"
local ledger = require "whim.brain.ledger"
local limits = require "whim.support.limits"
local link = require "whim.brain.link"
local merge = require "whim.support.merge"
local packages = require "whim.package.class"
local references = require "whim.brain.references"
local rules = require "whim.brain.rules"
local saved = require "whim.support.saved"
local settle = require "whim.brain.settle"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

local PLACE = "brain:restore"
local NEVER = -math.huge
local WORD = { whole = true, min = 0, max = 2 ^ 32 - 1 }
local ZERO_OR_MORE = { min = 0 }

local function damaged(name)
  return "the save is damaged: its " .. name
end

local function records(name, list)
  return ipairs(saved.read_records(PLACE, name, list))
end

local function number(name, data, rule)
  return saved.read_number(PLACE, name, data, rule) + 0.0
end

local function optional(name, data, rule)
  return data ~= nil and number(name, data, rule) or nil
end

local function time(name, data)
  return saved.read_time(PLACE, name, data)
end

local function since(record)
  return record.since ~= nil and time("since", record.since) or nil
end

local function uid_of(name, record)
  local package = validate.name(PLACE, damaged(name .. "'s package"), record.package)
  return decision.uid(package, validate.name(PLACE, damaged(name .. "'s decision"), record.decision))
end

local function known_packages(present, list)
  local known = {}
  for _, contents in ipairs(present.made_with) do
    known[contents.name] = packages.latest(contents)
  end
  for _, holding in ipairs(present.holdings) do
    known[holding.contents.name] = packages.latest(holding.contents)
  end
  for i, package in ipairs(validate.list(PLACE, "packages", list)) do
    local contents = packages.check(PLACE, ("packages[%d]"):format(i), package)
    known[contents.name] = contents
  end
  return known
end

local function read_holdings(own, data, known, actions, find)
  for _, record in records("packages", data.packages) do
    local contents = known[validate.name(PLACE, damaged "package's name", record.name)]
    for _, written in records("grants", record.grants) do
      local grant = contents
        and {
          source = references.read(PLACE, "source", written.source, find),
          params = references.read(PLACE, "params", written.params, find),
          duration = optional("duration", written.duration, ZERO_OR_MORE),
          since = since(written),
        }
      if grant and written.params ~= nil and type(grant.params) ~= "table" then
        saved.damaged(PLACE, "params")
      end
      -- Nobody could ever take back the grant of a source that is gone.
      if grant and (grant.source ~= nil or written.source == nil) then
        grants.enter(PLACE, own, actions, contents, grant).since = since(record)
      end
    end
  end
end

-- A package that the brain is made with now, and was not then, is a mod installed since the save.
local function keep_new_packages(own, data, known, actions)
  local old, position = {}, 0
  if data.made_with == nil then saved.damaged(PLACE, "made_with") end
  for _, name in ipairs(validate.list(PLACE, damaged "made_with", data.made_with)) do
    old[validate.name(PLACE, damaged "package's name", name)] = true
  end
  for _, record in ipairs(data.packages) do
    old[record.name] = true
  end
  for _, contents in ipairs(own.made_with) do
    if not old[contents.name] then
      old[contents.name] = grants.enter(PLACE, own, actions, known[contents.name], {})
      table.insert(own.holdings, position + 1, table.remove(own.holdings))
    end
    for i, holding in ipairs(own.holdings) do
      if holding.contents.name == contents.name then position = i end
    end
  end
end

local function list_dropped(own, data)
  local held, dropped = {}, {}
  for _, holding in ipairs(own.holdings) do
    held[holding.contents.name] = true
  end
  for _, record in ipairs(data.packages) do
    if not held[record.name] then dropped[#dropped + 1] = record.name end
  end
  return dropped
end

local function read_rules(own, data, find)
  for _, record in records("priorities", data.priorities) do
    local multiplier = number("multiplier", record.multiplier, ZERO_OR_MORE)
    local definition = {
      [multiplier < 1 and "cut" or "boost"] = multiplier,
      name = record.name,
      tag = record.tag,
      decision = record.decision,
      target = references.read(PLACE, "target", record.target, find),
      when = references.read(PLACE, "when", record.when, find),
      duration = optional("duration", record.duration, ZERO_OR_MORE),
    }
    local ok, rule = try(rules.read, definition)
    if not ok then saved.damaged(PLACE, "priorities") end
    local key = rule.name
      or validate.number(PLACE, damaged "serial", record.serial, { whole = true, min = 1, max = own.serial })
    local is_copy = type(record.target) == "table" and record.target.pairs
    local is_lost = (rule.target == nil) ~= (record.target == nil)
      or (rule.when == nil) ~= (record.when == nil)
      or is_copy and not references.copies_target(rule, own.holdings)
    if not is_lost then
      table.insert(own.added, { rule = rule, key = key, duration = rule.duration, since = since(record) })
    end
  end
end

local function read_history(own, data, find)
  for _, record in records("retries", data.retries) do
    local ban = {
      uid = uid_of("retry", record),
      key = references.read(PLACE, "key", record.key, find),
      since = time("since", record.since),
      duration = record.duration == "infinity" and math.huge
        or number("duration", record.duration, ZERO_OR_MORE),
    }
    if (ban.key == nil) == (record.key == nil) and ban.key == ban.key then table.insert(own.bans, ban) end
  end
  own.rests, own.ended = {}, {}
  for _, record in records("rests", data.rests) do
    local thinks = validate.number(
      PLACE,
      damaged "thinks",
      record.thinks,
      { whole = true, min = 1, max = limits.resting_thinks }
    )
    local left = validate.number(PLACE, damaged "left", record.left, { whole = true, min = 0, max = thinks })
    own.rests[uid_of("rest", record)], own.resting = { thinks = thinks, left = left }, own.resting or left > 0
  end
  for _, record in records("ended", data.ended) do
    own.ended[uid_of("ending", record)] = time("time", record.time)
  end
end

local function read_current(copy, record, find)
  if type(record) ~= "table" or type(record.running) ~= "boolean" or type(record.forced) ~= "boolean" then
    saved.damaged(PLACE, "current")
  end
  local entry = copy._entry.link.by_uid[uid_of("current option", record)]
  local started, rank = time("started", record.started), number("rank", record.rank)
  local share = references.read_number(PLACE, "share", record.share)
  if not entry or copy._now == NEVER then return end
  local target
  if entry.decision.targets or record.forced and record.target ~= nil then
    target = references.read(PLACE, "target", record.target, find)
    if not target then return end
  end
  local _, _, _, _, seed, finishes = core.row_read(copy._row)
  core.row_write(copy._row, entry.index, started, rank, share, seed, finishes, record.running)
  copy._entry, copy._target, copy._key = entry, target or false, settle.key_of(copy, entry, target) or false
  copy._ledger.forced = record.forced
end

local function blank_copy(brain, data)
  local copy, empty = merge(brain), link.get({}, {})
  copy._row, copy._entry, copy._ledger = core.row_move(brain._row, empty.plan, 0), empty.idle, ledger.new {}
  copy._target, copy._key, copy._activity, copy._busy, copy._due = false, false, false, false, NEVER
  copy._now, copy._thought, copy._updated =
    time("now", data.now), time("thought", data.thought), time("updated", data.updated)
  local seed = validate.number(PLACE, damaged "seed", data.seed, WORD)
  core.row_write(
    copy._row,
    0,
    0,
    0,
    0,
    seed,
    validate.number(PLACE, damaged "finishes", data.finishes, WORD),
    false
  )
  copy._ledger.serial =
    validate.number(PLACE, damaged "serial", data.serial, { whole = true, min = 0, max = 2 ^ 53 })
  return copy
end

---@param brain whim.Brain
---@param data table
---@param options? { find?: function, packages?: whim.Package[] }
---@return string[] dropped
return function(brain, data, options)
  options = options == nil and {} or validate.keys(PLACE, options, { "find", "packages" }, "the options")
  validate.optional(PLACE, "find", options.find, "function")
  format.open(PLACE, "brain", data)
  local copy = blank_copy(brain, data)
  local own, present = copy._ledger, brain._ledger or ledger.new(brain._entry.link.packages)
  local known, actions = known_packages(present, options.packages), brain._options.actions
  own.made_with, own.watcher = present.made_with, present.watcher
  read_holdings(own, data, known, actions, options.find)
  keep_new_packages(own, data, known, actions)
  local dropped = list_dropped(own, data)
  read_rules(own, data, options.find)
  read_history(own, data, options.find)
  ledger.touch(copy)
  settle.apply(copy)
  if data.current ~= false then read_current(copy, data.current, options.find) end
  format.check_count(PLACE, data)
  if copy._entry.has_callbacks then
    local current = activity.new(copy, copy._now)
    copy._activity, current.restored, current.run.brain = current, true, brain
  end
  -- The last thing that allocates, so that the brain changes whole or not at all.
  if copy._marks ~= nil then brain._marks = brain._marks or false end
  saved.restore_rng(PLACE, brain._rng, data)
  for key, value in pairs(copy) do
    brain[key] = value
  end
  return dropped
end
