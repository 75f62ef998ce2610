#include "../../include/opencl.h"

kernel void apply(global const V *a, global const V *b, global V *first, global V *second, global V *third) {
  size_t n = get_global_id(0);
  V x = a[n], y = b[n];
  first[n] = F0;
  second[n] = F1;
  third[n] = F2;
}
