#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, result)) {
  uint n = GLOBAL_ID;
  V x = a[n], zero = CAST(V, 0);
  result[6u * n] = x + zero;
  result[6u * n + 1u] = x * zero;
  result[6u * n + 2u] = x - x;
  result[6u * n + 3u] = zero - x;
  result[6u * n + 4u] = -x;
  result[6u * n + 5u] = (x + x) * CAST(V, 0.5f);
}
