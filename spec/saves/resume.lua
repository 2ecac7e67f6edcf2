-- resume.lua FILE LAST: restores each village saved in FILE, plays it to the tick LAST, and prints it.
local cjson = require "cjson"
local describe = require "spec.saves.describe"
local example = require "spec.support.village"
local shell = require "spec.support.shell"

local content = example.new("another seed").content
for _, data in ipairs(cjson.decode(shell.read(arg[1]))) do
  print(describe(example.play(example.save.read(content, data), tonumber(arg[2]))))
end
