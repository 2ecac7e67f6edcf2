-- WHIM_SEEDS sets how many random brains and maps are compared.
local c_core = require "whim.core"
local hosts = require "spec.support.hosts"
local workloads = require "spec.portable.workloads"

local ROUNDS = tonumber(os.getenv "WHIM_SEEDS" or "")

local function written(value)
  if type(value) == "number" then
    return value ~= value and "NaN" or ("%.17g %s"):format(value, math.type and math.type(value) or "")
  end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for key, inner in pairs(value) do
    parts[#parts + 1] = written(key) .. "=" .. written(inner)
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function transcript(workload, whim)
  local lines = {}
  workload(whim, function(...)
    for i = 1, select("#", ...) do
      lines[#lines + 1] = written((select(i, ...)))
    end
  end, ROUNDS)
  return lines
end

describe("the portable back end", function()
  local c = hosts.whim(hosts.stripped(), { core = c_core })
  local portable = hosts.whim(
    hosts.stripped { load = load, loadstring = loadstring, bit = bit, bit32 = bit32, debug = debug }
  )

  local function compare(workload, whim)
    local expected, actual = transcript(workload, c), transcript(workload, whim)
    assert.is_true(#expected > 40)
    for i = 1, math.max(#expected, #actual) do
      if expected[i] ~= actual[i] then assert.equal(expected[i], actual[i], "value " .. i) end
    end
  end

  it("is what is compared with C here", function()
    assert.same({ "c", "portable" }, { c.backend, portable.backend })
  end)

  it("has a twin of each function of the core, bar those that Lua code does without", function()
    local twin = require "whim.portable"
    for name in pairs(c_core) do
      local is_optional = name:find "^sandbox_"
        or name == "screen_text"
        or name == "after_utf8"
        or name == "map_shortcut"
        or name == "crowd_liken"
        or name == "rng_random_method"
        or name == "space_method"
        or name == "space_bind"
      assert.is_truthy(is_optional or twin[name], name)
    end
  end)

  for _, name in ipairs {
    "random_streams",
    "picks",
    "curves",
    "arithmetic",
    "faults",
    "scores",
    "noise",
    "maps",
  } do
    it("gives C's bits for " .. name:gsub("_", " "), function()
      compare(workloads[name], portable)
    end)
  end

  it("gives them with no bit operations too", function()
    local bare = hosts.whim(hosts.stripped())
    compare(workloads.random_streams, bare)
    compare(workloads.noise, bare)
  end)
end)

describe("the portable kernels", function()
  local twin, rng = require "whim.portable", require("whim").rng "kernels"

  it("give C's exp, log, pow and sin over the whole range of doubles", function()
    for _ = 1, 4000 do
      local wide, near = (1 + rng:random()) * 2 ^ rng:random(-1074, 1023), rng:random() * 2
      for _, call in ipairs {
        { "exp", (near - 1) * 720 },
        { "log", wide },
        { "log", near },
        { "log", math.sqrt(2) * 2 ^ rng:random(-5, 5) * (1 - rng:random(0, 1) * 2 ^ -53) },
        { "pow", near, rng:normal(0, 50) },
        { "pow", -near, rng:random(-7e4, 7e4) },
        { "sin_turns", rng:normal(0, 9) },
      } do
        local name, a, b = call[1], call[2], call[3]
        if c_core[name](a, b) ~= twin[name](a, b) then
          error(("%s(%.17g, %s)"):format(name, a, written(b)))
        end
      end
    end
  end)

  it("round to floats as C does, ties and subnormal numbers too", function()
    local map, single = c_core.map(1, 1, 1, 0, 0, 0), require("whim.portable.base.floats").single
    for i = 1, 20000 do
      local value = rng:random(-2 ^ 25, 2 ^ 25) * 2 ^ rng:random(-180, 110)
      if i % 3 == 0 then value = value * (1 + rng:random(-2, 2) * 2 ^ -52) end
      c_core.map_set(map, 0, 0, value)
      if c_core.map_at(map, 0, 0) ~= single(value) then error(written(value)) end
    end
  end)
end)
