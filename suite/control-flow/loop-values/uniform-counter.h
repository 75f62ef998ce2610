// Inside the loop every thread has the same k and x, which can live in scalar registers. After it they differ.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, k = 0u, x;
  while (true) {
    x = a[k];
    if (k == a[n] % 11u)
      break;
    k++;
  }
  result[n] = x + 10000u * a[k + 20u];
}
