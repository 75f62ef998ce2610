#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, x;
  switch (a[n]) {
  case 0u: x = n + 10u; break;
  case 1u:
  case 2u: x = 3u * n; break;
  case 3u: x = a[63u - n]; break;
  case 5u: x = n ^ 21u; break;
  default: x = 99u; break;
  }
  result[n] = x;
}
