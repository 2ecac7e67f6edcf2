-- Prints an explanation as a table.
local host = require "whim.support.host"
local source = require "whim.expression.source"
local text = require "whim.support.text"
local try = require "whim.support.try"

local RULED_OUT = {
  when = true,
  start_when = true,
  claimed = true,
  cooldown = true,
  retry = true,
  asleep = true,
  replaced = true,
  no_targets = true,
}

local PRINTED_TARGETS = 3

local report = {}

--- The best `top` options of each decision, among which the chosen one always is.
---@param options whim.ExplainedOption[] best first
---@param top integer
---@return whim.ExplainedOption[]
function report.best(options, top)
  local kept, counts = {}, {}
  for _, option in ipairs(options) do
    if option.status == "chosen" then counts[option._decision] = 1 end
  end
  for _, option in ipairs(options) do
    local count = option.status == "chosen" and 0 or (counts[option._decision] or 0) + 1
    if count > 0 then counts[option._decision] = count end
    if count <= top then kept[#kept + 1] = option end
  end
  return kept
end

--- Those that are printed.
---@param explanation whim.Explanation
---@return whim.ExplainedOption[]
function report.printed(explanation)
  return report.best(explanation.options, explanation._top or PRINTED_TARGETS)
end

local function short(number)
  return number and text.number(number, "%.3f") or "?"
end

local function name_of(target)
  return target.name or target.id
end

--- Its target's `name` or `id`, or failing that, its place in its list.
---@param option whim.ExplainedOption
---@return string
function report.target_name(option)
  local target = option.target
  if host.is_object(target) then
    local ok, name = try(name_of, target)
    target = ok and (type(name) == "string" or type(name) == "number") and name or "#" .. option._position
  end
  return type(target) == "string" and target or target == nil and "" or text.show(target)
end

local function show_consideration(each)
  local effect = each.add and " (adds " .. text.number(each.add * (each.y or 0), "%.3g") .. ")"
    or each.rank and each.y and each.y >= 0.5 and " (rank " .. text.number(each.rank) .. ")"
    or ""
  if each.clamped then effect = " (clamped: give it a range)" .. effect end
  return ("%s: %s -> %s%s"):format(
    each.name,
    each.input and text.number(each.input, "%.4g") or "?",
    short(each.y),
    effect
  )
end

local function show_details(option)
  local parts = {}
  local weight = option._decision.weight
  if type(weight) == "table" and option.weight then
    parts[1] = ("weight %s (%s)"):format(
      text.number(option.weight, "%.4g"),
      text.plain(source.written(weight) or "a function")
    )
  end
  for _, each in ipairs(option.considerations) do
    parts[#parts + 1] = show_consideration(each)
  end
  if option.momentum > 0 then parts[#parts + 1] = "momentum +" .. text.number(option.momentum, "%.3g") end
  for _, rule in ipairs(option.priorities) do
    parts[#parts + 1] = ("x%s (%s)"):format(text.number(rule.multiplier, "%.3g"), rule.name)
  end
  if RULED_OUT[option.status] then return option.reason end
  for _, typo in ipairs(option._typos or {}) do
    parts[#parts + 1] = typo
  end
  return table.concat(parts, "; ")
end

---@param explanation whim.Explanation
---@return string
function report.table(explanation)
  local rows, notes = { { "decision", "target", "rank", "score", "status", "why" } }, {}
  local printed = report.printed(explanation)
  local hidden = #explanation.options - #printed
  notes[1] = hidden > 0
      and ("and %d more target%s, which a greater top shows"):format(hidden, hidden > 1 and "s" or "")
    or nil
  for i, option in ipairs(printed) do
    rows[i + 1] = {
      option.decision,
      report.target_name(option),
      option.rank and text.number(option.rank) or "?",
      short(option.score),
      option.status,
      show_details(option),
    }
  end
  for _, message in ipairs(explanation._warnings) do
    notes[#notes + 1] = "warning: " .. message
  end
  for _, message in ipairs(explanation.errors) do
    notes[#notes + 1] = "error: " .. message
  end
  table.insert(notes, 1, text.columns(rows, "llrr"))
  return table.concat(notes, "\n")
end

return report
