-- Judges cases by what a real brain chooses in them. whim.test reports that, and whim.tune goes by it.
local locate = require "whim.load.locate"
local packages = require "whim.package.class"
local read_cases = require("whim.load.cases").read
local reasons = require "whim.explain.reasons"
local replay = require "whim.tools.cases.replay"
local situation = require "whim.tools.cases.situation"
local text = require "whim.support.text"
local try = require "whim.support.try"
local validate = require "whim.support.validate"

---@class whim.CaseResult
---@field name string the case's, or its number
---@field status "pass"|"fail"|"error"
---@field message? string why it did not pass, after its file, line and name

--- A result, and what tuning needs.
---@class whim.Verdict: whim.CaseResult
---@field case table
---@field why? string the message alone
---@field explanation? whim.Explanation

local cases = {}

local NONE = {}
local TARGET_KEYS = { should = "target", should_not = "target", current = "current_target" }

--- The packages that were given, one or a list. The result has their names as keys too.
---@param place string
---@param given any
---@return whim.Contents[]
function cases.packages(place, given)
  local is_list, list = type(given) == "table" and not text.kind(given) and given[1] ~= nil, {}
  for i, package in ipairs(is_list and validate.list(place, "the packages", given) or { given or false }) do
    local contents = packages.check(place, is_list and "package " .. i or "the package", package or given)
    if list[contents.name] then
      validate.fail(place, "two packages are named %s, and a brain holds one", text.quote(contents.name))
    end
    list[i], list[contents.name] = contents, contents
  end
  return list
end

-- To an expression, cjson's null is true. A file leaves it out, and so does a copy of a list that holds one.
local function without_nulls(list)
  local copies, queue, cjson, has_null = { [list] = {} }, { list }, nil, false
  for _, original in ipairs(queue) do
    for key, value in next, original do
      if type(value) == "table" and not (copies[value] or getmetatable(value)) then
        copies[value], queue[#queue + 1] = {}, value
      end
      cjson = cjson or type(value) == "userdata" and select(2, try(require, "cjson"))
      local is_null = type(cjson) == "table" and rawequal(value, cjson.null)
      if not is_null then copies[original][key] = copies[value] or value end
      has_null = has_null or is_null
    end
  end
  return has_null and copies[list] or list
end

--- What whim.load gave, or a plain list of cases.
---@param place string
---@param given any
---@return whim.Cases
function cases.read(place, given)
  if text.kind(given) == "cases" then return given end
  validate.table(place, "the cases", given, "a list, or what whim.load reads from a file of cases")
  given = without_nulls(given)
  return read_cases(given.kind == "cases" and given.cases or given)
end

--- Whether one of the packages has a decision of that name with `enabled = false`.
---@param given whim.Contents[]
---@param name any
---@return boolean
function cases.is_disabled(given, name)
  for _, contents in ipairs(given) do
    for _, decision in ipairs(contents.all_decisions or NONE) do
      if decision.name == name and not contents.by_name[name] then return true end
    end
  end
  return false
end

local function check_name(case, key, name, given)
  local names, is_known, is_held, has_targets = {}, false, false, false
  for _, contents in ipairs(given) do
    for _, decision in ipairs(contents.decisions) do
      names[#names + 1] = decision.name
      if decision.name == name then
        is_known, has_targets = true, has_targets or decision.targets ~= nil
        is_held = is_held or not case.captured or case.captured[contents.name] ~= nil
      end
    end
  end
  if not is_held then
    local problem = is_known and "%s names %s, whose package the captured brain did not hold (remove it)"
      or cases.is_disabled(given, name) and "%s names %s, which has enabled = false"
      or "%s names no decision: %s%s"
    validate.blame(case.place, key, name, problem, key, text.quote(name), text.hint(name, names))
  end
  local position = TARGET_KEYS[key]
  if position and rawget(case, position) and not has_targets then
    validate.blame(case.place, position, nil, "%s takes no target (remove %s)", text.quote(name), position)
  end
end

local function explain(case, given)
  -- First, since a package that is not given would otherwise show as an unknown decision.
  local replayed = case.captured and replay(case, given)
  local named = { should = case.should, should_not = case.should_not, current = { case.current } }
  named.since = case.since and text.names(case.since)
  for _, key in ipairs(text.names(named)) do
    for _, name in ipairs(named[key]) do
      check_name(case, key, name, given)
    end
  end
  return replayed or situation.explain(case, given)
end

local function is_named(case, names, option)
  for _, name in ipairs(names) do
    if option.decision == name then return not case.target or option._position == case.target end
  end
  return false
end

--- Whether a case would pass if this option were chosen.
---@param case table
---@param option whim.ExplainedOption
---@return boolean
function cases.allows(case, option)
  return (not case.should or is_named(case, case.should, option))
    and not is_named(case, case.should_not or NONE, option)
end

-- The option that a mark speaks of.
local function find(case, options, name)
  return case.target and situation.find(case, options, name, "target") or reasons.best(options, name)
end

local function why_not(case, options, name)
  local option, subject = find(case, options, name), case.target and " for target " .. case.target or ""
  return ("%s is not chosen%s: %s."):format(text.quote(name), subject, option.reason)
end

-- A tie between decisions is drawn, so it passes only if each of them would.
local function find_tie(case, options, chosen)
  local seen = { [chosen._decision] = true }
  for _, option in ipairs(chosen.current and NONE or options) do
    local is_tied = option.status == "outscored"
      and option.rank == chosen.rank
      and option.score == chosen.score
    if is_tied and not seen[option._decision] and not cases.allows(case, option) then
      local message = "%s ties with %s at %s, so the choice is left to chance."
      return message:format(
        text.quote(chosen.decision),
        text.quote(option.decision),
        text.number(chosen.score, "%.4g")
      )
    end
    seen[option._decision] = seen[option._decision] or is_tied
  end
end

-- For what should not have been chosen, with what keeps the next best from it.
local function why_chosen(case, options, chosen)
  local reason = case.held == "commit" and "the brain was committed to it" or chosen.reason
  local message = ("%s should not be chosen, but is: %s."):format(text.quote(chosen.decision), reason)
  for _, option in ipairs(options) do
    if reasons.SCORED[option.status] and cases.allows(case, option) then
      return message .. " " .. reasons.why_not(option.decision, option)
    end
  end
  return message
end

-- Whether an option loses by its rank, whatever its inputs give.
local function is_outranked(decision, chosen)
  for _, each in ipairs(decision.considerations) do
    if each.rank then return false end
  end
  return chosen and type(decision.rank) == "number" and decision.rank < chosen.rank
end

-- An option whose input failed in a captured think might have won. That is harmless only if the case would
-- pass then too, and does not ask for it.
local function refuse_faulty(case, options, chosen)
  for _, option in ipairs(case.held == "force" and NONE or options) do
    if option.status == "error" then
      -- A fault that kept its list from being read is that of every target, the case's too.
      local own = option._position > 0 and option or { decision = option.decision, _position = case.target }
      local is_wanted = is_named(case, case.should or NONE, own)
      if is_wanted or not (cases.allows(case, own) or is_outranked(option._decision, chosen)) then
        local message = "an input of %s failed when this was captured, so nothing shows whether it would win"
          .. " (mend the input, and capture it again)"
        validate.fail(case.place, message, text.quote(option.decision))
      end
    end
  end
end

-- Why a case fails; nil if it passes.
local function find_fault(case, options)
  local chosen, lines = nil, {}
  for _, option in ipairs(options) do
    chosen = chosen or option.status == "chosen" and option or nil
  end
  refuse_faulty(case, options, chosen)
  for _, name in ipairs(case.should_not or NONE) do
    find(case, options, name) -- which refuses a target that is not there
  end
  for i, name in ipairs(case.should or NONE) do
    lines[i] = why_not(case, options, name)
  end
  if not chosen then return case.should and table.concat(lines, " ") end
  if cases.allows(case, chosen) then return find_tie(case, options, chosen) end
  if case.should and not is_named(case, case.should, chosen) then return table.concat(lines, " ") end
  return why_chosen(case, options, chosen)
end

---@param all whim.Cases
---@param index integer
---@return string
function cases.name(all, index)
  return all._list[index].name or ("case " .. index)
end

--- A message about a case, after its file and line if it has them.
---@param all whim.Cases
---@param failure whim.Failure
---@return string
function cases.locate(all, failure)
  local document = all._document
  if not document then return failure.message end
  local position = locate(document, failure)
  return ("%s%s: %s"):format(
    document.name,
    position and ":" .. document:line(position) or "",
    failure.message
  )
end

---@param all whim.Cases
---@param index integer
---@param given whim.Contents[]
---@return whim.Verdict
function cases.judge(all, index, given)
  local case = all._list[index]
  local verdict = { case = case, name = cases.name(all, index), status = "pass" }
  local ok, problem = pcall(function()
    verdict.explanation = explain(case, given)
    verdict.why = find_fault(case, verdict.explanation.options)
  end)
  if not ok then
    verdict.status, verdict.message =
      "error", cases.locate(all, validate.failure(problem) or error(problem, 0))
  elseif verdict.why then
    verdict.status = "fail"
    verdict.message = cases.locate(all, { place = case.place, message = case.place .. ": " .. verdict.why })
  end
  return verdict
end

--- "1 case", "2 cases".
---@param count integer
---@param noun string
---@return string
function cases.count(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

--- whim.test
---@param given any
---@param list any
---@return boolean ok
---@return string report
---@return whim.CaseResult[]
function cases.test(given, list)
  local held, all = cases.packages("whim.test", given), cases.read("whim.test", list)
  local results, lines, counts = {}, {}, { pass = 0, fail = 0, error = 0 }
  for i = 1, #all._list do
    local verdict = cases.judge(all, i, held)
    results[i] = { name = verdict.name, status = verdict.status, message = verdict.message }
    lines[#lines + 1], counts[verdict.status] = verdict.message, counts[verdict.status] + 1
  end
  lines[#lines + 1] = ("%s: %d passed"):format(cases.count(#results, "case"), counts.pass)
    .. (counts.fail > 0 and (", %d failed"):format(counts.fail) or "")
    .. (counts.error > 0 and ", " .. cases.count(counts.error, "error") or "")
  return counts.pass == #results, table.concat(lines, "\n"), results
end

return cases
