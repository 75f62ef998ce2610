// Some threads run no round at all.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, hash = 1u;
  for (uint k = 0u; k < n % 13u; k++) {
    uint x = a[(n + k) % 64u];
    if (x % 3u == 0u)
      continue;
    hash = hash * 31u + x;
  }
  result[n] = hash;
}
