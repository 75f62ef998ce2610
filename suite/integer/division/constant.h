#include "../../include/portable.h"

#define DIVIDE(k, divisor) quotient[8u * n + k] = x / CAST(V, divisor); rest[8u * n + k] = x % CAST(V, divisor);

KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, quotient) AND OUTPUT(2, V, rest)) {
  uint n = GLOBAL_ID;
  V x = a[n];
  DIVIDE(0u, 3) DIVIDE(1u, 7) DIVIDE(2u, 8) DIVIDE(3u, 10)
  DIVIDE(4u, 127) DIVIDE(5u, -3) DIVIDE(6u, -8) DIVIDE(7u, -127)
}
