-- The arithmetic of csrc/core/score/operations.h: how many numbers each operation takes, and its formula.
-- Generated code calls the formula too, unless the row has its `source`, in which @4 is `sqrt`.
local floor = require("whim.portable.base.floats").floor
local pow = require("whim.portable.base.elementary").pow

local sqrt = math.sqrt

-- stylua: ignore
---@type table<string, { [1]: integer, [2]: function, source?: string, gives_boolean?: true }>
return {
  NEGATE = { 1, function(a) return -a end },
  ABS = { 1, math.abs },
  SQRT = { 1, sqrt },
  FLOOR = { 1, floor },
  ADD = { 2, function(a, b) return a + b end, source = "$1 + $2" },
  SUBTRACT = { 2, function(a, b) return a - b end, source = "$1 - $2" },
  MULTIPLY = { 2, function(a, b) return a * b end, source = "$1 * $2" },
  DIVIDE = { 2, function(a, b) return a / b end, source = "$1 / $2" },
  MODULO = { 2, function(a, b) return a - floor(a / b) * b end },
  POWER = { 2, pow },
  MIN = { 2, function(a, b) return (b < a or b ~= b) and b or a end },
  MAX = { 2, function(a, b) return (b > a or b ~= b) and b or a end },
  SHARE = { 2, function(a, b) return a == 0 and b == 0 and 0.0 or a / (a + b) end },
  COSINE = { 3, function(a, b, c) return b * c == 0 and 1.0 or a / (b * c) end },
  LESS = { 2, function(a, b) return a < b end, source = "$1 < $2", gives_boolean = true },
  AT_MOST = { 2, function(a, b) return a <= b end, source = "$1 <= $2", gives_boolean = true },
  DISTANCE = { 3, function(a, b, c) return (sqrt(a * a + b * b + c * c)) end, source = "@4($1 * $1 + $2 * $2 + $3 * $3)" },
}
