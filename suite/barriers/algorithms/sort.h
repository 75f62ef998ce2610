// A bitonic sort: a barrier two loops deep, and a divergent swap after it.
#include "../../include/portable.h"
#define SHARED uint shelf[THREADS]

SHARING_KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint me = LOCAL_ID;
  shelf[me] = a[GLOBAL_ID];
  for (uint span = 2u; span <= THREADS; span *= 2u)
    for (uint gap = span / 2u; gap > 0u; gap /= 2u) {
      BARRIER();
      uint other = me ^ gap;
      if (other > me) {
        uint low = shelf[me], high = shelf[other];
        if ((low > high) == ((me & span) == 0u)) {
          shelf[me] = high;
          shelf[other] = low;
        }
      }
    }
  BARRIER();
  result[GLOBAL_ID] = shelf[me];
}
