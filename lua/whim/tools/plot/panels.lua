-- Turns curves and considerations into what a plot shows.
local curves = require "whim.tools.curves"
local source = require "whim.expression.source"
local text = require "whim.support.text"

---@class whim.Panel
---@field title string
---@field subtitle string
---@field curve whim.Curve
---@field from number the x at the left
---@field to number
---@field left string what the axis says there
---@field right string
---@field axis? string the input

local panels = {}

---@param curve whim.Curve
---@param name? string as it was written
---@return whim.Panel
function panels.of_curve(curve, name)
  local kind, keys = curves.describe(curve)
  local from, to = curves.domain(curve)
  return {
    title = name or kind,
    subtitle = keys,
    curve = curve,
    from = from,
    to = to,
    left = text.number(from),
    right = text.number(to),
  }
end

--- One for each consideration.
---@param list whim.Panel[] added to
---@param decision whim.Decision
function panels.add_decision(list, decision)
  for i, each in ipairs(decision.considerations) do
    local panel = panels.of_curve(each.curve)
    local parts = { panel.title, panel.subtitle ~= "" and panel.subtitle or nil }
    parts[#parts + 1] = each.add and "adds " .. text.number(each.add)
      or each.rank and "rank " .. text.number(each.rank)
    panel.title, panel.subtitle = ("%s: %s"):format(decision.name, each.name or i), table.concat(parts, ", ")
    panel.axis = source.written(each.input) or "a Lua function"
    if each.from then
      panel.left, panel.right = curves.end_label(each.from), curves.end_label(each.to)
    end
    list[#list + 1] = panel
  end
end

return panels
