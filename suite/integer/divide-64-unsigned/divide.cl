__kernel void divide(__global const short *top, __global const short *bottom, __global ulong *quotient) {
  size_t i = get_global_id(0);
  quotient[i] = (ulong)top[i] / (ulong)bottom[i];
}
