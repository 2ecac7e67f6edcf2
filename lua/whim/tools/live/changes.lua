-- The numbers that a live page has changed in the game. They are always patched into the game's own packages, and
-- never into an earlier patch.
local describe = require "whim.tools.recorder.decision"
local packages = require "whim.package.class"
local patch = require "whim.patch"
local reload = require "whim.reload"
local text = require "whim.support.text"

---@class whim.Changes
---@field patches table<string, table> by a package's name, the `decisions` of a patch
---@field revision integer counts the changes to those
---@field reloaded? string the package whose reload by the game made the last
---@field _archive whim.Archive
---@field _patched whim.Contents[] what stands in for the game's own
local Changes = {}
Changes.__index = Changes

-- Far more than any game needs, and far less than makes a score overflow.
local LARGEST = 1e15

---@param archive whim.Archive
---@return whim.Changes
function Changes.new(archive)
  return setmetatable({ patches = {}, revision = 0, _archive = archive, _patched = {} }, Changes)
end

--- The packages that the page has been shown, as the game has them now. Some may share a name.
---@return whim.Contents[]
function Changes:in_force()
  local list, seen = {}, {}
  for contents in pairs(self._archive.packages) do
    local latest = packages.latest(contents)
    list[#list + 1], seen[latest] = not seen[latest] and latest or nil, true
  end
  table.sort(list, function(a, b)
    return a.id < b.id
  end)
  return list
end

-- The largest patch that a package could be sent, with the values that it has.
local function numbers_of(contents)
  local decisions = {}
  for _, decision in ipairs(contents.decisions) do
    local parts = {}
    for _, each in ipairs(describe.decision(decision).considerations) do
      parts[tostring(each.key)] = { add = each.add, range = each.range, curve = each.curve }
    end
    decisions[decision.name] = { weight = tonumber(decision.weight), considerations = parts }
  end
  return decisions
end

-- The part of `new` that differs from `old`, in which a list is whole; or nil, and the place of the first thing
-- that differs and is not a number in place of a number.
local function difference(old, new, place)
  if type(old) == "number" and type(new) == "number" and math.abs(new) <= LARGEST then
    return new ~= old and new or nil
  elseif type(old) ~= "table" or type(new) ~= "table" or #old ~= #new then
    return nil, new ~= old and place or nil
  end
  local found = {}
  for key, value in pairs(new) do
    local inner, misfit = difference(old[key], value, place .. ", " .. text.show(key))
    if misfit then return nil, misfit end
    found[key] = inner
  end
  return next(found) and (old[1] and new or found) or nil
end

--- Puts these in place of all earlier patches, or raises and changes nothing.
---@param patches table<string, table>
function Changes:replace(patches)
  local originals, in_force, successors, fitted, misfits =
    self._archive.originals, self:in_force(), {}, {}, {}
  for i, contents in ipairs(in_force) do
    local original, name = originals[contents] or contents, contents.name
    local decisions, misfit =
      difference(patches[name] and numbers_of(original), patches[name], text.quote(name))
    successors[i] = decisions and packages.contents(patch(original.package, decisions)) or original
    originals[successors[i]] = decisions and original
    fitted[name], misfits[name] = fitted[name] or not misfit, misfit
  end
  for name, decisions in pairs(patches) do
    if not (fitted[name] and decisions) then
      local place = misfits[name] or text.show(name)
      error(place .. ": only a number that the game has can be changed, and to one within 1e15 of 0", 0)
    end
  end
  self.patches, self.revision, self.reloaded, self._patched = patches, self.revision + 1, nil, {}
  for i, contents in ipairs(in_force) do
    reload(contents.package, successors[i].package)
    self._patched[#self._patched + 1] = originals[successors[i]] and successors[i]
  end
end

--- Lets go of the changes to any package that the game has reloaded since, for the game's own word is the last.
function Changes:follow_game()
  local originals = self._archive.originals
  for _, contents in ipairs(self._patched) do
    if contents.successor and self.patches[contents.name] then
      self.patches[contents.name], self.revision, self.reloaded = nil, self.revision + 1, contents.name
    end
  end
  for _, namesake in ipairs(self._patched) do
    local is_left = not (namesake.successor or self.patches[namesake.name])
    if is_left then reload(namesake.package, originals[namesake].package) end
  end
end

return Changes
