local arguments = require "whim.tools.arguments"
local json = require "whim.tools.json"
local loader = require "whim.tools.loader"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"
local validate = require "whim.support.validate"
local whim = require "whim"

local print = terminal.print

local METHODS = { "weighted", "odds", "best" }
local CONTEXT = { "agent", "target", "world", "params" }
local DEFAULT_DRAWS, MOST_DRAWS, BATCH, BAR_WIDTH = 10000, 1000000000, 65536, 40

local function read_entries(words)
  local entries, seen = {}, {}
  for i, word in ipairs(words) do
    local name, written = word:match "^(.+)=([^=]*)$"
    local weight = arguments.number(written or word)
    if not weight or weight < 0 then
      arguments.misuse(
        "%s is not a weight; write a number of at least 0, such as 3 or sword=3",
        text.quote(word)
      )
    end
    name = name or ("#" .. i)
    if seen[name] then arguments.misuse("%s is given twice", text.quote(name)) end
    entries[i], seen[name] = { name, weight }, true
  end
  return entries
end

local function roll(entries, method, draws, seed)
  local loot, rng, counts = whim.weighted(entries, method), whim.rng(seed), {}
  local report = terminal.progress("draws", draws)
  for done = 0, draws - 1, BATCH do
    for _, name in ipairs(loot:pick_many(math.min(BATCH, draws - done), rng)) do
      counts[name] = (counts[name] or 0) + 1
    end
    report(done)
  end
  terminal.end_progress()
  local rows = {}
  for i, row in ipairs(loot:chances()) do
    rows[i] = { item = row.item, chance = row.chance, weight = entries[i][2], drawn = counts[row.item] or 0 }
  end
  return { method = method[1], entries = rows }
end

local function percentage(share)
  return text.number(share * 100, "%.2f") .. "%"
end

local function show(result, draws, paint)
  local rows, largest = { { result.method, "weight", "exact", "drawn", "count" } }, 1
  for i, row in ipairs(result.entries) do
    local exact = row.chance == 0 and "never" or percentage(row.chance)
    rows[i + 1] =
      { row.item, text.number(row.weight), exact, percentage(row.drawn / draws), ("%d"):format(row.drawn) }
    largest = math.max(largest, row.drawn)
  end
  local index = 0
  for line in text.columns(rows, "lrrrr"):gmatch "[^\n]+" do
    local row = result.entries[index]
    local bar = row and ("#"):rep(math.ceil(BAR_WIDTH * row.drawn / largest))
    print(not row and paint("bold", line) or bar == "" and line or line .. "  " .. paint("cyan", bar))
    index = index + 1
  end
end

local function read_loot(path, trust)
  local value = loader.read(path, trust, {}):build()
  if text.kind(value) == "weighted" then return whim.loot { { value } } end
  if text.kind(value) ~= "loot" then
    validate.refuse(text.plain(path), "what it defines", "loot or a weighted table", value)
  end
  return value
end

-- A row for each item. If `expected` refuses, the rows have no exact means, and its error comes second.
local function roll_loot(loot, draws, rng, context)
  local rows, row_of = {}, {}
  local function row_for(item)
    if not row_of[item] then
      local name = type(item) == "table" and rawget(item, "name") or item
      row_of[item] = { item = type(name) == "string" and name or text.show(name), total = 0.0, rolls = 0 }
      rows[#rows + 1] = row_of[item]
    end
    return row_of[item]
  end
  local is_exact, expected = pcall(loot.expected, loot, context)
  for _, drop in ipairs(is_exact and expected or {}) do
    row_for(drop.item).expected = drop.count
  end
  local report = terminal.progress("rolls", draws)
  for done = 1, draws do
    for _, drop in ipairs(loot:roll(rng, context)) do
      local row = row_for(drop.item)
      row.total, row.rolls = row.total + drop.count, row.rolls + 1
    end
    if done % 1024 == 0 then report(done) end
  end
  terminal.end_progress()
  return rows, not is_exact and tostring(expected) or nil
end

local function run_file(path, options)
  for _, name in ipairs { "method", "cutoff", "top" } do
    if options[name] then arguments.misuse("--%s is for weights; a file gives its own method", name) end
  end
  local context, draws = {}, options.draws or DEFAULT_DRAWS
  for _, name in ipairs(CONTEXT) do
    context[name] = loader.object(name, options[name])
  end
  local rows, refusal = roll_loot(read_loot(path, options.trust), draws, whim.rng(options.seed or 1), context)
  if options.json then return print(json.encode { draws = draws, items = rows, warning = refusal }) end
  local lines = { { "item", "exact mean", "rolled mean", "in rolls" } }
  for i, row in ipairs(rows) do
    local exact = row.expected and text.number(row.expected, "%.4f") or "?"
    lines[i + 1] =
      { text.plain(row.item), exact, text.number(row.total / draws, "%.4f"), percentage(row.rolls / draws) }
  end
  print(text.columns(lines, "lrrr"))
  if refusal then print(text.plain(refusal)) end
end

local function read_share(word)
  local share = arguments.number(word)
  return share and share >= 0 and share <= 1 and share or nil, "a number from 0 to 1"
end

---@type whim.Command
return {
  summary = "draw from weights or loot, beside the exact chances",
  operands = "WEIGHT... | FILE",
  least = 1,
  description = [[
Draws from the weights many times by each method, and shows what came up beside the exact chances.
A file of loot, or a weighted table, is rolled beside its exact means. JSON is written out, or is @FILE.

  whim roll 3 5 7 8
  whim roll sword=3 bow=1 nothing=6 --method weighted --draws 500
  whim roll chest.json --agent '{"boss": true}']],
  options = {
    {
      name = "method",
      value = "NAME",
      help = "only weighted, odds or best",
      read = arguments.one_of(METHODS),
    },
    { name = "draws", value = "N", help = "how many (default 10000)", read = arguments.whole(1, MOST_DRAWS) },
    {
      name = "cutoff",
      value = "SHARE",
      help = "drop what is below this share of the best",
      read = read_share,
    },
    { name = "top", value = "N", help = "drop all but the N largest", read = arguments.whole(1, MOST_DRAWS) },
    { name = "agent", value = "JSON", help = "what a file's expressions call agent" },
    { name = "target", value = "JSON", help = "what a file's expressions call target" },
    { name = "world", value = "JSON", help = "what a file's expressions call world" },
    { name = "params", value = "JSON", help = "what a file's expressions call params" },
    arguments.SEED,
    arguments.TRUST,
    arguments.JSON,
  },
  run = function(operands, options)
    if #operands == 1 and (operands[1]:lower():find "%.jsonc?$" or operands[1]:lower():find "%.lua$") then
      return run_file(operands[1], options)
    end
    for _, name in ipairs { "trust", "agent", "target", "world", "params" } do
      if options[name] then arguments.misuse("--%s is for a file of loot, not for weights", name) end
    end
    local entries, draws, results = read_entries(operands), options.draws or DEFAULT_DRAWS, {}
    for i, name in ipairs(options.method and { options.method } or METHODS) do
      results[i] =
        roll(entries, { name, cutoff = options.cutoff, top = options.top }, draws, options.seed or 1)
    end
    if options.json then return print(json.encode { draws = draws, methods = results }) end
    for i, result in ipairs(results) do
      if i > 1 then print() end
      show(result, draws, terminal.painter(io.stdout))
    end
  end,
}
