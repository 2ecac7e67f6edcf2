/* A search of a space, at one vector width. There is no include guard on purpose. */

/* A bit for each of `count` that is at most `bound`. */
LANE_FUNCTION unsigned WHIM_KERNEL(bits_within)(const double *squares, int count, double bound) {
  unsigned bits = 0;
  SPACE_UNROLL
  EACH_VECTOR(i, count) bits |= v_lane_bits(v_le(v_load(squares + i), v_splat(bound))) << i;
  return bits;
}

LANE_FUNCTION doubles WHIM_KERNEL(gap_along)(const space_node *node, int axis, int i, double from) {
  doubles below = v_sub(v_load(node->low[axis] + i), v_splat(from));
  doubles gap = v_max(v_splat(0), v_max(below, v_sub(v_splat(from), v_load(node->high[axis] + i))));
  return v_mul(gap, gap);
}

/* Opens node `at`, a level down, and returns its nearest child; -1 if none is within the bound. */
LANE_FUNCTION int32_t WHIM_KERNEL(open_node)(space_search *s, space_notes *notes, int32_t at) {
  int level = --s->level;
  const space_node *node = &s->space->levels[level][at];
  double *gaps = notes->gaps[level];
  notes->path[level] = at;
  SPACE_UNROLL
  EACH_VECTOR(i, BRANCHES) {
    doubles gap = v_add(WHIM_KERNEL(gap_along)(node, 0, i, s->from.x),
                        WHIM_KERNEL(gap_along)(node, 1, i, s->from.y));
    if (!isnan(s->from.z)) gap = v_add(gap, WHIM_KERNEL(gap_along)(node, 2, i, s->from.z));
    v_store(gaps + i, gap);
  }
  unsigned nearby = WHIM_KERNEL(bits_within)(gaps, BRANCHES, s->bound);
  if (!nearby) return -1;
  unsigned inside = WHIM_KERNEL(bits_within)(gaps, BRANCHES, 0);
  int lane = inside ? whim_lowest_bit(inside) : nearest_lane(gaps);
  s->waiting |= (uint64_t)(nearby & ~(1U << lane)) << level * BRANCHES;
  return at * BRANCHES + lane;
}

/* Lowers the bound to a guess from the first leaf, and forgets the children that lie beyond it. */
LANE_FUNCTION void WHIM_KERNEL(guess_bound)(space_search *s, const space_notes *notes,
                                            int32_t leaf) {
  int lane = leaf % BRANCHES;
  const space_node *parent = &s->space->levels[0][leaf / BRANCHES];
  s->bound = space_min(2 * notes->gaps[0][lane] + likely_reach(parent, lane, s->n), s->bound);
  uint64_t nearby = 0;
  for (int i = 0; i < s->space->height; i++) {
    nearby |= (uint64_t)WHIM_KERNEL(bits_within)(notes->gaps[i], BRANCHES, s->bound)
              << i * BRANCHES;
  }
  s->waiting &= nearby;
}

/* Adds a leaf's entries within the bound to the few. It measures as whim_squared_distance does. */
LANE_FUNCTION void WHIM_KERNEL(scan_leaf)(space_search *s, few_neighbours *few,
                                          const space_leaf *leaf) {
  double squares[LEAF_ENTRIES];
  SPACE_UNROLL
  EACH_VECTOR(i, LEAF_ENTRIES) {
    doubles dx = v_sub(v_splat(s->from.x), v_load(leaf->at[0] + i)),
            dy = v_sub(v_splat(s->from.y), v_load(leaf->at[1] + i));
    doubles squared = v_add(v_mul(dx, dx), v_mul(dy, dy));
    if (!isnan(s->from.z)) {
      doubles dz = v_sub(v_splat(s->from.z), v_load(leaf->at[2] + i));
      squared = v_add(squared, v_max(v_mul(dz, dz), v_splat(0)));
    }
    v_store(squares + i, squared);
  }
  unsigned nearby = WHIM_KERNEL(bits_within)(squares, LEAF_ENTRIES, s->bound);
  size_t count = (size_t)s->few;
#if WHIM_VECTOR_BYTES == 64
  __m512i slots = _mm512_loadu_si512(leaf->slots);
  _mm512_storeu_si512(few->slots + count, _mm512_maskz_compress_epi32((__mmask16)nearby, slots));
  SPACE_UNROLL
  EACH_VECTOR(i, LEAF_ENTRIES) {
    __mmask8 mask = (__mmask8)(nearby >> i);
    _mm512_storeu_pd(few->squares + count,
                     _mm512_maskz_compress_pd(mask, _mm512_loadu_pd(squares + i)));
    count += (size_t)__builtin_popcount(mask);
  }
#else
  SPACE_UNROLL
  for (int i = 0; i < LEAF_ENTRIES; i++) {
    few->squares[count] = squares[i];
    few->slots[count] = leaf->slots[i];
    count += nearby >> i & 1;
  }
#endif
  s->few = (int32_t)count;
}

/* Writes the `n` nearest whose squared distance is at most `bound`, in order, and returns how many.
 */
WHIM_TARGET static int32_t WHIM_KERNEL(search_space)(const whim_space *space,
                                                     const whim_point *from, int32_t n,
                                                     double bound, whim_neighbour *out) {
  space_notes notes;
  few_neighbours few;
  if (space->height <= 0) return 0; /* it has never held anything */
  for (bool is_first_try = true;; is_first_try = false) {
    space_search s = {space, *from, bound, HUGE_VAL, 0, n, space->height, 0, 0};
    bool wants_guess = is_first_try;
    for (int32_t at = 0; at >= 0; at = next_waiting(&s, &notes)) {
      while (s.level > 0 && at >= 0) at = WHIM_KERNEL(open_node)(&s, &notes, at);
      if (at < 0) continue;
      if (wants_guess) WHIM_KERNEL(guess_bound)(&s, &notes, at);
      wants_guess = false;
      WHIM_KERNEL(scan_leaf)(&s, &few, &space->leaves[at]);
      if (s.few > FEW_NEIGHBOURS) make_room_for_more(&s, &few, out);
    }
    if (s.kept + s.few < n && s.bound < bound) continue;
    if (s.kept > 0) return whim_keep_nearest(out, keep_few(&few, s.few, out, s.kept, n), n);
    sort_few(&few, s.few, out);
    return s.few < n ? s.few : n;
  }
}
