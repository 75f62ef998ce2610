__kernel void product(__global const float *a, __global const float *b, __global half *out) {
  size_t i = get_global_id(0);
  vstore_half_rte(a[i] * b[i], i, out);
}
