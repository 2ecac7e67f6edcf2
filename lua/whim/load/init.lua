local Source = require "whim.load.source"

--- Reads a package, weighted table, tree or resource tree from a Lua or JSON file.
---@param path string
---@param options? whim.LoadOptions
---@return any
return function(path, options)
  return (Source.from_file(path, options):build())
end
