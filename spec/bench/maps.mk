OPENCV_CFLAGS ?= -isystem /usr/include/opencv4

bench-maps: $(BENCH_NATIVE)/maps_native.so

$(BENCH_NATIVE)/maps_native.so: spec/bench/maps_native.cpp
	@mkdir -p $(@D)
	@$(CXX) $(BENCH_CFLAGS) $(OPENCV_CFLAGS) $< -lopencv_imgproc -lopencv_core -ltcod -o $@

# Holds flood to the published lengths of Moving AI's grid benchmarks: make check-flood MAPS=folder
.PHONY: check-flood
check-flood: $(CORE)
	@$(RUN) spec/bench/maps_flood_check.lua $(wildcard $(MAPS)/*.scen)
