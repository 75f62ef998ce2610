// One group leaves before the first barrier, and another between the barriers.
#include "../../include/portable.h"
#define SHARED uint shelf[32]

SHARING_KERNEL(INPUT(0, uint, mode) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint me = LOCAL_ID;
  if (mode[GROUP_ID] == 1u)
    return;
  shelf[me] = GLOBAL_ID;
  BARRIER();
  uint next = shelf[(me + 1u) % 16u];
  result[GLOBAL_ID] = next;
  if (mode[GROUP_ID] == 2u)
    return;
  shelf[16u + me] = next;
  BARRIER();
  result[GLOBAL_ID] += 100u * shelf[16u + (me + 1u) % 16u];
}
