kernel void root(global const float *x, int degree, global float *result, global uint *negative) {
  uint n = get_local_id(0);
  float r = rootn(x[n], DEGREE);
  result[n] = r;
  negative[n] = as_uint(r) >> 31;
}
