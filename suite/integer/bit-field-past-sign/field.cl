__kernel void field(__global const int *x, __global int *out) {
  size_t i = get_global_id(0);
  out[i] = x[i] >> 28 & 0xff;
}
