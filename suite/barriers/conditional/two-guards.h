// The stores count how often each piece runs.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, mode) AND OUTPUT(1, uint, result)) {
  uint m = mode[GROUP_ID], rounds = mode[2];
  for (uint outer = 0u; outer < rounds; outer++)
    for (uint inner = 0u; inner < rounds; inner++) {
      result[GLOBAL_ID] += 1u;
      if (m > 1u)
        BARRIER();
      if (m % 2u == 1u)
        BARRIER();
      result[GLOBAL_ID] += 100u;
    }
  if (m % 2u == 1u)
    BARRIER();
  result[GLOBAL_ID] += 10000u;
}
