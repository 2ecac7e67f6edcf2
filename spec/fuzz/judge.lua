-- Tells whim's own errors from those that Lua or the core raised inside it.
local judge = { accepted = 0, refused = 0, history = {} }

-- whim's own messages give the user's line, never one of whim's.
local UNWORDED = { "lua/whim/[%w_/]+%.lua:%d+", "bad argument #", "stack overflow", "not enough memory" }

--- Ends the case.
function judge.find(words)
  error { find = words }
end

--- Adds to what is printed with a find.
function judge.note(words)
  judge.history[#judge.history + 1] = words:gsub("[^\n -~]", "?")
end

--- With `from_a_script`, the message may be Lua's own, about a line of the script.
function judge.message(message, from_a_script)
  if type(message) == "table" and message.find then error(message) end
  if type(message) ~= "string" then judge.find("an error that is a " .. type(message)) end
  for i = 1, from_a_script and 1 or #UNWORDED do
    if message:find(UNWORDED[i]) then judge.find("not worded by whim: " .. message) end
  end
  if message:find "[%z\1-\8\11-\31\127]" then judge.find(("control characters in %q"):format(message)) end
end

--- Counts what pcall returned, and passes it on.
function judge.count(ok, ...)
  local tally = ok and "accepted" or "refused"
  judge[tally] = judge[tally] + 1
  return ok, ...
end

--- As pcall, with one result, but an error that whim did not word is a find.
function judge.call(work, ...)
  local ok, result = judge.count(pcall(work, ...))
  if not ok then judge.message(result) end
  return ok, result
end

return judge
