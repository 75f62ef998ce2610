#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, nearest)) {
  nearest[GLOBAL_ID] = round(a[GLOBAL_ID]);
}
