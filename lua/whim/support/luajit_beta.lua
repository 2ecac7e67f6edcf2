--- The `jit` table, if this is a beta of LuaJIT on that processor. A host may hide any of its fields.
---@param arch string as `jit.arch` names it
---@return table?
return function(arch)
  local jit = rawget(_G or {}, "jit")
  if type(jit) == "table" and jit.arch == arch and tostring(jit.version):find "beta" then return jit end
end
