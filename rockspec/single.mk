# `make dist` writes build/dist/whim.lua, which is all of whim but its command and recorder, in plain Lua.

.PHONY: dist
dist: build/dist/whim.lua

build/dist/whim.lua: $(shell find lua/whim -name '*.lua') rockspec/bundle.lua rockspec/frame.lua LICENSE
	@mkdir -p $(@D)
	@$(LUA_BIN) -e 'io.write(dofile("rockspec/bundle.lua").single_file())' >$@.new && mv $@.new $@
	@echo "wrote $@"
