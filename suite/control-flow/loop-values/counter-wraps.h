// The counter passes through zero, which the analysis of trip counts must allow for.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, sum = 0u;
  for (uint k = 0xfffffffdu; k != 0xfffffffdu + a[n] % 11u; k++)
    sum += k / 2u;
  result[n] = sum;
}
