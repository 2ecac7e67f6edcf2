-- Reads a command's words against its declared options, and writes its --help from the same list.
local text = require "whim.support.text"

---@class whim.Option
---@field name string without the dashes
---@field value? string what --help calls its value; without one, the option is a switch
---@field help string
---@field read? fun(word: string): any, string? the value, or nil and what was wanted

---@class whim.Command
---@field summary string
---@field operands string as the usage line shows them
---@field least integer how many operands it needs
---@field most? integer
---@field description string
---@field options whim.Option[]
---@field run fun(operands: string[], options: table<string, any>): integer? the exit status; nil is 0

local arguments = {}

local Misuse = {}

--- Raises the error that ends the command with status 2.
---@param message string filled in as string.format does
---@param ... any
function arguments.misuse(message, ...)
  error(setmetatable({ message = message:format(...) }, Misuse), 0)
end

---@param problem any
---@return boolean
function arguments.is_misuse(problem)
  return getmetatable(problem) == Misuse
end

--- A decimal number. `tonumber` alone takes "nan" and "inf" on some Luas and not on others.
---@param word string
---@return number?
---@return string wanted so that it is a `read` too
function arguments.number(word)
  local number = word:find "^[-+]?[%d.]+[eE]?[-+]?%d*$" and tonumber(word) or nil
  return number and math.abs(number) < math.huge and number or nil, "a number"
end

--- A `read` for a whole number within bounds.
---@param least integer
---@param most integer
---@return fun(word: string): integer?, string
function arguments.whole(least, most)
  return function(word)
    local number = arguments.number(word)
    local fits = number and number % 1 == 0 and number >= least and number <= most
    return number and fits and math.floor(number) or nil, ("a whole number from %d to %d"):format(least, most)
  end
end

--- A `read` for one of a few words.
---@param words string[]
---@return fun(word: string): string?, string
function arguments.one_of(words)
  return function(word)
    for _, known in ipairs(words) do
      if word == known then return word, "" end
    end
    return nil, text.choices(words)
  end
end

--- A `read` for words with commas between them.
---@param read? fun(word: string): string?, string for each
---@return fun(word: string): string[]?, string
function arguments.list(read)
  return function(word)
    local list = {}
    for each in word:gmatch "[^,]+" do
      if read and not read(each) then return nil, select(2, read(each)) end
      list[#list + 1] = each
    end
    return list[1] and list, "names with commas between them"
  end
end

---@type whim.Option
arguments.SELECT = {
  name = "select",
  value = "METHOD",
  help = "how the brain selects: best (the default), weighted, odds or first",
  read = arguments.one_of { "best", "weighted", "odds", "first" },
}

---@type whim.Option
arguments.SEED = {
  name = "seed",
  value = "N",
  help = "the seed, a number or a word (default 1)",
  read = function(word)
    return arguments.number(word) or word
  end,
}

---@type whim.Option
arguments.JSON = { name = "json", help = "write JSON, for other tools" }

---@type whim.Option
arguments.TRUST = { name = "trust", help = "run Lua files with all your rights, and no limits" }

local function find_option(command, flag)
  local flags = {}
  for i, option in ipairs(command.options) do
    flags[i] = "--" .. option.name
    if flags[i] == flag then return option end
  end
  arguments.misuse("unknown option %s%s", text.quote(flag), text.hint(flag, flags))
end

local function read_value(option, word)
  if not option.value then
    if word then arguments.misuse("--%s takes no value", option.name) end
    return true
  end
  if not word or word == "" then
    arguments.misuse("--%s needs a value, as in --%s %s", option.name, option.name, option.value)
  end
  if not option.read then return word end
  local value, wanted = option.read(word)
  if value == nil then arguments.misuse("--%s must be %s, not %s", option.name, wanted, text.quote(word)) end
  return value
end

--- Takes `--name value` and `--name=value`, anywhere before a lone `--`.
---@param command whim.Command
---@param words string[]
---@return string[] operands
---@return table<string, any> options only `help`, if that was asked for
function arguments.parse(command, words)
  local operands, options, ended, position = {}, {}, false, 1
  while words[position] do
    local word = words[position]
    if ended or not word:find "^%-[^%d.]" then
      operands[#operands + 1] = word
    elseif word == "--" then
      ended = true
    elseif word == "--help" or word == "-h" then
      return {}, { help = true }
    else
      local flag, value = word:match "^([^=]*)=(.*)$"
      local option = find_option(command, flag or word)
      local following = words[position + 1]
      if option.value and not value and following and not following:find "^%-%-" then
        value, position = following, position + 1
      end
      if options[option.name] ~= nil then arguments.misuse("--%s is given twice", option.name) end
      options[option.name] = read_value(option, value)
    end
    position = position + 1
  end
  if #operands < command.least then arguments.misuse("%s is missing", command.operands) end
  if command.most and #operands > command.most then
    arguments.misuse("%s is one argument too many", text.quote(operands[command.most + 1]))
  end
  return operands, options
end

---@param name string
---@param command whim.Command
---@return string
function arguments.usage(name, command)
  return (("Usage: whim %s %s [OPTION...]"):format(name, command.operands):gsub("  ", " "))
end

---@param name string
---@param command whim.Command
---@return string
function arguments.help(name, command)
  local rows = {}
  for i, option in ipairs(command.options) do
    rows[i] = { "", "--" .. option.name .. (option.value and " " .. option.value or ""), option.help }
  end
  rows[#rows + 1] = { "", "--help", "show this text" }
  return ("%s\n\n%s\n\nOptions:\n%s"):format(
    arguments.usage(name, command),
    command.description,
    text.columns(rows)
  )
end

return arguments
