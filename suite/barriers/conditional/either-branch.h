#include "../../include/portable.h"
#define SHARED uint shelf[16]

SHARING_KERNEL(INPUT(0, uint, mode) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint me = LOCAL_ID, x;
  if (mode[GROUP_ID] % 2u == 1u) {
    shelf[me] = 3u * GLOBAL_ID;
    BARRIER();
    x = shelf[(me + 1u) % 16u];
  } else {
    shelf[(me + 1u) % 16u] = GLOBAL_ID;
    BARRIER();
    x = shelf[me] + 500u;
  }
  result[GLOBAL_ID] = x;
}
