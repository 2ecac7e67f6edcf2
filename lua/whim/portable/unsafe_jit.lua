-- The arm64 compiler in LuaJIT's 2.1 betas makes wrong code of this back end in some runs. So each
-- module here starts with `off(true, true)`, which keeps that module alone in the interpreter.
local unsafe_jit = {}

local jit = rawget(_G or {}, "jit")
local is_unsafe = type(jit) == "table" and jit.arch == "arm64" and jit.version:find "beta"

--- `jit.off` itself, since it acts on its caller; with any other compiler, it does nothing.
---@type fun(caller: true, and_its_functions: true)
unsafe_jit.off = is_unsafe and jit.off or function() end

return unsafe_jit
