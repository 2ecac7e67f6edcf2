# The baseline is whim 0.1.0, built from the history. Without that, its rows are left out.
RELEASE = 819ed33

bench-loading: build/bench/release/built

build/bench/release/built:
	@rm -rf $(@D) && mkdir -p $(@D)
	@if git cat-file -e $(RELEASE) 2>/dev/null; then \
	  echo "building $(RELEASE)" && git archive $(RELEASE) | tar -x -C $(@D) && \
	  for lua in $(BENCH_LUAS); do $(MAKE) -s -C $(@D) LUA=$$lua >/dev/null || exit 1; done && touch $@; \
	fi
