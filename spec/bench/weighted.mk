bench-weighted: $(BENCH_NATIVE)/weighted_native.so

$(BENCH_NATIVE)/weighted_native.so: spec/bench/weighted_native.c $(addprefix csrc/core/chance/,weighted.c select.c rng.c) $(HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(BENCH_CFLAGS) $(filter %.c,$^) -lgsl -lgslcblas -lm -o $@
