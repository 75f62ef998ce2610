// A narrow type must not count the bits that promotion adds.
kernel void count(global const V *a, global V *ones, global V *leading) {
  size_t n = get_global_id(0);
  ones[n] = popcount(a[n]);
  leading[n] = clz(a[n]);
}
