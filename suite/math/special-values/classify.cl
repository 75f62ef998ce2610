#include "../../include/opencl.h"

kernel void classify(global const V *a, global const V *b, global MASK *class, global MASK *order) {
  size_t n = get_global_id(0);
  V x = a[n], y = b[n];
  class[n] = isnan(x) + (MASK)2 * isinf(x) + (MASK)4 * isfinite(x) + (MASK)8 * isnormal(x) + (MASK)16 * (signbit(x) & ~isnan(x));
  order[n] = (x < y) + (MASK)2 * !(x >= y) + (MASK)4 * (x == y) + (MASK)8 * (x != y) + (MASK)16 * islessgreater(x, y)
             + (MASK)32 * isunordered(x, y);
}
