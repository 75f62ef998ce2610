#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, sum = 0u, k;
  for (k = 0u; k < 16u; k++) {
    uint x = a[(n + k) % 64u];
    if (x > 200u)
      break;
    sum += x;
  }
  result[n] = 1000000u * k + sum;
}
