-- What a crowd's think reads from the game's own values, and not from proxies: all that no column can hold
-- (csrc/core/crowd/crowd_host.c).
local faults = require "whim.support.faults"
local host = require "whim.portable.score.host"
local limits = require "whim.support.limits"
local proxies = require "whim.portable.crowd.proxies"
local spaces = require "whim.portable.spatial.space"
local targets = require "whim.portable.score.evaluate.targets"

local PLAIN, huge = host.PLAIN, math.huge

-- The operations that look inside an operand, or hand it to the game.
local LOOKS_INSIDE = { FIELD = true, LENGTH = true, VALUES = true, INDEX = true, APPLY = true }

local function is_finite(value)
  return type(value) == "number" and value > -huge and value < huge
end

-- The space of a shared list; false if some position is not sound, which a think is left to find and name.
local function index_list(list, key_x)
  local prefix, xs, ys, zs = key_x:sub(1, -2), {}, {}, {}
  local is_list, count = pcall(proxies.length, list)
  if not is_list or count > limits.targets then return false end
  for i = 1, count do
    local item = rawget(list, i)
    if type(item) ~= "table" then return false end
    local x, y, z = rawget(item, key_x), rawget(item, prefix .. "y"), rawget(item, prefix .. "z")
    if not (is_finite(x) and is_finite(y)) or type(z) == "number" and not is_finite(z) then return false end
    xs[i], ys[i], zs[i] = x * 1.0, y * 1.0, type(z) == "number" and z * 1.0
  end
  return xs[1] and spaces.build(xs, ys, zs, #xs) or false
end

---@param crowd table
---@param source table the plan's, as lua/whim/crowd/program.lua leaves it
return function(crowd, source)
  local view = { live = {}, live_lists = source.live_lists, real = proxies.real }
  for node in pairs(source.live) do
    view.live[node] = LOOKS_INSIDE[source.nodes[6 * node - 5]]
  end

  local function as_proxy(value, fault)
    return proxies.of(crowd, proxies.real(value)), fault
  end

  -- The game's own value. Only `as_owner` is it looked inside.
  local function opened(node, value_of, as_owner)
    return function(target)
      local value, fault = value_of(target)
      local real, column = proxies.for_lua(crowd, value)
      if column or as_owner and PLAIN[type(real)] and not PLAIN[type(value)] then
        return host.raise(node.id, proxies.trouble(faults.UNREADABLE, column or 1))
      end
      return real, fault
    end
  end

  function view.through(builder, evaluator, node)
    local operands = {}
    for i = 1, 4 do
      operands[i] = opened(node, evaluator.value[node[i]], i == 1 and node.op ~= "APPLY")
    end
    local compute = builder(evaluator, node, operands[1], operands[2], operands[3], operands[4])
    return function(target)
      return as_proxy(compute(target))
    end
  end

  function view.list(evaluator, node)
    local array_of = opened(node, evaluator.value[node[1]], true)
    return function(target, most)
      local array, count, fault
      array, fault = array_of(target)
      count, fault = targets.measure(evaluator, node[1], most, array, fault)
      local list = {}
      for i = 1, count or 0 do
        list[i], fault = as_proxy(host.field(evaluator, node[1], array, i))
        if list[i] == nil then return host.refuse(fault, host.NOT_A_LIST, node[1]) end
      end
      return count and list, fault
    end
  end

  view.proxy = as_proxy

  function view.for_lua(value)
    return (proxies.for_lua(crowd, value))
  end

  function view.space(list, key_x)
    if crowd.indexed[list or false] == true then crowd.indexed[list] = index_list(list, key_x) end
    return crowd.indexed[list or false]
  end

  return view
end
