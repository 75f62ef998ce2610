// The first case falls from its own barriers into those of the second.
#include "../../include/portable.h"
#define SHARED uint shelf[16]
#define PASS_ON(by) shelf[me] = x; BARRIER(); x = shelf[(me + by) % 16u]; BARRIER();

SHARING_KERNEL(INPUT(0, uint, mode) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint me = LOCAL_ID, x = GLOBAL_ID;
  switch (mode[GROUP_ID]) {
  case 0u: PASS_ON(1u)
  case 1u: PASS_ON(2u) break;
  case 2u: break;
  default: PASS_ON(5u) break;
  }
  result[GLOBAL_ID] = x;
}
