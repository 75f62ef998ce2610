kernel void merge(global const TOP *x, global const uint *y, global uint *merged) {
  uint n = get_local_id(0);
  uint top_byte = x[n] >> 24;
  merged[n] = top_byte | y[n] << 8;
}
