#include "../../include/opencl.h"
#pragma OPENCL FP_CONTRACT OFF

kernel void fuse(global const V *a, global const V *c, global V *fused, global V *apart) {
  size_t n = get_global_id(0);
  fused[n] = fma(a[n], a[n], c[n]);
  apart[n] = a[n] * a[n] + c[n];
}
