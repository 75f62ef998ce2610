// Inlining turns each return into a break. The threads that took it must come back for the next call.
#include "../../include/portable.h"

FUNCTION uint least_divisor(uint x) {
  for (uint k = 2u; k * k <= x; k++)
    if (x % k == 0u)
      return k;
  return 0u;
}

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID;
  if (a[n] % 2u == 1u)
    result[n] = least_divisor(a[n]);
  else
    result[n] = 100u + least_divisor(a[n] + 1u) + least_divisor(n);
}
