-- The named curves: their number in csrc/core/curve.h, and their keys in the order it reads them.

---@class whim.CurveKind
---@field code integer
---@field keys table[] each a name, then a whim.NumberRule's fields or `words`
---@field fixed? number[] parameters that users cannot set

local power = { code = 1, keys = { { "exponent", default = 2 } } }

---@type table<string, whim.CurveKind>
return {
  linear = { code = 0, keys = { { "slope", default = 1 }, { "offset", default = 0 } } },
  inverse = { code = 0, keys = {}, fixed = { -1, 1 } },
  power = power,
  quadratic = power,
  logistic = { code = 2, keys = { { "midpoint", default = 0.5 }, { "steepness", default = 10 } } },
  logit = { code = 3, keys = { { "scale", default = 10, above = 0 } } },
  bell = { code = 4, keys = { { "center", default = 0.5 }, { "width", default = 0.15, above = 0 } } },
  sine = { code = 5, keys = { { "periods", default = 1 }, { "phase", default = 0 } } },
  smoothstep = { code = 6, keys = {} },
  step = { code = 7, keys = { { "threshold", default = 0.5 } } },
  iaus = {
    code = 8,
    keys = {
      { "type", words = { "linear", "polynomial", "logistic", "logit", "normal", "sine" } },
      { "slope", default = 1 },
      { "exponent", default = 1 },
      { "x_shift", default = 0 },
      { "y_shift", default = 0 },
    },
  },
  piecewise = { code = 9, keys = { { "points" } } },
}
