// A wave keeps a bool as one mask. Later rounds must not change the bits of threads that have left.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID;
  bool odd = false;
  for (uint k = 0u;; k++) {
    odd = odd != (a[k] % 2u == 1u);
    if (k == a[n] % 11u)
      break;
  }
  if (odd)
    result[n] = n + 500u;
  else
    result[n] = 3u * n;
}
