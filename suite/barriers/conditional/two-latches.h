// One way back to the top of the loop passes a second barrier, and the other does not.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, mode) AND OUTPUT(1, uint, result)) {
  for (uint k = 0u; k < 2u * mode[3]; k++) {
    BARRIER();
    result[GLOBAL_ID] += 1u;
    if (k % 4u == mode[GROUP_ID])
      continue;
    BARRIER();
    result[GLOBAL_ID] += 100u;
  }
}
