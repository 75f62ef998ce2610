#include "../../include/opencl.h"

kernel void extremes(global const V *a, global const V *b, global V *least, global V *most, global V *chosen, global V *signed_like) {
  size_t n = get_global_id(0);
  least[n] = fmin(a[n], b[n]);
  most[n] = fmax(a[n], b[n]);
  chosen[n] = a[n] < b[n] ? a[n] : b[n];
  signed_like[n] = copysign(a[n], b[n]);
}
