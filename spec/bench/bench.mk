# `make bench` runs every spec/bench/NAME_bench.lua; `make bench-NAME` runs one. Each runs under
# Lua 5.4 and then LuaJIT, on the rock as LuaRocks builds it.
#
# A benchmark that needs C has a NAME.mk beside it, which adds a module in $(BENCH_NATIVE) to the
# prerequisites of bench-NAME, and a NAME.apt that lists its Debian packages.

BENCH_LUAS ?= 5.4 luajit
BENCH_NAMES := $(patsubst spec/bench/%_bench.lua,%,$(sort $(wildcard spec/bench/*_bench.lua)))
BENCH_NATIVE = build/bench/native
BENCH_CFLAGS = -O2 -fPIC $(SHARED) $(shell sh .ci/find-lua cflags 5.4)
BENCH_ROCKS = $(BENCH_LUAS:%=build/bench/%/installed)

.PHONY: bench
.PRECIOUS: build/bench/%/installed
bench:
	@for name in $(BENCH_NAMES); do $(MAKE) --no-print-directory bench-$$name || exit 1; done

bench-%: $(BENCH_ROCKS)
	@for lua in $(BENCH_LUAS); do \
	  version=$$(sh .ci/find-lua version $$lua); tree=build/bench/$$lua/tree; \
	  LUA_PATH="$$tree/share/lua/$$version/?.lua;$$tree/share/lua/$$version/?/init.lua;./?.lua;;" \
	  LUA_CPATH="$$tree/lib/lua/$$version/?.so;$(BENCH_NATIVE)/?.so;;" \
	  $$(sh .ci/find-lua bin $$lua) spec/bench/$*_bench.lua || exit 1; \
	done

# Built in a copy, because `luarocks make` leaves its objects beside the sources.
build/bench/%/installed: $(SOURCES) $(HEADERS) $(shell find lua -type f)
	@echo "luarocks make, for $*"
	@rm -rf $(@D) && mkdir -p $(@D)/source $(BENCH_NATIVE)
	@cp -R csrc lua rockspec tools docs examples $(@D)/source
	@cd $(@D)/source && sh tools/rockspec.sh && \
	  luarocks --lua-version $(shell sh .ci/find-lua version $*) --tree ../tree make \
	  LUA_INCDIR=$(lastword $(shell sh .ci/find-lua cflags $*)) >../log 2>&1 || { cat ../log; exit 1; }
	@touch $@

include $(filter-out spec/bench/bench.mk,$(wildcard spec/bench/*.mk))
