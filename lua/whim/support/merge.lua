local function copy(from, to)
  for key, value in pairs(from) do
    to[key] = value
  end
end

--- A new table of `over` on top of `under`. The values themselves are shared.
---@param under? table
---@param over? table
---@return table
return function(under, over)
  local merged = {}
  if under then copy(under, merged) end
  if over then copy(over, merged) end
  return merged
end
