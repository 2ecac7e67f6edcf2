/* Written by `make faults` from lua/whim/support/faults.lua, which explains it. Do not edit. */
#ifndef WHIM_FAULTS_H
#define WHIM_FAULTS_H

/* clang-format off */
#define WHIM_FAULTS(X) \
  X(NEEDS_NUMBER, VALUE, "$it is $found, but a number is needed") \
  X(NEEDS_INPUT, VALUE, "$it is $found, but a number or a boolean is needed") \
  X(NEEDS_FIELDS, VALUE, "$it is $found, but a table is needed") \
  X(NEEDS_LENGTH, VALUE, "$it is $found, but a list or a string is needed") \
  X(NEEDS_MAP, VALUE, "$it is $found, but a whim.map is needed") \
  X(NEEDS_LIST, VALUE, "$it is $found, but a list of targets is needed") \
  X(NEEDS_ID, VALUE, "$it is $found, but an id is needed") \
  X(NEEDS_WEIGHT, VALUE, "$it is $found, but a finite number of 0 or more is needed") \
  X(NEEDS_RANK, VALUE, "$it is $found, but a finite number is needed") \
  X(NEEDS_TIME, VALUE, "$it is $found, but a time of 0 or more is needed") \
  X(NEEDS_COORDINATE, VALUE, "$it is $found, but a finite coordinate is needed") \
  X(EMPTY_RANGE, VALUE, "$it is $found, which leaves no range (the ends must be finite and differ)") \
  X(GAVE_FUNCTION, VALUE, "$it is a function, but a value is needed (an expression calls nothing; call it in a function input)") \
  X(NOT_A_LIST, VALUE, "$it is not a list from 1 up with no gap and no other key (write values($x) for a keyed table, or { $x } for one object)") \
  X(TOO_MANY_TARGETS, TARGET, "$it has more targets than the limit of 65536 (list only the near ones, or search a whim.index)") \
  X(TOO_MANY_STEPS, VALUE, "$it is past the limit of 1000000 steps for a loop, or past its share of a think's steps (have fewer loops, decisions or targets, or search a whim.index with nearest or within)") \
  X(RAISED, VALUE, "Lua could not give $it (crowd:explain says why)") \
  X(UNBOUND_COLUMN, UNBOUND, "the column is not bound, and has no value here (fill crowd:column($column), gather, or call whim_bind)") \
  X(UNBOUND_LIST, UNBOUND, "the list is not bound (call crowd:link($column, row, rows), gather, or call whim_bind_targets)") \
  X(UNCALLED_FUNCTION, UNBOUND, "only gather can call a function of the target (write it as an expression)") \
  X(BROKEN_LIST, TARGET, "the list does not lie within its array (check its start and its count)") \
  X(STRAY_TARGET, TARGET, "the target is row $found, but the crowd has $rows rows (link it again)") \
  X(ROWLESS_TARGET, TARGET, "a target in braces must be a row (bind $column as WHIM_ROW, or gather, or link a list instead)") \
  X(UNREADABLE, UNBOUND, "$it looks inside a value that is only columns here (gather the units, or put a table in the column $column)") \
  X(CUSTOM_EQUALITY, VALUE, "a crowd cannot call __eq (compare a field, such as an id)")
/* clang-format on */

#endif
