kernel void count_trailing(global const V *a, global V *trailing) {
  size_t n = get_global_id(0);
  trailing[n] = ctz(a[n]);
}
