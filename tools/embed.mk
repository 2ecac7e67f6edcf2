# For games in C and C++:
#   make dist         also writes build/dist/whim.c and whim.h, which hold all of whim
#   make static       builds those into libwhim.a, for the Lua that LUA names
#   make demo-embed   runs examples/embed
#   make test-embed   the C interface, its C++ use, its exported names, and the example
#   make test-cmake   a game gets whim through CMake and pkg-config; the one command in the example's main.c
#   make test-threads the example, threads that share objects, and two lua_States, under ThreadSanitizer

STATIC = $(BUILD)/libwhim.a
HOST_CFLAGS = $(WARNINGS) $(CFLAGS) $(SANITIZERS) -Ibuild/dist $(LUA_CFLAGS)
HOST_LIBS = $(LUA_LIBS) -lm -pthread
HOSTS = $(patsubst spec/embed/%.c,$(BUILD)/host-%,$(wildcard spec/embed/*.c))
THREADED = build/$(notdir $(LUA))-threads

.PHONY: static demo-embed test-embed test-cmake test-threads
dist: build/dist/whim.c build/dist/whim.h
static: $(STATIC) build/dist/whim.h

build/dist/whim.c: $(SOURCES) $(HEADERS) $(shell find lua/whim -name '*.lua') LICENSE \
  tools/amalgamate.lua tools/bundle.lua tools/open.c
	@mkdir -p $(@D)
	@$(LUA_BIN) tools/amalgamate.lua $@.$$$$ && mv $@.$$$$ $@
	@echo "wrote $@"

build/dist/whim.h: csrc/whim.h
	@mkdir -p $(@D)
	@cp $< $@

$(BUILD)/whim.o: build/dist/whim.c build/dist/whim.h
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(HOST_CFLAGS) -fPIC -c $< -o $@

$(STATIC): $(BUILD)/whim.o
	@$(AR) rcs $@ $<
	@echo "wrote $@"

$(BUILD)/embed: $(wildcard examples/embed/*.[ch]) $(STATIC)
	@$(CC) $(HOST_CFLAGS) $(filter-out %.h,$^) $(HOST_LIBS) -o $@

$(BUILD)/host-%: spec/embed/%.c spec/embed/check.h $(STATIC)
	@$(CC) $(HOST_CFLAGS) $< $(STATIC) $(HOST_LIBS) -o $@

demo-embed: $(BUILD)/embed
	@cd examples/embed && $(CURDIR)/$<

test-embed: $(CORE) $(BUILD)/embed $(HOSTS)
	@CC='$(CC)' CXX='$(CXX)' FLAGS='$(SANITIZERS) $(LUA_CFLAGS)' LIBS='$(HOST_LIBS)' sh spec/embed/check.sh $(BUILD)

test-cmake: build/dist/whim.c build/dist/whim.h
	@CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' LUA_CFLAGS='$(LUA_CFLAGS)' LUA_LIBS='$(LUA_LIBS)' sh spec/embed/cmake.sh
	@cd examples/embed && $(CC) $(CFLAGS) -I../../build/dist *.c ../../build/dist/whim.c $(LUA_CFLAGS) $(HOST_LIBS) \
	  -o ../../build/plain && ../../build/plain

$(THREADED)/whim.o: build/dist/whim.c build/dist/whim.h
	@mkdir -p $(@D)
	@$(CC) -O1 -g -fsanitize=thread $(LUA_CFLAGS) -c $< -o $@

# Older ThreadSanitizers need an address space that is not randomized.
test-threads: $(THREADED)/whim.o
	@for source in "examples/embed/*.c" spec/embed/sharing.c spec/embed/states.c; do \
	  $(CC) -O1 -g -fsanitize=thread -Ibuild/dist $(LUA_CFLAGS) $$source $< $(HOST_LIBS) -o $(THREADED)/host && \
	  for threads in 1 2 3; do \
	    (cd examples/embed && $$(setarch -R true 2>/dev/null && echo setarch -R) $(CURDIR)/$(THREADED)/host 1000 $$threads 30) || exit 1; \
	  done; \
	done
	@echo "ThreadSanitizer found nothing"
