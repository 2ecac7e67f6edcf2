-- Times contenders against each other in one run, and prints ratios beside their targets.
local harness = {}

harness.lua = jit and "LuaJIT" or _VERSION

local ROUNDS = 9

--- The least processor time, in seconds, that each of a table of functions takes. They take turns,
--- so that a busy moment on the machine falls on all alike. `before_round` is not timed.
function harness.race(contenders, rounds, before_round)
  local names, best = {}, {}
  for name in pairs(contenders) do
    names[#names + 1] = name
  end
  table.sort(names)
  collectgarbage()
  for _ = 1, rounds or ROUNDS do
    if before_round then before_round() end
    for _, name in ipairs(names) do
      local start = os.clock()
      contenders[name]()
      best[name] = math.min(best[name] or math.huge, os.clock() - start)
    end
  end
  return best
end

--- The bytes that a call of `work` allocates, once it has warmed up. LuaJIT's own traces count too,
--- and it can go on making them for twenty calls.
function harness.allocated(work)
  collectgarbage()
  collectgarbage("stop")
  local least = math.huge
  for _ = 1, jit and 40 or 4 do
    local before = collectgarbage("count")
    work()
    least = math.min(least, collectgarbage("count") - before)
    if least == 0 then break end
  end
  collectgarbage("restart")
  return least * 1024
end

function harness.time(seconds)
  if seconds < 1e-6 then return ("%.1f ns"):format(seconds * 1e9) end
  if seconds < 1e-3 then return ("%.2f us"):format(seconds * 1e6) end
  return ("%.2f ms"):format(seconds * 1e3)
end

function harness.heading(title)
  print(("\n%s (%s)"):format(title, harness.lua))
end

local function verdict(value, target, unit)
  if not target then return "" end
  local met = value >= (target.at_least or -math.huge) and value <= (target.at_most or math.huge)
  local bound = target.at_least and "at least " .. target.at_least or "at most " .. target.at_most
  return ("  %s%s: %s"):format(bound, unit, met and "met" or "MISSED")
end

--- Prints how many times faster whim is. `target` is nil, { at_least = n } or { at_most = n }.
function harness.speedup(label, seconds, baseline, baseline_seconds, target)
  local ratio = baseline_seconds / seconds
  local times = ("%10s  %-18s %10s"):format(harness.time(seconds), baseline, harness.time(baseline_seconds))
  print(("  %-44s %s %7.2fx%s"):format(label, times, ratio, verdict(ratio, target, "x")))
end

--- Prints any other figure.
function harness.figure(label, value, unit, target)
  print(("  %-44s %10.5g%s%s"):format(label, value, unit, verdict(value, target, unit)))
end

return harness
