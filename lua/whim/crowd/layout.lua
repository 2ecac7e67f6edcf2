-- The columns of one crowd: a tree of the paths that its programs read, each kept while one does.
local limits = require "whim.support.limits"
local validate = require "whim.support.validate"

--- What `core.crowd_layout` takes. csrc/core/crowd/crowd.h explains the sources, domains and flags.
---@class whim.ColumnDefinition
---@field id integer
---@field name string
---@field source integer
---@field domain integer
---@field parent integer 0 for none
---@field value? any the key, the function, or the value itself
---@field params? any for a function
---@field target? any for a function that is not called for each of a list
---@field compared? boolean
---@field of_targets? boolean
---@field at_gather? boolean
---@field is_one? boolean
---@field is_common? boolean
---@field for_lua? boolean
---@field x? integer with `y` and `z`, the columns of the positions of a list that the crowd indexes
---@field y? integer
---@field z? integer
---@field needed? boolean whether leaving it unbound can be a fault
---@field depth integer
---@field users integer
---@field family table<any, table> what leads from it to its children
---@field homes table[] the tables that lead to it, from its parent's family on
---@field keys any[] its key in each

---@class whim.Layout
---@field list (whim.ColumnDefinition|false)[]
---@field units whim.ColumnDefinition
---@field roots table
---@field linked table<string, boolean> the names of the lists in `world` that hold rows
---@field long integer how many columns are read for each item of a list
---@field changed boolean whether the core is behind
---@field lacking boolean whether the last gather is
---@field named? table<string, whim.ColumnDefinition[]> those that can be filled by hand
---@field named_lists? table<string, whim.ColumnDefinition[]>
---@field first_free? integer no id below it is

local layout = { UNITS = 1, WORLD = 2, VALUE = 3, FIELD = 4, LENGTH = 5, ITEMS = 6, CALL = 7, VALUES = 8 }
layout.EACH_ENTITY, layout.JUST_ONE, layout.EACH_ITEM, layout.EACH_PAIR = 0, 1, 2, 3

local NIL = {}

-- Holds a column's id until the core lets go of it. That keeps what the game has filled or bound, in
-- case the name comes back, and puts false in place of the rest.
local DROPPED = { dropped = true }

---@param linked? table<string, boolean>
---@return whim.Layout
function layout.new(linked)
  local units = { id = 1, name = "", domain = layout.EACH_ENTITY, depth = 0, users = 1, family = {} }
  -- `distance` does without a z, so nothing would tell a game that had offered one before a package read it.
  local z = { id = 2, name = "z", source = layout.FIELD, domain = layout.EACH_ENTITY, parent = 0, users = 1 }
  return {
    list = { units, z },
    units = units,
    roots = {},
    linked = linked or {},
    long = 0,
    changed = true,
    lacking = false,
  }
end

local function note_change(columns, column)
  local is_shared = column.domain == layout.JUST_ONE or column.domain == layout.EACH_ITEM
  columns.changed, columns.named = true, nil
  columns.lacking = columns.lacking or not is_shared or column.at_gather or column.in_gathered_list or false
end

-- A gather reads every column whole, needed or not. Data with a cycle has any number of paths to one long list.
local function is_long(column)
  return column.source == layout.ITEMS and not column.is_one
    or column.source == layout.VALUES
    or column.domain >= layout.EACH_ITEM
end

local function add(columns, parent, column)
  local list = columns.list
  column.parent, column.depth = parent and parent.id or 0, parent and parent.depth + 1 or 0
  if column.depth > limits.nesting then
    validate.fail(
      "whim.crowd",
      "%s is a path longer than the limit of %d (name a part of it)",
      column.name,
      limits.nesting
    )
  end
  column.id = columns.first_free or 3
  while list[column.id] do
    column.id = column.id + 1
  end
  if column.id - 2 > limits.crowd_columns then
    validate.fail("whim.crowd", "the packages read more values than the limit of %d", limits.crowd_columns)
  end
  if is_long(column) and columns.long >= limits.crowd_lists then
    local message =
      "with %s, the packages read more lists and fields of items than the limit of %d (reach each list by one path)"
    validate.fail("whim.crowd", message, column.name, limits.crowd_lists)
  end
  columns.long = columns.long + (is_long(column) and 1 or 0)
  column.in_gathered_list = parent and (parent.at_gather or parent.in_gathered_list)
  column.users, column.family = 0, {}
  list[column.id], columns.first_free = column, column.id + 1
  note_change(columns, column)
  return column
end

--- The child of `parent`, or the root, that `keys` name. If there is none, `column` becomes it.
---@param columns whim.Layout
---@param parent? whim.ColumnDefinition
---@param column table
---@param ... any keys
---@return whim.ColumnDefinition
function layout.find(columns, parent, column, ...)
  local home, key = parent and parent.family or columns.roots, column.source
  local homes, keys = { home }, { key }
  for i = 1, select("#", ...) do
    home[key] = home[key] or {}
    home, key = home[key], select(i, ...)
    if key == nil then key = NIL end
    homes[i + 1], keys[i + 1] = home, key
  end
  if not home[key] then
    column.homes, column.keys = homes, keys
    home[key] = add(columns, parent, column)
  end
  return home[key]
end

---@param columns whim.Layout
---@param column whim.ColumnDefinition
---@param flag "compared"|"of_targets"|"at_gather"|"needed"|"for_lua"
function layout.flag(columns, column, flag)
  if column[flag] or column == columns.units then return end
  column[flag] = true
  note_change(columns, column)
end

--- Has the core index a list by its items' positions.
---@param columns whim.Layout
---@param items whim.ColumnDefinition
---@param owner whim.ColumnDefinition what the items' fields hang from, x, y and z among them
function layout.set_axes(columns, items, owner)
  local fields = owner.family[layout.FIELD]
  if items.x == fields.x.id and items.y == fields.y.id and items.z == fields.z.id then return end
  items.x, items.y, items.z, columns.changed = fields.x.id, fields.y.id, fields.z.id, true
end

-- A table that is left empty goes too, since its key may be one of the game's functions.
local function unlink(column)
  for i = #column.homes, 1, -1 do
    column.homes[i][column.keys[i]] = nil
    if next(column.homes[i]) ~= nil then return end
  end
end

--- Drops the columns that no program uses.
---@param columns whim.Layout
function layout.prune(columns)
  columns.first_free = nil
  for id, column in ipairs(columns.list) do
    if column and column.users == 0 then
      unlink(column)
      columns.list[id], columns.long = DROPPED, columns.long - (is_long(column) and 1 or 0)
      columns.changed, columns.named = true, nil
    end
  end
end

--- The columns that can be filled by hand, and the lists that can be linked, by name.
---@param columns whim.Layout
---@return table<string, whim.ColumnDefinition[]> values
---@return table<string, whim.ColumnDefinition[]> lists
function layout.named(columns)
  if not columns.named then
    local values, lists = {}, {}
    for id, column in ipairs(columns.list) do
      if column and id > 2 and column.domain == layout.EACH_ENTITY and not column.is_one then
        local names = column.source == layout.ITEMS and lists or values
        names[column.name] = names[column.name] or {}
        table.insert(names[column.name], column)
      end
    end
    columns.named_lists = lists
    columns.named = values
  end
  return columns.named, columns.named_lists
end

return layout
