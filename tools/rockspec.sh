#!/bin/sh
# Rewrites the rockspec's lists of modules and other files from the files in lua/ and csrc/.
set -eu
export LC_ALL=C
rockspec=$(echo rockspec/whim-*.rockspec)
{
  sed '/`make rockspec` writes/q' "$rockspec"
  echo '  install = {'
  echo '    bin = { whim = "lua/bin/whim" },'
  echo '    lua = {'
  # LuaRocks puts each in the folder that its key gives, under the name it has here.
  find lua/whim -name '*.html' -o -name '*.css' -o -name '*.js' | sort | while read -r file; do
    echo "      [\"$(echo "$file" | sed 's|^lua/||; s|\.|_|; s|/|.|g')\"] = \"$file\","
  done
  echo '    },'
  echo '  },'
  echo '  modules = {'
  find lua/whim -name '*.lua' | sort | while read -r file; do
    # The ".init" stays, so that every LuaRocks installs the file under the name it has here.
    echo "    [\"$(echo "$file" | sed 's|^lua/||; s|\.lua$||; s|/|.|g')\"] = \"$file\","
  done
  echo '    ["whim.core"] = {'
  echo '      sources = {'
  find csrc -name '*.c' | sort | sed 's|.*|        "&",|'
  echo '      },'
  echo '    },'
  echo '  },'
  echo '}'
} >"$rockspec.new"
mv "$rockspec.new" "$rockspec"
