-- What Lua does to a crowd between the game's calls.
local access = require "whim.support.access"
local core = require "whim.core"
local judge = require "spec.fuzz.judge"
local merge = require "whim.support.merge"
local random_package = require "spec.support.random_package"
local spoil = require "spec.fuzz.spoil"
local whim = require "whim"

local pick, random = spoil.pick, math.random

local function call(game, method, ...)
  judge.note("crowd:" .. method)
  local ok, result = (game.tampered and pcall or judge.call)(game.crowd[method], game.crowd, ...)
  return ok and result
end

local function any_row(game)
  return random(game.capacity)
end

local function any_rows(game)
  return random(3) > 1 and any_row(game) or nil
end

local moves = {}

function moves.change_rows(game)
  local method = pick { "resize", "resize", "reset", "swap" }
  call(game, method, method == "resize" and pick { 0, game.capacity } or any_row(game), any_row(game))
end

function moves.gather(game)
  call(game, "resize", 0)
  call(game, "gather", game.rng:sample(game.units, random(0, game.capacity)))
end

function moves.play(game)
  local method = pick { "think", "dispatch", "finish", "explain" }
  if method == "think" or method == "dispatch" then return call(game, method, game.now) end
  call(game, method, any_row(game), game.now, method == "finish" and "failure" or nil)
end

function moves.instruct(game)
  if random(2) == 1 then
    return call(game, "enable", any_rows(game), pick(game.packages).name, random(2) == 1)
  end
  local rule = random_package.priority(game.rng, { any_row(game), game.units[1] })
  local key = call(game, "add_priority", rule, any_rows(game))
  if key and random(4) == 1 then call(game, "remove_priority", key) end
end

function moves.fill(game)
  call(game, "link", pick { "enemies", "friends" }, any_row(game), { any_row(game), any_row(game) })
  local column = call(game, "column", pick { "health", "hunger", "team", "armed", "gear.armour", "#enemies" })
  if not column then return end
  pcall(column.get, column, any_row(game))
  pcall(column.set, column, any_row(game), spoil.junk())
end

function moves.reload(game)
  local index = random(#game.packages)
  judge.note "whim.reload"
  game.packages[index] = whim.reload(game.packages[index], game.new_package(index))
end

function moves.save_or_restore(game)
  if not game.saved or random(2) == 1 then
    game.saved = call(game, "save")
  else
    call(game, "restore", game.saved, { find = game.find })
  end
end

function moves.change_world(game)
  judge.note "a change of the world"
  game.world[pick { "danger", "night", "threat" }] = spoil.junk()
end

function moves.collect()
  collectgarbage()
end

local function with_odd_columns(definitions)
  local copy = {}
  for id, column in ipairs(definitions) do
    copy[id] = column
    if column and random(4) == 1 then
      copy[id] = { source = column.source, domain = column.domain, parent = column.parent }
      copy[id].name, copy[id].value = column.name, column.value
      local key = pick { "source", "domain", "parent" }
      copy[id][key] = random(0, key == "source" and 7 or key == "domain" and 3 or #definitions)
    end
  end
  return copy
end

-- After this, only a crash or a hang is a find.
function moves.tamper(game)
  local crowd, method =
    game.crowd,
    pick { "begin", "enable", "find_decision", "decision_name", "end", "boost", "snapshot", "rewind" }
  local layout, right = crowd._groups.layout, crowd._embedding["whim_" .. method]
  local function lay_out()
    pcall(core.crowd_layout, crowd._core, with_odd_columns(layout.list), access.index, access.length)
  end
  game.tampered = true
  judge.note("tampering with " .. method)
  if random(2) == 1 then return lay_out() end
  crowd._embedding = merge(crowd._embedding)
  crowd._embedding["whim_" .. method] = function(...)
    right(...)
    if random(2) == 1 then lay_out() end
    local result = random(2) == 1 and ("made up "):rep(random(9)) or spoil.junk()
    return result, spoil.number(), spoil.junk(), spoil.number(), spoil.junk(), spoil.number()
  end
end

return moves
