__kernel void divide(__global const short *a, __global const short *b, __global uint *quotient, __global uint *rest) {
  size_t i = get_global_id(0);
  quotient[i] = (uint)a[i] / (uint)b[i];
  rest[i] = (uint)a[i] % (uint)b[i];
}
