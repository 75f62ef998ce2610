// Compilers match the last two as rotates. A 64-bit shift is often pieced together from 32-bit ones.
#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND INPUT(1, V, by) AND OUTPUT(2, U, left) AND OUTPUT(3, U, logical)
       AND OUTPUT(4, V, arithmetic) AND OUTPUT(5, U, rotated) AND OUTPUT(6, U, swapped)) {
  uint n = GLOBAL_ID;
  U x = CONVERT(U, a[n]);
  U k = CONVERT(U, by[n]);
  left[n] = x << k;
  logical[n] = x >> k;
  arithmetic[n] = a[n] >> by[n];
  rotated[n] = (x << k) | (x >> ((CAST(U, BITS) - k) & CAST(U, BITS - 1)));
  swapped[n] = (x << CAST(U, BITS / 2)) | (x >> CAST(U, BITS / 2));
}
