kernel void pick(global const V *a, global const MASK *mask, global RESULT *of_one, global RESULT *of_two) {
  size_t n = get_global_id(0);
  of_one[n] = shuffle(a[2 * n], mask[n]);
  of_two[n] = shuffle2(a[2 * n], a[2 * n + 1], mask[n]);
}
