// Each level saves one more mask of active threads, and halves them. Only the last thread gets to the bottom.
#include "../../include/portable.h"

#define LEVEL(bit, inner) if ((n >> bit & 1u) == 1u) { inner result[n] += 1u; } else { result[n] += 100u * (bit + 1u); }

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID;
  LEVEL(0u, LEVEL(1u, LEVEL(2u, LEVEL(3u, LEVEL(4u, LEVEL(5u, result[n] += a[n] - 6u;))))))
}
