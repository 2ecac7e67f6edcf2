/* The part of the disc's kernel that works in doubles, for one vector width. */

/* A whole number of columns as a tile counts them, brought near enough for a float to hold. */
LANE_FUNCTION doubles WHIM_KERNEL(in_tile)(doubles column, whim_rect tile) {
  return v_min(v_max(v_sub(column, v_splat(tile.left)), v_splat(-1)), v_splat(tile.width));
}

/* The first and last columns of the disc in each row. */
LANE_FUNCTION void WHIM_KERNEL(find_chords)(whim_rect tile, const whim_asker *asker, double radius,
                                            double *firsts, double *lasts) {
  static const double offsets[] = {0, 1, 2, 3, 4, 5, 6, 7};
  doubles u = v_splat(asker->u), v = v_splat(asker->v), reach = v_splat(radius);
  EACH_VECTOR(row, tile.height) {
    doubles down = v_abs(v_sub(v_add(v_splat(tile.top + row), v_load(offsets)), v));
    doubles half = v_sqrt(v_max(v_mul(v_sub(reach, down), v_add(reach, down)), v_splat(0)));
    doubles last = v_select(v_le(down, reach), v_floor(v_add(u, half)), v_splat(-1));
    v_store(firsts + row, WHIM_KERNEL(in_tile)(v_negate(v_floor(v_sub(half, u))), tile));
    v_store(lasts + row, WHIM_KERNEL(in_tile)(last, tile));
  }
}
