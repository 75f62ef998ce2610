#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND INPUT(1, int, at) AND INPUT(2, int, size) AND OUTPUT(3, V, extracted) AND OUTPUT(4, U, swapped)) {
  uint n = GLOBAL_ID;
  U x = CAST(U, a[n]);
  extracted[n] = CAST(V, x << (BITS - at[n] - size[n])) >> (BITS - size[n]);
  U bytes = CAST(U, 0);
  for (int k = 0; k < BITS; k += 8)
    bytes |= ((x >> k) & CAST(U, 0xff)) << (BITS - 8 - k);
  swapped[n] = bytes;
}
