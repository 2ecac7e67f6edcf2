-- All that can go wrong with a value in a think. A fault's code is its place in this table.
-- After a change, run `make faults`, which writes the same table for C (csrc/core/score/faults.h).
--
-- In the words, $it is what went wrong, $x the same as code, $found its value, $column a crowd's
-- column and $rows the crowd's size. `status` is the whim_Status of whim.h, VALUE unless given.
local limits = require "whim.support.limits"

local function needs(name, wanted)
  return { name = name, words = "$it is $found, but " .. wanted .. " is needed", is_need = true }
end

---@type table<string|integer, any> each entry by its code, and each code by its name
local faults = {
  needs("NEEDS_NUMBER", "a number"),
  needs("NEEDS_INPUT", "a number or a boolean"),
  needs("NEEDS_FIELDS", "a table"),
  needs("NEEDS_LENGTH", "a list or a string"),
  needs("NEEDS_MAP", "a whim.map"),
  needs("NEEDS_LIST", "a list of targets"),
  needs("NEEDS_ID", "an id"),
  needs("NEEDS_WEIGHT", "a finite number of 0 or more"),
  needs("NEEDS_RANK", "a finite number"),
  needs("NEEDS_TIME", "a time of 0 or more"),
  needs("NEEDS_COORDINATE", "a finite coordinate"),
  {
    name = "EMPTY_RANGE",
    words = "$it is $found, which leaves no range (the ends must be finite and differ)",
  },
  {
    name = "GAVE_FUNCTION",
    words = "$it is a function, but a value is needed (an expression calls nothing; call it in a function input)",
  },
  {
    name = "NOT_A_LIST",
    words = "$it is not a list from 1 up with no gap and no other key"
      .. " (write values($x) for a keyed table, or { $x } for one object)",
  },
  {
    name = "TOO_MANY_TARGETS",
    words = "$it has more targets than the limit of "
      .. limits.targets
      .. " (list only the near ones, or search a whim.index)",
    status = "TARGET",
  },
  {
    name = "TOO_MANY_STEPS",
    words = "$it is past the limit of "
      .. limits.loop_steps
      .. " steps for a loop, or past its share of a think's steps"
      .. " (have fewer loops, decisions or targets, or search a whim.index with nearest or within)",
  },
  -- From here on, a fault brings what it is about: an error, or in a crowd a column.
  { name = "RAISED", words = "Lua could not give $it (crowd:explain says why)" },
  {
    name = "UNBOUND_COLUMN",
    words = "the column is not bound, and has no value here (fill crowd:column($column), gather, or call whim_bind)",
    status = "UNBOUND",
  },
  {
    name = "UNBOUND_LIST",
    words = "the list is not bound (call crowd:link($column, row, rows), gather, or call whim_bind_targets)",
    status = "UNBOUND",
  },
  {
    name = "UNCALLED_FUNCTION",
    words = "only gather can call a function of the target (write it as an expression)",
    status = "UNBOUND",
  },
  {
    name = "BROKEN_LIST",
    words = "the list does not lie within its array (check its start and its count)",
    status = "TARGET",
  },
  {
    name = "STRAY_TARGET",
    words = "the target is row $found, but the crowd has $rows rows (link it again)",
    status = "TARGET",
  },
  {
    name = "ROWLESS_TARGET",
    words = "a target in braces must be a row (bind $column as WHIM_ROW, or gather, or link a list instead)",
    status = "TARGET",
  },
  {
    name = "UNREADABLE",
    words = "$it looks inside a value that is only columns here (gather the units, or put a table in the column $column)",
    status = "UNBOUND",
  },
  { name = "CUSTOM_EQUALITY", words = "a crowd cannot call __eq (compare a field, such as an id)" },
}

for code, fault in ipairs(faults) do
  faults[fault.name] = code
end

return faults
