rockspec_format = "3.0"
package = "whim"
version = "0.1.0-1"
-- `luarocks make` builds the checkout it is run in. To publish, point this at the repository.
source = { url = "git+file://." }
description = {
  summary = "Game AI for Lua: utility decisions, weighted chance and influence maps",
  detailed = [[
    NPCs decide from short Lua packages that are scored in C. One seed gives the same game on every machine.
  ]],
  license = "MIT",
  labels = { "gamedev", "ai", "utility-ai", "random" },
}
dependencies = { "lua >= 5.1, < 5.6" }
test = { type = "command", command = "make test" }
build = {
  type = "builtin",
  copy_directories = { "docs", "examples" },
  platforms = { unix = { modules = { ["whim.core"] = { libraries = { "m" } } } } },
  -- `make rockspec` writes the rest of this file.
  install = {
    bin = { whim = "lua/bin/whim" },
    lua = {
      ["whim.tools.inspector.editor_js"] = "lua/whim/tools/inspector/editor.js",
      ["whim.tools.inspector.flags_js"] = "lua/whim/tools/inspector/flags.js",
      ["whim.tools.inspector.main_js"] = "lua/whim/tools/inspector/main.js",
      ["whim.tools.inspector.options_js"] = "lua/whim/tools/inspector/options.js",
      ["whim.tools.inspector.page_html"] = "lua/whim/tools/inspector/page.html",
      ["whim.tools.inspector.recording_js"] = "lua/whim/tools/inspector/recording.js",
      ["whim.tools.inspector.scoring_js"] = "lua/whim/tools/inspector/scoring.js",
      ["whim.tools.inspector.style_css"] = "lua/whim/tools/inspector/style.css",
      ["whim.tools.inspector.timeline_js"] = "lua/whim/tools/inspector/timeline.js",
      ["whim.tools.inspector.track_js"] = "lua/whim/tools/inspector/track.js",
      ["whim.tools.inspector.trees_js"] = "lua/whim/tools/inspector/trees.js",
      ["whim.tools.inspector.tuning_js"] = "lua/whim/tools/inspector/tuning.js",
      ["whim.tools.inspector.view_js"] = "lua/whim/tools/inspector/view.js",
      ["whim.tools.inspector.world_js"] = "lua/whim/tools/inspector/world.js",
    },
  },
  modules = {
    ["whim.backend"] = "lua/whim/backend.lua",
    ["whim.curve.build"] = "lua/whim/curve/build.lua",
    ["whim.curve.class"] = "lua/whim/curve/class.lua",
    ["whim.curve.init"] = "lua/whim/curve/init.lua",
    ["whim.curve.kinds"] = "lua/whim/curve/kinds.lua",
    ["whim.expression.lexer"] = "lua/whim/expression/lexer.lua",
    ["whim.expression.parser"] = "lua/whim/expression/parser.lua",
    ["whim.init"] = "lua/whim/init.lua",
    ["whim.map.class"] = "lua/whim/map/class.lua",
    ["whim.map.init"] = "lua/whim/map/init.lua",
    ["whim.rng.class"] = "lua/whim/rng/class.lua",
    ["whim.rng.init"] = "lua/whim/rng/init.lua",
    ["whim.rng.streams"] = "lua/whim/rng/streams.lua",
    ["whim.support.limits"] = "lua/whim/support/limits.lua",
    ["whim.support.order"] = "lua/whim/support/order.lua",
    ["whim.support.status"] = "lua/whim/support/status.lua",
    ["whim.support.text"] = "lua/whim/support/text.lua",
    ["whim.support.validate"] = "lua/whim/support/validate.lua",
    ["whim.core"] = {
      sources = {
        "csrc/bind/bind.c",
        "csrc/bind/curve.c",
        "csrc/bind/map.c",
        "csrc/bind/module.c",
        "csrc/bind/rng.c",
        "csrc/core/curve.c",
        "csrc/core/elementary.c",
        "csrc/core/rng.c",
        "csrc/core/simd.c",
      },
    },
  },
}
