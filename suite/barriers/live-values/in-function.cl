uint mirrored(local uint *shelf, uint x) {
  shelf[get_local_id(0)] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  x = shelf[23 - get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  return x;
}

kernel void twice(global const uint *a, global uint *result) {
  local uint shelf[24];
  uint once = mirrored(shelf, a[get_global_id(0)]);
  result[get_global_id(0)] = once + 1000 * mirrored(shelf, once + 1);
}
