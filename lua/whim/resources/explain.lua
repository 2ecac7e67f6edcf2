-- Shows how a resource tree comes to its choice.
local search = require "whim.resources.search"
local switch = require "whim.expression.switch"
local text = require "whim.support.text"

---@class whim.ResourceRow
---@field name string
---@field value number what it gives to this parent: its own value times the edge's weight
---@field share number
---@field goal number
---@field difference number goal - share
---@field state "chosen"|"passed over"|"never"|"later"

---@class whim.ResourceExplanation
---@field choice? string
---@field status? "ready"|"saving"
---@field steps { name: string, value: number, children: whim.ResourceRow[] }[]
local Explanation = {}

local explain = {}

local function percentage(share, sign)
  return text.number(math.floor(share * 1000 + 0.5) / 10, sign and "%+.1f" or "%.1f") .. "%"
end

function Explanation:__tostring()
  local lines = { { "node", "value", "share", "goal", "difference" } }
  for _, step in ipairs(self.steps) do
    lines[#lines + 1] = { step.name, text.number(step.value, "%.8g") }
    for _, row in ipairs(step.children) do
      lines[#lines + 1] = {
        "  " .. row.name,
        text.number(row.value, "%.8g"),
        percentage(row.share),
        percentage(row.goal),
        percentage(row.difference, true),
        row.state ~= "later" and row.state or "",
      }
    end
  end
  local verdict = "no leaf can act"
  if self.choice then
    verdict = (self.status == "saving" and "saving for " or "next: ") .. text.plain(self.choice)
  end
  return text.columns(lines, "lrrrrl") .. "\n" .. verdict
end

local function status_of(scratch, leaf)
  return switch.read(leaf.afford, scratch.context) and "ready" or "saving"
end

local function state_of(scratch, edge, chosen)
  local child = scratch.graph.children[edge]
  if scratch.goals[edge] == 0 then return "never" end
  if child == chosen then return "chosen" end
  return scratch.passed[child.id] == scratch.stamp and "passed over" or "later"
end

local function describe_step(scratch, node, chosen)
  local step = { name = node.name, value = search.value(scratch, node), children = {} }
  for edge = node.first, node.last do
    local share, value = search.share(scratch, edge, step.value)
    step.children[#step.children + 1] = {
      name = scratch.graph.children[edge].name,
      value = value,
      share = share,
      goal = scratch.goals[edge],
      difference = scratch.goals[edge] - share,
      state = state_of(scratch, edge, chosen),
    }
  end
  return step
end

--- The steps of a search that has been run, as they were before any action.
---@param scratch whim.ResourceSearch
---@param length? integer of its path
---@return table[]
function explain.steps(scratch, length)
  local path, steps = scratch.path, {}
  for depth = 1, (length or 1) - 1 do
    steps[depth] = describe_step(scratch, path[depth], path[depth + 1])
  end
  steps[1] = steps[1] or describe_step(scratch, scratch.graph.root)
  return steps
end

---@param scratch whim.ResourceSearch
---@return whim.ResourceExplanation
function explain.choice(scratch)
  local length, status = search.run(scratch, status_of)
  local choice, steps = length and scratch.path[length].name, explain.steps(scratch, length)
  return setmetatable({ choice = choice, status = status, steps = steps }, Explanation)
end

return explain
