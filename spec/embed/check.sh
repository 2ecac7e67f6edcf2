#!/bin/sh
# What `make test-embed` checks, given the folder that it has built in.
# shellcheck disable=SC2086
set -eu
build=$PWD/$1
fail() {
  echo "test-embed: $1" >&2
  exit 1
}
# Two peers play with so many threads and so much lag. The last line has the rollbacks and the timing.
battle() { (cd examples/embed && "$build/embed" ${3:-} 300 "$1" 30 "$2"); }

# A macro that two files define would otherwise be only a warning.
$CC -std=c99 -pedantic-errors -fsyntax-only -Ibuild/dist $FLAGS build/dist/whim.c || fail "two C files have a name in common"

for source in spec/embed/*.c; do "$build/host-$(basename "$source" .c)"; done
echo "whim.h works"

expected=$(battle 1 0)
[ "$(echo "$expected" | grep -c '^[a-z]* *[1-9][0-9]*$')" = 8 ] || fail "something never happens in the example: $expected"
rolls_back() {
  played=$(battle "$1" 8)
  echo "$played" | grep -q 'rollbacks of up to 8 frames' || fail "the example does not roll back 8 frames: $played"
  [ "$(echo "$played" | sed '$d')" = "$(echo "$expected" | sed '$d')" ] || fail "$2 gives another battle than no lag: $played"
}
rolls_back 1 "one thread"
rolls_back 3 "three threads"
(export WHIM_SIMD=scalar && rolls_back 2 "scalar code on two threads")
battle 1 8 --skip-rewind 2>&1 | grep -q 'checksums differ' || fail "the checksums miss a peer that skips its rewind"
echo "the example's peers agree, with any lag and on any number of threads"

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
