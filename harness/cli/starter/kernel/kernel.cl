kernel void run(global const uint *a, global uint *result) {
  uint i = get_global_id(0);
  result[i] = a[i] * FACTOR + i;
}
