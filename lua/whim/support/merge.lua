local NOTHING = {}

--- A new table of `over` on top of `under`. The values themselves are shared.
---@param under? table
---@param over? table
---@return table
return function(under, over)
  local merged = {}
  for key, value in pairs(under or NOTHING) do
    merged[key] = value
  end
  for key, value in pairs(over or NOTHING) do
    merged[key] = value
  end
  return merged
end
