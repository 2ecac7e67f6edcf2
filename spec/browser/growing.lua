-- growing.lua EXAMPLES FOLDER: records the stealth example. It writes the page after one tick, what is new
-- after every third tick from then on, and the page of the whole run.
local Capture = require "whim.tools.capture"
local json = require "whim.tools.json"
local scenarios = require "whim.tools.scenario"

local examples, folder, say = arg[1], arg[2], print
_G.print = function() end

local capture = Capture.new()
local scenario, state = scenarios.start(examples .. "/stealth/scenario.lua", 1)
capture:start(state, {})

local recorder, news, received = capture.recorder, {}, nil
for tick = 1, 84 do
  scenario.step(state, tick)
  capture:end_tick(tick)
  if tick == 1 then recorder:write(folder .. "/start.html") end
  if tick == 1 or tick % 3 == 0 then
    local piece, thinks = recorder._archive:export(received), {}
    news[#news + 1] = received and json.verbatim(json.encode(piece))
    for _, subject in ipairs(piece.subjects) do
      thinks[subject.id] = tick
    end
    local definitions = (received and received.definitions or 0) + #piece.definitions
    received = { tick = tick, definitions = definitions, thinks = thinks }
  end
end
recorder:write(folder .. "/whole.html")
assert(io.open(folder .. "/news.json", "w")):write(json.encode(news)):close()
say(json.encode { start = folder .. "/start.html" })
