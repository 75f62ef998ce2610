#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND INPUT(1, V, b) AND OUTPUT(2, V, sum) AND OUTPUT(3, V, difference) AND OUTPUT(4, V, mean)) {
  uint n = GLOBAL_ID;
  V x = a[n];
  V y = b[n];
  V wrapped = x + y;
  sum[n] = IF_LESS(wrapped, x, ~CAST(V, 0), wrapped);
  difference[n] = IF_LESS(x, y, CAST(V, 0), x - y);
  mean[n] = (x & y) + ((x ^ y) >> CAST(V, 1));
}
