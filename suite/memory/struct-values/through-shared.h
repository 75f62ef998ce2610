#include "record.h"
#define SHARED Record shelf[16]

SHARING_KERNEL(INPUT(0, Record, a) AND OUTPUT(1, Record, result)) {
  DECLARE_SHARED
  shelf[LOCAL_ID] = a[GLOBAL_ID];
  BARRIER();
  result[GLOBAL_ID] = shelf[(LOCAL_ID + 1u) % 16u];
}
