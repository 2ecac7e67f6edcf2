-- What specs need to know about the back end under test.
local backend = { is_c = require("whim").backend == "c" }

--- A number of rounds that the portable back end, which is slower, may cut to `fewer`.
function backend.rounds(usual, fewer)
  return backend.is_c and usual or fewer
end

--- `backend.c_only(it)` or `(describe)`: for what concerns C's own checks, headers and limits.
function backend.c_only(block)
  return backend.is_c and block or function() end
end

return backend
