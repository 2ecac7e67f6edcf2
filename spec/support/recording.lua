-- Reads a recording back out of the inspector's page.
local Track = require "whim.tools.recorder.track"
local cjson = require "cjson"

local recording = {}

function recording.of(html)
  return cjson.decode(html:match '<script id="recording" type="application/json">(.-)</script>')
end

--- A track's entries, each with its `tick`.
function recording.entries(blocks)
  local entries = {}
  Track.read(blocks, function(tick, entry)
    entry.tick, entries[#entries + 1] = tick, entry
  end)
  return entries
end

--- What a subject was doing at each tick, with false for nothing.
function recording.timeline(data, subject)
  local spans, labels, index = recording.entries(subject.spans), {}, 0
  for tick = data.first, data.last do
    while spans[index + 1] and spans[index + 1].tick <= tick do
      index = index + 1
    end
    labels[#labels + 1] = index > 0 and data.labels[tonumber(spans[index][1][1]) or 0] or false
  end
  return labels
end

return recording
