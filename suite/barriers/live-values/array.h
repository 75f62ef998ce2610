#include "../../include/portable.h"
#define SHARED uint shelf[THREADS]

SHARING_KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint n = GLOBAL_ID, multiples[9];
  for (uint k = 0u; k < 9u; k++)
    multiples[k] = a[n] * k + n;
  shelf[LOCAL_ID] = a[n] % 9u;
  BARRIER();
  result[n] = multiples[shelf[23u - LOCAL_ID]];
}
