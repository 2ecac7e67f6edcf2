local Source = require "whim.load.source"
local arguments = require "whim.tools.arguments"
local braille = require "whim.tools.plot.braille"
local curves = require "whim.tools.curves"
local files = require "whim.tools.files"
local heat = require "whim.tools.plot.heat"
local json = require "whim.tools.json"
local kinds = require "whim.curve.kinds"
local loader = require "whim.tools.loader"
local packages = require "whim.package.class"
local panels = require "whim.tools.plot.panels"
local svg = require "whim.tools.plot.svg"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"
local validate = require "whim.support.validate"
local whim = require "whim"

local JSON_SAMPLES = 101
local BOOLEANS = { ["true"] = true, ["false"] = false }

local function read_table(word, trust)
  local is_json, options = word:find '^{%s*"[^"]*"%s*:', loader.options(trust)
  options.name, options.format = "the curve", is_json and "json" or "lua"
  return Source.from_text(whim, is_json and word or "return " .. word, options).value
end

local function read_value(word, trust)
  if BOOLEANS[word] ~= nil then return BOOLEANS[word] end
  return word:find "^{" and read_table(word, trust) or arguments.number(word) or word
end

-- Each subject has a `path`, or the `spec` of a curve.
local function read_subjects(words, trust)
  local subjects = {}
  for _, word in ipairs(words) do
    local key, value = word:match "^([%l_]+)=(.*)$"
    local last = subjects[#subjects]
    if key then
      if not (last and last.spec) then
        arguments.misuse("%s must come after the name of a curve", text.quote(word))
      end
      if last.spec[key] ~= nil then arguments.misuse("%s is given twice", key) end
      last.spec[key] = read_value(value, trust)
    elseif word:find "^{" then
      subjects[#subjects + 1] = { spec = read_table(word, trust) }
    elseif kinds[word] or not (word:find "[./\\]" or files.read(word)) then
      subjects[#subjects + 1] = { spec = { word } }
    else
      subjects[#subjects + 1] = { path = word }
    end
  end
  for _, subject in ipairs(subjects) do
    subject.value = subject.spec and whim.curve(subject.spec)
  end
  return subjects
end

local function add_file(values, source)
  local value = source.value
  local is_spec = type(value) == "table" and not text.kind(value) and kinds[value.kind or value[1]]
  if is_spec or type(value) == "function" then value = whim.curve(value) end
  if text.kind(value) == "map" or text.kind(value) == "curve" then return table.insert(values, value) end
  value = loader.build(values, source)
  if text.kind(value) ~= "package" then
    validate.refuse(source.name, "what it defines", "a package, a curve or a map", value)
  end
end

local function panels_of(values, titles, wanted)
  local list, names = {}, {}
  for _, value in ipairs(values) do
    local kind = text.kind(value)
    if kind == "map" then arguments.misuse "a map must be plotted on its own" end
    if kind == "curve" then list[#list + 1] = panels.of_curve(value, titles[value]) end
    for _, decision in ipairs(kind == "package" and packages.contents(value).decisions or {}) do
      names[#names + 1], names[decision.name] = decision.name, true
      if (wanted or decision.name) == decision.name then panels.add_decision(list, decision) end
    end
  end
  if wanted and not names[wanted] then
    arguments.misuse("no decision is named %s%s", text.quote(wanted), text.hint(wanted, names))
  end
  if #list == 0 then error("there is no consideration to plot", 0) end
  return list
end

local function as_data(list)
  local data = {}
  for i, panel in ipairs(list) do
    local y = curves.sample(panel.curve, JSON_SAMPLES, panel.from, panel.to)
    data[i] = {
      title = panel.title,
      input = panel.axis,
      curve = panel.curve._spec,
      from = panel.from,
      to = panel.to,
      y = y,
    }
  end
  return data
end

local function draw(subjects, options)
  local values, titles = {}, {}
  for _, subject in ipairs(subjects) do
    if subject.path then
      add_file(values, loader.read(subject.path, options.trust, values))
    else
      values[#values + 1], titles[subject.value] = subject.value, subject.spec.kind or subject.spec[1]
    end
  end
  if #values == 1 and text.kind(values[1]) == "map" then
    local map = values[1]
    if options.decision then arguments.misuse "--decision is for a package, not a map" end
    if options.json then
      return json.encode { width = map.width, height = map.height, cells = map:to_array() } .. "\n"
    end
    return options.svg and svg.map(subjects[1].path, map)
      or heat.render(map, not options.ascii and terminal.has_colour(io.stdout))
  end
  local list = panels_of(values, titles, options.decision)
  if options.json then return json.encode(as_data(list)) .. "\n" end
  return options.svg and svg.curves(list) or braille.render(list, terminal.painter(io.stdout), options.ascii)
end

---@type whim.Command
return {
  summary = "draw curves, a package's curves, or a map",
  operands = "CURVE|FILE...",
  least = 1,
  description = [[
Draws curves in the terminal, or as SVG. A curve is its name and then its keys, or a table in Lua or
JSON. A file gives a package, whose every consideration is drawn, a curve, or a map, drawn as a heat map.
A patch comes after its package.

  whim plot logistic midpoint=0.3 steepness=-12
  whim plot bell '{ "piecewise", points = { { 0, 0 }, { 0.2, 1 }, { 1, 0.5 } } }'
  whim plot guard.lua --decision attack --svg attack.svg]],
  options = {
    { name = "svg", value = "FILE", help = "write SVG to this file, or with - to standard output" },
    { name = "decision", value = "NAME", help = "draw only this decision of a package" },
    { name = "ascii", help = "use only ASCII characters" },
    arguments.TRUST,
    arguments.JSON,
  },
  run = function(operands, options)
    if options.svg and options.json then arguments.misuse "give --svg or --json, not both" end
    if options.ascii and (options.svg or options.json) then arguments.misuse "--ascii is for the terminal" end
    local write = options.svg and options.svg ~= "-" and files.output(options.svg, operands, files.is_picture)
      or terminal.write
    local ok, subjects = pcall(read_subjects, operands, options.trust)
    if arguments.is_misuse(subjects) then error(subjects) end
    if not ok then arguments.misuse("%s", (tostring(subjects):gsub("^whim%.curve: ", ""))) end
    write(draw(subjects, options))
  end,
}
