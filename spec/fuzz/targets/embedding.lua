-- Sequences of calls of csrc/whim.h, some with wrong arguments, while Lua changes the crowd and calls back.
local h = require "whim_h"

-- Handles come only from the core that the module was linked with.
package.preload["whim.core"] = h.open_core

local core = require "whim.core"
local random_package = require "spec.support.random_package"
local spoil = require "spec.fuzz.spoil"
local values = require "spec.support.values"
local whim = require "whim"

local pick, random = spoil.pick, math.random

local STEPS, WIDTHS = 60, select(2, core.simd())
local SHARES = {
  frame = 24,
  rewind = 8,
  think = 12,
  resize = 8,
  bind = 8,
  bind_list = 8,
  tamper = 1,
  collect = 1,
  unbind = 1,
}
local USUAL_SHARE = 3

local by_name, moves = {}, {}
for _, subject in ipairs { "columns", "objects", "orders", "rollback", "rows", "scripts" } do
  local of_subject = require("spec.fuzz.embedding." .. subject)
  for _, name in ipairs(values.keys(of_subject)) do
    by_name[name] = of_subject[name]
    for _ = 1, SHARES[name] or USUAL_SHARE do
      moves[#moves + 1] = of_subject[name]
    end
  end
end

-- An input or a callback that may raise, or make the game's next move itself.
local function meddler(game)
  return function()
    if random(8) == 1 then
      game.raises = game.raises + 1
      spoil.raise()
    end
    if not game.is_nested and game.handle and random(4) == 1 then
      game.is_nested, game.nested_steps = true, game.nested_steps + 1
      local ok, find = pcall(pick(moves), game)
      game.is_nested, game.nested_find = false, game.nested_find or not ok and find
    end
    return 0.5
  end
end

local function new_game()
  local game = {
    rng = whim.rng(random(1e9)),
    now = 0,
    nested_steps = 0,
    raises = 0,
    arrays = {},
    handles = {},
    twins = {},
    snapshots = {},
    claims = random(3) == 1 and whim.claims() or nil,
  }
  local meddle = random(3) == 1 and meddler(game) or nil
  game.capacity = random(30) == 1 and 300 or pick { 1, 3, 8, 20, 20 }
  game.units, game.world = random_package.scene(game.rng, game.capacity)
  game.landmarks = game.world.landmarks
  if meddle then setmetatable(game.world, { __index = meddle }).danger = nil end
  function game.find(id)
    return game.units[id] or game.landmarks[-id]
  end
  function game.new_package(index)
    local options = { name = "p" .. index, functions = random(4) == 1, noise = true }
    local definition = random_package.definition(game.rng, options)
    pick(definition.decisions)[pick { "action", "on_start", "on_stop" }] = meddle
    for _, decision in ipairs(definition.decisions) do
      if game.claims and decision.targets and random(2) == 1 then decision.claim = { limit = random(2) } end
    end
    return whim.package(definition)
  end
  game.packages = { game.new_package(1), game.new_package(2), game.new_package(3) }
  game.crowd = whim.crowd {
    capacity = game.capacity,
    packages = { game.packages[1], random(2) == 1 and game.packages[2] or nil },
    optional = { game.packages[2], game.packages[3] },
    world = game.world,
    select = pick { "best", "best", "first", "odds" },
    seed = 1,
    claims = game.claims,
    on_error = random(2) == 1 and (meddle or type) or nil,
  }
  game.handle, game.workers =
    select(3, h.take("crowd", -1, nil, game.crowd)), { h.new_worker(), h.new_worker() }
  return game
end

local function play(game)
  if random(4) > 1 then
    h.resize(game.handle, game.capacity)
    by_name.bind_everything(game)
  end
  for _ = 1, STEPS do
    pick(moves)(game)
    if game.nested_find then error(game.nested_find, 0) end
    game.now = game.now + pick { 0, 0.25, 1 }
  end
end

return function()
  core.simd(pick(WIDTHS))
  local game = new_game()
  play(game)
  for _, handle in pairs(game.handles) do
    h.release(handle)
  end
  h.release(game.handle)
  h.free_worker(game.workers[1])
  h.free_worker(game.workers[2])
end
