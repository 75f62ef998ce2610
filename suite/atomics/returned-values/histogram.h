// Most threads hit one bin, and the rest scatter.
#include "../../include/atomic.h"
#define SHARED uint partial[16]

SHARING_KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, bins)) {
  DECLARE_SHARED
  if (LOCAL_ID < 16u)
    partial[LOCAL_ID] = 0u;
  BARRIER();
  for (uint k = GLOBAL_ID; k < 512u; k += 128u)
    ATOMIC_ADD(partial[a[k]], 1u);
  BARRIER();
  if (LOCAL_ID < 16u)
    ATOMIC_ADD(bins[LOCAL_ID], partial[LOCAL_ID]);
}
