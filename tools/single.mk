# `make dist` writes build/dist/whim.lua, which is all of whim but its command and recorder, in plain Lua.
# PARTS="brains saves" keeps only those parts. `make test-dist` tries each part, and holds the sizes.

# $(call WRITE_SINGLE,parts,path)
WRITE_SINGLE = mkdir -p $(dir $(2)) && $(LUA_BIN) -e 'io.write(dofile "tools/single.lua" "$(1)")' >$(2).$$$$ \
  && mv $(2).$$$$ $(2) || { rm -f $(2).$$$$; false; }

.PHONY: dist test-dist test-single build/dist/whim.lua
dist: build/dist/whim.lua

build/dist/whim.lua:
	@$(call WRITE_SINGLE,$(PARTS),$@)
	@echo "wrote $@"

# The whole of it, for the specs and the examples.
test: build/whim.lua
build/whim.lua: $(shell find lua/whim -name '*.lua') $(wildcard tools/*.lua tools/*.txt tools/strip/*) LICENSE
	@$(call WRITE_SINGLE,,$@)

test-dist: $(CORE) build/whim.lua
	@$(RUN) spec/run.lua spec/hosts/parts.lua

# The specs, on whim.lua in place of the modules; but for those that need the command, the recorder or private names.
NOT_SINGLE = tools/(bounds|cli|commands|live|recorder|run)|command_files|docs_spec|schema|layers|platforms|surface
NOT_SINGLE := $(NOT_SINGLE)|assignment|brain/core|brain/typos|map/distances
SPEC_FILES = find $(SPEC) -name '*_spec.lua' | sort
test-single: $(CORE) build/whim.lua
	@files=$$($(SPEC_FILES) | grep -Ev '$(NOT_SINGLE)') || exit 0; WHIM_SINGLE=build/whim.lua $(RUN) spec/run.lua $$files
	@files=$$($(SPEC_FILES) | grep -E '$(NOT_SINGLE)') || exit 0; WHIM_OBJECTS='$(OBJECTS)' $(RUN) spec/run.lua $$files

# The examples that run inside a host, each with its own copy of whim.lua.
HOSTED = build/dist/whim_village build/dist/pasture build/dist/whim_biters
dist: $(HOSTED)

build/dist/whim_village: $(shell find examples/luanti -type f)
build/dist/whim_village: EXAMPLE = examples/luanti
build/dist/pasture: $(shell find examples/love -type f)
build/dist/pasture: EXAMPLE = examples/love
build/dist/whim_biters: $(shell find examples/factorio -type f)
build/dist/whim_biters: EXAMPLE = examples/factorio
$(HOSTED): build/whim.lua
	@mkdir -p $(@D) && rm -rf $@ && cp -R $(EXAMPLE) $@ && cp build/whim.lua $@
	@echo "wrote $@"
