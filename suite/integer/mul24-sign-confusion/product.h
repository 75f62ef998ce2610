#include "../../include/portable.h"

KERNEL(INPUT(0, int, a) AND INPUT(1, int, b) AND OUTPUT(2, U64, product)) {
  uint n = GLOBAL_ID;
  uint left = CAST(uint, a[n] >> (32 - BITS)), right = CAST(uint, b[n] >> (32 - BITS));
  product[n] = CAST(U64, left) * CAST(U64, right);
}
