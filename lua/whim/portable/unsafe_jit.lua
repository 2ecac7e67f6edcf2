-- The arm64 compiler in LuaJIT's 2.1 betas makes wrong code of this back end in some runs. So each
-- module here starts with `off(true, true)`, which keeps that module alone in the interpreter.
local luajit_beta = require "whim.support.luajit_beta"

local unsafe_jit = {}

local jit = luajit_beta "arm64"

--- `jit.off` itself, since it acts on its caller; with any other compiler, it does nothing.
---@type fun(caller: true, and_its_functions: true)
unsafe_jit.off = jit and jit.off or function() end

return unsafe_jit
