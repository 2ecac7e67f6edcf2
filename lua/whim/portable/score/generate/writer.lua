-- The source of one generated function. It is made of this folder's own words and of numbered names alone.
-- A package's names and strings are constants that are passed in.

---@class whim.portable.Writer
---@field evaluator whim.portable.Evaluator
---@field nodes table[]
---@field constants any[]
---@field known table<any, string> the names of what has been worked out in this block
---@field locals integer that are in scope; a block counts as one
---@field inlines_builtins boolean whether the host makes `type`, `min` and `max` cheaper than a branch
---@field is_careful boolean whether to expect the faults that a TRY hides, as of a vector that has no z
---@field is_lenient? boolean whether a faulty number is to be NaN, and not to raise
---@field item? string the name of `it`, in a loop that is written out
---@field has_asked? boolean whether some node has been left to its closure
---@field private lines string[]
---@field private outer { known: table, locals: integer }[] of the blocks that are open
---@field private uses table<string, integer> of each constant
---@field private was_full? boolean
---@field private names table<any, string> of constants
local Writer = {}
Writer.__index = Writer

local format, unpack = string.format, rawget(_G, "unpack") or table.unpack -- luacheck: ignore 143

-- Lua allows a function 200 locals, 5.1 allows it 60 upvalues, and LuaJIT has short jumps.
local MOST_LOCALS, MOST_UPVALUES, MOST_LINES, MOST_COPIED = 150, 55, 1500, 16

---@param evaluator whim.portable.Evaluator
---@param inlines_builtins boolean
---@return whim.portable.Writer
function Writer.new(evaluator, inlines_builtins)
  return setmetatable({
    evaluator = evaluator,
    nodes = evaluator.nodes,
    inlines_builtins = inlines_builtins,
    is_careful = evaluator.has_declined or false,
    lines = {},
    outer = {},
    constants = {},
    names = {},
    uses = {},
    known = {},
    locals = 0,
  }, Writer)
end

--- The name by which the source knows a value.
---@param value any
---@return string
function Writer:constant(value)
  if value == 0 and 1 / value > 0 then return "0.0" end
  if type(value) == "number" and not self.inlines_builtins and value ~= 0 and value * 0 == 0 then
    return (("(%.17e)"):format(value):gsub("(%d)[^%de]+(%d)", "%1.%2", 1)) -- whatever the locale's point is
  end
  local known = self.names[value]
  if known then
    self.uses[known] = self.uses[known] + 1
    return known
  end
  local place = #self.constants + 1
  local name = (place <= MOST_UPVALUES and "k%d" or "K[%d]"):format(place)
  self.uses[name] = 1
  self.constants[place] = type(value) == "number" and value * 1.0 or value
  if value == value and value ~= 0 then self.names[value] = name end
  return name
end

-- In a template, $1 is the first of the names that follow it, and @1 the first as a constant. Each is read once, into a
-- `format` and the places that fill it, which are negative for constants.
local forms, words = {}, {}

local function read_form(template)
  local form = {}
  form.format = template:gsub("([$@])(%d)", function(sign, place)
    form[#form + 1] = tonumber(sign == "$" and place or "-" .. place)
    return "%s"
  end)
  forms[template] = form
  return form
end

local function fill(self, template, ...)
  local form, given = forms[template] or read_form(template), { ... }
  for i = 1, #form do
    words[i] = form[i] > 0 and given[form[i]] or self:constant(given[-form[i]])
  end
  return format(form.format, unpack(words, 1, #form))
end

-- Arithmetic on terms writes itself down.
local Term = {}
for event, sign in pairs { __add = " + ", __sub = " - ", __mul = " * " } do
  Term[event] = function(a, b)
    local function text(term)
      return type(term) == "table" and term[1] or ("%d.0"):format(term)
    end
    return setmetatable({ "(" .. text(a) .. sign .. text(b) .. ")" }, Term)
  end
end

--- The template of a formula that only adds, subtracts and multiplies, and has only whole numbers in it.
---@param formula function
---@param a string what stands for its first argument
---@param b string
---@return string
function Writer.template(formula, a, b)
  return formula(setmetatable({ a }, Term), setmetatable({ b }, Term))[1]
end

---@param template string
function Writer:put(template, ...)
  self.lines[#self.lines + 1] = fill(self, template, ...)
end

--- Adds a local with a template's value, and returns its name.
---@param template string
---@return string
function Writer:declare(template, ...)
  self.locals = self.locals + 1
  local name = ("v%d"):format(self.locals)
  self.lines[#self.lines + 1] = "local " .. name .. " = " .. fill(self, template, ...)
  return name
end

--- Adds a template that opens a block. Returns what `close` takes.
---@param template string
---@return integer depth
function Writer:open(template, ...)
  self:put(template, ...)
  self.outer[#self.outer + 1] = { known = self.known, locals = self.locals }
  self.known, self.locals = setmetatable({}, { __index = self.known }), self.locals + 1
  return #self.outer
end

--- Ends a block, and any that are open inside it.
---@param depth integer
function Writer:close(depth)
  self:is_full()
  for i = #self.outer, depth, -1 do
    self.known, self.locals = self.outer[i].known, self.outer[i].locals
    self.outer[i], self.lines[#self.lines + 1] = nil, "end"
  end
end

--- Whether it is larger than a function may be. Its source is then of no use.
---@return boolean
function Writer:is_full()
  self.was_full = self.was_full or self.locals > MOST_LOCALS or #self.lines > MOST_LINES
  return self.was_full
end

--- The source of a chunk that returns the function. It takes the list of constants, and then each of them.
---@param parameters string
---@return string
function Writer:source(parameters)
  local names, copied = { "K" }, {}
  for place = 1, math.min(#self.constants, MOST_UPVALUES) do
    local name = ("k%d"):format(place)
    -- A local saves an instruction at each use, but costs LuaJIT a register. A function may never be called.
    local is_hot = self.uses[name] > 1 and type(self.constants[place]) ~= "function"
    if is_hot and #copied < MOST_COPIED and not self.inlines_builtins then copied[#copied + 1] = name end
    names[place + 1] = name
  end
  local list = table.concat(copied, ", ")
  if copied[1] then table.insert(self.lines, 1, ("local %s = %s"):format(list, list)) end
  local shape = "local %s = ...\nreturn function(%s)\n%s\nend"
  return shape:format(table.concat(names, ", "), parameters, table.concat(self.lines, "\n"))
end

return Writer
