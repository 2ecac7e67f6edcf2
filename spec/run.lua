-- Starts busted under this very interpreter; the `busted` command picks a Lua of its own.
require "busted.runner" { standalone = false }
