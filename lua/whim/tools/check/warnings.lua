-- What is legal in a package, but cannot be what its author meant.
local bounds = require "whim.tools.check.bounds"
local fault = require "whim.expression.fault"
local merge = require "whim.support.merge"
local method = require "whim.chance.method"
local packages = require "whim.package.class"
local parser = require "whim.expression.parser"
local reach_of = require "whim.tools.check.reach"
local reasons = require "whim.explain.reasons"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

---@class whim.Warning: whim.Problem, whim.Failure

local warnings = {}

warnings.KINDS = { "dead", "unmatched", "constant", "typo", "fallback" }

-- MARGIN covers rounding, and FLAT is the least change in y that could matter to anyone.
local MARGIN, FLAT = 1 + 1e-6, 1e-4
local NO_FALLBACK = "no decision is sure to have a score, so a brain may choose nothing"
  .. ' (add one such as { name = "idle", weight = 0.05 }, or check it with the package that has one)'

local function short(number)
  return text.number(number, "%.4g")
end

local function warn(state, kind, place, message, ...)
  if state.ignored[kind] then return end
  message = place .. ": " .. message:format(...)
  table.insert(state.problems, { kind = kind, index = state.index, place = place, message = message })
end

-- A package that shows that it is held on top of others is not blamed for what they may supply.
local function is_add_on(contents)
  local all_outrank = true
  for _, decision in ipairs(contents.decisions) do
    if decision.replace then return true end
    all_outrank = all_outrank and bounds.amount(decision.rank) > 0
  end
  return contents.when ~= nil or all_outrank
end

local function is_replaced(state, owner, name)
  for _, contents in ipairs(state.company) do
    local rival = contents ~= owner and contents.by_name[name]
    if rival and rival.replace then return true end
  end
  return false
end

-- Of the decisions that are always candidates, the one that is hardest to beat.
local function find_champion(state, owner, reaches)
  local best
  for _, reach in ipairs(reaches) do
    local is_better = not best
      or reach.low_rank > best.low_rank
      or reach.low_rank == best.low_rank and reach.low > best.low
    if reach.is_sure and is_better and not is_replaced(state, owner, reach.decision.name) then
      best = reach
    end
  end
  return best
end

local function cause_of_death(state, reach, champion)
  local decision = reach.decision
  if reach.barred then return reach.barred end
  if reach.high * MARGIN < decision.min_score then
    return ("it scores at most %s, under its min_score of %s"):format(
      short(reach.high),
      short(decision.min_score)
    )
  end
  if not champion then return nil end
  local rival = text.quote(champion.decision.name)
  if champion.low_rank > reach.high_rank then
    return ("%s always has a score, and a higher rank (give that a when)"):format(rival)
  end
  local is_outscored = champion.low_rank == reach.high_rank
    and math.min(champion.low, 1e300) > reach.high * MARGIN
  if is_outscored and state.method.name == "best" then
    local cause = "it scores at most %s, and %s at least %s (raise its weight)"
    return cause:format(short(reach.high), rival, short(champion.low))
  end
end

local function check_considerations(state, decision)
  for _, each in ipairs(decision.considerations) do
    local low, high = bounds.consideration(each)
    if high - low < FLAT then
      local least, most = bounds.input(each.input)
      local advice = least == most and "its input never changes"
        or (most < math.huge or least > -math.huge) and "check its range and its curve"
        or "check its curve, whose x runs from 0 to 1"
      local value = short(math.floor(high / FLAT + 0.5) * FLAT)
      warn(state, "constant", each.place, "it always gives %s (%s)", value, advice)
    end
  end
end

-- Counts the fields that an expression reads: by how their owner is written, and then by key.
local function count_fields(counts, tree)
  if tree.kind == "field" then
    local owner = parser.written(tree[1])
    counts[owner] = counts[owner] or {}
    counts[owner][tree.name] = (counts[owner][tree.name] or 0) + 1
  end
  for _, operand in ipairs(tree) do
    count_fields(counts, operand)
  end
  return counts
end

local function fields_of(state, scope)
  if not state.fields[scope] then
    state.fields[scope] = {}
    for _, tree in pairs(scope.trees) do
      count_fields(state.fields[scope], tree)
    end
  end
  return state.fields[scope]
end

-- A misspelt `on` is nil, which holds nothing and is no error, so no think would show it. The claim is a
-- decision's own, or that of a pick in its action.
local function check_claim(state, decision, claim)
  local on = claim and claim.on
  if not (on and on.tree) then return end
  local own, all = count_fields({}, on.tree), fields_of(state, on.scope)
  local around = on.scope ~= decision.owner.scope and fields_of(state, decision.owner.scope)
  for _, owner in ipairs(text.names(own)) do
    for _, key in ipairs(text.names(own[owner])) do
      local known = merge(all[owner])
      if known[key] == own[owner][key] then known[key] = nil end
      if around then known = merge(known, around[owner]) end
      if owner == "params" then known = merge(known, merge(decision.owner.params, decision.params)) end
      local question = known[key] == nil and fault.did_you_mean(known, key) or ""
      if question ~= "" then
        warn(state, "typo", on.place, "nothing else has %s.%s%s", owner, key, question)
      end
    end
  end
end

local function check_picks(state, decision, node)
  if type(node) ~= "table" or not node._claimant or state.nodes[node] then return end
  state.nodes[node] = true
  if node._picker then check_claim(state, decision, node._picker.decision.claim) end
  for _, child in ipairs(node._children) do
    check_picks(state, decision, child)
  end
end

local function check_rule(state, rule)
  local reason, nearest = reasons.unmatched(rule, state.decisions)
  if not (reason and (nearest or state.has_base)) then return end
  local advice = nearest and ("did you mean %s?"):format(text.quote(nearest))
    or "if it is meant for another package, check the two together"
  warn(state, "unmatched", rule.place, "%s (%s)", reason, advice)
end

local function read_options(place, options)
  options = validate.keys(place, options == nil and {} or options, { "select", "ignore" }, "the options")
  local state =
    { ignored = {}, decisions = {}, problems = {}, reaches = {}, company = {}, fields = {}, nodes = {} }
  for _, kind in ipairs(validate.list(place, "ignore", options.ignore)) do
    state.ignored[validate.word(place, "warning", kind, warnings.KINDS)] = true
  end
  state.method = method.parse(place .. ", select", options.select, "best", true)
  return state
end

local function survey(state, company)
  for index, contents in ipairs(company) do
    state.reaches[index], state.has_base = {}, state.has_base or not is_add_on(contents)
    for i, decision in ipairs(contents.decisions) do
      table.insert(state.decisions, decision)
      local reach = reach_of(decision, contents, company)
      state.reaches[index][i], state.has_fallback =
        reach, state.has_fallback or reach.is_sure and not contents.when
    end
  end
end

---@param held whim.Package[] packages that may be held together
---@param options? whim.CheckOptions
---@return whim.Warning[]
function warnings.of(held, options)
  local state = read_options("whim.check", options)
  local company = state.company
  for i, package in ipairs(held) do
    company[i] = packages.contents(package)
  end
  survey(state, company)
  for index, contents in ipairs(company) do
    local champion = find_champion(state, contents, state.reaches[index])
    state.index = index
    if not (state.has_fallback or is_add_on(contents)) then
      warn(state, "fallback", contents.place, NO_FALLBACK)
    end
    for _, reach in ipairs(state.reaches[index]) do
      local cause = cause_of_death(state, reach, champion)
      if cause then warn(state, "dead", reach.decision.place, "it can never win: %s", cause) end
      check_considerations(state, reach.decision)
      check_claim(state, reach.decision, reach.decision.claim)
      check_picks(state, reach.decision, reach.decision.action)
    end
    for _, rule in ipairs(contents.rules) do
      check_rule(state, rule)
    end
  end
  return state.problems
end

return warnings
