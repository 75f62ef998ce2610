__kernel void divide(__global const uint *bottom, __global const uint *top, __global uint *quotient) {
  size_t i = get_global_id(0);
  uint mask = (1u << BITS) - 1;
  quotient[i] = (top[i] & mask) / (bottom[i] & mask);
}
