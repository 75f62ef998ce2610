kernel void power(global const float *x, float y, global float *result, global uint *negative, global float *roots) {
  uint n = get_local_id(0);
  float p = pow(x[n], EXPONENT);
  result[n] = p;
  negative[n] = as_uint(p) >> 31;
  // The compiler replaces a call only by a function that the module already has.
  roots[n] = sqrt((float)n);
}
