#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, x = 0u;
  switch (a[n] % 4u) {
  case 0u:
    switch (n % 3u) {
    case 0u: x = 11u; break;
    case 2u: x = 1001u;
    default: x += 12u; break;
    }
    x += 100u;
    break;
  case 1u:
    x = 20u;
    if (n % 2u == 1u)
      break;
    x++;
  case 2u: x += 30u; break;
  }
  result[n] = x;
}
