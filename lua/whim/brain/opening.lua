-- Remembers how a list of packages starts a brain off, so that the next such brain needs no ledger.
-- That makes it with next to no garbage, so brains lie together in memory and think a fifth faster.
local core = require "whim.backend"
local packages = require "whim.package.class"
local text = require "whim.support.text"

local opening = {}

local NONE = {}

local function contents_of(package)
  return text.kind(package) == "package" and packages.latest(packages.contents(package)) or NONE
end

--- The link that an earlier brain made with just these packages started on, if that is known.
---@param list any[]
---@return whim.Link?
function opening.find(list)
  for _, link in ipairs(contents_of(list[1]).recent_links or NONE) do
    local same = link.opening and not link.stale and #link.packages == #list
    for i = 1, #list do
      same = same and link.packages[i] == contents_of(list[i])
    end
    if same then return link end
  end
end

--- Notes the state of a new brain that needs no ledger, unless some of it is that brain's own.
---@param brain whim.Brain
function opening.remember(brain)
  local link, priorities = brain._entry.link, {}
  if brain._marks or brain._params ~= link.params then return end
  for index = 1, #link.entries do
    priorities[index] = core.row_prioritize(brain._row, index)
  end
  link.opening = priorities
end

--- Gives a new row of a link what `remember` noted.
---@param link whim.Link
---@param row userdata
function opening.apply(link, row)
  for index, priority in ipairs(link.opening) do
    if priority ~= 1 then core.row_prioritize(row, index, priority) end
  end
end

return opening
