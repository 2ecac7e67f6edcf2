.PHONY: test-platforms record-selfcheck

# One hash from every compiler, processor, system and Lua. ONLY='windows.*|luajit' picks some.
test-platforms:
	@sh .ci/deps platforms || echo "Not all could be installed, so some platforms will be skipped."
	@ONLY='$(ONLY)' sh spec/platforms/run

# For a change that is meant to alter results. The portable back end must then give the same.
record-selfcheck: $(CORE)
	@$(RUN) spec/platforms/record.lua
	@$(RUN) lua/bin/whim selfcheck
	@WHIM_BACKEND=portable $(RUN) lua/bin/whim selfcheck
