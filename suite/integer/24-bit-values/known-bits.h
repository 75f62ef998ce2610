#include "../../include/portable.h"

#define ZERO_EXTEND(x) CAST(WIDE, CAST(WORD, x & ((1u << BITS) - 1u)))
#define SIGN_EXTEND(x) CAST(WIDE, CAST(WORD, CAST(int, x << (32 - BITS)) >> (32 - BITS)))

KERNEL(INPUT(0, uint, a) AND INPUT(1, uint, b) AND OUTPUT(2, WIDE, product) AND OUTPUT(3, uint, upper)) {
  uint n = GLOBAL_ID;
  product[n] = LEFT(a[n]) * RIGHT(b[n]);
  // Of this product only the upper word is used.
  upper[n] = CAST(uint, (LEFT(a[n]) * RIGHT(a[n])) >> 32);
}
