-- The kinds of a crowd's holds, as csrc/core/crowd/holds.h numbers them.
return { GRANT = 1, CLOCK = 2, RETRY = 3, PENALTY = 4, PRIORITY = 5 }
