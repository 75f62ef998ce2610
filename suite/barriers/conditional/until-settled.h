// A token walks to the last work-item. The exit is read from work-group memory, so no analysis can see it is uniform.
#include "../../include/portable.h"
#define SHARED uint holder

SHARING_KERNEL(INPUT(0, uint, mode) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint me = LOCAL_ID, looks = 0u, moves = 0u;
  if (me == 0u)
    holder = mode[GROUP_ID];
  while (true) {
    BARRIER();
    uint seen = holder;
    looks++;
    if (seen == 15u)
      break;
    BARRIER();
    if (me == seen)
      holder = me + 1u;
    moves++;
  }
  result[GLOBAL_ID] = 100u * looks + moves;
}
