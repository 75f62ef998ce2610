// Each thread reserves 0 to 3 slots. Every slot must be claimed exactly once.
#include "../../include/atomic.h"

KERNEL(OUTPUT(0, V, counter) AND OUTPUT(1, uint, claims)) {
  uint size = GLOBAL_ID % 4u;
  V start = ATOMIC_ADD(counter[0], CAST(V, size)) - CAST(V, ${(1 << width(T) / 2) - 20}${width(T) == 64 ? 'ul' : 'u'});
  for (uint k = 0u; k < size; k++)
    claims[(CAST(uint, start) + k) % 192u] += 1u;
}
