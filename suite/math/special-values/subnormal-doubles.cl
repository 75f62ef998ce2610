#include "../../include/opencl.h"

kernel void tiny(global const double *a, global double4 *result) {
  double x = a[get_global_id(0)];
  result[get_global_id(0)] = (double4)(x * 0.75, x - 0x1p-1022, sqrt(x), nextafter(x, 0.0));
}
