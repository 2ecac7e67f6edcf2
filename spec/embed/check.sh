#!/bin/sh
# What `make test-embed` checks, given the folder that it has built in.
# shellcheck disable=SC2086
set -eu
build=$PWD/$1
fail() {
  echo "test-embed: $1" >&2
  exit 1
}
# The counts of each decision, without the timing.
battle() { (cd examples/embed && "$1" 5000 "$2" 40) | grep -v ' ms a frame'; }

# A macro that two files define would otherwise be only a warning.
$CC -std=c99 -pedantic-errors -fsyntax-only -Ibuild/dist $FLAGS build/dist/whim.c || fail "two C files have a name in common"

for source in spec/embed/*.c; do "$build/host-$(basename "$source" .c)"; done
echo "whim.h works"

expected=$(battle "$build/embed" 1)
[ "$(echo "$expected" | grep -c ' [1-9][0-9]*$')" = 4 ] || fail "the example leaves out a decision: $expected"
[ "$(battle "$build/embed" 3)" = "$expected" ] || fail "three threads differ from one"
[ "$(WHIM_SIMD=scalar battle "$build/embed" 2)" = "$expected" ] || fail "scalar code differs from vector code"
echo "the example gives the same battle on any number of threads"

cat >"$build/use.cpp" <<'END'
#include "whim.h"
#include <lua.hpp>
int main() {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  whim_Status status = whim_open(L, nullptr);
  lua_close(L);
  return status;
}
END
$CXX -std=c++11 -Wall -Wextra -Wpedantic -Werror -Ibuild/dist $FLAGS "$build/use.cpp" "$build/libwhim.a" $LIBS -o "$build/use"
"$build/use"
$CC -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c build/dist/whim.h
echo "whim.h compiles as C99 and as C++"

declared=$(sed -n 's/^WHIM_API [^(]*[ *]\([a-z_]*\)(.*/\1/p' csrc/whim.h | LC_ALL=C sort)
exported() { nm -g "$@" | awk 'NF == 3 && $2 != "U" { sub(/^_/, "", $3); print $3 }' | grep -v '^_\|^luaopen_whim_core$' | LC_ALL=C sort; }
[ "$(exported "$build/libwhim.a")" = "$declared" ] || fail "libwhim.a exports other names than whim.h has"
if [ "$(uname)" = Linux ]; then
  [ "$(exported -D "$build/whim/core.so")" = "$(echo "$declared" | grep -vx 'whim_open\|luaopen_whim')" ] ||
    fail "core.so exports other names than whim.h has"
fi
echo "only the public names are exported"
