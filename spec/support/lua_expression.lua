-- Evaluates an expression with Lua's own compiler, as the reference for whim's.
local FUNCTIONS = { min = math.min, max = math.max, abs = math.abs, sqrt = math.sqrt, floor = math.floor }

function FUNCTIONS.clamp(x, low, high)
  return math.min(math.max(x, low), high)
end

function FUNCTIONS.share(a, b)
  return a == 0 and b == 0 and 0 or a / (a + b)
end

function FUNCTIONS.distance(a, b)
  local dx, dy, dz = a.x - b.x, a.y - b.y, a.z and b.z and a.z - b.z or 0
  return math.sqrt(dx * dx + dy * dy + dz * dz)
end

function FUNCTIONS.sample(map, x, y)
  return map:at(x, y)
end

local chunks, names, inputs = {}, nil, nil
local run

local environment = setmetatable({}, {
  __index = function(_, name)
    if inputs and inputs[name] then return run(inputs[name]) end
    return FUNCTIONS[name] or names[name]
  end,
})

function run(source)
  if not chunks[source] then
    local code = "return " .. source
    chunks[source] = setfenv and setfenv(assert(loadstring(code)), environment)
      or assert(load(code, source, "t", environment))
  end
  return chunks[source]()
end

--- `given` has the values of names, and `named` the expressions of named inputs.
return function(source, given, named)
  names, inputs = given, named
  return run(source)
end
