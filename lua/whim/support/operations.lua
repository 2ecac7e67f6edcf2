-- The operations of a plan, numbered as csrc/core/score/plan.h does: each name to its number, and back.
local operations = { NUMBER_OF = {}, NAME_OF = {} }

local count = 0
for name in
  ([[NIL FALSE TRUE NUMBER CONSTANT AGENT WORLD GIVEN PARAMS NOW TARGET ELAPSED SINCE RANDOM FIELD CALL
     NAMED_CALL LENGTH TRY NOT AND OR EQUAL SAME MAP SAMPLE GAP RESPONSE SCRIPTED NEGATE ABS SQRT FLOOR ADD
     SUBTRACT MULTIPLY DIVIDE MODULO POWER MIN MAX SHARE LESS AT_MOST DISTANCE]]):gmatch "%S+"
do
  operations.NUMBER_OF[name], operations.NAME_OF[count] = count, name
  count = count + 1
end

return operations
