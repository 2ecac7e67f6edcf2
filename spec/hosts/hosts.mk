# `make test-hosts` installs Minetest's server and LÖVE, and runs the two examples inside them.

.PHONY: test-hosts
test-hosts:
	@sh .ci/deps hosts
	@$(MAKE) --no-print-directory LUA=luajit all build/dist/whim_village build/dist/pasture
	@$(MAKE) --no-print-directory test SPEC="spec/hosts/luanti.lua spec/hosts/love.lua"
