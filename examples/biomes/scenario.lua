-- A window on an endless world. Each tick makes one more of its chunks, in a shuffled order.
local new_chunk = require "chunk"
local whim = require "whim"

local SIZE, ACROSS, DOWN = 16, 5, 2
local MOUNTAINS = 0.5
-- stylua: ignore
local GLYPHS = {
  ocean = " ", desert = ".", savanna = ";", plains = '"', swamp = "%",
  forest = "f", taiga = "T", tundra = "=", glacier = "#",
}

local function glyph_of(cell)
  return cell.biome ~= "ocean" and cell.height > MOUNTAINS and "^" or GLYPHS[cell.biome]
end

return {
  ticks = ACROSS * DOWN,

  setup = function(options)
    local places, screen = {}, {}
    for i = 0, ACROSS * DOWN - 1 do
      table.insert(places, { left = i % ACROSS * SIZE, top = math.floor(i / ACROSS) * SIZE })
    end
    for y = 1, DOWN * SIZE do
      screen[y] = {}
      for x = 1, ACROSS * SIZE do
        screen[y][x] = "?"
      end
    end
    return { seed = options.seed, places = whim.random:shuffle(places), screen = screen }
  end,

  step = function(state, tick)
    local place = state.places[tick]
    for row, cells in ipairs(new_chunk(state.seed, place.left, place.top, SIZE)) do
      for column, cell in ipairs(cells) do
        state.screen[place.top + row][place.left + column] = glyph_of(cell)
      end
    end
    return tick < #state.places
  end,

  summary = function(state)
    for _, row in ipairs(state.screen) do
      print((table.concat(row):gsub(" +$", "")))
    end
    print '\n. desert  ; savanna  " plains  % swamp  f forest  T taiga  = tundra  # glacier'
    print "^ mountain  ? not made yet"
  end,
}
