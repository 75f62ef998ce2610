#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND INPUT(1, uint, b) AND OUTPUT(2, uint, upper)) {
  uint n = GLOBAL_ID;
  uint mask = (1u << BITS) - 1u;
  upper[n] = CAST(uint, CAST(U64, a[n] & mask) * CAST(U64, b[n] & mask) >> 32);
}
