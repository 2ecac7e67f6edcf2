local limits = require "whim.support.limits"
local shell = require "spec.support.shell"

-- For each limit, words from its row of the page.
local ROWS = {
  all_loop_steps = "that the loops of",
  all_target_steps = "that its targets share",
  call_steps = "steps that a target takes",
  alone_place = "after a fault in its search",
  branches = "Random Selector",
  cell_value = "a cell's value",
  considerations = "considerations in a decision",
  crowd_columns = "each a column",
  crowd_faults = "faults",
  crowd_lists = "lists among those",
  crowd_rows = "rows in a crowd",
  curve_numbers = "piecewise",
  decisions = "decisions in a brain",
  expression_bytes = "an expression",
  expression_depth = "an expression",
  file_bytes = "| size",
  file_tables = "tables in one",
  filter_rules = "rules in a filter",
  function_arguments = "arguments of one",
  index_things = "things in an index",
  json_brackets = "brackets",
  kept_snapshots = "snapshots",
  kept_place = "current target",
  loop_steps = "steps of a [loop]",
  loot_draws = "roll of loot",
  loot_steps = "exact means",
  map_cells = "| cells",
  map_side = "| cells",
  nesting = "nesting of expressions",
  noise_period = "`period`",
  octaves = "octaves",
  pending_retries = "retries",
  searched_entries = "entries of a list in which a save looks",
  priority_matches = "matches between",
  queued_calls = "queue",
  recipe_normalizes = "| a recipe",
  recipe_steps = "| a recipe",
  resting_thinks = "sits out",
  sandbox_nodes = "sandboxed",
  targets = "targets of a decision",
  template_radius_cells = "template's radius",
  think_faults = "faults that one think of a brain",
  time_tolerance = "count as the same",
  top_places = "`top`",
  walk_steps = "steps of a walk",
  weighted_items = "weighted table",
  whole_number = "the span of",
}

-- Whether a row of `page` has these words and, in its last cell, this number: "4,096", "2^53", "8 MiB" or "3.4e38".
local function gives(page, words, limit)
  for subject, cell in page:gmatch "\n(|[^\n]*)|([^|\n]*)|" do
    if subject:find(words, 1, true) then
      for digits, after in cell:gsub("(%d),(%d)", "%1%2"):gmatch "(%d[%d.^e-]*)(%s?%a*)" do
        local power = digits:match "^2^(%d+)"
        local number = (power and 2 ^ tonumber(power) or tonumber(digits) or 0)
          * (after == " MiB" and 2 ^ 20 or 1)
        if number == limit or digits:find "e" and ("%.1e"):format(number) == ("%.1e"):format(limit) then
          return true
        end
      end
    end
  end
  return false
end

describe("docs/limits.md", function()
  local page = shell.read "docs/limits.md"

  it("gives every limit, in its own row", function()
    for name, limit in pairs(limits) do
      assert(ROWS[name], name .. " needs a row in docs/limits.md, and its words in this file")
      assert.is_true(gives(page, ROWS[name], limit), name)
    end
  end)

  it("would be caught with a wrong number, though another row has it", function()
    for name, limit in pairs(limits) do
      assert.is_false(gives(page, ROWS[name] or "", limit * 3), name)
    end
    assert.is_false(gives(page, ROWS.octaves, limits.branches))
  end)
end)
