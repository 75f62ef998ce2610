#include "../../include/portable.h"

KERNEL(INPUT(0, float, a) AND INPUT(1, float, b) AND OUTPUT(2, float, sum)) {
  sum[GLOBAL_ID] = a[GLOBAL_ID] + 3.0f * b[GLOBAL_ID];
}
