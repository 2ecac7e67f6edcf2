local Source = require "whim.load.source"

--- As `whim.load`, from the text of a file.
---@param content string
---@param options? whim.LoadOptions
---@return any
return function(content, options)
  return (Source.from_text(content, options):build())
end
