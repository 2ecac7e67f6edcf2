-- Builds what a file defines, by its top-level `kind`.
local text = require "whim.support.text"
local validate = require "whim.support.validate"

local KINDS = { "package", "weighted", "tree", "resources" }

return function(value, file)
  if type(value) ~= "table" then
    error(
      ("the file returns %s; end it with return whim.package { ... }"):format(
        value == nil and "nothing" or text.show(value)
      ),
      0
    )
  end
  if not text.kind(value) then
    local kind = validate.word("definition", "kind", value.kind, KINDS, "package")
    value = kind == "package" and require "whim.package"(value)
      or require("whim." .. kind .. ".data")(kind, value)
  end
  if text.kind(value) == "package" then require("whim.package.class").contents(value).file = file end
  return value
end
