-- Returns the text of csrc/core/score/faults.h. As a script, it prints that.
local faults = require "whim.support.faults"

local lines = {
  "/* Written by `make faults` from lua/whim/support/faults.lua, which explains it. Do not edit. */",
  "#ifndef WHIM_FAULTS_H",
  "#define WHIM_FAULTS_H",
  "",
  "/* clang-format off */",
  "#define WHIM_FAULTS(X) \\",
}
for code, fault in ipairs(faults) do
  local row = ("  X(%s, %s, %q)"):format(fault.name, fault.status or "VALUE", fault.words)
  lines[#lines + 1] = code < #faults and row .. " \\" or row
end
local header = table.concat(lines, "\n") .. "\n/* clang-format on */\n\n#endif\n"

if ... == "print" then io.write(header) end
return header
