// A continue goes to the test at the bottom, not to the top.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, sum = 0u, k = 0u;
  do {
    k++;
    uint x = a[(n + k) % 64u];
    if (x % 2u == 1u)
      continue;
    sum += x + 1000u;
  } while (k < n % 9u);
  result[n] = sum;
}
