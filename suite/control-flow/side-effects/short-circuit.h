#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, x = a[n], second = 0u, third = 0u, left = 0u, right = 0u;
  bool met = ((x & 1u) != 0u && (x & 2u) >= ++second) || (x & 4u) >= ++third;
  uint chosen = (x & 4u) != 0u ? ++left : ++right;
  result[n] = second + 10u * third + (met ? 100u : 0u) + chosen * (2000u * left + 30000u * right);
}
