-- The stripper of whim.lua, on the Lua that would show a mistake.
local strip = require "tools.strip.init"

local compile = loadstring or load

-- The first module's code, and then what it returns.
local function stripped(sources, private)
  local modules, by_index, declarations = {}, {}, ""
  for i, source in ipairs(sources) do
    modules[i] = { name = "m" .. i, source = source }
  end
  for _, shared in ipairs(strip(modules, { private = private or {}, outside = { _seen = true } })) do
    declarations = ("%slocal %s = %s "):format(declarations, shared.name, shared.text)
  end
  for _, module in ipairs(modules) do
    by_index[module.index] = module
  end
  local function run(index)
    local module = by_index[index]
    local open = assert(compile("local require = ... " .. declarations .. "return " .. module.code))(run)
    return open(module.arguments[1] and run(module.arguments[1].index))
  end
  return modules[1].code, run(modules[1].index)
end

describe("a stripped module", function()
  for _, source in ipairs {
    "local one = 1 local one = one + 1 do local one = one * 5 end return one",
    "local function two() return 1, 2 end local x = two() local y, z = two() local w = 3 return x, y, z, w",
    "local x = 1 local function down(n) return n > 0 and down(n - 1) or x end return down(3)",
    "local get = 1 local function first() return get end local get = 2 return first(), get",
    "local n = 0 repeat local done = n > 2 local step = 1 n = n + step until done return n",
    "local t = { n = 2 } function t:add(n) return self.n + n end function t:own() return self.n end return t:add(1), t:own()",
    "local key, t = 'a', {} for key, n in pairs { key = key } do t[key] = n end return t, key",
    "local n = 3 return - -n, 1 .. n, n .. .5, ({ a = 1 })[ [[a]] ], '--  x' -- a comment",
    "local unused, used = 1, 2 return absent, used",
    "local a, b = -2, 3 return (-a) ^ 2, -a ^ 2, 2 ^ -b, a - (b - 1), (a .. b) .. a, (2 ^ b) ^ 2, not (a == b), (a or b) and 7",
    "local function two() return 1, 2 end return { (two()), two() }, { two(), (two()) }, (two())",
    "local function rest(...) local first = ... local count = select('#', ...) return first, count end return rest(4, 5)",
    "local function late(a) local b if a then b = 1 end local c = 2 * a return b, c end return late(1, 8, 9)",
    "local all = {} for i = 1, 2 do local own = i * 2 all[i] = function() return own end end return all[1](), all[2]()",
    "local function sum(step) local total = 0 for i = 1, 3 do total = total + step local _ = -i end return total end"
      .. " return sum(2)",
    "local function keep(a) local function get() return a end local b = a + 1 return get(), b end return keep(1)",
    "local log = {} local function note(a, b) if a or not b then return end if not a and b then table.insert(log, b) end end"
      .. " note(1, 2) note(nil, 3) note() return log",
    "local t = { n = 0 } if t.n == 0 then rawset(t, 'n', 1) end; (t or {}).n = t.n + 1 return t",
    "local zero = 0.0 return 1 / -zero, 1 / zero, ('%d'):format(3)",
    "local t = { considerations = 'considerations' } "
      .. ("t.considerations = t.considerations .. 'x' "):rep(9)
      .. "return t",
  } do
    it("gives what this does: " .. source, function()
      assert.same({ compile(source)() }, { select(2, stripped { source }) })
    end)
  end

  it(
    "has short keys in a module's table, unless the table is passed on, and lacks what nothing uses",
    function()
      local library =
        "local library = {} function library.double(n) return 2 * n end function library.spare() end return library"
      local code, result = stripped { 'local library = require "m2" return library.double(4)', library }
      assert.same({ 8 }, { result, code:match "double" })
      assert.equal(
        8,
        select(2, stripped { 'local library = require "m2" return library["double"](4)', library })
      )
      assert.same({}, select(2, stripped { "local own = {} function own.spare() end return own" }))
    end
  )

  it("shortens private keys, unless a string or something outside names them", function()
    local source = [[local t = { _own = 1, _seen = 2, listed = 3, named = 4, plain = 5 }
      return t, t._own + t["_own"] + t.listed + t["named"] ]]
    local _, t, sum = stripped({ source }, { listed = true, named = true })
    assert.same({ 9, nil, 2, nil, 4, 5 }, { sum, t._own, t._seen, t.listed, t.named, t.plain })
  end)

  it("leaves a function with no name the parameters that it had", function()
    local code =
      stripped { "return function(agent) local near, far = agent.near, agent.far return near + far end" }
    assert.matches("return function%(%a%)", code)
  end)
end)
