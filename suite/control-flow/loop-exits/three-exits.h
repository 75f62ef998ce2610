// A structured target has one block after a loop, so the compiler must remember which exit each thread took.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, how;
  for (uint k = 0u;; k++) {
    uint x = a[(n + k) % 64u];
    if (x > 230u) {
      how = 1000u + k;
      break;
    }
    if (x < 20u) {
      how = 2000u + x;
      break;
    }
    if (k == n % 11u) {
      how = 3000u;
      break;
    }
  }
  result[n] = how;
}
