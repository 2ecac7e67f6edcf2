-- Marks: multipliers on single targets, from priorities and retries. Each decision has a slot of them.
--
-- `[slot]` maps keys to multipliers, and `[-slot]` is a bound on any target's. For an object that is no
-- key, the core calls `[0]`, to learn which of the marked objects it may be a fresh copy of.
local identity = require "whim.support.identity"

---@class whim.Marks
---@field [integer] any
---@field objects table<integer, table<any, whim.Mark[]>> by slot, then by `identity.hash`

---@alias whim.Mark { key: any, multiplier: number, kind: any }

local marks = {}

local NONE = {}

---@return whim.Marks
function marks.new()
  return { objects = {} }
end

--- The marks of a slot that are on the same target as `object`, or nil if there is none.
---@param all whim.Marks
---@param slot integer
---@param object any
---@return whim.Mark[]?
function marks.like(all, slot, object)
  local candidates, found = all.objects[slot] and all.objects[slot][identity.hash(object) or all], nil
  for i = 1, candidates and #candidates or 0 do
    if identity.same(candidates[i].key, object) then
      found = found or {}
      found[#found + 1] = candidates[i]
    end
  end
  return found
end

-- Returns a bound on what a copy of the object gets.
local function add_object(all, slot, hash, mark)
  all[0] = all[0] or function(asked, object)
    return marks.like(all, asked, object)
  end
  all.objects[slot] = all.objects[slot] or {}
  local list, most = all.objects[slot][hash] or {}, math.max(mark.multiplier, 1)
  all.objects[slot][hash] = list
  for i = #list, 1, -1 do
    if list[i].kind == mark.kind and identity.same(list[i].key, mark.key) then
      table.remove(list, i)
    else
      most = most * math.max(list[i].multiplier, 1)
    end
  end
  list[#list + 1] = mark
  return most
end

---@param all whim.Marks
---@param slot integer
---@param key any
---@param multiplier number
---@param kind any of the marks of one kind on copies of a target, a further copy gets only the last
function marks.add(all, slot, key, multiplier, kind)
  all[slot] = all[slot] or {}
  all[slot][key] = (all[slot][key] or 1) * multiplier
  local hash = identity.hash(key)
  local most = hash and add_object(all, slot, hash, { key = key, multiplier = multiplier, kind = kind }) or 1
  -- A hair more, for a product that is taken in another order.
  all[-slot] = math.max(all[-slot] or 1, all[slot][key], most > 1 and most * (1 + 1e-12) or 1)
end

--- As `core.crowd_group` takes them.
---@param all whim.Marks|false
---@param slots integer the last
---@return table[]
function marks.list(all, slots)
  local list = {}
  for slot = 1, all and slots or 0 do ---@cast all whim.Marks
    local for_copies = {}
    for _, alike in pairs(all.objects[slot] or NONE) do
      for _, mark in ipairs(alike) do
        for_copies[mark.key] = (for_copies[mark.key] or 1) * mark.multiplier
      end
    end
    for key, multiplier in pairs(all[slot] or NONE) do
      list[#list + 1] = { slot, key, multiplier, for_copies[key] or 1, all[-slot] }
    end
  end
  return list
end

return marks
