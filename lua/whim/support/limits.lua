-- Every size that whim refuses to go past. docs/limits.md lists them.
return {
  decisions = 4096,
  considerations = 256,
  priority_matches = 65536,
  targets = 65536,
  expression_bytes = 4096,
  expression_depth = 2400,
  nesting = 64,
  queued_calls = 1000,
  weighted_items = 16777216,
  map_side = 16384,
  map_cells = 67108864,
  template_radius_cells = 1024,
  top_places = 4096,
  recipe_steps = 16384,
  recipe_normalizes = 64,
  branches = 64,
  file_bytes = 8388608,
  file_tables = 524288,
  sandbox_nodes = 65536,
  -- Times closer than this are the same time.
  time_tolerance = 1e-9,
}
