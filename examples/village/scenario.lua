-- Three days in a village of fifty. What anyone wants is in packages/, so start there.
-- This is the only file that reads files or prints; the others also run in a host that cannot.
local report = require "report"
local village = require "village"
local whim = require "whim"

local scenario = { ticks = 300, step = village.step }

function scenario.setup(options)
  local content = {}
  for _, name in ipairs(village.CONTENT) do
    content[name] = whim.load(("%s/packages/%s.lua"):format(options.folder, name))
  end
  return village.new(content, options.seed)
end

function scenario.summary(state)
  print(report(state))
end

return scenario
