# `make dist` writes build/dist/whim.lua, which is all of whim but its command and recorder, in plain Lua.

.PHONY: dist
dist: build/dist/whim.lua

build/dist/whim.lua: $(shell find lua/whim -name '*.lua') tools/bundle.lua tools/frame.lua LICENSE
	@mkdir -p $(@D)
	@$(LUA_BIN) -e 'io.write(dofile("tools/bundle.lua").single_file())' >$@.new && mv $@.new $@
	@echo "wrote $@"

# The two examples that run inside a host, each with its own copy of whim.lua.
dist: build/dist/whim_village build/dist/pasture

build/dist/whim_village: $(shell find examples/luanti -type f)
build/dist/whim_village: EXAMPLE = examples/luanti
build/dist/pasture: $(shell find examples/love -type f)
build/dist/pasture: EXAMPLE = examples/love
build/dist/whim_village build/dist/pasture: build/dist/whim.lua
	@rm -rf $@ && cp -R $(EXAMPLE) $@ && cp build/dist/whim.lua $@
	@echo "wrote $@"
