// Both a phi and its next value outlive the loop, so they cannot share a register.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, x = n, before, k = 0u;
  do {
    before = x;
    x = x * 5u + 3u;
  } while (k++ < a[n] % 11u);
  result[n] = before ^ (x << 8);
}
