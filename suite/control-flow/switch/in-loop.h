// A small interpreter. Here break leaves the switch, continue the round, and return the kernel.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, x = n;
  for (uint k = 0u; k < 8u; k++) {
    switch (a[(n + k) % 64u]) {
    case 0u: continue;
    case 1u: x *= 2u; break;
    case 2u: x += 100u; continue;
    case 7u: result[n] = x; return;
    case 3u:
      if (x % 2u == 1u)
        break;
    default: x += 5u; break;
    }
    x++;
  }
  result[n] = x + 50000u;
}
