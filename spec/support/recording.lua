-- Reads a recording back out of the inspector's page.
local cjson = require "cjson"

local recording = {}

function recording.of(html)
  return cjson.decode(html:match '<script id="recording" type="application/json">(.-)</script>')
end

-- An empty group, or an empty token, is the same as in the entry before.
local function read_group(written, before)
  if written == "" then return before end
  local tokens = {}
  for token in (written .. ","):gmatch "([^,]*)," do
    tokens[#tokens + 1] = token == "" and before[#tokens + 1] or token
  end
  return tokens
end

--- A track's entries, each with its `tick`. A block is `ticks|token,token|token;...`, and stands alone.
function recording.entries(blocks)
  local entries = {}
  for _, block in ipairs(blocks) do
    local before = { tick = 0 }
    for ticks, groups in block:gmatch "(%d+)([^;]*)" do
      local entry = { tick = before.tick + tonumber(ticks) }
      for written in groups:gmatch "|([^|]*)" do
        entry[#entry + 1] = read_group(written, before[#entry + 1])
      end
      entries[#entries + 1], before = entry, entry
    end
  end
  return entries
end

--- What a subject was doing at each tick, with false for nothing.
function recording.timeline(data, subject)
  local spans, labels, index = recording.entries(subject.spans), {}, 0
  for tick = data.first, data.last do
    while spans[index + 1] and spans[index + 1].tick <= tick do
      index = index + 1
    end
    labels[#labels + 1] = index > 0
        and tick < (subject.left or math.huge)
        and data.labels[tonumber(spans[index][1][1]) or 0]
      or false
  end
  return labels
end

return recording
