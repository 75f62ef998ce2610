#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND INPUT(1, V, b) AND OUTPUT(2, V, high) AND OUTPUT(3, V, by_constant)) {
  uint n = GLOBAL_ID;
  high[n] = CAST(V, (CAST(WIDE, a[n]) * CAST(WIDE, b[n])) >> BITS);
  by_constant[n] = CAST(V, (CAST(WIDE, a[n]) * CAST(WIDE, 101)) >> BITS);
}
