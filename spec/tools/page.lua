-- Stands for a live page: a client, in this process, of the server that it has a recorder start.
local cjson = require "cjson"
local socket = require "socket"

local Page = {}
Page.__index = Page

--- Has the recorder serve, on a port that the system picks.
function Page.open(recorder)
  local self, print =
    setmetatable({ recorder = recorder, tick = 0, definitions = {}, fetched = {} }, Page), print
  rawset(_G, "print", function(line)
    self.printed = line
  end)
  local ok, problem, address = pcall(recorder.serve, recorder)
  rawset(_G, "print", print)
  assert(ok, problem)
  self.address, self.host, self.port, self.token =
    address, address:match "^http://(127%.0%.0%.1:(%d+))/%?token=(%x+)$"
  return self
end

--- Gives the server a turn.
function Page:turn()
  self.recorder:serve()
end

function Page:connect()
  local client = assert(socket.connect("127.0.0.1", self.port))
  client:settimeout(0)
  return client
end

--- The text of a request. `changes` may have another `host`, `token` or `length`, and more `headers`.
function Page:request(start, body, changes)
  changes = changes or {}
  return ("%s?token=%s HTTP/1.1\r\nHost: %s\r\nContent-Length: %s\r\n%s\r\n"):format(
    start,
    changes.token or self.token,
    changes.host or self.host,
    changes.length or #body,
    changes.headers or ""
  ) .. body
end

--- Sends any text. Gives the status and the body of the answer.
function Page:send(request, client)
  client = client or self:connect()
  local sent, parts, deadline = 0, {}, socket.gettime() + 60
  repeat
    local last, _, reached = client:send(request, sent + 1)
    sent = last or reached
    self:turn()
    local whole, problem, part = client:receive "*a"
    parts[#parts + 1] = whole or part
    assert(socket.gettime() < deadline, "there is no answer")
  until problem ~= "timeout"
  client:close()
  local answer = table.concat(parts)
  return tonumber(answer:match "^HTTP/1.1 (%d+)"), answer:match "\r\n\r\n(.*)", answer
end

--- The answer, decoded; or nil and why it was refused. The request is a table, or JSON.
function Page:post(name, request)
  local body = type(request) == "string" and request or cjson.encode(request or {})
  local status, answer = self:send(self:request("POST /" .. name, body))
  if status ~= 200 then return nil, answer end
  return cjson.decode(answer)
end

--- What is new since the last call, with the thinks of one subject.
function Page:news(picked)
  local request = {
    tick = self.tick,
    definitions = #self.definitions,
    picked = picked,
    fetched = self.fetched[picked] or 0,
  }
  local news = assert(self:post("news", request))
  for _, definition in ipairs(news.definitions) do
    table.insert(self.definitions, definition)
  end
  self.tick, self.fetched[picked], self.revision = news.last, news.last, news.game.revision
  return news
end

--- Asks for other numbers, by package and decision.
function Page:change(patches)
  local game, problem = self:post("change", { revision = self.revision, patches = patches })
  self.revision = game and game.revision or self.revision
  return game, problem
end

return Page
