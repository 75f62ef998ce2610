// Between the barriers of a uniform loop lies a loop of a different length for each work-item.
#include "../../include/portable.h"
#define SHARED uint shelf[16]

SHARING_KERNEL(INPUT(0, uint, mode) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint me = LOCAL_ID;
  for (uint r = 0u; r <= mode[GROUP_ID]; r++) {
    shelf[me] = 0u;
    for (uint k = 0u; k < me; k++)
      shelf[me] += k + r;
    BARRIER();
    result[GLOBAL_ID] += shelf[(me + r) % 16u];
    BARRIER();
  }
}
