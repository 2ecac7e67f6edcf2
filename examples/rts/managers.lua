-- The tree says what to buy, and managers see to how. Each counts its orders in `pending` until
-- they arrive. One that is full refuses, and the tree passes on to the next best leaf.
local prices = require "prices"

local QUEUE_LENGTH, WORKERS_A_FIELD, YIELD = 5, 30, 0.4

local function pay(manager, name)
  local player, price = manager.player, prices[name]
  player.gold, player.spice = player.gold - price.gold, player.spice - price.spice
  manager.pending[name] = manager.pending[name] + 1
  table.insert(manager.orders, { name = name, time_left = price.time })
  return true
end

local function advance(manager, position)
  local order, owned = manager.orders[position], manager.player.owned
  order.time_left = order.time_left - 1
  if order.time_left > 0 then return end
  table.remove(manager.orders, position)
  manager.pending[order.name], owned[order.name] = manager.pending[order.name] - 1, owned[order.name] + 1
end

-- Builds troops and towers, one at a time.
local Queue = {}
Queue.__index = Queue

function Queue.new(player)
  return setmetatable(
    { player = player, orders = {}, pending = { infantry = 0, cavalry = 0, tower = 0 } },
    Queue
  )
end

function Queue:order(name)
  return #self.orders < QUEUE_LENGTH and pay(self, name)
end

function Queue:step()
  if self.orders[1] then advance(self, 1) end
end

-- Hires workers, who all walk to their fields at once, and brings in what they gather.
local Workers = {}
Workers.__index = Workers

function Workers.new(player)
  return setmetatable({ player = player, orders = {}, pending = { miner = 0, harvester = 0 } }, Workers)
end

function Workers:order(name)
  return self.player.owned[name] + self.pending[name] < WORKERS_A_FIELD and pay(self, name)
end

function Workers:step()
  for position = #self.orders, 1, -1 do
    advance(self, position)
  end
  local player = self.player
  player.gold = player.gold + YIELD * player.owned.miner
  player.spice = player.spice + YIELD * player.owned.harvester
end

return { Queue = Queue, Workers = Workers }
