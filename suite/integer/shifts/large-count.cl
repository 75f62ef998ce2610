kernel void large_count(global const V *a, global const V *by, global U *left, global V *right, global V *rotated) {
  size_t n = get_global_id(0);
  left[n] = as_${U}(a[n]) << as_${U}(by[n]);
  right[n] = a[n] >> by[n];
  rotated[n] = rotate(a[n], by[n]);
}
