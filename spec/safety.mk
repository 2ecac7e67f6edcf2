# make test-allocations   fail each allocation of each public call in turn; CALL=^brain is a Lua pattern for some
# make fuzz               SECONDS of processor time for each of TARGETS; CASE=n SECONDS=0 replays one find
# make test-soak          play the village for TICKS (100000 or more), and fail if the heap grows, as with LEAK=1000
# The first two run under sanitizers, unless given SANITIZE= (with nothing after it).

SECONDS = 600
TARGETS = $(basename $(notdir $(wildcard spec/fuzz/targets/*.lua)))
CASE = $(shell date +%s | cut -c 4-)00
TICKS = 1000000

.PHONY: test-allocations run-allocations fuzz run-fuzz try-embedding-fuzzer test-soak

test-allocations fuzz:
	@$(MAKE) --no-print-directory SANITIZE=$(if $(filter undefined,$(origin SANITIZE)),1,$(SANITIZE)) run-$(@:test-%=%)

$(BUILD)/allocations: spec/c/allocations.c
	@mkdir -p $(@D)
	@$(CC) $(WARNINGS) $(CFLAGS) $(SANITIZERS) $(LUA_CFLAGS) $< $(LUA_LIBS) -o $@

run-allocations: $(CORE) $(BUILD)/allocations
	@$(LUA_ENV) $(BUILD)/allocations spec/c/allocations.lua '$(CALL)'

$(BUILD)/whim_h.so: spec/c/whim_h.c $(OBJECTS)
	@$(CC) $(WARNINGS) $(CFLAGS) $(SANITIZERS) -Icsrc $(LUA_CFLAGS) -fPIC $(SHARED) $^ -lm -o $@

# The limit on processor time ends a loop in C, which nothing inside Lua can.
run-fuzz: $(CORE) $(BUILD)/whim_h.so
	@status=0; for target in $(TARGETS); do \
	  (ulimit -t $$(($(SECONDS) + 60)); ASAN_OPTIONS=detect_leaks=0:hard_rss_limit_mb=4096 \
	    $(RUN) spec/fuzz/run.lua $$target $(SECONDS) $(CASE) $(BUILD)/$$target.case) || \
	  { status=1; echo "$$target FAILED; its last case was $$(cat $(BUILD)/$$target.case)"; }; \
	done; exit $$status

# Its first cases keep the fuzzer of whim.h in step with the interface.
test-embed: try-embedding-fuzzer
try-embedding-fuzzer: $(BUILD)/whim_h.so
	@for case in 1 2 3 4 5; do $(RUN) spec/fuzz/run.lua embedding 0 $$case $(BUILD)/embedding.case || exit 1; done

test-soak: $(CORE)
	@$(RUN) spec/soak/village.lua $(TICKS) $(LEAK)
