// The last lock is held from the start, by a value whose lower half is zero.
#include "../../include/atomic.h"

KERNEL(OUTPUT(0, V, locks) AND OUTPUT(1, uint, winners)) {
  uint lock = GLOBAL_ID % 5u;
  if (COMPARE_EXCHANGE(locks[lock], CAST(V, 0), CAST(V, 9)) == CAST(V, 0))
    winners[lock] += 1u;
}
