-- Draws by weight (csrc/core/chance/weighted.c). Every draw descends the tree of sums.
local selection = require "whim.portable.chance.select"
local uniform = require("whim.portable.chance.rng").rng_uniform

local weighted = {}

function weighted.weighted(weights, kind, ties_first, cutoff, top)
  local tree = { weights = {}, shaped = {}, sums = {}, leaves = 1, stale = true }
  tree.kind, tree.ties_first, tree.cutoff, tree.top = kind, ties_first, cutoff, top
  for i = 1, #weights do
    tree.weights[i] = weights[i] + 0.0
    if i > tree.leaves then tree.leaves = 2 * tree.leaves end
  end
  return tree
end

local function is_safe(total)
  return total == 0 or total >= selection.TINY and total <= selection.HUGE
end

local function sum_leaves(tree, weights)
  local sums, leaves = tree.sums, tree.leaves
  for node = 1, 2 * leaves - 1 do
    sums[node] = weights[node - leaves + 1] or 0.0
  end
  for node = leaves - 1, 1, -1 do
    sums[node] = sums[2 * node] + sums[2 * node + 1]
  end
  return sums[1]
end

local function total_of(tree)
  if not tree.stale then return tree.sums[1] end
  local weights, kind, cutoff, top = tree.weights, tree.kind, tree.cutoff, tree.top
  tree.verbatim = kind == selection.WEIGHTED
    and cutoff == 0
    and top == 0
    and is_safe(sum_leaves(tree, weights))
  if not tree.verbatim then
    sum_leaves(tree, selection.shape(tree.shaped, weights, kind, tree.ties_first, cutoff, top))
  end
  tree.stale = false
  return tree.sums[1]
end

function weighted.weighted_set(tree, index, weight)
  if tree.weights[index] == weight then return end
  tree.weights[index] = weight + 0.0
  tree.stale = tree.stale or not tree.verbatim
  if tree.stale then return end
  local sums, node = tree.sums, tree.leaves + index - 1
  sums[node] = weight + 0.0
  while node > 1 do
    local left = node - node % 2
    node = left / 2
    sums[node] = sums[left] + sums[left + 1]
  end
  tree.stale = not is_safe(sums[1])
end

function weighted.weighted_any(tree)
  return total_of(tree) > 0
end

function weighted.weighted_chance(tree, index)
  local total = total_of(tree)
  return total > 0 and tree.sums[tree.leaves + index - 1] / total or 0.0
end

function weighted.weighted_draw(tree, generator)
  local total = total_of(tree)
  if total == 0 then return #tree.weights + 1 end
  local sums, leaves, roll, start, node = tree.sums, tree.leaves, uniform(generator) * total, 0.0, 1
  while node < leaves do
    node = node + node
    local middle = start + sums[node]
    if roll >= middle and sums[node + 1] > 0 then
      start, node = middle, node + 1
    end
  end
  return node - leaves + 1
end

return weighted
