// In the threads that skip them, the load would be far out of bounds and the division by zero.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, x = a[n];
  uint index = n + x * 0x4000000u;
  if (index < 64u)
    result[n] = a[index] + 1u;
  if (x != 0u)
    result[n] = 5040u / x;
}
