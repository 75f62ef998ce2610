// The labels span the whole of int, so their range does not fit one.
#include "../../include/portable.h"

KERNEL(INPUT(0, int, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, x = 0u;
  switch (a[n]) {
  case -2147483647 - 1: x = n; break;
  case -65536: x = 2u * n; break;
  case -1: x = 3u * n; break;
  case 0: x = 4u * n; break;
  case 255: x = 5u * n; break;
  case 65536: x = 6u * n; break;
  case 2147483647: x = 7u * n; break;
  }
  result[n] = x;
}
