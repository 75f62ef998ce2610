#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, uint, ones) AND OUTPUT(2, uint, used)) {
  uint n = GLOBAL_ID;
  uint cleared = 0u;
  for (V x = a[n]; x != CAST(V, 0); x &= x - CAST(V, 1))
    cleared++;
  ones[n] = cleared;
  uint shifts = 0u;
  for (V x = a[n]; x != CAST(V, 0); x >>= CAST(V, 1))
    shifts++;
  used[n] = shifts;
}
