__kernel void upper_word(__global const uint *a, __global const uint *b, __global uint *upper) {
  size_t i = get_global_id(0);
  uint mask = (1u << BITS) - 1;
  upper[i] = (uint)((ulong)(a[i] & mask) * (b[i] & mask) >> 32);
}
