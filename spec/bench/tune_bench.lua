-- How well and how fast whim.tune learns a package back from its marks. TUNE_SEED picks other packages.
local harness = require "spec.bench.harness"
local pupils = require "spec.support.pupils"
local whim = require "whim"

local FIRST_SEED = tonumber(os.getenv "TUNE_SEED") or 1
local PACKAGES, MARKS, UNSEEN = 10, 100, 5000

local function measure(options, marks, count)
  count = count or PACKAGES
  local found = { before = 0, after = 0, unmet = 0, changes = 0, most_changes = 0, seconds = 0, slowest = 0 }
  for seed = FIRST_SEED, FIRST_SEED + count - 1 do
    local rng = whim.rng(seed)
    local teacher, pupil = pupils.pair(rng, options)
    local unseen, cases = pupils.marks(rng, teacher, UNSEEN), pupils.marks(rng, teacher, marks)
    local before = pupils.agreement(pupil, unseen)
    collectgarbage()
    local start = os.clock()
    local result = whim.tune(pupil, cases)
    local seconds, tuned = os.clock() - start, result.packages[1]
    found.before = found.before + 100 * before / count
    found.after = found.after + 100 * pupils.agreement(tuned, unseen) / count
    found.unmet = found.unmet + math.floor(marks * (1 - pupils.agreement(tuned, cases)) + 0.5)
    found.changes = found.changes + #result.changes / count
    found.most_changes = math.max(found.most_changes, #result.changes)
    found.seconds, found.slowest = found.seconds + seconds, math.max(found.slowest, seconds)
  end
  return found
end

local function show(title, found, targets)
  harness.heading(title)
  harness.figure("agreement on unseen situations, before", found.before, "%")
  harness.figure("agreement on unseen situations, after", found.after, "%", targets.after)
  harness.figure("marks that are not met, in all", found.unmet, "", targets.unmet)
  harness.figure("numbers changed, in the mean", found.changes, "")
  harness.figure("numbers changed, at most", found.most_changes, "", targets.changes)
  harness.figure("the slowest package", found.slowest, " s", targets.slowest)
  return found
end

local GOALS = { after = { at_least = 92 }, unmet = { at_most = 0 }, slowest = { at_most = 10 } }
local ONE = { unmet = GOALS.unmet, changes = { at_most = 3 } }
show("32 numbers, each off by up to a fifth; 100 marks", measure({ size = 1 }, MARKS), GOALS)
local few = measure({ size = 1 }, MARKS, 3)
local more = show("The first three of those, with 1,000 marks", measure({ size = 1 }, 10 * MARKS, 3), {})
harness.figure("time, against 100 marks", more.seconds / few.seconds, "x", { at_most = 12 })
show("32 numbers, twice as far off", measure({ size = 2 }, MARKS), GOALS)
show("About 60 numbers, ranges too, up to a fifth", measure({ size = 1, has_ranges = true }, MARKS), GOALS)
show("About 60 numbers, twice as far off", measure({ size = 2, has_ranges = true }, MARKS), GOALS)
show(
  "One of those, six times as far off",
  measure({ size = 6, has_ranges = true, only_one = true }, MARKS),
  ONE
)
