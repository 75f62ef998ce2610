// The first group never enters the loop.
#include "../../include/portable.h"
#define SHARED uint shelf[16]

SHARING_KERNEL(INPUT(0, uint, mode) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint me = LOCAL_ID, x = GLOBAL_ID;
  for (uint k = 0u; k < mode[GROUP_ID]; k++) {
    shelf[me] = x;
    BARRIER();
    x = shelf[(me + 1u) % 16u] + 1000u;
    BARRIER();
  }
  result[GLOBAL_ID] = x;
}
