#include "../../include/opencl.h"

kernel void apply(global const V *a, global V *of_one, global V *of_two) {
  size_t n = get_global_id(0);
  V x = a[n % 7], y = a[n / 7];
  V binary[5] = {BINARY};
  for (int k = 0; k < 5; k++)
    of_two[5 * n + k] = binary[k];
  if (n >= 7)
    return;
  V unary[24] = {UNARY};
  for (int k = 0; k < 24; k++)
    of_one[24 * n + k] = unary[k];
}
