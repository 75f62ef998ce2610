#include "../../include/portable.h"
#define SHARED V shelf[64]

SHARING_KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, result)) {
  DECLARE_SHARED
  shelf[LOCAL_ID * 39u % 64u] = a[GLOBAL_ID];
  BARRIER();
  result[GLOBAL_ID] = shelf[63u - LOCAL_ID];
}
