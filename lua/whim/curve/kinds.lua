-- The named curves: their number in csrc/core/curve/curve.h, and their keys in the order it reads them.

---@alias whim.CurveName
---| "linear" slope x + offset
---| "inverse" 1 - x
---| "power" x ^ exponent
---| "quadratic" the same as "power"
---| "logistic" an S, by midpoint and steepness
---| "logit" steep at both ends, by scale
---| "bell" a peak, by center and width
---| "sine" a wave, by periods and phase
---| "smoothstep" 3x^2 - 2x^3
---| "step" 1 from threshold on
---| "piecewise" straight between points
---| "iaus" the Curvature editor's, by type, slope, exponent, x_shift and y_shift

---@class whim.CurveKeys
---@field [1]? whim.CurveName
---@field kind? whim.CurveName in place of the name that comes first
---@field invert? boolean gives 1 - y
---@field low? number y is rescaled to start here; 0 unless given
---@field high? number y is rescaled to end here; 1 unless given
---@field slope? number linear and iaus: 1 unless given
---@field offset? number linear: 0 unless given
---@field exponent? number power: 2 unless given; iaus: 1
---@field midpoint? number logistic: 0.5 unless given
---@field steepness? number logistic: 10 unless given
---@field scale? number logit: 10 unless given
---@field center? number bell: 0.5 unless given
---@field width? number bell: 0.15 unless given
---@field periods? number sine: 1 unless given
---@field phase? number sine: 0 unless given
---@field threshold? number step: 0.5 unless given
---@field points? { [1]: number, [2]: number, [3]?: whim.CurveSpec }[] piecewise: x, y and an easing
---@field type? "linear"|"polynomial"|"logistic"|"logit"|"normal"|"sine" iaus
---@field x_shift? number iaus: 0 unless given
---@field y_shift? number iaus: 0 unless given

---@alias whim.CurveSpec whim.CurveName|whim.CurveKeys|whim.Curve|fun(x: number): number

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
