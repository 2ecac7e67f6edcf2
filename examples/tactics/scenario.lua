-- Two squads fight over a walled field. Recipes find the front line, cover and the spot for a fireball.
local field = require "field"
local soldier = require "soldier"
local squad = require "squad"
local whim = require "whim"

local SQUAD_SIZE, PICTURE_EVERY = 6, 10
local LEGEND = [[
r b  archers     |  posts on the front line     *  recent fireballs
R B  mages       +  cover being taken           .  shelter]]

local function muster(state, side, left)
  for i = 1, SQUAD_SIZE do
    local unit = { name = side.name .. " " .. i, squad = side, mage = i == 3, health = 10, bandages = 5 }
    unit.x, unit.y = field.walls:center(left + state.rng:random(0, 3), 2 * i + 1)
    unit.mark = unit.mage and side.name:sub(1, 1):upper() or side.name:sub(1, 1)
    unit.brain =
      whim.brain { agent = unit, world = state, packages = { soldier }, rng = state.rng:split(unit.name) }
    table.insert(side.units, unit)
    table.insert(state.units, unit)
  end
end

local function remove_fallen(units)
  for i = #units, 1, -1 do
    if units[i].health <= 0 then table.remove(units, i) end
  end
end

local function survey(state)
  squad.draw(state.red)
  squad.draw(state.blue)
  squad.find_posts(state.red)
  squad.find_posts(state.blue)
end

local function print_field(state, title)
  local marks = {}
  local function mark(place, character)
    marks[#marks + 1] = { x = place.x, y = place.y, mark = character }
  end
  for _, post in ipairs(state.red.posts) do
    mark(post, "|")
  end
  for _, unit in ipairs(state.units) do
    local decision, target = unit.brain:current()
    if decision == "take cover" then mark(target, "+") end
  end
  for _, unit in ipairs(state.units) do
    mark(unit, unit.mark)
  end
  for _, blast in ipairs(state.blasts) do
    if blast.tick > state.tick - PICTURE_EVERY then mark(blast, "*") end
  end
  print(("\n%s\n%s"):format(title, field.shelter:to_text { ramp = " .", marks = marks }))
end

local function report(blast)
  local wording = "tick %d: %s's fireball catches %d of the enemy and %d of its own"
  return wording:format(blast.tick, blast.caster.name, blast.foes, blast.friends)
end

return {
  ticks = 150,

  setup = function(options)
    local state = { rng = whim.rng(options.seed), units = {}, blasts = {}, tick = 0 }
    state.red, state.blue = squad.new "red", squad.new "blue"
    state.walls, state.red_threat, state.blue_threat = field.walls, state.red.threat, state.blue.threat
    squad.face(state.red, state.blue)
    squad.face(state.blue, state.red)
    muster(state, state.red, 2)
    muster(state, state.blue, field.walls.width - 4)
    survey(state)
    print(LEGEND)
    print_field(state, "The squads set out")
    return state
  end,

  step = function(state, tick)
    local blasts = #state.blasts
    state.tick = tick
    for _, unit in ipairs(state.rng:shuffle(state.units)) do
      if unit.health > 0 then unit.brain:update(tick) end
    end
    remove_fallen(state.units)
    remove_fallen(state.red.units)
    remove_fallen(state.blue.units)
    survey(state)
    for i = blasts + 1, #state.blasts do
      print(report(state.blasts[i]))
    end
    if tick % PICTURE_EVERY == 0 then print_field(state, "The field at tick " .. tick) end
    return #state.red.units > 0 and #state.blue.units > 0
  end,

  summary = function(state)
    print(
      ("\nAfter %d ticks, %d red and %d blue are standing."):format(
        state.tick,
        #state.red.units,
        #state.blue.units
      )
    )
  end,
}
