bench-chance: $(BENCH_NATIVE)/chance_native.so

# stb_perlin is compiled in, so that it can be inlined, as its users have it.
$(BENCH_NATIVE)/chance_native.so: spec/bench/chance_native.c csrc/core/chance/normal.c csrc/core/chance/rng.c $(HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(BENCH_CFLAGS) $(filter %.c,$^) -lgsl -lgslcblas -ltcod -lm -o $@
