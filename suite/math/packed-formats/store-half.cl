#include "../../include/opencl.h"

kernel void narrow(global const V *a, global half *halves) {
  size_t n = get_global_id(0);
  vstore_half(a[n], 4 * n, halves);
  vstore_half_rtz(a[n], 4 * n + 1, halves);
  vstore_half_rtp(a[n], 4 * n + 2, halves);
  vstore_half_rtn(a[n], 4 * n + 3, halves);
}
