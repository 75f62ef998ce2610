#include "update.h"
#define SHARED V shelf[6]

SHARING_KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, cells)) {
  DECLARE_SHARED
  if (LOCAL_ID < 6u)
    shelf[LOCAL_ID] = cells[6u * GROUP_ID + LOCAL_ID];
  BARRIER();
  UPDATE(shelf)
  BARRIER();
  if (LOCAL_ID < 6u)
    cells[6u * GROUP_ID + LOCAL_ID] = shelf[LOCAL_ID];
}
