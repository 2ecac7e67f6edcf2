-- Maps as text, a character for each cell. The first line is row 1.
local check = require "whim.map.check"
local order = require "whim.support.order"
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local picture = {}

local CHARACTER = "[^\128-\191][\128-\191]*"
local KEYS = { "ramp", "low", "high", "wall", "marks" }
local LEGEND = { ["."] = 0, ["#"] = 1 }
for digit = 0, 9 do
  LEGEND[("%d"):format(digit)] = digit
end

local function characters(words)
  local list = {}
  for character in words:gmatch(CHARACTER) do
    list[#list + 1] = character
  end
  return list
end

local function read_legend(place, legend)
  if validate.optional(place, "the legend", legend, "table") == nil then return LEGEND end
  for _, key in ipairs((order.keys(legend))) do
    if type(key) ~= "string" or #characters(key) ~= 1 then
      validate.fail(place, 'the legend has the key %s (write one character, as in ["#"] = 1)', text.show(key))
    end
    check.float(place, "the legend's " .. text.quote(key), legend[key])
  end
  return legend
end

local function trimmed(line)
  local first = line:find "[^ \t]"
  return first and line:match(".*[^ \t]", first) or ""
end

local function read_lines(place, source, keep_spaces)
  if type(source) == "table" and not text.kind(source) then
    for i, line in ipairs(validate.list(place, "the text", source)) do
      if type(line) ~= "string" then validate.refuse(place, "line " .. i, "a string", line) end
    end
    source = table.concat(source, "\n")
  end
  if type(source) ~= "string" then
    validate.refuse(place, "the text", "a string or a list of lines", source)
  end
  local lines = {}
  for line in source:gsub("^\239\187\191", ""):gmatch "[^\r\n]+" do
    local row = keep_spaces and line or trimmed(line)
    lines[#lines + 1] = row ~= "" and row or nil
  end
  if #lines == 0 then validate.fail(place, "the text is empty (write a line for each row)") end
  return lines
end

--- The cells that a text shows, row by row.
---@param place string
---@param source string|string[]
---@param legend? table<string, number>
---@return number[] values
---@return integer width
---@return integer height
function picture.read(place, source, legend)
  legend = read_legend(place, legend)
  local lines, values, width = read_lines(place, source, legend[" "]), {}, nil
  for row, line in ipairs(lines) do
    local cells = characters(line)
    width = width or #cells
    if #cells ~= width then
      validate.fail(place, "row %d has %d cells and row 1 has %d (make them equal)", row, #cells, width)
    end
    for column, character in ipairs(cells) do
      if not legend[character] then
        local known = text.hint(character, text.names(legend))
        validate.fail(
          place,
          "row %d, column %d: %s is not in the legend%s",
          row,
          column,
          text.quote(character),
          known
        )
      end
      values[(row - 1) * width + column] = legend[character]
    end
  end
  return values, width, #lines
end

local function symbols(place, name, value, most)
  local list = type(value) == "string" and value == text.plain(value) and characters(value) or {}
  if #list == 0 or #list > most then
    validate.refuse(place, name, most == 1 and "one printable character" or "printable characters", value)
  end
  return list
end

-- What the ends of a ramp stand for. Whole numbers that it has a character each for are drawn as those.
local function span(values, walls, ramp, is_scaled)
  local least, greatest, are_whole = math.huge, -math.huge, not is_scaled
  for i, value in ipairs(values) do
    if value - value == 0 and (walls[i] or 0) == 0 then
      least, greatest, are_whole =
        math.min(least, value), math.max(greatest, value), are_whole and value % 1 == 0
    end
  end
  if are_whole and least >= 0 and greatest < #ramp then return 0, #ramp - 1 end
  return least, greatest
end

local function shade(ramp, value, low, high)
  if value ~= value then return "?" end
  if value <= low then return ramp[1] end
  if value >= high then return ramp[#ramp] end
  return ramp[math.floor((value - low) / (high - low) * (#ramp - 1) + 1.5)] or ramp[1]
end

---@class whim.PictureOptions
---@field ramp? string characters from `low` to `high`; ".123456789" unless given
---@field low? number the least cell unless given; but whole numbers that fit the ramp count along it from 0
---@field high? number the greatest cell unless given
---@field wall? string "#" unless given
---@field marks? table[] positions, each drawn as its `mark`, or as "@"

---@param place string
---@param map whim.Map
---@param options? whim.PictureOptions
---@return string
function picture.draw(place, map, options)
  options = validate.keys(place, options == nil and {} or options, KEYS, "the options")
  local ramp = symbols(place, "ramp", options.ramp or ".123456789", math.huge)
  local wall = symbols(place, "wall", options.wall or "#", 1)[1]
  local values, walls = map:to_array(), map._walls and map._walls:to_array() or {}
  local low, high = span(values, walls, ramp, options.low or options.high)
  low, high = check.float(place, "low", options.low, low), check.float(place, "high", options.high, high)
  if options.low and options.high and low >= high then validate.fail(place, "low must be below high") end

  local cells, lines = {}, {}
  for i, value in ipairs(values) do
    cells[i] = (walls[i] or 0) ~= 0 and wall or shade(ramp, value, low, high)
  end
  for i, position in ipairs(validate.list(place, "marks", options.marks)) do
    local here = ("%s, mark %d"):format(place, i)
    local column, row = map:locate(check.fields(here, map, position))
    local mark = symbols(here, "mark", type(position) == "table" and position.mark or "@", 1)[1]
    if column then cells[(row - 1) * map.width + column] = mark end
  end
  for row = 1, map.height do
    lines[row] = table.concat(cells, "", (row - 1) * map.width + 1, row * map.width)
  end
  return table.concat(lines, "\n")
end

return picture
