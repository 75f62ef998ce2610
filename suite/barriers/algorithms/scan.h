// Two buffers take turns, so each round needs one barrier.
#include "../../include/portable.h"
#define SHARED uint shelf[2][THREADS]

SHARING_KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint me = LOCAL_ID, side = 0u;
  shelf[0][me] = a[GLOBAL_ID];
  for (uint gap = 1u; gap < THREADS; gap *= 2u) {
    BARRIER();
    uint sum = shelf[side][me];
    if (me >= gap)
      sum += shelf[side][me - gap];
    side ^= 1u;
    shelf[side][me] = sum;
  }
  result[GLOBAL_ID] = shelf[side][me];
}
