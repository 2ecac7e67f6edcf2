-- A web server for one page on this machine, which never waits for it.
--
-- A connection carries one request. It is read and answered in a coroutine, which yields when the socket has
-- nothing for it, and when the time of a turn is up.
local validate = require "whim.support.validate"

---@class whim.Connection
---@field socket table
---@field work thread
---@field is_trusted? boolean once it has shown the token
---@field response? string
---@field sent integer how much of that

--- Gives the text of an answer, or raises why not. It may yield, and calls `pause` often if it takes long.
---@alias whim.Route fun(body: string, pause: fun()): string

---@class whim.Server
---@field address string with the token
---@field heard number when it last worked on a request that had the token
---@field clock fun(): number in seconds
---@field sleep fun(seconds: number)
---@field _listener table
---@field _host string
---@field _token string
---@field _routes table<string, whim.Route> by method and path
---@field _connections whim.Connection[] the next to have a turn first
---@field _deadline number of this turn
local Server = {}
Server.__index = Server

local PLACE = "recorder:serve"
local MOST_CONNECTIONS, LONGEST_HEAD, LONGEST_BODY, CHUNK_BYTES = 16, 16384, 2000000, 65536
local TURN_SECONDS = 0.004
local RESPONSE = table.concat({
  "HTTP/1.1 %s",
  "Content-Type: text/%s; charset=utf-8",
  "Content-Length: %d",
  "Connection: close",
  "Cache-Control: no-store",
  "X-Content-Type-Options: nosniff",
  "Referrer-Policy: same-origin",
  "Content-Security-Policy: frame-ancestors 'none'",
  "\r\n",
}, "\r\n")

local function hexadecimal(byte)
  return ("%02x"):format(byte:byte())
end

-- Windows has no such device, but makes its GUIDs from the same kind of source.
local function new_token()
  local is_windows = package.config:sub(1, 1) == "\\"
  local source = is_windows and io.popen "powershell -NoProfile -Command [guid]::NewGuid().ToString('N')"
    or not is_windows and io.open("/dev/urandom", "rb")
  local drawn = source and source:read(is_windows and 32 or 16) or ""
  if source then source:close() end
  local token = is_windows and drawn or drawn:gsub(".", hexadecimal)
  return token:match("^" .. ("%x"):rep(32) .. "$")
    or validate.fail(PLACE, "the system gave no random bytes for the address's token")
end

---@param port integer 0 for any that is free
---@param routes table<string, whim.Route>
---@return whim.Server
function Server.new(port, routes)
  local found, socket = pcall(require, "socket")
  if not found then
    validate.fail(
      PLACE,
      "a live page needs LuaSocket (apt install lua-socket, or luarocks install luasocket)"
    )
  end
  local token = new_token()
  local listener, problem = socket.bind("127.0.0.1", port)
  if not listener then
    validate.fail(PLACE, "cannot listen on port %d: %s (give another, or none)", port, problem)
  end
  listener:settimeout(0)
  local host = ("127.0.0.1:%d"):format(select(2, listener:getsockname()))
  return setmetatable({
    address = ("http://%s/?token=%s"):format(host, token),
    heard = 0,
    clock = socket.gettime,
    sleep = socket.sleep,
    _listener = listener,
    _host = host,
    _token = token,
    _routes = routes,
    _connections = {},
  }, Server)
end

local function response(status, body, format)
  return RESPONSE:format(status, format or "plain", #body) .. body
end

-- From 1 to `most` bytes.
local function receive(connection, most)
  while true do
    local whole, problem, part = connection.socket:receive(math.min(most, CHUNK_BYTES))
    if (whole or part) ~= "" then return whole or part end
    if problem ~= "timeout" then error("the request is cut short", 0) end
    coroutine.yield()
  end
end

-- A header that is repeated has all its values, and so is not the one that is wanted.
local function read_headers(head)
  local headers = {}
  for line in head:gmatch "\n([^\r\n]*)" do
    local name, value = line:match "^([^:]*): *(.*)$"
    name = name and name:lower()
    if name then headers[name] = headers[name] and headers[name] .. "," .. value or value end
  end
  return headers
end

local function answer(self, connection)
  local function pause()
    if self.clock() > self._deadline then coroutine.yield() end
  end
  local received = ""
  while not received:find("\r\n\r\n", 1, true) do
    if #received >= LONGEST_HEAD then return response("431 Too Large", "the headers are too long") end
    received = received .. receive(connection, LONGEST_HEAD - #received)
    pause()
  end
  local head, start = received:match "^(.-)\r\n\r\n(.*)$"
  local method, path, query = head:match "^(%u+) (/%l*)([^ ]*)"
  local headers, origin = read_headers(head), "http://" .. self._host
  if
    headers.host ~= self._host
    or (headers.origin or origin) ~= origin
    or query ~= "?token=" .. self._token
  then
    return response("403 Forbidden", "open the whole address that the game printed")
  end
  local route, length = self._routes[method .. " " .. path], headers["content-length"] or "0"
  if not route then return response("404 Not Found", "there is no such page") end
  if not length:find "^%d+$" or tonumber(length) > LONGEST_BODY then
    return response("413 Too Large", ("a request may have up to %d bytes"):format(LONGEST_BODY))
  end
  connection.is_trusted = true
  local parts, missing = { start }, tonumber(length) - #start
  while missing > 0 do
    parts[#parts + 1] = receive(connection, missing)
    missing = missing - #parts[#parts]
    pause()
  end
  return response("200 OK", route(table.concat(parts), pause), method == "GET" and "html" or nil)
end

-- Returns whether there is more to do.
local function advance(self, connection)
  if not connection.response then
    local ok, result = coroutine.resume(connection.work, self, connection)
    connection.response = ok and result or not ok and response("400 Bad Request", tostring(result)) or nil
    if connection.is_trusted then self.heard = self.clock() end
    if not connection.response then return true end
  end
  local last, problem, reached = connection.socket:send(connection.response, connection.sent + 1)
  connection.sent = last or reached
  return problem == "timeout"
end

-- Room is made at the cost of a stranger, so that the silent cannot keep the page out.
local function admit(connections, socket)
  socket:settimeout(0)
  if #connections >= MOST_CONNECTIONS then
    local dropped = 1
    for i = #connections, 1, -1 do
      dropped = connections[i].is_trusted and dropped or i
    end
    table.remove(connections, dropped).socket:close()
  end
  table.insert(connections, { socket = socket, work = coroutine.create(answer), sent = 0 })
end

--- Takes a turn: does what can be done at once, for a few milliseconds at most.
function Server:turn()
  local connections = self._connections
  self._deadline = self.clock() + TURN_SECONDS
  for _ = 1, MOST_CONNECTIONS / 4 do
    local socket = self._listener:accept()
    if not socket then break end
    admit(connections, socket)
  end
  for _ = 1, #connections do
    local connection = table.remove(connections, 1)
    if advance(self, connection) then
      table.insert(connections, connection)
    else
      connection.socket:close()
    end
    if self.clock() > self._deadline then break end
  end
end

function Server:close()
  for _, connection in ipairs(self._connections) do
    connection.socket:close()
  end
  self._listener:close()
end

return Server
