-- whim.tune: searches for numbers that meet the cases, writes them as patches, and has a real brain judge those.
local Model = require "whim.tools.tune.model"
local Search = require "whim.tools.tune.search"
local cases = require "whim.tools.cases"
local knobs = require "whim.tools.tune.knobs"
local patch = require "whim.patch"
local reasons = require "whim.explain.reasons"
local streams = require "whim.chance.streams"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.TuneOptions
---@field only? string[] the decisions that may change; all unless given
---@field keep? string[] those that may not
---@field seed? number|string 1 unless given
---@field pause? fun() called about every millisecond; `coroutine.yield` lets a game go on meanwhile

---@class whim.Change
---@field package string
---@field decision string
---@field consideration? string
---@field key string
---@field from number
---@field to number
---@field cases string[] the names of those that asked for it

---@class whim.Tuning
---@field ok boolean whether every case is met
---@field packages whim.Package[] with the changes, in the order given
---@field patches table[] the contents of a patch file, for each package that has changed
---@field changes whim.Change[]
---@field unmet { name: string, message: string }[]
---@field _count integer of the cases
---@field _passed integer before
local Tuning = { __name = "whim.tuning" }

local PLACE, OPTIONS = "whim.tune", { "only", "keep", "seed", "pause" }
local NAMES_SHOWN = 3
local OBSTACLES = {
  fixed = "No weight, range or curve can change that.",
  rank = "Ranks are not tuned (change one, or give the higher decision a min_score or a when).",
  score = "No numbers were found that change that.",
}

local function list_names(names)
  local shown = {}
  for i = 1, math.min(#names, NAMES_SHOWN) do
    shown[i] = names[i]:find "^case %d+$" and names[i] or text.quote(names[i])
  end
  return table.concat(shown, ", ") .. (#names > #shown and (" and %d more"):format(#names - #shown) or "")
end

function Tuning:__tostring()
  local rows, lines = {}, {}
  for i, change in ipairs(self.changes) do
    rows[i] = {
      (self.packages[2] and change.package .. ", " or "") .. change.decision,
      (change.consideration and text.shorten(change.consideration, 40) .. ": " or "") .. change.key,
      ("%s -> %s"):format(text.number(change.from), text.number(change.to)),
      change.cases[1] and "for " .. list_names(change.cases) or "",
    }
  end
  lines[1] = rows[1] and text.columns(rows)
  for _, each in ipairs(self.unmet) do
    lines[#lines + 1] = each.message
  end
  lines[#lines + 1] = ("%s: %d of %s met, and %d before"):format(
    cases.count(#self.changes, "change"),
    self._count - #self.unmet,
    cases.count(self._count, "case"),
    self._passed
  )
  return table.concat(lines, "\n")
end

-- The set of decisions that an option names, if it is given.
local function read_names(key, list, given)
  local known, named = {}, {}
  for _, contents in ipairs(given) do
    for _, decision in ipairs(contents.decisions) do
      known[#known + 1] = decision.name
    end
  end
  for _, name in ipairs(validate.list(PLACE, key, list)) do
    if cases.is_disabled(given, name) then known[#known + 1] = name end -- which no tuning changes
    named[validate.word(PLACE .. ", " .. key, "decision", name, known)] = true
  end
  return list and named
end

-- The game goes on during a pause. A result for a package that it has reloaded would undo that reload.
local function pauser(pause, given)
  return function()
    if pause then pause() end
    for _, contents in ipairs(given) do
      if contents.successor then
        validate.fail(PLACE, "package %s was reloaded meanwhile (start again)", text.quote(contents.name))
      end
    end
  end
end

-- Calls `take(index, verdict)` for each case. Raises if any is an error.
local function judge_all(all, given, pause, take)
  local errors = {}
  for index = 1, #all._list do
    local verdict = cases.judge(all, index, given)
    if verdict.status == "error" then
      errors[#errors + 1] = verdict.message
    else
      take(index, verdict)
    end
    pause()
  end
  if errors[1] then error(table.concat(errors, "\n"), 0) end
end

local function names_of(all, indexes)
  local names = {}
  for i, index in ipairs(indexes) do
    names[i] = cases.name(all, index)
  end
  return names
end

-- With its place, if another of the decision would read the same.
local function label(decision, part)
  local name = reasons.consideration_name(part.consideration, part.index)
  for i, each in ipairs(decision.considerations) do
    if i ~= part.index and reasons.consideration_name(each, i) == name then
      return ("#%d %s"):format(part.index, name)
    end
  end
  return name
end

local function add_changes(result, all, search, contents)
  local decisions = {}
  for _, knob in ipairs(search.model.knobs) do
    local decision, part, value = knob.mind.decision, knob.part, knob.holder[knob.slot]
    if decision.owner == contents and value ~= knob.start then
      decisions[decision.name] = knobs.write(knob, decisions[decision.name] or {})
      table.insert(result.changes, {
        package = contents.name,
        decision = decision.name,
        consideration = part and label(decision, part),
        key = knob.key,
        from = knob.start,
        to = value,
        cases = names_of(all, search:askers(knob)),
      })
    end
  end
  if not next(decisions) then return table.insert(result.packages, contents.package) end
  table.insert(result.patches, { kind = "patch", package = contents.name, decisions = decisions })
  table.insert(result.packages, patch(contents.package, decisions))
end

local function advise(all, remedy, obstacle)
  if not (remedy and remedy.broken[1]) then return OBSTACLES[obstacle] end
  return ("It conflicts with %s, which would fail in its place."):format(
    list_names(names_of(all, remedy.broken))
  )
end

-- Names those that could have met a case, had `only` and `keep` let them change.
local function blame_options(verdict, is_free)
  local names = {}
  for _, option in ipairs(verdict.explanation.options) do
    local name = option.decision
    local matters = option.status == "chosen"
      or reasons.SCORED[option.status] and cases.allows(verdict.case, option)
    if matters and not (is_free(option._decision) or names[name]) then
      names[#names + 1], names[name] = name, true
    end
  end
  return names[1]
      and (' It may be that "only" or "keep" is in the way: %s may not change.'):format(list_names(names))
    or ""
end

---@param packages any
---@param list any
---@param options? whim.TuneOptions
---@return whim.Tuning
return function(packages, list, options)
  local given, all = cases.packages(PLACE, packages), cases.read(PLACE, list)
  options = validate.keys(PLACE, options == nil and {} or options, OPTIONS, "the options")
  local only, keep = read_names("only", options.only, given), read_names("keep", options.keep, given) or {}
  local pause = pauser(validate.optional(PLACE, "pause", options.pause, "function"), given)
  local rng = streams.new(PLACE, options.seed == nil and 1 or options.seed)
  local result = { packages = {}, patches = {}, changes = {}, unmet = {}, _count = #all._list, _passed = 0 }
  local function is_free(decision)
    return (not only or only[decision.name]) and not keep[decision.name]
  end
  local model, obstacles = Model.new(given, is_free, pause), {}
  judge_all(all, given, pause, function(index, verdict)
    obstacles[index] = model:add(index, verdict)
    result._passed = result._passed + (verdict.status == "pass" and 1 or 0)
  end)
  -- The model takes a tie for a loss, even one that the brain always settles as the case wants.
  if result._passed < result._count then model:seal() end
  local search = Search.run(model, rng)
  for _, contents in ipairs(given) do
    add_changes(result, all, search, contents)
  end
  local remedies = search:remedies()
  judge_all(all, cases.packages(PLACE, result.packages), pause, function(index, verdict)
    if verdict.status == "pass" then return end
    local message = verdict.message .. " " .. advise(all, remedies[index], obstacles[index])
    if obstacles[index] == "score" then message = message .. blame_options(verdict, is_free) end
    table.insert(result.unmet, { name = verdict.name, message = message })
  end)
  result.ok = not result.unmet[1]
  return setmetatable(result, Tuning)
end
