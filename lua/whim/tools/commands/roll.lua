local arguments = require "whim.tools.arguments"
local json = require "whim.tools.json"
local terminal = require "whim.tools.terminal"
local text = require "whim.support.text"
local whim = require "whim"

local METHODS = { "weighted", "odds", "best" }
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

local function read_share(word)
  local share = arguments.number(word)
  return share and share >= 0 and share <= 1 and share or nil, "a number from 0 to 1"
end

---@type whim.Command
return {
  summary = "draw from weights, beside the exact chances",
  operands = "WEIGHT...",
  least = 1,
  description = [[
Draws from the weights many times by each method, and shows what came up beside the exact chances.

  whim roll 3 5 7 8
  whim roll sword=3 bow=1 nothing=6 --method weighted --draws 500]],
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
    arguments.SEED,
    arguments.JSON,
  },
  run = function(operands, options)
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
