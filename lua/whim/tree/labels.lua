-- Says where in its tree a run is.
local text = require "whim.support.text"

local labels = {}

local function label(node)
  return node._name and node._kind .. " " .. text.quote(node._name) or node._kind
end

--- Such as `random "search" > "left": sequence > 2: action`.
---@param run whim.TreeRun
---@return string
function labels.path(run)
  local steps, way_in = {}, ""
  for depth = 1, run._depth do
    local node, position = run._frames[depth].node, run._frames[depth].position
    steps[depth], way_in = way_in .. label(node), ""
    local child = node._children[position]
    if child and node._branches then
      local name = node._branches[position].name
      if name ~= child._name then way_in = text.quote(name) .. ": " end
    elseif child and #node._children > 1 then
      way_in = ("%d: "):format(position)
    end
  end
  return table.concat(steps, " > ")
end

return labels
