#include "../../include/portable.h"
#define SHARED uint shelf[THREADS]

SHARING_KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint me = LOCAL_ID;
  shelf[me] = a[GLOBAL_ID];
  for (uint gap = 64u; gap > 0u; gap /= 2u) {
    BARRIER();
    if (me < gap && me + gap < THREADS)
      shelf[me] += shelf[me + gap];
  }
  BARRIER();
  result[GLOBAL_ID] = shelf[0];
}
