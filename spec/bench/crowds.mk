bench-crowds: $(BENCH_NATIVE)/crowds_native.so

$(BENCH_NATIVE)/crowds_native.so: spec/bench/crowds_native.c csrc/whim.h
	@mkdir -p $(@D)
	@$(CC) $(BENCH_CFLAGS) $< -pthread -o $@
