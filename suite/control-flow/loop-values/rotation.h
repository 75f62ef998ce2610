// In SSA form the temporary is gone, and three phis feed each other. Their copies must act at once.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, x = a[n], y = n, z = 7u;
  for (uint k = 0u; k < a[n] % 11u; k++) {
    uint first = x;
    x = y;
    y = z;
    z = first;
  }
  result[n] = x + 3u * y + 9u * z;
}
