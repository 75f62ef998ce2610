#include "../../include/atomic.h"

KERNEL(OUTPUT(0, V, counter) AND OUTPUT(1, V, tickets)) {
  if (GLOBAL_ID % 3u == 0u)
    tickets[GLOBAL_ID / 3u] = ATOMIC_ADD(counter[0], CAST(V, 3));
}
