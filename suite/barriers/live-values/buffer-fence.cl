kernel void exchange(global uint *a, global uint *result) {
  size_t n = get_global_id(0);
  uint mine = a[n];
  a[n] = 2 * mine;
  barrier(CLK_GLOBAL_MEM_FENCE);
  result[n] = a[get_group_id(0) * 24 + 23 - get_local_id(0)] + mine;
}
