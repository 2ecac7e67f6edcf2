-- The scene's parts in order, each with its module and the hash that it must give.
-- `make record-selfcheck` rewrites the hashes. A new one means that old replays no longer play.
return {
  { name = "lua", module = "numbers", hash = "b59cec5d" },
  { name = "elementary", module = "numbers", hash = "e25db0a6" },
  { name = "curves", module = "numbers", hash = "7d37fc90" },
  { name = "expressions", module = "numbers", hash = "e11702a8" },
  { name = "generators", module = "chance", hash = "5e38ce97" },
  { name = "weighted", module = "chance", hash = "ea1bcdf3" },
  { name = "filters", module = "chance", hash = "2a6f9403" },
  { name = "noise", module = "chance", hash = "9503a97c" },
  { name = "walks", module = "chance", hash = "5e7dfd9b" },
  { name = "caves", module = "chance", hash = "2aec36b4" },
  { name = "maps", module = "maps", hash = "4bfa4034" },
  { name = "recipes", module = "maps", hash = "f9d57617" },
  { name = "brains", module = "minds", hash = "6dbac676" },
  { name = "trees", module = "minds", hash = "450701df" },
  { name = "resources", module = "minds", hash = "d7039237" },
  { name = "saves", module = "minds", hash = "4365c5b3" },
}
