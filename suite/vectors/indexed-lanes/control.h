#include "../../include/portable.h"

KERNEL(INPUT(0, S, a) AND OUTPUT(1, V, whole)) {
  whole[GLOBAL_ID] = CAST(V, a[GLOBAL_ID]);
}
