-- Writes a scan (see search.lua) of a run of decisions. The product of an option's ceilings is a bound on its score.
-- That less their slack is a score that it surely reaches, which raises the floor for the options that follow. So few
-- are left to be scored exactly. A bound of NaN passes every test, and its fault is then found.
local ceilings = require "whim.portable.score.ceilings"
local compensate = require("whim.support.compensation").factor
local responses = require "whim.portable.score.evaluate.responses"
local nodes = require "whim.portable.score.generate.nodes"

local scans = {}

local max, min, type = math.max, math.min, type

local NAN, PARTS = math.huge - math.huge, ceilings.PARTS
-- Adding this and taking it away rounds to a whole number. From Lua 5.3 on, `//` rounds down in one step.
local ROUNDED = " + 6755399441055744.0 - 6755399441055744.0"
local CAN_DIVIDE = math.tointeger ~= nil -- luacheck: ignore 143
-- With these, a scan's last decision seldom fills its writer.
local MOST_FACTORS, MOST_NODES, ENOUGH_LOCALS, MOST_DECISIONS = 8, 24, 50, 24
-- With more than this, as under a step, the options are better scored before the scan goes on.
local MOST_SLACK = 0.25

-- stylua: ignore
local SURE = { NUMBER = true, NOW = true, AGENT = true, WORLD = true, PARAMS = true, FIELD = true, GAP = true }

-- How much of `room` is left by a node that may be read before the conditions that guard it, since it calls nothing,
-- and a fault anywhere in it makes it NaN or nil. Less than 0 for any other node.
local function room_after(out, id, room, has_target)
  local node = out.nodes[id]
  if id == 0 or room < 0 or has_target and node.op == "TARGET" then return room end
  local is_sure = node.op == "TRY"
    or nodes.is_written(out, node) and (SURE[node.op] or node.arithmetic and nodes.gives_number(node))
  if not is_sure then return -1 end
  for i = 1, 3 do
    room = room_after(out, node[i], room, has_target)
  end
  return room - 1
end

local function is_simple(out, factor)
  return ceilings.exist(out.evaluator, factor) and room_after(out, factor[1], MOST_NODES, true) >= 0
end

-- A decision's first few factors, in three lists: those that go before its conditions, the others that all targets
-- share, and the rest.
local function sort_factors(out, decision)
  local early, common, own, room = {}, {}, {}, MOST_NODES
  for i = 1, math.min(#decision.factors, MOST_FACTORS) do
    local node = out.nodes[decision.factors[i]]
    local left = room_after(out, node[1], room)
    if left >= 0 and ceilings.exist(out.evaluator, node) then
      early[#early + 1], room = node, left
    else
      -- A function that ignores the target still waits for the factors that call none.
      local is_own = node.list or not decision.list or own[1] and decision.varying[1]
      table.insert(is_own and own or common, node)
    end
  end
  return early, common, own
end

local function place_of(x, from, scale)
  if type(x) ~= "number" then x = ceilings.as_number(x) end
  return x == x and min(max((x - from) * scale, 0.0), PARTS) + 6755399441055744.0 - 6755399441055744.0
end

-- Where an input is in a table of ceilings. It may be outside, or no number at all.
local function write_place(out, node)
  local from, span = responses.fixed_range(out.evaluator, node)
  local x = nodes.unchecked(out, node[1])
  if out.inlines_builtins then return out:declare("@1($2, @3, @4)", place_of, x, from, PARTS / span) end
  if nodes.expects_number(out, node) then
    x = nodes.numeric(out, node[1])
  else
    x = out:declare("$1 ~= true and $1 and $1 * 1.0 == $1 and $1 or @2($1)", x, ceilings.as_number)
  end
  local offset = from == 0 and "$1" or "($1 - @2)"
  return out:declare(
    offset .. (CAN_DIVIDE and " // @3" or " * @4" .. ROUNDED),
    x,
    from,
    span / PARTS,
    PARTS / span
  )
end

-- Returns the name of a factor's ceiling, and its slack.
local function write_ceiling(out, node, makeup)
  local list = ceilings.table(out.evaluator.plan, node, makeup, CAN_DIVIDE and not out.inlines_builtins)
  local known, place = out.known, ("%d %d %d"):format(node[1], node[2], node[3])
  local key = ("%d %.17g"):format(node.id, makeup)
  known[place] = known[place] or write_place(out, node)
  known[key] = known[key] or out:declare("@1[$2]", list, known[place])
  return known[key], list.slack
end

-- Reads what a simple factor needs that is the same for all targets, such as the agent's position.
local function hoist(out, node)
  for i = 1, node.op == "TARGET" and 0 or 3 do
    local operand = out.nodes[node[i]]
    if operand.list then
      hoist(out, operand)
    elseif operand.id ~= 0 then
      (node.arithmetic and nodes.number or nodes.unchecked)(out, operand.id)
    end
  end
end

-- Multiplies `most` by each factor, in a block that is entered while it reaches `need`. Returns its new name, and
-- the sum of their slacks. LuaJIT would rather work on than branch.
-- Most targets stop at the first, so with `is_sifted` that is only compared with `short`, which is `need` over `most`.
local function multiply(out, most, factors, makeup, is_sifted)
  local slacks = 0.0
  for i, node in ipairs(factors) do
    local factor, slack
    if ceilings.exist(out.evaluator, node) then
      factor, slack = write_ceiling(out, node, makeup)
    else
      factor = out:declare("@1(evaluator.ask[@2](target) or @3, @4)", compensate, node.id, NAN, makeup)
    end
    if is_sifted and i == 1 then out:open("if not ($1 < short) and target ~= skipped then", factor) end
    most, slacks = out:declare("$1 * $2", most, factor), slacks + (slack or 0.0)
    if not (is_sifted and i == 1 or out.inlines_builtins and is_simple(out, factors[i + 1] or node)) then
      out:open("if not ($1 < need) then", most)
    end
  end
  return most, slacks
end

-- Opens the blocks that an option of a decision gets into if it may reach `need`. Returns the name of its bound, and
-- the slack that this has added, and whether there is a `short`.
local function write_options(out, decision, number, common, own, asks)
  local list, slacks = out.evaluator.lists[decision.list], 0.0
  if decision.gates[1] or decision.cooldown > 0 then
    out:put("local count = admit(evaluator, $1)", number)
  elseif list then
    out:put(
      "local count = @1.count if count == 0 or has_rules then count = admit(evaluator, $2) end",
      list,
      number
    )
  else
    out:put("local count = has_rules and admit(evaluator, $1) or 1", number)
  end
  if asks then out:put("evaluator.index = evaluator.before + $1", number) end
  if common[1] then out:put "local is_first = true" end
  local skips = list and (asks or not out.inlines_builtins)
  local is_sifted = skips and not asks and own[1]
  if skips then out:put("local skipped = current == $1 and think.current_target", number) end
  if is_sifted then out:put "local short = need / bound" end
  out:open(list and "for target = 1, count do" or "if count > 0 then")
  if skips and not is_sifted then out:open "if target ~= skipped then" end
  for _, id in ipairs(decision.tests) do
    out:open("if $1 then", nodes.value(out, id))
  end
  if common[1] then
    local depth = out:open "if is_first then local most = bound is_first, bound = false, 0.0"
    local most, slack = multiply(out, "most", common, decision.makeup)
    slacks = slack
    out:put("bound = $1", most)
    out:close(depth)
    out:put "if bound < need then break end"
  end
  local most, slack = multiply(out, "bound", own, decision.makeup, is_sifted)
  return most, slacks + slack, is_sifted
end

local function is_lone(decision)
  return not (
    decision.list
    or decision.gates[1]
    or decision.tests[1]
    or decision.cooldown > 0
    or decision.min_score > 0
  )
end

-- Returns whether the decision's options raise the floor.
local function write_decision(out, decision, lenient)
  local number, early, common, own = ("%d"):format(decision.index), sort_factors(out, decision)
  local product, slacks, strict, asks =
    { "bounds[" .. number .. "]" }, 0.0, out.known, decision.tests[1] or common[1]
  local is_guarded = decision.gates[1] or decision.tests[1]
  for _, node in ipairs(own) do
    if not is_simple(out, node) then
      asks = true
    elseif node.list and not (out.is_careful or out.inlines_builtins) and out.locals < ENOUGH_LOCALS then
      hoist(out, node)
    end
  end
  if is_guarded or out.is_careful then
    out.is_lenient, out.known = true, lenient
  end
  for i, node in ipairs(early) do
    local factor, slack = write_ceiling(out, node, decision.makeup)
    product[i + 1], slacks = factor, slacks + slack
  end
  out.is_lenient, out.known = false, strict
  out:put("bound = $1", table.concat(product, " * "))

  -- LuaJIT would make a trace for each way through a row of lone options, so there they are all queued.
  local is_queued = out.inlines_builtins and is_lone(decision) and not own[1]
  local test = decision.min_score > 0 and "not (bound < floor or bound < @2)" or "not (bound < floor)"
  if not decision.list then test = test .. " and current ~= $1" end
  local depth = out:open(is_queued and "do" or "if " .. test .. " then", number, decision.least)
  out:put(
    decision.min_score > 0 and "local need = @1(floor, @2)" or "local need = floor",
    math.max,
    decision.least
  )
  local most, slack, is_sifted = write_options(out, decision, number, common, own, asks)
  out:put(
    "queue[queued + 1] = $1 queue[queued + 2] = target queued = queued + 3 queue[queued] = $2",
    number,
    most
  )
  local raises = decision.is_bound_exact
    and slacks + slack <= MOST_SLACK
    and not decision.factors[MOST_FACTORS + 1]
  if raises then
    out:put("local least = $1 - sure[$2] * @3", most, number, slacks + slack + 1e-9)
    if out.inlines_builtins and decision.min_score <= 0 then
      out:put("need, floor = @1(least, need), @1(least * margin, floor)", math.max)
    else
      out:open "if least > need then need = least least = least * margin if least > floor then floor = least end"
      if is_sifted then out:put "short = need / bound" end
    end
  end
  out:close(depth)
  return raises
end

--- Writes what stands for `scan` in search.lua, for as many decisions of one rank as it can.
---@param out whim.portable.Writer
---@param first integer
---@return string parameters
---@return integer rest the first decision that is left
function scans.write(out, first)
  local decisions, rest = out.evaluator.decisions, first
  -- LuaJIT's traces meet at a loop. Without it, each way here would have its own copy of what follows.
  if out.inlines_builtins then out:put "for _ = 1, 3 do end" end
  out:put "local queue, queued, target, bound = evaluator.queue, 0, 1"
  out:put "local has_rules = think.has_rules"
  local depth, lenient
  repeat
    -- LuaJIT cannot compile a branch that leaves many locals behind, so there a block ends before each.
    if not depth or out.inlines_builtins and not is_lone(decisions[rest]) then
      out:close(depth or 1)
      depth = out:open "do"
      lenient = setmetatable({}, { __index = out.known })
    end
    local raises = write_decision(out, decisions[rest], lenient)
    rest = rest + 1
    local is_like = decisions[rest] and decisions[rest].most_rank == decisions[first].most_rank
  until not (raises and is_like and out.locals < ENOUGH_LOCALS and rest < first + MOST_DECISIONS)
  out:close(depth)
  out:put("return queued, floor, $1", ("%d"):format(rest))
  return "evaluator, think, current, floor, bounds, sure, margin, admit", rest
end

return scans
