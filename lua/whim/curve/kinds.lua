-- The named curves. All that knows one from another reads this table, but for the arithmetic, which is in
-- csrc/core/curve/curve.h and portable/curve.lua.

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
---| "decay" halves with each half_life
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
---@field half_life? number decay: 0.25 unless given
---@field points? { [1]: number, [2]: number, [3]?: whim.CurveSpec }[] piecewise: x, y and an easing
---@field type? "linear"|"polynomial"|"logistic"|"logit"|"normal"|"sine" iaus
---@field x_shift? number iaus: 0 unless given
---@field y_shift? number iaus: 0 unless given

---@alias whim.CurveSpec whim.CurveName|whim.CurveKeys|whim.Curve|fun(x: number): number

--- Where a curve may change direction between two x; nil if that is not known.
---@alias whim.CurveTurns fun(keys: table, from: number, to: number): number[]?

--- What tools know of a shape.
---@class whim.CurveForm
---@field formula? string y, in what Lua and JavaScript share, with exp, log, pow, sin, pi and at_least
---@field turns? whim.CurveTurns without it, `whim.check` takes y to be anything

---@class whim.CurveKind: whim.CurveForm
---@field shape? string the back end's name for it
---@field keys table[] in the back end's order: a name, then `words`, or a whim.NumberRule and the ends of a `slider`
---@field cost? integer|fun(keys: table): integer orders a decision's factors, so a change alters last bits
---@field same_as? string the kind that it is another name for, which has the rest
---@field fixed? number[] parameters that users cannot set
---@field types? table<string, whim.CurveForm> for each word of the key `type`

local function never()
  return {}
end

local function sine_turns(periods, phase, from, to)
  local a, b = periods * from + phase, periods * to + phase
  if not (math.abs(b - a) < 1 and math.abs(phase) < 1e6) then return nil end
  local turns = {}
  for half = math.ceil(2 * math.min(a, b) - 0.5), a ~= b and math.floor(2 * math.max(a, b) - 0.5) or -math.huge do
    turns[#turns + 1] = (half / 2 + 0.25 - phase) / periods
  end
  return turns
end

-- A key that is a number. Its slider in the inspector runs from `least` to `most`.
local function key(name, default, least, most, above)
  return { name, default = default, slider = { least, most }, above = above }
end

local function power_cost(keys)
  return keys.exponent == 2 and 0 or 6
end

-- stylua: ignore
---@type table<string, whim.CurveKind>
local kinds = {
  linear = {
    shape = "LINEAR", cost = 0, keys = { key("slope", 1, -4, 4), key("offset", 0, -1, 1) },
    formula = "slope * x + offset", turns = never,
  },
  inverse = { keys = {}, same_as = "linear", fixed = { -1, 1 } },
  power = {
    shape = "POWER", cost = power_cost, keys = { key("exponent", 2, 0.1, 8) },
    formula = "pow(x, exponent)", turns = never,
  },
  logistic = {
    shape = "LOGISTIC", cost = 3, keys = { key("midpoint", 0.5, 0, 1), key("steepness", 10, -40, 40) },
    formula = "1 / (1 + exp(-steepness * (x - midpoint)))", turns = never,
  },
  logit = {
    shape = "LOGIT", cost = 3, keys = { key("scale", 10, 1, 30, 0) },
    formula = "0.5 + log(x / (1 - x)) / scale", turns = never,
  },
  bell = {
    shape = "BELL", cost = 3, keys = { key("center", 0.5, 0, 1), key("width", 0.15, 0.01, 1, 0) },
    formula = "exp(-0.5 * pow((x - center) / width, 2))", turns = function(keys) return { keys.center } end,
  },
  sine = {
    shape = "SINE", cost = 3, keys = { key("periods", 1, 0, 4), key("phase", 0, 0, 1) },
    formula = "0.5 + 0.5 * sin(2 * pi * (periods * x + phase))",
    turns = function(keys, from, to) return sine_turns(keys.periods, keys.phase, from, to) end,
  },
  smoothstep = { shape = "SMOOTHSTEP", cost = 0, keys = {}, formula = "x * x * (3 - 2 * x)", turns = never },
  step = {
    shape = "STEP", cost = 0, keys = { key("threshold", 0.5, 0, 1) },
    formula = "at_least(x, threshold)", turns = never,
  },
  decay = {
    shape = "DECAY", cost = 3, keys = { key("half_life", 0.25, 0.01, 1, 0) },
    formula = "pow(0.5, x / half_life)", turns = never,
  },
  iaus = {
    shape = "IAUS", cost = 3,
    keys = {
      { "type", words = { "linear", "polynomial", "logistic", "logit", "normal", "sine" } },
      key("slope", 1, -4, 4), key("exponent", 1, 0.1, 8), key("x_shift", 0, -1, 1), key("y_shift", 0, -1, 1),
    },
    types = {
      linear = { formula = "slope * (x - x_shift) + y_shift", turns = never },
      polynomial = { formula = "slope * pow(x - x_shift, exponent) + y_shift" },
      logistic = { formula = "slope / (1 + exp(-10 * exponent * (x - x_shift - 0.5))) + y_shift", turns = never },
      logit = { formula = "slope * log((x - x_shift) / (1 - (x - x_shift))) / 5 + 0.5 + y_shift" },
      normal = {
        formula = "slope * exp(-30 * exponent * pow(x - x_shift - 0.5, 2)) + y_shift",
        turns = function(keys) return { keys.x_shift + 0.5 } end,
      },
      sine = {
        formula = "0.5 * slope * sin(2 * pi * (x - x_shift)) + 0.5 + y_shift",
        turns = function(keys, from, to) return sine_turns(1, -keys.x_shift, from, to) end,
      },
    },
  },
  piecewise = { shape = "PIECEWISE", cost = 3, keys = { { "points" } } },
}
kinds.quadratic = { keys = kinds.power.keys, same_as = "power" }

return kinds
