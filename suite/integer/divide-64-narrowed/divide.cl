__kernel void divide(__global const int *top, __global const int *bottom, __global long *quotient) {
  size_t i = get_global_id(0);
  quotient[i] = (long)top[i] / (long)bottom[i];
}
