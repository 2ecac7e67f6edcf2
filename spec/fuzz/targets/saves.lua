-- Damaged saves. One that is refused changes nothing. After one that is taken, the object works, and can be
-- saved and restored again.
local calls = require "spec.support.calls"
local judge = require "spec.fuzz.judge"
local probe = require "spec.support.probe"
local scene = require "spec.support.scene"
local spoil = require "spec.fuzz.spoil"

local pick, random, unpack = spoil.pick, math.random, table.unpack or unpack

local restores, methods = {}, {}
for _, call in ipairs(calls) do
  if call.method then
    methods[call.receiver] = methods[call.receiver] or {}
    table.insert(methods[call.receiver], call)
  end
  -- Those that take options have much more in them.
  for _ = 1, call.method == "restore" and (call.arguments[2] and 6 or 1) or 0 do
    restores[#restores + 1] = call
  end
end

local function count_values(value, depth)
  local count = value == nil and 0 or 1
  for _, inner in next, type(value) == "table" and depth < 12 and not getmetatable(value) and value or {} do
    count = count + count_values(inner, depth + 1)
  end
  return count
end

local function damage(data)
  local whole = count_values(data, 1)
  for _ = 1, pick { 1, 1, 2, 4 } do
    data = spoil.value(data, random(8) == 1 and spoil.junk or spoil.datum)
  end
  -- Or the count would refuse nearly all of them.
  if type(data) == "table" and type(rawget(data, "count")) == "number" and random(4) > 1 then
    data.count = data.count + count_values(data, 1) - whole
  end
  return data
end

-- The save of an object that has been through some right calls, with an action that may raise.
local function some_save(name)
  local s = scene.new()
  local object = s[name]
  s.actions.go, s.world.foes = pick { s.actions.go, spoil.raise }, pick { s.foes, s.foes, {} }
  for _ = 1, random(0, 8) do
    local method, arguments = calls.prepare(pick(methods[name]), s)
    judge.call(method, unpack(arguments, 1, arguments.n))
    s.now = s.now + random() / 2
  end
  return object:save()
end

return function()
  local s, call = scene.new(), pick(restores)
  local restore, arguments = calls.prepare(call, s)
  local object, data, options = arguments[1], some_save(call.receiver), arguments[3]
  for _ = 1, 20 do
    local before, damaged = probe.state(object, s), damage(data)
    judge.note(call.name .. probe.write(damaged))
    local ok, message = judge.call(restore, object, damaged, options)
    if ok then
      judge.call(probe.use, object, s)
      if s.messages[1] then judge.message(s.messages[1]) end
      local saved, again = judge.call(object.save, object)
      if saved then
        ok, message = judge.call(restore, object, again, options)
        if not ok then judge.find("its own save was refused: " .. message) end
        data = random(2) == 1 and again or data
      end
    elseif probe.state(object, s) ~= before then
      judge.find(("%s changed something, and raised %s"):format(call.name, message))
    end
  end
end
