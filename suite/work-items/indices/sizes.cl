// The dimension is known only at run time.
kernel void measure(global uint *sizes) {
  uint n = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
  if (n < 3) {
    sizes[n] = get_local_size(n);
    sizes[3 + n] = get_num_groups(n);
  }
}
