#include "../../include/opencl.h"

kernel void compare(global const V *a, global const V *b, global MASK *mask, global V *chosen, global uint *votes) {
  size_t n = get_global_id(0);
  chosen[n] = select(a[n], b[n], mask[n]);
  mask[n] = a[n] < b[n];
  votes[n] = any(a[n] < b[n]) + 2 * all(a[n] < b[n]) + 4 * all(a[n] == b[n]);
}
