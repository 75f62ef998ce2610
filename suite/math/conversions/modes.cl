#include "../../include/opencl.h"

kernel void convert(global const FROM *a, global TO *result) {
  size_t n = get_global_id(0);
  result[4 * n] = convert_${TO}${SAT}_rte(a[n]);
  result[4 * n + 1] = convert_${TO}${SAT}_rtz(a[n]);
  result[4 * n + 2] = convert_${TO}${SAT}_rtp(a[n]);
  result[4 * n + 3] = convert_${TO}${SAT}_rtn(a[n]);
}
