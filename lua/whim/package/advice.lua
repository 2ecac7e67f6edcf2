-- The fix for keys that newcomers write: those of another level, and other toolkits' words.
local advice = {}

local function add(level, keys, fix)
  advice[level] = advice[level] or {}
  for key in keys:gmatch "%S+" do
    advice[level][key] = fix
  end
end

add("package", "events handlers", 'handlers go in "on"')
add("package", "actions", 'decisions go in "decisions", and named actions are given to whim.brain')
add("package", "considerations", 'they belong to one of the "decisions"')

add("decision", "input range curve", 'it belongs to one of the "considerations"')
add("decision", "score utility", 'the score is "weight" times the "considerations"')
add("decision", "condition conditions precondition enabled", 'write "when"')
add("decision", "priority", 'write "weight" for a matter of degree, or "rank" for what always comes first')
add("decision", "duration", '"commit" keeps a decision for a time')
add("decision", "chance", 'put random() in its "when", as in "random() < 0.3"')
add("decision", "on_enter", 'write "on_start"')
add("decision", "on_exit on_end on_finish", 'write "on_stop"')

add("consideration", "min max", 'give both ends as "range"')
add("consideration", "weight", 'it belongs to the decision; to make this matter less, give its curve a "low"')
add("consideration", "when", "it belongs to the decision")
add(
  "consideration",
  "invert low high slope offset exponent midpoint steepness center width threshold points",
  'it belongs in the table of the "curve", beside the curve\'s name'
)

return advice
